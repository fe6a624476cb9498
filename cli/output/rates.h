/* SPDX-License-Identifier: MIT */
/* The rate or ratio that stands beside a count, as in perf's reports. */
#ifndef CLI_OUTPUT_RATES_H
#define CLI_OUTPUT_RATES_H

#include <hwtally/result.h>

struct rate {
	const char *name; /* perf's words, such as "insn per cycle" or "K/sec"; NULL for no rate */
	double value;
	int decimals;
	bool percent;
	bool per_second;
	enum hwt_status status; /* the worst of its counts' */
	const char *cause;
};

/* `row` is the counts of the same place and task, as hwt_figures_row() gives them. */
struct rate find_rate(const struct hwt_result *result, const struct hwt_figures *row,
		      const struct hwt_count *count);

/* Whether it is task-clock or cpu-clock. */
bool is_clock(const struct hwt_count *count);

#endif
