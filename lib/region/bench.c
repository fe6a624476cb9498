// SPDX-License-Identifier: MIT
/* Microbenchmarks. The function and an empty one take turns, so that both meet the same machine. */
#include <string.h>

#include <hwtally/bench.h>
#include <hwtally/count.h>
#include <hwtally/cpuset.h>
#include <hwtally/util.h>

#include "count/options.h"
#include "os/process.h"
#include "region/order.h"
#include "region/store.h"

#define SAMPLES_MAX 1000000

enum subject {
	EMPTY,
	FUNCTION,
	SUBJECTS
};

struct run {
	struct hwt_bench_options options;
	void (*functions[SUBJECTS])(void *argument);
	void *argument;
	struct hwt_counters *counters;
	const struct hwt_fast *fast;
	size_t columns;
	int64_t *amounts; /* by subject, then by column, then by sample */
	uint64_t kept;
	double tick_ns;
};

static void nothing(void *argument)
{
}

/* Earlier instructions finish before it, and later ones start after it. */
HWT_INLINE void serialise(void)
{
#if defined(__x86_64__)
	__asm__ volatile("lfence" ::: "memory");
#else
	__asm__ volatile("isb" ::: "memory");
#endif
}

HWT_INLINE bool read_counters(const struct run *run, uint64_t *values, uint64_t *lost)
{
	return hwt_fast_read(run->fast, values, lost) || hwt_group_read(run->fast, values, lost) ||
	       hwt_slow_read(run->counters, values, lost) >= 0;
}

static int64_t *amounts_of(const struct run *run, enum subject subject, size_t column)
{
	return &run->amounts[(subject * run->columns + column) * run->options.samples];
}

/* Returns whether the counters were on the PMU throughout. */
static __attribute__((noinline)) bool take_sample(struct run *run, enum subject subject)
{
	uint64_t before[HWT_COLUMNS_MAX], after[HWT_COLUMNS_MAX], lost_before, lost_after;
	void (*function)(void *argument) = run->functions[subject];

	if (!read_counters(run, before + 1, &lost_before))
		return false;
	serialise();
	before[HWT_TIME] = hwt_ticks();
	serialise();
	for (uint64_t call = run->options.calls; call; call--)
		function(run->argument);
	serialise();
	after[HWT_TIME] = hwt_ticks();
	serialise();
	if (!read_counters(run, after + 1, &lost_after))
		return false;
	for (size_t i = 0; i < run->columns; i++)
		amounts_of(run, subject, i)[run->kept] = (int64_t)(after[i] - before[i]);
	return lost_after == lost_before;
}

static void take_samples(struct run *run)
{
	uint64_t ns = hwt_now_ns(), ticks = hwt_ticks();

	for (uint64_t i = 0; i < run->options.warmup + run->options.samples; i++) {
		bool whole = true;

		for (enum subject subject = 0; subject < SUBJECTS; subject++)
			whole &= take_sample(run, subject);
		run->kept += whole && i >= run->options.warmup;
	}
	ns = hwt_now_ns() - ns;
	ticks = hwt_ticks() - ticks;
	run->tick_ns = ticks ? (double)ns / (double)ticks : 0;
}

static void summarise(const struct run *run, size_t column, double scale,
		      struct hwt_bench_figure *figure)
{
	int64_t *empty = amounts_of(run, EMPTY, column), *full = amounts_of(run, FUNCTION, column);
	int64_t overhead = hwt_median(empty, run->kept);
	int64_t median = hwt_median(full, run->kept) - overhead;
	int64_t min = HWT_MIN(full[0] - empty[0], median);
	int64_t spread = full[run->kept * 3 / 4] - full[run->kept / 4];

	scale /= (double)run->options.calls;
	figure->overhead = scale * (double)overhead;
	figure->median = scale * (double)HWT_MAX(median, 0);
	figure->min = scale * (double)HWT_MAX(min, 0);
	figure->spread = scale * (double)spread;
}

/* `whole` is the event over the whole run. Samples that lost time are gone, so none is scaled. */
static int fill_figure(struct hwt_bench_figure **made, const struct run *run, size_t column,
		       const struct hwt_count *whole)
{
	struct hwt_bench_figure *figure = *made = calloc(1, sizeof(*figure));
	const char *cause = NULL;

	if (!figure)
		return hwt_no_memory();
	if (whole->status >= HWT_ESTIMATED) {
		figure->status = whole->status;
		cause = whole->cause;
	}
	if (!run->kept && figure->status != HWT_MISSING) {
		figure->status = HWT_MISSING;
		cause = "not-scheduled";
	}
	if (figure->status != HWT_MISSING)
		summarise(run, column, whole->scale, figure);
	if (hwt_set_string(&figure->event, whole->event) || hwt_set_string(&figure->cause, cause))
		return hwt_no_memory();
	return 0;
}

static int fill_bench(struct hwt_bench_report *bench, const struct run *run,
		      const struct hwt_result *whole)
{
	struct hwt_count time = { .event = "time", .scale = run->tick_ns };
	int err = fill_figure(&bench->time, run, HWT_TIME, &time);

	bench->samples = run->kept;
	bench->figures = calloc(run->columns, sizeof(struct hwt_bench_figure *));
	if (!bench->figures)
		return hwt_no_memory();
	for (size_t i = 0; !err && i < whole->figures.count_count; i++)
		err = fill_figure(&bench->figures[bench->count++], run, 1 + i,
				  whole->figures.counts[i]);
	for (size_t i = 0; !err && i < whole->findings.count; i++)
		if (!hwt_same(whole->findings.items[i]->cause, "multiplexed") &&
		    !hwt_findings_add_copy(&bench->findings, whole->findings.items[i]))
			err = hwt_no_memory();
	if (err || run->kept >= run->options.samples)
		return err;
	return hwt_add_finding(&bench->findings, run->kept ? HWT_NOTE : HWT_ERROR, "not-scheduled",
			       "count fewer events",
			       "samples are left out, because counters were off the PMU");
}

static int measure(struct hwt_bench_report *bench, struct run *run)
{
	struct hwt_sample *sample = NULL;
	struct hwt_result *whole = NULL;
	int err;

	run->fast = hwt_counters_fast(run->counters);
	run->columns = 1 + hwt_event_count(run->counters);
	if (run->columns > HWT_COLUMNS_MAX)
		return hwt_fail(-E2BIG, "too-large", "count fewer events",
				"a microbenchmark can count at most %d events", HWT_GROUP_MAX);
	run->amounts = calloc(SUBJECTS * run->columns * run->options.samples, sizeof(int64_t));
	if (!run->amounts)
		return hwt_no_memory();
	take_samples(run);
	err = hwt_sample(run->counters, &sample);
	if (!err)
		err = hwt_collect(run->counters, NULL, sample, HWT_PER_TOTAL, &whole);
	if (!err)
		err = fill_bench(bench, run, whole);
	hwt_result_free(whole);
	hwt_sample_free(sample);
	free(run->amounts);
	return err;
}

static int copy_options(struct hwt_bench_options *to, const struct hwt_bench_options *from)
{
	static const struct hwt_sized kind = {
		.size = sizeof(*to),
		.first_size = offsetof(struct hwt_bench_options, pin) + sizeof(const char *),
		.flags = HWT_ALLOW_MISSING,
	};
	int err = hwt_copy_sized(to, from, &kind);

	if (err)
		return err;
	if (to->samples > SAMPLES_MAX || to->warmup > SAMPLES_MAX)
		return hwt_fail(-E2BIG, "too-large", "raise calls instead",
				"a microbenchmark takes at most %d samples", SAMPLES_MAX);
	to->samples = to->samples ? to->samples : 1001;
	to->warmup = to->warmup ? to->warmup : 100;
	to->calls = to->calls ? to->calls : 1;
	return 0;
}

static int pin(const char *wanted, struct hwt_cpuset *old, int *cpu)
{
	struct hwt_cpuset one = { 0 };
	int err = wanted ? hwt_cpuset_parse(&one, wanted) : 0;

	if (err)
		return err;
	if (!wanted)
		hwt_cpuset_add(&one, hwt_current_cpu());
	if (hwt_cpuset_count(&one) != 1)
		return hwt_fail(-EINVAL, "bad-input", NULL, "a microbenchmark runs on one CPU");
	*cpu = hwt_cpuset_next(&one, -1);
	if (hwt_get_affinity(0, old) || hwt_move_to_cpu(*cpu))
		return hwt_fail(-errno, "bad-cpu", "choose a CPU that the thread may run on",
				"cannot pin the thread to CPU %d: %s", *cpu, strerror(errno));
	return 0;
}

static int run_pinned(struct hwt_bench_report *bench, struct run *run, const char *events)
{
	struct hwt_options options = { .size = sizeof(options), .flags = run->options.flags };
	struct hwt_cpuset old = { 0 };
	int err = pin(run->options.pin, &old, &bench->cpu);

	if (err)
		return err;
	err = hwt_open(&run->counters, events, &options);
	if (!err)
		err = measure(bench, run);
	hwt_close(run->counters);
	hwt_set_affinity(0, &old);
	return err;
}

int hwt_bench(struct hwt_bench_report **bench, const char *events, void (*function)(void *argument),
	      void *argument, const struct hwt_bench_options *options)
{
	struct run run = { .functions = { nothing, function }, .argument = argument };
	struct hwt_bench_report *made;
	int err;

	if (bench)
		*bench = NULL;
	if (!bench || !function)
		return hwt_fail(-EINVAL, "bad-input", NULL, "hwt_bench() was given a null pointer");
	err = copy_options(&run.options, options);
	if (err)
		return err;
	made = calloc(1, sizeof(*made));
	err = made ? run_pinned(made, &run, events) : hwt_no_memory();
	if (err)
		hwt_bench_free(made);
	else
		*bench = made;
	return err;
}

static void free_figure(struct hwt_bench_figure *figure)
{
	if (!figure)
		return;
	free(figure->event);
	free(figure->cause);
	free(figure);
}

void hwt_bench_free(struct hwt_bench_report *bench)
{
	if (!bench)
		return;
	for (size_t i = 0; i < bench->count; i++)
		free_figure(bench->figures[i]);
	free(bench->figures);
	free_figure(bench->time);
	hwt_findings_clear(&bench->findings);
	free(bench);
}
