// SPDX-License-Identifier: MIT
/* A validation: which events meet which workloads on which CPUs, and the report of each check. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "count/backend.h"
#include "count/options.h"
#include "probe/round.h"

static int add_trial(struct round *round, const struct hwt_known_answer *answer, char *event)
{
	struct trial trial = { event, answer, .value.status = HWT_MISSING };

	if (event && hwt_append(round->trials, round->count, trial) == 0)
		return 0;
	free(event);
	return hwt_no_memory();
}

static int add_wanted(struct round *round, const struct hwt_known_answer *answer,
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
	const struct hwt_known_answer *answer = &round->workload->answers[0];
	const struct hwt_core_type *type =
		hwt_machine_type_of(validation->options.machine, validation->cpu);
	int err = 0;

	hwt_for_each_bit(counter, type ? type->general : 0)
		if (!err)
			err = add_trial(
				round, answer,
				hwt_format("%s:u@%s", answer->event, hwt_counter_name(counter)));
	return err;
}

static int plan_round(const struct validation *validation, struct round *round)
{
	int err = 0;

	for (const struct hwt_known_answer *answer = round->workload->answers;
	     !err && answer->event; answer++)
		err = validation->wanted ?
			      add_wanted(round, answer, validation->wanted) :
			      add_trial(round, answer, hwt_format("%s:u", answer->event));
	if (!err && validation->direct && !validation->wanted &&
	    round->workload->work == HWT_WORK_LOOP)
		err = add_counters(validation, round);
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

		err = plan_round(validation, &round);
		if (!err)
			err = hwt_round_measure(validation, &round);
		hwt_for_each_struct(trial, round.trials, round.count) {
			struct hwt_check check = hwt_round_judge(validation, &round, trial);

			if (!err)
				err = report(validation, &check);
			free(trial->event);
		}
		hwt_chase_close(&round.chase);
		free(round.trials);
	}
	return err;
}

static int run_on_cpu(struct validation *validation, int cpu)
{
	char name[16];
	int err;

	if (hwt_move_to_cpu(cpu))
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
	if (options->cpus)
		return hwt_machine_parse_cpus(options->machine, options->cpus, cpus);
	hwt_for_each_core_type(type, options->machine) {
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

	if (hwt_get_affinity(0, &allowed))
		return hwt_fail(-errno, "io-error", NULL, "cannot read this thread's CPUs: %m");
	err = choose_cpus(&validation->options, &allowed, &cpus);
	hwt_for_each_cpu(cpu, &cpus)
		if (!err)
			err = run_on_cpu(validation, cpu);
	hwt_set_affinity(0, &allowed);
	return err;
}

static int check_wanted(const struct hwt_event *event)
{
	char *names hwt_auto_free = NULL;

	if (!(event->rings & HWT_USER))
		return hwt_fail(-EINVAL, "bad-input", "`hwtally doctor --probe` tries the kernel",
				"%s: the workloads run in user mode", event->name);
	for (const struct hwt_workload *workload = hwt_workloads; workload->name; workload++)
		for (const struct hwt_known_answer *answer = workload->answers; answer->event;
		     answer++) {
			if (hwt_same(answer->event, event->portable))
				return 0;
			if (!names || !strstr(names, answer->event))
				hwt_append_string(&names, "%s%s", names ? ", " : "choose from ",
						  answer->event);
		}
	hwt_set_error("bad-input", names, "no workload has a known answer for %s", event->name);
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
	validation.simulated = backend->simulated;
	validation.direct = backend->direct;
	if (!own->machine || validation.simulated != !!own->command)
		return hwt_fail(-EINVAL, "bad-input", NULL,
				"validation needs a machine, and a command only for an estimate");
	if (events)
		err = hwt_events_parse(&validation.wanted, own->machine, own->catalog, events);
	for (size_t i = 0; !err && events && i < validation.wanted->count; i++)
		err = check_wanted(validation.wanted->items[i]);
	if (!err)
		err = run_on_cpus(&validation);
	hwt_events_free(validation.wanted);
	return err;
}
