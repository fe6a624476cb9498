/* SPDX-License-Identifier: MIT */
/* Counts and metrics as a person reads them. */
#ifndef CLI_OUTPUT_DISPLAY_H
#define CLI_OUTPUT_DISPLAY_H

#include "output/output.h"

#define PLACE_MAX 256

/* Each member is ready to print. */
struct display {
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

/* The same after its task: "nginx 812", "worker 812/815" or "system.slice/a.service cpu 3". */
void name_row(char name[static PLACE_MAX], const struct hwt_task *task,
	      const struct hwt_place *place);

void display_count(struct display *display, const struct hwt_count *count);
void display_metric(struct display *display, const struct hwt_metric *metric);

/* Fills `value` and `unit` for another amount of the same event, such as its exclusive part. */
void display_set_ticks(struct display *display, const struct hwt_count *count, uint64_t ticks);

/* Fills `value` with grouped digits, and about four significant ones in a small number. */
void display_set_number(struct display *display, double number);

#endif
