// SPDX-License-Identifier: MIT
/* The measuring interface as a program sees it, with software events. */
/* build: shared */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include <hwtally/measure.h>

#include "unit.h"

#define FAULTS "page-faults:u"

static struct hwt_measurement *open_or_skip(const struct hwt_measurement_options *options)
{
	struct hwt_measurement *measurement;
	struct hwt_counters *trial;

	if (hwt_open(&trial, FAULTS, NULL))
		skip_because("this process may not count itself");
	hwt_close(trial);
	assert_int_equal(hwt_measurement_open(&measurement, options), 0);
	return measurement;
}

static void touch(size_t pages)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	volatile char *memory = mmap(NULL, pages * page, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < pages; i++)
		memory[i * page] = 1;
	munmap((void *)memory, pages * page);
}

/* Checks the one count and its metric, and frees the result. */
static void expect_faults(struct hwt_result *result, uint64_t least, uint64_t most)
{
	assert_int_equal(result->figures.count_count, 1);
	assert_int_equal(result->figures.counts[0]->status, HWT_COUNTED);
	assert_in_range(result->figures.counts[0]->value, least, most);
	assert_int_equal(result->figures.metrics[0]->value, 2 * result->figures.counts[0]->value);
	hwt_result_free(result);
}

static void a_thread_counts_itself_again_and_again(void **state)
{
	struct hwt_measurement_options options = { .events = FAULTS, .metrics = "x=2 * " FAULTS };
	struct hwt_measurement *measurement = open_or_skip(&options);
	struct hwt_result *first, *second, *total;

	for (int round = 0; round < 2; round++) {
		assert_int_equal(hwt_measurement_start(measurement), 0);
		assert_int_equal(hwt_measurement_start(measurement), -EALREADY);
		touch(3000);
		assert_int_equal(hwt_measurement_read(measurement, &first), 0);
		touch(1000);
		assert_int_equal(hwt_measurement_read(measurement, &second), 0);
		assert_int_equal(hwt_measurement_stop(measurement, &total), 0);
		assert_true(first->interval && first->vendor && !second->vendor &&
			    !total->interval);
		expect_faults(first, 3000, 3999);
		expect_faults(second, 1000, 1999);
		expect_faults(total, 4000, 4999);
		assert_int_equal(hwt_measurement_stop(measurement, &total), -EINVAL);
		assert_int_equal(hwt_measurement_read(measurement, &first), -EINVAL);
		assert_true(!total && !first);
	}
	assert_int_equal(hwt_measurement_run(measurement, &total), -EINVAL);
	assert_int_equal(hwt_measurement_close(measurement), 0);
}

static void options_that_make_no_sense_are_refused(void **state)
{
	static char *const command[] = { "true", NULL };
	const struct hwt_measurement_options wrong[] = {
		{ .size = 3 },
		{ .flags = 1 << 30 },
		{ .events = "{page-faults" },
		{ .backend = "what" },
		{ .repeats = 2 },
		{ .flags = HWT_MEASURE_REGIONS },
		{ .command = command, .interval_ns = 1000000 },
		{ .command = command, .events = FAULTS, .per = HWT_PER_CPU },
		{ .flags = HWT_ALL_CPUS, .per = 77 },
	};

	for (size_t i = 0; i < sizeof(wrong) / sizeof(*wrong); i++) {
		struct hwt_measurement *measurement;

		assert_int_equal(hwt_measurement_open(&measurement, &wrong[i]), -EINVAL);
		assert_null(measurement);
	}
}

struct listener {
	int fd;
	uint64_t runs, wake_at_run;
	uint64_t intervals, sum;
};

static int note_run(uint64_t run, size_t pass, size_t passes, void *context)
{
	struct listener *listener = context;

	assert_int_equal(run, listener->runs++);
	return run == listener->wake_at_run ? eventfd_write(listener->fd, 1) : 0;
}

static enum hwt_action stop_when_woken(int64_t command, void *context)
{
	eventfd_t value;

	return eventfd_read(((struct listener *)context)->fd, &value) ? HWT_CONTINUE : HWT_STOP;
}

static void a_run_that_is_cut_short_is_left_out(void **state)
{
	struct listener listener = { .fd = eventfd(0, EFD_NONBLOCK), .wake_at_run = 2 };
	struct hwt_measurement_options options = {
		.events = FAULTS,
		.command = (char *[]){ "true", NULL },
		.repeats = 5,
		.on_run = note_run,
		.on_wake = stop_when_woken,
		.wake_fd = listener.fd,
		.context = &listener,
	};
	struct hwt_measurement *measurement = open_or_skip(&options);
	struct hwt_result *result;

	assert_int_equal(hwt_measurement_run(measurement, &result), 0);
	assert_int_equal(listener.runs, 3);
	assert_int_equal(result->elapsed_runs.count, 2);
	assert_non_null(
		strstr(hwt_findings_find(&result->findings, "interrupted")->message, "2 of 5"));
	hwt_result_free(result);
	assert_int_equal(hwt_measurement_close(measurement), 0);
	close(listener.fd);
}

static int add_interval(struct hwt_result *interval, void *context)
{
	struct listener *listener = context;

	assert_int_equal(interval->command_count != 0, listener->intervals++ == 0);
	listener->sum += interval->figures.counts[0]->value;
	return 0;
}

static void intervals_sum_to_the_total_in_any_batch(void **state)
{
	for (size_t batch = 0; batch < 100; batch = 7 * batch + 3) {
		struct listener listener = { 0 };
		struct hwt_measurement_options options = {
			.events = FAULTS,
			.command = (char *[]){ "sh", "-c", "sleep 0.05; sleep 0.05; exit 3", NULL },
			.interval_ns = 1000000,
			.interval_batch = batch,
			.on_interval = add_interval,
			.context = &listener,
		};
		struct hwt_measurement *measurement = open_or_skip(&options);
		struct hwt_result *total;

		assert_int_equal(hwt_measurement_run(measurement, &total), 0);
		assert_true(listener.sum > 0 && total->exit_status == 3);
		assert_int_equal(listener.sum, total->figures.counts[0]->value);
		hwt_result_free(total);
		assert_int_equal(hwt_measurement_close(measurement), 0);
	}
}

static void only_the_command_gets_the_regions_variable(void **state)
{
	struct hwt_measurement_options options = {
		.flags = HWT_MEASURE_REGIONS,
		.events = FAULTS,
		.command = (char *[]){ "sh", "-c", "test -e \"$HWTALLY_REGIONS\"", NULL },
	};
	struct hwt_measurement *measurement = open_or_skip(&options);
	struct hwt_result *result;

	setenv("HWTALLY_REGIONS", "absent", 1);
	assert_int_equal(hwt_measurement_run(measurement, &result), 0);
	assert_int_equal(result->exit_status, 0);
	assert_string_equal(getenv("HWTALLY_REGIONS"), "absent");
	unsetenv("HWTALLY_REGIONS");
	hwt_result_free(result);
	assert_int_equal(hwt_measurement_close(measurement), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_counts_itself_again_and_again),
		cmocka_unit_test(options_that_make_no_sense_are_refused),
		cmocka_unit_test(a_run_that_is_cut_short_is_left_out),
		cmocka_unit_test(intervals_sum_to_the_total_in_any_batch),
		cmocka_unit_test(only_the_command_gets_the_regions_variable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
