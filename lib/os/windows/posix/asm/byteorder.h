/* SPDX-License-Identifier: MIT */
/* For linux/perf_event.h. */
#define __LITTLE_ENDIAN_BITFIELD
