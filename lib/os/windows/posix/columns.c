// SPDX-License-Identifier: MIT
/* Aligned tables, as libsmartcols prints them. */
#include <libsmartcols.h>

#include <hwtally/util.h>

struct libscols_cell {
	char *text; /* with what cannot be printed escaped, or NULL */
	size_t width;
	const char *colour;
};

struct libscols_column {
	struct libscols_cell heading;
	int flags;
	size_t width;
};

struct libscols_line {
	size_t count;
	struct libscols_cell cells[];
};

struct libscols_table {
	struct libscols_column *columns;
	size_t column_count;
	struct libscols_line **lines;
	size_t line_count;
	const char *separator;
	bool without_headings;
};

struct libscols_iter {
	size_t next;
};

/* Combining accents take no room, and East Asian characters and emoji take two columns. */
static size_t width_of(const char *character, size_t length)
{
	static const struct {
		uint32_t first, last, width;
	} ranges[] = {
		{ 0x300, 0x36f, 0 },   { 0x1100, 0x115f, 2 },	{ 0x200b, 0x200f, 0 },
		{ 0x2e80, 0xa4cf, 2 }, { 0xac00, 0xd7a3, 2 },	{ 0xf900, 0xfaff, 2 },
		{ 0xff01, 0xff60, 2 }, { 0x1f300, 0x1faff, 2 }, { 0x20000, 0x3fffd, 2 },
	};
	uint32_t code = (uint32_t)*character & 0xffu >> (length + 1);

	for (size_t i = 1; i < length; i++)
		code = code << 6 | (character[i] & 0x3f);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(ranges); i++)
		if (code >= ranges[i].first && code <= ranges[i].last)
			return ranges[i].width;
	return 1;
}

static bool is_control(const unsigned char *at)
{
	return *at < ' ' || *at == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0);
}

static int set_text(struct libscols_cell *cell, const char *text)
{
	const size_t escaped = strlen("\\x00");
	char *end = cell->text = calloc(strlen(text) + 1, escaped);

	while (end && *text) {
		size_t length = hwt_utf8_length(text);

		if (!length || is_control((const void *)text) || strncmp(text, "\\x", 2) == 0) {
			end += sprintf(end, "\\x%02x", (unsigned char)*text++);
			cell->width += escaped;
		} else {
			end = mempcpy(end, text, length);
			cell->width += width_of(text, length);
			text += length;
		}
	}
	return end ? 0 : -ENOMEM;
}

struct libscols_table *scols_new_table(void)
{
	return calloc(1, sizeof(struct libscols_table));
}

void scols_unref_table(struct libscols_table *table)
{
	hwt_for_each(line, table->lines, table->line_count) {
		hwt_for_each_struct(cell, line->cells, line->count)
			free(cell->text);
		free(line);
	}
	hwt_for_each_struct(column, table->columns, table->column_count)
		free(column->heading.text);
	free(table->lines);
	free(table->columns);
	free(table);
}

void scols_table_set_column_separator(struct libscols_table *table, const char *separator)
{
	table->separator = separator;
}

void scols_table_enable_noheadings(struct libscols_table *table, int enable)
{
	table->without_headings = enable;
}

int scols_table_is_empty(const struct libscols_table *table)
{
	return !table->line_count;
}

struct libscols_column *scols_table_new_column(struct libscols_table *table, const char *heading,
					       double width, int flags)
{
	struct libscols_column column = { .flags = flags };

	if (set_text(&column.heading, heading) ||
	    hwt_append(table->columns, table->column_count, column)) {
		free(column.heading.text);
		return NULL;
	}
	return &table->columns[table->column_count - 1];
}

size_t scols_table_get_ncols(const struct libscols_table *table)
{
	return table->column_count;
}

struct libscols_column *scols_table_get_column(struct libscols_table *table, size_t index)
{
	return &table->columns[index];
}

void scols_column_set_flags(struct libscols_column *column, int flags)
{
	column->flags = flags;
}

int scols_column_is_hidden(const struct libscols_column *column)
{
	return column->flags & SCOLS_FL_HIDDEN;
}

size_t scols_column_get_width(const struct libscols_column *column)
{
	return column->width;
}

struct libscols_line *scols_table_new_line(struct libscols_table *table, void *parent)
{
	struct libscols_line *line =
		calloc(1, sizeof(*line) + table->column_count * sizeof(line->cells[0]));

	if (hwt_append_owned(table->lines, table->line_count, line))
		return NULL;
	line->count = table->column_count;
	return line;
}

int scols_line_set_data(struct libscols_line *line, size_t column, const char *text)
{
	return column < line->count ? set_text(&line->cells[column], text) : -EINVAL;
}

struct libscols_cell *scols_line_get_cell(struct libscols_line *line, size_t column)
{
	return column < line->count ? &line->cells[column] : NULL;
}

const char *scols_cell_get_data(const struct libscols_cell *cell)
{
	return cell->text;
}

void scols_cell_set_color(struct libscols_cell *cell, const char *sequence)
{
	if (cell)
		cell->colour = sequence;
}

struct libscols_iter *scols_new_iter(int direction)
{
	return calloc(1, sizeof(struct libscols_iter));
}

int scols_table_next_line(struct libscols_table *table, struct libscols_iter *iter,
			  struct libscols_line **line)
{
	if (iter->next == table->line_count)
		return 1;
	*line = table->lines[iter->next++];
	return 0;
}

void scols_free_iter(struct libscols_iter *iter)
{
	free(iter);
}

/* A line of NULL is the headings. */
static void print_line(FILE *out, const struct libscols_table *table,
		       const struct libscols_line *line)
{
	const char *separator = "";

	hwt_for_each_struct(column, table->columns, table->column_count) {
		const struct libscols_cell *cell =
			line ? &line->cells[column_at] : &column->heading;
		int padding = (int)(column->width - cell->width);
		bool right = column->flags & SCOLS_FL_RIGHT, coloured = cell->colour && cell->width;

		if (scols_column_is_hidden(column))
			continue;
		fprintf(out, "%s%*s%s%s%s%*s", separator, right ? padding : 0, "",
			coloured ? cell->colour : "", cell->text ?: "", coloured ? "\033[0m" : "",
			right ? 0 : padding, "");
		separator = table->separator;
	}
}

int scols_print_table_to_string(struct libscols_table *table, char **text)
{
	size_t length;
	FILE *out = open_memstream(text, &length);

	if (!out)
		return -ENOMEM;
	hwt_for_each_struct(column, table->columns, table->column_count) {
		column->width = table->without_headings ? 0 : column->heading.width;
		hwt_for_each(line, table->lines, table->line_count)
			column->width = HWT_MAX(column->width, line->cells[column_at].width);
	}
	if (!table->without_headings)
		print_line(out, table, NULL);
	hwt_for_each(line, table->lines, table->line_count) {
		if (line_at || !table->without_headings)
			putc('\n', out);
		print_line(out, table, line);
	}
	return fclose(out) ? -ENOMEM : 0;
}
