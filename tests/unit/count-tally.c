// SPDX-License-Identifier: MIT
/* From readings to a value and its status, and the caches that estimates are made with. */
#include "unit.h"

#include "count/tally.h"

static const struct hwt_reading start;

static struct hwt_value sum(struct hwt_reading first, struct hwt_reading second, bool alike)
{
	struct hwt_channel channel = { 0 };
	struct hwt_tally tally = { 0 };

	hwt_tally_add(&tally, &channel, &start, &first);
	hwt_tally_add(&tally, &channel, &start, &second);
	return hwt_tally_value(&tally, alike);
}

#define READING(...) ((struct hwt_reading){ __VA_ARGS__ })

static void each_cpu_is_scaled_by_its_own_times(void **state)
{
	struct hwt_value value = sum(READING(1000, 100, 25), READING(10, 100, 100), false);

	assert_int_equal(value.status, HWT_SCALED);
	assert_int_equal(value.value, 4010);
	assert_int_equal(value.raw, 1010);
}

static void large_counts_stay_exact(void **state)
{
	const uint64_t large = ((uint64_t)1 << 60) + 1, year = 31536000000000000;

	assert_int_equal(sum(READING(large, year, year), start, true).value, large);
	assert_int_equal(sum(READING(large, 3 * year, year), start, true).value, 3 * large);
}

static void sleep_is_a_true_zero_but_no_counter_is_not(void **state)
{
	struct hwt_value value = sum(READING(0, 100, 0), start, true);

	assert_int_equal(sum(start, start, true).status, HWT_COUNTED);
	assert_int_equal(value.status, HWT_MISSING);
	assert_string_equal(value.cause, "not-scheduled");
}

static void a_thread_stands_in_for_another_but_a_cpu_does_not(void **state)
{
	struct hwt_value threads = sum(READING(900, 90, 90), READING(0, 10, 0), true);
	struct hwt_value cpus = sum(READING(900, 90, 90), READING(0, 90, 0), false);

	assert_int_equal(threads.status, HWT_SCALED);
	assert_int_equal(threads.value, 1000);
	assert_int_equal(cpus.status, HWT_SUSPECT);
	assert_string_equal(cpus.cause, "not-scheduled");
}

static void an_offline_cpu_adds_nothing_and_a_gap_is_suspect(void **state)
{
	const struct hwt_reading offline = { .offline = true };

	assert_int_equal(sum(READING(5, 9, 9), offline, false).status, HWT_COUNTED);
	assert_string_equal(sum(offline, offline, false).cause, "cpu-offline");
	assert_int_equal(sum(READING(5, 9, 9, .gaps = 1), start, false).status, HWT_SUSPECT);
}

static unsigned int rare_between(uint64_t user, uint64_t kernel, uint64_t user_after,
				 uint64_t kernel_after)
{
	const uint64_t ms = 1000000;

	return hwt_rare_ring(&(struct hwt_ring_times){ user * ms, kernel * ms },
			     &(struct hwt_ring_times){ user_after * ms, kernel_after * ms });
}

static void a_ring_is_rare_with_a_small_share_and_few_turns(void **state)
{
	assert_int_equal(rare_between(0, 0, 0, 120), HWT_USER);
	assert_int_equal(rare_between(0, 0, 600, 10), HWT_KERNEL);
	assert_int_equal(rare_between(0, 0, 40, 60), 0);
	assert_int_equal(rare_between(0, 0, 500, 9500), 0);
	assert_int_equal(rare_between(0, 0, 0, 10), 0);
	/* An interval has its own verdict, unless it is too short for one. */
	assert_int_equal(rare_between(900, 0, 900, 100), HWT_USER);
	assert_int_equal(rare_between(0, 900, 50, 950), 0);
	assert_int_equal(rare_between(900, 200, 900, 210), 0);
	assert_int_equal(rare_between(0, 200, 0, 210), HWT_USER);
}

static void only_a_scaled_count_of_the_rare_ring_is_suspect(void **state)
{
	static const struct {
		unsigned int rings;
		uint64_t running_ns;
		enum hwt_status status;
	} cases[] = { { HWT_USER, 30, HWT_SUSPECT },
		      { HWT_USER, 100, HWT_COUNTED },
		      { HWT_KERNEL, 30, HWT_SCALED },
		      { HWT_BOTH_RINGS, 30, HWT_SCALED } };

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		struct hwt_tally tally = { .rare_ring = HWT_USER };

		hwt_tally_add(&tally, &(struct hwt_channel){ .rings = cases[i].rings }, &start,
			      &READING(5, 100, cases[i].running_ns));
		assert_int_equal(hwt_tally_value(&tally, true).status, cases[i].status);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_cpu_is_scaled_by_its_own_times),
		cmocka_unit_test(large_counts_stay_exact),
		cmocka_unit_test(sleep_is_a_true_zero_but_no_counter_is_not),
		cmocka_unit_test(a_thread_stands_in_for_another_but_a_cpu_does_not),
		cmocka_unit_test(an_offline_cpu_adds_nothing_and_a_gap_is_suspect),
		cmocka_unit_test(a_ring_is_rare_with_a_small_share_and_few_turns),
		cmocka_unit_test(only_a_scaled_count_of_the_rare_ring_is_suspect),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
