/* SPDX-License-Identifier: MIT */
/*
 * How long something has run in user mode and in the kernel. The scheduler samples this at its
 * ticks, so it is only good to some 10 ms. Each call adds to *times, and adds nothing where the
 * figures cannot be read.
 */
#ifndef HWT_OS_RING_TIMES_H
#define HWT_OS_RING_TIMES_H

#include <hwtally/cpuset.h>

struct hwt_ring_times {
	uint64_t user_ns;
	uint64_t kernel_ns;
};

/* One thread of this process. */
void hwt_add_thread_times(struct hwt_ring_times *times, int thread);

/* A process with its descendants, both those that run and those that it has waited for. */
void hwt_add_process_times(struct hwt_ring_times *times, int pid);

/* Idle time is in neither figure. */
void hwt_add_cpu_times(struct hwt_ring_times *times, const struct hwt_cpuset *cpus);

/* `folder` is a descriptor of a cgroup in the unified hierarchy. */
void hwt_add_cgroup_times(struct hwt_ring_times *times, int folder);

#endif
