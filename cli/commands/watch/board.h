/* SPDX-License-Identifier: MIT */
/*
 * What `watch` shows: a count or metric in each column, a place or task in each row, and a short
 * history.
 */
#ifndef CLI_WATCH_BOARD_H
#define CLI_WATCH_BOARD_H

#include <hwtally/identity.h>

#include "output/display.h"

#define HISTORY 24

struct board_cell {
	enum hwt_status status;
	char cause[32];
	double levels[HISTORY]; /* the latest first; NAN where there is no value */
};

struct board_column {
	char *name; /* safe to print */
	char *unit;
	bool is_metric;
};

struct board_row {
	struct hwt_place place;
	struct hwt_task task;
	uint64_t updated; /* the last of the board's updates that had it */
	struct board_cell *cells;
	size_t cell_count;
};

/* Zero it to start. */
struct board {
	struct board_column *columns;
	size_t column_count;
	struct board_row total;
	struct board_row *rows;
	size_t row_count;
	struct hwt_findings findings;
	uint64_t updates;
};

/* Takes one interval, summed and by place. */
void board_update(struct board *board, const struct hwt_result *total,
		  const struct hwt_result *places);

/* Orders the rows by place, or by their latest level in a column. */
void board_sort(struct board *board, size_t column, bool by_level);
void board_clear(struct board *board);

#endif
