// SPDX-License-Identifier: MIT
/*
 * Does what `hwtally stat -r 3 -M llc --regions --format json -- COMMAND` does, and prints the
 * result on standard output. The variable METRICS can name other metrics.
 */
/* build: shared */
#include <stdio.h>
#include <stdlib.h>

#include <hwtally/measure.h>

int main(int argc, char **argv)
{
	struct hwt_measurement_options options = {
		.size = sizeof(options),
		.flags = HWT_MEASURE_REGIONS,
		.metrics = getenv("METRICS") ? getenv("METRICS") : "llc",
		.repeats = 3,
		.command = argv + 1,
	};
	struct hwt_measurement *measurement;
	struct hwt_result *result = NULL;
	int err = hwt_measurement_open(&measurement, &options);

	if (!err)
		err = hwt_measurement_run(measurement, &result);
	if (!err)
		err = hwt_result_write(result, stdout);
	hwt_result_free(result);
	if (hwt_measurement_close(measurement) || err) {
		fprintf(stderr, "measure: %s\n", hwt_last_error());
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
