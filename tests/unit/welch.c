// SPDX-License-Identifier: MIT
/* compare's intervals keep their promise. */
/* build: src:cli/commands/compare/welch.c */
#include <math.h>
#include <stdlib.h>

#include <hwtally/util.h>

#include "commands/compare/welch.h"
#include "unit.h"

#define TRIALS 1000
#define RUNS_MAX 30

/* The normal distribution is above this once in a thousand times. */
#define Z_999 3.0902

static unsigned short seed[3] = { 1, 2, 3 };

static double normal(void)
{
	return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

static double skewed(void)
{
	return exp(normal());
}

static double whole(void)
{
	return round(normal() / 2);
}

/* As when a run is preempted now and then. */
static double spiky(void)
{
	return normal() + (erand48(seed) < 0.1 ? 50 : 0);
}

struct setting {
	double (*noise)(void);
	size_t runs_a, runs_b;
	double noise_b, confidence;
};

static int alarms(const struct setting *setting, double shift)
{
	double values_a[RUNS_MAX], values_b[RUNS_MAX];
	struct hwt_runs a = { values_a, setting->runs_a }, b = { values_b, setting->runs_b };
	int count = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		struct interval interval;

		for (size_t i = 0; i < RUNS_MAX; i++) {
			values_a[i] = 1e9 + setting->noise();
			values_b[i] = 1e9 + shift + setting->noise_b * setting->noise();
		}
		interval = welch_interval(&a, &b, setting->confidence);
		count += interval.low > 0 || interval.high < 0;
	}
	return count;
}

static void false_alarms_stay_within_the_stated_rate(void **state)
{
	static const struct setting settings[] = {
		{ normal, 10, 10, 1, 0.95 }, { normal, 3, 3, 1, 0.95 },
		{ normal, 30, 5, 4, 0.95 },  { normal, 10, 10, 1, 0.99 },
		{ skewed, 10, 10, 1, 0.95 }, { whole, 10, 10, 1, 0.95 },
		{ spiky, 10, 10, 1, 0.95 },
	};

	for (size_t i = 0; i < HWT_ARRAY_SIZE(settings); i++) {
		double rate = 1 - settings[i].confidence;
		int bound = (int)(TRIALS * rate + Z_999 * sqrt(TRIALS * rate * (1 - rate)));
		int count = alarms(&settings[i], 0);

		print_message("setting %zu: %d false alarms, of at most %d\n", i, count, bound);
		assert_in_range(count, 1, bound);
	}
}

static void a_real_change_is_found(void **state)
{
	assert_in_range(alarms(&(struct setting){ normal, 10, 10, 1, 0.95 }, 2), 970, TRIALS);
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
		cmocka_unit_test(false_alarms_stay_within_the_stated_rate),
		cmocka_unit_test(a_real_change_is_found),
		cmocka_unit_test(bounds_agree_with_the_tables),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
