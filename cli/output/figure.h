/* SPDX-License-Identifier: MIT */
/* Counts and metrics as a person reads them. */
#ifndef CLI_OUTPUT_FIGURE_H
#define CLI_OUTPUT_FIGURE_H

#include "output/output.h"

#define PLACE_MAX 64

/* Each member is ready to print. */
struct figure {
	const char *name;
	const char *unit;
	char place[PLACE_MAX];
	char value[HWT_DIGITS_MAX + 16]; /* "-" when missing: never a zero */
	char spread[24];
	char status[96];
	enum style style;
};

/* "cpu 3", "socket 0 core 2", or "" for everywhere. */
void name_place(char name[static PLACE_MAX], const struct hwt_place *place);

void count_figure(struct figure *figure, const struct hwt_count *count);
void metric_figure(struct figure *figure, const struct hwt_metric *metric);

/* Fills `value` and `unit` for another amount of the same event, such as its exclusive part. */
void figure_set_ticks(struct figure *figure, const struct hwt_count *count, uint64_t ticks);

/* Fills `value` with grouped digits, and about four significant ones in a small number. */
void figure_set_number(struct figure *figure, double number);

#endif
