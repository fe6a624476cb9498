// SPDX-License-Identifier: MIT
/* Microbenchmarks of known length, as JSON Lines: micro-work EVENTS [CALLS] */
/* build: shared -O2 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include <hwtally/bench.h>

#define OF_LENGTH(count)                                          \
	static void nops_##count(void *unused)                    \
	{                                                         \
		__asm__ volatile(".rept " #count "\nnop\n.endr"); \
	}

OF_LENGTH(0)
OF_LENGTH(1)
OF_LENGTH(7)
OF_LENGTH(1000)

int main(int argc, char **argv)
{
	static const struct {
		int length;
		void (*function)(void *);
	} subjects[] = { { 0, nops_0 }, { 1, nops_1 }, { 7, nops_7 }, { 1000, nops_1000 } };
	struct hwt_bench_options options = { .size = sizeof(options), .samples = 101 };

	if (argc < 2)
		errx(2, "usage: micro-work EVENTS [CALLS]");
	options.calls = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
	for (size_t i = 0; i < sizeof(subjects) / sizeof(subjects[0]); i++) {
		struct hwt_bench_report *report;

		if (hwt_bench(&report, argv[1], subjects[i].function, NULL, &options))
			errx(1, "%s", hwt_last_error());
		for (size_t j = 0; j < report->count; j++) {
			const struct hwt_bench_figure *figure = report->figures[j];

			printf("{\"length\": %d, \"event\": \"%s\", \"status\": \"%s\", "
			       "\"min\": %g, \"median\": %g, \"spread\": %g}\n",
			       subjects[i].length, figure->event, hwt_status_name(figure->status),
			       figure->min, figure->median, figure->spread);
		}
		hwt_bench_free(report);
	}
	return 0;
}
