/* SPDX-License-Identifier: MIT */
/* What our own programs need to cut and sum results and their series. It is not installed. */
#ifndef HWTALLY_SERIES_H
#define HWTALLY_SERIES_H

#include <hwtally/result.h>

/* The cause of the one finding that is about its own interval, not about the run. */
#define HWT_LATE_CAUSE "missed-tick"

static inline bool hwt_interval_is_late(const struct hwt_result *result)
{
	return result->interval && hwt_findings_find(&result->findings, HWT_LATE_CAUSE);
}

/* Adds one warning that stands for so many late intervals, or updates it. */
int hwt_findings_set_late(struct hwt_findings *findings, uint64_t intervals);

/* As hwt_figures_sum_places(), but the sums are suspect if the findings say that rows overlap. */
int hwt_figures_sum_rows(struct hwt_figures *sums, const struct hwt_figures *figures,
			 const struct hwt_findings *findings);

/* Copies what was measured and where, but not the host and the rank. */
int hwt_result_copy_origin(struct hwt_result *to, const struct hwt_result *from);

#endif
