/* SPDX-License-Identifier: MIT */
/* A comparison's rows and functions as a person reads them, in the terminal or in Markdown. */
#ifndef CLI_COMPARE_CELLS_H
#define CLI_COMPARE_CELLS_H

#include "commands/compare/compare.h"

#define CELL_MAX 96

/* How many of a breakdown's functions a person is shown. */
#define FUNCTIONS_SHOWN 10

/* Each member is ready to print, and may be empty. */
struct cells {
	char values[SIDES][CELL_MAX];
	const char *unit;
	char change[CELL_MAX];
	char interval[CELL_MAX];
	char verdict[CELL_MAX];
	char limit[CELL_MAX];
	char share[CELL_MAX]; /* a function's change, as a share of A's total */
	enum style style;
};

void row_cells(struct cells *cells, const struct row *row, char letter);
void function_cells(struct cells *cells, const struct breakdown *breakdown,
		    const struct function *function);

/* "Functions in which instructions changed" and its like; to be freed. */
char *breakdown_title(const struct comparison *comparison, const struct breakdown *breakdown);

/* A function's file without its folder, or else its module; or NULL. */
const char *function_place(const struct function *function);

/* Enough decimals of a percentage that a change is never shown as zero. */
int decimals_for(double fraction);

/* "10 runs" or "3 cases"; to be freed. */
char *operand_size(const struct operand *operand);

/* "All limits hold" and its like, or NULL if there is no gate and nothing has failed. */
const char *report_headline(const struct report *report);

/* The words that programs get. */
const char *kind_word(enum kind kind);
const char *verdict_word(enum verdict verdict);
const char *outcome_word(enum outcome outcome); /* NULL without a limit */

/* Of a side that lacks the row, these are "missing" and NAN. */
enum hwt_status values_status(const struct values *values);
double values_mean(const struct values *values);
enum hwt_status row_status(const struct row *row);

/* As a fraction of A's total. */
double function_share(const struct breakdown *breakdown, const struct function *function);

#endif
