/* SPDX-License-Identifier: MIT */
/* Linux's names for integers, which the shared code uses. */
#ifndef HWTALLY_WINDOWS_LINUX_TYPES_H
#define HWTALLY_WINDOWS_LINUX_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32, __u32;
typedef int32_t __s32;
typedef uint64_t u64, __aligned_u64;

#endif
