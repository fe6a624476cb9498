/* SPDX-License-Identifier: MIT */
/* The doctor's facts that take counting to learn. Their text is laid out in diagnose/checkup.h. */
#ifndef HWT_PROBE_PROBE_H
#define HWT_PROBE_PROBE_H

#include "diagnose/checkup.h"

/* What a probe may use. */
struct hwt_probe_plan {
	const char *direct; /* "msr", "kmod", or NULL */
	bool perf;
	const char *perf_refusal; /* the cause for which perf must not even be tried, or NULL */
};

/* An hwt_probe_fn, given a plan: runs a loop of known length on each event and counter. */
int hwt_probe_grid(char **text, const void *argument);

/* Tries to read a counter without the kernel, and settles the answer on RDPMC. */
void hwt_check_user_reads(struct hwt_machine *machine, const struct hwt_probe_plan *plan,
			  struct hwt_diagnosis *report);

#endif
