/* SPDX-License-Identifier: MIT */
/* The MSR devices, for a process that may have given up the right to open them. */
#ifndef HWT_HOST_PRIVILEGE_H
#define HWT_HOST_PRIVILEGE_H

#include <hwtally/privilege.h>

/*
 * Opens /dev/cpu/N/msr with O_RDONLY or O_RDWR, or duplicates what hwt_privilege_drop() kept.
 * Returns a descriptor that exec closes and that is no standard stream, or a negative errno, and
 * leaves the last error alone.
 */
int hwt_open_msr_device(int cpu, int access);

#endif
