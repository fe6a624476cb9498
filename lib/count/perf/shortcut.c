// SPDX-License-Identifier: MIT
/* Preparing hwt_read()'s short ways, where they give the same answer as the long one. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "count/estimate/estimate.h"
#include "count/perf/perf.h"
#include "os/file.h"

static bool has_all_events_in_order(const struct perf *perf, const struct perf_group *group)
{
	if (group->count != perf->set->events->count || group->target.thread < 0)
		return false;
	for (size_t i = 0; i < group->count; i++)
		if (group->plan->members[i].event != (int)i || perf->events[i].partial)
			return false;
	return true;
}

/* Top-down events are fractions that only the kernel turns into counts. */
static bool is_plain_core(const struct perf_group *group)
{
	for (size_t i = 0; i < group->count; i++) {
		const struct hwt_encoding *encoding = group->plan->members[i].encoding;

		if (encoding->kind != HWT_PMU_CORE || encoding->needs_slots)
			return false;
	}
	return true;
}

/* Valgrind does not know the instruction, and would raise SIGILL. */
static bool under_valgrind(void)
{
	const char *preload = secure_getenv("LD_PRELOAD");

	return hwt_is_simulated() || (preload && strstr(preload, "vgpreload_core"));
}

static bool may_map(const struct perf *perf)
{
	if (!perf->own_thread || perf->inherit || perf->set->sampling ||
	    perf->group_count > HWT_CORE_TYPES_MAX)
		return false;
	for (size_t i = 0; i < perf->group_count; i++)
		if (!has_all_events_in_order(perf, &perf->groups[i]) ||
		    !is_plain_core(&perf->groups[i]))
			return false;
	return perf->group_count && !under_valgrind();
}

/* This fails once the allowance of locked memory is used up; read() then does the work. */
static void map_pages(const struct perf *perf, struct hwt_fast *fast)
{
	fast->common_counters = UINT64_MAX;
	for (size_t type = 0; type < perf->group_count; type++) {
		const struct perf_group *group = &perf->groups[type];
		const struct hwt_core_type *core = perf_lead(group->plan)->core_type;

		fast->common_counters &= hwt_core_counters(core);
		for (size_t i = 0; i < group->count; i++)
			if (hwt_perf_map(group->counters[i].fd, &fast->pages[type][i]))
				return;
	}
	fast->core_types = (unsigned int)perf->group_count;
}

void hwt_perf_open_shortcuts(struct perf *perf)
{
	struct hwt_fast *fast = &hwt_counters_of(perf->set)->fast;

	fast->count = perf->set->events->count;
	if (!may_map(perf))
		return;
	if (hwt_map_memory((void **)&perf->owner, hwt_page_size(), HWT_WIPED_ON_FORK))
		return;
	perf->owner->mapped = true;
	perf->owner_thread = __builtin_thread_pointer();
	fast->owner = perf->owner;
	map_pages(perf, fast);
}

static bool allows_user_reads(const struct hwt_fast *fast)
{
	for (unsigned int type = 0; type < fast->core_types; type++)
		for (size_t i = 0; i < fast->count; i++)
			if (!fast->pages[type][i]->cap_user_rdpmc)
				return false;
	return fast->core_types > 0;
}

/* A virtual PMU may run and count nothing. Only the long way would say so. */
static bool is_dead(struct perf *perf, struct perf_group *group)
{
	bool steady = false;

	for (size_t i = 0; i < group->count; i++)
		steady |= perf->events[i].steady;
	if (!steady)
		return false;
	if (hwt_perf_read_group(group))
		return true;
	for (size_t i = 0; i < group->count; i++) {
		struct hwt_reading reading = { group->counters[i].raw, group->enabled_ns,
					       group->running_ns };

		if (hwt_perf_stands_still(perf, (int)i, &reading))
			return true;
	}
	return false;
}

void hwt_perf_enable_shortcuts(struct perf *perf)
{
	struct hwt_fast *fast = &hwt_counters_of(perf->set)->fast;

	for (size_t i = 0; i < perf->group_count; i++)
		if (perf->on_exec || !has_all_events_in_order(perf, &perf->groups[i]) ||
		    is_dead(perf, &perf->groups[i]) || perf->groups[i].taken)
			return;
	if (perf->group_count == 1) {
		fast->fd = perf->groups[0].counters[0].fd;
		fast->id = perf->groups[0].counters[0].id;
	}
	if (!perf->owner || !perf->owner->mapped || !allows_user_reads(fast))
		return;
	if (fast->core_types == 1)
		perf->owner->thread = perf->owner_thread;
	else
		perf->owner->hybrid_thread = perf->owner_thread;
}

void hwt_perf_disable_shortcuts(struct perf *perf)
{
	hwt_counters_of(perf->set)->fast.fd = -1;
	if (perf->owner)
		perf->owner->thread = perf->owner->hybrid_thread = NULL;
}

/* A forked child has none of the pages, and may have something else at their addresses. */
void hwt_perf_close_shortcuts(struct perf *perf)
{
	const struct hwt_fast *fast = &hwt_counters_of(perf->set)->fast;

	if (!perf->owner)
		return;
	for (size_t type = 0; perf->owner->mapped && type < HWT_CORE_TYPES_MAX; type++)
		for (size_t i = 0; i < HWT_GROUP_MAX && fast->pages[type][i]; i++)
			hwt_unmap(fast->pages[type][i], hwt_page_size());
	hwt_unmap(perf->owner, hwt_page_size());
}
