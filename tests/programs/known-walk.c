// SPDX-License-Identifier: MIT
/* A program that makes the walk of walk.h, and reads or writes no other memory. */
/* build: x86_64 standalone -static -nostdlib -O2 -fomit-frame-pointer -fno-stack-protector */
#include <sys/mman.h>
#include <sys/syscall.h>

#include "walk.h"

/* Without pages of its own, the walk would read the kernel's one page of zeros over and over. */
static inline __attribute__((always_inline)) const char *map_lines(void)
{
	const char *lines;

	__asm__ volatile("mov %4, %%r10; mov $-1, %%r8; xor %%r9d, %%r9d; xor %%edi, %%edi; syscall"
			 : "=a"(lines)
			 : "0"((long)SYS_mmap), "S"(WALK_BYTES), "d"(PROT_READ | PROT_WRITE),
			   "i"(MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE)
			 : "rcx", "rdi", "r8", "r9", "r10", "r11", "memory");
	return lines;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void _start(void);

void _start(void)
{
	walk(map_lines());
	__asm__ volatile("syscall" : : "a"(SYS_exit), "D"(0));
	__builtin_unreachable();
}
