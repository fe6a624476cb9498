/* SPDX-License-Identifier: MIT */
/*
 * Costs by stack, thread and event, as samples or a simulator give them. Each location stands once,
 * and is named only at the end. There are limits on stacks and threads, so a longer run needs no
 * more memory. The calls return 0 or a negative errno and the last error.
 */
#ifndef HWT_PROFILE_COSTS_H
#define HWT_PROFILE_COSTS_H

#include "symbol/symbol.h"

struct hwt_costs;

int hwt_costs_new(struct hwt_costs **costs);

/* Accepts NULL. */
void hwt_costs_free(struct hwt_costs *costs);

/* Gives the index of a thread. A name that is not NULL replaces its earlier one. */
int hwt_costs_thread(struct hwt_costs *costs, int pid, int tid, const char *name, uint32_t *thread);

/*
 * Makes *stack one frame deeper. Start with HWT_NO_STACK and the outermost frame. A caller's
 * location lies within its call instruction. The module must outlive the costs.
 */
int hwt_costs_push(struct hwt_costs *costs, uint32_t *stack, struct hwt_location location);
/* The same without a limit, for a caller that has one of its own. */
int hwt_costs_push_whole(struct hwt_costs *costs, uint32_t *stack, struct hwt_location location);

/* Gives what to start with in place of HWT_NO_STACK, if the outer frames are not known. */
int hwt_costs_cut_stack(struct hwt_costs *costs, uint32_t *stack);

/* Adds to the cost of the same stack, thread and event. */
int hwt_costs_add(struct hwt_costs *costs, const struct hwt_cost *cost);

/*
 * Names the locations, and adds the costs to a profile that has its events. Those of a count that
 * was multiplexed are scaled as it was. The result gets findings about missing names and cut
 * stacks. Add any remainders next, and then call hwt_result_set_profile().
 */
int hwt_costs_name(const struct hwt_costs *costs, struct hwt_profile *profile,
		   struct hwt_result *result);

#endif
