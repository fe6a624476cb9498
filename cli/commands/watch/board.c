// SPDX-License-Identifier: MIT
/* The counts and metrics behind `watch`. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "output/point.h"
#include "commands/watch/board.h"

/* A task that has not run keeps its row for this many updates. */
#define ABSENCES_MAX 5

/* Returns column_count for a point that has no column. */
static size_t find_column(const struct board *board, const struct point *point)
{
	char *name hwt_auto_free = printable(point->name);
	size_t i = 0;

	while (i < board->column_count && (board->columns[i].is_metric != point->is_metric ||
					   strcmp(board->columns[i].name, name) != 0))
		i++;
	return i;
}

static void add_columns(struct board *board, const struct hwt_result *total)
{
	struct point point;

	for (size_t i = 0; get_point(&point, &total->figures, i, total->elapsed_ns); i++)
		if (find_column(board, &point) == board->column_count)
			append_item(board->columns, board->column_count,
				    (struct board_column){ printable(point.name),
							   printable(point.unit),
							   point.is_metric });
}

/* A cell that the next interval does not fill stays a gap. */
static void age_row(struct board_row *row, size_t columns)
{
	struct board_cell blank = { .status = HWT_MISSING };

	for (size_t i = 0; i < HISTORY; i++)
		blank.levels[i] = NAN;
	while (row->cell_count < columns)
		append_item(row->cells, row->cell_count, blank);
	for (size_t i = 0; i < columns; i++) {
		memcpy(blank.levels + 1, row->cells[i].levels, (HISTORY - 1) * sizeof(double));
		row->cells[i] = blank;
	}
}

static bool is_for(const struct point *point, const struct board_row *row)
{
	return hwt_same_place(&row->place, point->place) &&
	       hwt_compare_tasks(&row->task, point->task) == 0;
}

/* A task may have another name by now. */
static struct board_row *find_row(struct board *board, const struct point *point)
{
	size_t i = 0;

	while (i < board->row_count && !is_for(point, &board->rows[i]))
		i++;
	if (i == board->row_count) {
		append_item(board->rows, board->row_count, (struct board_row){ *point->place });
		age_row(&board->rows[i], board->column_count);
	}
	if (hwt_task_copy(&board->rows[i].task, point->task))
		need(NULL);
	board->rows[i].updated = board->updates;
	return &board->rows[i];
}

static void free_row(struct board_row *row)
{
	hwt_task_clear(&row->task);
	free(row->cells);
}

/* An interval has no row for a task that did not run in it, or for a cgroup that is gone. */
static void retire_rows(struct board *board)
{
	size_t kept = 0;

	hwt_for_each_struct(row, board->rows, board->row_count) {
		uint64_t absences = hwt_has_task(&row->task) ? board->updates - row->updated : 0;

		for (size_t i = 0; absences && i < board->column_count; i++)
			snprintf(row->cells[i].cause, sizeof(row->cells[i].cause), "did not run");
		if (absences > (row->task.pid ? ABSENCES_MAX : 0))
			free_row(row);
		else
			board->rows[kept++] = *row;
	}
	board->row_count = kept;
}

/* Without a `fixed` row, each point goes to that of its place. */
static void fill(struct board *board, const struct hwt_result *result, struct board_row *fixed)
{
	struct board_row *row = fixed;
	struct point point;

	for (size_t i = 0; get_point(&point, &result->figures, i, result->elapsed_ns); i++) {
		size_t column = find_column(board, &point);
		struct board_cell *cell;

		/* A metric that no place has is in the total's row alone. */
		if (column == board->column_count ||
		    (!fixed && hwt_same_place(point.place, &HWT_NOWHERE) &&
		     !hwt_has_task(point.task)))
			continue;
		if (!fixed && (!row || !is_for(&point, row)))
			row = find_row(board, &point);
		cell = &row->cells[column];
		cell->status = point.status;
		cell->levels[0] = point.status == HWT_MISSING ? NAN : point.level;
		snprintf(cell->cause, sizeof(cell->cause), "%s", point.cause ? point.cause : "");
	}
}

void board_update(struct board *board, const struct hwt_result *total,
		  const struct hwt_result *places)
{
	board->updates++;
	add_columns(board, total);
	age_row(&board->total, board->column_count);
	for (size_t i = 0; i < board->row_count; i++)
		age_row(&board->rows[i], board->column_count);
	fill(board, total, &board->total);
	if (places->per != HWT_PER_TOTAL)
		fill(board, places, NULL);
	retire_rows(board);
	hwt_findings_clear(&board->findings);
	if (hwt_findings_append(&board->findings, &total->findings))
		need(NULL);
}

static double sort_level(const struct board_row *row, const size_t *column)
{
	return column && !isnan(row->cells[*column].levels[0]) ? row->cells[*column].levels[0] :
								 -INFINITY;
}

static int by_level_then_place(const void *left, const void *right, void *column)
{
	const struct board_row *a = left, *b = right;
	double first = sort_level(a, column), second = sort_level(b, column);

	if (first != second)
		return first > second ? -1 : 1;
	return hwt_compare_rows(a, b);
}

void board_sort(struct board *board, size_t column, bool by_level)
{
	if (board->row_count)
		qsort_r(board->rows, board->row_count, sizeof(*board->rows), by_level_then_place,
			by_level ? &column : NULL);
}

void board_clear(struct board *board)
{
	for (size_t i = 0; i < board->column_count; i++) {
		free(board->columns[i].name);
		free(board->columns[i].unit);
	}
	for (size_t i = 0; i < board->row_count; i++)
		free_row(&board->rows[i]);
	free(board->columns);
	free(board->rows);
	free(board->total.cells);
	hwt_findings_clear(&board->findings);
	*board = (struct board){ 0 };
}
