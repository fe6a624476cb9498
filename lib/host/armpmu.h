/* SPDX-License-Identifier: MIT */
/* Only the kernel can read an arm64 PMU's registers, so its counters are counted by trial. */
#ifndef HWT_HOST_ARMPMU_H
#define HWT_HOST_ARMPMU_H

#include <hwtally/cpuset.h>

#include "host/host.h"

/* How many events, or 64-bit events, the driver takes in one group; or a negative errno. */
int hwt_arm_largest_group(struct hwt_host *host, uint32_t type, bool wide);

/*
 * How many counters a group really gets now, on the worst of these CPUs that we may use and
 * have time for; or a negative errno. With `cycles` the group takes the cycle counter as well.
 */
int hwt_arm_free_counters(struct hwt_host *host, uint32_t type, const struct hwt_cpuset *cpus,
			  bool cycles);

#endif
