/* SPDX-License-Identifier: MIT */
/*
 * A walk with a known number of last-level cache misses, on x86 where nothing prefetches.
 *
 * It flushes its lines from every cache and then reads them in five laps. Each line misses once, in
 * the first lap. The lines overflow an L2 of 512 KiB, so there every read is an LLC reference.
 */
#ifndef HWTALLY_TESTS_WALK_H
#define HWTALLY_TESTS_WALK_H

#define WALK_LINES 20000
#define WALK_LAPS 5
#define WALK_BYTES (WALK_LINES * 64L)

/* It is in assembly so that it touches no other memory, whatever the compiler's options. */
static inline __attribute__((always_inline)) void walk(const char *lines)
{
	__asm__ volatile("	mov %0, %%rax\n"
			 "1:	clflush (%%rax)\n"
			 "	add $64, %%rax\n"
			 "	cmp %1, %%rax\n"
			 "	jne 1b\n"
			 "	mfence\n"
			 "	mov %2, %%ecx\n"
			 "2:	mov %0, %%rax\n"
			 "3:	mov (%%rax), %%rdx\n"
			 "	add $64, %%rax\n"
			 "	cmp %1, %%rax\n"
			 "	jne 3b\n"
			 "	dec %%ecx\n"
			 "	jnz 2b\n"
			 :
			 : "r"(lines), "r"(lines + WALK_BYTES), "i"(WALK_LAPS)
			 : "rax", "rcx", "rdx", "cc", "memory");
}

#endif
