// SPDX-License-Identifier: MIT
/* A program of exactly 2,000,005 instructions, a million of them conditional branches. */
/* build: standalone -static -nostdlib */

#if defined(__x86_64__)
__asm__(".text\n"
	".globl _start\n"
	"_start:	mov $1000000, %ecx\n"
	"	nop\n"
	"1:	dec %ecx\n"
	"	jnz 1b\n"
	"	xor %edi, %edi\n"
	"	mov $60, %eax\n"
	"	syscall\n");
#else
__asm__(".text\n"
	".globl _start\n"
	"_start:	movz x0, 0x4240\n"
	"	movk x0, 0xf, lsl 16\n"
	"1:	subs x0, x0, 1\n"
	"	b.ne 1b\n"
	"	mov x0, 0\n"
	"	mov x8, 93\n"
	"	svc 0\n");
#endif
