/* SPDX-License-Identifier: MIT */
/* The columns of numbers that a profile's tables start with, chosen to fit the terminal. */
#ifndef CLI_OUTPUT_PROFILE_COLUMNS_H
#define CLI_OUTPUT_PROFILE_COLUMNS_H

#include "output/profile.h"

struct columns {
	struct output *out;
	const struct hwt_result *result;
	struct table *table;
	struct column *list;
	size_t count;	/* of the columns of numbers */
	size_t *events; /* those that have a column; the leading one is first */
	size_t event_count;
	const char **metrics;
	size_t metric_count;
	bool margins;
	bool totals;
	size_t room;	 /* what is left of the line for texts */
	size_t left_out; /* columns that did not fit */
	bool rough;	 /* a figure has been marked as rough */
};

/*
 * Starts a table for `rows`, whose columns of numbers leave at least `room` for the columns
 * `texts`. The caller fills those cells after each call that starts a row.
 */
void columns_begin(struct columns *columns, struct output *out, const struct hwt_result *result,
		   const struct hwt_rows *rows, const struct column *texts, size_t room);

/* Starts a row with its numbers. NULL leaves them empty. */
void columns_add_row(struct columns *columns, const struct hwt_row *row);

/* The same for a sum, of which there is one for each of the profile's events. */
void columns_add_sums(struct columns *columns, const uint64_t *sums);

/* The same for a row that has only a word or two, next to its texts. */
void columns_add_note(struct columns *columns, const char *text);

/* Prints the table. With `legend`, it then says what the margins and marks mean. */
void columns_end(struct columns *columns, bool legend);

/* Whether any event happened in the row itself, and not only in what it calls. */
bool has_own_cost(const struct hwt_row *row, const struct hwt_profile *profile);

/* "12.3%", or "<0.1%" for a share that would otherwise look like none. */
void add_percentage(struct table *table, uint64_t part, uint64_t whole);

#endif
