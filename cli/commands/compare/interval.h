/* SPDX-License-Identifier: MIT */
/* The confidence interval of a change between two means. */
#ifndef CLI_COMPARE_INTERVAL_H
#define CLI_COMPARE_INTERVAL_H

#include <hwtally/result.h>

struct interval {
	double low;
	double high;
};

/* The t that Student's distribution stays within, either way, with this probability. */
double student_bound(double confidence, double freedom);

/* A difference as a fraction of the size of `base`. From zero, that is infinite. */
double fraction_of(double difference, double base);

/*
 * For the ratio of the means of `b` and `a`, less one. The upper end is infinite if the mean of `a`
 * cannot be told from zero. A side with one value is taken to be exact.
 */
struct interval change_interval(const struct hwt_runs *a, const struct hwt_runs *b,
				double confidence);

#endif
