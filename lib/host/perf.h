/* SPDX-License-Identifier: MIT */
/* The perf_event system call, and the descriptors that it needs. */
#ifndef HWT_HOST_PERF_H
#define HWT_HOST_PERF_H

#include <linux/perf_event.h>
#include <stdbool.h>

/*
 * Returns a descriptor that exec closes and that is no standard stream, or a negative errno, and
 * leaves the last error alone. The soft limit on descriptors is raised as needed.
 */
int hwt_perf_open(struct perf_event_attr *attr, int pid, int cpu, int group, unsigned long flags);

/* Returns `fd`, or in place of a standard stream a copy of it, or a negative errno. */
int hwt_above_streams(int fd);

/* Doubles the soft limit on descriptors, if the hard limit leaves any room. */
bool hwt_raise_descriptor_limit(void);

/* Undoes that, for a child that is about to exec. It is async-signal-safe. */
void hwt_restore_descriptor_limit(void);

#endif
