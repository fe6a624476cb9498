/* SPDX-License-Identifier: MIT */
/* Work of a known length. */
#ifndef HWTALLY_TESTS_SPIN_H
#define HWTALLY_TESTS_SPIN_H

#include <stdint.h>

/* Two instructions a turn, for at least one turn. */
static inline void spin(uint64_t turns)
{
#if defined(__x86_64__)
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#else
	__asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#endif
}

#endif
