// SPDX-License-Identifier: MIT
/* This process, and the library that is linked into it. */
#include <perfmon/pfmlib.h>
#include <pthread.h>

#include <hwtally/streams.h>

#include "os/command.h"
#include "os/file.h"
#include "os/process.h"
#include "os/windows/system.h"

const char hwt_usual_backend[] = "kmod";

int hwt_process_id(void)
{
	return (int)GetCurrentProcessId();
}

int hwt_thread_id(void)
{
	return (int)GetCurrentThreadId();
}

char *hwt_host_name(char name[static HWT_HOST_NAME_MAX])
{
	DWORD size = HWT_HOST_NAME_MAX;

	if (!GetComputerNameExA(ComputerNameDnsHostname, name, &size))
		*name = '\0';
	return name;
}

char **hwt_environment_with(char *setting)
{
	size_t count = 0;
	char **copy;

	while (environ && environ[count])
		count++;
	/* Of two settings of one name, the first is found. */
	copy = calloc(count + 2, sizeof(*copy));
	for (size_t i = 0; copy && i <= count; i++)
		copy[i] = i ? environ[i - 1] : setting;
	return copy;
}

uint64_t hwt_environment_bytes(void)
{
	uint64_t bytes = 0;

	for (char **variable = environ; variable && *variable; variable++)
		bytes += strlen(*variable) + 1;
	return bytes;
}

int hwt_run_in_thread(void *(*function)(void *argument), void *argument)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, function, argument) || pthread_join(thread, NULL) ?
		       -EAGAIN :
		       0;
}

void hwt_work_system_calls(uint64_t turns)
{
	DWORD handles;

	while (turns--)
		GetProcessHandleCount(GetCurrentProcess(), &handles);
}

void hwt_work_kernel_accesses(char *zeros, size_t size)
{
	const size_t step = 1024;
	char *const end = zeros + size;

	for (char *at = zeros; at + step <= end; at += step)
		ReadProcessMemory(GetCurrentProcess(), at, at + step / 2, 1, NULL);
}

void *hwt_system_function(const char *library, const char *name)
{
	HMODULE module = GetModuleHandleA(library);

	return module ? (void *)GetProcAddress(module, name) : NULL;
}

#define LINKED(function)                    \
	{                                   \
#function, (void *)function \
	}

void *hwt_library_function(const char *library, const char *name)
{
	static const struct {
		const char *name;
		void *address;
	} functions[] = {
		LINKED(pfm_initialize),		 LINKED(pfm_get_pmu_info),
		LINKED(pfm_get_event_info),	 LINKED(pfm_get_event_next),
		LINKED(pfm_get_event_attr_info), LINKED(pfm_get_os_event_encoding),
	};

	for (size_t i = 0; i < HWT_ARRAY_SIZE(functions); i++)
		if (strcmp(functions[i].name, name) == 0)
			return functions[i].address;
	return NULL;
}
