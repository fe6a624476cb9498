// SPDX-License-Identifier: MIT
/* Running the commands by turns. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include <hwtally/streams.h>

#include "commands/compare/mean_profile.h"
#include "commands/compare/plan.h"
#include "commands/compare/words.h"
#include "common/shell.h"

/* Sampling disturbs the counts, so it has runs of its own. */
#define SAMPLED_RUNS_MAX 5

struct command_runs {
	struct result_source *source;
	char letter;
	char **words; /* NULL if it needs a shell */
	struct mean_profile profile;
};

struct runner {
	const struct plan *plan;
	struct report *report;
	struct measure *measure;
	struct command_runs commands[COMPARED_MAX];
	size_t count;
	char *const *shell; /* the words before each command, or NULL */
	bool strict;	    /* it fails if any part of a command does */
	char **words;	    /* the measurement's command, which gets the words of each in turn */
	struct hwt_input_mark input;
};

enum purpose {
	FOR_WARMUP,
	FOR_COUNTS,
	FOR_PROFILE
};

static bool is_interrupted(const struct runner *runner)
{
	return runner->measure->signals.received;
}

static bool simulates(const struct runner *runner)
{
	return hwt_same(runner->measure->options.backend, "estimate");
}

/* A line that was given once runs once, unless it comes before each run. */
static int run_step(struct runner *runner, enum shell_step step, size_t command)
{
	size_t count = runner->plan->steps[step].count;

	if (!count || (count == 1 && command && step != STEP_PREPARE))
		return 0;
	return run_shell_step(&runner->measure->signals, step_options[step],
			      runner->plan->steps[step].lines[count > 1 ? command : 0]);
}

static void set_words(struct runner *runner, const struct command_runs *command)
{
	char **to = runner->words;

	for (char *const *from = runner->shell ?: command->words; *from; from++)
		*to++ = *from;
	if (runner->shell)
		*to++ = command->source->name;
	*to = NULL;
}

/* --prepare may have read the input, or made a new one. */
static int start_run(struct runner *runner, const struct command_runs *command)
{
	int err = run_step(runner, STEP_PREPARE, (size_t)(command - runner->commands));

	set_words(runner, command);
	if (!err && runner->plan->input)
		return hwt_open_input(runner->plan->input);
	hwt_rewind_input(&runner->input);
	return err;
}

static int check_ending(const struct runner *runner, const struct command_runs *command,
			struct hwt_result *run)
{
	/* In `yes | head`, SIGPIPE is no failure. In a longer command it would skip the rest. */
	if (runner->strict && !run->signal && run->exit_status == EXIT_BY_SIGNAL(SIGPIPE) &&
	    is_one_pipeline(command->source->name))
		run->exit_status = 0;
	if (run->signal)
		return hwt_fail(-ECHILD, "command-failed", "see why with --show-output",
				"'%s' ended with status %d (%s)", command->source->name,
				run->exit_status, strsignal(run->signal));
	if (run->exit_status && runner->strict)
		return hwt_fail(-ECHILD, "command-failed",
				"see why with --show-output; write a part that may fail as "
				"'(PART || true)'",
				"'%s', or a part of it, ended with status %d",
				command->source->name, run->exit_status);
	if (run->exit_status)
		return hwt_fail(-ECHILD, "command-failed",
				"see why with --show-output; if it may fail, end it with '|| true'",
				"'%s' ended with status %d", command->source->name,
				run->exit_status);
	return 0;
}

/* The first run becomes the total, and *run is then NULL. */
static int keep_counts(const struct runner *runner, struct command_runs *command,
		       struct hwt_result **run)
{
	struct hwt_result **total = &command->source->result;
	int err = runner->plan->metrics ? hwt_result_add_metrics(*run, runner->plan->metrics) : 0;

	err = err ?: mean_profile_add(&command->profile, *total ?: *run, *run);
	hwt_profile_free((*run)->profile);
	(*run)->profile = NULL;
	if (err || *total)
		return err ?: hwt_result_add_run(*total, *run);
	*total = *run;
	*run = NULL;
	return 0;
}

static int keep_profile(struct command_runs *command, const struct hwt_result *run)
{
	struct hwt_result *total = command->source->result;

	/* The later runs would say the same with other numbers. */
	if (!command->profile.runs)
		add_findings_about(&total->findings, &run->findings, HWT_NOTE, NULL);
	return mean_profile_add(&command->profile, total, run);
}

/* A run that a signal cut short is left out. */
static int run_once(struct runner *runner, struct hwt_measurement *measurement,
		    struct command_runs *command, enum purpose purpose)
{
	struct hwt_result *run = NULL;
	int err = start_run(runner, command);

	if (!err && !is_interrupted(runner))
		err = hwt_measurement_run(measurement, &run);
	if (is_interrupted(runner)) {
		hwt_result_free(run);
		return 0;
	}
	err = err ?: check_ending(runner, command, run);
	if (!err && purpose == FOR_COUNTS)
		err = keep_counts(runner, command, &run);
	else if (!err && purpose == FOR_PROFILE)
		err = keep_profile(command, run);
	hwt_result_free(run);
	return err;
}

static void show_turn(const struct runner *runner, const struct command_runs *command,
		      enum purpose purpose)
{
	size_t run = runs_in(command->source->result) + 1;

	if (purpose != FOR_COUNTS)
		show_progress("%s: %c", purpose == FOR_WARMUP ? "warming up" : "profiling",
			      command->letter);
	else if (runner->plan->runs == NOT_GIVEN)
		show_progress("run %zu: %c", run, command->letter);
	else
		show_progress("run %zu of %" PRIu64 ": %c", run, runner->plan->runs,
			      command->letter);
}

/*
 * A B, B A, A B: a machine that drifts, or a cache that the first run warms, favours neither.
 * Returns how many commands ran, or an error.
 */
static int run_round(struct runner *runner, struct hwt_measurement *measurement, uint64_t round,
		     enum purpose purpose)
{
	int err = 0, ran = 0;

	for (size_t turn = 0; !err && !is_interrupted(runner) && turn < runner->count; turn++) {
		struct command_runs *command =
			&runner->commands[round % 2 ? runner->count - 1 - turn : turn];

		if (purpose == FOR_COUNTS &&
		    !needs_run(runner->plan, runner->report, command->source->result))
			continue;
		show_turn(runner, command, purpose);
		err = run_once(runner, measurement, command, purpose);
		ran++;
	}
	return err ?: is_interrupted(runner) ? 0 : ran;
}

static int run_for_counts(struct runner *runner, struct hwt_measurement *measurement)
{
	struct report *report = runner->report;
	uint64_t round = 0;
	int ran = 1;

	while (ran > 0 && round < runner->plan->warmup)
		ran = run_round(runner, measurement, round++, FOR_WARMUP);
	if (ran > 0)
		ran = run_round(runner, measurement, round++, FOR_COUNTS);
	/* A gate that is misspelt or cannot be checked should not cost all the runs. */
	if (ran > 0)
		ran = report_compare(report) ?: !limit_is_hopeless(report);
	while (ran > 0)
		ran = run_round(runner, measurement, round++, FOR_COUNTS);
	return ran;
}

static int run_for_profiles(struct runner *runner, struct hwt_measurement *measurement)
{
	uint64_t rounds = simulates(runner) ? 1 : HWT_MIN(runner->plan->runs, SAMPLED_RUNS_MAX);
	int ran = 1;

	for (uint64_t round = 0; ran > 0 && round < rounds; round++)
		ran = run_round(runner, measurement, round, FOR_PROFILE);
	return HWT_MIN(ran, 0);
}

static int measure_with(struct runner *runner, const struct hwt_measurement_options *options,
			int (*run)(struct runner *runner, struct hwt_measurement *measurement))
{
	struct hwt_measurement *measurement;
	int err = hwt_measurement_open(&measurement, options) ?: run(runner, measurement);

	show_progress(NULL);
	measure_close(measurement, !err);
	return err;
}

/* Of the default events, this is the one that tells most about where the time goes. */
static const char *default_profile_event(const struct runner *runner)
{
	const struct hwt_figures *figures = &runner->commands[0].source->result->figures;
	const char *event = NULL;

	hwt_for_each(count, figures->counts, figures->count_count)
		if (count->status < HWT_SUSPECT &&
		    (!event || strncmp(count->event, "cycles", strlen("cycles")) == 0))
			event = count->event;
	return event;
}

/* A limit that fails is explained by functions, if the other side has them too. */
static bool can_explain(const struct runner *runner)
{
	bool comparable = runner->count > 1;

	for_each_source(source, &runner->report->operands)
		comparable |= !source->is_command && source->result->profile;
	return comparable && runner->report->gate_count;
}

static bool needs_profiles(struct runner *runner)
{
	if (runner->commands[0].profile.runs || is_interrupted(runner))
		return false;
	return runner->plan->profile || (can_explain(runner) && !report_compare(runner->report) &&
					 limit_is_exceeded(runner->report));
}

static int add_profiles(struct runner *runner)
{
	struct hwt_measurement_options options = runner->measure->options;
	int err;

	options.flags &= ~(uint64_t)HWT_MEASURE_REGIONS;
	options.flags |= HWT_MEASURE_PROFILE | HWT_ALLOW_MISSING;
	if (!options.events && !options.metrics)
		options.events = default_profile_event(runner);
	err = measure_with(runner, &options, run_for_profiles);
	if (!err || runner->report->shows_functions || err == -ECHILD)
		return err;
	hwt_prefix_error("the commands could not be profiled");
	return hwt_add_error(&runner->report->notes, HWT_WARNING);
}

static int note_interruption(struct runner *runner)
{
	size_t done = SIZE_MAX;

	hwt_for_each_struct(command, runner->commands, runner->count)
		done = HWT_MIN(done, runs_in(command->source->result));
	hwt_set_error("interrupted", NULL, "stopped after %zu of %" PRIu64 " runs", done,
		      runner->plan->runs == NOT_GIVEN ? HWT_MAX(done, 1) : runner->plan->runs);
	return done ? hwt_add_error(&runner->report->notes, HWT_WARNING) : -EINTR;
}

static int measure_all(struct runner *runner)
{
	struct hwt_measurement_options options = runner->measure->options;
	int err;

	/* A simulation counts the same with a profile, which costs less than a second run. */
	if (simulates(runner) && (runner->plan->profile || can_explain(runner)) &&
	    !(options.flags & HWT_MEASURE_REGIONS) && (options.events || options.metrics))
		options.flags |= HWT_MEASURE_PROFILE;
	err = measure_with(runner, &options, run_for_counts);
	if (!err && needs_profiles(runner))
		err = add_profiles(runner);
	hwt_for_each_struct(command, runner->commands, runner->count)
		err = err ?: mean_profile_give(&command->profile, command->source->result);
	return err;
}

/* The cleanup runs whatever has happened, and the first error is the one that counts. */
static int run_between_steps(struct runner *runner)
{
	struct hwt_findings failures hwt_auto_clear = { 0 };
	int err = 0;

	for (size_t i = 0; !err && !is_interrupted(runner) && i < runner->count; i++)
		err = run_step(runner, STEP_SETUP, i);
	if (!err && !is_interrupted(runner))
		err = measure_all(runner);
	if (is_interrupted(runner))
		err = note_interruption(runner);
	if (err)
		need(hwt_findings_add_error(&failures, HWT_ERROR));
	for (size_t i = 0; i < runner->count; i++)
		if (run_step(runner, STEP_CLEANUP, i))
			need(hwt_findings_add_error(&runner->report->notes, HWT_ERROR));
	if (err)
		hwt_raise(failures.items[0]);
	return err;
}

/*
 * A shell is counted too, so all commands have the same one, or none has. It reports only the last
 * part of a command unless it is strict, and a gate must not pass on the little that a crash
 * counts.
 */
static void choose_shell(struct runner *runner)
{
	struct report *report = runner->report;
	const struct command_runs *first = NULL;
	bool pipes = false;

	hwt_for_each_struct(command, runner->commands, runner->count)
		if (!command->words) {
			first = first ?: command;
			pipes |= has_pipe(command->source->name);
		}
	if (!first)
		return;
	report->shell = true;
	runner->strict = report->gate_count || runner->plan->saving ||
			 runner->count < report->operands.count;
	runner->shell = shell_words(runner->strict, pipes);
	need(hwt_findings_add(&report->notes, HWT_NOTE, "shell", NULL,
			      "command %c has shell syntax, so every command ran in %s, whose "
			      "work is counted too",
			      first->letter, runner->shell[0]));
}

static void gather_commands(struct runner *runner)
{
	size_t length = 0;

	for_each_operand(operand, &runner->report->operands) {
		if (operand->kind != OPERAND_COMMAND)
			continue;
		runner->commands[runner->count++] =
			(struct command_runs){ operand->sources, operand_letter(operand_at),
					       split_words(operand->name) };
		length = HWT_MAX(length, strlen(operand->name));
	}
	runner->words = need(calloc(length + SHELL_WORDS_MAX + 2, sizeof(*runner->words)));
	choose_shell(runner);
	set_words(runner, runner->commands);
}

int run_commands(const struct plan *plan, struct report *report, struct measure *measure)
{
	struct runner runner = { plan, report, measure };
	struct hwt_streams *streams;
	int err;

	gather_commands(&runner);
	measure->options.command = runner.words;
	if (!plan->input)
		hwt_mark_input(&runner.input);
	err = hwt_divert_streams(&streams, plan->show_output) ?: run_between_steps(&runner);
	hwt_restore_streams(streams);
	hwt_rewind_input(&runner.input);
	if (hwt_release_input(&runner.input))
		need(hwt_findings_add(&report->notes, HWT_WARNING, "input-not-repeated",
				      "save the input in a file, and name that with --input",
				      "standard input is a pipe, which cannot be rewound, so the "
				      "commands got no input"));
	hwt_for_each_struct(command, runner.commands, runner.count) {
		mean_profile_clear(&command->profile);
		free(command->words);
	}
	measure->options.command = NULL;
	free(runner.words);
	return err;
}
