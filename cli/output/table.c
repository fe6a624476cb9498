// SPDX-License-Identifier: MIT
/* Tables, aligned by libsmartcols or written as CSV or JSON. */
#include <ctype.h>
#include <libsmartcols.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/json.h>
#include <hwtally/util.h>

#include "output/formats.h"

#define SEPARATOR "  "

/* A last column with less room than this goes below its row, where it gets the second. */
#define NARROW 24
#define WIDE 56

struct table {
	struct output *out;
	bool folds_last; /* at blanks, which libsmartcols cannot do */
	const struct column *column_list;
	size_t columns;	     /* without hidden ones at the end */
	unsigned int hiding; /* the flags that hide a column in this format */
	size_t filled;	     /* cells of the current row */
	bool in_row;
	struct libscols_table *aligned; /* NULL for CSV and JSON */
	struct libscols_line *line;
	struct json_object *array, *object; /* NULL except for JSON */
};

static bool is_number(const char *text)
{
	char *end;

	hwt_strtod(text, &end);
	return end != text && !*end;
}

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text. */
static bool looks_like_formula(const char *text)
{
	char first = text[strspn(text, " ")];

	return first && strchr("=+-@\t\r\n", first) && !is_number(text);
}

static void csv_cell(FILE *file, const char *text)
{
	/* CSV is often read on a terminal too. */
	char *shown hwt_auto_free = is_plain(text) ? NULL : escape_controls(text, "\t\r\n");
	bool quoted = strpbrk(text, ",;\"\t\r\n") != NULL;

	if (quoted)
		putc_unlocked('"', file);
	if (looks_like_formula(text))
		putc_unlocked('\'', file);
	for (const char *at = shown ? shown : text; *at; at++) {
		if (*at == '"')
			putc_unlocked('"', file);
		putc_unlocked(*at, file);
	}
	if (quoted)
		putc_unlocked('"', file);
}

static void start_aligned(struct table *table, const struct column *columns)
{
	struct output *out = table->out;

	table->aligned = need(scols_new_table());
	table->folds_last = out->width && columns[table->columns - 1].flags & COLUMN_WRAP;
	for (size_t i = 0; i < table->columns; i++) {
		char *heading hwt_auto_free = need(strdup(columns[i].heading));
		int flags = columns[i].flags & COLUMN_RIGHT ? SCOLS_FL_RIGHT : 0;

		for (char *c = heading; *c; c++)
			*c = (char)(*c == '_' ? ' ' : toupper((unsigned char)*c));
		need(scols_table_new_column(table->aligned, heading, 0, flags));
	}
	scols_table_set_column_separator(table->aligned, SEPARATOR);
	scols_table_enable_colors(table->aligned, out->colour);
	scols_table_set_termforce(table->aligned, SCOLS_TERMFORCE_NEVER);
}

struct table *table_new(struct output *out, const char *key, const struct column *columns)
{
	struct table *table = need(calloc(1, sizeof(*table)));

	table->out = out;
	table->column_list = columns;
	table->hiding = COLUMN_HIDDEN | (out->format == FORMAT_JSON ? 0 : COLUMN_JSON);
	for (size_t i = 0; columns[i].heading; i++)
		if (!(columns[i].flags & table->hiding))
			table->columns = i + 1;
	if (out->format == FORMAT_JSON) {
		table->array = need(hwt_json_put_array(output_document(out), key));
	} else if (out->format == FORMAT_TABLE) {
		start_aligned(table, columns);
	} else if (!out->started) {
		table_row(table);
		for (size_t i = 0; i < table->columns; i++)
			table_text(table, columns[i].heading);
	}
	return table;
}

void table_hide_headings(struct table *table)
{
	if (table->aligned)
		scols_table_enable_noheadings(table->aligned, 1);
}

static void end_csv_row(struct table *table)
{
	if (!table->in_row)
		return;
	for (; table->filled < table->columns; table->filled++)
		if (table->filled && !(table->column_list[table->filled].flags & table->hiding))
			putc_unlocked(',', table->out->file);
	putc('\n', table->out->file);
}

void table_row(struct table *table)
{
	if (table->aligned)
		table->line = need(scols_table_new_line(table->aligned, NULL));
	else if (table->array)
		table->object = hwt_json_put_object(table->array, NULL);
	else
		end_csv_row(table);
	table->in_row = true;
	table->filled = 0;
}

/* Loading a locale costs time and memory, and only the width of other scripts needs one. */
static void prepare_for(const char *text)
{
	static bool loaded;

	for (; !loaded && *text; text++) {
		if (!isascii(*text)) {
			setlocale(LC_CTYPE, "C.UTF-8");
			loaded = true;
		}
	}
}

void table_text(struct table *table, const char *text)
{
	size_t column = table->filled++;
	const struct column *kind = &table->column_list[column];

	if (kind->flags & table->hiding)
		return;
	if (table->array) {
		if (text || !(kind->flags & COLUMN_OPTIONAL))
			hwt_json_put_string(table->object, kind->heading, text);
	} else if (!table->aligned) {
		if (column)
			putc_unlocked(',', table->out->file);
		if (text)
			csv_cell(table->out->file, text);
	} else if (text) {
		/* libsmartcols escapes what cannot be printed. */
		prepare_for(text);
		if (scols_line_set_data(table->line, column, text))
			need(NULL);
	}
}

void table_format(struct table *table, const char *format, ...)
{
	va_list args;
	char *text hwt_auto_free = NULL;

	va_start(args, format);
	text = need(hwt_vformat(format, args));
	va_end(args);
	table_text(table, text);
}

void table_number(struct table *table, uint64_t number)
{
	const struct column *kind = &table->column_list[table->filled];
	char digits[HWT_DIGITS_MAX];

	if (table->aligned || kind->flags & table->hiding) {
		table_text(table, group_digits(digits, number));
	} else if (table->array) {
		hwt_json_put_u64(table->object, kind->heading, number);
		table->filled++;
	} else {
		table_text(table, NULL);
		fputs_unlocked(hwt_spell_number(digits, number, false), table->out->file);
	}
}

void table_index(struct table *table, int number)
{
	if (table->array)
		table_number(table, (uint64_t)number);
	else
		table_format(table, "%d", number);
}

void table_hex(struct table *table, uint64_t number, bool known)
{
	if (known)
		table_format(table, "0x%" PRIx64, number);
	else
		table_text(table, NULL);
}

void table_cpus(struct table *table, const struct hwt_cpuset *cpus)
{
	char *list hwt_auto_free = need(hwt_cpuset_format(cpus));

	table_text(table, list);
}

void table_add_texts(struct table *table, const char *const *texts, size_t count)
{
	table_row(table);
	for (size_t i = 0; i < count; i++)
		table_text(table, texts[i]);
}

void table_style(struct table *table, enum style style)
{
	const char *sequence = style_sequence(table->out, style);

	if (table->aligned && sequence)
		scols_cell_set_color(scols_line_get_cell(table->line, table->filled - 1), sequence);
}

/* A column with nothing in it is noise for a person. */
static void hide_empty_columns(struct libscols_table *aligned)
{
	for (size_t c = 0; c < scols_table_get_ncols(aligned); c++) {
		struct libscols_column *column = scols_table_get_column(aligned, c);
		struct libscols_iter *lines = need(scols_new_iter(SCOLS_ITER_FORWARD));
		struct libscols_line *line;
		const char *text = NULL;

		while (!(text && *text) && scols_table_next_line(aligned, lines, &line) == 0)
			text = scols_cell_get_data(scols_line_get_cell(line, c));
		if (!(text && *text))
			scols_column_set_flags(column, SCOLS_FL_HIDDEN);
		scols_free_iter(lines);
	}
}

/* Where the last column begins, once the table has been laid out. */
static int last_margin(struct libscols_table *aligned)
{
	size_t margin = 0;

	for (size_t c = 0; c + 1 < scols_table_get_ncols(aligned); c++) {
		struct libscols_column *column = scols_table_get_column(aligned, c);

		if (!scols_column_is_hidden(column))
			margin += scols_column_get_width(column) + strlen(SEPARATOR);
	}
	return (int)margin;
}

/* Steps over so many characters, and the colours among and after them. */
static const char *skip_characters(const char *line, int count)
{
	for (bool colour = false; *line && (count || colour || *line == '\033'); line++) {
		if (colour || *line == '\033')
			colour = *line != 'm';
		else
			count -= (line[1] & 0xc0) != 0x80;
	}
	return line;
}

static int trimmed_length(const char *line, size_t length)
{
	while (length && line[length - 1] == ' ')
		length--;
	return (int)length;
}

static void print_folded(struct output *out, const char *line, int margin)
{
	const char *text = skip_characters(line, margin);
	size_t head = (size_t)(text - line);
	int indent = 0;

	if (out->width - margin < NARROW) {
		fprintf(out->file, "%.*s\n", trimmed_length(line, head), line);
		indent = margin = HWT_MAX(out->width - WIDE, 2);
	} else {
		fwrite(line, 1, head, out->file);
	}
	do {
		int length = line_length(text, out->width - margin);

		if (length || !indent)
			fprintf(out->file, "%*s%.*s\n", indent, "", length, text);
		text += length + (text[length] != '\0');
		indent = margin;
	} while (*text);
}

/* libsmartcols pads each line to the full width, which makes short lines wrap on a terminal. */
static void print_trimmed(const struct table *table)
{
	char *text hwt_auto_free = NULL, *rest, *line;

	if (scols_table_is_empty(table->aligned))
		return;
	scols_print_table_to_string(table->aligned, &text);
	for (rest = need(text); (line = strsep(&rest, "\n"));) {
		line[trimmed_length(line, strlen(line))] = '\0';
		if (table->folds_last && *skip_characters(line, table->out->width))
			print_folded(table->out, line, last_margin(table->aligned));
		else
			fprintf(table->out->file, "%s\n", line);
	}
}

void table_finish(struct table *table)
{
	if (table->aligned) {
		hide_empty_columns(table->aligned);
		print_trimmed(table);
		scols_unref_table(table->aligned);
	} else if (!table->array) {
		end_csv_row(table);
	}
	free(table);
}
