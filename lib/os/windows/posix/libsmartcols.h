/* SPDX-License-Identifier: MIT */
/* The part of libsmartcols that aligns a plain table. The library is only for Unix. */
#ifndef HWT_OS_WINDOWS_LIBSMARTCOLS_H
#define HWT_OS_WINDOWS_LIBSMARTCOLS_H

#include <stddef.h>

#define SCOLS_FL_RIGHT 1
#define SCOLS_FL_HIDDEN 2
#define SCOLS_ITER_FORWARD 0

struct libscols_table;
struct libscols_column;
struct libscols_line;
struct libscols_cell;
struct libscols_iter;

struct libscols_table *scols_new_table(void);
void scols_unref_table(struct libscols_table *table);
void scols_table_set_column_separator(struct libscols_table *table, const char *separator);
void scols_table_enable_noheadings(struct libscols_table *table, int enable);
int scols_table_is_empty(const struct libscols_table *table);
int scols_print_table_to_string(struct libscols_table *table, char **text);

/* A cell has a colour only where colours are wanted, and the terminal's width plays no part. */
#define scols_table_enable_colors(table, enable) ((void)0)
#define scols_table_set_termforce(table, force) ((void)0)

/* All columns come before the first line. */
struct libscols_column *scols_table_new_column(struct libscols_table *table, const char *heading,
					       double width, int flags);
size_t scols_table_get_ncols(const struct libscols_table *table);
struct libscols_column *scols_table_get_column(struct libscols_table *table, size_t index);
void scols_column_set_flags(struct libscols_column *column, int flags);
int scols_column_is_hidden(const struct libscols_column *column);
size_t scols_column_get_width(const struct libscols_column *column);

struct libscols_line *scols_table_new_line(struct libscols_table *table, void *parent);
int scols_line_set_data(struct libscols_line *line, size_t column, const char *text);
struct libscols_cell *scols_line_get_cell(struct libscols_line *line, size_t column);
const char *scols_cell_get_data(const struct libscols_cell *cell);
void scols_cell_set_color(struct libscols_cell *cell, const char *sequence);

struct libscols_iter *scols_new_iter(int direction);
int scols_table_next_line(struct libscols_table *table, struct libscols_iter *iter,
			  struct libscols_line **line);
void scols_free_iter(struct libscols_iter *iter);

#endif
