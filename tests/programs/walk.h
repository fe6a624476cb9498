/* SPDX-License-Identifier: MIT */
/*
 * A walk with a known number of last-level cache misses, on x86 where nothing prefetches.
 *
 * It flushes its lines from every cache and then reads them in five laps. Each line misses once, in
 * the first lap. The lines overflow an L2 of 256 KiB, so there every read is an LLC reference.
 */
#ifndef HWTALLY_TESTS_WALK_H
#define HWTALLY_TESTS_WALK_H

#define WALK_BYTES 1280000 /* 20,000 lines */

/* It is in assembly so that it touches no other memory. The lines start at %rdi. */
#define WALK_CODE                    \
	"	lea 1280000(%rdi), %rsi\n" \
	"	mov %rdi, %rax\n"          \
	"1:	clflush (%rax)\n"        \
	"	add $64, %rax\n"           \
	"	cmp %rsi, %rax\n"          \
	"	jne 1b\n"                  \
	"	mfence\n"                  \
	"	mov $5, %ecx\n"            \
	"2:	mov %rdi, %rax\n"        \
	"3:	mov (%rax), %rdx\n"      \
	"	add $64, %rax\n"           \
	"	cmp %rsi, %rax\n"          \
	"	jne 3b\n"                  \
	"	dec %ecx\n"                \
	"	jnz 2b\n"

#endif
