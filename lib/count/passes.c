// SPDX-License-Identifier: MIT
/* Splitting a list of events into runs that need no multiplexing. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "count/backend.h"
#include "count/fast.h"
#include "count/options.h"

struct planner {
	struct hwt_machine *machine;
	const struct hwt_backend *backend;
	const struct hwt_events *events;
	int *passes;
	struct hwt_request *requests; /* room for one of each event */
	size_t *owners;		      /* their events */
	uint64_t busy[HWT_CORE_TYPES_MAX];
};

static const struct hwt_encoding *encoding_on(const struct hwt_event *event, const char *pmu)
{
	for (size_t i = 0; i < event->encoding_count; i++)
		if (hwt_same(event->encodings[i]->pmu, pmu))
			return event->encodings[i];
	return NULL;
}

static bool needs_counter(const struct hwt_encoding *encoding)
{
	return encoding->kind == HWT_PMU_CORE || encoding->kind == HWT_PMU_UNCORE;
}

static uint64_t busy_on(const struct planner *planner, const struct hwt_encoding *encoding)
{
	for (size_t i = 0; encoding->core_type && i < HWT_CORE_TYPES_MAX; i++)
		if (hwt_machine_core_type(planner->machine, i) == encoding->core_type)
			return planner->busy[i];
	return 0;
}

/* The requests on an encoding's PMU by the events that are in `pass`, which may be -1. */
static size_t gather(const struct planner *planner, const struct hwt_encoding *like, int pass)
{
	size_t count = 0;

	for (size_t i = 0; i < planner->events->count; i++) {
		const struct hwt_event *event = planner->events->items[i];
		const struct hwt_encoding *encoding = encoding_on(event, like->pmu);

		if (encoding && planner->passes[i] == pass) {
			planner->owners[count] = i;
			planner->requests[count++] = (struct hwt_request){ event, encoding };
		}
	}
	return count;
}

/* Linux's scheduler has rules of its own. */
static bool pmu_takes(const struct planner *planner, const struct hwt_encoding *like, int pass)
{
	size_t count = gather(planner, like, pass);
	uint64_t busy = busy_on(planner, like);

	if (planner->backend->direct)
		return hwt_assign(planner->requests, count, busy) == 0;
	return hwt_assign_passes(planner->requests, count, busy) == 1;
}

/* Whether every PMU of this event can take all that its pass holds. */
static bool fits(const struct planner *planner, size_t index)
{
	const struct hwt_event *event = planner->events->items[index];

	for (size_t i = 0; i < event->encoding_count; i++) {
		const struct hwt_encoding *encoding = event->encodings[i];

		if (needs_counter(encoding) &&
		    !pmu_takes(planner, encoding, planner->passes[index]))
			return false;
	}
	return true;
}

/* The encoding to plan an event by: that of the core type with the fewest counters. */
static const struct hwt_encoding *tightest(const struct hwt_event *event)
{
	const struct hwt_encoding *best = NULL;

	for (size_t i = 0; i < event->encoding_count; i++) {
		const struct hwt_encoding *encoding = event->encodings[i];

		if (needs_counter(encoding) &&
		    (!best || __builtin_popcountll(encoding->counters) <
				      __builtin_popcountll(best->counters)))
			best = encoding;
	}
	return best;
}

static int plan_each_pmu(const struct planner *planner)
{
	for (size_t i = 0; i < planner->events->count; i++) {
		const struct hwt_encoding *encoding = tightest(planner->events->items[i]);
		size_t count;
		int passes;

		if (!encoding || planner->passes[i] >= 0)
			continue;
		count = gather(planner, encoding, -1);
		passes = hwt_assign_passes(planner->requests, count, busy_on(planner, encoding));
		if (passes < 0)
			return passes;
		for (size_t j = 0; j < count; j++)
			planner->passes[planner->owners[j]] = planner->requests[j].pass;
	}
	return 0;
}

static bool go_together(const struct planner *planner, size_t a, size_t b)
{
	int group = planner->events->items[a]->group;

	return a == b || (group >= 0 && planner->events->items[b]->group == group);
}

static bool try_pass(const struct planner *planner, size_t index, int pass)
{
	for (size_t i = 0; i < planner->events->count; i++)
		if (go_together(planner, index, i))
			planner->passes[i] = pass;
	for (size_t i = 0; i < planner->events->count; i++)
		if (go_together(planner, index, i) && !fits(planner, i))
			return false;
	return true;
}

static int count_passes(const struct planner *planner)
{
	int count = 1;

	for (size_t i = 0; i < planner->events->count; i++)
		count = HWT_MAX(count, planner->passes[i] + 1);
	return count;
}

/* A weak group that fits no pass stays as its PMU's plan has split it. */
static bool is_split(const struct planner *planner, size_t index)
{
	const struct hwt_encoding *own = tightest(planner->events->items[index]);

	for (size_t i = 0; own && i < planner->events->count; i++)
		if (go_together(planner, index, i) &&
		    planner->passes[i] != planner->passes[index] &&
		    encoding_on(planner->events->items[i], own->pmu))
			return true;
	return false;
}

/* Each PMU was planned alone, but an event may span two core types, and a group several PMUs. */
static int reconcile(const struct planner *planner, size_t index)
{
	int passes = count_passes(planner);

	if (planner->passes[index] < 0 || is_split(planner, index) ||
	    try_pass(planner, index, planner->passes[index]))
		return 0;
	for (int pass = 0; pass <= passes; pass++)
		if (try_pass(planner, index, pass))
			return 0;
	return planner->events->items[index]->weak_group ? 0 : -ENOSPC;
}

static bool is_used(const struct planner *planner, int pass)
{
	for (size_t i = 0; i < planner->events->count; i++)
		if (planner->passes[i] == pass)
			return true;
	return false;
}

static void drop_empty_passes(const struct planner *planner)
{
	for (int pass = count_passes(planner) - 1; pass >= 0; pass--)
		if (!is_used(planner, pass))
			for (size_t i = 0; i < planner->events->count; i++)
				planner->passes[i] -= planner->passes[i] > pass;
}

static int plan(struct planner *planner)
{
	size_t count = planner->events->count;
	const struct hwt_core_type *type;
	int err;

	for (size_t i = 0; i < HWT_CORE_TYPES_MAX && planner->backend->busy; i++) {
		type = hwt_machine_core_type(planner->machine, i);
		planner->busy[i] = type ? planner->backend->busy(planner->machine, type) : 0;
	}
	err = plan_each_pmu(planner);
	for (size_t i = 0; i < count && !err; i++)
		err = reconcile(planner, i);
	drop_empty_passes(planner);
	return err;
}

int hwt_plan_passes(const struct hwt_events *events, const struct hwt_options *options, int *passes)
{
	struct planner planner = { .events = events, .passes = passes };
	struct hwt_options copy;
	int err = hwt_copy_options(&copy, options);

	if (err)
		return err;
	planner.backend = hwt_find_backend(copy.backend);
	if (!planner.backend)
		return -EINVAL;
	if (!copy.machine)
		return hwt_fail(-EINVAL, "bad-input", "set the options' machine",
				"passes are planned for the machine that the events were read for");
	planner.machine = copy.machine;
	planner.requests = calloc(events->count + 1, sizeof(*planner.requests));
	planner.owners = calloc(events->count + 1, sizeof(*planner.owners));
	for (size_t i = 0; i < events->count; i++)
		passes[i] = -1;
	if (!planner.requests || !planner.owners)
		err = hwt_no_memory();
	else if (!planner.backend->simulated)
		err = plan(&planner);
	/* What needs no counter goes in the first pass. */
	for (size_t i = 0; i < events->count; i++)
		passes[i] = HWT_MAX(passes[i], 0);
	free(planner.requests);
	free(planner.owners);
	return err ? err : count_passes(&planner);
}
