/* SPDX-License-Identifier: MIT */
/* Capabilities, and the MSR devices for a process that may have given up the right to open them. */
#ifndef HWT_OS_PROCESS_H
#define HWT_OS_PROCESS_H

#include <stdint.h>

#include <hwtally/privilege.h>

#define HWT_MSR_DEVICE_PATH "/dev/cpu/%d/msr"

struct hwt_capabilities {
	uint64_t effective, permitted;
};

/* Those of this thread. Returns 0, or a negative errno and leaves `held` alone. */
int hwt_get_capabilities(struct hwt_capabilities *held);

/*
 * Opens /dev/cpu/N/msr with O_RDONLY or O_RDWR, or duplicates what hwt_privilege_drop() kept.
 * Returns a descriptor that exec closes and that is no standard stream, or a negative errno, and
 * leaves the last error alone.
 */
int hwt_open_msr_device(int cpu, int access);

#endif
