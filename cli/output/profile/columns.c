// SPDX-License-Identifier: MIT
/* The columns of numbers in a profile's tables. */
#include <string.h>

#include "output/display.h"
#include "output/profile/columns.h"

#define GAP 2
#define SHARE_WIDTH 6
#define METRIC_WIDTH 8

/* A report that goes to a file has every column, and gives its texts this much. */
#define FILE_ROOM 100

/* Returns false if the column is optional, and would leave the texts less than `kept`. */
static bool add_column(struct columns *columns, const char *heading, size_t width, size_t kept)
{
	struct column column = { heading, COLUMN_RIGHT };

	width = HWT_MAX(width, strlen(heading)) + GAP;
	if (columns->out->width && kept && (columns->left_out || columns->room < width + kept)) {
		columns->left_out++;
		return false;
	}
	if (columns->out->width)
		columns->room -= HWT_MIN(width, columns->room);
	need(hwt_append(columns->list, columns->count, column) ? NULL : columns);
	return true;
}

static void spell_amount(char text[static 96], const struct hwt_count *total, uint64_t ticks)
{
	struct hwt_count known = *total;
	struct display display = { 0 };

	known.status = HWT_COUNTED;
	display_set_ticks(&display, &known, ticks);
	snprintf(text, 96, "%s%s%.20s", display.value, *display.unit ? " " : "", display.unit);
}

static void add_event(struct columns *columns, size_t event, size_t kept)
{
	const struct hwt_count *total = profile_total(columns->result, event);
	char text[96];

	spell_amount(text, total, columns->result->profile->events[event].total);
	if (add_column(columns, total->event, strlen(text) + 1, kept))
		columns->events[columns->event_count++] = event;
}

/* Where not all fit, a metric says more than one more count. */
static void choose_numbers(struct columns *columns, const struct hwt_figures *figures, size_t kept)
{
	const struct hwt_profile *profile = columns->result->profile;

	add_column(columns, "share", SHARE_WIDTH, 0);
	if (columns->margins)
		add_column(columns, "+-", strlen("10.0"), 0);
	if (columns->totals)
		add_column(columns, "total", SHARE_WIDTH, 0);
	add_event(columns, profile->lead, 0);
	hwt_for_each(metric, figures->metrics, figures->metric_count)
		if (add_column(columns, metric->name, METRIC_WIDTH, kept))
			columns->metrics[columns->metric_count++] = metric->name;
	for (size_t i = 0; i < profile->event_count; i++)
		if (i != profile->lead)
			add_event(columns, i, kept);
}

void columns_begin(struct columns *columns, struct output *out, const struct hwt_result *result,
		   const struct hwt_rows *rows, const struct column *texts, size_t room)
{
	const struct hwt_profile *profile = result->profile;
	const struct hwt_figures *figures =
		rows->count ? &rows->items->figures : &(struct hwt_figures){ 0 };
	size_t listed;

	*columns = (struct columns){
		.out = out,
		.result = result,
		.events = need(calloc(profile->event_count, sizeof(size_t))),
		.metrics = need(calloc(figures->metric_count + 1, sizeof(char *))),
		.margins = rows->count && rows->items->counts[profile->lead].margin > 0,
		.totals = profile->has_stacks && rows->by != HWT_BY_THREAD,
		.room = out->width ? (size_t)out->width : FILE_ROOM,
	};
	choose_numbers(columns, figures, room);
	columns->room = HWT_MAX(columns->room, room);
	listed = columns->count;
	do
		need(hwt_append(columns->list, listed, *texts) ? NULL : columns);
	while (texts++->heading);
	columns->table = table_new(out, NULL, columns->list);
}

void add_percentage(struct table *table, uint64_t part, uint64_t whole)
{
	double percent = whole ? 100 * (double)part / (double)whole : 0;

	if (part && percent < 0.05)
		table_text(table, "<0.1%");
	else
		table_format(table, "%.1f%%", percent);
}

static void add_figure(struct columns *columns, const char *text, bool rough)
{
	table_format(columns->table, "%s%s", rough ? "~" : "", text);
	table_style(columns->table, rough ? STYLE_DIM : STYLE_PLAIN);
	columns->rough |= rough;
}

static void add_amount(struct columns *columns, size_t column, uint64_t ticks, bool rough)
{
	size_t index = columns->events[column];
	const struct hwt_profile_event *event = &columns->result->profile->events[index];
	char text[96];

	spell_amount(text, profile_total(columns->result, index), ticks);
	if (!ticks && event->total && !event->attributed)
		add_figure(columns, "-", false);
	else
		add_figure(columns, text, rough);
}

static void add_metric(struct columns *columns, const struct hwt_row *row, const char *name)
{
	struct display display = { .value = "-" };
	bool rough = false;

	hwt_for_each(metric, row->figures.metrics, row->figures.metric_count) {
		if (!hwt_same(metric->name, name) || metric->status == HWT_MISSING)
			continue;
		display_set_number(&display, metric->value);
		rough = metric->status == HWT_SUSPECT;
	}
	add_figure(columns, display.value, rough);
}

static void skip_cells(struct table *table, size_t count)
{
	while (count--)
		table_text(table, NULL);
}

bool has_own_cost(const struct hwt_row *row, const struct hwt_profile *profile)
{
	for (size_t i = 0; i < profile->event_count; i++)
		if (row->counts[i].value)
			return true;
	return false;
}

void columns_add_row(struct columns *columns, const struct hwt_row *row)
{
	const struct hwt_profile *profile = columns->result->profile;
	const struct hwt_row_count *lead = row ? &row->counts[profile->lead] : NULL;
	uint64_t total = profile->events[profile->lead].total;
	struct table *table = columns->table;

	table_row(table);
	if (!row || !has_own_cost(row, profile)) {
		size_t before = 1 + columns->margins, shown = row && columns->totals;

		skip_cells(table, before);
		if (shown)
			add_percentage(table, lead->inclusive, total);
		skip_cells(table, columns->count - before - shown);
		return;
	}
	add_percentage(table, lead->value, total);
	table_style(table, lead->share >= 0.05 ? STYLE_BOLD : STYLE_PLAIN);
	if (columns->margins) {
		table_format(table, "%.1f", HWT_MAX(100 * lead->margin, 0.1));
		table_style(table, STYLE_DIM);
	}
	if (columns->totals)
		add_percentage(table, lead->inclusive, total);
	for (size_t i = 0; i < columns->event_count; i++) {
		const struct hwt_row_count *count = &row->counts[columns->events[i]];

		add_amount(columns, i, count->value, hwt_row_count_is_rough(count));
		for (size_t j = 0; !i && j < columns->metric_count; j++)
			add_metric(columns, row, columns->metrics[j]);
	}
}

void columns_add_note(struct columns *columns, const char *text)
{
	table_row(columns->table);
	skip_cells(columns->table, columns->count - 1);
	table_text(columns->table, text);
	table_style(columns->table, STYLE_DIM);
}

void columns_add_sums(struct columns *columns, const uint64_t *sums)
{
	const struct hwt_profile *profile = columns->result->profile;

	table_row(columns->table);
	add_percentage(columns->table, sums[profile->lead], profile->events[profile->lead].total);
	skip_cells(columns->table, (size_t)columns->margins + columns->totals);
	for (size_t i = 0; i < columns->event_count; i++) {
		add_amount(columns, i, sums[columns->events[i]], false);
		skip_cells(columns->table, i ? 0 : columns->metric_count);
	}
}

static void print_legend(const struct columns *columns)
{
	const struct hwt_profile *profile = columns->result->profile;
	struct output *out = columns->out;
	char digits[HWT_DIGITS_MAX];

	if (columns->margins || columns->totals || columns->rough || columns->left_out)
		putc('\n', out->file);
	if (columns->totals)
		output_text(out, STYLE_DIM,
			    "TOTAL is the share together with all that is called.\n");
	if (columns->margins)
		output_text(out, STYLE_DIM,
			    "+- is the share's 95%% interval in points, from %s samples.\n",
			    group_digits(digits, profile->events[profile->lead].samples));
	if (columns->rough)
		output_text(
			out, STYLE_DIM,
			"~ marks a figure that rests on fewer than %d samples, or is suspect.\n",
			HWT_FEW_SAMPLES);
	if (columns->left_out)
		output_text(out, STYLE_DIM,
			    "A wider terminal, or a file, gets %zu more column%s.\n",
			    columns->left_out, columns->left_out > 1 ? "s" : "");
}

void columns_end(struct columns *columns, bool legend)
{
	table_finish(columns->table);
	if (legend)
		print_legend(columns);
	free(columns->list);
	free(columns->events);
	free(columns->metrics);
}
