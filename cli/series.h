/* SPDX-License-Identifier: MIT */
/* A running counter set, cut into intervals that sum to its total. */
#ifndef CLI_SERIES_H
#define CLI_SERIES_H

#include "measure.h"

struct series {
	struct measure *measure;
	struct hwt_counters *counters;
	struct hwt_sample *before; /* NULL until the first cut */
	struct hwt_sample *after;
	uint64_t period_ns;
	uint64_t deadline_ns; /* of the next cut */
	uint64_t missed;      /* the ticks that passed unseen before the last cut */
};

int series_start(struct series *series, struct measure *measure, uint64_t period_ns);

/* Ends the current interval now, and gives its result with metrics. */
int series_cut(struct series *series, struct hwt_result **result);

/* Closes the counters. */
void series_end(struct series *series);

#endif
