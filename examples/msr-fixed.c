// SPDX-License-Identifier: MIT
/*
 * Counts instructions on Intel's fixed counter 0 by setting IA32_FIXED_CTR_CTRL (0x38d) by hand.
 *
 *	cc msr-fixed.c $(pkg-config --cflags --libs hwtally) && sudo ./a.out
 *
 * It does what such programs tend to forget: stay on one CPU, leave a busy counter alone, change
 * only its own bits, set the global enable too, take a baseline, and put things back. hwt_open()
 * does all that for you, and also notices when perf takes the counter.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <err.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>

#include <hwtally.h>
#include <hwtally/msr.h>

#define FIXED_CTR0 0x309
#define FIXED_CTR_CTRL 0x38d
#define GLOBAL_CTRL 0x38f

#define FIXED0_FIELD UINT64_C(0xf)
#define FIXED0_KERNEL UINT64_C(0x1)
#define FIXED0_USER UINT64_C(0x2)
#define FIXED0_ENABLE (UINT64_C(1) << 32)

/* No processor's counters are narrower, so a difference modulo this survives a wrap-around. */
#define COUNT_MASK ((UINT64_C(1) << 40) - 1)

static int set_bits(int cpu, uint32_t address, uint64_t mask, uint64_t bits)
{
	uint64_t value;
	int failure = hwt_msr_read(cpu, address, &value);

	return failure ? failure : hwt_msr_write(cpu, address, (value & ~mask) | (bits & mask));
}

static int stay_on_this_cpu(void)
{
	int cpu = sched_getcpu();
	cpu_set_t set;

	if (cpu < 0)
		err(1, "sched_getcpu");
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set) < 0)
		err(1, "sched_setaffinity");
	return cpu;
}

static void work(void)
{
	for (long i = 0; i < 1000000; i++)
		__asm__ volatile("nop");
}

static int measure(int cpu, uint64_t *instructions)
{
	uint64_t before, after;

	if (set_bits(cpu, FIXED_CTR_CTRL, FIXED0_FIELD, FIXED0_USER) ||
	    set_bits(cpu, GLOBAL_CTRL, FIXED0_ENABLE, FIXED0_ENABLE) ||
	    hwt_msr_read(cpu, FIXED_CTR0, &before))
		return -1;
	work();
	if (hwt_msr_read(cpu, FIXED_CTR0, &after))
		return -1;
	*instructions = (after - before) & COUNT_MASK;
	return 0;
}

int main(void)
{
	int cpu = stay_on_this_cpu(), failure;
	uint64_t control, global, instructions = 0;

	if (hwt_msr_read(cpu, FIXED_CTR_CTRL, &control) || hwt_msr_read(cpu, GLOBAL_CTRL, &global))
		errx(1, "%s", hwt_last_error());
	if (control & (FIXED0_USER | FIXED0_KERNEL))
		errx(1, "someone else is using fixed counter 0 on CPU %d", cpu);

	failure = measure(cpu, &instructions);
	if (failure)
		warnx("%s", hwt_last_error());
	if (set_bits(cpu, FIXED_CTR_CTRL, FIXED0_FIELD, control) ||
	    set_bits(cpu, GLOBAL_CTRL, FIXED0_ENABLE, global))
		errx(1, "cannot restore the registers: %s", hwt_last_error());
	if (failure)
		return 1;
	if (!instructions)
		errx(1, "the counter did not advance: run \"hwtally doctor\"");
	printf("%" PRIu64 " instructions on CPU %d\n", instructions, cpu);
	return 0;
}
