// SPDX-License-Identifier: MIT
/* Running two commands by turns. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "commands/compare/compare.h"

#define BLANKS " \t"

struct line {
	char *text;
	char **words;
};

struct runner {
	struct hwt_measurement *measurement;
	const struct signals *signals;
	struct line lines[SIDES];
	char **words; /* the measurement's command, which gets the words of each side in turn */
	size_t room;  /* for words, here and in each line */
};

static bool needs_shell(const char *command)
{
	command += strspn(command, BLANKS);
	return strpbrk(command, "|&;<>()$`\\\"'*?[]{}#~!\n") ||
	       command[strcspn(command, "=" BLANKS)] == '=';
}

static void split(struct line *line, const char *command, size_t room, bool in_shell)
{
	char *rest = NULL, *word;
	size_t count = 0;

	line->text = need(strdup(command));
	line->words = need(calloc(room, sizeof(*line->words)));
	if (in_shell) {
		line->words[0] = "/bin/sh";
		line->words[1] = "-c";
		line->words[2] = line->text;
		return;
	}
	for (word = strtok_r(line->text, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest))
		line->words[count++] = word;
}

/* A run that a signal cut short is left out. */
static int run_side(struct comparison *comparison, struct runner *runner, enum side side, bool keep)
{
	struct hwt_result *result;
	int err;

	memcpy(runner->words, runner->lines[side].words, runner->room * sizeof(char *));
	err = hwt_measurement_run(runner->measurement, &result);
	if (err)
		return err;
	if (runner->signals->received)
		keep = false;
	else if (result->exit_status)
		err = hwt_fail(-ECHILD, "command-failed",
			       "see why with --show-output; if it may fail, end it with '|| true'",
			       "'%s' ended with status %d", comparison->names[side],
			       result->exit_status);
	if (!err && keep)
		comparison_add(comparison, side, result);
	hwt_result_free(result);
	return err;
}

static void show_round(const struct schedule *schedule, uint64_t round, enum side side)
{
	if (round < schedule->warmup)
		show_progress("warming up: %c", 'A' + side);
	else
		show_progress("run %" PRIu64 " of %" PRIu64 ": %c", round - schedule->warmup + 1,
			      schedule->runs, 'A' + side);
}

/* A B, B A, A B: a machine that drifts, or a cache that the first run warms, favours neither. */
static int run_rounds(struct comparison *comparison, struct runner *runner,
		      const struct schedule *schedule)
{
	int err = 0;

	for (uint64_t turn = 0; turn < SIDES * (schedule->warmup + schedule->runs); turn++) {
		uint64_t round = turn / SIDES;
		enum side side = (turn + round) % SIDES;

		show_round(schedule, round, side);
		err = run_side(comparison, runner, side, round >= schedule->warmup);
		if (err || runner->signals->received)
			break;
		/* A misspelt gate should not cost all the runs. */
		if (comparison->results == SIDES && turn % SIDES)
			err = gates_check_names(comparison);
		if (err)
			break;
	}
	show_progress(NULL);
	if (err || !runner->signals->received)
		return err;
	hwt_set_error("interrupted", NULL, "stopped after %zu of %" PRIu64 " runs",
		      HWT_MIN(comparison->runs[SIDE_A], comparison->runs[SIDE_B]), schedule->runs);
	if (!comparison->runs[SIDE_A] || !comparison->runs[SIDE_B])
		return -EINTR;
	need(hwt_findings_add_error(&comparison->findings, HWT_WARNING));
	return 0;
}

int compare_commands(struct comparison *comparison, struct measure *measure,
		     const struct schedule *schedule)
{
	/* A shell is counted too, so both have one or neither does. */
	bool in_shell =
		needs_shell(comparison->names[SIDE_A]) || needs_shell(comparison->names[SIDE_B]);
	int report = hwt_divert_streams(schedule->show_output), err;
	struct runner runner = {
		.signals = &measure->signals,
		.room = strlen(comparison->names[SIDE_A]) + strlen(comparison->names[SIDE_B]) + 4,
	};

	if (report < 0)
		return report;
	for (enum side side = 0; side < SIDES; side++)
		split(&runner.lines[side], comparison->names[side], runner.room, in_shell);
	measure->options.command = runner.words = need(calloc(runner.room, sizeof(char *)));
	err = hwt_measurement_open(&runner.measurement, &measure->options);
	if (!err)
		err = run_rounds(comparison, &runner, schedule);
	measure_close(runner.measurement, !err);
	for (enum side side = 0; side < SIDES; side++) {
		free(runner.lines[side].words);
		free(runner.lines[side].text);
	}
	free(runner.words);
	hwt_restore_output(report);
	return err;
}
