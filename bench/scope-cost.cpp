// SPDX-License-Identifier: MIT
/* usage: scope-cost macros|scope|none: a million empty regions, marked in that way. */
/* build: shared -O2 */
#include <cstring>

#include <hwtally.hpp>

#define LOOP(body)                          \
	for (int i = 0; i < 1000000; i++) { \
		body;                       \
		__asm__ volatile("");       \
	}

int main(int argc, char **argv)
{
	if (argc > 1 && std::strcmp(argv[1], "macros") == 0)
		LOOP(HWT_BEGIN("empty"); HWT_END("empty"))
	else if (argc > 1 && std::strcmp(argv[1], "scope") == 0)
		LOOP(HWT_SCOPE("empty"))
	else
		LOOP()
}
