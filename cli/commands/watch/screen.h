/* SPDX-License-Identifier: MIT */
/* The terminal of `watch`. */
#ifndef CLI_WATCH_SCREEN_H
#define CLI_WATCH_SCREEN_H

#include "commands/watch/board.h"

enum layout {
	LAYOUT_AUTO, /* a table if every row fits, else a grid */
	LAYOUT_TABLE,
	LAYOUT_GRID,
};

struct view {
	char *title;
	enum hwt_per per;
	enum layout layout;
	size_t column; /* the one with bars, histories and the order */
	bool sorted;
	bool paused;
	bool findings;
	int scroll;   /* in lines; drawing keeps it in range */
	bool gridded; /* how it was last drawn */
};

int screen_open(void);
void screen_use_colour(void);
void screen_close(void);
void screen_draw(const struct board *board, struct view *view);

#endif
