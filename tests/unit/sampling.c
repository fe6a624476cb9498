// SPDX-License-Identifier: MIT
/* Sampling from within a program, the address spaces that it follows, and its limits on memory. */
#include <string.h>

#include <hwtally/measure.h>

#include "../programs/pages.h"
#include "profile/tables.h"
#include "profile/tasks.h"
#include "unit.h"

/* No real process has this number, so /proc tells nothing of it. */
#define PID 0x7ffffff0

static __attribute__((noinline)) void touch_hundred(void)
{
	touch_pages(100);
	__asm__ volatile(""); /* or the call would become a jump, and leave no frame */
}

static uint64_t value_within(const struct hwt_result *result, const char *function)
{
	struct hwt_rows rows;
	uint64_t value = 0;

	assert_int_equal(hwt_profile_rows(&rows, result, HWT_BY_FUNCTION), 0);
	hwt_for_each_struct(row, rows.items, rows.count)
		if (hwt_same(row->where.function, function))
			value = row->counts[0].inclusive;
	hwt_rows_clear(&rows);
	return value;
}

static struct hwt_result *profile_self(struct hwt_measurement *measurement, int times)
{
	struct hwt_result *result;

	if (hwt_measurement_start(measurement)) {
		hwt_measurement_close(measurement);
		skip_because("perf_event is closed to this user");
	}
	while (times--)
		touch_hundred();
	assert_int_equal(hwt_measurement_stop(measurement, &result), 0);
	return result;
}

/* A sanitizer's own memory faults too, so the numbers are not exact. */
static void a_thread_profiles_itself_and_runs_fold_into_a_mean(void **state)
{
	struct hwt_measurement_options options = {
		sizeof(options),
		HWT_MEASURE_PROFILE | HWT_MEASURE_STACKS,
		"page-faults:u",
		.period = 1,
	};
	struct hwt_measurement *measurement;
	struct hwt_result *first, *second;
	uint64_t one, none, samples;

	assert_int_equal(hwt_measurement_open(&measurement, &options), 0);
	first = profile_self(measurement, 1);
	second = profile_self(measurement, 0);
	one = value_within(first, "touch_hundred");
	none = value_within(second, "touch_hundred");
	if (!hwt_findings_find(&first->findings, "samples-lost"))
		assert_in_range(one, 100, 120);
	assert_int_equal(none, 0);
	samples = first->profile->events[0].samples + second->profile->events[0].samples;
	assert_int_equal(hwt_result_add_run(first, second), 0);
	assert_in_range(value_within(first, "touch_hundred"), one / 2 - 1, one / 2 + 2);
	assert_int_equal(first->profile->events[0].total, first->figures.counts[0]->value);
	assert_int_equal(first->profile->events[0].samples, samples);
	assert_int_equal(first->profile->thread_count, 1);
	hwt_result_free(first);
	hwt_result_free(second);
	assert_int_equal(hwt_measurement_close(measurement), 0);
}

static void expect_space(struct hwt_sampled_tasks *tasks, int pid, const uint64_t offsets[64])
{
	for (uint64_t address = 0; address < 64; address++) {
		struct hwt_location location;

		assert_int_equal(hwt_tasks_locate(tasks, hwt_tasks_find(tasks, pid, pid), address,
						  &location),
				 0);
		assert_int_equal(location.module ? location.offset : 0, offsets[address]);
	}
}

static void a_mapping_replaces_what_it_covers_in_its_own_process(void **state)
{
	static struct hwt_sampled_tasks tasks;
	uint64_t offsets[64] = { 0 }, inherited[64];
	struct hwt_modules modules = { 0 };
	unsigned int seed = 1;

	tasks.modules = &modules;
	for (uint64_t round = 1; round < 500; round++) {
		uint64_t start = (uint64_t)rand_r(&seed) % 48, size = (uint64_t)rand_r(&seed) % 16;
		struct hwt_mapping mapping = { PID, start, start + size, round * 100,
					       "/no/such/file" };

		if (round % 50 == 1) {
			assert_int_equal(hwt_tasks_rename(&tasks, PID, PID, "new", true), 0);
			memset(offsets, 0, sizeof(offsets));
		}
		assert_int_equal(hwt_tasks_fork(&tasks, PID, PID, PID + 1, PID + 1), 0);
		assert_int_equal(hwt_tasks_fork(&tasks, PID, PID, PID, PID + 2), 0);
		memcpy(inherited, offsets, sizeof(offsets));
		assert_int_equal(hwt_tasks_map(&tasks, PID + 2, &mapping), 0);
		for (uint64_t i = 0; i < size; i++)
			offsets[start + i] = mapping.offset + i;
		expect_space(&tasks, PID, offsets);
		expect_space(&tasks, PID + 1, inherited);
	}
	hwt_tasks_clear(&tasks);
	hwt_modules_clear(&modules);
}

static void add_random_stack(struct hwt_costs *costs, struct hwt_module *module, int tid,
			     unsigned int *seed)
{
	struct hwt_cost cost = { HWT_NO_STACK, .value = 1, .samples = 1 };
	int err = hwt_costs_thread(costs, 1, tid, "worker", &cost.thread);

	for (int depth = 0; !err && depth < 40; depth++)
		err = hwt_costs_push(costs, &cost.stack,
				     (struct hwt_location){ module, (uint64_t)rand_r(seed) % 16 });
	assert_int_equal(err ?: hwt_costs_add(costs, &cost), 0);
}

static void endless_new_stacks_and_threads_stop_needing_memory(void **state)
{
	struct hwt_modules modules = { 0 };
	struct hwt_module *module = hwt_unknown_module(&modules);
	size_t calls = 0, threads = 0, items = 0;
	struct hwt_costs *costs;
	unsigned int seed = 2;
	uint64_t sum = 0;

	assert_int_equal(hwt_costs_new(&costs), 0);
	for (int i = 0; i < 40000; i++) {
		add_random_stack(costs, module, i, &seed);
		if (i != 20000)
			continue;
		calls = costs->call_count;
		threads = costs->thread_count;
		items = costs->count;
	}
	assert_true(costs->too_many_stacks && costs->too_many_threads);
	assert_int_equal(costs->call_count, calls);
	assert_int_equal(costs->thread_count, threads);
	assert_int_equal(costs->count, items);
	hwt_for_each_struct(cost, costs->items, costs->count)
		sum += cost->value;
	assert_int_equal(sum, 40000);
	hwt_costs_free(costs);
	hwt_modules_clear(&modules);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_profiles_itself_and_runs_fold_into_a_mean),
		cmocka_unit_test(a_mapping_replaces_what_it_covers_in_its_own_process),
		cmocka_unit_test(endless_new_stacks_and_threads_stop_needing_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
