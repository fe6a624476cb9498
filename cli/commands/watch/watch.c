// SPDX-License-Identifier: MIT
/* hwtally watch: events and metrics by CPU, task or cgroup, live. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/measure.h"
#include "commands/watch/lazy_curses.h"
#include "commands/watch/screen.h"

#define ESCAPE 27

/* The first counts come this soon, so that the screen is not blank for a whole interval. */
#define FIRST_LOOK_NS 200000000

#define RENEW_NS (600ULL * HWT_NS_PER_SECOND)

static const struct option options[] = {
	EVENT_OPTIONS,
	TARGET_OPTIONS,
	{ "interval", required_argument, NULL, 'I' },
	{ NULL },
};

struct watch {
	struct measure measure;
	struct hwt_measurement *measurement;
	struct hwt_findings refusal; /* why the last new measurement failed */
	uint64_t started_ns;
	bool has_read; /* the measurement has an interval */
	uint64_t deadline_ns;
	struct board board;
	struct view view;
	uint64_t period_ms;
	bool per_given;
	int wake_fd; /* readable when there is a key or a signal */
	bool ended;  /* the processes have */
	bool done;
};

static int update_board(struct watch *watch)
{
	struct hwt_result *total = NULL, *places = NULL;
	int err = hwt_measurement_reread(watch->measurement, HWT_PER_TOTAL, &total) ?:
			  hwt_measurement_reread(watch->measurement, watch->view.per, &places);

	if (!err)
		err = hwt_findings_append(&total->findings, &watch->refusal);
	if (!err) {
		char *target hwt_auto_free = printable(total->target ?: "");

		free(watch->view.title);
		watch->view.title =
			need(hwt_format("hwtally watch: %s, through %s, every %g s", target,
					total->backend, (double)watch->period_ms / 1000));
		board_update(&watch->board, total, places);
	}
	hwt_result_free(total);
	hwt_result_free(places);
	return err;
}

static void look_soon(struct watch *watch)
{
	watch->has_read = false;
	watch->deadline_ns = hwt_now_ns() + HWT_MIN(watch->period_ms * 1000000, FIRST_LOOK_NS);
}

/* Starts counting anew, for this breakdown. After a failure the old measurement goes on. */
static int start(struct watch *watch, enum hwt_per per)
{
	struct hwt_measurement_options asked = watch->measure.options;
	struct hwt_measurement *fresh;
	int err;

	if (hwt_per_is_task(per) || per == HWT_PER_CGROUP || hwt_names_tasks(&asked))
		asked.per = per;
	err = hwt_measurement_open(&fresh, &asked) ?: hwt_measurement_start(fresh);
	if (err && watch->measurement) {
		hwt_findings_clear(&watch->refusal);
		need(hwt_findings_add_error(&watch->refusal, HWT_ERROR));
	}
	measure_close(err ? fresh : watch->measurement, false);
	watch->started_ns = hwt_now_ns();
	if (err)
		return err;
	hwt_findings_clear(&watch->refusal);
	watch->measurement = fresh;
	look_soon(watch);
	return 0;
}

/* Telling tasks apart has a cost, so it is done only while they are shown. */
static int show_by(struct watch *watch, enum hwt_per per)
{
	struct view *view = &watch->view;
	bool by_task = hwt_per_is_task(per);

	if ((by_task != hwt_per_is_task(view->per) || per == HWT_PER_CGROUP) && start(watch, per))
		return 0;
	view->per = per;
	view->sorted |= by_task;
	board_clear(&watch->board);
	return watch->has_read ? update_board(watch) : 0;
}

static enum hwt_per next_by_task(const struct watch *watch)
{
	if (watch->view.per == HWT_PER_PROCESS)
		return HWT_PER_THREAD;
	if (watch->view.per == HWT_PER_THREAD && hwt_names_cgroups(&watch->measure.options))
		return HWT_PER_CGROUP;
	return HWT_PER_PROCESS;
}

static enum hwt_per next_by_place(const struct watch *watch)
{
	if (hwt_names_tasks(&watch->measure.options))
		return next_by_task(watch);
	return watch->view.per >= HWT_PER_SOCKET ? HWT_PER_CPU : watch->view.per + 1;
}

/*
 * A measurement keeps every task and cgroup that it has met, so it is renewed now and then. One
 * cgroup that was made again under its name needs a new one too.
 */
static bool is_stale(const struct watch *watch, const struct hwt_result *interval)
{
	bool grows = hwt_per_is_task(watch->view.per) || hwt_names_cgroups(&watch->measure.options);

	return hwt_findings_find(&interval->findings, "cgroup-replaced") ||
	       (grows && hwt_now_ns() - watch->started_ns > RENEW_NS);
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
		return show_by(watch, next_by_place(watch));
	case 't':
		return show_by(watch, next_by_task(watch));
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
	struct hwt_result *interval;

	if (err < 0)
		return err == -EINTR ? take_input(watch) : err;
	watch->done = watch->ended = err;
	watch->deadline_ns = hwt_now_ns() + watch->period_ms * 1000000;
	err = hwt_measurement_read(watch->measurement, &interval);
	watch->has_read = !err;
	if (!err && !watch->view.paused)
		err = update_board(watch);
	if (!err && is_stale(watch, interval))
		start(watch, watch->view.per);
	hwt_result_free(interval);
	return err;
}

static int show(struct watch *watch, bool colour)
{
	int err = screen_open();

	if (err)
		return err;
	if (colour)
		screen_use_colour();
	while (!err && !watch->done) {
		if (watch->view.column >= watch->board.column_count)
			watch->view.column = 0;
		board_sort(&watch->board, watch->view.column, watch->view.sorted);
		screen_draw(&watch->board, &watch->view);
		err = step(watch);
	}
	screen_close();
	if (watch->ended)
		fputs("hwtally: what was being watched has ended\n", stderr);
	return err;
}

/* Unless --per has chosen: processes by process, several cgroups by cgroup, and else by CPU. */
static int choose_first_view(struct watch *watch)
{
	const struct hwt_measurement_options *asked = &watch->measure.options;
	struct hwt_options cgroups = { .cgroups = asked->cgroups, .units = asked->units };
	struct view *view = &watch->view;
	struct hwt_targets targets;
	int err = hwt_targets_resolve(&targets, &cgroups);

	if (!watch->per_given && hwt_names_tasks(asked))
		view->per = asked->processes ? HWT_PER_PROCESS : HWT_PER_THREAD;
	else if (!watch->per_given)
		view->per = targets.several_cgroups ? HWT_PER_CGROUP : HWT_PER_CPU;
	view->sorted = hwt_per_is_task(view->per);
	hwt_targets_clear(&targets);
	return err;
}

static int count_and_show(struct watch *watch, bool colour)
{
	int err;

	watch->wake_fd = hwt_either_fd(watch->measure.signals.fd, STDIN_FILENO);
	if (watch->wake_fd < 0)
		return watch->wake_fd;
	err = choose_first_view(watch) ?: start(watch, watch->view.per) ?: show(watch, colour);
	hwt_findings_clear(&watch->refusal);
	hwt_close_fd(watch->wake_fd);
	return err;
}

static void read_options(struct watch *watch, struct call *call)
{
	struct hwt_measurement_options *asked = &watch->measure.options;
	int option;

	while ((option = next_option(call)) != -1) {
		watch->per_given |= option == OPTION_PER || option == 'A';
		if (option == 'I')
			watch->period_ms = time_argument(call, "-I", 10, 3600000) / 1000000;
		else
			measure_option(&watch->measure, call, option);
	}
	if (call->argc)
		usage_error(call,
			    "watch shows what is running, and cannot run '%s'; for a command, use "
			    "stat -I",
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
	struct watch watch = { .period_ms = 1000 };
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
	.summary = "a live view of events and metrics by CPU, process or cgroup",
	.help = "usage: hwtally watch [OPTIONS]\n\n"
		"Shows events per second and metrics for each CPU, process or cgroup,\n"
		"until you press q.\n\n" EVENT_HELP TARGET_HELP
		"  -I, --interval MS    the time between updates (1000)\n",
	.takes = TAKES_CATALOG,
	.short_options = EVENT_LETTERS TARGET_LETTERS "I:",
	.options = options,
	.uses_devices = true,
	.run = run,
};
