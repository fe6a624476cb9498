// SPDX-License-Identifier: MIT
/* A program that makes the walk of walk.h, and reads or writes no other memory. */
/* build: x86_64 standalone -static -nostdlib */
#include "walk.h"

/* Without pages of its own, the walk would read the kernel's one page of zeros over and over. */
__asm__(".text\n"
	".globl _start\n"
	"_start:	xor %edi, %edi\n"
	"	mov $1280000, %esi\n" /* WALK_BYTES */
	"	mov $3, %edx\n"	      /* PROT_READ | PROT_WRITE */
	"	mov $0x8022, %r10d\n" /* MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE */
	"	mov $-1, %r8\n"
	"	xor %r9d, %r9d\n"
	"	mov $9, %eax\n" /* mmap */
	"	syscall\n"
	"	mov %rax, %rdi\n" WALK_CODE "xor %edi, %edi\n"
	"	mov $60, %eax\n" /* exit */
	"	syscall\n");
