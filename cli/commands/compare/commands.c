// SPDX-License-Identifier: MIT
/* Running two commands by turns. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/streams.h>

#include "commands/compare/compare.h"

#define BLANKS " \t"

struct runner {
	struct hwt_measurement *measurement;
	const struct signals *signals;
	bool in_shell;
	char **words; /* the measurement's command, which gets the words of each side in turn */
	struct hwt_input_mark input;
};

static bool needs_shell(const char *command)
{
	command += strspn(command, BLANKS);
	return strpbrk(command, "|&;<>()$`\\\"'*?[]{}#~!\n") ||
	       command[strcspn(command, "=" BLANKS)] == '=';
}

static void split(const struct runner *runner, char *command)
{
	char **word = runner->words, *rest = NULL;

	if (runner->in_shell) {
		memcpy(word, (char *[]){ "/bin/sh", "-c", command }, 3 * sizeof(*word));
		return;
	}
	for (*word = strtok_r(command, BLANKS, &rest); *word;)
		*++word = strtok_r(NULL, BLANKS, &rest);
}

/* A run that a signal cut short is left out. */
static int run_side(struct comparison *comparison, struct runner *runner, enum side side, bool keep)
{
	char *command hwt_auto_free = need(strdup(comparison->names[side]));
	struct hwt_result *result;
	int err;

	split(runner, command);
	err = hwt_measurement_run(runner->measurement, &result);
	hwt_rewind_input(&runner->input);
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

/* A B, B A, A B: a machine that drifts, or a cache that the first run warms, favours neither. */
static int run_rounds(struct comparison *comparison, struct runner *runner,
		      const struct schedule *schedule)
{
	int err = 0;

	for (uint64_t turn = 0; !err && turn < SIDES * (schedule->warmup + schedule->runs);
	     turn++) {
		uint64_t round = turn / SIDES;
		enum side side = (turn + round) % SIDES;

		if (round < schedule->warmup)
			show_progress("warming up: %c", 'A' + side);
		else
			show_progress("run %" PRIu64 " of %" PRIu64 ": %c",
				      round - schedule->warmup + 1, schedule->runs, 'A' + side);
		err = run_side(comparison, runner, side, round >= schedule->warmup);
		if (err || runner->signals->received)
			break;
		/* A misspelt gate should not cost all the runs. */
		if (comparison->results == SIDES && turn % SIDES)
			err = gates_check_names(comparison);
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
	const char *a = comparison->names[SIDE_A], *b = comparison->names[SIDE_B];
	/* A shell is counted too, so both have one or neither does. */
	struct runner runner = { NULL, &measure->signals, needs_shell(a) || needs_shell(b) };
	struct hwt_streams *streams;
	int err;

	hwt_mark_input(&runner.input);
	err = hwt_divert_streams(&streams, schedule->show_output);
	if (err)
		return err;
	runner.words = need(calloc(strlen(a) + strlen(b) + 4, sizeof(char *)));
	measure->options.command = runner.words;
	err = hwt_measurement_open(&runner.measurement, &measure->options);
	if (!err)
		err = run_rounds(comparison, &runner, schedule);
	measure_close(runner.measurement, !err);
	if (hwt_release_input(&runner.input))
		need(hwt_findings_add(&comparison->findings, HWT_WARNING, "input-not-repeated",
				      "save the input in a file, and redirect from that",
				      "standard input is a pipe, which cannot be rewound, so the "
				      "commands got no input"));
	free(runner.words);
	hwt_restore_streams(streams);
	return err;
}
