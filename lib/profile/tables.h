/* SPDX-License-Identifier: MIT */
/* The inside of struct hwt_costs. */
#ifndef HWT_PROFILE_TABLES_H
#define HWT_PROFILE_TABLES_H

#include "profile/costs.h"
#include "result/profile/index.h"

/* A location, and the stack that leads to it. A caller's index is below that of its callees. */
struct call_site {
	uint32_t caller;
	uint32_t location;
};

struct thread {
	int pid, tid;
	char name[HWT_TASK_NAME_MAX];
};

struct hwt_costs {
	struct hwt_location
		*locations; /* one without a module stands for frames that are cut off */
	size_t location_count;
	struct call_site *calls;
	size_t call_count;
	struct thread *threads;
	size_t thread_count;
	struct hwt_cost *items;
	size_t count;
	struct hwt_index location_index, call_index, thread_index, cost_index;
	bool too_many_stacks, too_many_threads;
};

#endif
