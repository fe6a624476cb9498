// SPDX-License-Identifier: MIT
/*
 * Counts the workloads and judges the counts. Each figure is the difference between a run of one
 * turn and a run of many more, which leaves out all that it costs to count or to start a program.
 */
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/count.h>
#include <hwtally/util.h>
#include <hwtally/validate.h>

#include "count/set.h"
#include "probe/answers.h"

/* Other work on the CPU can spoil a count once, but a fault spoils each. */
#define ATTEMPTS 3
#define MAX_COMMAND 16

struct validation {
	struct hwt_options options;
	struct hwt_events *wanted; /* or NULL for all */
	bool simulated;
	bool direct;
	int cpu;
	int (*take)(const struct hwt_check *check, void *context);
	void *context;
	struct hwt_findings *findings;
};

/* One event in one workload. */
struct trial {
	char *event;
	const struct hwt_answer *answer;
	struct hwt_value value;
	char cause[64];
};

/* The trials of one workload on one CPU. */
struct round {
	const struct hwt_workload *workload;
	size_t size;
	struct hwt_chase chase;
	struct trial *trials;
	size_t count;
};

static int add_trial(struct round *round, const struct hwt_answer *answer, char *event)
{
	struct trial trial = { event, answer, .value.status = HWT_MISSING };

	if (event && hwt_append(round->trials, round->count, trial) == 0)
		return 0;
	free(event);
	return hwt_no_memory();
}

static bool is_hardware(const struct hwt_answer *answer)
{
	return strcmp(answer->event, "page-faults") != 0;
}

static int add_wanted(struct round *round, const struct hwt_answer *answer,
		      const struct hwt_events *wanted)
{
	int err = 0;

	for (size_t i = 0; !err && i < wanted->count; i++)
		if (hwt_same(wanted->items[i]->portable, answer->event))
			err = add_trial(round, answer, strdup(wanted->items[i]->name));
	return err;
}

/* A direct backend can choose the counter, so there each one counts the loop. */
static int add_counters(const struct validation *validation, struct round *round)
{
	const struct hwt_answer *answer = &round->workload->answers[0];
	const struct hwt_core_type *type =
		hwt_machine_type_of(validation->options.machine, validation->cpu);
	int err = 0;

	hwt_for_each_bit(counter, type ? type->general : 0)
		err = err   ?:
			      add_trial(round, answer,
					hwt_format("%s:u@%s", answer->event,
						   hwt_counter_name(counter)));
	return err;
}

static int plan_round(const struct validation *validation, struct round *round)
{
	int err = 0;

	for (const struct hwt_answer *answer = round->workload->answers; !err && answer->event;
	     answer++)
		err = validation->wanted ?
			      add_wanted(round, answer, validation->wanted) :
			      add_trial(round, answer, hwt_format("%s:u", answer->event));
	if (!err && validation->direct && !validation->wanted &&
	    round->workload->work == HWT_WORK_LOOP)
		err = add_counters(validation, round);
	return err;
}

static struct hwt_check judge(const struct validation *validation, const struct round *round,
			      const struct trial *trial)
{
	const struct hwt_answer *answer = trial->answer;
	const struct hwt_bounds_per_turn *bounds = &answer->counted;
	double turns = (double)round->workload->turns;
	struct hwt_check check = { .workload = round->workload->name,
				   .event = trial->event,
				   .hardware = is_hardware(answer),
				   .cpu = validation->cpu,
				   .measured = trial->value.value,
				   .status = trial->value.status,
				   .cause = *trial->cause ? trial->cause : NULL };

	if (validation->simulated && answer->simulated.high != 0)
		bounds = &answer->simulated;
	check.expected = (uint64_t)llround(bounds->expected * turns);
	check.low = (uint64_t)llround(bounds->low * turns);
	check.high = (uint64_t)llround(bounds->high * turns);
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
	const struct hwt_value *worse = few->status > many->status ? few : many;

	trial->value.status = worse->status;
	trial->value.value = many->value > few->value ? many->value - few->value : 0;
	snprintf(trial->cause, sizeof(trial->cause), "%s", worse->cause ?: "");
}

/* The last error says why these trials have no value. */
static int give_up(const struct validation *validation, struct trial *trials, size_t count,
		   enum hwt_severity severity)
{
	for (size_t i = 0; i < count; i++)
		snprintf(trials[i].cause, sizeof(trials[i].cause), "%s", hwt_last_finding()->cause);
	return hwt_findings_add_error(validation->findings, severity) ? 0 : hwt_no_memory();
}

static int count_turns(struct round *round, struct hwt_counters *counters, uint64_t turns,
		       struct hwt_value *value)
{
	struct hwt_sample *before = NULL, *after = NULL;
	/* The first of these only allocates, so that none of it is counted. */
	int err = hwt_sample(counters, &after) ?: hwt_sample(counters, &before);

	err = err ?: hwt_workload_run(round->workload, &round->chase, turns);
	err = err ?: hwt_sample(counters, &after);
	err = err ?: hwt_delta(counters, before, after, value);
	hwt_sample_free(before);
	hwt_sample_free(after);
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
	err = err ?: count_turns(round, counters, 1, &few);
	for (int attempt = 0; !err && attempt < ATTEMPTS; attempt++) {
		err = count_turns(round, counters, 1, &few) ?:
			      count_turns(round, counters, 1 + round->workload->turns, &many);
		if (err)
			break;
		record(trial, &few, &many);
		if (judge(validation, round, trial).verdict != HWT_CHECK_FAIL)
			break;
	}
	err = err ?: hwt_findings_append(validation->findings, hwt_counters_findings(counters));
	hwt_close(counters);
	return err;
}

/* Runs the workload as a command. The values' causes live as long as *counters. */
static int simulate_turns(const struct validation *validation, const struct round *round,
			  const char *events, uint64_t turns, struct hwt_counters **counters,
			  struct hwt_value *values)
{
	struct hwt_options options = validation->options;
	char *command[MAX_COMMAND + 2] = { NULL }, work[64];
	struct hwt_sample *sample = NULL;
	size_t count = 0;
	int err;

	/* Numbers of one length take the same work to read. */
	snprintf(work, sizeof(work), "%s:%09llu", round->workload->name, (unsigned long long)turns);
	for (; count < MAX_COMMAND && options.command[count]; count++)
		command[count] = options.command[count];
	command[count] = work;
	options.command = command;
	options.flags |= HWT_ALLOW_MISSING;
	err = hwt_open(counters, events, &options);
	if (err) {
		*counters = NULL;
		return err;
	}
	err = hwt_start(*counters);
	while (!err && (err = hwt_wait(*counters, 0, -1)) == -EINTR)
		err = 0;
	err = HWT_MIN(err, 0) ?: hwt_stop(*counters) ?: hwt_sample(*counters, &sample);
	err = err ?: hwt_delta(*counters, NULL, sample, values);
	hwt_sample_free(sample);
	if (!err && hwt_command_status(*counters) != 0)
		return hwt_fail(-ECHILD, "valgrind-failed",
				"check that 'valgrind --tool=callgrind' can run a program",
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
	struct hwt_value *values = calloc(2 * round->count, sizeof(*values));
	struct hwt_counters *few = NULL, *many = NULL;
	char *events = NULL;
	int err = values ? 0 : hwt_no_memory();

	for (size_t i = 0; !err && i < round->count; i++)
		err = hwt_append_string(&events, "%s%s", i ? "," : "", round->trials[i].event);
	err = err ?: simulate_turns(validation, round, events, 1, &few, values);
	err = err   ?:
		      simulate_turns(validation, round, events, 1 + round->workload->turns, &many,
				     values + round->count);
	for (size_t i = 0; !err && i < round->count; i++)
		record(&round->trials[i], &values[i], &values[round->count + i]);
	err = err ?: add_simulators_findings(validation, hwt_counters_findings(many));
	hwt_close(few);
	hwt_close(many);
	free(events);
	free(values);
	return err;
}

static int measure_round(const struct validation *validation, struct round *round)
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

static int report(const struct validation *validation, const struct hwt_check *check)
{
	const char *fix = "close other programs and try again; `hwtally doctor --probe` tries "
			  "each counter and ring";

	if (check->verdict == HWT_CHECK_FAIL && check->status != HWT_SUSPECT &&
	    !hwt_findings_add(validation->findings, HWT_ERROR, check->cause, fix,
			      "%s gave %llu in the workload %s, where %llu to %llu is right",
			      check->event, (unsigned long long)check->measured, check->workload,
			      (unsigned long long)check->low, (unsigned long long)check->high))
		return hwt_no_memory();
	return validation->take(check, validation->context);
}

static int run_rounds(const struct validation *validation)
{
	int err = 0;

	for (const struct hwt_workload *workload = hwt_workloads; !err && workload->name;
	     workload++) {
		struct round round = { .workload = workload };

		err = plan_round(validation, &round) ?: measure_round(validation, &round);
		for (size_t i = 0; i < round.count; i++) {
			struct hwt_check check = judge(validation, &round, &round.trials[i]);

			err = err ?: report(validation, &check);
			free(round.trials[i].event);
		}
		hwt_chase_close(&round.chase);
		free(round.trials);
	}
	return err;
}

static int pin(const struct hwt_cpuset *cpus)
{
	return sched_setaffinity(0, sizeof(cpus->bits), (const cpu_set_t *)cpus->bits);
}

static int run_on_cpu(struct validation *validation, int cpu)
{
	struct hwt_cpuset one = { 0 };
	char name[16];
	int err;

	hwt_cpuset_add(&one, cpu);
	if (pin(&one) < 0)
		return hwt_fail(-errno, "bad-input", "choose a CPU that this process may use",
				"cannot run on CPU %d: %m", cpu);
	snprintf(name, sizeof(name), "%d", cpu);
	validation->cpu = cpu;
	validation->options.cpus = validation->direct ? name : NULL;
	err = run_rounds(validation);
	validation->options.cpus = NULL;
	return err;
}

static int choose_cpus(const struct hwt_options *options, const struct hwt_cpuset *allowed,
		       struct hwt_cpuset *cpus)
{
	const struct hwt_core_type *type;

	if (options->cpus)
		return hwt_machine_parse_cpus(options->machine, options->cpus, cpus);
	for (size_t i = 0; (type = hwt_machine_core_type(options->machine, i)); i++) {
		struct hwt_cpuset usable = type->cpus;

		hwt_cpuset_intersect(&usable, allowed);
		hwt_cpuset_add(cpus, hwt_cpuset_next(&usable, -1));
	}
	if (!hwt_cpuset_count(cpus))
		hwt_cpuset_add(cpus, hwt_cpuset_next(allowed, -1));
	return 0;
}

static int run_on_cpus(struct validation *validation)
{
	struct hwt_cpuset allowed = { 0 }, cpus = { 0 };
	int err;

	if (sched_getaffinity(0, sizeof(allowed.bits), (cpu_set_t *)allowed.bits) < 0)
		return hwt_fail(-errno, "io-error", NULL, "cannot read this thread's CPUs: %m");
	err = choose_cpus(&validation->options, &allowed, &cpus);
	hwt_for_each_cpu(cpu, &cpus)
		err = err ?: run_on_cpu(validation, cpu);
	pin(&allowed);
	return err;
}

static int check_wanted(const struct hwt_event *event)
{
	char *names = NULL;

	if (!(event->rings & HWT_USER))
		return hwt_fail(-EINVAL, "bad-input", "`hwtally doctor --probe` tries the kernel",
				"%s: the workloads run in user mode", event->name);
	for (const struct hwt_workload *workload = hwt_workloads; workload->name; workload++)
		for (const struct hwt_answer *answer = workload->answers; answer->event; answer++) {
			if (hwt_same(answer->event, event->portable)) {
				free(names);
				return 0;
			}
			if (!names || !strstr(names, answer->event))
				hwt_append_string(&names, "%s%s", names ? ", " : "choose from ",
						  answer->event);
		}
	hwt_set_error("bad-input", names, "no workload has a known answer for %s", event->name);
	free(names);
	return -EINVAL;
}

int hwt_validate(const char *events, const struct hwt_options *options,
		 int (*take)(const struct hwt_check *check, void *context), void *context,
		 struct hwt_findings *findings)
{
	struct validation validation = { .take = take, .context = context, .findings = findings };
	struct hwt_options *own = &validation.options;
	const struct hwt_backend *backend;
	int err = hwt_copy_options(own, options);

	if (err)
		return err;
	backend = hwt_find_backend(own->backend);
	if (!backend)
		return -EINVAL;
	validation.simulated = backend == &hwt_estimate_backend;
	validation.direct = !validation.simulated && backend != &hwt_perf_backend;
	if (!own->machine || validation.simulated != !!own->command)
		return hwt_fail(-EINVAL, "bad-input", NULL,
				"validation needs a machine, and a command only for an estimate");
	if (events)
		err = hwt_events_parse(&validation.wanted, own->machine, own->catalog, events);
	if (err)
		return err;
	for (size_t i = 0; !err && events && i < validation.wanted->count; i++)
		err = check_wanted(validation.wanted->items[i]);
	err = err ?: run_on_cpus(&validation);
	hwt_events_free(validation.wanted);
	return err;
}
