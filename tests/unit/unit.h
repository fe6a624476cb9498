/* SPDX-License-Identifier: MIT */
/* cmocka with the headers that it needs, and what most unit tests add to it. */
#ifndef HWTALLY_TESTS_UNIT_H
#define HWTALLY_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <cmocka.h>

/* The runner takes the last line that a test printed for the reason of its skip. */
#define skip_because(reason)                   \
	do {                                   \
		print_message("%s\n", reason); \
		skip();                        \
	} while (0)

/* The path of a file in ../shared/data, valid until the next call. Skips the test without it. */
static inline const char *shared_data(const char *name)
{
	static char path[4096];
	const char *folder = getenv("SHARED_DATA");

	snprintf(path, sizeof(path), "%s/%s", folder ? folder : "../shared/data", name);
	if (access(path, R_OK) != 0)
		skip_because("../shared/data is not there");
	return path;
}

#endif
