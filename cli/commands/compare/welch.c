// SPDX-License-Identifier: MIT
/* Welch's interval for the difference of two means. */
#include <math.h>

#include "commands/compare/welch.h"

#define SLICES 64
#define HALVINGS 32

/* Beyond this, the distribution is the normal one to within a thousandth. */
#define FREEDOM_MAX 2000

/*
 * The probability that |t| is below sqrt(freedom) * tan(angle). Over the angle, the density is a
 * power of the cosine, which is smooth and bounded, so Simpson's rule does well.
 */
static double share_within(double angle, double freedom)
{
	double step = angle / SLICES, sum = 0;

	for (int i = 0; i <= SLICES; i++) {
		double weight = i == 0 || i == SLICES ? 1 : 2 + 2 * (i % 2);

		sum += weight * pow(cos(i * step), freedom - 1);
	}
	return 2 * exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(M_PI) * sum * step /
	       3;
}

double student_bound(double confidence, double freedom)
{
	double low = 0, high = M_PI / 2;

	freedom = fmin(freedom, FREEDOM_MAX);
	for (int i = 0; i < HALVINGS; i++) {
		double middle = (low + high) / 2;

		if (share_within(middle, freedom) < confidence)
			low = middle;
		else
			high = middle;
	}
	return sqrt(freedom) * tan(high);
}

static double variance_of_mean(const struct hwt_runs *runs)
{
	return pow(hwt_runs_deviation(runs), 2) / (double)runs->count;
}

struct interval welch_interval(const struct hwt_runs *a, const struct hwt_runs *b,
			       double confidence)
{
	double difference = hwt_runs_mean(b) - hwt_runs_mean(a), margin = 0;
	double of_a = variance_of_mean(a), of_b = variance_of_mean(b), both = of_a + of_b;

	if (both > 0) {
		double freedom = 1 / (pow(of_a / both, 2) / (double)(a->count - 1) +
				      pow(of_b / both, 2) / (double)(b->count - 1));

		margin = student_bound(confidence, freedom) * sqrt(both);
	}
	return (struct interval){ difference - margin, difference + margin };
}
