/* SPDX-License-Identifier: MIT */
/* Welch's interval for the difference of two means. It does not assume equal noise in both. */
#ifndef CLI_COMPARE_WELCH_H
#define CLI_COMPARE_WELCH_H

#include <hwtally/result.h>

struct interval {
	double low;
	double high;
};

/* The t that Student's distribution stays within, either way, with this probability. */
double student_bound(double confidence, double freedom);

/* For the mean of `b` less that of `a`. Each needs two values or more. */
struct interval welch_interval(const struct hwt_runs *a, const struct hwt_runs *b,
			       double confidence);

#endif
