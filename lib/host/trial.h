/* SPDX-License-Identifier: MIT */
/* Trials of perf_event_open(), as facts of the host. The events are opened stopped, and closed. */
#ifndef HWT_HOST_TRIAL_H
#define HWT_HOST_TRIAL_H

#include "host/host.h"
#include "os/perf.h"

/* What a trial gives where a seccomp filter kills the caller. */
#define HWT_TRIAL_KILLED (-EOWNERDEAD)

/* What an event counts. Each scope needs a lower perf_event_paranoid than the one before it. */
enum hwt_scope {
	HWT_SCOPE_USER,
	HWT_SCOPE_KERNEL,
	HWT_SCOPE_CPU,
};

/* Returns 0 if perf_event_open() reaches the kernel's own checks, and no sandbox stops it. */
int hwt_try_perf_call(struct hwt_host *host);

/* Opens an event for this thread or, with HWT_SCOPE_CPU, for `cpu`. */
int hwt_try_perf_event(struct hwt_host *host, enum hwt_scope scope, int cpu, uint32_t type,
		       uint64_t config);

/* Maps a software event's first page, which counts against the allowance of locked memory. */
int hwt_try_perf_map(struct hwt_host *host);

/* Returns how many events, 64-bit ones if `wide`, an arm64 PMU takes in a group, or -errno. */
int hwt_arm_largest_group(struct hwt_host *host, uint32_t type, bool wide);

/*
 * Returns how many counters a group really gets now, on the worst of the CPUs that there was time
 * to try, or a negative errno. With `cycles` the group takes the cycle counter as well.
 */
int hwt_arm_free_counters(struct hwt_host *host, uint32_t type, const struct hwt_cpuset *cpus,
			  bool cycles);

#endif
