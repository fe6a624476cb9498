// SPDX-License-Identifier: MIT
/*
 * The perf backend on machines that no emulator offers: a hybrid CPU with top-down events and an
 * uncore. The test plays the kernel, by the rules of Linux 6.12.
 */
/* build: -Wl,-wrap=hwt_perf_open,-wrap=read,-wrap=ioctl,-wrap=close,-wrap=hwt_machine_is_live */
#include "unit.h"

#include <string.h>

#include <hwtally/count.h>
#include <hwtally/metric.h>
#include <hwtally/util.h>

#include "count/fast.h"
#include "host/facts.h"
#include "machine/machine.h"

#define BIG 4
#define SMALL 10
#define FIRST_BOX 20
#define MS 1000000
#define FIRST_FD 500
#define EVENTS_MAX 256

/* CPUs 0 and 1 are performance cores, and 2 and 3 efficient ones. Each pair is a socket. */
static const char *const files[][2] = {
	{ "/sys/devices/system/cpu/online", "0-3" },
	{ "list " HWT_PMU_DIR, "cpu_atom\ncpu_core\nsoftware\nuncore_imc_0\nuncore_imc_1" },
	{ HWT_PMU_DIR "/software/type", "1" },
	{ HWT_PMU_DIR "/cpu_core/type", "4" },
	{ HWT_PMU_DIR "/cpu_core/cpus", "0-1" },
	{ HWT_PMU_DIR "/cpu_atom/type", "10" },
	{ HWT_PMU_DIR "/cpu_atom/cpus", "2-3" },
	{ HWT_PMU_DIR "/uncore_imc_0/type", "20" },
	{ HWT_PMU_DIR "/uncore_imc_0/cpumask", "0,2" },
	{ HWT_PMU_DIR "/uncore_imc_0/format/event", "config:0-7" },
	{ HWT_PMU_DIR "/uncore_imc_1/type", "21" },
	{ HWT_PMU_DIR "/uncore_imc_1/cpumask", "0,2" },
	{ "cpuid 0.0", "20 756e6547 6c65746e 49656e69" },
	{ "cpuid 1.0", "90672 0 8000 0" },
	{ "cpuid 7.0", "0 0 0 8000" },
};

static struct event {
	struct perf_event_attr attr;
	int cpu;
	struct event *leader;
	bool open, on;
	uint64_t count, enabled, running;
} events[EVENTS_MAX];

static struct {
	unsigned int free_counters[2]; /* beside the pinned events of others */
	uint64_t rate;		       /* events a millisecond */
	uint32_t core_type;	       /* where the thread is */
	unsigned int turn;
} kernel;

static struct hwt_machine *machine;
static struct hwt_counters *counters;
static struct hwt_sample *sample;
static struct hwt_result *result;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name */
#define for_each_event(name) for (struct event *name = events; name < events + EVENTS_MAX; name++)

static struct event *event_of(int fd)
{
	return fd >= FIRST_FD && fd < FIRST_FD + EVENTS_MAX ? &events[fd - FIRST_FD] : NULL;
}

static bool is_top_down(const struct perf_event_attr *attr)
{
	return attr->type == BIG && attr->config >= 0x8000 && attr->config <= 0x8700;
}

static bool is_core(const struct event *event)
{
	return event->attr.type == BIG || event->attr.type == SMALL;
}

/* For simplicity, every event takes a general counter. */
static unsigned int size_of(const struct event *leader)
{
	unsigned int size = 0;

	for_each_event(event)
		size += event->open && event->leader == leader && is_core(event);
	return size;
}

static bool can_run(const struct event *leader)
{
	return size_of(leader) <= kernel.free_counters[leader->attr.type == SMALL];
}

static bool is_here(const struct event *leader)
{
	return !is_core(leader) || leader->cpu >= 0 || leader->attr.type == kernel.core_type;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __wrap_hwt_perf_open(struct perf_event_attr *attr, int pid, int cpu, int group,
			 unsigned long flags);
ssize_t __real_read(int fd, void *buffer, size_t size);
ssize_t __wrap_read(int fd, void *buffer, size_t size);
int __real_close(int fd);
int __wrap_close(int fd);
int __wrap_ioctl(int fd, unsigned long request, ...);
bool __wrap_hwt_machine_is_live(const struct hwt_machine *any);

int __wrap_hwt_perf_open(struct perf_event_attr *attr, int pid, int cpu, int group,
			 unsigned long flags)
{
	struct event *leader = event_of(group), *event = events;
	bool excludes = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv;

	if (attr->type >= FIRST_BOX && (cpu < 0 || excludes))
		return -EINVAL;
	if (cpu >= 0 && attr->type == (cpu < 2 ? SMALL : BIG))
		return -ENOENT;
	if (is_top_down(attr) && (!leader || leader->attr.config != 0x400))
		return -EINVAL;
	if (leader && attr->type != PERF_TYPE_SOFTWARE &&
	    (attr->type != leader->attr.type || size_of(leader) == (attr->type == BIG ? 8 : 6)))
		return -EINVAL;
	while (event->open)
		assert_true(++event < events + EVENTS_MAX);
	*event = (struct event){ *attr, cpu, leader ? leader : event, true };
	return FIRST_FD + (int)(event - events);
}

int __wrap_ioctl(int fd, unsigned long request, ...)
{
	event_of(fd)->on = request == PERF_EVENT_IOC_ENABLE;
	return 0;
}

ssize_t __wrap_read(int fd, void *buffer, size_t size)
{
	const struct event *leader = event_of(fd);
	struct hwt_group_data *data = buffer;

	if (!leader)
		return __real_read(fd, buffer, size);
	*data = (struct hwt_group_data){ 0, leader->enabled, leader->running };
	if (leader->attr.pinned && is_here(leader)) {
		if (!can_run(leader))
			return 0;
		data->enabled_ns = data->running_ns = 1;
	}
	for_each_event(event)
		if (event->open && event->leader == leader)
			data->values[data->count++] = event->count;
	return (ssize_t)HWT_GROUP_BYTES(data->count);
}

int __wrap_close(int fd)
{
	if (!event_of(fd))
		return __real_close(fd);
	event_of(fd)->open = false;
	return 0;
}

bool __wrap_hwt_machine_is_live(const struct hwt_machine *any)
{
	return true;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Groups take the counters in turn, until one does not fit. */
static void tick(void)
{
	struct event *waiting[EVENTS_MAX];
	unsigned int count = 0, room = kernel.free_counters[kernel.core_type == SMALL];

	for_each_event(leader) {
		if (!leader->open || !leader->on)
			continue;
		leader->enabled += MS;
		if (leader->cpu >= 0 || !is_core(leader))
			leader->running += MS;
		else if (is_here(leader))
			waiting[count++] = leader;
	}
	for (unsigned int i = 0; i < count; i++) {
		struct event *leader = waiting[(kernel.turn + i) % count];

		if (size_of(leader) > room)
			break;
		room -= size_of(leader);
		leader->running += MS;
	}
	kernel.turn++;
}

static void run_on(uint32_t core_type, unsigned int ms)
{
	uint64_t before[EVENTS_MAX];

	kernel.core_type = core_type;
	for (size_t i = 0; i < EVENTS_MAX; i++)
		before[i] = events[i].running;
	while (ms--)
		tick();
	for_each_event(event)
		if (event->open)
			event->count += (event->leader->running - before[event->leader - events]) /
					MS * kernel.rate;
}

static void tell(const char *text, const char *format, int number)
{
	char name[128];

	snprintf(name, sizeof(name), format, number);
	assert_int_equal(hwt_remember(hwt_machine_host(machine), name, 0, text), 0);
}

static int boot(void **state)
{
	static const char *const digits[] = { "0", "1", "2", "3" };

	memset(events, 0, sizeof(events));
	kernel = (__typeof__(kernel)){ { 8, 6 }, 1000, BIG };
	assert_int_equal(hwt_machine_open(&machine, NULL), 0);
	hwt_machine_host(machine)->source = HWT_SOURCE_SNAPSHOT;
	for (size_t i = 0; i < HWT_ARRAY_SIZE(files); i++)
		tell(files[i][1], files[i][0], 0);
	for (int cpu = 0; cpu < 4; cpu++) {
		tell("7300605 0 7 8603", "cpuid a.0 on %d", cpu);
		tell(cpu < 2 ? "40000001 0 0 0" : "20000001 0 0 0", "cpuid 1a.0 on %d", cpu);
		tell(digits[cpu / 2], "/sys/devices/system/cpu/cpu%d/topology/physical_package_id",
		     cpu);
		tell(digits[cpu % 2], "/sys/devices/system/cpu/cpu%d/topology/core_id", cpu);
	}
	return 0;
}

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
		TEST(a_metric_has_a_value_for_each_core_type_visited),
		TEST(a_metric_fails_if_it_has_no_value_for_the_core_types_asked_for),
		TEST(multiplexing_on_one_core_type_casts_no_doubt_on_the_other),
		TEST(metrics_do_without_a_core_type_that_the_cpus_lack),
		TEST(each_cpu_gets_its_own_type),
		TEST(cpus_that_lack_an_event_refuse_it),
		TEST(top_down_events_are_led_by_slots),
		TEST(counters_that_others_hold_split_the_group),
		TEST(an_event_without_a_counter_is_missing_for_that_time),
		TEST(a_counter_that_hardly_moves_is_suspect),
		TEST(uncore_boxes_are_summed_or_shown_apart),
		TEST(only_the_sockets_of_the_chosen_cpus_are_counted),
		TEST(passes_fit_every_core_type),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
