/* SPDX-License-Identifier: MIT */
/* Sums of counts, for the parts of the library that fold results together. */
#ifndef HWT_RESULT_SUM_H
#define HWT_RESULT_SUM_H

#include <hwtally/identity.h>
#include <hwtally/series.h>

int hwt_count_set_status(struct hwt_count *count, enum hwt_status status, const char *cause);

/* A sum that lacks a part is suspect, with that part's cause. */
int hwt_count_add(struct hwt_count *total, const struct hwt_count *part);

/*
 * Gives the counts of a run in the rows of `total`, which is the mean of `runs` runs. A task that
 * only one of them has gets a row of zeros in the other.
 */
int hwt_align_tasks(struct hwt_figures *total, size_t runs, const struct hwt_figures *run,
		    struct hwt_figures *aligned);

/*
 * Keeps the first failure's status, and findings: after a hundred, only those of a new cause. Late
 * intervals are counted, and have one warning.
 */
int hwt_result_add_outcome(struct hwt_result *total, const struct hwt_result *part);

#endif
