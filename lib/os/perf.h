/* SPDX-License-Identifier: MIT */
/*
 * The perf_event system call. These return a descriptor that exec closes, or a negative errno, and
 * leave the last error alone.
 */
#ifndef HWT_OS_PERF_H
#define HWT_OS_PERF_H

#include <linux/perf_event.h>

/* For an event that is kept: it is no standard stream, and the soft limit is raised as needed. */
int hwt_perf_open(struct perf_event_attr *attr, int pid, int cpu, int group, unsigned long flags);

/* For a trial: it changes nothing else, and makes only system calls. */
int hwt_perf_call(struct perf_event_attr *attr, int pid, int cpu, int group, unsigned long flags);

#endif
