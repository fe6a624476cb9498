// SPDX-License-Identifier: MIT
/*
 * zero-delta EVENT: counts EVENT over a loop that only counts down, and prints its status and
 * cause. Then it prints the user instructions that this thread needed to find those out.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include <hwtally.h>

#include "spin.h"

int main(int argc, char **argv)
{
	struct hwt_counters *counters, *own;
	struct hwt_sample *end = NULL;
	struct hwt_value value;
	uint64_t before, after;

	if (argc != 2)
		errx(2, "usage: zero-delta EVENT");
	if (hwt_open(&own, "instructions:u", NULL) || hwt_open(&counters, argv[1], NULL))
		errx(1, "%s", hwt_last_error());
	spin(1000000);
	if (hwt_sample(counters, &end) || hwt_read(own, &before) ||
	    hwt_delta(counters, NULL, end, &value) || hwt_read(own, &after))
		errx(1, "%s", hwt_last_error());
	printf("%s %s %" PRIu64 "\n%" PRIu64 "\n", hwt_status_name(value.status),
	       value.cause ?: "-", value.value, after - before);
	hwt_sample_free(end);
	hwt_close(counters);
	hwt_close(own);
	return 0;
}
