// SPDX-License-Identifier: MIT
/* The estimate backend: events from Valgrind's simulator, for machines that cannot count. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "count/estimate/valgrind.h"
#include "count/set.h"

#define L1_MISSES (HWT_COST(L1_FETCH_MISSES) | HWT_COST(L1_READ_MISSES) | HWT_COST(L1_WRITE_MISSES))
#define LL_MISSES (HWT_COST(LL_FETCH_MISSES) | HWT_COST(LL_READ_MISSES) | HWT_COST(LL_WRITE_MISSES))

/* Each event is the sum of some costs. With no L2, what misses the first level asks the last. */
static const struct {
	const char *name;
	unsigned int costs;
} simulated[] = {
	{ "instructions", HWT_COST(FETCHES) },
	{ "branches", HWT_COST(CONDITIONALS) | HWT_COST(INDIRECTS) },
	{ "branch-misses", HWT_COST(CONDITIONAL_MISSES) | HWT_COST(INDIRECT_MISSES) },
	{ "retired-branch-misses", HWT_COST(CONDITIONAL_MISSES) | HWT_COST(INDIRECT_MISSES) },
	{ "llc-references", L1_MISSES },
	{ "llc-misses", LL_MISSES },
	{ "cache-references", L1_MISSES },
	{ "cache-misses", LL_MISSES },
	{ "L1-dcache-loads", HWT_COST(READS) },
	{ "L1-dcache-load-misses", HWT_COST(L1_READ_MISSES) },
	{ "L1-dcache-stores", HWT_COST(WRITES) },
	{ "L1-dcache-store-misses", HWT_COST(L1_WRITE_MISSES) },
	{ "L1-icache-load-misses", HWT_COST(L1_FETCH_MISSES) },
	{ "LLC-loads", HWT_COST(L1_READ_MISSES) },
	{ "LLC-load-misses", HWT_COST(LL_READ_MISSES) },
	{ "LLC-stores", HWT_COST(L1_WRITE_MISSES) },
	{ "LLC-store-misses", HWT_COST(LL_WRITE_MISSES) },
};

struct estimate {
	struct hwt_valgrind valgrind;
	struct hwt_outcome simulation;
	int pid;
	bool collected;
};

static unsigned int costs_of(const struct hwt_event *event)
{
	for (size_t i = 0; i < HWT_ARRAY_SIZE(simulated); i++)
		if (hwt_same(event->portable, simulated[i].name))
			return simulated[i].costs;
	return 0;
}

static int check_event(const struct hwt_event *event)
{
	if (!costs_of(event))
		return hwt_fail(
			-ENOENT, "unsupported-event",
			"choose from instructions, branches, branch-misses, llc-references, "
			"llc-misses and the L1-dcache and LLC loads and stores",
			"the simulator has no %s", event->name);
	if (event->rings_given && event->rings & HWT_KERNEL)
		return hwt_fail(-ENOENT, "unsupported-event", "ask for :u",
				"%s: the simulator does not see the kernel", event->name);
	return 0;
}

/* A command that cannot be run is left as it is, to fail as it would with any other backend. */
static int estimate_wrap(struct hwt_set *set, char *const **command)
{
	struct estimate *estimate = calloc(1, sizeof(*estimate));
	unsigned int costs = 0;
	int err = 0;

	if (!estimate)
		return hwt_no_memory();
	set->backend_data = estimate;
	if (set->cpu_wide || set->options.pid)
		return 0;
	for (size_t i = 0; i < set->events->count && !err; i++) {
		err = check_event(set->events->items[i]);
		if (err)
			err = hwt_set_lose_event(set, i, err);
		else
			costs |= costs_of(set->events->items[i]);
	}
	if (err || !costs || !hwt_can_run((*command)[0]))
		return err;
	err = hwt_valgrind_prepare(&estimate->valgrind, set->machine, *command, costs,
				   &set->findings);
	if (!err)
		*command = estimate->valgrind.argv;
	return err;
}

static int estimate_open(struct hwt_set *set)
{
	struct estimate *estimate = set->backend_data;
	int result = 0;

	if (!set->options.command || set->cpu_wide || set->options.pid)
		return hwt_fail(-EINVAL, "wrong-backend", "give a command, and no other target",
				"only a command can be simulated");
	estimate->pid = hwt_counters_of(set)->command.pid;
	for (size_t i = 0; i < set->events->count && result >= 0; i++)
		if (!hwt_set_has_lost(set, i))
			result = hwt_set_add_channel(
				set,
				&(struct hwt_channel){ i, HWT_NOWHERE, HWT_USER, HWT_ANY_COUNTER });
	return HWT_MIN(result, 0);
}

static int estimate_switch(struct hwt_set *set)
{
	return 0;
}

static int estimate_read(struct hwt_set *set, struct hwt_reading *readings)
{
	const struct hwt_counters *counters = hwt_counters_of(set);
	struct estimate *estimate = set->backend_data;
	const struct hwt_outcome *simulation = &estimate->simulation;

	if (counters->command.pid || !estimate->valgrind.folder) {
		estimate->simulation.status = HWT_MISSING;
		estimate->simulation.cause =
			counters->command.pid ? "still-running" : "exec-failed";
	} else if (!estimate->collected) {
		int err = hwt_valgrind_collect(estimate->valgrind.folder, estimate->pid,
					       &estimate->simulation, &set->findings);

		if (err)
			return err;
		estimate->collected = true;
	}
	for (size_t i = 0; i < counters->channel_count; i++) {
		hwt_for_each_bit(cost, costs_of(set->events->items[counters->channels[i].event]))
			readings[i].raw += simulation->costs[cost];
		readings[i].status = simulation->status;
		readings[i].cause = simulation->cause;
	}
	return 0;
}

static void estimate_close(struct hwt_set *set)
{
	struct estimate *estimate = set->backend_data;

	hwt_valgrind_clear(&estimate->valgrind);
	free(estimate);
}

const struct hwt_backend hwt_estimate_backend = {
	.name = "estimate",
	.simulated = true,
	.wrap = estimate_wrap,
	.open = estimate_open,
	.start = estimate_switch,
	.stop = estimate_switch,
	.read = estimate_read,
	.close = estimate_close,
};
