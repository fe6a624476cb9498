// SPDX-License-Identifier: MIT
/* Runs the command once for each pass, and joins the passes' counts into one result. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "measure/measurement.h"
#include "result/sum.h"

/* The common event is counted in every pass that has room, to show how far the runs differ. */
#define COMMON_EVENT "instructions:u"

/* If the runs differ by more than this, a ratio of events from different passes means little. */
#define DRIFT_WARNING 0.05

/* The common event's counts in the runs of the command so far. */
struct drift {
	size_t runs;
	size_t counted; /* the runs in which it was counted */
	uint64_t least;
	uint64_t most;
};

struct hwt_passes {
	struct hwt_measurement *measurement;
	int *pass_of;		   /* for each of the measurement's events */
	struct hwt_events **lists; /* for each pass: its events, and then perhaps the common one */
	int *statuses;		   /* for each pass: how the command last ended */
	size_t count;
	struct drift drift;
};

/* `all` is the measurement's events and then the common one, which is dropped if it has no room. */
static int make_list(struct hwt_passes *passes, int pass, const struct hwt_events *all)
{
	struct hwt_events **list = &passes->lists[pass];
	bool *keep = calloc(all->count, sizeof(*keep));
	size_t common = all->count - 1;
	int err;

	if (!keep)
		return hwt_no_memory();
	for (size_t i = 0; i < all->count; i++)
		keep[i] = i == common || passes->pass_of[i] == pass;
	err = hwt_events_subset(list, all, keep);
	if (!err && hwt_measure_fits(passes->measurement, *list) <= 0) {
		keep[common] = false;
		hwt_events_free(*list);
		err = hwt_events_subset(list, all, keep);
	}
	free(keep);
	return err;
}

static int split(struct hwt_passes *passes, const struct hwt_event *common)
{
	const struct hwt_events *events = passes->measurement->events;
	struct hwt_events *all;
	int count, err;

	passes->pass_of = calloc(events->count, sizeof(*passes->pass_of));
	passes->lists = calloc(events->count, sizeof(struct hwt_events *));
	passes->statuses = calloc(events->count, sizeof(*passes->statuses));
	if (!passes->pass_of || !passes->lists || !passes->statuses)
		return hwt_no_memory();
	count = hwt_plan_passes_beside(events, &passes->measurement->counting, common,
				       passes->pass_of);
	if (count < 0)
		return count;
	err = hwt_events_subset(&all, events, NULL) ?: hwt_events_add(all, common, -1, false);
	while (!err && (int)passes->count < count)
		err = make_list(passes, (int)passes->count++, all);
	hwt_events_free(all);
	return err;
}

/* An event of the last pass that cannot be counted must not wait for the others to run. */
static int try_later_passes(const struct hwt_passes *passes)
{
	int err = 0;

	for (size_t i = 1; !err && i < passes->count; i++) {
		struct hwt_counters *counters;

		err = hwt_open_events(&counters, passes->lists[i], &passes->measurement->counting);
		hwt_close(counters);
	}
	return err;
}

int hwt_passes_plan(struct hwt_passes **passes, struct hwt_measurement *measurement)
{
	struct hwt_events *common = NULL;
	int err = hwt_measure_drop_extras(measurement);

	if (err >= 0)
		err = hwt_measure_fits(measurement, measurement->events);
	if (err)
		return HWT_MIN(err, 0);
	*passes = calloc(1, sizeof(**passes));
	if (!*passes)
		return hwt_no_memory();
	(*passes)->measurement = measurement;
	err = hwt_measure_parse(measurement, COMMON_EVENT, &common) ?:
		      split(*passes, common->items[0]);
	hwt_events_free(common);
	return err ?: try_later_passes(*passes);
}

void hwt_passes_free(struct hwt_passes *passes)
{
	if (!passes)
		return;
	for (size_t i = 0; i < passes->count; i++)
		hwt_events_free(passes->lists[i]);
	free(passes->lists);
	free(passes->statuses);
	free(passes->pass_of);
	free(passes);
}

/* The index among all events of the one that a pass has counted, or -1 for the common event. */
static ssize_t event_of(const struct hwt_passes *passes, const struct hwt_count *count)
{
	const struct hwt_events *events = passes->measurement->events;

	for (size_t i = 0; i < events->count; i++)
		if (passes->pass_of[i] == count->pass - 1 &&
		    strcmp(hwt_event_id(events->items[i]), count->id) == 0)
			return (ssize_t)i;
	return -1;
}

static int by_place_and_event(const void *left, const void *right, void *passes)
{
	const struct hwt_count *const *a = left, *const *b = right;

	return hwt_compare_rows(*a, *b) ?: (int)(event_of(passes, *a) - event_of(passes, *b));
}

/* Copies the counts of a pass to `joined`, except that the common event's go to `drift`. */
static int take_counts(const struct hwt_passes *passes, size_t pass, const struct hwt_figures *run,
		       struct hwt_figures *joined, struct drift *drift)
{
	uint64_t common = 0;
	bool counted = false;

	for (size_t i = 0; i < run->count_count; i++) {
		struct hwt_count *count = run->counts[i];

		count->pass = (int)pass + 1;
		if (event_of(passes, count) >= 0) {
			if (!hwt_figures_copy_count(joined, count))
				return hwt_no_memory();
		} else if (count->status < HWT_SUSPECT) {
			counted = true;
			common += count->value;
		}
	}
	drift->runs++;
	if (counted) {
		drift->least = drift->counted++ ? HWT_MIN(drift->least, common) : common;
		drift->most = HWT_MAX(drift->most, common);
	}
	return 0;
}

/* The events of the passes from `done` on are missing, as those never ran to their end. */
static int add_lost(const struct hwt_passes *passes, size_t done, const char *cause,
		    struct hwt_result *whole)
{
	const struct hwt_events *events = passes->measurement->events;

	for (size_t i = 0; i < events->count; i++) {
		struct hwt_count *count;

		if (passes->pass_of[i] < (int)done)
			continue;
		count = hwt_figures_add_count(&whole->figures, events->items[i]->name);
		if (!count || hwt_set_string(&count->cause, cause) ||
		    hwt_set_string(&count->id, hwt_event_id(events->items[i])))
			return hwt_no_memory();
	}
	return 0;
}

/* With repeats, a run that lacks passes is left out, so its error is passed on. */
static int end_early(const struct hwt_passes *passes, size_t done, int err,
		     struct hwt_result *whole)
{
	const struct hwt_measurement *measurement = passes->measurement;

	if (err && (err == -ENOMEM || measurement->refused || measurement->options.repeats > 1))
		return err;
	if (err)
		return hwt_measure_note_failure(whole, err, "pass", done, passes->count) ?:
			       add_lost(passes, done, "run-failed", whole);
	if (!hwt_findings_add(&whole->findings, HWT_WARNING, "interrupted", NULL,
			      "stopped after %zu of %zu passes", done, passes->count))
		return hwt_no_memory();
	return add_lost(passes, done, "interrupted", whole);
}

/* A pass that failed while another did not may have done only a part of the work. */
static int doubt_failed(const struct hwt_passes *passes, size_t done, struct hwt_result *whole)
{
	bool any_succeeded = false;
	int err = 0;

	for (size_t pass = 0; pass < done; pass++)
		any_succeeded |= !passes->statuses[pass];
	for (size_t i = 0; any_succeeded && !err && i < whole->figures.count_count; i++) {
		struct hwt_count *count = whole->figures.counts[i];
		int status = passes->statuses[count->pass - 1];

		if (status <= 0)
			continue;
		if (hwt_worsen_copy(&count->status, &count->cause, HWT_SUSPECT, "run-failed") ||
		    !hwt_findings_add(&whole->findings, HWT_WARNING, "run-failed", NULL,
				      "pass %d ended with status %d, so its counts may be too low",
				      count->pass, status))
			err = hwt_no_memory();
	}
	return err;
}

static void add_times(struct hwt_result *whole, const struct hwt_result *pass)
{
	whole->elapsed_ns += pass->elapsed_ns;
	whole->has_cpu_times &= pass->has_cpu_times;
	whole->user_ns += pass->user_ns;
	whole->system_ns += pass->system_ns;
}

/* The first pass's result becomes the whole. A later pass that was cut short is left out. */
int hwt_passes_run(struct hwt_passes *passes, uint64_t run, struct hwt_result **whole)
{
	struct hwt_measurement *measurement = passes->measurement;
	struct hwt_figures joined = { 0 };
	struct drift drift = passes->drift;
	size_t done = 1;
	int err = hwt_measure_once(measurement, passes->lists[0], run, 0, passes->count, whole);

	if (err)
		return err;
	passes->statuses[0] = (*whole)->exit_status;
	err = take_counts(passes, 0, &(*whole)->figures, &joined, &drift);
	while (!err && !measurement->interrupted && done < passes->count) {
		struct hwt_result *next = NULL;

		err = hwt_measure_once(measurement, passes->lists[done], run, done, passes->count,
				       &next);
		if (!err && !measurement->interrupted) {
			passes->statuses[done] = next->exit_status;
			add_times(*whole, next);
			err = take_counts(passes, done++, &next->figures, &joined, &drift) ?:
				      hwt_result_add_outcome(*whole, next);
		}
		hwt_result_free(next);
	}
	if (joined.count_count)
		qsort_r(joined.counts, joined.count_count, sizeof(struct hwt_count *),
			by_place_and_event, passes);
	hwt_figures_clear(&(*whole)->figures);
	(*whole)->figures = joined;
	(*whole)->elapsed_ns /= done;
	(*whole)->user_ns /= done;
	(*whole)->system_ns /= done;
	if (!measurement->interrupted)
		passes->drift = drift;
	if (doubt_failed(passes, done, *whole))
		return -ENOMEM;
	return !err && done == passes->count ? 0 : end_early(passes, done, err, *whole);
}

void hwt_passes_note_drift(const struct hwt_passes *passes, struct hwt_findings *findings)
{
	const struct drift *drift = &passes->drift;
	double share = drift->most ? 1 - (double)drift->least / (double)drift->most : 0;
	bool large = share > DRIFT_WARNING;

	if (drift->counted > 1)
		hwt_findings_add(
			findings, large ? HWT_WARNING : HWT_NOTE, "passes",
			large ? "make the command repeatable, or compare events of one pass only" :
				NULL,
			"the command ran %zu times; " COMMON_EVENT
			" differed by %.2f%% between the runs (%" PRIu64 " to %" PRIu64 ")",
			drift->runs, 100 * share, drift->least, drift->most);
	else if (drift->runs > 1)
		hwt_findings_add(findings, HWT_WARNING, "passes", NULL,
				 "the command ran once for each pass, and no common event shows "
				 "how far the runs differed");
}
