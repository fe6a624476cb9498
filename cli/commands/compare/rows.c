// SPDX-License-Identifier: MIT
/* Gathering each row's values from both sides, and judging its change. */
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/conditions.h>
#include <hwtally/identity.h>

#include "commands/compare/compare.h"

/* Where values are being added. */
struct adding {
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

static struct values *values_in(const struct adding *adding, struct row key)
{
	struct comparison *comparison = adding->comparison;
	struct row **found, *row;

	key.region = (char *)adding->region;
	found = tfind(&key, &comparison->index, order_rows);
	if (found)
		return &(*found)->sides[adding->side];
	row = need(calloc(1, sizeof(*row)));
	*row = (struct row){ copy_of(key.region), copy_of(key.name), key.kind, key.event,
			     copy_of(key.unit) };
	need(tsearch(row, &comparison->index, order_rows));
	append_item(comparison->rows, comparison->row_count, row);
	return &row->sides[adding->side];
}

static struct values *values_of(const struct adding *adding, enum kind kind, const char *name,
				const char *unit)
{
	return values_in(adding, (struct row){ .name = (char *)name, kind, .unit = (char *)unit });
}

static void worsen(struct values *values, enum hwt_status status, const char *cause)
{
	if (hwt_worsen_copy(&values->status, &values->cause, status, cause))
		need(NULL);
}

/* The values of places and threads add up. */
static void add_values(const struct adding *adding, struct values *values,
		       const struct hwt_runs *runs, double single, double scale)
{
	if (values->runs.count && !adding->part)
		return;
	for (size_t i = 0; i < HWT_MAX(runs->count, 1); i++) {
		double value = scale * (runs->count ? runs->values[i] : single);

		if (i < values->runs.count)
			values->runs.values[i] += value;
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
static void add_counts(const struct adding *adding, const struct hwt_figures *place)
{
	struct comparison *comparison = adding->comparison;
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
		values = values_in(adding, key);
		worsen(values, count->status, count->cause);
		values->rings = count->rings;
		add_values(adding, values, &count->runs, (double)count->value, count->scale);
	}
}

static void add_counts_and_metrics(const struct adding *adding, const struct hwt_figures *figures)
{
	struct hwt_figures place;

	for (size_t i = 0; i < figures->count_count; i += place.count_count) {
		place = hwt_figures_row(figures, i);
		add_counts(adding, &place);
	}
	/* The ratios of parts do not add up. */
	for (size_t i = 0; i < figures->metric_count && !adding->part; i++) {
		const struct hwt_metric *metric = figures->metrics[i];
		struct values *values = values_of(adding, KIND_METRIC, metric->name, metric->unit);

		worsen(values, metric->status, metric->cause);
		add_values(adding, values, &metric->runs, metric->value, 1);
	}
}

static void add_region(struct adding adding, const struct hwt_result *result, size_t index)
{
	const struct hwt_region *region = result->regions[index];
	char *path hwt_auto_free = need(hwt_region_path(result, index));

	/* In a forked child's tree, the regions of its parent are only places. */
	if (region->calls || !region->tid) {
		adding.region = path;
		adding.part = region->tid != 0;
		add_counts_and_metrics(&adding, &region->figures);
		if (region->calls && !is_estimate(result))
			add_values(&adding, values_of(&adding, KIND_TIME, "time", "ns"),
				   &region->time_runs, (double)region->time_ns, 1);
		add_values(&adding, values_of(&adding, KIND_CALLS, "calls", NULL),
			   &region->calls_runs, (double)region->calls, 1);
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

static void add_side(struct comparison *comparison, enum side side)
{
	const struct hwt_result *result = comparison->sources[side]->result;
	struct adding adding = { comparison, side, NULL, result->per != HWT_PER_TOTAL };

	add_counts_and_metrics(&adding, &result->figures);
	/* A simulation's time says nothing about the program's, and perf's files may lack one. */
	if (!is_estimate(result) && result->elapsed_ns)
		add_values(&adding, values_of(&adding, KIND_TIME, "elapsed", "ns"),
			   &result->elapsed_runs, (double)result->elapsed_ns, 1);
	for (size_t i = 0; i < result->region_count; i++)
		add_region(adding, result, i);
}

static bool has_region(const struct comparison *comparison, enum side side, const char *region)
{
	struct row key = { (char *)region, "calls", KIND_CALLS };
	struct row **found = tfind(&key, &comparison->index, order_rows);

	return found && (*found)->sides[side].runs.count;
}

/* Whether a saved result has a row that the command was not asked for. */
static bool is_unasked(const struct comparison *comparison, const struct row *row)
{
	const struct result_source *const *sources = comparison->sources;
	enum side side = sources[SIDE_A]->is_command ? SIDE_A : SIDE_B;

	return sources[side]->is_command && !sources[!side]->is_command &&
	       !row->sides[side].runs.count &&
	       (!row->region || has_region(comparison, side, row->region));
}

void comparison_fill(struct comparison *comparison)
{
	size_t kept = 0;

	add_side(comparison, SIDE_A);
	add_side(comparison, SIDE_B);
	name_counts(comparison);
	hwt_for_each(row, comparison->rows, comparison->row_count)
		if (!is_unasked(comparison, row))
			comparison->rows[kept++] = row;
	comparison->row_count = kept;
}

char *row_full_name(const struct row *row)
{
	return need(hwt_format("%s%s%s", row->name, row->region ? "@" : "", row->region ?: ""));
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
			      "%s is %s (%s) in A, but %s (%s) in %c", row->name,
			      hwt_status_name(a->status), hwt_rings_name(a->rings),
			      hwt_status_name(b->status), hwt_rings_name(b->rings),
			      operand_letter(comparison->operand)));
	return "not-comparable";
}

/* One run has no spread to go by, unless it is a simulation that repeats exactly. */
static bool knows_spread(const struct comparison *comparison, const struct row *row, enum side side)
{
	return row->sides[side].runs.count > 1 ||
	       !hwt_estimate_can_vary(comparison->sources[side]->result);
}

static void judge(struct comparison *comparison, struct row *row, double confidence)
{
	const struct hwt_runs *a = &row->sides[SIDE_A].runs, *b = &row->sides[SIDE_B].runs;
	double base = hwt_runs_mean(a);

	row->change = row->interval.low = row->interval.high = NAN;
	row->verdict = VERDICT_NONE;
	row->cause = obstacle(comparison, row);
	if (row->cause)
		return;
	row->change = fraction_of(hwt_runs_mean(b) - base, base);
	if (!knows_spread(comparison, row, SIDE_A) || !knows_spread(comparison, row, SIDE_B)) {
		row->verdict = VERDICT_ONE_RUN;
		need(hwt_findings_add(
			&comparison->findings, HWT_NOTE, "one-run",
			"save results with compare --save, or compare the commands themselves",
			"some rows have only one run on a side, so they have no confidence "
			"interval and their changes may be noise"));
		return;
	}
	row->interval = change_interval(a, b, confidence);
	if (row->interval.low > 0)
		row->verdict = VERDICT_HIGHER;
	else
		row->verdict = row->interval.high < 0 ? VERDICT_LOWER : VERDICT_NO_CHANGE;
}

void comparison_judge(struct comparison *comparison, double confidence)
{
	hwt_for_each(row, comparison->rows, comparison->row_count)
		judge(comparison, row, confidence);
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

void comparison_free(struct comparison *comparison)
{
	tdestroy(comparison->index, free_row);
	free(comparison->rows);
	hwt_figures_clear(&comparison->events);
	hwt_for_each_struct(breakdown, comparison->breakdowns, comparison->breakdown_count)
		breakdown_clear(breakdown);
	free(comparison->breakdowns);
	hwt_findings_clear(&comparison->findings);
	free(comparison);
}
