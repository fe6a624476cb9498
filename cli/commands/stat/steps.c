// SPDX-License-Identifier: MIT
/* What stat does before and after each run, and on the word of --control during one. */
#include <inttypes.h>

#include "commands/stat/stat.h"
#include "common/shell.h"

/* So many commands are taken in a row. Then the intervals and signals get their turn. */
#define COMMANDS_AT_ONCE 64

/* The run is done by now, so a failure is kept for the report. */
static void run_post(struct stat_run *stat)
{
	if (stat->owes_post && run_shell_step(&stat->measure.signals, "--post", stat->perf.post)) {
		need(hwt_findings_add_error(&stat->notes, HWT_ERROR));
		stat->post_failed = true;
	}
	stat->owes_post = false;
}

static void show_run(uint64_t run, uint64_t runs, size_t pass, size_t passes)
{
	if (passes > 1)
		show_progress("pass %zu of %zu", pass + 1, passes);
	else if (runs > 1)
		show_progress("run %" PRIu64 " of %" PRIu64, run + 1, runs);
}

static int begin_run(uint64_t run, size_t pass, size_t passes, void *context)
{
	struct stat_run *stat = context;
	struct signals *signals = &stat->measure.signals;
	int err;

	run_post(stat);
	if (stat->progress)
		show_run(run, stat->measure.options.repeats, pass, passes);
	err = run_shell_step(signals, "--pre", stat->perf.pre) ?:
		      run_shell_step(signals, "--sync", stat->perf.sync ? "sync" : NULL);
	stat->owes_post = !err;
	return err;
}

void finish_run(struct stat_run *stat)
{
	const struct hwt_measurement_options *asked = &stat->measure.options;

	if (stat->progress && (asked->repeats > 1 || asked->flags & HWT_MEASURE_PASSES))
		show_progress(NULL);
	run_post(stat);
}

static void obey(struct stat_run *stat, const char *word)
{
	if (hwt_word_in(word, "enable disable")) {
		if (hwt_measurement_enable(stat->measurement, hwt_word_in(word, "enable")))
			need(hwt_findings_add_error(&stat->notes, HWT_WARNING));
	} else if (!hwt_word_in(word, "ping snapshot") &&
		   !hwt_findings_find(&stat->notes, "bad-input")) {
		need(hwt_findings_add(&stat->notes, HWT_WARNING, "bad-input",
				      "send enable or disable",
				      "--control was sent '%s', which changed nothing", word));
	}
}

/* Every command is answered, so that a program which waits for the answer goes on. */
static enum hwt_action take_commands(int64_t command, void *context)
{
	struct stat_run *stat = context;
	char word[HWT_CONTROL_WORD_MAX];

	for (int i = 0; i < COMMANDS_AT_ONCE && hwt_control_read(&stat->control, word); i++) {
		if (command >= 0)
			obey(stat, hwt_trim(word));
		hwt_control_answer(&stat->control);
	}
	return stat->take_signals(command, context);
}

int open_steps(struct stat_run *stat, const struct call *call)
{
	struct hwt_measurement_options *asked = &stat->measure.options;
	bool for_programs = call->format != FORMAT_TABLE || has_perf_layout(stat);
	int err;

	/* Progress would spoil a report for programs on standard error. */
	stat->progress = !stat->perf.quiet && (stat->output || !for_programs);
	asked->on_run = begin_run;
	if (!stat->perf.control)
		return 0;
	err = hwt_control_open(&stat->control, stat->perf.control, asked->wake_fd);
	stat->take_signals = asked->on_wake;
	asked->on_wake = take_commands;
	asked->wake_fd = stat->control.wake_fd;
	return err;
}
