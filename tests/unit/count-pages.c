// SPDX-License-Identifier: MIT
/* The user-space read of mapped pages, with a kernel that interferes at the worst moment. */
#include "unit.h"

#include <hwtally/util.h>

#include "count/fast.h"

static struct perf_event_mmap_page pages[2];
static uint64_t counters[64];
static unsigned int reads;
static void (*interruption)(void);

/* The interruption comes after the page's index was taken, and before the counter is. */
static bool read_counter(uint32_t index, uint64_t *value)
{
	void (*now)(void) = interruption;

	if (!index)
		return false;
	interruption = NULL;
	if (now)
		now();
	reads++;
	*value = counters[index - 1];
	return true;
}

static void place(struct perf_event_mmap_page *page, uint32_t index, uint64_t total)
{
	page->lock += 2;
	page->index = index;
	page->pmc_width = 48;
	page->offset = (int64_t)total;
	if (index) {
		counters[index - 1] = HWT_BIT(47) + 1;
		page->offset += (int64_t)HWT_BIT(47) - 1;
	}
}

static int reset(void **state)
{
	pages[0] = pages[1] = (struct perf_event_mmap_page){ 0 };
	reads = 0;
	return 0;
}

static uint64_t read_first_page(void)
{
	uint64_t value = 0, lost;

	assert_true(hwt_page_read(&pages[0], read_counter, &value, &lost));
	return value;
}

static void counts_through_the_wrap_at_any_width(void **state)
{
	static const unsigned int widths[] = { 32, 40, 48, 64 };

	for (size_t i = 0; i < HWT_ARRAY_SIZE(widths); i++) {
		uint64_t mask = UINT64_MAX >> (64 - widths[i]);

		pages[0].index = 1;
		pages[0].pmc_width = (uint16_t)widths[i];
		pages[0].offset = 1000;
		counters[0] = mask - 9;
		assert_int_equal(read_first_page(), 990);
		counters[0] = (counters[0] + 25) & mask;
		assert_int_equal(read_first_page(), 1015);
	}
}

static void move_to_another_counter(void)
{
	place(&pages[0], 3, 7000);
	counters[0] = 123456789;
}

static void reads_again_after_a_migration(void **state)
{
	place(&pages[0], 1, 5000);
	assert_int_equal(read_first_page(), 5000);
	interruption = move_to_another_counter;
	assert_int_equal(read_first_page(), 7000);
	assert_int_equal(reads, 3);
}

static void take_off_the_pmu(void)
{
	place(&pages[0], 0, 6000);
}

static void gives_up_once_the_event_has_no_counter(void **state)
{
	uint64_t value, lost;

	place(&pages[0], 1, 5000);
	interruption = take_off_the_pmu;
	assert_false(hwt_page_read(&pages[0], read_counter, &value, &lost));
}

static void a_group_tells_its_lost_time(void **state)
{
	hwt_page *group[] = { &pages[0], &pages[1] };
	uint64_t values[2] = { 0 }, lost = 0;

	place(&pages[0], 1, 10);
	place(&pages[1], 2, 20);
	pages[0].time_enabled = 900;
	pages[0].time_running = 600;
	assert_true(hwt_pages_read(group, 2, read_counter, values, &lost));
	assert_int_equal(values[0], 10);
	assert_int_equal(values[1], 20);
	assert_int_equal(lost, 300);
}

static const struct hwt_fast hybrid = {
	.count = 1,
	.core_types = 2,
	.common_counters = 0x3f,
	.pages = { { &pages[0] }, { &pages[1] } },
};

static void move_to_the_other_core_type(void)
{
	place(&pages[0], 0, 5500);
	pages[0].time_enabled = pages[0].time_running = 5000000;
	place(&pages[1], 1, 300);
	pages[1].time_enabled = 5000000;
}

static void core_types_are_summed_across_a_migration(void **state)
{
	uint64_t value = 0, lost = 1;

	place(&pages[0], 1, 5000);
	place(&pages[1], 0, 300);
	assert_true(hwt_hybrid_read(&hybrid, read_counter, &value, &lost));
	assert_int_equal(value, 5300);
	interruption = move_to_the_other_core_type;
	assert_true(hwt_hybrid_read(&hybrid, read_counter, &value, &lost));
	assert_int_equal(value, 5800);
	assert_int_equal(lost, 0);

	pages[1].time_enabled += 4000000;
	assert_false(hwt_hybrid_read(&hybrid, read_counter, &value, &lost));
}

static void a_counter_that_some_cores_lack_is_never_touched(void **state)
{
	uint64_t value, lost;

	place(&pages[0], 8, 5000);
	assert_false(hwt_hybrid_read(&hybrid, read_counter, &value, &lost));
	assert_int_equal(reads, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(counts_through_the_wrap_at_any_width, reset),
		cmocka_unit_test_setup(reads_again_after_a_migration, reset),
		cmocka_unit_test_setup(gives_up_once_the_event_has_no_counter, reset),
		cmocka_unit_test_setup(a_group_tells_its_lost_time, reset),
		cmocka_unit_test_setup(core_types_are_summed_across_a_migration, reset),
		cmocka_unit_test_setup(a_counter_that_some_cores_lack_is_never_touched, reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
