/* SPDX-License-Identifier: MIT */
/* The workloads of `validate`, and what each event should count in them. */
#ifndef HWT_PROBE_ANSWERS_H
#define HWT_PROBE_ANSWERS_H

#include <hwtally/machine.h>

#include "workload/workload.h"

#define HWT_ANSWERS_MAX 4

/* Counts for each turn of a workload. */
struct hwt_bounds_per_turn {
	double expected;
	double low;
	double high;
};

/* A load that takes at most `hit_ns` has hit a cache, and one of `miss_ns` may have missed it. */
struct hwt_load_times {
	double hit_ns;
	double miss_ns;
};

struct hwt_known_answer {
	const char *event; /* its portable name */
	struct hwt_bounds_per_turn counted;
	struct hwt_bounds_per_turn simulated; /* all 0 if the same */
	struct hwt_load_times load;	      /* for misses of a cache that the chase should fit */
};

enum hwt_work {
	HWT_WORK_LOOP,
	HWT_WORK_STEADY_BRANCHES,
	HWT_WORK_RANDOM_BRANCHES,
	HWT_WORK_PAGES,
	/* Chases, by the first place that has room for their memory. */
	HWT_WORK_IN_L1,
	HWT_WORK_IN_L2,
	HWT_WORK_IN_LLC,
	HWT_WORK_IN_MEMORY,
};

struct hwt_workload {
	const char *name;
	enum hwt_work work;
	uint64_t turns;
	struct hwt_known_answer answers[HWT_ANSWERS_MAX + 1]; /* ends with an empty one */
};

/* Ends with an empty row. */
extern const struct hwt_workload hwt_workloads[];

/* The highest count for each turn that is right on hardware, where a turn took so long. */
double hwt_most_per_turn(const struct hwt_known_answer *answer, double turn_ns);

/*
 * The memory that a workload chases through on a CPU (-1: the first), or 0. It fails with -ENODEV
 * where that CPU's caches leave no such size.
 */
int hwt_workload_size(const struct hwt_workload *workload, struct hwt_machine *machine, int cpu,
		      size_t *size);

/* `chase` is open if the workload has a size. */
int hwt_workload_run(const struct hwt_workload *workload, struct hwt_chase *chase, uint64_t turns);

#endif
