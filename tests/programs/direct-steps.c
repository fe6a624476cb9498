// SPDX-License-Identifier: MIT
/*
 * direct-steps EVENT N COMMAND     runs COMMAND N times, with a read after each; prints the total
 * direct-steps -e EVENT COMMAND... runs each COMMAND, and prints what it added
 *
 * Both count through the library's msr backend, and read at no other time.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally.h>

static struct hwt_counters *counters;

static struct hwt_sample *step(const char *command)
{
	struct hwt_sample *sample = NULL;

	if (system(command)) /* NOLINT(cert-env33-c): the test's own words */
		errx(1, "failed: %s", command);
	if (hwt_sample(counters, &sample))
		errx(1, "%s", hwt_last_error());
	return sample;
}

static void print(const struct hwt_sample *before, const struct hwt_sample *after)
{
	struct hwt_value value;

	if (hwt_delta(counters, before, after, &value))
		errx(1, "%s", hwt_last_error());
	printf("%" PRIu64 " %s%s%s\n", value.value, hwt_status_name(value.status),
	       value.cause ? " " : "", value.cause ? value.cause : "");
}

int main(int argc, char **argv)
{
	const struct hwt_options options = { .size = sizeof(options), .backend = "msr" };
	struct hwt_sample *last = NULL;
	long steps;
	int each;

	if (argc < 4)
		errx(2, "usage: direct-steps EVENT N COMMAND, or -e EVENT COMMAND...");
	each = strcmp(argv[1], "-e") == 0;
	steps = each ? argc - 3 : strtol(argv[2], NULL, 10);
	if (hwt_open(&counters, argv[1 + each], &options))
		errx(1, "%s", hwt_last_error());
	for (long i = 0; i < steps; i++) {
		struct hwt_sample *sample = step(argv[3 + each * i]);

		if (each || i == steps - 1)
			print(each ? last : NULL, sample);
		hwt_sample_free(last);
		last = sample;
	}
	hwt_sample_free(last);
	hwt_close(counters);
	return 0;
}
