/* SPDX-License-Identifier: MIT */
/*
 * A set whose counters also sample. The same counter gives an event's total and its samples, so a
 * profile needs no more counters than a count does.
 */
#ifndef HWT_COUNT_SAMPLING_H
#define HWT_COUNT_SAMPLING_H

#include "count/backend.h"

/* The user's registers in a sample with a stack: all general ones, and the program counter. */
#if defined(__aarch64__)
#define HWT_SAMPLED_REGISTERS 0x1ffffffffULL
#else
#define HWT_SAMPLED_REGISTERS 0xff01ffULL
#endif

/*
 * A sample has the counter's ID, the address, the process and thread, and CLOCK_MONOTONIC's time.
 * Then comes the period, unless that is fixed; and with stacks the kernel's callers, the user's
 * registers and the user's stack.
 */
struct hwt_sampled_counter {
	int fd;
	uint64_t id;
	int cpu;
	size_t event;
	uint64_t period; /* or 0 if each sample has its own */
};

struct hwt_sampling {
	struct hwt_cpuset cpus; /* on which to sample a thread */
	uint64_t period;	/* or 0 for the frequency */
	uint64_t frequency;
	bool frequency_given; /* or else it is only for the clocks and the CPU's events */
	uint32_t stack_bytes; /* or 0 for no stacks */
	/* Called for each counter that samples, also one that is opened during the run. */
	int (*connect)(const struct hwt_sampled_counter *counter, void *context);
	void *context;
};

/* The rings in which an event is sampled, or 0 if it is only counted. */
unsigned int hwt_sampled_rings(const struct hwt_counters *counters, size_t event);

/* The threads that the counters were opened on, where 0 is the caller; none for CPUs. */
size_t hwt_sampled_threads(const struct hwt_counters *counters,
			   const struct hwt_thread_id **threads, bool *inherit);

#endif
