// SPDX-License-Identifier: MIT
/* The perf backend on a hybrid CPU with an uncore, against a kernel that the test plays. */
/* build: src:tests/unit/kernel/kernel.c -Wl,-wrap=hwt_machine_is_live */

/* build: -Wl,-wrap=hwt_perf_open,-wrap=hwt_perf_list_threads */
/* build: -Wl,-wrap=hwt_last_task_id,-wrap=hwt_thread_count */
/* build: -Wl,-wrap=read,-wrap=ioctl,-wrap=close,-wrap=faccessat */
#include "unit.h"

#include <string.h>
#include <unistd.h>

#include <hwtally/count.h>
#include <hwtally/metric.h>
#include <hwtally/util.h>

#include "kernel/kernel.h"

static struct hwt_counters *counters;
static struct hwt_sample *sample;
static struct hwt_result *result;

static int shut_down(void **state)
{
	hwt_result_free(result);
	hwt_sample_free(sample);
	hwt_close(counters);
	hwt_machine_close(machine);
	result = NULL;
	sample = NULL;
	counters = NULL;
	for_each_event(event)
		assert_false(event->open);
	return 0;
}

static int try_open(const char *list, const char *cpus)
{
	struct hwt_options options = { .size = sizeof(options), .cpus = cpus, .machine = machine };

	return hwt_open(&counters, list, &options);
}

static void must_open(const char *list, const char *cpus)
{
	if (try_open(list, cpus))
		fail_msg("%s", hwt_last_error());
}

static struct hwt_count **collect(enum hwt_per per)
{
	hwt_result_free(result);
	assert_int_equal(hwt_sample(counters, &sample), 0);
	assert_int_equal(hwt_collect(counters, NULL, sample, per, &result), 0);
	return result->figures.counts;
}

static void expect(const struct hwt_count *count, const char *status, const char *cause,
		   uint64_t value)
{
	assert_string_equal(hwt_status_name(count->status), status);
	assert_string_equal(count->cause ? count->cause : "", cause);
	assert_int_equal(count->value, value);
	if (*cause)
		assert_non_null(hwt_findings_find(&result->findings, cause));
}

static unsigned int groups_on(uint32_t type)
{
	unsigned int count = 0;

	for_each_event(event)
		count += event->open && event->leader == event && event->attr.type == type;
	return count;
}

#define SIX "r1,r2,r3,r5,r6,r7"

static void core_types_are_summed_and_not_scaled(void **state)
{
	uint64_t values[2];

	must_open("instructions,branches", NULL);
	assert_int_equal(groups_on(BIG), 1);
	assert_int_equal(groups_on(SMALL), 1);
	run_on(BIG, 30);
	kernel.rate = 400;
	run_on(SMALL, 10);
	expect(collect(HWT_PER_TOTAL)[0], "counted", "", 34000);
	assert_int_equal(result->figures.counts[0]->running_ns, 40 * MS);
	assert_int_equal(hwt_read(counters, values), 0);
	assert_int_equal(values[1], 34000);
}

static void a_core_type_never_visited_is_no_fault(void **state)
{
	must_open("instructions", NULL);
	run_on(SMALL, 10);
	expect(collect(HWT_PER_TOTAL)[0], "counted", "", 10000);
	assert_int_equal(result->findings.count, 0);
}

/* Scaled one by one, each core type's part would grow to the whole, and the sum to twice that. */
static void multiplexed_core_types_are_summed_before_scaling(void **state)
{
	uint64_t values[12];

	must_open(SIX "," SIX, NULL);
	run_on(BIG, 24);
	run_on(SMALL, 24);
	collect(HWT_PER_TOTAL);
	for (size_t i = 0; i < 12; i++) {
		expect(result->figures.counts[i], "scaled", "", 48000);
		assert_int_equal(result->figures.counts[i]->raw, 16000 + 12000);
	}
	assert_true(hwt_read(counters, values) > 0);
}

/* Older kernels forget the time that a group had been waiting when a child ended. */
static void children_that_a_group_never_saw_are_scaled_for(void **state)
{
	struct hwt_options options = { sizeof(options), .flags = HWT_INHERIT, .machine = machine };

	assert_int_equal(hwt_open(&counters, SIX "," SIX, &options), 0);
	run_on(BIG, 24);
	run_on(SMALL, 24);
	for_each_event(event)
		if (is_core(event))
			event->enabled = event->running;
	collect(HWT_PER_TOTAL);
	for (size_t i = 0; i < 12; i++) {
		assert_int_equal(result->figures.counts[i]->status, HWT_SCALED);
		assert_in_range(result->figures.counts[i]->value, 47800, 48000);
	}
}

static void the_small_cores_split_what_the_big_ones_take_whole(void **state)
{
	must_open(SIX ",r8", NULL);
	assert_int_equal(groups_on(BIG), 1);
	assert_int_equal(groups_on(SMALL), 7);
}

static void an_event_of_one_pmu_gives_that_part(void **state)
{
	must_open("cpu_atom/event=0xc4/", NULL);
	run_on(BIG, 30);
	expect(collect(HWT_PER_TOTAL)[0], "counted", "", 0);
	assert_non_null(hwt_findings_find(&result->findings, "wrong-core-type"));
	run_on(SMALL, 10);
	expect(collect(HWT_PER_TOTAL)[0], "counted", "", 10000);
}

static void a_part_never_passes_for_the_whole(void **state)
{
	must_open("slots", NULL);
	run_on(BIG, 30);
	expect(collect(HWT_PER_TOTAL)[0], "counted", "", 30000);
	run_on(SMALL, 10);
	expect(collect(HWT_PER_TOTAL)[0], "suspect", "wrong-core-type", 30000);
}

static void a_cache_event_that_one_core_type_lacks_is_counted_on_the_other(void **state)
{
	must_open("branches,L1-dcache-load-misses", NULL);
	run_on(BIG, 30);
	expect(collect(HWT_PER_TOTAL)[1], "counted", "", 30000);
	assert_int_equal(hwt_findings_find(&result->findings, "wrong-core-type")->severity,
			 HWT_WARNING);
	run_on(SMALL, 10);
	expect(collect(HWT_PER_TOTAL)[1], "suspect", "wrong-core-type", 30000);
	expect(result->figures.counts[0], "counted", "", 40000);
	hwt_close(counters);

	must_open("L1-dcache-load-misses", "1-3");
	run_on(BIG, 10);
	expect(collect(HWT_PER_TOTAL)[0], "counted", "", 10000);
	assert_non_null(hwt_findings_find(&result->findings, "wrong-core-type"));
}

static void a_cache_event_that_no_counted_core_has_is_refused_with_its_cause(void **state)
{
	assert_int_equal(try_open("L1-dcache-load-misses", "2-3"), -ENOENT);
	assert_int_equal(try_open("L1-dcache-store-misses", NULL), -ENOENT);
	assert_string_equal(hwt_last_finding()->cause, "unsupported-event");
	assert_int_equal(try_open("LLC-loads", NULL), -ENXIO);
	assert_string_equal(hwt_last_finding()->cause, "no-extra-register");
}

static struct hwt_metrics *select_metrics(const char *names)
{
	struct hwt_metrics *metrics;

	assert_int_equal(hwt_metrics_new(&metrics, machine, NULL), 0);
	assert_int_equal(hwt_metrics_add(metrics, names), 0);
	return metrics;
}

static enum hwt_status status_with(struct hwt_metrics *metrics)
{
	collect(HWT_PER_TOTAL);
	assert_int_equal(hwt_result_add_metrics(result, metrics), 0);
	return hwt_figures_status(&result->figures);
}

static void a_metric_has_a_value_for_each_core_type_visited(void **state)
{
	struct hwt_metrics *metrics = select_metrics("llc-load-miss-ratio");

	must_open(hwt_metrics_events(metrics), NULL);
	run_on(BIG, 30);
	assert_int_equal(status_with(metrics), HWT_COUNTED);
	assert_true(result->figures.metrics[0]->value == 0.5);
	assert_int_equal(result->figures.metrics[1]->status, HWT_MISSING);
	assert_string_equal(result->figures.metrics[1]->cause, "core-type-unused");
	run_on(SMALL, 10);
	assert_int_equal(status_with(metrics), HWT_COUNTED);
	assert_true(result->figures.metrics[1]->value == 0.5);
	hwt_metrics_free(metrics);
}

static void a_metric_fails_if_it_has_no_value_for_the_core_types_asked_for(void **state)
{
	static const char *const lists[] = { "llc-load-miss-ratio,llc-load-miss-ratio@efficient",
					     "memory-bound" };

	for (size_t i = 0; i < HWT_ARRAY_SIZE(lists); i++) {
		struct hwt_metrics *metrics = select_metrics(lists[i]);

		hwt_close(counters);
		must_open(hwt_metrics_events(metrics), NULL);
		run_on(i ? SMALL : BIG, 30);
		assert_int_equal(status_with(metrics), HWT_MISSING);
		hwt_metrics_free(metrics);
	}
}

static void multiplexing_on_one_core_type_casts_no_doubt_on_the_other(void **state)
{
	must_open(SIX "," SIX ",cpu_atom/event=0xc4/", NULL);
	run_on(BIG, 24);
	expect(collect(HWT_PER_TOTAL)[12], "counted", "", 0);
	run_on(SMALL, 26);
	assert_int_equal(collect(HWT_PER_TOTAL)[12]->status, HWT_SUSPECT);
}

static void metrics_do_without_a_core_type_that_the_cpus_lack(void **state)
{
	struct hwt_metrics *metrics = select_metrics("llc-load-miss-ratio");
	struct hwt_finding why = { .cause = "wrong-core-type", .message = "" };

	assert_int_equal(try_open(hwt_metrics_events(metrics), "0"), -ENOENT);
	assert_int_equal(
		hwt_metrics_give_up(metrics, "MEM_LOAD_UOPS_RETIRED.L3_HIT@efficient", &why), 1);
	assert_int_equal(hwt_metrics_give_up(metrics, "MEM_LOAD_RETIRED.L3_HIT@performance", &why),
			 0);
	must_open(hwt_metrics_events(metrics), "0");
	hwt_metrics_free(metrics);
}

static void each_cpu_gets_its_own_type(void **state)
{
	must_open("instructions,slots", "1-3");
	run_on(BIG, 10);
	expect(collect(HWT_PER_TOTAL)[0], "counted", "", 30000);
	expect(result->figures.counts[1], "counted", "", 10000);
	collect(HWT_PER_CPU);
	assert_int_equal(result->figures.count_count, 4);
	assert_int_equal(result->figures.counts[3]->place.cpu, 3);
}

static void cpus_that_lack_an_event_refuse_it(void **state)
{
	assert_int_equal(try_open("slots", "2-3"), -ENOENT);
	assert_string_equal(hwt_last_finding()->cause, "wrong-core-type");
}

static void top_down_events_are_led_by_slots(void **state)
{
	must_open("topdown-retiring,branches,topdown-be-bound", NULL);
	run_on(BIG, 10);
	expect(collect(HWT_PER_TOTAL)[2], "counted", "", 10000);
	hwt_close(counters);

	must_open(SIX ",topdown-retiring," SIX ",slots,topdown-be-bound", NULL);
	for_each_event(event)
		if (event->open && event->attr.config == 0x400)
			assert_int_equal(size_of(event), 3);
}

static void top_down_events_have_the_rings_of_their_leader(void **state)
{
	size_t leaders = 0;

	must_open("branches:k,topdown-retiring:u", NULL);
	for_each_event(event)
		if (event->open && event->attr.config == 0x400)
			leaders += event->attr.exclude_kernel && !event->attr.exclude_user;
	assert_int_equal(leaders, 1);
	hwt_close(counters);

	assert_int_equal(try_open("{slots:k,topdown-retiring:u}", NULL), -ENOSPC);
	must_open("slots:k,topdown-retiring:u", NULL);
	assert_int_equal(groups_on(BIG), 2);
}

static void counters_that_others_hold_split_the_group(void **state)
{
	kernel.free_counters[0] = 3;
	must_open("r1,r2,r3,r5", NULL);
	run_on(BIG, 40);
	expect(collect(HWT_PER_TOTAL)[3], "scaled", "", 40000);
	hwt_close(counters);

	assert_int_equal(try_open("{r1,r2,r3,r5}", NULL), -ENOSPC);
	assert_string_equal(hwt_last_finding()->cause, "not-scheduled");
	must_open("{r1,r2,r3,r5}:W,{r6,r7}", NULL);
	assert_int_equal(groups_on(BIG), 5);
}

static void an_event_without_a_counter_is_missing_for_that_time(void **state)
{
	struct hwt_sample *later = NULL;

	must_open("branches", NULL);
	kernel.free_counters[0] = 0;
	run_on(BIG, 10);
	expect(collect(HWT_PER_TOTAL)[0], "missing", "not-scheduled", 0);
	kernel.free_counters[0] = 8;
	run_on(BIG, 10);
	hwt_result_free(result);
	assert_int_equal(hwt_sample(counters, &later), 0);
	assert_int_equal(hwt_collect(counters, sample, later, HWT_PER_TOTAL, &result), 0);
	hwt_sample_free(later);
	expect(result->figures.counts[0], "counted", "", 10000);
	assert_int_equal(result->findings.count, 0);
}

/* Such a stretch is shorter than the error that the sum of the core types' times may have. */
static void a_moment_without_a_counter_is_no_true_zero(void **state)
{
	uint64_t value;

	must_open("branches", NULL);
	run_on(BIG, 10);
	assert_int_equal(hwt_read(counters, &value), 0);
	for_each_event(event) {
		event->enabled += 5000;
		event->running += event->attr.type == BIG ? 4000 : 0;
	}
	assert_int_equal(hwt_read(counters, &value), 0);
	for_each_event(event)
		event->enabled += 5000;
	assert_true(hwt_read(counters, &value) > 0);
}

static void a_cgroup_is_followed_when_the_callers_name_for_it_is_gone(void **state)
{
	char name[] = "/";
	struct hwt_options options = { sizeof(options), .cgroup = name, .machine = machine };

	if (hwt_open(&counters, "branches", &options)) {
		assert_string_equal(hwt_last_finding()->cause, "no-cgroup");
		skip_because(hwt_last_error());
	}
	name[0] = '?';
	run_on(BIG, 10);
	kernel.cgroup_removed = true;
	expect(collect(HWT_PER_TOTAL)[0], "suspect", "cgroup-replaced", 40000);
}

static void a_counter_that_hardly_moves_is_suspect(void **state)
{
	uint64_t values[2];

	must_open("instructions,llc-misses", NULL);
	kernel.rate = 1;
	run_on(BIG, 395);
	expect(collect(HWT_PER_TOTAL)[0], "suspect", "not-advancing", 395);
	expect(result->figures.counts[1], "counted", "", 395);
	assert_true(hwt_read(counters, values) > 0);
}

static void uncore_boxes_are_summed_or_shown_apart(void **state)
{
	must_open("uncore_imc/event=4/,uncore_imc_1/event=5/", NULL);
	run_on(BIG, 10);
	expect(collect(HWT_PER_TOTAL)[0], "counted", "", 40000);
	expect(result->figures.counts[1], "counted", "", 20000);
	assert_non_null(hwt_findings_find(&result->findings, "cpu-wide"));
	expect(collect(HWT_PER_SOCKET)[2], "counted", "", 20000);
	assert_int_equal(collect(HWT_PER_BOX)[5]->place.box, 1);
	assert_int_equal(result->figures.counts[5]->place.socket, 1);
	assert_int_equal(result->figures.count_count, 6);
}

static void only_the_sockets_of_the_chosen_cpus_are_counted(void **state)
{
	must_open("uncore_imc/event=4/", "3");
	run_on(BIG, 10);
	expect(collect(HWT_PER_SOCKET)[0], "counted", "", 20000);
	assert_int_equal(result->figures.counts[0]->place.socket, 1);
	assert_int_equal(result->figures.count_count, 1);
}

static void passes_fit_every_core_type(void **state)
{
	struct hwt_options options = { .size = sizeof(options), .machine = machine };
	const char *names = "page-faults,{rc4,rc5,rc4},rc4,rc4,rc4,rc4,rc5,rc5,rc5,rc5,rc5";
	struct hwt_events *list;
	int passes[16], load[2] = { 0 };

	assert_int_equal(hwt_events_parse(&list, machine, NULL, names), 0);
	assert_int_equal(hwt_plan_passes(list, &options, passes), 2);
	assert_int_equal(passes[0], 0);
	assert_true(passes[1] == passes[2] && passes[2] == passes[3]);
	for (size_t i = 1; i < list->count; i++)
		load[passes[i]]++;
	assert_true(load[0] == 6 && load[1] == 6);
	hwt_events_free(list);
}

/* Each PMU is planned alone at first, which here would part the group. */
static void a_group_over_two_pmus_stays_in_one_pass(void **state)
{
	struct hwt_options options = { .size = sizeof(options), .machine = machine };
	const char *names = "{rc4,rc4,rc4,rc4,rc4,rc4},{uncore_imc/event=4/,rc5,page-faults},"
			    "{cpu_core/event=0xc4/,cpu_core/event=0xc4/,cpu_core/event=0xc4/}";
	struct hwt_events *list;
	int passes[12];

	assert_int_equal(hwt_events_parse(&list, machine, NULL, names), 0);
	assert_int_equal(hwt_plan_passes(list, &options, passes), 2);
	assert_int_not_equal(passes[0], passes[6]);
	assert_true(passes[6] == passes[7] && passes[7] == passes[8]);
	assert_true(passes[9] == passes[6] && passes[10] == passes[6] && passes[11] == passes[6]);
	hwt_events_free(list);
}

static void attach_during(size_t births)
{
	struct hwt_options options = { .size = sizeof(options), .machine = machine };

	options.pid = getpid();
	kernel.threads = 1;
	kernel.births = births;
	if (hwt_open(&counters, "page-faults", &options))
		fail_msg("%s", hwt_last_error());
	run_on(BIG, 1);
}

static void threads_born_while_attaching_are_counted_once(void **state)
{
	attach_during(3);
	expect(collect(HWT_PER_TOTAL)[0], "counted", "", 4 * kernel.rate);
	assert_null(hwt_findings_find(&result->findings, "threads-changed"));
}

static void threads_that_keep_coming_are_reported(void **state)
{
	attach_during(EVENTS_MAX);
	assert_in_range(collect(HWT_PER_TOTAL)[0]->value, 1, (kernel.threads - 1) * kernel.rate);
	assert_non_null(hwt_findings_find(&result->findings, "threads-changed"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, boot, shut_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(core_types_are_summed_and_not_scaled),
		TEST(a_core_type_never_visited_is_no_fault),
		TEST(multiplexed_core_types_are_summed_before_scaling),
		TEST(children_that_a_group_never_saw_are_scaled_for),
		TEST(the_small_cores_split_what_the_big_ones_take_whole),
		TEST(an_event_of_one_pmu_gives_that_part),
		TEST(a_part_never_passes_for_the_whole),
		TEST(a_cache_event_that_one_core_type_lacks_is_counted_on_the_other),
		TEST(a_cache_event_that_no_counted_core_has_is_refused_with_its_cause),
		TEST(a_metric_has_a_value_for_each_core_type_visited),
		TEST(a_metric_fails_if_it_has_no_value_for_the_core_types_asked_for),
		TEST(multiplexing_on_one_core_type_casts_no_doubt_on_the_other),
		TEST(metrics_do_without_a_core_type_that_the_cpus_lack),
		TEST(each_cpu_gets_its_own_type),
		TEST(cpus_that_lack_an_event_refuse_it),
		TEST(top_down_events_are_led_by_slots),
		TEST(top_down_events_have_the_rings_of_their_leader),
		TEST(counters_that_others_hold_split_the_group),
		TEST(an_event_without_a_counter_is_missing_for_that_time),
		TEST(a_moment_without_a_counter_is_no_true_zero),
		TEST(a_cgroup_is_followed_when_the_callers_name_for_it_is_gone),
		TEST(a_counter_that_hardly_moves_is_suspect),
		TEST(uncore_boxes_are_summed_or_shown_apart),
		TEST(only_the_sockets_of_the_chosen_cpus_are_counted),
		TEST(passes_fit_every_core_type),
		TEST(a_group_over_two_pmus_stays_in_one_pass),
		TEST(threads_born_while_attaching_are_counted_once),
		TEST(threads_that_keep_coming_are_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
