// SPDX-License-Identifier: MIT
/* compare's intervals keep their promise. */
/* build: src:cli/commands/compare/interval.c */
#include <math.h>
#include <stdlib.h>

#include <hwtally/util.h>

#include "commands/compare/interval.h"
#include "unit.h"

#define TRIALS 1000
#define RUNS_MAX 30

/* The normal distribution is above this once in a thousand times. */
#define Z_999 3.0902

static unsigned short seed[3] = { 1, 2, 3 };

static double gauss(void)
{
	return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

/* Each of these distributions has the mean 1. */
static double normal(void)
{
	return 1 + 0.05 * gauss();
}

static double wide(void)
{
	return 1 + 0.2 * gauss();
}

static double skewed(void)
{
	return exp(0.5 * gauss() - 0.125);
}

static double very_skewed(void)
{
	return exp(gauss() - 0.5);
}

static double exponential(void)
{
	return -log(1 - erand48(seed));
}

/* As a time is: a floor, and a tail above it. */
static double timing(void)
{
	return 0.95 + 0.05 * very_skewed();
}

/* As when a run is preempted now and then. */
static double spiky(void)
{
	return (1 + 0.01 * gauss() + (erand48(seed) < 0.1 ? 0.5 : 0)) / 1.05;
}

/* A count that varies only in its last digit. */
static double steady(void)
{
	return 1 + round(gauss() / 2) / 1e9;
}

struct setting {
	const char *name;
	double (*a)(void), (*b)(void);
	size_t runs_a, runs_b;
	double ratio, confidence;
};

/* In how many trials the interval leaves out this change. */
static int exclusions(const struct setting *setting, double change)
{
	double values_a[RUNS_MAX], values_b[RUNS_MAX];
	struct hwt_runs a = { values_a, setting->runs_a }, b = { values_b, setting->runs_b };
	int count = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		struct interval interval;

		for (size_t i = 0; i < RUNS_MAX; i++) {
			values_a[i] = 1e9 * setting->a();
			values_b[i] = 1e9 * setting->ratio * setting->b();
		}
		interval = change_interval(&a, &b, setting->confidence);
		assert_true(interval.low >= -1 && interval.low <= interval.high);
		count += interval.low > change || interval.high < change;
	}
	return count;
}

#define SETTING(a, b, ...)                       \
	{                                        \
#a " and " #b, a, b, __VA_ARGS__ \
	}

static void the_true_ratio_is_covered_at_the_stated_rate(void **state)
{
	static const struct setting settings[] = {
		SETTING(normal, normal, 10, 10, 1, 0.95),
		SETTING(normal, normal, 3, 3, 1.03, 0.95),
		SETTING(normal, wide, 30, 5, 1, 0.95),
		SETTING(wide, normal, 10, 10, 0.01, 0.95),
		SETTING(wide, normal, 10, 10, 5, 0.95),
		SETTING(normal, normal, 10, 10, 1, 0.99),
		SETTING(normal, normal, 10, 10, 2, 0.8),
		SETTING(steady, steady, 10, 10, 1, 0.95),
		SETTING(skewed, skewed, 10, 10, 0.5, 0.95),
		SETTING(very_skewed, very_skewed, 10, 10, 2, 0.95),
		SETTING(very_skewed, very_skewed, 30, 5, 1, 0.95),
		SETTING(exponential, exponential, 5, 5, 3, 0.95),
		SETTING(timing, timing, 10, 10, 1.1, 0.95),
		SETTING(spiky, spiky, 10, 10, 1, 0.95),
		SETTING(normal, skewed, 10, 10, 1, 0.95),
		SETTING(very_skewed, normal, 10, 10, 1, 0.95),
		SETTING(normal, exponential, 10, 10, 1, 0.95),
		SETTING(normal, timing, 10, 10, 1, 0.95),
	};

	hwt_for_each_struct(setting, settings, HWT_ARRAY_SIZE(settings)) {
		double rate = 1 - setting->confidence;
		int bound = (int)(TRIALS * rate + Z_999 * sqrt(TRIALS * rate * (1 - rate)));
		int misses = exclusions(setting, setting->ratio - 1);

		print_message("%s, %zu and %zu runs: %.1f%% covered at %g%%\n", setting->name,
			      setting->runs_a, setting->runs_b, 100 - 100.0 * misses / TRIALS,
			      100 * setting->confidence);
		assert_in_range(misses, 1, bound);
	}
}

/* An interval could also cover by being useless. This change is two standard deviations. */
static void a_real_change_is_found(void **state)
{
	const struct setting setting = SETTING(normal, normal, 10, 10, 1.1, 0.95);

	assert_in_range(exclusions(&setting, 0), 920, TRIALS);
}

static struct interval of_three(const double a[3], const double b[3])
{
	return change_interval(&(struct hwt_runs){ (double *)a, 3 },
			       &(struct hwt_runs){ (double *)b, 3 }, 0.95);
}

static void edges_have_sensible_ends(void **state)
{
	static const double spread[] = { 800, 1000, 1200 }, ten[] = { 10, 10, 10 }, zero[3];
	static const double near_zero[] = { 0, 0, 30 }, negative[] = { -11, -10, -9 };
	struct interval fall = of_three(spread, ten), across = of_three(negative, ten);

	/* A's own interval reaches down to 503. */
	assert_float_equal(fall.high, 10 / 503.2 - 1, 1e-4);
	assert_true(fall.low > -1 && fall.low < -0.99);
	assert_true(of_three(spread, zero).high == -1);
	assert_true(isinf(of_three(zero, spread).low) && of_three(zero, spread).low > 0);
	assert_true(isinf(of_three(near_zero, spread).high));
	assert_float_equal(across.low, 2 - 0.2484, 1e-3);
	assert_float_equal(across.high, 2 + 0.2484, 1e-3);
}

static void bounds_agree_with_the_tables(void **state)
{
	assert_float_equal(student_bound(0.95, 1), 12.706, 0.001);
	assert_float_equal(student_bound(0.95, 2), 4.303, 0.001);
	assert_float_equal(student_bound(0.99, 10), 3.169, 0.001);
	assert_float_equal(student_bound(0.999, 30), 3.646, 0.001);
	assert_float_equal(student_bound(0.95, 200000), 1.960, 0.002);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_true_ratio_is_covered_at_the_stated_rate),
		cmocka_unit_test(a_real_change_is_found),
		cmocka_unit_test(edges_have_sensible_ends),
		cmocka_unit_test(bounds_agree_with_the_tables),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
