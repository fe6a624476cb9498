// SPDX-License-Identifier: MIT
/* Lists of CPUs: a set that is read must survive being written and read again. */
#include <hwtally/cpuset.h>

#include "fuzz.h"

void fuzz(char *input, size_t size)
{
	struct hwt_cpuset set, again;
	char *list;

	if (hwt_machine_parse_cpus(fuzz_machine(size), input, &set) == 0)
		check(hwt_cpuset_count(&set) > 0);
	if (hwt_cpuset_parse(&set, input))
		return;
	list = need(hwt_cpuset_format(&set));
	check(hwt_cpuset_parse(&again, list) == 0 && memcmp(&set, &again, sizeof(set)) == 0);
	free(list);
}
