/* SPDX-License-Identifier: MIT */
/*
 * ncurses, loaded when the screen opens. Linked in the usual way, its two libraries would add a
 * tenth to the start of every command. A name that is not listed here fails to link.
 */
#ifndef CLI_WATCH_LAZY_CURSES_H
#define CLI_WATCH_LAZY_CURSES_H

#include <curses.h>

/* clang-format off */
#define CURSES_NAMES(X)                                                                      \
	X(COLS) X(LINES) X(cbreak) X(curs_set) X(delscreen) X(endwin) X(getcurx) X(init_pair) \
	X(keypad) X(newterm) X(nodelay) X(noecho) X(set_escdelay) X(start_color) X(stdscr)    \
	X(use_default_colors) X(waddnwstr) X(wattrset) X(werase) X(wgetch) X(wmove) X(wrefresh)
/* clang-format on */

#define CURSES_MEMBER(name) __typeof__(name) *name##_at;

extern struct curses {
	CURSES_NAMES(CURSES_MEMBER)
} curses;

int load_curses(void);

#undef getcurx
#undef wattrset
#define COLS (*curses.COLS_at)
#define LINES (*curses.LINES_at)
#define cbreak (*curses.cbreak_at)
#define curs_set (*curses.curs_set_at)
#define delscreen (*curses.delscreen_at)
#define endwin (*curses.endwin_at)
#define getcurx (*curses.getcurx_at)
#define init_pair (*curses.init_pair_at)
#define keypad (*curses.keypad_at)
#define newterm (*curses.newterm_at)
#define nodelay (*curses.nodelay_at)
#define noecho (*curses.noecho_at)
#define set_escdelay (*curses.set_escdelay_at)
#define start_color (*curses.start_color_at)
#define stdscr (*curses.stdscr_at)
#define use_default_colors (*curses.use_default_colors_at)
#define waddnwstr (*curses.waddnwstr_at)
#define wattrset (*curses.wattrset_at)
#define werase (*curses.werase_at)
#define wgetch (*curses.wgetch_at)
#define wmove (*curses.wmove_at)
#define wrefresh (*curses.wrefresh_at)

#endif
