// SPDX-License-Identifier: MIT
/*
 * Interrupts hwt_read() after each of its instructions in turn: read-stepped RIVALS
 *
 * The interruption gives RIVALS general counters to pinned events, so that the kernel moves the
 * set to other counters or takes it off the PMU, and then sleeps, which switches to another task.
 * It prints JSON: how many places were tried, at how many the read did more than it does
 * undisturbed, how many reads had doubts, and how many values lay outside those before and after.
 */
/* build: x86_64 */
#include <err.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <x86intrin.h>

#include <hwtally.h>

#include "spin.h"

#define TRAP_FLAG 0x100
#define EVENTS 2
#define RIVALS_MAX 8
#define TURNS 10000

static volatile int steps, chosen_step;
static int rivals[RIVALS_MAX], rival_count;
static int doubted, wrong;

static void on_step(int number)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
		.pinned = 1,
		.exclude_kernel = 1,
	};

	if (++steps != chosen_step)
		return;
	for (int i = 0; i < rival_count; i++)
		rivals[i] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	usleep(1000);
}

static int read_stepping(struct hwt_counters *counters, uint64_t *values)
{
	int result;

	steps = 0;
	__writeeflags(__readeflags() | TRAP_FLAG);
	result = hwt_read(counters, values);
	__writeeflags(__readeflags() & ~TRAP_FLAG);
	return result;
}

/* Returns how many instructions the read took. The set is new, so that it has the first counters.
 */
static int interrupt_at(int step)
{
	uint64_t before[EVENTS], during[EVENTS], after[EVENTS];
	struct hwt_counters *counters;

	if (hwt_open(&counters, "branches:u,branches:u", NULL) || hwt_read(counters, before))
		errx(1, "%s", hwt_last_error());
	spin(TURNS);
	chosen_step = step;
	doubted += read_stepping(counters, during) != 0;
	if (hwt_read(counters, after) < 0)
		errx(1, "%s", hwt_last_error());
	for (int i = 0; i < EVENTS; i++)
		wrong += during[i] < before[i] + TURNS || during[i] > after[i];
	for (int i = 0; step && i < rival_count; i++)
		if (close(rivals[i]))
			errx(1, "cannot open a rival event");
	hwt_close(counters);
	return steps;
}

int main(int argc, char **argv)
{
	int length, longer = 0;

	rival_count = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
	if (rival_count < 1 || rival_count > RIVALS_MAX)
		errx(2, "usage: read-stepped RIVALS");
	if (sigaction(SIGTRAP, &(struct sigaction){ .sa_handler = on_step }, NULL))
		err(1, "sigaction");
	/* A read that happens to be preempted is longer. */
	length = interrupt_at(0);
	for (int i = 0; i < 4; i++) {
		int again = interrupt_at(0);

		length = again < length ? again : length;
	}
	for (int step = 1; step <= length; step++)
		longer += interrupt_at(step) > length;
	printf("{\"places\": %d, \"longer\": %d, \"doubted\": %d, \"wrong\": %d}\n", length, longer,
	       doubted, wrong);
	return 0;
}
