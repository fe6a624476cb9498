// SPDX-License-Identifier: MIT
/*
 * How long a thread and its children really ran.
 *
 * From Linux 5.13 until a fix of April 2025, a child that ends while a group is off the PMU takes
 * the last stretch of that group's enabled time with it. A short child that the group never got to
 * see leaves no trace, so a part of the work would pass for the whole. A software event is never
 * off, and keeps the true time.
 */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "count/perf/perf.h"

/* Before Linux 6.2 software events have a clock of their own, which may run ahead a little. */
#define CLOCK_SLACK(ns) ((ns) / 256)

static bool is_core(const struct perf_plan *plan)
{
	return perf_lead(plan)->kind == HWT_PMU_CORE;
}

static bool shares_its_pmu(const struct perf *perf, const struct perf_plan *plan)
{
	for (const struct perf_plan *other = perf->plans; other < plan; other++)
		if (is_core(other) && perf_lead(other)->core_type == perf_lead(plan)->core_type)
			return true;
	return false;
}

static bool needs_timekeeper(const struct perf *perf, size_t core_plans)
{
	/* A group that samples is for one CPU, and is off while its thread is on any other. */
	if (perf->split == PERF_OWN_GROUPS || perf->set->sampling)
		return perf->plan_count;
	if (perf->split == PERF_AT_SWITCHES)
		return false;
	return core_plans > (perf->split == PERF_AT_EXITS ? 0 : 1);
}

/* A thread's own time is held against its timekeeper's, so it must be by the same clock. */
static int plan_own_clock(struct perf *perf)
{
	const struct perf_plan plan = { { { PERF_HIDDEN, &perf->own_clock } }, 1, true };

	hwt_for_each_struct(other, perf->plans, perf->plan_count)
		if (perf_lead(other)->type == PERF_TYPE_SOFTWARE)
			return 0;
	perf->own_clock = hwt_perf_dummy;
	return hwt_append(perf->plans, perf->plan_count, plan);
}

/* Its plan comes first, so that it is read before the groups whose time it vouches for. */
int hwt_perf_plan_timekeeper(struct perf *perf)
{
	const struct perf_plan plan = { { { PERF_HIDDEN, &hwt_perf_dummy } }, 1, true };
	size_t core_plans = 0;

	perf->takes_turns = false;
	for (size_t i = 0; i < perf->plan_count; i++) {
		if (is_core(&perf->plans[i])) {
			bool pinned = perf_is_pinned(perf, &perf->plans[i]);

			/* A child's pinned group that finds no counters stops, and its times do
			 * too. */
			core_plans += 1 + pinned;
			perf->takes_turns |= pinned || shares_its_pmu(perf, &perf->plans[i]);
		}
	}
	if (!needs_timekeeper(perf, core_plans) || !perf->inherit || perf->set->cpu_wide ||
	    perf->time_only_refused)
		return 0;
	if ((perf->split == PERF_OWN_GROUPS && plan_own_clock(perf)) ||
	    hwt_append(perf->plans, perf->plan_count, plan))
		return hwt_no_memory();
	memmove(&perf->plans[1], &perf->plans[0], (perf->plan_count - 1) * sizeof(plan));
	perf->plans[0] = plan;
	return 0;
}

void hwt_perf_count_timekeepers(struct perf *perf)
{
	perf->timekeepers = 0;
	for (size_t i = 0; i < perf->group_count; i++)
		perf->timekeepers += perf_is_timekeeper(perf->groups[i].plan);
}

static int by_thread(const void *left, const void *right)
{
	const struct perf_group *a = left, *b = right;

	return a->target.thread - b->target.thread;
}

/* A task's credited groups stand together, in the order of the plans. */
void hwt_perf_time_credited(const struct perf *perf, struct perf_group *group)
{
	const struct perf_group *keeper = group;

	group->enabled_ns = group->running_ns;
	if (!perf->timekeepers || !is_core(group->plan))
		return;
	while (!perf_is_timekeeper(keeper->plan))
		keeper--;
	group->enabled_ns =
		HWT_MAX(group->running_ns, keeper->running_ns - CLOCK_SLACK(keeper->running_ns));
}

void hwt_perf_mend_enabled(const struct perf *perf, struct perf_group *group)
{
	const struct perf_group *keeper;

	if (!(perf->takes_turns || perf->set->sampling) || !is_core(group->plan) || perf->split)
		return;
	keeper = bsearch(group, perf->groups, perf->timekeepers, sizeof(*group), by_thread);
	if (keeper)
		group->enabled_ns = HWT_MAX(group->enabled_ns,
					    keeper->enabled_ns - CLOCK_SLACK(keeper->enabled_ns));
}
