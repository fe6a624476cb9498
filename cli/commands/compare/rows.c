// SPDX-License-Identifier: MIT
/* Gathering each row's values from both sides, and judging its change. */
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/identity.h>

#include "commands/compare/compare.h"

/* Where values are being added. */
struct source {
	struct comparison *comparison;
	enum side side;
	const char *region;
	bool part; /* they are only one place's, or one thread's */
};

static int order_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = strcmp(a->region ? a->region : "", b->region ? b->region : "");

	if (!order)
		order = (int)a->kind - (int)b->kind;
	if (!order && a->kind == KIND_COUNT)
		return (a->event > b->event) - (a->event < b->event);
	return order ? order : strcmp(a->name, b->name);
}

static char *copy_of(const char *text)
{
	return text ? need(strdup(text)) : NULL;
}

static struct values *values_in(const struct source *source, struct row key)
{
	struct comparison *comparison = source->comparison;
	struct row **found, *row;

	key.region = (char *)source->region;
	found = tfind(&key, &comparison->index, order_rows);
	if (found)
		return &(*found)->sides[source->side];
	row = need(calloc(1, sizeof(*row)));
	*row = (struct row){ copy_of(key.region), copy_of(key.name), key.kind, key.event,
			     copy_of(key.unit) };
	need(tsearch(row, &comparison->index, order_rows));
	append_item(comparison->rows, comparison->row_count, row);
	return &row->sides[source->side];
}

static struct values *values_of(const struct source *source, enum kind kind, const char *name,
				const char *unit)
{
	return values_in(source, (struct row){ .name = (char *)name, kind, .unit = (char *)unit });
}

static void worsen(struct values *values, enum hwt_status status, const char *cause)
{
	if (hwt_worsen_copy(&values->status, &values->cause, status, cause))
		need(NULL);
}

/* Within one result, the values of places and threads add up. */
static void add_values(const struct source *source, struct values *values,
		       const struct hwt_runs *runs, double single, double scale)
{
	bool again = values->result == source->comparison->results;
	size_t count = runs && runs->count ? runs->count : 1;

	if (!again)
		values->first = values->runs.count;
	values->result = source->comparison->results;
	for (size_t i = 0; i < count && (!again || source->part); i++) {
		double value = scale * (runs && runs->count ? runs->values[i] : single);

		if (values->first + i < values->runs.count)
			values->runs.values[values->first + i] += value;
		else
			append_item(values->runs.values, values->runs.count, value);
	}
}

#define NO_EVENT SIZE_MAX

/* The count's event among those that no other count of its place has taken. */
static size_t take_event(const struct comparison *comparison, const struct hwt_count *count,
			 bool same_name, bool *taken)
{
	for (size_t i = 0; i < comparison->events.count_count; i++) {
		const struct hwt_count *known = comparison->events.counts[i];

		if (!taken[i] && (!same_name || hwt_same_name(known->event, count->event)) &&
		    hwt_count_same_event(known, count, !comparison->models_differ)) {
			taken[i] = true;
			return i;
		}
	}
	return NO_EVENT;
}

/* Adds the counts of one place. If an event has several names, each keeps its own row. */
static void add_counts(const struct source *source, const struct hwt_figures *place)
{
	struct comparison *comparison = source->comparison;
	struct hwt_figures *known = &comparison->events;
	bool *taken hwt_auto_free =
		need(calloc(known->count_count + place->count_count, sizeof(*taken)));
	size_t *events hwt_auto_free = need(calloc(place->count_count, sizeof(*events)));

	for (size_t i = 0; i < place->count_count; i++)
		if (!hwt_count_is_repeat(place, i))
			events[i] = take_event(comparison, place->counts[i], true, taken);
	for (size_t i = 0; i < place->count_count; i++) {
		const struct hwt_count *count = place->counts[i];
		struct row key = { .kind = KIND_COUNT, .event = events[i], .unit = count->unit };
		struct values *values;

		/* An event may be named twice, or serve two groups of metrics. */
		if (hwt_count_is_repeat(place, i))
			continue;
		if (key.event == NO_EVENT)
			key.event = take_event(comparison, count, false, taken);
		if (key.event == NO_EVENT) {
			key.event = known->count_count;
			taken[key.event] = true;
			need(hwt_figures_copy_count(known, count));
			known->counts[key.event]->place = HWT_NOWHERE;
			hwt_task_clear(&known->counts[key.event]->task);
		}
		values = values_in(source, key);
		worsen(values, count->status, count->cause);
		values->rings = count->rings;
		add_values(source, values, &count->runs, (double)count->value, count->scale);
	}
}

static void add_counts_and_metrics(const struct source *source, const struct hwt_figures *figures)
{
	struct hwt_figures place;

	for (size_t i = 0; i < figures->count_count; i += place.count_count) {
		place = hwt_figures_row(figures, i);
		add_counts(source, &place);
	}
	/* The ratios of parts do not add up. */
	for (size_t i = 0; i < figures->metric_count && !source->part; i++) {
		const struct hwt_metric *metric = figures->metrics[i];
		struct values *values = values_of(source, KIND_METRIC, metric->name, metric->unit);

		worsen(values, metric->status, metric->cause);
		add_values(source, values, NULL, metric->value, 1);
	}
}

static void add_region(struct source source, const struct hwt_result *result, size_t index)
{
	const struct hwt_region *region = result->regions[index];
	char *path hwt_auto_free = need(hwt_region_path(result, index));

	/* In a forked child's tree, the regions of its parent are only places. */
	if (region->calls || !region->tid) {
		source.region = path;
		source.part = region->tid != 0;
		add_counts_and_metrics(&source, &region->figures);
		if (region->calls)
			add_values(&source, values_of(&source, KIND_TIME, "time", "ns"), NULL,
				   (double)region->time_ns, 1);
		add_values(&source, values_of(&source, KIND_CALLS, "calls", NULL), NULL,
			   (double)region->calls, 1);
	}
}

/* A new event may have the name of an earlier one, which then needs its rings too. */
static void name_counts(struct comparison *comparison)
{
	hwt_for_each(row, comparison->rows, comparison->row_count) {
		if (row->kind != KIND_COUNT)
			continue;
		free(row->name);
		row->name = need(hwt_count_distinct_name(&comparison->events, row->event));
	}
}

void comparison_add(struct comparison *comparison, enum side side, const struct hwt_result *result)
{
	struct source source = { comparison, side, NULL, result->per != HWT_PER_TOTAL };

	comparison->results++;
	comparison->runs[side] += HWT_MAX(result->elapsed_runs.count, 1);
	add_counts_and_metrics(&source, &result->figures);
	/* A simulation's time says nothing about the program's. */
	if (!hwt_same(result->backend, "estimate"))
		add_values(&source, values_of(&source, KIND_TIME, "elapsed", "ns"),
			   &result->elapsed_runs, (double)result->elapsed_ns, 1);
	for (size_t i = 0; i < result->region_count; i++)
		add_region(source, result, i);
	name_counts(comparison);
	if (hwt_findings_append(&comparison->findings, &result->findings))
		need(NULL);
}

/* Why the two sides of a row cannot be held against each other, or NULL. */
static const char *obstacle(struct comparison *comparison, const struct row *row)
{
	const struct values *a = &row->sides[SIDE_A], *b = &row->sides[SIDE_B];

	if (!a->runs.count || !b->runs.count)
		return "event-not-counted";
	for (const struct values *side = a; side <= b; side++)
		if (side->status >= HWT_SUSPECT)
			return side->cause ? side->cause : "not-comparable";
	if ((a->status == HWT_ESTIMATED) == (b->status == HWT_ESTIMATED) && a->rings == b->rings)
		return NULL;
	need(hwt_findings_add(&comparison->findings, HWT_WARNING, "not-comparable",
			      "measure both with the same options and privileges",
			      "%s is %s (%s) in A, but %s (%s) in B", row->name,
			      hwt_status_name(a->status), hwt_rings_name(a->rings),
			      hwt_status_name(b->status), hwt_rings_name(b->rings)));
	return "not-comparable";
}

static double share_of(double difference, double base)
{
	return difference == 0 ? 0 : difference / fabs(base);
}

static void judge(struct comparison *comparison, struct row *row)
{
	const struct hwt_runs *a = &row->sides[SIDE_A].runs, *b = &row->sides[SIDE_B].runs;
	double base = hwt_runs_mean(a);
	struct interval interval;

	row->change = row->interval.low = row->interval.high = NAN;
	row->verdict = VERDICT_NONE;
	row->cause = obstacle(comparison, row);
	if (row->cause)
		return;
	row->change = share_of(hwt_runs_mean(b) - base, base);
	if (a->count < 2 || b->count < 2) {
		row->verdict = VERDICT_ONE_RUN;
		need(hwt_findings_add(
			&comparison->findings, HWT_NOTE, "one-run",
			"save results with stat -r, or compare the commands themselves",
			"some rows have only one run on each side, so they have no confidence "
			"interval and their changes may be noise"));
		return;
	}
	interval = welch_interval(a, b, comparison->confidence);
	row->interval.low = share_of(interval.low, base);
	row->interval.high = share_of(interval.high, base);
	if (interval.low > 0)
		row->verdict = VERDICT_HIGHER;
	else
		row->verdict = interval.high < 0 ? VERDICT_LOWER : VERDICT_NO_CHANGE;
}

void comparison_judge(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->row_count; i++)
		judge(comparison, comparison->rows[i]);
}

static void free_row(void *item)
{
	struct row *row = item;

	for (enum side side = 0; side < SIDES; side++) {
		free(row->sides[side].runs.values);
		free(row->sides[side].cause);
	}
	free(row->region);
	free(row->name);
	free(row->unit);
	free(row);
}

void comparison_clear(struct comparison *comparison)
{
	tdestroy(comparison->index, free_row);
	free(comparison->rows);
	hwt_figures_clear(&comparison->events);
	for (size_t i = 0; i < comparison->gate_count; i++)
		free(comparison->gates[i].name);
	free(comparison->gates);
	hwt_findings_clear(&comparison->findings);
}
