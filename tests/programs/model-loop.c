/* SPDX-License-Identifier: MIT */
/* build: x86_64 standalone */
/* Runs a loop of three instructions for the given number of turns, twice. */
#include <stdlib.h>

static __attribute__((noinline)) void loop(unsigned long turns)
{
	__asm__ volatile("1: nop; dec %0; jnz 1b" : "+r"(turns) : : "cc");
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	loop(strtoul(argv[1], NULL, 10));
	loop(strtoul(argv[1], NULL, 10));
	return 0;
}
