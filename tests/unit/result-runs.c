// SPDX-License-Identifier: MIT
/* Repeated runs that do not all enter the same regions. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/result.h>
#include <hwtally/util.h>

#include "unit.h"

static void add_count(struct hwt_figures *figures, uint64_t value)
{
	struct hwt_count *count = hwt_figures_add_count(figures, "cycles");

	count->status = HWT_COUNTED;
	count->value = count->raw = value;
}

/* Each letter is a region, and a capital one is inside the small one before it. */
static struct hwt_result *make_run(const char *regions, uint64_t value)
{
	struct hwt_result *run = hwt_result_new();

	run->exit_status = 0;
	add_count(&run->figures, value);
	for (; *regions; regions++) {
		struct hwt_region *region = hwt_result_add_region(run, (char[]){ *regions, 0 });

		region->depth = *regions < 'a';
		region->calls = value;
		add_count(&region->figures, value);
	}
	return run;
}

static int fold(struct hwt_result *total, struct hwt_result *run)
{
	int err = hwt_result_add_run(total, run);

	hwt_result_free(run);
	return err;
}

static void a_regions_mean_is_over_the_runs_that_entered_it(void **state)
{
	struct hwt_result *total = make_run("aXb", 10);
	char *listed = NULL;

	assert_int_equal(fold(total, make_run("cbXaY", 20)), 0);
	assert_int_equal(fold(total, make_run("aYX", 60)), 0);
	for (size_t i = 0; i < total->region_count; i++) {
		const struct hwt_region *region = total->regions[i];
		char *path = hwt_region_path(total, i);

		assert_int_equal(region->calls, region->figures.counts[0]->value);
		hwt_append_string(&listed, "%s=%d ", path, (int)region->calls);
		free(path);
	}
	assert_string_equal(listed, "a=30 a/X=35 a/Y=40 b=15 b/X=20 c=20 ");
	free(listed);
	hwt_result_free(total);
}

static void a_mean_keeps_the_worst_status_and_the_first_failure(void **state)
{
	struct hwt_result *total = make_run("", 10), *run = make_run("", 20);
	const struct hwt_count *mean = total->figures.counts[0];

	run->exit_status = 3;
	run->figures.counts[0]->status = HWT_SUSPECT;
	hwt_set_string(&run->figures.counts[0]->cause, "counter-stolen");
	assert_int_equal(fold(total, run), 0);
	assert_int_equal(fold(total, make_run("", 30)), 0);
	assert_int_equal(mean->value, 20);
	assert_true(hwt_runs_deviation(&mean->runs) == 10);
	assert_int_equal(mean->status, HWT_SUSPECT);
	assert_string_equal(mean->cause, "counter-stolen");
	assert_int_equal(total->exit_status, 3);

	run = make_run("", 99);
	run->figures.counts[0]->place.cpu = 1;
	assert_int_equal(fold(total, run), -EINVAL);
	assert_int_equal(mean->runs.count, 3);
	hwt_result_free(total);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_regions_mean_is_over_the_runs_that_entered_it),
		cmocka_unit_test(a_mean_keeps_the_worst_status_and_the_first_failure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
