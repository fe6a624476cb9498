/* SPDX-License-Identifier: MIT */
/* hwtally.sys. These calls return a negative errno on failure. */
#ifndef HWT_OS_WINDOWS_DRIVER_H
#define HWT_OS_WINDOWS_DRIVER_H

#include "os/linux/descriptors.h"
#include "os/process.h"

int hwt_driver_cpu_count(void);
int hwt_driver_cpuid(int cpu, uint32_t leaf, uint32_t subleaf, struct hwt_cpuid *registers);

#endif
