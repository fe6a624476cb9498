// SPDX-License-Identifier: MIT
/* The output of `cpuid -r`. */
#include "fuzz.h"

void fuzz(char *input, size_t size)
{
	if (input[strspn(input, " \t\n")] != '{')
		fuzz_stored_machine(input, size);
}
