// SPDX-License-Identifier: MIT
/* stat --passes: runs each pass, and joins their counts into one result. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "commands/stat/passes.h"

/* Beyond this, a ratio of events from different passes means little. */
#define DRIFT_WARNING 0.05

struct entry {
	const struct hwt_count *count;
	size_t event;
};

struct joiner {
	const struct passes *passes;
	struct hwt_result **runs;
	size_t run_count;
	struct entry *entries;
	size_t entry_count;
	struct drift drift;
};

/* A place's counts are in the order of the pass's events, but may leave some out. */
static size_t position_of(const struct pass *pass, const struct hwt_count *count, size_t from)
{
	while (from < pass->count && strcmp(pass->parsed->items[from]->name, count->event) != 0)
		from++;
	return from;
}

static int take_counts(struct joiner *joiner, size_t index)
{
	const struct hwt_figures *figures = &joiner->runs[index]->figures;
	const struct pass *pass = &joiner->passes->items[index];
	struct drift *drift = &joiner->drift;
	bool seen = false;
	uint64_t witness = 0;

	for (size_t i = 0, at = 0; i < figures->count_count; i++, at++) {
		struct hwt_count *count = figures->counts[i];
		const struct hwt_event *typed;

		if (i && !hwt_same_place(&count->place, &figures->counts[i - 1]->place))
			at = 0;
		at = position_of(pass, count, at);
		if (at >= pass->count) {
			seen |= count->status < HWT_SUSPECT;
			witness += count->status < HWT_SUSPECT ? count->value : 0;
			continue;
		}
		typed = joiner->passes->events->items[pass->events[at]];
		count->pass = (int)index + 1;
		count->group = typed->group;
		if (hwt_set_string(&count->event, typed->name) ||
		    hwt_append(joiner->entries, joiner->entry_count,
			       (struct entry){ count, pass->events[at] }))
			return hwt_no_memory();
	}
	drift->runs++;
	if (seen) {
		drift->least = drift->witnessed++ ? HWT_MIN(drift->least, witness) : witness;
		drift->most = HWT_MAX(drift->most, witness);
	}
	return 0;
}

static int by_place_and_event(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = hwt_compare_places(&a->count->place, &b->count->place);

	return order ? order : (a->event > b->event) - (a->event < b->event);
}

void passes_note_drift(const struct passes *passes, struct hwt_findings *findings)
{
	const struct drift *drift = &passes->drift;
	double share = drift->most ? 1 - (double)drift->least / (double)drift->most : 0;
	bool large = share > DRIFT_WARNING;

	if (drift->witnessed > 1)
		hwt_findings_add(
			findings, large ? HWT_WARNING : HWT_NOTE, "passes",
			large ? "make the command repeatable, or compare events of one pass only" :
				NULL,
			"the command ran %zu times; " WITNESS
			" differed by %.2f%% between the runs (%" PRIu64 " to %" PRIu64 ")",
			drift->runs, 100 * share, drift->least, drift->most);
	else if (drift->runs > 1)
		hwt_findings_add(findings, HWT_WARNING, "passes", NULL,
				 "the command ran once for each pass, and no common event shows "
				 "how far the runs differed");
}

/* The events of the passes that a signal kept from running to their end. */
static int add_lost(const struct joiner *joiner, struct hwt_figures *figures)
{
	const struct passes *passes = joiner->passes;

	for (size_t i = joiner->run_count; i < passes->count; i++) {
		for (size_t at = 0; at < passes->items[i].count; at++) {
			const char *name = passes->events->items[passes->items[i].events[at]]->name;
			struct hwt_count *count = hwt_figures_add_count(figures, name);

			if (!count || hwt_set_string(&count->cause, "interrupted"))
				return -ENOMEM;
		}
	}
	return 0;
}

static int join_counts(struct joiner *joiner, struct hwt_figures *figures)
{
	int err = 0;

	for (size_t i = 0; !err && i < joiner->run_count; i++)
		err = take_counts(joiner, i);
	if (joiner->entry_count)
		qsort(joiner->entries, joiner->entry_count, sizeof(*joiner->entries),
		      by_place_and_event);
	for (size_t i = 0; !err && i < joiner->entry_count; i++)
		if (!hwt_figures_copy_count(figures, joiner->entries[i].count))
			err = -ENOMEM;
	return err ? err : add_lost(joiner, figures);
}

/* The first run becomes the whole, with the mean of the runs' lengths. */
static int join(struct joiner *joiner, struct hwt_result *whole)
{
	struct hwt_figures figures = { 0 };
	int err = join_counts(joiner, &figures);

	hwt_figures_clear(&whole->figures);
	whole->figures = figures;
	for (size_t i = 1; !err && i < joiner->run_count; i++) {
		const struct hwt_result *run = joiner->runs[i];

		whole->elapsed_ns += run->elapsed_ns;
		if (whole->exit_status <= 0) {
			whole->exit_status = run->exit_status;
			whole->signal = run->signal;
		}
		err = hwt_findings_append(&whole->findings, &run->findings);
	}
	whole->elapsed_ns /= joiner->run_count;
	if (joiner->run_count < joiner->passes->count)
		need(hwt_findings_add(&whole->findings, HWT_WARNING, "interrupted", NULL,
				      "stopped after %zu of %zu passes", joiner->run_count,
				      joiner->passes->count));
	return err;
}

/* An event of the last pass that cannot be counted must not wait for the others to run. */
static int rehearse(const struct passes *passes, const struct measure *measure)
{
	int err = 0;

	for (size_t i = 1; !err && i < passes->count; i++) {
		struct hwt_counters *counters;

		err = hwt_open(&counters, passes->items[i].list, &measure->options);
		if (!err)
			hwt_close(counters);
	}
	return err;
}

int passes_run(struct passes *passes, struct stat_run *stat, struct hwt_result **result)
{
	struct joiner joiner = { .passes = passes, .drift = passes->drift };
	int err = rehearse(passes, &stat->measure);

	joiner.runs = need(calloc(passes->count, sizeof(struct hwt_result *)));
	for (size_t i = 0; !err && i < passes->count; i++) {
		if (stat->progress)
			show_progress("pass %zu of %zu", i + 1, passes->count);
		err = measure_run(&stat->measure, passes->items[i].list, &joiner.runs[i]);
		/* A pass that a signal cut short is left out, unless there is no other. */
		if (!err && (!i || !stat->measure.signals.received))
			joiner.run_count++;
		if (stat->measure.signals.received)
			break;
	}
	if (!err)
		err = join(&joiner, joiner.runs[0]);
	if (!err) {
		*result = joiner.runs[0];
		joiner.runs[0] = NULL;
		if (stat->measure.signals.received)
			(*result)->exit_status = EXIT_BY_SIGNAL(stat->measure.signals.received);
		else
			passes->drift = joiner.drift;
	}
	for (size_t i = 0; i < passes->count; i++)
		hwt_result_free(joiner.runs[i]);
	free(joiner.runs);
	free(joiner.entries);
	return err;
}
