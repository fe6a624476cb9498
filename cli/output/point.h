/* SPDX-License-Identifier: MIT */
/* An interval's counts and metrics as one kind of thing, for the views that plot them over time. */
#ifndef CLI_OUTPUT_POINT_H
#define CLI_OUTPUT_POINT_H

#include <hwtally/result.h>

struct point {
	const char *name;
	const char *unit; /* of `level` */
	const char *amount_unit;
	const char *cause;
	const struct hwt_place *place;
	const struct hwt_task *task;
	enum hwt_status status;
	bool is_metric;
	double level;  /* a count per second, as intervals differ in length; a metric's value */
	double amount; /* a count itself, in its unit */
	char unit_text[32];
};

/* Counts come first, then metrics. Returns false past the last. */
bool get_point(struct point *point, const struct hwt_figures *figures, size_t index,
	       uint64_t elapsed_ns);

#endif
