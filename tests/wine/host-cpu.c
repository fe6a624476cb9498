// SPDX-License-Identifier: MIT
/* Carries out the privileged instructions, which fault under Wine, on the model's CPUs. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

#include "host.h"

#define MODEL_CPUS 64
#define DISPATCH_LEVEL 2

struct processor processor = { .pinned = -1 };

static HANDLE msr_files[MODEL_CPUS], cpuid_files[MODEL_CPUS];
static unsigned char *cpuid_place;

static HANDLE open_file(int cpu, const char *name, DWORD access)
{
	char path[MAX_PATH];

	snprintf(path, sizeof(path), MODEL_FOLDER "cpu\\%d\\%s", cpu, name);
	return CreateFileA(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0,
			   NULL);
}

static bool transfer(HANDLE file, bool writing, uint64_t offset, void *data, DWORD size)
{
	OVERLAPPED place = { .Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32) };
	DWORD done;

	if (writing)
		return WriteFile(file, data, size, &done, &place) && done == size;
	return ReadFile(file, data, size, &done, &place) && done == size;
}

static bool run_msr(CONTEXT *context, bool writing)
{
	uint64_t value = context->Rdx << 32 | (uint32_t)context->Rax;

	rule(processor.pinned >= 0, "a register is reached from a chosen CPU");
	rule(processor.level == DISPATCH_LEVEL, "a register is reached at DISPATCH_LEVEL");
	rule(!writing || kernel.counters_granted, "a register is written under the HAL's grant");
	if (!transfer(msr_files[max(processor.pinned, 0)], writing, (uint32_t)context->Rcx, &value,
		      sizeof(value)))
		return false;
	context->Rax = (uint32_t)value;
	context->Rdx = value >> 32;
	return true;
}

static void run_cpuid(CONTEXT *context)
{
	uint32_t words[4] = {};

	rule(transfer(cpuid_files[max(processor.pinned, 0)], false,
		      context->Rcx << 32 | (uint32_t)context->Rax, words, sizeof(words)),
	     "the model answers CPUID");
	context->Rax = words[0];
	context->Rbx = words[1];
	context->Rcx = words[2];
	context->Rdx = words[3];
}

/* A move from or to CR8, which holds the IRQL. */
static bool run_cr8(CONTEXT *context, const unsigned char *code)
{
	DWORD64 *other;

	if ((code[0] & 0xf4) != 0x44 || code[1] != 0x0f || (code[2] != 0x20 && code[2] != 0x22))
		return false;
	other = &context->Rax + ((code[0] & 1) << 3 | (code[3] & 7));
	if (code[2] == 0x20)
		*other = (DWORD64)processor.level;
	else
		processor.level = (int)*other;
	return true;
}

/* Wine knows only some instructions as privileged, and reports the rest as accesses to nowhere. */
static bool is_protection_fault(const EXCEPTION_RECORD *record)
{
	return record->ExceptionCode == EXCEPTION_PRIV_INSTRUCTION ||
	       (record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION &&
		record->ExceptionInformation[1] == UINT64_MAX);
}

static LONG CALLBACK on_exception(EXCEPTION_POINTERS *exception)
{
	EXCEPTION_RECORD *record = exception->ExceptionRecord;
	CONTEXT *context = exception->ContextRecord;
	const unsigned char *code = (const unsigned char *)context->Rip;

	if (code == cpuid_place) {
		run_cpuid(context);
		context->Rip += 2;
	} else if (!is_protection_fault(record)) {
		return EXCEPTION_CONTINUE_SEARCH;
	} else if (run_cr8(context, code)) {
		context->Rip += 4;
	} else if (code[0] == 0x0f && (code[1] == 0x30 || code[1] == 0x32) &&
		   run_msr(context, code[1] == 0x30)) {
		context->Rip += 2;
	} else {
		/* The fault is the driver's to catch. Under its own code, Wine would answer 0. */
		record->ExceptionCode = EXCEPTION_ILLEGAL_INSTRUCTION;
		return EXCEPTION_CONTINUE_SEARCH;
	}
	return EXCEPTION_CONTINUE_EXECUTION;
}

/* CPUID does not fault. So, as a debugger would, we put a trap in its place in memory. */
bool trap_cpuid(unsigned char *code, size_t size)
{
	static const unsigned char wanted[] = {
		0x89, 0xc8, 0x89, 0xd1, 0x0f, 0xa2
	}; /* read_cpuid() */
	DWORD protection;

	for (size_t i = 0; i + sizeof(wanted) <= size; i++) {
		if (memcmp(code + i, wanted, sizeof(wanted)) != 0)
			continue;
		cpuid_place = code + i + sizeof(wanted) - 2;
		VirtualProtect(cpuid_place, 2, PAGE_EXECUTE_READWRITE, &protection);
		cpuid_place[1] = 0x0b; /* UD2 */
		return VirtualProtect(cpuid_place, 2, protection, &protection);
	}
	return false;
}

int start_processors(void)
{
	int cpu;

	AddVectoredExceptionHandler(TRUE, on_exception);
	for (cpu = 0; cpu < MODEL_CPUS; cpu++) {
		msr_files[cpu] = open_file(cpu, "msr", GENERIC_READ | GENERIC_WRITE);
		cpuid_files[cpu] = open_file(cpu, "cpuid", GENERIC_READ);
		if (msr_files[cpu] == INVALID_HANDLE_VALUE)
			break;
	}
	return cpu;
}

int priority_of_thread(uint32_t id)
{
	HANDLE thread = OpenThread(THREAD_QUERY_INFORMATION, FALSE, id);
	int priority = GetThreadPriority(thread);

	CloseHandle(thread);
	return priority;
}
