/* SPDX-License-Identifier: MIT */
/*
 * The kernel's perf_event interface. These calls return a negative errno on failure, and leave the
 * last error alone unless a comment says otherwise. Exec closes the descriptors that they give.
 */
#ifndef HWT_OS_PERF_H
#define HWT_OS_PERF_H

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include <hwtally/util.h>

/* Opens an event that is kept. It is no standard stream, and the soft limit is raised as needed. */
int hwt_perf_open(struct perf_event_attr *attr, int pid, int cpu, int group, unsigned long flags);

/* Opens an event for a trial. It changes nothing else, and makes only system calls. */
int hwt_perf_call(struct perf_event_attr *attr, int pid, int cpu, int group, unsigned long flags);

/* Returns 0 if a call gets as far as the kernel's own checks, and is not stopped by a sandbox. */
int hwt_perf_reachable(const void *unused);

/* The number that the kernel gave an event, or 0 if the descriptor is no event's. */
uint64_t hwt_perf_id(int fd);

int hwt_perf_enable(int fd, bool on);

/* Enables a sampling event until it has taken one sample. */
int hwt_perf_enable_once(int fd);

/* Returns the number of bytes, which is 0 for a pinned group that got no counters. */
int hwt_perf_read_fd(int fd, void *data, size_t size);

/* Maps the event's first page, for hwt_unmap() to release. */
int hwt_perf_map(int fd, const volatile struct perf_event_mmap_page **page);

/* Gives a new array of a process's threads, in ascending order. It sets the last error. */
int hwt_perf_list_threads(pid_t pid, int **threads, size_t *count);

#endif
