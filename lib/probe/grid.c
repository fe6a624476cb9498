// SPDX-License-Identifier: MIT
/* Measuring the grid: work of known length on each event and counter, in each ring. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <hwtally.h>
#include <hwtally/event.h>
#include <hwtally/util.h>

#include "os/process.h"
#include "probe/probe.h"
#include "workload/trigger.h"
#include "workload/workload.h"

#define TURNS 1000000
#define SYSTEM_CALLS 200

/* A direct backend counts whatever else runs on the CPU, so too much may be another's work. */
#define ATTEMPTS 8

static const struct subject {
	const char *event;
	int per_turn;		  /* 0 if it must only advance */
	enum hwt_trigger trigger; /* the work that causes it, if the loop does not */
} through_perf[] = {
	{ "instructions", HWT_LOOP_INSTRUCTIONS },
	{ "branches", 1 },
	{ "cycles" },
	{ "ref-cycles" },
	{ "branch-misses", 0, HWT_TRIGGER_BRANCHES },
	{ "llc-references", 0, HWT_TRIGGER_MEMORY },
	{ "llc-misses", 0, HWT_TRIGGER_MEMORY },
}, on_fixed[] = {
	{ "instructions", HWT_LOOP_INSTRUCTIONS },
	{ "cycles" },
	{ "ref-cycles" },
	{ "slots" },
};

struct bench {
	struct hwt_machine *machine;
	const struct hwt_core_type *type;
	int cpu;
	const char *backend;
	const char *refusal; /* the cause for which this backend is not tried, or NULL */
	char **text;
};

struct cell {
	const struct subject *subject;
	enum hwt_column column;
};

static int work(const void *argument)
{
	const struct cell *cell = argument;

	if (cell->subject->trigger)
		return hwt_run_trigger(cell->subject->trigger);
	if (cell->column == HWT_COLUMN_KERNEL)
		hwt_work_system_calls(SYSTEM_CALLS);
	else
		hwt_work_loop(TURNS);
	return 0;
}

/* Keeps the count that is nearest to what is expected. */
static int measure(struct hwt_counters *counters, const struct subject *subject,
		   enum hwt_column column, struct hwt_value *best)
{
	bool known = subject->per_turn > 0 && column != HWT_COLUMN_KERNEL;
	int64_t expected = (int64_t)subject->per_turn * TURNS;
	const struct cell cell = { subject, column };
	int err = hwt_count_work(counters, work, &cell, best);

	for (int attempt = 1; !err && attempt < ATTEMPTS; attempt++) {
		bool turns_taken =
			best->status == HWT_SCALED || hwt_same(best->cause, "not-scheduled");
		bool too_many = known && (int64_t)best->value > expected + expected / 100;
		struct hwt_value value;

		if (!turns_taken && !too_many)
			break;
		err = hwt_count_work(counters, work, &cell, &value);
		if (!err && value.status != HWT_MISSING &&
		    (best->status == HWT_MISSING || (turns_taken && value.status == HWT_COUNTED) ||
		     llabs((int64_t)value.value - expected) <
			     llabs((int64_t)best->value - expected)))
			*best = value;
	}
	return err;
}

static int add_cell(const struct bench *bench, const struct subject *subject, const char *counter,
		    enum hwt_column column)
{
	static const char *const modifiers[HWT_COLUMNS] = { "u", "k", "uk" };
	struct hwt_options options = { sizeof(options), .backend = bench->backend,
				       .machine = bench->machine };
	struct hwt_counters *counters = NULL;
	const char *cause = bench->refusal;
	struct hwt_value value = { 0 };
	char name[64], cpu[16];
	int err;

	snprintf(name, sizeof(name), "%s:%s%s%s", subject->event, modifiers[column],
		 *counter ? "@" : "", counter);
	snprintf(cpu, sizeof(cpu), "%d", bench->cpu);
	options.cpus = *counter ? cpu : NULL;
	if (!cause &&
	    (hwt_open(&counters, name, &options) || measure(counters, subject, column, &value)))
		cause = hwt_last_finding()->cause;
	else if (value.status == HWT_MISSING || hwt_same(value.cause, "counter-stolen"))
		cause = value.cause;
	/* Those two faults are told from the whole row. */
	if (cause && !hwt_word_in(cause, "not-advancing dead-ring"))
		err = hwt_append_string(bench->text, "\t%s", cause);
	else
		err = hwt_append_string(bench->text, "\t%" PRIu64, value.value);
	hwt_close(counters);
	return err;
}

static int add_row(const struct bench *bench, const struct subject *subject, const char *counter)
{
	int err = hwt_append_string(bench->text, "\n%s\t%s\t%d\t%s\t%s\t%d", bench->backend,
				    bench->type->name, bench->cpu, subject->event, counter,
				    subject->per_turn * TURNS);

	for (enum hwt_column column = 0; !err && column < HWT_COLUMNS; column++)
		err = add_cell(bench, subject, counter, column);
	return err;
}

static int add_direct_rows(struct bench *bench, const struct hwt_probe_plan *plan)
{
	int err = 0;

	bench->backend = plan->direct;
	bench->refusal = NULL;
	hwt_for_each_bit(counter, bench->type->general)
		if (!err)
			err = add_row(bench, &through_perf[0], hwt_counter_name(counter));
	for (int i = 0; !err && i < (int)HWT_ARRAY_SIZE(on_fixed); i++)
		if (bench->type->fixed >> i & 1)
			err = add_row(bench, &on_fixed[i], hwt_counter_name(HWT_FIXED(i)));
	return err;
}

static int add_perf_rows(struct bench *bench, const struct hwt_probe_plan *plan)
{
	int err = 0;

	bench->backend = "perf";
	bench->refusal = plan->perf_refusal;
	for (size_t i = 0; !err && i < HWT_ARRAY_SIZE(through_perf); i++)
		err = add_row(bench, &through_perf[i], "");
	return err;
}

/* Moves to the first CPU of the type that will have us, and returns it, or -1. */
static int move_to(const struct hwt_cpuset *cpus)
{
	hwt_for_each_cpu(cpu, cpus)
		if (hwt_move_to_cpu(cpu) == 0)
			return cpu;
	return -1;
}

int hwt_probe_grid(char **text, const void *argument)
{
	const struct hwt_probe_plan *plan = argument;
	struct hwt_cpuset before = { 0 };
	struct bench bench = { .text = text };
	int err;

	if (hwt_get_affinity(0, &before))
		return -errno;
	/* It opens its own machine, so that a snapshot does not record the backends' reads. */
	err = hwt_machine_open(&bench.machine, NULL);
	for (size_t i = 0; !err && (bench.type = hwt_machine_core_type(bench.machine, i)); i++) {
		struct hwt_cpuset chosen = before;

		/* The affinity comes first, so that `taskset` can choose the CPU to probe. */
		hwt_cpuset_intersect(&chosen, &bench.type->cpus);
		bench.cpu = move_to(hwt_cpuset_count(&chosen) ? &chosen : &bench.type->cpus);
		if (bench.cpu >= 0 && plan->perf)
			err = add_perf_rows(&bench, plan);
		if (bench.cpu >= 0 && plan->direct && !err)
			err = add_direct_rows(&bench, plan);
	}
	hwt_set_affinity(0, &before);
	hwt_machine_close(bench.machine);
	return err;
}
