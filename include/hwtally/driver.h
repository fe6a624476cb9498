/* SPDX-License-Identifier: MIT */
/*
 * The interface of hwtally.sys, the driver for Windows. It runs the operations of the Linux module.
 *
 * Each request is one buffer, which is both the input and the output of DeviceIoControl() and must
 * have exactly the request's size. The call itself fails, with nothing done, only for an unknown
 * code (ERROR_INVALID_FUNCTION) or a wrong size (ERROR_INVALID_USER_BUFFER). Every other outcome is
 * in `result`, as 0 or a negative errno with the number that it has on Linux.
 */
#ifndef HWTALLY_DRIVER_H
#define HWTALLY_DRIVER_H

#include <hwtally/ioctl.h>

/* Administrators may open it, for both reading and writing. Closing it restores the registers. */
#define HWTALLY_DRIVER_PATH L"\\\\.\\hwtally"

#define HWTALLY_DRIVER_TYPE 0x80b9u

/* CTL_CODE(), with METHOD_BUFFERED and both kinds of access. */
#define HWTALLY_DRIVER_CODE(n) (HWTALLY_DRIVER_TYPE << 16 | 3u << 14 | (0x800u + (n)) << 2)

/*
 * `result` is what the module's ioctl() returns. Changes also fail with -EBUSY while Windows has
 * granted the counters to someone else.
 */
struct hwtally_driver_batch {
	__u32 version; /* HWTALLY_ABI_VERSION */
	__u32 count;
	__s32 result;	/* out */
	__u32 reserved; /* 0 */
	struct hwtally_op ops[];
};

#define HWTALLY_DRIVER_RUN HWTALLY_DRIVER_CODE(0)

/* CPUs are numbered from 0 across all processor groups, as by KeGetProcessorNumberFromIndex(). */
struct hwtally_driver_cpuid {
	__u32 cpu;
	__u32 leaf;
	__u32 subleaf;
	__s32 result;		  /* out: -ENXIO for an absent CPU */
	__u32 cpu_count;	  /* out */
	__u32 eax, ebx, ecx, edx; /* out */
};

#define HWTALLY_DRIVER_CPUID HWTALLY_DRIVER_CODE(1)

#endif
