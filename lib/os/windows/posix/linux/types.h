/* SPDX-License-Identifier: MIT */
/* For linux/perf_event.h and hwtally/ioctl.h. */
#ifndef HWT_OS_WINDOWS_LINUX_TYPES_H
#define HWT_OS_WINDOWS_LINUX_TYPES_H

#include <stdint.h>

typedef uint8_t __u8;
typedef uint16_t __u16;
typedef uint32_t __u32;
typedef uint64_t __u64, __aligned_u64;
typedef int32_t __s32;
typedef int64_t __s64;

#endif
