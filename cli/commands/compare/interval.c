// SPDX-License-Identifier: MIT
/*
 * The interval of a ratio of two means.
 *
 * Each mean gets an interval of its own, and the two are combined as Donner and Zou do. With
 * symmetric ones that is Fieller's interval, here with Welch's degrees of freedom, so the sides
 * need not be equally noisy. But times and misses have long upper tails, which a few runs tend to
 * miss, so each mean's interval reaches further up than down.
 */
#include <math.h>

#include "commands/compare/interval.h"

#define SLICES 64
#define HALVINGS 32

/* Beyond this, the distribution is the normal one to within a thousandth. */
#define FREEDOM_MAX 2000

/* Fewer runs than this say nothing about their skew. */
#define SKEW_RUNS_MIN 5

/* A small sample shows less than half of the skew of the distribution that it comes from. */
#define SKEW_WEIGHT 2.5

struct mean {
	double value;
	double error; /* its standard error */
	double skew;  /* its own, or 0 unless the tail points upwards */
	double freedom;
	bool is_signed; /* some run is below zero */
};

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

double fraction_of(double difference, double base)
{
	return difference == 0 ? 0 : difference / fabs(base);
}

static struct mean mean_of(const struct hwt_runs *runs)
{
	double n = (double)runs->count, deviation = hwt_runs_deviation(runs), cubes = 0;
	struct mean mean = { hwt_runs_mean(runs), deviation / sqrt(n), .freedom = fmax(n - 1, 1) };

	for (size_t i = 0; i < runs->count; i++) {
		mean.is_signed |= runs->values[i] < 0;
		if (deviation > 0)
			cubes += pow((runs->values[i] - mean.value) / deviation, 3);
	}
	if (runs->count >= SKEW_RUNS_MIN)
		mean.skew = fmax(cubes, 0) * sqrt(n) / ((n - 1) * (n - 2));
	return mean;
}

/* Student's bound for a sum of two errors, of which at least one is not zero. */
static double welch_bound(struct mean a, struct mean b, double confidence)
{
	double share = pow(a.error / hypot(a.error, b.error), 2);

	return student_bound(confidence,
			     1 / (pow(share, 2) / a.freedom + pow(1 - share, 2) / b.freedom));
}

/* A ratio means nothing from zero, or across it. */
static struct interval difference_interval(struct mean a, struct mean b, double confidence)
{
	double difference = b.value - a.value;
	double margin = welch_bound(a, b, confidence) * hypot(a.error, b.error);

	return (struct interval){ fraction_of(difference - margin, a.value),
				  fraction_of(difference + margin, a.value) };
}

/*
 * How far a mean's interval reaches upwards, as a fraction of it: symmetric in the logarithm, and
 * further by the first term of Cornish and Fisher's expansion. The limit only keeps it finite.
 */
static double reach_up(struct mean mean, double bound, double confidence)
{
	double normal = mean.skew > 0 ? student_bound(confidence, FREEDOM_MAX) : 0;

	bound += SKEW_WEIGHT * mean.skew * (2 * normal * normal + 1) / 6;
	return expm1(fmin(bound * mean.error, 100));
}

/* The lowest ratio as a multiple of the measured one. The dividend reaches down, the divisor up. */
static double lowest_factor(double down, double up)
{
	double rest = 1 - down * down;

	return rest > 0 ? rest / (1 + sqrt(down * down + up * up * rest)) : 0;
}

struct interval change_interval(const struct hwt_runs *runs_a, const struct hwt_runs *runs_b,
				double confidence)
{
	struct mean a = mean_of(runs_a), b = mean_of(runs_b);
	double change = fraction_of(b.value - a.value, a.value), ratio, bound;

	if (a.error == 0 && b.error == 0)
		return (struct interval){ change, change };
	if (a.is_signed || b.is_signed || a.value == 0)
		return difference_interval(a, b, confidence);
	if (b.value == 0)
		return (struct interval){ -1, -1 };
	ratio = b.value / a.value;
	a.error /= a.value;
	b.error /= b.value;
	bound = welch_bound(a, b, confidence);
	return (struct interval){
		ratio * lowest_factor(bound * b.error, reach_up(a, bound, confidence)) - 1,
		ratio / lowest_factor(bound * a.error, reach_up(b, bound, confidence)) - 1,
	};
}
