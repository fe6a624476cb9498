/* SPDX-License-Identifier: MIT */
/*
 * The interface of /dev/hwtally; see hwtally-kmod(4). It is stable, and laid out alike for 32-bit
 * and 64-bit programs.
 */
#ifndef HWTALLY_IOCTL_H
#define HWTALLY_IOCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define HWTALLY_ABI_VERSION 1
#define HWTALLY_BATCH_MAX 4096

#define HWTALLY_READ 0
#define HWTALLY_WRITE 1
#define HWTALLY_UPDATE 2 /* the bits of `mask` become those of `value` */
#define HWTALLY_CHECK 3	 /* fails as that update would, but changes and claims nothing */

struct hwtally_op {
	__u32 action;
	__u32 cpu;
	__u32 address;
	__s32 result; /* out: 0 or a negative errno; -ECANCELED if it was not tried */
	__aligned_u64 value;
	__aligned_u64 mask;
	__aligned_u64 found; /* out: what the register held before the operation */
	__aligned_u64 held;  /* out: its bits that other open files own */
};

struct hwtally_batch {
	__u32 version; /* HWTALLY_ABI_VERSION */
	__u32 count;
	__aligned_u64 ops;	/* the address of `count` operations */
	__aligned_u64 reserved; /* 0 */
};

#define HWTALLY_RUN _IOW(0xb9, 0x70, struct hwtally_batch)

#endif
