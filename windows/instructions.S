/* SPDX-License-Identifier: MIT */
/* The instructions that C lacks. gcc has no __try, so the tables that catch faults are here too. */

/* Begins a function that goes on at its label _fault if the code from _begin to _end faults. */
.macro guarded name
	.globl \name
	.seh_proc \name
\name:
	.seh_endprologue
	.seh_handler __C_specific_handler, @except
	.seh_handlerdata
	.long 1				/* one scope */
	.rva .L\name\()_begin, .L\name\()_end
	.long 1				/* no filter: EXCEPTION_EXECUTE_HANDLER */
	.rva .L\name\()_fault
	.text
.endm

	.text

guarded rdmsrq_safe
	mov %rdx, %r8
.Lrdmsrq_safe_begin:
	rdmsr
.Lrdmsrq_safe_end:
	mov %eax, (%r8)
	mov %edx, 4(%r8)
	xor %eax, %eax
	ret
.Lrdmsrq_safe_fault:
	mov $1, %eax
	ret
	.seh_endproc

guarded write_msr
	mov %edx, %eax
	shr $32, %rdx
.Lwrite_msr_begin:
	wrmsr
.Lwrite_msr_end:
	xor %eax, %eax
	ret
.Lwrite_msr_fault:
	mov $1, %eax
	ret
	.seh_endproc

	.globl read_cpuid
	.seh_proc read_cpuid
read_cpuid:
	push %rbx
	.seh_pushreg %rbx
	.seh_endprologue
	mov %ecx, %eax
	mov %edx, %ecx
	cpuid
	mov %eax, (%r8)
	mov %ebx, 4(%r8)
	mov %ecx, 8(%r8)
	mov %edx, 12(%r8)
	pop %rbx
	ret
	.seh_endproc
