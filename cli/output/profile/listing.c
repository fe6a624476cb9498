// SPDX-License-Identifier: MIT
/* A function's source with the counts beside it, from the lines that the profile holds. */
#include <string.h>

#include "output/profile/columns.h"

#define SOURCE_ROOM 60
#define CONTEXT_LINES 4

/* The lines of one function in one file, in order. */
struct listing {
	struct columns columns;
	const struct hwt_profile_source *source;
	struct hwt_rows lines;
	size_t indent; /* that all lines have */
};

static int compare_functions(const struct hwt_frame *a, const struct hwt_frame *b)
{
	return strcmp(a->function ?: "", b->function ?: "")	?:
		       strcmp(a->module ?: "", b->module ?: "") ?:
		       strcmp(a->file ?: "", b->file ?: "");
}

static int compare_lines(const void *left, const void *right)
{
	const struct hwt_frame *a = &((const struct hwt_row *)left)->where;
	const struct hwt_frame *b = &((const struct hwt_row *)right)->where;

	return compare_functions(a, b) ?: (a->line > b->line) - (a->line < b->line);
}

static void add_line(struct listing *listing, const struct hwt_row *row, unsigned int number)
{
	struct table *table = listing->columns.table;
	char *text hwt_auto_free = expand_tabs(hwt_source_text(listing->source, number) ?: "");
	size_t room = listing->columns.room - strlen("10000  "), length = strlen(text);
	char *start = text + HWT_MIN(listing->indent, length);

	if (listing->columns.out->width && strlen(start) > room) {
		room -= strlen("...");
		while (room && (start[room] & 0xc0) == 0x80)
			room--;
		strcpy(start + room, "...");
	}
	columns_add_row(&listing->columns, row);
	if (number)
		table_format(table, "%u", number);
	else
		table_text(table, "?");
	table_style(table, STYLE_DIM);
	table_text(table, start);
	table_style(table, row ? STYLE_PLAIN : STYLE_DIM);
}

static void measure_indent(struct listing *listing, const struct hwt_row *row, unsigned int number)
{
	char *text hwt_auto_free = expand_tabs(hwt_source_text(listing->source, number) ?: "");
	size_t indent = strspn(text, " ");

	if (text[indent])
		listing->indent = HWT_MIN(listing->indent, indent);
}

static void add_gap(struct listing *listing)
{
	columns_add_row(&listing->columns, NULL);
	table_text(listing->columns.table, "...");
	table_style(listing->columns.table, STYLE_DIM);
}

/* Calls `take` for each line with costs, and for the stored lines around it. */
static void walk(struct listing *listing,
		 void (*take)(struct listing *, const struct hwt_row *, unsigned int number))
{
	uint64_t done = 0;

	hwt_for_each_struct(row, listing->lines.items, listing->lines.count) {
		uint64_t line = row->where.line, end = line ? line + CONTEXT_LINES : 0;
		uint64_t number = HWT_MAX(line, done + 1 + CONTEXT_LINES) - CONTEXT_LINES;

		if (row_at + 1 < listing->lines.count && row[1].where.line > line)
			end = HWT_MIN(end, row[1].where.line - 1);
		if (done && number > done + 1 && take == add_line &&
		    hwt_source_text(listing->source, row->where.line))
			add_gap(listing);
		for (number = HWT_MIN(number, line); number <= end; number++)
			if (number == line ||
			    hwt_source_text(listing->source, (unsigned int)number))
				take(listing, number == line ? row : NULL, (unsigned int)number);
		done = end;
	}
}

static void print_heading(struct output *out, const struct hwt_frame *where)
{
	char *name hwt_auto_free = frame_name(where);

	putc('\n', out->file);
	output_padded(out, STYLE_BOLD, name, 0);
	output_text(out, STYLE_DIM, " in ");
	output_padded(out, STYLE_DIM, where->file ?: where->module ?: HWT_UNKNOWN_NAME, 0);
	fputs("\n\n", out->file);
}

static bool lacks_lines(const struct listing *listing)
{
	hwt_for_each_struct(row, listing->lines.items, listing->lines.count)
		if (row->where.line && !hwt_source_text(listing->source, row->where.line))
			return true;
	return false;
}

static void judge_source(const struct listing *listing, struct hwt_findings *findings)
{
	const struct hwt_frame *where = &listing->lines.items->where;
	const struct hwt_profile_source *source = listing->source;
	char *name hwt_auto_free = frame_name(where);
	char *shown hwt_auto_free = printable(where->file ?: name);

	if (!where->file)
		need(hwt_findings_add(
			findings, HWT_WARNING, "no-source",
			"build it with -g, or install its debug package, and profile again",
			"%s has no line numbers, so there is no source to show", shown));
	else if (!source || (!source->cause && lacks_lines(listing)))
		need(hwt_findings_add(
			findings, HWT_WARNING, "no-source", "profile again, without --no-source",
			"the profile lacks lines of %s; it keeps at most those near the "
			"largest counts",
			shown));
	else if (!source->line_count)
		need(hwt_findings_add(
			findings, HWT_WARNING, "no-source",
			"put the source at that path, and profile again",
			"%s was absent, or could not be read as source, when the profile "
			"was made",
			shown));
	else if (source->cause)
		need(hwt_findings_add(
			findings, HWT_WARNING, "source-changed",
			"build the program and profile it again",
			"%s had changed since the program was built, so the counts may "
			"stand beside the wrong lines",
			shown));
	else
		need(hwt_findings_add(findings, HWT_NOTE, "source-stored", NULL,
				      "this is the source as it was when the profile was made; the "
				      "file may have changed since"));
}

static void print_function(struct output *out, const struct hwt_result *result,
			   const struct hwt_rows *lines, bool last, struct hwt_findings *findings)
{
	static const struct column texts[] = { { "line", COLUMN_RIGHT }, { "source" }, { NULL } };
	struct listing listing = {
		.source = hwt_profile_source(result->profile, lines->items->where.file),
		.lines = *lines,
		.indent = SIZE_MAX,
	};

	print_heading(out, &lines->items->where);
	judge_source(&listing, findings);
	columns_begin(&listing.columns, out, result, lines, texts, SOURCE_ROOM);
	walk(&listing, measure_indent);
	walk(&listing, add_line);
	columns_end(&listing.columns, last);
}

/* Moves the wanted function's lines to the front. An exact name wins over a partial one. */
static size_t select_lines(struct hwt_rows *rows, const char *wanted)
{
	size_t count = 0;

	for (int exact = 1; exact >= 0 && !count; exact--)
		hwt_for_each_struct(row, rows->items, rows->count) {
			struct hwt_row chosen = *row;

			if (exact ? !hwt_same(row->where.function, wanted) :
				    !names_function(wanted, &row->where))
				continue;
			*row = rows->items[count];
			rows->items[count++] = chosen;
		}
	qsort(rows->items, count, sizeof(*rows->items), compare_lines);
	return count;
}

int profile_as_listing(struct output *out, const struct hwt_result *result)
{
	struct hwt_findings findings hwt_auto_clear = { 0 };
	struct hwt_rows rows;
	size_t count, end;
	int err = hwt_profile_lines(&rows, result->profile);

	if (err)
		return err;
	count = select_lines(&rows, out->view->annotate);
	err = hwt_rows_add_metrics(rows.items, count, result);
	for (size_t start = 0; !err && start < count; start = end) {
		struct hwt_rows lines = { .by = HWT_BY_LINE, .items = rows.items + start };

		end = start + 1;
		while (end < count &&
		       !compare_functions(&rows.items[end].where, &lines.items->where))
			end++;
		lines.count = end - start;
		print_function(out, result, &lines, end == count, &findings);
	}
	putc('\n', out->file);
	output_findings(out, &findings);
	hwt_rows_clear(&rows);
	return err;
}
