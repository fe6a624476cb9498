// SPDX-License-Identifier: MIT
/* A profile as one CSV table, with a line for each number. It starts as a result's table does. */

#include "output/profile.h"

static const struct column columns[] = {
	{ "kind" },	 { "event" },	 { "name" },	   { "value" },	 { "unit" },
	{ "status" },	 { "cause" },	 { "share" },	   { "margin" }, { "samples" },
	{ "inclusive" }, { "function" }, { "inlined_in" }, { "module" }, { "file" },
	{ "line" },	 { "thread" },	 { "pid" },	   { "tid" },	 { "severity" },
	{ "message" },	 { "fix" },	 { NULL },
};

/* The columns from "share" to "inclusive", and from "function" to "tid". */
#define SHARE_CELLS 4
#define WHERE_CELLS 8

static void skip(struct table *table, int cells)
{
	while (cells--)
		table_text(table, NULL);
}

static void put_ticks(struct table *table, const struct hwt_count *total, uint64_t ticks)
{
	if (total->scale == 1)
		table_number(table, ticks);
	else
		table_format(table, "%.15g", (double)ticks * total->scale);
}

static void start_count(struct table *table, const char *kind, const struct hwt_count *total,
			uint64_t ticks, const char *cause)
{
	table_add(table, kind, total->event, NULL);
	if (total->status == HWT_MISSING)
		skip(table, 1);
	else
		put_ticks(table, total, ticks);
	table_text(table, total->unit);
	table_text(table, hwt_status_name(total->status));
	table_text(table, cause);
}

static void start_metric(struct table *table, const char *kind, const struct hwt_metric *metric)
{
	table_add(table, kind, NULL, metric->name);
	if (metric->status == HWT_MISSING)
		skip(table, 1);
	else
		table_format(table, "%.15g", metric->value);
	table_text(table, metric->unit);
	table_text(table, hwt_status_name(metric->status));
	table_text(table, metric->cause);
}

static void put_where(struct table *table, const struct hwt_row *row, enum hwt_by by)
{
	char *name hwt_auto_free = by <= HWT_BY_LINE ? frame_name(&row->where) : NULL;

	table_text(table, name);
	table_text(table, row->inlined_in);
	table_text(table, hwt_base_name(row->where.module));
	table_text(table, row->where.file);
	if (row->where.line)
		table_number(table, row->where.line);
	else
		skip(table, 1);
	if (!row->thread)
		return;
	table_text(table, row->thread->name);
	table_number(table, (uint64_t)row->thread->pid);
	table_number(table, (uint64_t)row->thread->tid);
}

static void put_row(struct table *table, const struct hwt_result *result, const struct hwt_row *row)
{
	const struct hwt_profile *profile = result->profile;

	hwt_for_each_struct(count, row->counts, profile->event_count) {
		const struct hwt_count *total = profile_total(result, count_at);

		start_count(table, "row", total, count->value,
			    hwt_row_count_is_rough(count) ? "few-samples" : total->cause);
		table_format(table, "%.9g", count->share);
		if (hwt_profile_is_sampled(result)) {
			table_format(table, "%.9g", count->margin);
			table_number(table, count->samples);
		} else {
			skip(table, 2);
		}
		if (profile->has_stacks)
			put_ticks(table, total, count->inclusive);
		else
			skip(table, 1);
		put_where(table, row, profile->by);
	}
	hwt_for_each(metric, row->figures.metrics, row->figures.metric_count) {
		start_metric(table, "row-metric", metric);
		skip(table, SHARE_CELLS);
		put_where(table, row, profile->by);
	}
}

static void put_remainders(struct table *table, const struct hwt_result *result)
{
	hwt_for_each_struct(event, result->profile->events, result->profile->event_count)
		hwt_for_each_struct(part, event->remainders, event->remainder_count) {
			start_count(table, "remainder", profile_total(result, event_at),
				    part->value, part->cause);
			table_format(table, "%.9g", (double)part->value / (double)event->total);
		}
}

int profile_as_csv(struct output *out, const struct hwt_result *result)
{
	const struct hwt_figures *figures = &result->figures;
	struct hwt_rows rows;
	struct table *table;
	int err = hwt_profile_rows(&rows, result, result->profile->by);

	if (err)
		return err;
	table = table_new(out, NULL, columns);
	hwt_for_each(count, figures->counts, figures->count_count)
		start_count(table, "count", count, count->value, count->cause);
	hwt_for_each(metric, figures->metrics, figures->metric_count)
		start_metric(table, "metric", metric);
	hwt_for_each_struct(row, rows.items, rows.count)
		put_row(table, result, row);
	put_remainders(table, result);
	hwt_for_each(finding, result->findings.items, result->findings.count) {
		table_add(table, "finding", NULL, NULL, NULL, NULL, NULL, finding->cause);
		skip(table, SHARE_CELLS + WHERE_CELLS);
		table_text(table, hwt_severity_name(finding->severity));
		table_text(table, finding->message);
		table_text(table, finding->fix);
	}
	table_finish(table);
	hwt_rows_clear(&rows);
	return 0;
}
