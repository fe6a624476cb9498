// SPDX-License-Identifier: MIT
/* A breakdown by thread, process or cgroup for a person: a line for each, the busiest first. */
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/util.h>

#include "output/display.h"
#include "output/formats.h"

/* With more counts and metrics than this, a line would not fit a terminal. */
#define VALUES_MAX 8

/* The cgroup, the IDs and the name come before the values, and the status comes after. */
#define NAMING_COLUMNS 4

struct lines {
	struct hwt_figures *rows; /* their counts are borrowed */
	size_t count;
	const struct hwt_metric **metrics; /* by row and name */
	size_t metric_count;
	size_t shown[VALUES_MAX]; /* which of a row's counts have a column */
	size_t shown_count;
	const struct hwt_metric *shown_metrics[VALUES_MAX];
	size_t shown_metric_count;
};

static bool is_alike(const struct hwt_figures *a, const struct hwt_figures *b)
{
	for (size_t i = 0; a->count_count == b->count_count && i < a->count_count; i++)
		if (!hwt_same(a->counts[i]->event, b->counts[i]->event))
			return false;
	return a->count_count == b->count_count;
}

static bool find_rows(struct lines *lines, const struct hwt_figures *figures)
{
	struct hwt_figures row;

	for (size_t i = 0; i < figures->count_count; i += row.count_count) {
		row = hwt_figures_row(figures, i);
		if (!hwt_has_task(&row.counts[0]->task))
			continue;
		if (lines->count && !is_alike(&row, lines->rows))
			return false;
		if (hwt_append(lines->rows, lines->count, row))
			need(NULL);
	}
	return lines->count;
}

/* An event that no row has is left to the totals, which say why. */
static bool choose_counts(struct lines *lines)
{
	for (size_t i = 0; i < lines->rows->count_count; i++) {
		size_t row = 0;

		while (row < lines->count && lines->rows[row].counts[i]->status == HWT_MISSING)
			row++;
		if (row == lines->count)
			continue;
		if (lines->shown_count == VALUES_MAX)
			return false;
		lines->shown[lines->shown_count++] = i;
	}
	return lines->shown_count;
}

static int by_row_and_name(const void *left, const void *right)
{
	const struct hwt_metric *const *a = left, *const *b = right;

	return hwt_compare_rows(*a, *b) ?: strcmp((*a)->name, (*b)->name);
}

static bool choose_metrics(struct lines *lines, const struct hwt_figures *figures)
{
	hwt_for_each(metric, figures->metrics, figures->metric_count) {
		size_t i = 0;

		if (!hwt_has_task(&metric->task))
			continue;
		while (i < lines->shown_metric_count &&
		       strcmp(lines->shown_metrics[i]->name, metric->name) != 0)
			i++;
		if (i == lines->shown_metric_count) {
			if (lines->shown_count + i == VALUES_MAX)
				return false;
			lines->shown_metrics[lines->shown_metric_count++] = metric;
		}
		if (hwt_append(lines->metrics, lines->metric_count, metric))
			need(NULL);
	}
	if (lines->metric_count)
		qsort(lines->metrics, lines->metric_count, sizeof(void *), by_row_and_name);
	return true;
}

static int by_value(const void *left, const void *right, void *index)
{
	const struct hwt_count *a = ((const struct hwt_figures *)left)->counts[*(size_t *)index];
	const struct hwt_count *b = ((const struct hwt_figures *)right)->counts[*(size_t *)index];

	return (a->value < b->value) - (a->value > b->value) ?: hwt_compare_rows(a, b);
}

/* The line's status is that of its worst value. */
static void add_value(struct table *table, const struct display *display, enum hwt_status status,
		      struct display *worst, enum hwt_status *worst_status)
{
	table_format(table, "%s%s%s", display->value, *display->spread ? " " : "", display->spread);
	if (status > *worst_status || !worst->name) {
		*worst = *display;
		*worst_status = status;
	}
}

static void add_id(struct table *table, int64_t id)
{
	if (id)
		table_index(table, (int)id);
	else
		table_text(table, NULL);
}

static void add_line(struct table *table, const struct lines *lines, const struct hwt_figures *row)
{
	struct hwt_metric wanted = { .task = row->counts[0]->task, .place = row->counts[0]->place };
	const struct hwt_metric *key = &wanted, **found;
	struct display display, worst = { 0 };
	enum hwt_status status = HWT_COUNTED;

	table_add(table, wanted.task.cgroup);
	add_id(table, wanted.task.pid);
	add_id(table, wanted.task.tid);
	table_text(table, wanted.task.comm);
	for (size_t i = 0; i < lines->shown_count; i++) {
		struct hwt_count count = *row->counts[lines->shown[i]];

		/* Its name would be spelled out for nothing. */
		count.task = (struct hwt_task){ 0 };
		display_count(&display, &count);
		add_value(table, &display, count.status, &worst, &status);
	}
	for (size_t i = 0; i < lines->shown_metric_count; i++) {
		wanted.name = lines->shown_metrics[i]->name;
		found = bsearch(&key, lines->metrics, lines->metric_count, sizeof(void *),
				by_row_and_name);
		if (!found) {
			table_text(table, "-");
			continue;
		}
		display_metric(&display, *found);
		add_value(table, &display, (*found)->status, &worst, &status);
	}
	table_text(table, worst.status);
	table_style(table, worst.style);
}

static struct column value_column(const char *name, const char *unit)
{
	bool plain = !unit || !*unit || hwt_same(unit, "ratio");
	char *heading hwt_auto_free = need(hwt_format(plain ? "%s" : "%s (%s)", name, unit));

	return (struct column){ printable(heading), COLUMN_RIGHT };
}

static void print_lines(struct output *out, const struct lines *lines)
{
	struct column columns[NAMING_COLUMNS + VALUES_MAX + 2] = {
		{ "cgroup" }, { "pid", COLUMN_RIGHT }, { "tid", COLUMN_RIGHT }, { "name" }
	};
	size_t end = NAMING_COLUMNS;
	struct table *table;

	for (size_t i = 0; i < lines->shown_count; i++) {
		const struct hwt_count *count = lines->rows->counts[lines->shown[i]];

		columns[end++] = value_column(count->event,
					      hwt_same(count->unit, "ns") ? "ms" : count->unit);
	}
	hwt_for_each(metric, lines->shown_metrics, lines->shown_metric_count)
		columns[end++] = value_column(metric->name, metric->unit);
	columns[end].heading = "status";
	table = table_new(out, NULL, columns);
	hwt_for_each_struct(row, lines->rows, lines->count)
		add_line(table, lines, row);
	table_finish(table);
	while (end > NAMING_COLUMNS)
		free((char *)columns[--end].heading);
}

bool print_task_lines(struct output *out, const struct hwt_figures *figures)
{
	struct lines lines = { 0 };
	bool fits = find_rows(&lines, figures) && choose_counts(&lines) &&
		    choose_metrics(&lines, figures);

	if (fits) {
		qsort_r(lines.rows, lines.count, sizeof(*lines.rows), by_value, lines.shown);
		print_lines(out, &lines);
	}
	free(lines.rows);
	free(lines.metrics);
	return fits;
}
