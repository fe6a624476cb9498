/* SPDX-License-Identifier: MIT */
#ifndef CLI_OUTPUT_OPENMETRICS_H
#define CLI_OUTPUT_OPENMETRICS_H

#include "output/output.h"

#define OPENMETRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* Counts that only ever grow, each with the status of its latest part. */
struct exposed {
	const char *cgroup; /* or NULL */
	struct hwt_figures totals;
};

/* Prometheus's text format. A missing count has no sample, but a series that names its cause. */
void output_openmetrics(FILE *out, const char *backend, const struct exposed *sets, size_t count);

#endif
