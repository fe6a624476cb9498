// SPDX-License-Identifier: MIT
/* Gathering each figure's values from both sides, and judging its change. */
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "commands/compare/compare.h"

/* Where figures are being added. */
struct source {
	struct comparison *comparison;
	enum side side;
	const char *region;
	bool part; /* of a figure: one place's, or one thread's */
};

static int order_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = strcmp(a->region ? a->region : "", b->region ? b->region : "");

	if (!order)
		order = (int)a->kind - (int)b->kind;
	return order ? order : strcmp(a->name, b->name);
}

static char *copy_of(const char *text)
{
	return text ? need(strdup(text)) : NULL;
}

static struct values *values_of(const struct source *source, enum kind kind, const char *name,
				const char *unit)
{
	struct comparison *comparison = source->comparison;
	struct row key = { (char *)source->region, (char *)name, kind };
	struct row **found = tfind(&key, &comparison->index, order_rows), *row;

	if (found)
		return &(*found)->sides[source->side];
	row = need(calloc(1, sizeof(*row)));
	*row = (struct row){ copy_of(source->region), copy_of(name), kind, copy_of(unit) };
	need(tsearch(row, &comparison->index, order_rows));
	append_item(comparison->rows, comparison->row_count, row);
	return &row->sides[source->side];
}

static void worsen(struct values *values, enum hwt_status status, const char *cause)
{
	if (status <= values->status)
		return;
	values->status = status;
	free(values->cause);
	values->cause = copy_of(cause);
}

/* Within one result, the parts of a figure add up. */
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

/* An event may be named twice, or serve two groups of metrics. A place's counts are adjacent. */
static bool is_repeated(const struct hwt_figures *figures, size_t index)
{
	const struct hwt_count *count = figures->counts[index];

	while (index-- && hwt_same_place(&figures->counts[index]->place, &count->place))
		if (hwt_same(figures->counts[index]->event, count->event))
			return true;
	return false;
}

static void add_figures(const struct source *source, const struct hwt_figures *figures)
{
	for (size_t i = 0; i < figures->count_count; i++) {
		const struct hwt_count *count = figures->counts[i];
		struct values *values = values_of(source, KIND_COUNT, count->event, count->unit);

		if (is_repeated(figures, i))
			continue;
		worsen(values, count->status, count->cause);
		values->rings = count->rings;
		add_values(source, values, &count->runs, (double)count->value, count->scale);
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
	char *path = need(hwt_region_path(result, index));

	/* In a forked child's tree, the regions of its parent are only places. */
	if (region->calls || !region->tid) {
		source.region = path;
		source.part = region->tid != 0;
		add_figures(&source, &region->figures);
		if (region->calls)
			add_values(&source, values_of(&source, KIND_TIME, "time", "ns"), NULL,
				   (double)region->time_ns, 1);
		add_values(&source, values_of(&source, KIND_CALLS, "calls", NULL), NULL,
			   (double)region->calls, 1);
	}
	free(path);
}

void comparison_add(struct comparison *comparison, enum side side, const struct hwt_result *result)
{
	struct source source = { comparison, side, NULL, result->per != HWT_PER_TOTAL };

	comparison->results++;
	comparison->runs[side] += HWT_MAX(result->elapsed_runs.count, 1);
	add_figures(&source, &result->figures);
	/* A simulation's time says nothing about the program's. */
	if (!hwt_same(result->backend, "estimate"))
		add_values(&source, values_of(&source, KIND_TIME, "elapsed", "ns"),
			   &result->elapsed_runs, (double)result->elapsed_ns, 1);
	for (size_t i = 0; i < result->region_count; i++)
		add_region(source, result, i);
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
			"a figure with one value a side has no interval, and its change "
			"may be noise"));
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
	for (size_t i = 0; i < comparison->gate_count; i++)
		free(comparison->gates[i].name);
	free(comparison->gates);
	hwt_findings_clear(&comparison->findings);
}
