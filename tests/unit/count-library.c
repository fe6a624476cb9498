// SPDX-License-Identifier: MIT
/* The library's calls on this kernel, with software events. */
/* build: tsan */
#include "unit.h"

#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include <hwtally/count.h>
#include <hwtally/util.h>

#include "programs/pages.h"

#define PAGES 1000

/* The sanitizers' shadow memory takes faults of its own. */
#define assert_faults(count, pages) assert_in_range(count, pages, 8 * (pages) + 100)
#define OPTIONS(...) (&(struct hwt_options){ .size = sizeof(struct hwt_options), __VA_ARGS__ })
#define SHELL(line) ((char *const[]){ "sh", "-c", line, NULL })

static struct hwt_counters *counters;

static void must_open(const char *events, const struct hwt_options *options)
{
	if (hwt_open(&counters, "page-faults:u", NULL))
		skip_because(hwt_last_error());
	hwt_close(counters);
	if (hwt_open(&counters, events, options))
		fail_msg("%s", hwt_last_error());
}

static int close_counters(void **state)
{
	hwt_close(counters);
	counters = NULL;
	return 0;
}

static struct hwt_value total(void)
{
	struct hwt_sample *sample = NULL;
	struct hwt_value value;

	assert_int_equal(hwt_sample(counters, &sample), 0);
	assert_int_equal(hwt_delta(counters, NULL, sample, &value), 0);
	hwt_sample_free(sample);
	return value;
}

static int count_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;

	while (folder && readdir(folder))
		count++;
	if (folder)
		closedir(folder);
	return count;
}

static void an_event_named_twice_is_counted_twice(void **state)
{
	uint64_t before[3], after[3];

	must_open("page-faults:u,task-clock,page-faults:u", NULL);
	assert_int_equal(hwt_event_count(counters), 3);
	assert_string_equal(hwt_event_name(counters, 1), "task-clock");
	assert_null(hwt_event_name(counters, 3));
	assert_int_equal(hwt_read(counters, before), 0);
	touch_pages(PAGES);
	assert_int_equal(hwt_read(counters, after), 0);
	assert_faults(after[0] - before[0], PAGES);
	assert_int_equal(after[2] - before[2], after[0] - before[0]);
	assert_true(after[1] > before[1]);
}

static void more_events_than_one_group_holds(void **state)
{
	uint64_t before[70], after[70];
	char *list = NULL;

	for (size_t i = 0; i < 70; i++)
		assert_int_equal(hwt_append_string(&list, "%spage-faults:u", i ? "," : ""), 0);
	must_open(list, NULL);
	free(list);
	assert_int_equal(hwt_read(counters, before), 0);
	touch_pages(PAGES);
	assert_int_equal(hwt_read(counters, after), 0);
	for (size_t i = 0; i < 70; i++)
		assert_faults(after[i] - before[i], PAGES);
}

static void a_stopped_set_counts_nothing(void **state)
{
	uint64_t counted;

	must_open("page-faults:u", OPTIONS(.flags = HWT_STOPPED));
	touch_pages(PAGES);
	assert_string_equal(total().cause, "not-started");
	assert_int_equal(hwt_start(counters), 0);
	touch_pages(PAGES);
	assert_int_equal(hwt_stop(counters), 0);
	counted = total().value;
	assert_faults(counted, PAGES);
	touch_pages(PAGES);
	assert_int_equal(total().value, counted);
	assert_int_equal(hwt_start(counters), 0);
	touch_pages(PAGES);
	assert_faults(total().value - counted, PAGES);
}

static void a_missing_event_is_never_a_plain_zero(void **state)
{
	uint64_t values[2];

	must_open("page-faults:u,context-switches:u", OPTIONS(.flags = HWT_ALLOW_MISSING));
	assert_null(hwt_event_missing(counters, 0));
	assert_string_equal(hwt_event_missing(counters, 1)->cause, "no-ring");
	assert_true(hwt_read(counters, values) > 0);
}

static void *read_often(void *unused)
{
	uint64_t last = 0, values[2];

	for (int i = 0; i < 2000; i++) {
		if (hwt_read(counters, values) < 0 || values[0] < last)
			return counters;
		last = values[0];
	}
	return NULL;
}

static void threads_may_read_while_one_stops_and_starts(void **state)
{
	pthread_t threads[4];
	void *failed;

	must_open("task-clock,context-switches:u", OPTIONS(.flags = HWT_ALLOW_MISSING));
	for (size_t i = 0; i < HWT_ARRAY_SIZE(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, read_often, NULL), 0);
	for (int i = 0; i < 100; i++) {
		assert_int_equal(hwt_stop(counters), 0);
		assert_int_equal(hwt_start(counters), 0);
	}
	for (size_t i = 0; i < HWT_ARRAY_SIZE(threads); i++) {
		assert_int_equal(pthread_join(threads[i], &failed), 0);
		assert_null(failed);
	}
}

static void bad_options_are_refused_and_leave_nothing(void **state)
{
	const struct {
		const char *events;
		const struct hwt_options *options;
		const char *cause;
	} cases[] = {
		{ "", NULL, "bad-input" },
		{ NULL, NULL, "bad-input" },
		{ "page-fuults", NULL, "unknown-event" },
		{ "instructions@fixed0", NULL, "wrong-backend" },
		{ "page-faults", OPTIONS(.backend = "papi"), "bad-input" },
		{ "page-faults", OPTIONS(.flags = 1ULL << 40), "bad-input" },
		{ "page-faults", OPTIONS(.cpus = "0-"), "bad-input" },
		{ "page-faults", OPTIONS(.cpus = "8000"), "bad-cpu" },
		{ "page-faults", OPTIONS(.pid = 0x7fffffff), "no-process" },
		{ "page-faults", OPTIONS(.pid = -1), "no-process" },
		{ "page-faults", OPTIONS(.pid = 1, .cpus = "0"), "bad-input" },
		{ "page-faults", OPTIONS(.cgroup = "/tmp", .command = SHELL(":")), "no-cgroup" },
		{ "page-faults", OPTIONS(.pin = "0"), "bad-input" },
		{ "instructions", OPTIONS(.backend = "estimate"), "wrong-backend" },
	};
	int descriptors = count_descriptors();

	for (size_t i = 0; i < HWT_ARRAY_SIZE(cases); i++) {
		assert_true(hwt_open(&counters, cases[i].events, cases[i].options) < 0);
		assert_null(counters);
		assert_string_equal(hwt_last_finding()->cause, cases[i].cause);
	}
	assert_int_equal(count_descriptors(), descriptors);
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static void options_of_other_releases(void **state)
{
	struct {
		struct hwt_options known;
		uint64_t future;
	} newer = { .known.size = sizeof(newer) };
	struct hwt_options older = { .size = offsetof(struct hwt_options, backend),
				     .backend = "?" };

	must_open("page-faults:u", &older);
	close_counters(state);
	must_open("page-faults:u", &newer.known);
	close_counters(state);
	newer.future = 1;
	assert_int_equal(hwt_open(&counters, "page-faults:u", &newer.known), -EINVAL);
}

static void samples_of_another_set_or_order_are_refused(void **state)
{
	struct hwt_sample *early = NULL, *late = NULL;
	struct hwt_counters *other;
	struct hwt_value value;

	must_open("page-faults:u", NULL);
	assert_int_equal(hwt_open(&other, "task-clock", NULL), 0);
	assert_int_equal(hwt_sample(counters, &early), 0);
	touch_pages(PAGES);
	assert_int_equal(hwt_sample(counters, &late), 0);
	assert_int_equal(hwt_delta(counters, late, early, &value), -EINVAL);
	assert_int_equal(hwt_delta(other, early, late, &value), -EINVAL);
	hwt_sample_free(early);
	hwt_sample_free(late);
	hwt_close(other);
}

static void a_command_gets_no_blocked_signal(void **state)
{
	sigset_t blocked, saved;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR1);
	sigprocmask(SIG_BLOCK, &blocked, &saved);
	must_open("page-faults:u", OPTIONS(.command = SHELL("kill -USR1 $$")));
	sigprocmask(SIG_SETMASK, &saved, NULL);
	assert_int_equal(hwt_start(counters), 0);
	assert_int_equal(hwt_wait(counters, 0, -1), 1);
	assert_int_equal(WTERMSIG(hwt_command_status(counters)), SIGUSR1);
	assert_int_equal(hwt_wait(counters, 0, -1), 1);
	assert_int_equal(hwt_start(counters), -EALREADY);
}

static void a_command_that_cannot_run_has_no_count(void **state)
{
	must_open("page-faults:u", OPTIONS(.command = (char *const[]){ "/no/such", NULL }));
	assert_int_equal(hwt_start(counters), -ENOENT);
	assert_int_equal(WEXITSTATUS(hwt_command_status(counters)), 127);
	assert_string_equal(total().cause, "exec-failed");
}

static bool slow_to_exec;

static void use_user_time(void)
{
	while (slow_to_exec && clock() < CLOCKS_PER_SEC / 5)
		for (volatile int i = 0; i < 1000000; i++)
			continue;
}

static void time_before_exec_is_no_sign_of_a_privileged_program(void **state)
{
	assert_int_equal(pthread_atfork(NULL, NULL, use_user_time), 0);
	slow_to_exec = true;
	must_open("page-faults:u", OPTIONS(.command = SHELL(":")));
	slow_to_exec = false;
	assert_int_equal(hwt_start(counters), 0);
	assert_int_equal(hwt_wait(counters, 0, -1), 1);
	assert_int_equal(total().status, HWT_COUNTED);
}

static void waiting_ends_at_the_deadline_or_a_wake_up(void **state)
{
	uint64_t deadline;
	int wake[2];
	pid_t pid;

	must_open("task-clock", OPTIONS(.command = SHELL("exec sleep 1000")));
	assert_int_equal(hwt_start(counters), 0);
	deadline = hwt_now_ns() + 5000000;
	assert_int_equal(hwt_wait(counters, deadline, -1), 0);
	assert_true(hwt_now_ns() >= deadline);
	assert_int_equal(pipe(wake), 0);
	close(wake[1]);
	assert_int_equal(hwt_wait(counters, 0, wake[0]), -EINTR);
	close(wake[0]);

	pid = (pid_t)hwt_command_pid(counters);
	close_counters(state);
	assert_int_equal(kill(pid, 0), -1);
}

#define TEST(name) cmocka_unit_test_teardown(name, close_counters)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(an_event_named_twice_is_counted_twice),
		TEST(more_events_than_one_group_holds),
		TEST(a_stopped_set_counts_nothing),
		TEST(a_missing_event_is_never_a_plain_zero),
		TEST(threads_may_read_while_one_stops_and_starts),
		TEST(bad_options_are_refused_and_leave_nothing),
		TEST(options_of_other_releases),
		TEST(samples_of_another_set_or_order_are_refused),
		TEST(a_command_gets_no_blocked_signal),
		TEST(a_command_that_cannot_run_has_no_count),
		TEST(time_before_exec_is_no_sign_of_a_privileged_program),
		TEST(waiting_ends_at_the_deadline_or_a_wake_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
