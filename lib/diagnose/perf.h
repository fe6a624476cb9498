/* SPDX-License-Identifier: MIT */
/* Why perf_event refused or did not count. Each call sets the last error. */
#ifndef HWT_DIAGNOSE_PERF_H
#define HWT_DIAGNOSE_PERF_H

#include <hwtally/doctor.h>
#include <hwtally/event.h>

/* What perf_event_open() was asked for. */
struct hwt_perf_attempt {
	const char *event;
	const struct hwt_encoding *encoding;
	unsigned int rings;
	bool cpu_wide;	    /* a CPU or a cgroup */
	int64_t pid;	    /* another process, or 0 */
	size_t descriptors; /* how many the whole set needs */
};

/* `err` is the negative errno, and is returned. */
int hwt_diagnose_open(struct hwt_machine *machine, const struct hwt_perf_attempt *attempt, int err);

/* An event opened, and never got a counter. */
void hwt_diagnose_not_scheduled(struct hwt_machine *machine, const char *event);

/* Events are counted in user mode only, because the kernel's side is forbidden. */
void hwt_diagnose_narrowed(struct hwt_machine *machine);

#endif
