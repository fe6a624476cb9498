// SPDX-License-Identifier: MIT
/* Repeated runs, folded into means that keep each run's value. */
#include <math.h>
#include <string.h>

#include <hwtally/util.h>

#include "result/profile/parts.h"
#include "result/sum.h"

double hwt_runs_mean(const struct hwt_runs *runs)
{
	long double sum = 0;

	for (size_t i = 0; i < runs->count; i++)
		sum += runs->values[i];
	return runs->count ? (double)(sum / runs->count) : 0;
}

double hwt_runs_deviation(const struct hwt_runs *runs)
{
	double mean = hwt_runs_mean(runs), squares = 0;

	if (runs->count < 2)
		return 0;
	for (size_t i = 0; i < runs->count; i++)
		squares += (runs->values[i] - mean) * (runs->values[i] - mean);
	return sqrt(squares / (double)(runs->count - 1));
}

/* Moves the mean of `before` values by one more. */
static void fold(uint64_t *mean, uint64_t value, size_t before)
{
	*mean = (uint64_t)(((long double)*mean * before + value) / (before + 1) + 0.5L);
}

/* *mean is the first run's value until a second one arrives. */
static int add_value(struct hwt_runs *runs, uint64_t *mean, uint64_t value)
{
	if (!runs->count && hwt_append(runs->values, runs->count, (double)*mean))
		return -ENOMEM;
	if (hwt_append(runs->values, runs->count, (double)value))
		return -ENOMEM;
	*mean = (uint64_t)(hwt_runs_mean(runs) + 0.5L);
	return 0;
}

static int fold_count(struct hwt_count *total, const struct hwt_count *run)
{
	size_t before = HWT_MAX(total->runs.count, 1);
	bool all_raw = total->raw == total->value && run->raw == run->value;

	if (hwt_worsen_copy(&total->status, &total->cause, run->status, run->cause) ||
	    add_value(&total->runs, &total->value, run->value))
		return -ENOMEM;
	fold(&total->raw, run->raw, before);
	fold(&total->exclusive, run->exclusive, before);
	fold(&total->enabled_ns, run->enabled_ns, before);
	fold(&total->running_ns, run->running_ns, before);
	if (all_raw)
		total->raw = total->value;
	return 0;
}

static bool same_counts(const struct hwt_figures *a, const struct hwt_figures *b)
{
	if (a->count_count != b->count_count)
		return false;
	for (size_t i = 0; i < a->count_count; i++)
		if (!hwt_count_same_event(a->counts[i], b->counts[i], true) ||
		    !hwt_same_row(a->counts[i], b->counts[i]))
			return false;
	return true;
}

static int fold_metric(struct hwt_metric *total, const struct hwt_metric *run)
{
	struct hwt_runs *runs = &total->runs;

	if (!run)
		return hwt_worsen_copy(&total->status, &total->cause, HWT_MISSING, "runs-differ");
	if (hwt_worsen_copy(&total->status, &total->cause, run->status, run->cause) ||
	    (!runs->count && hwt_append(runs->values, runs->count, total->value)) ||
	    hwt_append(runs->values, runs->count, run->value))
		return -ENOMEM;
	total->value += (run->value - total->value) / (double)runs->count;
	return 0;
}

/* Runs nearly always list their metrics in one order, so the search starts at the same index. */
static const struct hwt_metric *same_metric(const struct hwt_figures *figures, size_t index,
					    const struct hwt_metric *wanted)
{
	for (size_t i = 0; i < figures->metric_count; i++) {
		const struct hwt_metric *metric =
			figures->metrics[(index + i) % figures->metric_count];

		if (hwt_same(metric->name, wanted->name) && hwt_same_row(metric, wanted))
			return metric;
	}
	return NULL;
}

static int fold_figures(struct hwt_figures *total, const struct hwt_figures *run)
{
	int err = 0;

	for (size_t i = 0; !err && i < run->count_count; i++)
		err = fold_count(total->counts[i], run->counts[i]);
	for (size_t i = 0; !err && i < total->metric_count; i++)
		err = fold_metric(total->metrics[i], same_metric(run, i, total->metrics[i]));
	return err;
}

static int copy_metric(struct hwt_figures *figures, const struct hwt_metric *from)
{
	struct hwt_metric *metric = hwt_figures_add_metric(figures, from->name);

	if (!metric)
		return -ENOMEM;
	metric->status = from->status;
	metric->value = from->value;
	metric->place = from->place;
	return hwt_set_string(&metric->cause, from->cause)	       ?:
		       hwt_set_string(&metric->formula, from->formula) ?:
		       hwt_set_string(&metric->unit, from->unit)       ?:
		       hwt_set_string(&metric->description, from->description);
}

/* The index of the child of `parent` (-1 for the top) that matches, or -1. */
static ssize_t find_child(const struct hwt_result *result, ssize_t parent,
			  const struct hwt_region *wanted)
{
	for (size_t i = (size_t)(parent + 1); i < result->region_count; i++) {
		const struct hwt_region *region = result->regions[i];

		if (region->depth < wanted->depth)
			break;
		if (region->depth == wanted->depth && region->tid == wanted->tid &&
		    strcmp(region->name, wanted->name) == 0)
			return (ssize_t)i;
	}
	return -1;
}

/* Puts a copy of a region that earlier runs lacked behind the other children of `parent`. */
static ssize_t adopt_region(struct hwt_result *total, ssize_t parent, const struct hwt_region *from)
{
	size_t at = (size_t)(parent + 1), last = total->region_count;
	struct hwt_region *region = hwt_result_add_region(total, from->name);

	if (!region)
		return -ENOMEM;
	*region = (struct hwt_region){ .name = region->name,
				       .depth = from->depth,
				       .pid = from->pid,
				       .tid = from->tid,
				       .calls = from->calls,
				       .time_ns = from->time_ns,
				       .exclusive_ns = from->exclusive_ns };
	for (size_t i = 0; i < from->figures.count_count; i++)
		if (!hwt_figures_copy_count(&region->figures, from->figures.counts[i]))
			return -ENOMEM;
	for (size_t i = 0; i < from->figures.metric_count; i++)
		if (copy_metric(&region->figures, from->figures.metrics[i]))
			return -ENOMEM;
	while (at < last && total->regions[at]->depth >= from->depth)
		at++;
	memmove(&total->regions[at + 1], &total->regions[at],
		(last - at) * sizeof(struct hwt_region *));
	total->regions[at] = region;
	return (ssize_t)at;
}

/* A region's means are over the runs that entered it. Returns its index in `total`. */
static ssize_t fold_region(struct hwt_result *total, ssize_t parent, const struct hwt_region *run)
{
	ssize_t index = find_child(total, parent, run);
	struct hwt_region *region;

	if (index < 0 || !same_counts(&total->regions[index]->figures, &run->figures))
		return adopt_region(total, parent, run);
	region = total->regions[index];
	fold(&region->exclusive_ns, run->exclusive_ns, HWT_MAX(region->time_runs.count, 1));
	if (add_value(&region->calls_runs, &region->calls, run->calls) ||
	    add_value(&region->time_runs, &region->time_ns, run->time_ns) ||
	    fold_figures(&region->figures, &run->figures))
		return -ENOMEM;
	return index;
}

static int fold_regions(struct hwt_result *total, const struct hwt_result *run)
{
	ssize_t at = -1;

	for (size_t i = 0; i < run->region_count; i++) {
		/* The parent is the nearest ancestor of the last region that is less deep. */
		while (at >= 0 && total->regions[at]->depth >= run->regions[i]->depth)
			at--;
		at = fold_region(total, at, run->regions[i]);
		if (at < 0)
			return (int)at;
	}
	return 0;
}

static void fold_cpu_times(struct hwt_result *total, const struct hwt_result *run)
{
	size_t before = HWT_MAX(total->elapsed_runs.count, 1);

	total->has_cpu_times &= run->has_cpu_times;
	fold(&total->user_ns, run->user_ns, before);
	fold(&total->system_ns, run->system_ns, before);
}

static int add_run(struct hwt_result *total, const struct hwt_result *run)
{
	if (!same_counts(&total->figures, &run->figures))
		return hwt_fail(-EINVAL, "runs-differ", "keep the CPUs online while measuring",
				"the runs did not count the same events on the same CPUs");
	fold_cpu_times(total, run);
	if (add_value(&total->elapsed_runs, &total->elapsed_ns, run->elapsed_ns) ||
	    fold_figures(&total->figures, &run->figures) || fold_regions(total, run))
		return -ENOMEM;
	return hwt_profile_add_run(total, total->elapsed_runs.count - 1, run->profile) ?:
		       hwt_result_add_outcome(total, run);
}

int hwt_result_add_run(struct hwt_result *total, const struct hwt_result *run)
{
	struct hwt_result aligned = *run;
	int err;

	if (!hwt_per_is_task(run->per) && run->per != HWT_PER_CGROUP)
		return add_run(total, run);
	aligned.figures = (struct hwt_figures){ 0 };
	err = hwt_align_tasks(&total->figures, total->elapsed_runs.count, &run->figures, &aligned.figures) ?:
		      add_run(total, &aligned);
	hwt_figures_clear(&aligned.figures);
	return err;
}
