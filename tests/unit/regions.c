// SPDX-License-Identifier: MIT
/* Regions in many threads, a store that holds nonsense, and microbenchmarks. */
/* build: tsan */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <hwtally/bench.h>
#include <hwtally/util.h>

#include "region/collector.h"
#include "unit.h"

#define THREADS 64
#define REGIONS 1000
#define ROUNDS 2
#define EVENT "page-faults:u"

static pthread_barrier_t start;

static void *mark_regions(void *unused)
{
	char name[16];

	pthread_barrier_wait(&start);
	for (int i = 0; i < ROUNDS * REGIONS; i++) {
		snprintf(name, sizeof(name), "r%d", i % REGIONS);
		HWT_BEGIN("all");
		hwt_region_begin(name);
		hwt_region_end(name);
		HWT_END("all");
	}
	return NULL;
}

static int be_the_program(int count)
{
	pthread_t threads[THREADS];

	pthread_barrier_init(&start, NULL, (unsigned int)count);
	for (int i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, mark_regions, NULL))
			abort();
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}

static void need_counters(void)
{
	struct hwt_counters *counters;

	if (hwt_open(&counters, EVENT, NULL))
		skip_because("perf_event is not available here");
	hwt_close(counters);
}

static struct hwt_regions *new_regions(void)
{
	struct hwt_regions *regions;

	need_counters();
	assert_int_equal(hwt_regions_new(&regions, EVENT, NULL), 0);
	return regions;
}

/* A sanitizer that finds something in the program makes it fail. */
static struct hwt_regions *record(struct hwt_regions *regions, const char *threads)
{
	int status;

	setenv(HWT_REGIONS_VARIABLE, hwt_regions_path(regions), 1);
	if (fork() == 0) {
		execl("/proc/self/exe", "regions", "--threads", threads, NULL);
		_exit(127);
	}
	assert_true(wait(&status) > 0);
	assert_int_equal(status, 0);
	return regions;
}

static void every_call_of_every_thread_is_counted(void **state)
{
	struct hwt_regions *regions = record(new_regions(), "64");
	struct hwt_result *result = hwt_result_new();

	assert_int_equal(hwt_regions_collect(regions, 0, result), 0);
	assert_int_equal(result->region_count, 1 + REGIONS);
	assert_int_equal(result->regions[0]->calls, THREADS * ROUNDS * REGIONS);
	for (size_t i = 1; i <= REGIONS; i++) {
		assert_int_equal(result->regions[i]->calls, THREADS * ROUNDS);
		assert_int_equal(result->regions[i]->figures.counts[0]->status, HWT_COUNTED);
	}
	hwt_result_free(result);
	hwt_regions_free(regions);
}

/* Frees the regions. The caller gets what was recorded up to the limit. */
static struct hwt_result *collect_past_limit(struct hwt_regions *regions, const char *words)
{
	struct hwt_result *result = hwt_result_new();
	const struct hwt_finding *finding;

	assert_int_equal(hwt_regions_collect(regions, 0, result), 0);
	hwt_regions_free(regions);
	finding = hwt_findings_find(&result->findings, "region-limit");
	assert_non_null(finding);
	assert_non_null(strstr(finding->message, words));
	return result;
}

static void a_thread_past_the_limit_is_left_out_and_named(void **state)
{
	struct hwt_regions *regions = new_regions();
	struct hwt_result *result;

	regions->store->thread_count = HWT_THREADS_MAX - 1;
	result = collect_past_limit(record(regions, "2"), "too many threads");
	assert_int_equal(result->regions[0]->calls, ROUNDS * REGIONS);
	hwt_result_free(result);
}

static void regions_past_the_limit_are_left_out_and_named(void **state)
{
	struct hwt_regions *regions = new_regions();
	struct hwt_result *result;

	regions->store->node_count = HWT_NODES_MAX - 100;
	result = collect_past_limit(record(regions, "1"), "too many regions");
	assert_in_range(result->region_count, 90, 100);
	assert_int_equal(result->regions[0]->calls, ROUNDS * REGIONS);
	hwt_result_free(result);
}

static void scribble(void *start_of, size_t size, unsigned short *seed)
{
	uint32_t *words = start_of;
	uint32_t value = (uint32_t)jrand48(seed);

	/* Small numbers pass for links to other records. */
	words[(size_t)nrand48(seed) % (size / sizeof(*words))] = value & 1 ? value : value % 2000;
}

static void nonsense_in_the_store_still_gives_a_tree(void **state)
{
	struct hwt_regions *regions = record(new_regions(), "1");
	struct hwt_store *store = regions->store;
	unsigned short seed[3] = { 8, 8, 8 };
	int reported = 0;

	for (unsigned int round = 0; round < 40; round++) {
		struct hwt_result *result = hwt_result_new();

		for (int i = 0; i < 50; i++)
			scribble(hwt_store_node(store, 1, 4), REGIONS * hwt_node_size(1), seed);
		scribble(store->threads, 2 * sizeof(store->threads[0]), seed);
		scribble(store->pair_cost, 2 * sizeof(store->pair_cost[0]), seed);
		memset(store->names[round], 0xff, sizeof(store->names[0]));
		memset(&store->notes[round].cause, 0xff, sizeof(store->notes[0]) - 8);
		store->notes[round].ready = 1;
		store->note_count = UINT32_MAX;
		assert_int_equal(hwt_regions_collect(regions, round % 4, result), 0);
		assert_true(result->region_count > 0);
		for (size_t i = 0; i < result->region_count; i++)
			assert_true(result->regions[i]->depth <=
				    (i ? result->regions[i - 1]->depth + 1 : 0));
		reported += hwt_findings_have(&result->findings, HWT_ERROR);
		hwt_result_free(result);
	}
	assert_true(reported > 30);
	hwt_regions_free(regions);
}

static void an_id_that_no_thread_can_have_is_damage(void **state)
{
	struct hwt_regions *regions = record(new_regions(), "1");
	struct hwt_result *result = hwt_result_new();

	regions->store->threads[1].pid = INT32_MAX;
	assert_int_equal(hwt_regions_collect(regions, HWT_REGIONS_BY_THREAD, result), 0);
	assert_int_equal(result->regions[0]->pid, 0);
	assert_string_equal(result->regions[0]->figures.counts[0]->cause, "bad-file");
	hwt_result_free(result);
	hwt_regions_free(regions);
}

static void a_store_of_another_version_is_left_alone_and_named(void **state)
{
	struct hwt_regions *regions = new_regions();
	struct hwt_result *result = hwt_result_new();

	regions->store->version++;
	assert_null(hwt_store_attach(hwt_regions_path(regions)));
	assert_int_equal(hwt_regions_collect(regions, 0, result), 0);
	assert_non_null(hwt_findings_find(&result->findings, "newer-version"));
	hwt_result_free(result);
	hwt_regions_free(regions);
}

/* The calibrated cost of the inner marks was higher than their true cost. */
static void a_parent_is_never_less_than_its_child(void **state)
{
	struct hwt_regions *regions = new_regions();
	struct hwt_result *result = hwt_result_new();
	struct hwt_store *store = regions->store;
	const struct hwt_sums sums[] = { { -5, 10 }, { -15, -7415 }, { 7400, 7400 } };
	uint32_t spare = 0;

	store->thread_count = 1;
	for (uint32_t i = 0; i < HWT_ARRAY_SIZE(sums); i++) {
		struct hwt_node *node = hwt_store_node(store, 1, ++store->node_count);

		*node = (struct hwt_node){ hwt_store_name(store, &"abc"[i], &spare), 1, i,
					   .calls = 1 };
		node->sums[HWT_TIME] = node->sums[1] = sums[i];
	}
	assert_int_equal(hwt_regions_collect(regions, 0, result), 0);
	assert_int_equal(result->regions[0]->figures.counts[0]->value, 7410);
	assert_int_equal(result->regions[1]->figures.counts[0]->value, 7400);
	assert_int_equal(result->regions[1]->figures.counts[0]->exclusive, 0);
	assert_int_equal(result->regions[1]->time_ns, result->regions[2]->time_ns);
	hwt_result_free(result);
	hwt_regions_free(regions);
}

static void fault_once(void *page)
{
	madvise(page, 1, MADV_DONTNEED);
	*(volatile char *)page = 1;
}

static void a_microbenchmark_gives_one_call_and_unpins(void **state)
{
	struct hwt_bench_options options = { .size = sizeof(options), .samples = 51, .calls = 3 };
	void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct hwt_bench_report *report;
	cpu_set_t before, after;

	need_counters();
	sched_getaffinity(0, sizeof(before), &before);
	assert_int_equal(hwt_bench(&report, EVENT, fault_once, page, &options), 0);
	sched_getaffinity(0, sizeof(after), &after);
	assert_true(CPU_EQUAL(&before, &after));
	assert_int_equal(report->samples, 51);
	assert_float_equal(report->figures[0]->min, 1, 1e-6);
	assert_float_equal(report->figures[0]->median, 1, 1e-6);
	assert_true(report->time->median > 0);
	hwt_bench_free(report);

	assert_int_equal(hwt_bench(&report, EVENT, NULL, NULL, NULL), -EINVAL);
	assert_true(hwt_bench(&report, "cylces", fault_once, page, NULL) < 0);
	options.pin = "8000";
	assert_true(hwt_bench(&report, EVENT, fault_once, page, &options) < 0);
	assert_string_equal(hwt_last_finding()->cause, "bad-cpu");
}

static void a_microbenchmark_has_no_figure_for_a_missing_event(void **state)
{
	struct hwt_bench_options options = { sizeof(options), HWT_ALLOW_MISSING, .samples = 11 };
	void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct hwt_bench_report *report;

	need_counters();
	assert_int_equal(
		hwt_bench(&report, "context-switches:u," EVENT, fault_once, page, &options), 0);
	assert_int_equal(report->figures[0]->status, HWT_MISSING);
	assert_non_null(hwt_findings_find(&report->findings, report->figures[0]->cause));
	assert_float_equal(report->figures[1]->median, 1, 1e-6);
	hwt_bench_free(report);
}

static void a_microbenchmark_refuses_bad_options(void **state)
{
	const struct hwt_bench_options cases[] = {
		{ .size = 3 },	       { .flags = HWT_INHERIT }, { .samples = 1000001 },
		{ .warmup = 1000001 }, { .pin = "0-1" },
	};
	struct hwt_bench_report *report;
	char *events = NULL;

	for (size_t i = 0; i < HWT_ARRAY_SIZE(cases); i++) {
		assert_true(hwt_bench(&report, EVENT, fault_once, NULL, &cases[i]) < 0);
		assert_string_equal(hwt_last_finding()->cause, cases[i].samples || cases[i].warmup ?
								       "too-large" :
								       "bad-input");
	}
	need_counters();
	for (int i = 0; i <= HWT_GROUP_MAX; i++)
		hwt_append_string(&events, "%s" EVENT, i ? "," : "");
	assert_true(hwt_bench(&report, events, fault_once, NULL, NULL) < 0);
	assert_string_equal(hwt_last_finding()->cause, "too-large");
	free(events);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_call_of_every_thread_is_counted),
		cmocka_unit_test(a_thread_past_the_limit_is_left_out_and_named),
		cmocka_unit_test(regions_past_the_limit_are_left_out_and_named),
		cmocka_unit_test(nonsense_in_the_store_still_gives_a_tree),
		cmocka_unit_test(an_id_that_no_thread_can_have_is_damage),
		cmocka_unit_test(a_store_of_another_version_is_left_alone_and_named),
		cmocka_unit_test(a_parent_is_never_less_than_its_child),
		cmocka_unit_test(a_microbenchmark_gives_one_call_and_unpins),
		cmocka_unit_test(a_microbenchmark_has_no_figure_for_a_missing_event),
		cmocka_unit_test(a_microbenchmark_refuses_bad_options),
	};

	if (argc == 3 && strcmp(argv[1], "--threads") == 0)
		return be_the_program((int)strtol(argv[2], NULL, 10));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
