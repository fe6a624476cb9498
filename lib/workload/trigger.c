// SPDX-License-Identifier: MIT
/* The triggers, for x86-64 and arm64. Each takes from some microseconds to some milliseconds. */
#include <hwtally/util.h>

#include "os/process.h"
#include "workload/trigger.h"
#include "workload/workload.h"

#define TURNS 10000
#define SYSTEM_CALLS 100
#define FLOAT_TURNS 1000
#define KIB ((size_t)1024)

/* Unmapping more than 33 pages makes Linux flush the whole TLB, that of instructions too. */
#define MEMORY_SIZE (256 * KIB)

/* The first fits in any L2. Of the other two, one is larger than the L2 and fits in the LLC. */
static const size_t walk_sizes[] = { 128 * KIB, 1024 * KIB, 4096 * KIB };

#if defined(__x86_64__)
#include <cpuid.h>

#define FLUSH "clflush (%0)"
#define FENCE "mfence"

/* Adding and multiplying zeros raises no exception, and needs no microcode. */
static void work_float(void)
{
	__asm__ volatile("xorps %%xmm0, %%xmm0; addss %%xmm0, %%xmm0; mulsd %%xmm0, %%xmm0;"
			 "addps %%xmm0, %%xmm0; mulpd %%xmm0, %%xmm0"
			 :
			 :
			 : "xmm0");
}

static void work_float_256(void)
{
	__asm__ volatile("vxorps %%xmm0, %%xmm0, %%xmm0; vaddps %%ymm0, %%ymm0, %%ymm0;"
			 "vmulpd %%ymm0, %%ymm0, %%ymm0; vzeroupper"
			 :
			 :
			 : "xmm0");
}

static void work_float_512(void)
{
	__asm__ volatile("vxorps %%xmm0, %%xmm0, %%xmm0; vaddps %%zmm0, %%zmm0, %%zmm0;"
			 "vmulpd %%zmm0, %%zmm0, %%zmm0; vzeroupper"
			 :
			 :
			 : "xmm0");
}

/* The bits of XCR0 for the registers that the kernel must save for these instructions. */
#define AVX_STATE 0x06
#define AVX512_STATE 0xe6

/* __builtin_cpu_supports() would run CPUID, which a hypervisor traps, at every program's start. */
unsigned int hwt_possible_triggers(void)
{
	unsigned int eax, ebx = 0, ecx = 0, edx, state = 0;
	bool avx, avx512;

	__get_cpuid(1, &eax, &ebx, &ecx, &edx);
	if (ecx & bit_OSXSAVE)
		__asm__ volatile("xgetbv" : "=a"(state), "=d"(edx) : "c"(0));
	avx = ecx & bit_AVX && (state & AVX_STATE) == AVX_STATE;
	avx512 = (state & AVX512_STATE) == AVX512_STATE &&
		 __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && ebx & bit_AVX512F;
	return ~((avx ? 0U : HWT_TRIGGER_FLOAT_256) | (avx512 ? 0U : HWT_TRIGGER_FLOAT_512));
}
#else
#define FLUSH "dc civac, %0"
#define FENCE "dsb sy"

static void work_float(void)
{
	__asm__ volatile("movi v0.2d, #0; fadd s0, s0, s0; fmul d0, d0, d0;"
			 "fadd v0.4s, v0.4s, v0.4s; fmul v0.2d, v0.2d, v0.2d"
			 :
			 :
			 : "v0");
}

#define work_float_256 work_float
#define work_float_512 work_float

unsigned int hwt_possible_triggers(void)
{
	return ~(unsigned int)(HWT_TRIGGER_FLOAT_256 | HWT_TRIGGER_FLOAT_512);
}
#endif

static void flush(const void *memory, size_t size)
{
	for (size_t at = 0; at < size; at += HWT_LINE)
		__asm__ volatile(FLUSH : : "r"((const char *)memory + at) : "memory");
	__asm__ volatile(FENCE : : : "memory");
}

static void work_branches(void)
{
	hwt_work_loop(TURNS);
	hwt_work_branches(TURNS, true);
	hwt_work_system_calls(SYSTEM_CALLS);
}

/* Loads, stores and instruction fetches miss each cache and TLB, in user mode and in the kernel. */
static int work_memory(void)
{
	struct hwt_chase chase;
	int err = hwt_chase_open(&chase, MEMORY_SIZE);

	if (err)
		return err;
	flush(chase.memory, chase.size);
	hwt_work_chase(&chase, chase.size / HWT_LINE);
	flush(chase.memory, chase.size);
	for (size_t at = 0; at < chase.size; at += HWT_LINE)
		((volatile char *)chase.memory)[at] = 0;
	flush(chase.memory, chase.size);
	hwt_work_kernel_accesses(chase.memory, chase.size);
	hwt_chase_close(&chase);
	flush((const void *)hwt_work_branches, HWT_LINE);
	hwt_work_branches(1, false);
	return 0;
}

/* Opening a chase walks it twice. */
static int work_cache_hits(void)
{
	int err = 0;

	for (size_t i = 0; !err && i < HWT_ARRAY_SIZE(walk_sizes); i++) {
		struct hwt_chase chase;

		err = hwt_chase_open(&chase, walk_sizes[i]);
		hwt_chase_close(&chase);
	}
	return err;
}

static void repeat(void (*work)(void))
{
	for (int turn = 0; turn < FLOAT_TURNS; turn++)
		work();
}

int hwt_run_trigger(enum hwt_trigger trigger)
{
	switch (trigger) {
	case HWT_TRIGGER_BRANCHES:
		work_branches();
		break;
	case HWT_TRIGGER_MEMORY:
		return work_memory();
	case HWT_TRIGGER_FLOAT:
		repeat(work_float);
		break;
	case HWT_TRIGGER_FLOAT_256:
		repeat(work_float_256);
		break;
	case HWT_TRIGGER_FLOAT_512:
		repeat(work_float_512);
		break;
	case HWT_TRIGGER_CACHE_HITS:
		return work_cache_hits();
	}
	return 0;
}
