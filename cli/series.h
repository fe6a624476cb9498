/* SPDX-License-Identifier: MIT */
/* A running counter set, cut into intervals that sum to its total. */
#ifndef CLI_SERIES_H
#define CLI_SERIES_H

#include "measure.h"

struct series {
	struct measure *measure;
	struct hwt_counters *counters;
	struct hwt_sample *before; /* the last interval's start; NULL for the first */
	struct hwt_sample *after;  /* its end */
	uint64_t period_ns;
	uint64_t deadline_ns; /* of the next cut */
	uint64_t missed;      /* the ticks that passed unseen before the last cut */
};

int series_start(struct series *series, struct measure *measure, uint64_t period_ns);

/* Ends the current interval now. */
int series_cut(struct series *series);

/* The result of the interval that was cut last, with its metrics. */
int series_result(struct series *series, enum hwt_per per, struct hwt_result **result);

/* Closes the counters, as measure_close() does. */
void series_end(struct series *series, struct hwt_findings *findings);

/* Each count carries its cause in every interval; this leaves the explanation in only the first. */
int drop_repeated_findings(struct hwt_findings *findings, struct hwt_findings *reported);

#endif
