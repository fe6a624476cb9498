// SPDX-License-Identifier: MIT
/* hwtally watch: events and metrics by CPU, core or socket, live. */
#include <curses.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/measure.h"
#include "commands/watch/screen.h"

#define ESCAPE 27

/* The first counts come this soon, so that the screen is not blank for a whole interval. */
#define FIRST_LOOK_NS 200000000

static const struct option options[] = {
	EVENT_OPTIONS,
	TARGET_OPTIONS,
	{ "interval", required_argument, NULL, 'I' },
	{ NULL },
};

struct watch {
	struct measure measure;
	struct hwt_measurement *measurement;
	struct hwt_result *total; /* the last interval, or NULL before the first */
	uint64_t deadline_ns;
	struct board board;
	struct view view;
	uint64_t period_ms;
	int wake_fd; /* readable when there is a key or a signal */
	bool done;
};

static int update_board(struct watch *watch)
{
	char *target hwt_auto_free = printable(watch->total->target ?: "");
	struct hwt_result *places;
	int err = hwt_measurement_reread(watch->measurement, watch->view.per, &places);

	if (err)
		return err;
	free(watch->view.title);
	watch->view.title =
		need(hwt_format("hwtally watch: %s, through %s, every %g s", target,
				watch->total->backend, (double)watch->period_ms / 1000));
	board_update(&watch->board, watch->total, places);
	hwt_result_free(places);
	return 0;
}

static int next_breakdown(struct watch *watch)
{
	struct view *view = &watch->view;

	view->per = view->per >= HWT_PER_SOCKET ? HWT_PER_CPU : view->per + 1;
	board_clear(&watch->board);
	return watch->total ? update_board(watch) : 0;
}

static void move_around(struct view *view, int key, size_t columns)
{
	if ((key == KEY_RIGHT || key == 'l' || key == '\t') && columns)
		view->column = (view->column + 1) % columns;
	else if ((key == KEY_LEFT || key == 'h') && columns)
		view->column = (view->column + columns - 1) % columns;
	else if (key == KEY_DOWN || key == 'j' || key == KEY_NPAGE)
		view->scroll += key == KEY_NPAGE ? LINES / 2 : 1;
	else if (key == KEY_UP || key == 'k' || key == KEY_PPAGE)
		view->scroll -= key == KEY_PPAGE ? LINES / 2 : 1;
	else if (key == KEY_HOME || key == KEY_END)
		view->scroll = key == KEY_END ? HWT_MAX_CPUS : 0;
}

static int take_key(struct watch *watch, int key)
{
	struct view *view = &watch->view;

	switch (key) {
	case 'q':
	case 'Q':
		watch->done = true;
		break;
	case 'p':
	case ' ':
		view->paused = !view->paused;
		break;
	case 's':
		view->sorted = !view->sorted;
		break;
	case 'g':
		view->layout = view->gridded ? LAYOUT_TABLE : LAYOUT_GRID;
		break;
	case 'f':
	case ESCAPE:
		view->findings = key == 'f' && !view->findings;
		view->scroll = 0;
		break;
	case 'v':
		return next_breakdown(watch);
	default:
		move_around(view, key, watch->board.column_count);
	}
	return 0;
}

static int take_input(struct watch *watch)
{
	int key, err = 0;

	watch->done = signals_take(&watch->measure.signals, 0) || hwt_terminal_is_gone();
	while (!err && !watch->done && (key = getch()) != ERR)
		err = take_key(watch, key);
	return err;
}

/* A pause freezes the screen alone: the counters are still read, so the next counts are fresh. */
static int step(struct watch *watch)
{
	int err = hwt_measurement_wait(watch->measurement, watch->deadline_ns, watch->wake_fd);

	if (err < 0)
		return err == -EINTR ? take_input(watch) : err;
	watch->deadline_ns = hwt_now_ns() + watch->period_ms * 1000000;
	hwt_result_free(watch->total);
	err = hwt_measurement_read(watch->measurement, &watch->total);
	return err || watch->view.paused ? err : update_board(watch);
}

static int show(struct watch *watch, bool colour)
{
	int err = screen_open();

	if (err)
		return err;
	if (colour)
		screen_use_colour();
	watch->deadline_ns = hwt_now_ns() + HWT_MIN(watch->period_ms * 1000000, FIRST_LOOK_NS);
	while (!err && !watch->done) {
		if (watch->view.column >= watch->board.column_count)
			watch->view.column = 0;
		board_sort(&watch->board, watch->view.column, watch->view.sorted);
		screen_draw(&watch->board, &watch->view);
		err = step(watch);
	}
	screen_close();
	return err;
}

static int count_and_show(struct watch *watch, bool colour)
{
	int err;

	watch->wake_fd = hwt_either_fd(watch->measure.signals.fd, STDIN_FILENO);
	if (watch->wake_fd < 0)
		return watch->wake_fd;
	err = hwt_measurement_open(&watch->measurement, &watch->measure.options);
	if (!err)
		err = hwt_measurement_start(watch->measurement) ?: show(watch, colour);
	hwt_result_free(watch->total);
	hwt_close_fd(watch->wake_fd);
	return err;
}

static void read_options(struct watch *watch, struct call *call)
{
	struct hwt_measurement_options *asked = &watch->measure.options;
	int option;

	while ((option = next_option(call)) != -1) {
		if (option == 'I')
			watch->period_ms = time_argument(call, "-I", 10, 3600000) / 1000000;
		else
			measure_option(&watch->measure, call, option);
	}
	if (call->argc)
		usage_error(
			call,
			"watch shows whole CPUs, and cannot run '%s'; for a command, use stat -I",
			call->argv[0]);
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		usage_error(call,
			    "watch needs a terminal; for a file or a pipe, use stat -a -A -I 1000");
	if (!measure_has_target(&watch->measure))
		asked->flags |= HWT_ALL_CPUS;
	watch->view.per = asked->per;
	asked->per = HWT_PER_TOTAL;
}

static int run(struct call *call)
{
	struct watch watch = { .period_ms = 1000, .measure.options.per = HWT_PER_CPU };
	int err, received, status;

	read_options(&watch, call);
	watch.view.title = need(hwt_format("hwtally watch: counting"));
	err = measure_prepare(&watch.measure, call);
	if (!err)
		err = count_and_show(&watch, call->out.colour);
	received = watch.measure.signals.received;
	status = received && received != SIGINT ? EXIT_BY_SIGNAL(received) : EXIT_SUCCESS;
	if (err)
		status = fail(call);
	measure_close(watch.measurement, false);
	free(watch.view.title);
	board_clear(&watch.board);
	measure_clear(&watch.measure);
	return status;
}

const struct command command_watch = {
	.name = "watch",
	.summary = "a live view of events and metrics by CPU, core or socket",
	.help = "usage: hwtally watch [OPTIONS]\n\n"
		"Shows events per second and metrics for each CPU, until you press "
		"q.\n\n" EVENT_HELP TARGET_HELP
		"  -I, --interval MS    the time between updates (1000)\n",
	.takes = TAKES_CATALOG,
	.short_options = EVENT_LETTERS TARGET_LETTERS "I:",
	.options = options,
	.uses_devices = true,
	.run = run,
};
