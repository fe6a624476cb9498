// SPDX-License-Identifier: MIT
/* Draws the board. */
#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "commands/watch/lazy_curses.h"
#include "commands/watch/screen.h"

#define HEAD_LINES 3
#define FOOT_LINES 2
#define VALUE_WIDTH 7
#define BAR_WIDTH 12
#define NAME_MAX_WIDTH 24

enum colour {
	PLAIN,
	BAR,
	WARNING,
	BAD
};

/* In eighths. Only a true zero is blank. */
struct glyphs {
	const char *heights[9];
	const char *widths[9];
};

static const struct glyphs blocks = { { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
				      { " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" } };
static const struct glyphs letters = { { " ", "_", ".", ":", "-", "=", "+", "*", "#" },
				       { " ", ".", ".", ":", ":", "|", "|", "#", "#" } };
static const struct glyphs *glyphs;
static SCREEN *screen;

int screen_open(void)
{
	int err = load_curses();

	if (err)
		return err;
	setlocale(LC_CTYPE, "");
	glyphs = strcmp(nl_langinfo(CODESET), "UTF-8") == 0 ? &blocks : &letters;
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		return hwt_fail(-ENOTTY, "no-terminal", "set TERM, or use hwtally stat -I",
				"the terminal's type is not known");
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	set_escdelay(50);
	return 0;
}

void screen_use_colour(void)
{
	start_color();
	use_default_colors();
	init_pair(BAR, COLOR_CYAN, -1);
	init_pair(WARNING, COLOR_YELLOW, -1);
	init_pair(BAD, COLOR_RED, -1);
}

void screen_close(void)
{
	endwin();
	delscreen(screen);
}

/* Prints at the cursor, and never beyond the line's last but one column. */
static void HWT_PRINTF(2, 3) put(attr_t look, const char *format, ...)
{
	int room = HWT_MAX(COLS - 1 - getcurx(stdscr), 0);
	wchar_t wide[512] = { 0 };
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	mbstowcs(wide, text, HWT_ARRAY_SIZE(wide) - 1);
	attrset(look);
	addnwstr(wide, room);
}

static attr_t look_of(enum hwt_status status)
{
	return COLOR_PAIR(status == HWT_COUNTED ? PLAIN : status < HWT_SUSPECT ? WARNING : BAD);
}

/* The mark says what colour alone would hide: ~ is scaled, ! is suspect. */
static void put_value(const struct board_cell *cell, int width)
{
	const char *mark = cell->status == HWT_COUNTED ? "" :
			   cell->status < HWT_SUSPECT  ? "~" :
							 "!";
	const char *prefixes = " kMGTPE";
	double level = cell->levels[0];
	char text[32] = "-";

	for (; fabs(level) >= 999.5 && prefixes[1]; prefixes++)
		level /= 1000;
	/* Three decimals would show a small ratio as zero. */
	if (level != 0 && fabs(level) < 0.001)
		snprintf(text, sizeof(text), "%s%.0e", mark, level);
	else if (!isnan(level))
		snprintf(text, sizeof(text), "%s%.*f%.*s", mark,
			 level == 0 || fabs(level) >= 99.95 ? 0 :
			 fabs(level) >= 9.995		    ? 1 :
			 fabs(level) >= 1		    ? 2 :
							      3,
			 level, *prefixes != ' ', prefixes);
	put(look_of(cell->status), "%*s", width, text);
}

static int eighths(double level, double top, int cells)
{
	return level > 0 && top > 0 ? (int)ceil(fmin(level / top, 1) * 8 * cells) : 0;
}

static void put_bar(const struct board_cell *cell, double top, int width)
{
	int left = eighths(cell->levels[0], top, width);

	if (isnan(cell->levels[0])) {
		put(look_of(HWT_MISSING), "%-*.*s", width, width, cell->cause);
		return;
	}
	for (int i = 0; i < width; i++, left -= 8)
		put(COLOR_PAIR(BAR), "%s", glyphs->widths[HWT_MAX(HWT_MIN(left, 8), 0)]);
}

static void put_height(double level, double top)
{
	if (isnan(level))
		put(A_DIM, "x");
	else
		put(COLOR_PAIR(BAR), "%s", glyphs->heights[eighths(level, top, 1)]);
}

static void put_history(const struct board *board, const struct board_cell *cell, double top)
{
	int length = HWT_MIN(HISTORY, COLS - 2 - getcurx(stdscr));

	put(0, " ");
	for (int i = length - 1; i >= 0; i--)
		if ((uint64_t)i < board->updates)
			put_height(cell->levels[i], top);
		else
			put(0, " ");
}

/* One scale for all rows and their histories, so that they can be compared. */
static double top_of(const struct board_row *rows, size_t count, size_t column)
{
	double top = 0;

	for (size_t i = 0; i < count; i++)
		for (size_t age = 0; age < HISTORY; age++)
			top = fmax(top, rows[i].cells[column].levels[age]);
	return top;
}

static int body_lines(void)
{
	return HWT_MAX(LINES - HEAD_LINES - FOOT_LINES, 1);
}

static void clamp_scroll(struct view *view, size_t lines)
{
	view->scroll = HWT_MAX(HWT_MIN(view->scroll, (int)lines - body_lines()), 0);
}

static int column_width(const struct board *board, size_t column)
{
	int name = (int)strlen(board->columns[column].name);

	return 2 + HWT_MAX(HWT_MIN(name, NAME_MAX_WIDTH), VALUE_WIDTH);
}

/* The most columns around the chosen one that leave room for its bar and some history. */
static void choose_columns(const struct board *board, size_t chosen, int room, size_t *first,
			   size_t *end)
{
	*first = chosen;
	*end = chosen + 1;
	room -= column_width(board, chosen);
	while (*first && column_width(board, *first - 1) <= room)
		room -= column_width(board, --*first);
	while (*end < board->column_count && column_width(board, *end) <= room)
		room -= column_width(board, (*end)++);
}

static int place_width(const struct board *board)
{
	char name[PLACE_MAX];
	int width = 5;

	for (size_t i = 0; i < board->row_count; i++) {
		name_row(name, &board->rows[i].task, &board->rows[i].place);
		width = HWT_MAX(width, (int)strlen(name));
	}
	return HWT_MIN(width, HWT_MAX(COLS / 2, NAME_MAX_WIDTH));
}

static void draw_table(const struct board *board, struct view *view)
{
	double top = top_of(board->rows, board->row_count, view->column);
	int margin = place_width(board);
	char name[PLACE_MAX];
	size_t first, end;

	choose_columns(board, view->column, COLS - margin - BAR_WIDTH - HISTORY / 2 - 4, &first,
		       &end);
	clamp_scroll(view, board->row_count + 1);
	move(HEAD_LINES - 1, margin);
	for (size_t c = first; c < end; c++) {
		put(0, "  ");
		put(c == view->column ? A_REVERSE : A_BOLD, "%*.*s", column_width(board, c) - 2,
		    NAME_MAX_WIDTH, board->columns[c].name);
	}
	for (int line = 0; line < body_lines(); line++) {
		size_t index = (size_t)line + (size_t)view->scroll;
		const struct board_row *row = index ? &board->rows[index - 1] : &board->total;

		if (index > board->row_count || move(HEAD_LINES + line, 0) == ERR)
			break;
		name_row(name, &row->task, &row->place);
		/* The end of a long name is what tells it from its neighbours. */
		put(index ? 0 : A_BOLD, "%s",
		    index ? name + HWT_MAX((int)strlen(name) - margin, 0) : "all");
		move(HEAD_LINES + line, margin);
		for (size_t c = first; c < end; c++)
			put_value(&row->cells[c], column_width(board, c));
		if (!index)
			continue;
		put(0, "  ");
		put_bar(&row->cells[view->column], top, BAR_WIDTH);
		put_history(board, &row->cells[view->column], top);
	}
}

/* "3" for a CPU, "1.12" for a socket's core. */
static int short_name(char name[static PLACE_MAX], const struct hwt_place *place)
{
	int inner = HWT_MAX(place->core, place->box);

	if (place->cpu >= 0 || inner < 0)
		return snprintf(name, PLACE_MAX, "%d",
				place->cpu >= 0 ? place->cpu : place->socket);
	return snprintf(name, PLACE_MAX, "%d.%d", place->socket, inner);
}

/* Gives up the bar, and then the number, until every place fits. Returns the cell's width. */
static int grid_width(size_t places, int label)
{
	const int widths[] = { label + VALUE_WIDTH + BAR_WIDTH + 3, label + VALUE_WIDTH + 3,
			       label + 2 };
	size_t i = 0;

	while (i + 1 < HWT_ARRAY_SIZE(widths) && (size_t)(COLS / widths[i]) * body_lines() < places)
		i++;
	return widths[i];
}

static void put_grid_cell(const struct board_cell *cell, double top, int room)
{
	if (room >= VALUE_WIDTH)
		put_value(cell, VALUE_WIDTH);
	if (room > VALUE_WIDTH + BAR_WIDTH) {
		put(0, " ");
		put_bar(cell, top, BAR_WIDTH);
	} else if (cell->status == HWT_SUSPECT && room < VALUE_WIDTH) {
		put(look_of(HWT_SUSPECT), "!");
	} else {
		put_height(cell->levels[0], top);
	}
}

static void draw_grid(const struct board *board, struct view *view)
{
	double top = top_of(board->rows, board->row_count, view->column);
	struct board_cell scale = { .levels = { top } };
	char name[PLACE_MAX];
	int label = 1, width, across;

	for (size_t i = 0; i < board->row_count; i++)
		label = HWT_MAX(label, short_name(name, &board->rows[i].place));
	width = grid_width(board->row_count, label);
	across = HWT_MAX(COLS / width, 1);
	clamp_scroll(view, (board->row_count + (size_t)across - 1) / (size_t)across);
	move(HEAD_LINES - 1, 0);
	put(A_DIM, "by %s; a full bar is ", hwt_per_name(view->per));
	put_value(&scale, 0);
	for (int i = 0; i < across * body_lines(); i++) {
		size_t index = (size_t)i + (size_t)view->scroll * (size_t)across;

		if (index >= board->row_count ||
		    move(HEAD_LINES + i / across, i % across * width) == ERR)
			break;
		short_name(name, &board->rows[index].place);
		put(A_DIM, "%*s", label, name);
		put_grid_cell(&board->rows[index].cells[view->column], top, width - label);
	}
}

/* The findings as `stat` prints them, folded to the screen. */
static void draw_findings(const struct board *board, struct view *view)
{
	struct output out = { .width = COLS };
	char *text hwt_auto_free = NULL, *rest;
	size_t size, lines = 0;

	out.file = need(open_memstream(&text, &size));
	output_findings(&out, &board->findings);
	fputs(board->findings.count ? "" : "Nothing is amiss.\n", out.file);
	fclose(out.file);
	for (size_t i = 0; i < size; i++)
		lines += text[i] == '\n';
	clamp_scroll(view, lines);
	rest = need(text);
	for (int line = -view->scroll; rest && line < body_lines(); line++) {
		const char *part = strsep(&rest, "\n");

		if (line >= 0 && move(HEAD_LINES + line, 0) != ERR)
			put(*part == ' ' ? 0 : A_BOLD, "%s", part);
	}
}

static void draw_summary(const struct board *board, const struct view *view)
{
	const struct board_column *column = &board->columns[view->column];
	const struct board_cell *cell = &board->total.cells[view->column];

	if (move(1, 0) == ERR)
		return;
	put(A_BOLD, "%s: ", column->name);
	put_value(cell, 0);
	put(0, " %s  ", isnan(cell->levels[0]) ? "" : column->unit);
	put(look_of(cell->status), "%s%s%s ", hwt_status_name(cell->status),
	    *cell->cause ? ": " : "", cell->cause);
	put_history(board, cell, top_of(&board->total, 1, view->column));
}

static void draw_footer(const struct board *board)
{
	const struct hwt_finding *worst = NULL;

	if (LINES < HEAD_LINES + FOOT_LINES + 1)
		return;
	for (size_t i = 0; i < board->findings.count; i++)
		if (!worst || board->findings.items[i]->severity > worst->severity)
			worst = board->findings.items[i];
	move(LINES - 2, 0);
	if (worst)
		put(COLOR_PAIR(worst->severity == HWT_ERROR ? BAD : WARNING),
		    "%s: %s; f shows %zu finding%s", hwt_severity_name(worst->severity),
		    worst->cause, board->findings.count, board->findings.count > 1 ? "s" : "");
	move(LINES - 1, 0);
	put(A_REVERSE, "%-*s", COLS,
	    "q quit  p pause  s sort  v cpu/core/socket  t tasks  g grid  f findings  arrows move");
}

void screen_draw(const struct board *board, struct view *view)
{
	bool crowded = board->row_count >= (size_t)body_lines();

	erase();
	put(A_REVERSE | A_BOLD, "%s", view->paused ? " PAUSED " : "");
	put(0, "%s%s%s", view->paused ? " " : "", view->title, view->sorted ? ", sorted" : "");
	view->gridded = view->layout == LAYOUT_AUTO ? crowded : view->layout == LAYOUT_GRID;
	/* A grid has no room for names. */
	view->gridded &= !board->row_count || !hwt_has_task(&board->rows[0].task);
	if (board->column_count) {
		draw_summary(board, view);
		if (view->findings)
			draw_findings(board, view);
		else if (view->gridded)
			draw_grid(board, view);
		else
			draw_table(board, view);
	}
	draw_footer(board);
	refresh();
}
