// SPDX-License-Identifier: MIT
/*
 * Which events to open together.
 *
 * One group costs one read, and its counts cover the same time, so a PMU's events are one group
 * whenever that can run. Otherwise the user's groups stay whole and the other events go singly,
 * which lets the kernel keep every counter busy.
 */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "count/perf/perf.h"
#include "diagnose/perf.h"
#include "machine/machine.h"

/* Members of one PMU. One that has found its plan has no encoding any more. */
struct pool {
	struct perf_member *members;
	size_t count;
};

static bool same_pmu(const struct hwt_encoding *a, const struct hwt_encoding *b)
{
	return a->kind == b->kind && hwt_same(a->pmu, b->pmu) &&
	       (a->kind != HWT_PMU_UNCORE || a->box == b->box);
}

static bool is_slots(const struct hwt_encoding *encoding)
{
	return encoding->kind == HWT_PMU_CORE && encoding->config == HWT_SLOTS_CONFIG;
}

static bool is_top_down(const struct hwt_encoding *encoding)
{
	return encoding->needs_slots || is_slots(encoding);
}

/* A group has each top-down event once, and Linux counts them all in the rings of its slots. */
static bool clashes(const struct perf *perf, const struct perf_member *member,
		    const struct perf_member *others, size_t count)
{
	if (member->event == PERF_HIDDEN || !is_top_down(member->encoding))
		return false;
	for (const struct perf_member *other = others; other < others + count; other++)
		if (other->event != PERF_HIDDEN && is_top_down(other->encoding) &&
		    (other->encoding->config == member->encoding->config ||
		     perf->events[other->event].rings != perf->events[member->event].rings))
			return true;
	return false;
}

static bool has_clash(const struct perf *perf, const struct perf_plan *plan)
{
	for (size_t i = 1; i < plan->count; i++)
		if (clashes(perf, &plan->members[i], plan->members, i))
			return true;
	return false;
}

static bool add_member(struct perf_plan *plan, struct perf_member member)
{
	/* One place is kept for a hidden member. */
	if (plan->count + 1 >= HWT_GROUP_MAX)
		return false;
	plan->members[plan->count++] = member;
	return true;
}

static void lead_with_slots(struct perf *perf, struct perf_plan *plan)
{
	struct perf_member leader = { PERF_HIDDEN, &perf->slots };
	const struct hwt_encoding *needy = NULL;
	size_t at = 0;

	for (size_t i = 0; i < plan->count; i++)
		if (plan->members[i].encoding->needs_slots)
			needy = plan->members[i].encoding;
	if (!needy)
		return;
	while (at < plan->count && !is_slots(plan->members[at].encoding))
		at++;
	if (at < plan->count) {
		leader = plan->members[at];
	} else {
		perf->slots = *needy;
		perf->slots.config = HWT_SLOTS_CONFIG;
		perf->slots.needs_slots = false;
		plan->count++;
	}
	memmove(&plan->members[1], &plan->members[0], at * sizeof(leader));
	plan->members[0] = leader;
}

/* Where a strong group does not fit, the last error names the events that collide. */
static bool has_assignment(const struct perf *perf, const struct perf_plan *plan, bool watchdog)
{
	const struct hwt_core_type *type = perf_lead(plan)->core_type;
	struct hwt_request requests[HWT_GROUP_MAX];
	struct hwt_machine *machine = perf->set->machine;
	size_t count = 0;

	for (size_t i = 0; i < plan->count; i++)
		if (plan->members[i].event != PERF_HIDDEN)
			requests[count++] = (struct hwt_request){
				perf_event_of(perf, plan->members[i].event),
				plan->members[i].encoding,
			};
	return hwt_assign_passes(requests, count,
				 type && watchdog ? hwt_watchdog_counters(machine, type) : 0) == 1;
}

/* The kernel has the last word, but gives it only for the core type that we are running on. */
static bool fits(struct perf *perf, const struct perf_plan *plan)
{
	enum perf_fit fit;

	if (has_clash(perf, plan))
		return false;
	fit = plan->count > 1 ? hwt_perf_try_plan(perf, plan) : PERF_FITS;
	return fit == PERF_UNKNOWN ? has_assignment(perf, plan, true) : fit == PERF_FITS;
}

static int refuse_group(struct perf *perf, const struct perf_plan *plan, int group)
{
	const struct hwt_events *events = perf->set->events;
	int err = 0;

	if (has_clash(perf, plan)) {
		hwt_set_error("not-scheduled", NULL,
			      "its top-down events must be different ones, in the same rings");
	} else if (has_assignment(perf, plan, false)) {
		/* An idle PMU could take the group, so the fix is about who holds the counters. */
		hwt_diagnose_not_scheduled(perf->set->machine,
					   perf_event_of(perf, plan->members[1].event)->name);
		hwt_set_error("not-scheduled", hwt_last_finding()->fix,
			      "the counters that are free cannot take all %zu events", plan->count);
	} else {
		hwt_set_error("not-scheduled", NULL, "%s", hwt_last_finding()->message);
	}
	hwt_set_fix("split the group, or let it be split with {...}:W%s%s",
		    hwt_last_finding()->fix ? "; or " : "",
		    hwt_last_finding()->fix ? hwt_last_finding()->fix : "");
	hwt_prefix_error("a group of events would never get the counters that it needs");
	for (size_t i = 0; i < events->count && !err; i++)
		if (events->items[i]->group == group && !hwt_set_has_lost(perf->set, i) &&
		    events->items[i]->encodings[0]->kind == perf_lead(plan)->kind)
			err = hwt_set_lose_event(perf->set, i, -ENOSPC);
	return err ? err : PERF_AGAIN;
}

/* Plans the pool's members from `first` on that belong with it; `grouped` honours {...}. */
static bool gather(struct perf *perf, const struct pool *pool, size_t first, bool grouped,
		   struct perf_plan *plan)
{
	const struct perf_member *head = &pool->members[first];
	int group = perf_event_of(perf, head->event)->group;
	bool whole = true;

	*plan = (struct perf_plan){ .members[0] = *head, .count = 1 };
	for (size_t i = first + 1; i < pool->count; i++) {
		const struct perf_member *member = &pool->members[i];

		if (!member->encoding || perf_event_of(perf, member->event)->group != group)
			continue;
		if (grouped || (is_top_down(head->encoding) && is_top_down(member->encoding) &&
				!clashes(perf, member, plan->members, plan->count)))
			whole &= add_member(plan, *member);
	}
	lead_with_slots(perf, plan);
	return whole;
}

static void strike_off(struct pool *pool, const struct perf_plan *plan)
{
	for (size_t i = 0; i < pool->count; i++)
		for (size_t j = 0; j < plan->count; j++)
			if (pool->members[i].event == plan->members[j].event)
				pool->members[i].encoding = NULL;
}

static int plan_apart(struct perf *perf, struct pool *pool)
{
	int split = -1, err = 0;
	struct perf_plan plan;

	for (size_t i = 0; i < pool->count && !err; i++) {
		const struct hwt_event *event = perf_event_of(perf, pool->members[i].event);
		bool grouped = event->group >= 0 && event->group != split;

		if (!pool->members[i].encoding)
			continue;
		if (grouped && !(gather(perf, pool, i, true, &plan) && fits(perf, &plan))) {
			if (!event->weak_group)
				return refuse_group(perf, &plan, event->group);
			split = event->group;
			grouped = false;
		}
		if (!grouped)
			gather(perf, pool, i, false, &plan);
		strike_off(pool, &plan);
		err = hwt_append(perf->plans, perf->plan_count, plan);
	}
	return err;
}

/* Software events need no counter. Those of other PMUs are too various to put together. */
static int plan_freely(struct perf *perf, const struct pool *pool, bool together)
{
	struct perf_plan plan = { 0 };
	int err = 0;

	for (size_t i = 0; i < pool->count && !err; i++) {
		add_member(&plan, pool->members[i]);
		if (!together || plan.count + 1 == HWT_GROUP_MAX || i + 1 == pool->count) {
			err = hwt_append(perf->plans, perf->plan_count, plan);
			plan.count = 0;
		}
	}
	return err;
}

static int plan_pmu(struct perf *perf, struct pool *pool)
{
	const struct hwt_encoding *first = pool->members[0].encoding;
	struct perf_plan plan = { 0 };
	bool whole = true;

	if (first->kind != HWT_PMU_CORE && first->kind != HWT_PMU_UNCORE)
		return plan_freely(perf, pool, first->type == PERF_TYPE_SOFTWARE);
	for (size_t i = 0; i < pool->count; i++)
		whole &= add_member(&plan, pool->members[i]);
	lead_with_slots(perf, &plan);
	return whole && fits(perf, &plan) ? hwt_append(perf->plans, perf->plan_count, plan) :
					    plan_apart(perf, pool);
}

static size_t plans_on(const struct perf *perf, const struct hwt_encoding *encoding)
{
	size_t count = 0;

	for (size_t i = 0; i < perf->plan_count; i++)
		count += same_pmu(perf_lead(&perf->plans[i]), encoding);
	return count;
}

static int plan_pmu_of(struct perf *perf, const struct hwt_encoding *encoding)
{
	const struct hwt_events *events = perf->set->events;
	struct pool pool = { 0 };
	int err = 0;

	for (size_t i = 0; i < events->count; i++) {
		const struct hwt_encoding *own;

		for (size_t j = 0; !err && (own = perf_encoding(perf, (int)i, j)); j++)
			if (!hwt_set_has_lost(perf->set, i) && same_pmu(own, encoding))
				err = hwt_append(pool.members, pool.count,
						 (struct perf_member){ (int)i, own });
	}
	if (!err && pool.count)
		err = plan_pmu(perf, &pool);
	free(pool.members);
	return err;
}

static int by_event(const void *a, const void *b)
{
	return ((const struct perf_member *)a)->event - ((const struct perf_member *)b)->event;
}

/* A thread that reads its own core and software events should need one system call, not two. */
static void join_software(struct perf *perf)
{
	struct perf_plan *plans = perf->plans, joined;
	size_t core;

	if (!perf->own_thread || perf->plan_count != 2 ||
	    plans[0].count + plans[1].count >= HWT_GROUP_MAX)
		return;
	core = perf_lead(&plans[0])->kind == HWT_PMU_CORE ? 0 : 1;
	if (perf_lead(&plans[core])->kind != HWT_PMU_CORE || is_slots(perf_lead(&plans[core])) ||
	    perf_lead(&plans[!core])->type != PERF_TYPE_SOFTWARE ||
	    hwt_machine_core_type(perf->set->machine, 1))
		return;
	joined = plans[core];
	for (size_t i = 0; i < plans[!core].count; i++)
		add_member(&joined, plans[!core].members[i]);
	qsort(joined.members, joined.count, sizeof(joined.members[0]), by_event);
	plans[0] = joined;
	perf->plan_count = 1;
}

/* Only a group on the other core types tells a thread's time there from time without a counter. */
static int add_time_only_groups(struct perf *perf)
{
	const struct hwt_event *cycles;
	int err = 0;

	if (!perf_counts_partial_event(perf) || perf->set->cpu_wide || perf->time_only_refused)
		return 0;
	if (!perf->cycles)
		err = hwt_events_parse(&perf->cycles, perf->set->machine, NULL, "cycles");
	if (err)
		return err;
	cycles = perf->cycles->items[0];
	for (size_t i = 0; i < cycles->encoding_count && !err; i++) {
		struct perf_plan plan = { { { PERF_HIDDEN, cycles->encodings[i] } }, 1, true };

		if (!plans_on(perf, cycles->encodings[i]))
			err = hwt_append(perf->plans, perf->plan_count, plan);
	}
	return err;
}

int hwt_perf_make_plans(struct perf *perf)
{
	const struct hwt_events *events = perf->set->events;
	int result = 0;

	free(perf->plans);
	perf->plans = NULL;
	perf->plan_count = 0;
	for (size_t i = 0; i < events->count; i++) {
		const struct hwt_event *event = events->items[i];

		for (size_t j = 0; j < event->encoding_count && !result; j++)
			if (!hwt_set_has_lost(perf->set, i) && !plans_on(perf, event->encodings[j]))
				result = plan_pmu_of(perf, event->encodings[j]);
	}
	if (result)
		return result;
	join_software(perf);
	result = add_time_only_groups(perf);
	return result ? result : hwt_perf_plan_timekeeper(perf);
}
