// SPDX-License-Identifier: MIT
/*
 * Work whose costs are known, for the simulator to run.
 *
 * sim-known WORK N [BYTES STRIDE] prints each cost of 2 N turns less that of N turns, so that all
 * but N turns of the loop cancels out.
 */
/* build: standalone -O2 -static */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../include/hwtally/sim.h"

static _Alignas(4096) char memory[64 << 20];
static size_t bytes, stride;

/* A function of `turns` and `memory`, in the first two registers for arguments. */
#define WORK(name, body)                                                       \
	__attribute__((visibility("hidden"))) void name(long turns, char *at); \
	__asm__(".text; .p2align 12; " #name ":\n1:\n" body "\n" AGAIN "\nret")

#if defined(__x86_64__)
#define AGAIN "dec %rdi; jnz 1b"
WORK(loop, "");
WORK(calls, "call 2f; lea 2f(%rip), %rax; call *%rax; jmp 3f; 2: ret; 3:");
WORK(unused_loads, "mov (%rsi), %rax; mov 8(%rsi), %rax; xor %eax, %eax");
WORK(atomics, "lock incq (%rsi); xchg %rax, 8(%rsi); lock cmpxchg %rax, 16(%rsi)");
WORK(code, ".rept 16384; nopl 1(%rax); .endr");
WORK(fill, "mov %rdi, %rdx; mov %rsi, %rdi; mov $100, %ecx; rep stosb; mov %rdx, %rdi");
WORK(fill_nothing, "xor %ecx, %ecx; rep stosb");
WORK(scan, "mov %rdi, %rdx; mov %rsi, %rdi; movb $1, 9(%rsi); mov $1, %eax; mov $100, %ecx;"
	   "repne scasb; mov %rdx, %rdi");
WORK(bits, "bt %rdi, %rax; bts %rdi, %rax");
WORK(masked, "pcmpeqd %xmm0, %xmm0; psrldq $4, %xmm0; vmaskmovps (%rsi), %xmm0, %xmm1;"
	     "vmaskmovps %xmm1, %xmm0, 64(%rsi)");
WORK(extended, "fldt (%rsi); fstpt 16(%rsi)");
#elif defined(__aarch64__)
#define AGAIN "subs x0, x0, #1; b.ne 1b"
WORK(loop, "");
WORK(calls,
     "str x30, [sp, #-16]!; bl 2f; adr x2, 2f; blr x2; ldr x30, [sp], #16; b 3f; 2: ret; 3:");
WORK(unused_loads, "ldr x2, [x1]; ldr x2, [x1, #8]; mov x2, #0");
WORK(atomics, "ldxr x2, [x1]; stxr w3, x2, [x1]");
WORK(code, ".rept 16384; nop; .endr");
#endif

static void walk(long turns, char *at)
{
	for (size_t end = bytes, step = stride; turns--;)
		for (size_t i = 0; i < end; i += step)
			(void)*(volatile char *)(at + i);
}

static void scribble(long turns, char *at)
{
	for (size_t end = bytes, step = stride; turns--;)
		for (size_t i = 0; i < end; i += step)
			*(volatile char *)(at + i) = 0;
}

/* Each load has half its bytes in each of two lines. */
static void straddle(long turns, char *at)
{
	typedef uint64_t unaligned __attribute__((aligned(1)));

	for (size_t end = bytes, step = stride; turns--;)
		for (size_t i = 0; i < end; i += step)
			(void)*(volatile unaligned *)(at + i + 60);
}

static void branch(long turns, char *at, uint64_t multiplier, int bit)
{
	for (uint64_t state = (uint64_t)turns; turns--; state = state * multiplier + 1)
		if (state >> bit & 1)
			*(volatile char *)at = 0;
}

static void pattern(long turns, char *at)
{
	branch(turns, at, 1, 2);
}

static void chance(long turns, char *at)
{
	branch(turns, at, 6364136223846793005, 63);
}

static void paused(long turns, char *at)
{
	hwt_sim_request(HWT_SIM_PAUSE, NULL, NULL);
	hwt_sim_request(HWT_SIM_PAUSE, NULL, NULL);
	hwt_sim_request(HWT_SIM_RESUME, NULL, NULL);
	walk(turns, at);
	hwt_sim_request(HWT_SIM_RESUME, NULL, NULL);
}

/* It has run, and so has been translated, before it is ignored. */
static void ignored(long turns, char *at)
{
	static int runs;

	calls(turns, at);
	if (!runs++)
		hwt_sim_request(HWT_SIM_IGNORE, calls, (char *)calls + 4096);
}

#define ENTRY(name)         \
	{                   \
#name, name \
	}

static const struct {
	const char *name;
	void (*run)(long turns, char *at);
} works[] = {
	ENTRY(loop),	ENTRY(calls),	     ENTRY(unused_loads), ENTRY(atomics),
	ENTRY(code),	ENTRY(walk),	     ENTRY(scribble),	  ENTRY(straddle),
	ENTRY(pattern), ENTRY(chance),	     ENTRY(paused),	  ENTRY(ignored),
#ifdef __x86_64__
	ENTRY(fill),	ENTRY(fill_nothing), ENTRY(scan),	  ENTRY(bits),
	ENTRY(masked),	ENTRY(extended),
#endif
};

static void measure(void (*run)(long, char *), long turns)
{
	uint64_t costs[4][HWT_SIM_COSTS] = { 0 };

	/* The first round fills the caches. */
	for (volatile int round = 0; round < 4; round++) {
		run(turns << round / 3, memory);
		if (!hwt_sim_request(HWT_SIM_READ, costs[round], NULL))
			exit(3);
	}
	for (int i = 0; i < HWT_SIM_COSTS; i++)
		printf("%" PRId64 "%c", (int64_t)(costs[3][i] - 2 * costs[2][i] + costs[1][i]),
		       i + 1 < HWT_SIM_COSTS ? ' ' : '\n');
}

int main(int argc, char **argv)
{
	if (argc == 5) {
		bytes = strtoul(argv[3], NULL, 0);
		stride = strtoul(argv[4], NULL, 0);
	}
	for (size_t i = 0; argc >= 3 && i < sizeof(works) / sizeof(*works); i++) {
		if (strcmp(argv[1], works[i].name) == 0) {
			measure(works[i].run, strtol(argv[2], NULL, 0));
			return 0;
		}
	}
	return 2;
}
