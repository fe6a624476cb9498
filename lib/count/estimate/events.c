// SPDX-License-Identifier: MIT
/* The events that can be estimated. Each is a sum of the simulator's costs. */
#include <hwtally/util.h>

#include "count/estimate/parts.h"

static const struct {
	const char *names;
	unsigned int costs;
	unsigned int without_l2; /* where the second level is the last, if that changes the costs */
} events[] = {
	{ "instructions", HWT_SIM_COST(INSTRUCTIONS) },
	{ "branches branch-loads", HWT_SIM_COST(BRANCHES) },
	{ "branch-misses retired-branch-misses branch-load-misses", HWT_SIM_COST(BRANCH_MISSES) },
	{ "L1-dcache-loads dTLB-loads", HWT_SIM_COST(LOADS) },
	{ "L1-dcache-stores dTLB-stores", HWT_SIM_COST(STORES) },
	{ "L1-dcache-load-misses", HWT_SIM_COST(L1_LOAD_MISSES) },
	{ "L1-dcache-store-misses", HWT_SIM_COST(L1_STORE_MISSES) },
	{ "L1-icache-load-misses", HWT_SIM_COST(L1_FETCH_MISSES) },
	{ "l2-references", HWT_L1_MISSES },
	{ "l2-misses", HWT_L2_MISSES, HWT_LLC_MISSES },
	{ "llc-references cache-references", HWT_L2_MISSES },
	{ "llc-misses cache-misses", HWT_LLC_MISSES },
	{ "LLC-loads", HWT_SIM_COST(L2_LOAD_MISSES) },
	{ "LLC-stores", HWT_SIM_COST(L2_STORE_MISSES) },
	{ "LLC-load-misses", HWT_SIM_COST(LLC_LOAD_MISSES) },
	{ "LLC-store-misses", HWT_SIM_COST(LLC_STORE_MISSES) },
	{ "dTLB-load-misses", HWT_SIM_COST(TLB_LOAD_MISSES) },
	{ "dTLB-store-misses", HWT_SIM_COST(TLB_STORE_MISSES) },
	{ "iTLB-load-misses", HWT_SIM_COST(TLB_FETCH_MISSES) },
};

unsigned int hwt_event_costs(const struct hwt_event *event, bool has_l2)
{
	unsigned int costs = 0;

	for (size_t i = 0; event->portable && i < HWT_ARRAY_SIZE(events); i++)
		if (hwt_word_in(event->portable, events[i].names))
			costs = has_l2 ? events[i].costs : events[i].without_l2 ?: events[i].costs;
	if (!costs) {
		hwt_set_error(
			"unsupported-event",
			"choose from instructions, branches, branch-misses, l2-references, "
			"l2-misses, llc-references, llc-misses, and perf's names for the loads "
			"and stores of the L1-dcache, the LLC and the dTLB",
			"the simulator has no %s", event->name);
	} else if (event->rings_given && event->rings & HWT_KERNEL) {
		hwt_set_error("unsupported-event", "ask for :u",
			      "%s: the simulator does not see the kernel", event->name);
		costs = 0;
	}
	return costs;
}

uint64_t hwt_sum_costs(const uint64_t costs[HWT_SIM_COSTS], unsigned int mask)
{
	uint64_t sum = 0;

	for (; mask; mask &= mask - 1)
		sum += costs[__builtin_ctz(mask)];
	return sum;
}
