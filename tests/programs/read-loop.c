// SPDX-License-Identifier: MIT
/* read-loop N: reads two software events N times. */
/* build: shared */
#include <err.h>
#include <stdlib.h>

#include <hwtally.h>

int main(int argc, char **argv)
{
	struct hwt_counters *counters;
	uint64_t values[2];

	if (argc != 2)
		errx(2, "usage: read-loop N");
	if (hwt_open(&counters, "page-faults:u,minor-faults:u", NULL) < 0)
		errx(1, "%s", hwt_last_error());
	for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
		if (hwt_read(counters, values) < 0)
			errx(1, "%s", hwt_last_error());
	hwt_close(counters);
	return 0;
}
