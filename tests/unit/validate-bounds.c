// SPDX-License-Identifier: MIT
/* The verdicts of `validate` on the counts of caches that are shared, or that have few ways. */
#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "probe/round.h"

#define L2_PAGES 32   /* a chase of 128 KiB */
#define L2_COLOURS 16 /* the places that a page can have in an L2 of 256 KiB */
#define L2_WAYS 4

/* The verdict on a workload's second answer, which for a chase is the misses of its own cache. */
static bool passes(const char *name, double per_turn, double turn_ns)
{
	struct round round = { .workload = hwt_workloads };
	struct trial trial = { 0 };

	while (strcmp(round.workload->name, name) != 0)
		round.workload++;
	trial.answer = &round.workload->answers[1];
	trial.value.value = (uint64_t)(per_turn * (double)round.workload->turns);
	trial.value.running_ns = (uint64_t)(turn_ns * (double)round.workload->turns);
	return hwt_round_judge(&(struct validation){ 0 }, &round, &trial).verdict == HWT_CHECK_PASS;
}

static void a_slow_chase_may_miss_and_a_quick_one_may_not(void **state)
{
	assert_true(passes("chase-llc", 1, 120));
	assert_true(passes("chase-llc", 0.5, 45));
	assert_false(passes("chase-llc", 3, 120));
	assert_false(passes("chase-llc", 1, 12));
	assert_false(passes("chase-llc", 1, 30));
	assert_true(passes("chase-l2", 1, 30));
	assert_false(passes("chase-l2", 1, 4));
	assert_false(passes("chase-memory", 0.1, 120));
}

/* Every load from a set that has more pages than ways is a miss. */
static void random_pages_in_a_four_way_l2_nearly_always_pass(void **state)
{
	unsigned short seed[3] = { 1, 2, 3 };
	int failures = 0;

	for (int run = 0; run < 10000; run++) {
		int pages[L2_COLOURS] = { 0 }, crowded = 0;

		for (int i = 0; i < L2_PAGES; i++)
			pages[nrand48(seed) % L2_COLOURS]++;
		for (int i = 0; i < L2_COLOURS; i++)
			crowded += pages[i] > L2_WAYS ? pages[i] : 0;
		failures += !passes("chase-l2", (double)crowded / L2_PAGES, 4);
	}
	assert_in_range(failures, 0, 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_slow_chase_may_miss_and_a_quick_one_may_not),
		cmocka_unit_test(random_pages_in_a_four_way_l2_nearly_always_pass),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
