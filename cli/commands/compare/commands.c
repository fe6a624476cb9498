// SPDX-License-Identifier: MIT
/* Running two commands by turns. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "commands/compare/compare.h"
#include "common/regions.h"

#define BLANKS " \t"

struct line {
	char *text;
	char **words;
};

static bool needs_shell(const char *command)
{
	command += strspn(command, BLANKS);
	return strpbrk(command, "|&;<>()$`\\\"'*?[]{}#~!\n") ||
	       command[strcspn(command, "=" BLANKS)] == '=';
}

static void split(struct line *line, const char *command, bool in_shell)
{
	char *rest = NULL, *word;
	size_t count = 0;

	line->text = need(strdup(command));
	line->words = need(calloc(strlen(command) + 4, sizeof(*line->words)));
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
static int run_side(struct comparison *comparison, struct measure *measure, enum side side,
		    bool keep)
{
	struct hwt_result *result;
	int err = measure->regions ? regions_run(measure, false, &result) :
				     measure_run(measure, NULL, &result);

	if (err)
		return err;
	if (measure->signals.received)
		keep = false;
	else if (result->exit_status)
		err = hwt_fail(-ECHILD, "command-failed",
			       "see why with --show-output; if it may fail, end it with '|| true'",
			       "'%s' ended with status %d", comparison->names[side],
			       result->exit_status);
	if (!err && keep)
		err = measure_add_metrics(measure, result);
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
static int run_rounds(struct comparison *comparison, struct measure *measure,
		      const struct schedule *schedule, const struct line *lines)
{
	int err = 0;

	for (uint64_t turn = 0; turn < SIDES * (schedule->warmup + schedule->runs); turn++) {
		uint64_t round = turn / SIDES;
		enum side side = (turn + round) % SIDES;

		show_round(schedule, round, side);
		measure->options.command = lines[side].words;
		err = run_side(comparison, measure, side, round >= schedule->warmup);
		if (err || measure->signals.received)
			break;
		/* A misspelt gate should not cost all the runs. */
		if (comparison->results == SIDES && turn % SIDES)
			err = gates_check_names(comparison);
		if (err)
			break;
	}
	show_progress(NULL);
	if (err || !measure->signals.received)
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
	struct line lines[SIDES];

	if (report < 0)
		return report;
	for (enum side side = 0; side < SIDES; side++)
		split(&lines[side], comparison->names[side], in_shell);
	err = run_rounds(comparison, measure, schedule, lines);
	measure->options.command = NULL;
	for (enum side side = 0; side < SIDES; side++) {
		free(lines[side].words);
		free(lines[side].text);
	}
	hwt_restore_output(report);
	return err;
}
