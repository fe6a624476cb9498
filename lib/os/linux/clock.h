/* SPDX-License-Identifier: MIT */
/* The kernel's times, in nanoseconds. */
#ifndef HWT_OS_LINUX_CLOCK_H
#define HWT_OS_LINUX_CLOCK_H

#include <time.h>

#include <hwtally/util.h>

static inline uint64_t hwt_timespec_ns(struct timespec time)
{
	return (uint64_t)time.tv_sec * HWT_NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* A clock that cannot be read gives 0. */
static inline uint64_t hwt_read_clock(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return hwt_timespec_ns(now);
}

#endif
