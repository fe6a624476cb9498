/* SPDX-License-Identifier: MIT */
/* A running counter set, cut into intervals that sum to its total. */
#ifndef CLI_SERIES_H
#define CLI_SERIES_H

#include "common/measure.h"

#define SERIES_BATCH_MAX 20

struct cut {
	struct hwt_sample *sample;
	uint64_t missed; /* the ticks that passed unseen before it */
};

struct series {
	struct measure *measure;
	struct hwt_counters *counters;
	uint64_t period_ns;
	uint64_t deadline_ns; /* of the next cut */
	size_t batch; /* how many intervals are kept before the next cut drops them; 1 at first */
	size_t count; /* how many are kept now */
	struct cut cuts[SERIES_BATCH_MAX + 1]; /* the first is where they start */
};

int series_start(struct series *series, struct measure *measure, uint64_t period_ns);

/* Ends the current interval now. */
int series_cut(struct series *series);

/* The result of an interval that is kept, without metrics. */
int series_result(struct series *series, size_t index, enum hwt_per per,
		  struct hwt_result **result);

/* Closes the counters, as measure_close() does. */
void series_end(struct series *series, struct hwt_findings *findings);

/* Each count carries its cause in every interval; this leaves the explanation in only the first. */
int drop_repeated_findings(struct hwt_findings *findings, struct hwt_findings *reported);

#endif
