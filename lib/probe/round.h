/* SPDX-License-Identifier: MIT */
/* The inside of a validation: rounds, each of which holds some events against one workload. */
#ifndef HWT_PROBE_ROUND_H
#define HWT_PROBE_ROUND_H

#include <hwtally/event.h>
#include <hwtally/validate.h>

#include "probe/answers.h"

struct validation {
	struct hwt_options options;
	struct hwt_events *wanted; /* or NULL for all */
	bool simulated;
	bool direct;
	int cpu;
	int (*take)(const struct hwt_check *check, void *context);
	void *context;
	struct hwt_findings *findings;
};

/* One event in one workload. */
struct trial {
	char *event;
	const struct hwt_known_answer *answer;
	struct hwt_value value;
	char cause[64];
};

/* The trials of one workload on one CPU. */
struct round {
	const struct hwt_workload *workload;
	size_t size;
	struct hwt_chase chase;
	struct trial *trials;
	size_t count;
};

/* Gives each trial its value, or the cause for which it has none. */
int hwt_round_measure(const struct validation *validation, struct round *round);

/* The check points into the trial. */
struct hwt_check hwt_round_judge(const struct validation *validation, const struct round *round,
				 const struct trial *trial);

#endif
