/* SPDX-License-Identifier: MIT */
/* The doctor's facts that take counting to learn. Their text is laid out in diagnose/checkup.h. */
#ifndef HWT_PROBE_PROBE_H
#define HWT_PROBE_PROBE_H

#include <hwtally.h>

#include "diagnose/checkup.h"

/* What a probe may use. */
struct hwt_probe_plan {
	const char *direct; /* "msr", "kmod", or NULL */
	bool perf;
	const char *perf_refusal; /* the cause for which perf must not even be tried, or NULL */
};

/* What a set of one event counts while `work` runs, which returns 0 or a negative errno. */
int hwt_count_work(struct hwt_counters *counters, int (*work)(const void *argument),
		   const void *argument, struct hwt_value *value);

/* An hwt_probe_fn, given a plan: runs a loop of known length on each event and counter. */
int hwt_probe_grid(char **text, const void *argument);

/* An hwt_probe_fn: runs the trigger of each event of each built-in metric group. */
int hwt_probe_groups(char **text, const void *unused);

/* Tries to read a counter without the kernel, and settles the answer on RDPMC. */
void hwt_check_user_reads(struct hwt_machine *machine, const struct hwt_probe_plan *plan,
			  struct hwt_diagnosis *report);

#endif
