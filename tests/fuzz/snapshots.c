// SPDX-License-Identifier: MIT
/* What `hwtally doctor --snapshot` writes. */
#include "fuzz.h"

void fuzz(char *input, size_t size)
{
	if (input[strspn(input, " \t\n")] == '{')
		fuzz_stored_machine(input, size);
}
