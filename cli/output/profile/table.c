// SPDX-License-Identifier: MIT
/* A profile's largest rows, for a person. The rest and the remainder are rows too, so it adds up.
 */
#include <inttypes.h>
#include <string.h>

#include "output/profile/columns.h"

#define TOP_ROWS 15
#define SMALLEST_SHARE 0.001 /* of a row that is shown without --top */
#define TEXT_ROOM 34	     /* that columns of numbers leave for names, unless those need less */
#define PLACE_ROOM 20

/* With stacks: so many rows get so many callers, and a second table has the largest totals. */
#define ROWS_WITH_CALLERS 5
#define CALLERS 3
#define TOP_TOTALS 8

struct ranking {
	struct columns columns;
	const struct hwt_profile *profile;
	struct hwt_rows rows;
	size_t shown;
	size_t name_length, place_room; /* the longest of those rows */
};

static char *row_name(const struct hwt_row *row, enum hwt_by by)
{
	char *name hwt_auto_free = NULL;

	if (by == HWT_BY_THREAD)
		return need(strdup(row->thread->name ?: HWT_UNKNOWN_NAME));
	if (by == HWT_BY_MODULE)
		return need(strdup(row->where.module ?: HWT_UNKNOWN_NAME));
	if (by == HWT_BY_FILE && row->where.file)
		return need(strdup(row->where.file));
	name = frame_name(&row->where);
	if (row->inlined_in)
		return need(hwt_format("%s in %s", name, row->inlined_in));
	return need(strdup(name));
}

static char *row_place(const struct hwt_row *row, enum hwt_by by)
{
	const struct hwt_frame *frame = by == HWT_BY_LINE ? &row->where : row->hottest;

	if (by == HWT_BY_THREAD)
		return need(hwt_format("%" PRId64 "/%" PRId64, row->thread->pid, row->thread->tid));
	if (by > HWT_BY_LINE)
		return frame ? frame_place(frame) : need(strdup(""));
	if (!row->where.function && !(frame && frame->line))
		return need(strdup(row->where.unknown ?: ""));
	return frame_place(frame ?: &row->where);
}

static void add_texts(struct ranking *ranking, const char *prefix, const char *name,
		      const char *place, enum style style)
{
	size_t used = ranking->place_room + 2 + strlen(prefix), room = ranking->columns.room;
	char *short_name hwt_auto_free = shorten_name(name, room > used + 8 ? room - used : 8);
	char *short_place hwt_auto_free = shorten_name(place, ranking->place_room);
	struct table *table = ranking->columns.table;

	table_format(table, "%s%s", prefix, short_name);
	table_style(table, style);
	table_text(table, short_place);
	table_style(table, STYLE_DIM);
}

/* The stack of the call that entered a row, or HWT_NO_STACK. Recursion is no new entry. */
static uint32_t entered_from(const struct ranking *ranking, uint32_t stack)
{
	uint32_t row = ranking->rows.of_stack[stack];

	while (stack != HWT_NO_STACK && ranking->rows.of_stack[stack] == row)
		stack = ranking->profile->stacks[stack].caller;
	return stack;
}

static size_t largest_of(const uint64_t *values, size_t count)
{
	size_t best = 0;

	for (size_t i = 1; i < count; i++)
		best = values[i] > values[best] ? i : best;
	return best;
}

static void add_callers(struct ranking *ranking, size_t index)
{
	const struct hwt_profile *profile = ranking->profile;
	const struct hwt_rows *rows = &ranking->rows;
	uint64_t own = rows->items[index].counts[profile->lead].value;
	uint64_t *from hwt_auto_free = need(calloc(rows->count, sizeof(*from)));

	hwt_for_each_struct(cost, profile->costs, profile->cost_count) {
		uint32_t caller = HWT_NO_STACK;

		if (cost->event == profile->lead && rows->of_stack[cost->stack] == index)
			caller = entered_from(ranking, cost->stack);
		if (caller != HWT_NO_STACK && cost->value)
			from[rows->of_stack[caller]] += cost->value;
	}
	for (int i = 0; i < CALLERS; i++) {
		size_t best = largest_of(from, rows->count);
		char *name hwt_auto_free = row_name(&rows->items[best], rows->by), note[32];

		if (from[best] <= own / 20)
			break;
		snprintf(note, sizeof(note), "%.0f%% from", 100 * (double)from[best] / (double)own);
		columns_add_note(&ranking->columns, note);
		add_texts(ranking, "  ", name, "", STYLE_DIM);
		from[best] = 0;
	}
}

static void add_row(struct ranking *ranking, size_t index)
{
	const struct hwt_row *row = &ranking->rows.items[index];
	char *name hwt_auto_free = row_name(row, ranking->rows.by);
	char *place hwt_auto_free = row_place(row, ranking->rows.by);

	columns_add_row(&ranking->columns, row);
	add_texts(ranking, "", name, place, STYLE_PLAIN);
	if (ranking->profile->has_stacks && ranking->rows.by == HWT_BY_FUNCTION &&
	    index < ROWS_WITH_CALLERS)
		add_callers(ranking, index);
}

static void add_sums(struct ranking *ranking, const uint64_t *sums, const char *text)
{
	columns_add_sums(&ranking->columns, sums);
	add_texts(ranking, "", text, "", STYLE_DIM);
}

static void add_rest(struct ranking *ranking, uint64_t *sums)
{
	const struct hwt_rows *rows = &ranking->rows;
	char text[64], digits[HWT_DIGITS_MAX];
	size_t count = 0;

	for (size_t i = ranking->shown; i < rows->count; i++) {
		count += has_own_cost(&rows->items[i], ranking->profile);
		for (size_t j = 0; j < ranking->profile->event_count; j++)
			sums[j] += rows->items[i].counts[j].value;
	}
	snprintf(text, sizeof(text), "(%s more)", group_digits(digits, count));
	if (count)
		add_sums(ranking, sums, text);
}

/* Fills `sums` with each event's remainder of one cause, and returns the first that has any. */
static size_t gather_remainder(const struct hwt_profile *profile, const char *cause, uint64_t *sums)
{
	size_t first = SIZE_MAX;

	hwt_for_each_struct(event, profile->events, profile->event_count) {
		sums[event_at] = 0;
		hwt_for_each_struct(part, event->remainders, event->remainder_count)
			if (part->cause == cause) {
				sums[event_at] = part->value;
				first = HWT_MIN(first, event_at);
			}
	}
	return first;
}

static void add_remainders(struct ranking *ranking, uint64_t *sums)
{
	const struct hwt_profile *profile = ranking->profile;

	hwt_for_each_struct(event, profile->events, profile->event_count)
		hwt_for_each_struct(part, event->remainders, event->remainder_count) {
			char *text hwt_auto_free = need(hwt_format("(%s)", part->cause));

			if (gather_remainder(profile, part->cause, sums) == event_at)
				add_sums(ranking, sums, text);
		}
}

static void choose_rows(struct ranking *ranking, size_t top)
{
	const struct hwt_rows *rows = &ranking->rows;

	for (; ranking->shown < HWT_MIN(top ?: TOP_ROWS, rows->count); ranking->shown++) {
		const struct hwt_row *row = &rows->items[ranking->shown];
		char *name hwt_auto_free = row_name(row, rows->by);
		char *place hwt_auto_free = row_place(row, rows->by);
		double share = 0;

		for (size_t i = 0; i < ranking->profile->event_count; i++)
			share = HWT_MAX(share, row->counts[i].share);
		if (!top && ranking->shown && share < SMALLEST_SHARE)
			break;
		ranking->name_length = HWT_MAX(ranking->name_length, strlen(name));
		ranking->place_room = HWT_MAX(ranking->place_room, strlen(place));
	}
}

static void print_rows(struct ranking *ranking, struct output *out, const struct hwt_result *result)
{
	static const char *const places[] = { "where", "line", "top_line", "top_line", "pid/tid" };
	enum hwt_by by = ranking->rows.by;
	const struct column texts[] = { { hwt_by_name(by == HWT_BY_LINE ? HWT_BY_FUNCTION : by) },
					{ places[by] },
					{ NULL } };
	uint64_t *sums hwt_auto_free = need(calloc(ranking->profile->event_count, sizeof(*sums)));

	columns_begin(&ranking->columns, out, result, &ranking->rows, texts,
		      HWT_MIN(ranking->name_length + 2 + ranking->place_room, TEXT_ROOM));
	ranking->place_room =
		HWT_MIN(ranking->place_room, HWT_MAX(ranking->columns.room / 3, PLACE_ROOM));
	for (size_t i = 0; i < ranking->shown; i++)
		add_row(ranking, i);
	add_rest(ranking, sums);
	add_remainders(ranking, sums);
	columns_end(&ranking->columns, true);
}

/* Clears the totals of functions such as _start, which hand all their work to one other. */
static void drop_wrappers(const struct ranking *ranking, uint64_t *totals)
{
	const struct hwt_rows *rows = &ranking->rows;
	size_t lead = ranking->profile->lead;

	hwt_for_each_struct(stack, ranking->profile->stacks, ranking->profile->stack_count) {
		uint32_t outer =
			stack->caller == HWT_NO_STACK ? HWT_NO_ROW : rows->of_stack[stack->caller];
		uint32_t inner = rows->of_stack[stack_at];
		uint64_t whole, part;

		if (outer == HWT_NO_ROW || inner == HWT_NO_ROW || inner == outer)
			continue;
		whole = rows->items[outer].counts[lead].inclusive;
		part = rows->items[inner].counts[lead].inclusive;
		if (part <= whole && whole - part <= whole / 100 && totals[inner])
			totals[outer] = 0;
	}
}

/* A function that does little itself, and calls much, would never reach the first table. */
static void print_totals(const struct ranking *ranking, struct output *out)
{
	const struct column columns[] = { { "total", COLUMN_RIGHT },
					  { "share", COLUMN_RIGHT },
					  { "function" },
					  { "module" },
					  { NULL } };
	const struct hwt_rows *rows = &ranking->rows;
	size_t lead = ranking->profile->lead, room = out->width ? HWT_MAX(out->width - 38, 20) : 80;
	uint64_t *totals hwt_auto_free = need(calloc(rows->count, sizeof(*totals)));
	uint64_t all = ranking->profile->events[lead].total;
	struct table *table = table_new(out, NULL, columns);

	for (size_t i = 0; i < rows->count; i++)
		totals[i] = rows->items[i].counts[lead].inclusive;
	drop_wrappers(ranking, totals);
	putc('\n', out->file);
	for (size_t i = 0; i < HWT_MIN((out->view ? out->view->top : 0) ?: TOP_TOTALS, rows->count);
	     i++) {
		size_t best = largest_of(totals, rows->count);
		const struct hwt_row *row = &rows->items[best];
		char *name hwt_auto_free = frame_name(&row->where);
		char *short_name hwt_auto_free = shorten_name(name, room);
		char *module hwt_auto_free =
			shorten_name(hwt_base_name(row->where.module) ?: "", 20);

		if (!totals[best])
			break;
		table_row(table);
		add_percentage(table, totals[best], all);
		add_percentage(table, row->counts[lead].value, all);
		table_text(table, short_name);
		table_text(table, module);
		table_style(table, STYLE_DIM);
		totals[best] = 0;
	}
	table_finish(table);
}

/* The first question after "which function" is "what does it do there". */
static void print_top_line(const struct ranking *ranking, struct output *out)
{
	const struct hwt_frame *frame = ranking->rows.items->hottest;
	const struct hwt_profile_source *source =
		frame ? hwt_profile_source(ranking->profile, frame->file) : NULL;
	const char *text = source && !source->cause ? hwt_source_text(source, frame->line) : NULL;
	char *place hwt_auto_free = text ? frame_place(frame) : NULL;
	char *line hwt_auto_free = text ? expand_tabs(text) : NULL;
	char *inlined hwt_auto_free =
		text && frame->inlined ? shorten_name(frame->function ?: HWT_UNKNOWN_NAME, 30) :
					 NULL;

	if (!text)
		return;
	putc('\n', out->file);
	output_padded(out, STYLE_BOLD, place, 0);
	if (inlined) {
		output_text(out, STYLE_PLAIN, " in ");
		output_padded(out, STYLE_BOLD, inlined, 0);
	}
	fputs(":  ", out->file);
	output_padded(out, STYLE_PLAIN, hwt_trim(line), 0);
	putc('\n', out->file);
}

int profile_as_table(struct output *out, const struct hwt_result *result)
{
	struct ranking ranking = { .profile = result->profile,
				   .name_length = strlen("(kernel-hidden)") };
	int err;

	if (!ranking.profile->event_count)
		return 0;
	if (out->view && out->view->annotate)
		return profile_as_listing(out, result);
	err = hwt_profile_group(&ranking.rows, ranking.profile, ranking.profile->by);
	if (err)
		return err;
	choose_rows(&ranking, out->view ? out->view->top : 0);
	err = hwt_rows_add_metrics(ranking.rows.items, ranking.shown, result);
	if (!err) {
		putc('\n', out->file);
		print_rows(&ranking, out, result);
	}
	if (!err && ranking.shown && ranking.rows.by == HWT_BY_FUNCTION &&
	    ranking.profile->has_stacks)
		print_totals(&ranking, out);
	if (!err && ranking.shown && ranking.rows.by <= HWT_BY_LINE)
		print_top_line(&ranking, out);
	hwt_rows_clear(&ranking.rows);
	return err;
}
