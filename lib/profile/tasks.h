/* SPDX-License-Identifier: MIT */
/*
 * The threads that are sampled, and what their processes have mapped, as the kernel's records tell
 * it. Of a thread or a process that began before the records did, /proc tells.
 */
#ifndef HWT_PROFILE_TASKS_H
#define HWT_PROFILE_TASKS_H

#include "symbol/symbol.h"

#define HWT_NO_THREAD UINT32_MAX
#define HWT_TASK_BUCKETS 4096

struct hwt_sampled_task {
	struct hwt_sampled_task *next;
	int pid, tid;
	char name[HWT_TASK_NAME_MAX];
	uint32_t thread; /* its index among the costs, or HWT_NO_THREAD if that needs its name */
	struct hwt_address_space *space;
	bool ended;
};

/* Zero it, and set `modules`. */
struct hwt_sampled_tasks {
	struct hwt_modules *modules;
	size_t ended;
	struct hwt_sampled_task *buckets[HWT_TASK_BUCKETS];
};

/* Gives NULL without memory. The other calls return 0 or -ENOMEM. */
struct hwt_sampled_task *hwt_tasks_find(struct hwt_sampled_tasks *tasks, int pid, int tid);

int hwt_tasks_fork(struct hwt_sampled_tasks *tasks, int parent_pid, int parent_tid, int pid,
		   int tid);
int hwt_tasks_rename(struct hwt_sampled_tasks *tasks, int pid, int tid, const char *name,
		     bool by_exec);
int hwt_tasks_map(struct hwt_sampled_tasks *tasks, int tid, const struct hwt_mapping *mapping);
void hwt_tasks_exit(struct hwt_sampled_tasks *tasks, int tid);

/* Reads a process's mappings now, unless they are known, since it may end before they are needed.
 */
int hwt_tasks_load(struct hwt_sampled_tasks *tasks, int pid, int tid);

/* Leaves the location without a module if no mapping has the address. */
int hwt_tasks_locate(struct hwt_sampled_tasks *tasks, struct hwt_sampled_task *task,
		     uint64_t address, struct hwt_location *location);

/* Forgets all tasks, which is also the answer to records that were lost. */
void hwt_tasks_clear(struct hwt_sampled_tasks *tasks);

#endif
