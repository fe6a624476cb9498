/* SPDX-License-Identifier: MIT */
/* Trials of perf_event_open(), as facts of the host. The events are opened stopped, and closed. */
#ifndef HWT_HOST_TRIAL_H
#define HWT_HOST_TRIAL_H

#include "host/host.h"
#include "os/perf.h"

/* What a trial gives where a seccomp filter kills the caller. */
#define HWT_TRIAL_KILLED (-EOWNERDEAD)

/* In the order in which perf_event_paranoid closes them, last first. */
enum hwt_scope {
	HWT_SCOPE_USER,
	HWT_SCOPE_KERNEL,
	HWT_SCOPE_CPU,
};

/* A call that is wrong in every way: 0 if it gets as far as the kernel's own checks. */
int hwt_try_perf_call(struct hwt_host *host);

/* An event of this thread, or with HWT_SCOPE_CPU of `cpu`. */
int hwt_try_perf_event(struct hwt_host *host, enum hwt_scope scope, int cpu, uint32_t type,
		       uint64_t config);

/* Maps a software event's first page, which counts against the allowance of locked memory. */
int hwt_try_perf_map(struct hwt_host *host);

#endif
