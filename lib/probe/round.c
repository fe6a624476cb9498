// SPDX-License-Identifier: MIT
/*
 * Counts or simulates a workload, and judges the counts. Each figure is the difference between a
 * run of one turn and a run of many more, which leaves out all that it costs to count or to start a
 * program.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/count.h>
#include <hwtally/util.h>

#include "probe/probe.h"
#include "probe/round.h"

/* Other work on the CPU can spoil one attempt, but a real fault spoils all of them. */
#define ATTEMPTS 3

struct hwt_check hwt_round_judge(const struct validation *validation, const struct round *round,
				 const struct trial *trial)
{
	const struct hwt_known_answer *answer = trial->answer;
	const struct hwt_bounds_per_turn *bounds = &answer->counted;
	double turns = (double)round->workload->turns;
	struct hwt_check check = { .workload = round->workload->name,
				   .event = trial->event,
				   .hardware = !hwt_same(answer->event, "page-faults"),
				   .cpu = validation->cpu,
				   .measured = trial->value.value,
				   .status = trial->value.status,
				   .cause = *trial->cause ? trial->cause : NULL };

	if (validation->simulated && answer->simulated.high != 0)
		bounds = &answer->simulated;
	check.expected = (uint64_t)llround(bounds->expected * turns);
	check.low = (uint64_t)llround(bounds->low * turns);
	check.high = (uint64_t)llround(bounds->high * turns);
	if (!validation->simulated)
		check.high = (uint64_t)llround(
			hwt_most_per_turn(answer, (double)trial->value.running_ns / turns) * turns);
	if (check.status == HWT_MISSING) {
		check.verdict = hwt_same(check.cause, "no-workload") ? HWT_CHECK_SKIPPED :
								       HWT_CHECK_MISSING;
	} else if (check.status == HWT_SUSPECT) {
		check.verdict = HWT_CHECK_FAIL;
	} else if (check.measured < check.low || check.measured > check.high) {
		check.verdict = HWT_CHECK_FAIL;
		check.cause = check.measured ? "wrong-count" : "not-advancing";
	}
	return check;
}

static void record(struct trial *trial, const struct hwt_value *few, const struct hwt_value *many)
{
	const char *cause = many->cause;

	trial->value.status = many->status;
	hwt_worsen(&trial->value.status, &cause, few->status, few->cause);
	trial->value.value = many->value > few->value ? many->value - few->value : 0;
	trial->value.running_ns = many->running_ns - HWT_MIN(few->running_ns, many->running_ns);
	snprintf(trial->cause, sizeof(trial->cause), "%s", cause ?: "");
}

/* The last error says why these trials have no value. */
static int give_up(const struct validation *validation, struct trial *trials, size_t count,
		   enum hwt_severity severity)
{
	for (size_t i = 0; i < count; i++)
		snprintf(trials[i].cause, sizeof(trials[i].cause), "%s", hwt_last_finding()->cause);
	return hwt_add_error(validation->findings, severity);
}

int hwt_count_work(struct hwt_counters *counters, int (*work)(const void *argument),
		   const void *argument, struct hwt_value *value)
{
	struct hwt_sample *before = NULL, *after = NULL;
	int err = hwt_sample(counters, &after); /* allocates it outside the measurement */

	if (!err)
		err = hwt_sample(counters, &before);
	if (!err)
		err = work(argument);
	if (!err)
		err = hwt_sample(counters, &after);
	if (!err)
		err = hwt_delta(counters, before, after, value);
	hwt_sample_free(before);
	hwt_sample_free(after);
	return err;
}

struct run {
	struct round *round;
	uint64_t turns;
};

static int run_turns(const void *argument)
{
	const struct run *run = argument;

	return hwt_workload_run(run->round->workload, &run->round->chase, run->turns);
}

static int count_turns(struct round *round, struct hwt_counters *counters, uint64_t turns,
		       struct hwt_value *value)
{
	return hwt_count_work(counters, run_turns, &(struct run){ round, turns }, value);
}

/* The old pages are held meanwhile, or the kernel would hand out the same unlucky ones again. */
static int move_chase(struct round *round)
{
	struct hwt_chase old = round->chase;
	int err;

	/* A chase through memory is meant to miss, and twice its size may not be there. */
	if (round->workload->work == HWT_WORK_IN_MEMORY)
		return 0;
	round->chase = (struct hwt_chase){ 0 };
	err = hwt_chase_open(&round->chase, round->size);
	hwt_chase_close(&old);
	return err;
}

/* Events are counted one at a time, so none has to share a counter. */
static int count_trial(const struct validation *validation, struct round *round,
		       struct trial *trial)
{
	struct hwt_counters *counters;
	struct hwt_value few, many;
	int err = hwt_open(&counters, trial->event, &validation->options);

	if (err)
		return give_up(validation, trial, 1, validation->wanted ? HWT_ERROR : HWT_WARNING);
	if (round->size && !round->chase.memory)
		err = hwt_chase_open(&round->chase, round->size);
	/* The first use of any code costs more: page faults, and the dynamic linker's work. */
	if (!err)
		err = count_turns(round, counters, 1, &few);
	for (int attempt = 0; !err && attempt < ATTEMPTS; attempt++) {
		err = count_turns(round, counters, 1, &few);
		if (!err)
			err = count_turns(round, counters, 1 + round->workload->turns, &many);
		if (err)
			break;
		record(trial, &few, &many);
		if (hwt_round_judge(validation, round, trial).verdict != HWT_CHECK_FAIL)
			break;
		if (round->size && attempt + 1 < ATTEMPTS)
			err = move_chase(round);
	}
	if (!err)
		err = hwt_findings_append(validation->findings, hwt_counters_findings(counters));
	hwt_close(counters);
	return err;
}

/* Opens the options' command with one more argument. */
static int open_command(const struct validation *validation, const char *events, char *argument,
			struct hwt_counters **counters)
{
	struct hwt_options options = validation->options;
	size_t count = 0;
	char **command hwt_auto_free = NULL;

	while (options.command[count])
		count++;
	command = calloc(count + 2, sizeof(*command));
	if (!command)
		return hwt_no_memory();
	memcpy(command, options.command, count * sizeof(*command));
	command[count] = argument;
	options.command = command;
	options.flags |= HWT_ALLOW_MISSING;
	return hwt_open(counters, events, &options);
}

static int run_to_the_end(struct hwt_counters *counters)
{
	int result = hwt_start(counters);

	while (result == 0 || result == -EINTR)
		result = hwt_wait(counters, 0, -1);
	return result < 0 ? result : hwt_stop(counters);
}

/* Runs the workload as a command. The values' causes live as long as *counters. */
static int simulate_turns(const struct validation *validation, const struct round *round,
			  const char *events, uint64_t turns, struct hwt_counters **counters,
			  struct hwt_value *values)
{
	struct hwt_sample *sample = NULL;
	char work[64];
	int err;

	/* Numbers of one length take the same work to read. */
	snprintf(work, sizeof(work), "%s:%09llu", round->workload->name, (unsigned long long)turns);
	err = open_command(validation, events, work, counters);
	if (!err)
		err = run_to_the_end(*counters);
	if (!err)
		err = hwt_sample(*counters, &sample);
	if (!err)
		err = hwt_delta(*counters, NULL, sample, values);
	hwt_sample_free(sample);
	if (!err && hwt_command_status(*counters) != 0)
		return hwt_fail(-ECHILD, "valgrind-failed",
				"see what 'hwtally stat --estimate -- true' says",
				"the workload %s failed in the simulator", round->workload->name);
	return err;
}

/* What the simulator lacks is no reason for alarm, unless it was asked for. */
static int add_simulators_findings(const struct validation *validation,
				   const struct hwt_findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		struct hwt_finding finding = *findings->items[i];

		if (!validation->wanted && hwt_same(finding.cause, "unsupported-event"))
			finding.severity = HWT_NOTE;
		if (!hwt_findings_add_copy(validation->findings, &finding))
			return hwt_no_memory();
	}
	return 0;
}

static int simulate_round(const struct validation *validation, struct round *round)
{
	struct hwt_value *values hwt_auto_free = calloc(2 * round->count, sizeof(*values));
	struct hwt_counters *few = NULL, *many = NULL;
	char *events hwt_auto_free = NULL;
	int err = values ? 0 : hwt_no_memory();

	for (size_t i = 0; !err && i < round->count; i++)
		err = hwt_append_string(&events, "%s%s", i ? "," : "", round->trials[i].event);
	if (!err)
		err = simulate_turns(validation, round, events, 1, &few, values);
	if (!err)
		err = simulate_turns(validation, round, events, 1 + round->workload->turns, &many,
				     values + round->count);
	for (size_t i = 0; !err && i < round->count; i++)
		record(&round->trials[i], &values[i], &values[round->count + i]);
	if (!err)
		err = add_simulators_findings(validation, hwt_counters_findings(many));
	hwt_close(few);
	hwt_close(many);
	return err;
}

int hwt_round_measure(const struct validation *validation, struct round *round)
{
	/* The simulator has the first CPU's caches, wherever it runs. */
	int cpu = validation->simulated ? -1 : validation->cpu, err = 0;

	if (!round->count)
		return 0;
	if (hwt_workload_size(round->workload, validation->options.machine, cpu, &round->size) < 0)
		return give_up(validation, round->trials, round->count, HWT_NOTE);
	if (validation->simulated)
		return simulate_round(validation, round);
	for (size_t i = 0; !err && i < round->count; i++)
		err = count_trial(validation, round, &round->trials[i]);
	return err;
}
