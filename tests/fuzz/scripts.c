// SPDX-License-Identifier: MIT
/* Shell scripts of wrmsr and rdmsr lines, which explain follows and never runs. */
#include "fuzz.h"

void fuzz(char *input, size_t size)
{
	fuzz_run(explain, fuzz_x86_machine(size), fuzz_format(size), "--script",
		 fuzz_write(FIRST_FILE, input, size));
}
