// SPDX-License-Identifier: MIT
/* Repeated runs. One that did only a part of the work would drag the mean down, so it is left out.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "measure/measurement.h"
#include "os/command.h"

/* A finding names this many of the runs that are left out. */
#define NAMED_RUNS_MAX 8

/* From the best to the worst. Some commands, such as diff, fail in every run. */
enum ending {
	SUCCEEDED,
	FAILED,
	KILLED
};

struct outcome {
	int exit_status;
	int signal;
};

struct runs {
	struct hwt_result *total; /* of the runs with the best ending so far */
	struct outcome *outcomes; /* of every run that has ended by itself */
	size_t count;
	enum ending best;
};

static enum ending ending_of(struct outcome outcome)
{
	if (outcome.signal)
		return KILLED;
	return outcome.exit_status > 0 ? FAILED : SUCCEEDED;
}

/* Takes the result. */
static int add_run(struct runs *runs, struct hwt_result *run)
{
	struct outcome outcome = { run->exit_status, run->signal };
	int err = 0;

	if (!runs->total || ending_of(outcome) < runs->best) {
		hwt_result_free(runs->total);
		runs->total = run;
		runs->best = ending_of(outcome);
	} else {
		if (ending_of(outcome) == runs->best)
			err = hwt_result_add_run(runs->total, run);
		hwt_result_free(run);
	}
	if (!err && hwt_append(runs->outcomes, runs->count, outcome))
		return hwt_no_memory();
	return err;
}

/* The result keeps the status of the first failure, so that a script still sees it. */
static int note_left_out(const struct runs *runs)
{
	char *list = NULL;
	size_t left_out = 0;
	int err = 0;

	for (size_t i = 0; !err && i < runs->count; i++) {
		const struct outcome *outcome = &runs->outcomes[i];

		if (ending_of(*outcome) == runs->best || left_out++ >= NAMED_RUNS_MAX)
			continue;
		if (!list) {
			runs->total->exit_status = outcome->exit_status;
			runs->total->signal = outcome->signal;
		}
		err = hwt_append_string(&list, "%srun %zu (status %d)", list ? ", " : "", i + 1,
					outcome->exit_status);
	}
	if (!err && list &&
	    !hwt_findings_add(&runs->total->findings, HWT_WARNING, "run-failed",
			      "find out why the command fails, and measure again",
			      "%zu of %zu runs failed and %s left out: %s%s", left_out, runs->count,
			      left_out == 1 ? "is" : "are", list,
			      left_out > NAMED_RUNS_MAX ? " and others" : ""))
		err = hwt_no_memory();
	free(list);
	return err;
}

int hwt_measure_note_failure(struct hwt_result *result, int err, const char *what, size_t done,
			     uint64_t wanted)
{
	if (hwt_same(hwt_last_finding()->cause, "exec-failed"))
		result->exit_status = err == -ENOENT ? HWT_NOT_FOUND : HWT_NOT_EXECUTABLE;
	if (!hwt_findings_add_error(&result->findings, HWT_ERROR) ||
	    !hwt_findings_add(&result->findings, HWT_ERROR, "run-failed", NULL,
			      "%s %zu of %" PRIu64 " could not be measured, so the result holds "
			      "only those before it",
			      what, done + 1, wanted))
		return hwt_no_memory();
	return 0;
}

static int note_interruption(struct hwt_result *total, size_t whole_runs, uint64_t repeats)
{
	if (!hwt_findings_add(&total->findings, HWT_WARNING, "interrupted", NULL,
			      "stopped after %zu of %" PRIu64 " runs; %s", HWT_MAX(whole_runs, 1),
			      repeats,
			      whole_runs ? "the run that was cut short is left out" :
					   "that run was cut short"))
		return hwt_no_memory();
	return 0;
}

int hwt_measure_repeat(struct hwt_measurement *measurement, struct hwt_passes *passes,
		       struct hwt_result **total)
{
	uint64_t repeats = HWT_MAX(measurement->options.repeats, 1);
	struct runs runs = { 0 };
	int err = 0;

	while (!err && !measurement->interrupted && runs.count < repeats) {
		struct hwt_result *run = NULL;

		err = passes ? hwt_passes_run(passes, runs.count, &run) :
			       hwt_measure_once(measurement, NULL, runs.count, 0, 1, &run);
		if (!err && !measurement->interrupted)
			err = add_run(&runs, run);
		else if (!err && !runs.total)
			runs.total = run;
		else
			hwt_result_free(run);
	}
	if (err && runs.count && err != -ENOMEM && !measurement->refused)
		err = hwt_measure_note_failure(runs.total, err, "run", runs.count, repeats);
	if (!err)
		err = note_left_out(&runs);
	if (!err && measurement->interrupted && repeats > 1)
		err = note_interruption(runs.total, runs.count, repeats);
	free(runs.outcomes);
	*total = runs.total;
	return err;
}
