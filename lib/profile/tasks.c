// SPDX-License-Identifier: MIT
/* Threads and their address spaces, across fork, exec and dlopen. */
#include <string.h>

#include "profile/tasks.h"

/* A thread is still sampled for a moment after the record of its end, so it is kept for a while. */
#define ENDED_MAX 1024

struct mapped {
	uint64_t start, end, offset;
	struct hwt_module *module; /* for generated code, NULL until it is sampled */
	uint64_t mapped_ns;
	bool generated, held;
};

struct hwt_address_space {
	size_t users;
	bool known;
	struct mapped *items; /* in order, and without overlap */
	size_t count;
};

static void leave_space(struct hwt_sampled_task *task)
{
	if (task->space && --task->space->users == 0) {
		free(task->space->items);
		free(task->space);
	}
	task->space = NULL;
}

/* NULL stands for a new one. */
static int enter_space(struct hwt_sampled_task *task, struct hwt_address_space *space)
{
	space = space ?: calloc(1, sizeof(*space));
	if (!space)
		return hwt_no_memory();
	space->users++;
	leave_space(task);
	task->space = space;
	return 0;
}

static struct hwt_sampled_task **link_to(struct hwt_sampled_tasks *tasks, int tid)
{
	struct hwt_sampled_task **link = &tasks->buckets[(unsigned int)tid % HWT_TASK_BUCKETS];

	while (*link && (*link)->tid != tid)
		link = &(*link)->next;
	return link;
}

static void forget(struct hwt_sampled_task **link)
{
	struct hwt_sampled_task *task = *link;

	*link = task->next;
	leave_space(task);
	free(task);
}

/* Another task that had the same number is gone. */
static struct hwt_sampled_task *add_task(struct hwt_sampled_tasks *tasks, int pid, int tid,
					 struct hwt_address_space *space)
{
	struct hwt_sampled_task *task = malloc(sizeof(*task)), **link = link_to(tasks, tid);

	if (!task) {
		(void)hwt_no_memory();
		return NULL;
	}
	*task = (struct hwt_sampled_task){ .pid = pid, .tid = tid, .thread = HWT_NO_THREAD };
	if (enter_space(task, space)) {
		free(task);
		return NULL;
	}
	if (*link)
		forget(link);
	task->next = *link;
	return *link = task;
}

/* The number 0 is that of the idle task, and of any task outside our namespace. */
static struct hwt_sampled_task *discover(struct hwt_sampled_tasks *tasks, int pid, int tid,
					 struct hwt_address_space *space)
{
	struct hwt_sampled_task *task = add_task(tasks, pid, tid, space);

	if (task && tid > 0)
		hwt_read_task_name(tid, task->name);
	else if (task && !tid)
		snprintf(task->name, sizeof(task->name), "swapper");
	return task;
}

struct hwt_sampled_task *hwt_tasks_find(struct hwt_sampled_tasks *tasks, int pid, int tid)
{
	struct hwt_sampled_task *task = *link_to(tasks, tid), *leader;

	if (task && task->pid == pid)
		return task;
	leader = *link_to(tasks, pid);
	if (!leader || leader->pid != pid)
		leader = discover(tasks, pid, pid, NULL);
	return !leader || tid == pid ? leader : discover(tasks, pid, tid, leader->space);
}

/* The index of the first mapping that ends after the address. */
static size_t first_after(const struct hwt_address_space *space, uint64_t address)
{
	size_t low = 0, high = space->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (space->items[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The kernel tells of no munmap(), so a new mapping takes the place of all that it covers. */
static int insert(struct hwt_address_space *space, struct mapped added)
{
	size_t first = first_after(space, added.start), last = first, count = 0, after;
	struct mapped parts[3];

	while (last < space->count && space->items[last].start < added.end)
		last++;
	if (first < last && space->items[first].start < added.start) {
		parts[count] = space->items[first];
		parts[count++].end = added.start;
	}
	parts[count++] = added;
	if (first < last && space->items[last - 1].end > added.end) {
		parts[count] = space->items[last - 1];
		parts[count].offset += added.end - parts[count].start;
		parts[count++].start = added.end;
	}
	after = space->count - last;
	while (space->count < first + count + after)
		if (hwt_append(space->items, space->count, added))
			return -ENOMEM;
	memmove(&space->items[first + count], &space->items[last], after * sizeof(added));
	memcpy(&space->items[first], parts, count * sizeof(added));
	space->count = first + count + after;
	return 0;
}

struct mapping_to {
	struct hwt_modules *modules;
	struct hwt_address_space *space;
	bool is_old; /* the mapping's time is only that at which it was seen */
};

static int add_mapping(const struct hwt_mapping *mapping, void *context)
{
	const struct mapping_to *to = context;
	struct mapped added = { mapping->start, mapping->end, mapping->offset,
				.mapped_ns = to->is_old ? 0 : mapping->mapped_ns };

	if (mapping->start >= mapping->end)
		return 0;
	added.generated = !hwt_maps_a_file(mapping) && !hwt_same(mapping->path, "[vdso]");
	if (!added.generated) {
		added.module = hwt_module_of(to->modules, mapping);
		if (!added.module)
			return -ENOMEM;
	}
	return insert(to->space, added);
}

static int load(struct hwt_sampled_tasks *tasks, struct hwt_sampled_task *task)
{
	struct mapping_to to = { tasks->modules, task->space, true };

	if (task->space->known)
		return 0;
	task->space->known = true;
	return hwt_list_mappings(task->tid, add_mapping, &to) == -ENOMEM ? hwt_no_memory() : 0;
}

int hwt_tasks_load(struct hwt_sampled_tasks *tasks, int pid, int tid)
{
	struct hwt_sampled_task *task = hwt_tasks_find(tasks, pid, tid);

	return task ? load(tasks, task) : -ENOMEM;
}

int hwt_tasks_map(struct hwt_sampled_tasks *tasks, int tid, const struct hwt_mapping *mapping)
{
	struct hwt_sampled_task *task = hwt_tasks_find(tasks, mapping->pid, tid);

	if (!task || load(tasks, task))
		return -ENOMEM;
	return add_mapping(mapping, &(struct mapping_to){ tasks->modules, task->space });
}

/*
 * The child generates code of its own from now on. It may also outlive its parent, and so reach a
 * file that could not be held before.
 */
static int copy_space(struct hwt_address_space *to, const struct hwt_address_space *from)
{
	to->known = true;
	hwt_for_each_struct(mapped, from->items, from->count) {
		struct mapped copy = *mapped;

		copy.held = false;
		copy.module = copy.generated ? NULL : copy.module;
		if (hwt_append(to->items, to->count, copy))
			return -ENOMEM;
	}
	return 0;
}

int hwt_tasks_fork(struct hwt_sampled_tasks *tasks, int parent_pid, int parent_tid, int pid,
		   int tid)
{
	struct hwt_sampled_task *parent, *child;

	if (tid <= 0 || tid == parent_tid)
		return 0;
	parent = hwt_tasks_find(tasks, parent_pid, parent_tid);
	child = parent ? add_task(tasks, pid, tid, pid == parent_pid ? parent->space : NULL) : NULL;
	if (!child)
		return -ENOMEM;
	memcpy(child->name, parent->name, sizeof(child->name));
	return pid == parent_pid   ? 0 :
	       load(tasks, parent) ?:
				     copy_space(child->space, parent->space);
}

int hwt_tasks_rename(struct hwt_sampled_tasks *tasks, int pid, int tid, const char *name,
		     bool by_exec)
{
	struct hwt_sampled_task *task;

	if (tid <= 0)
		return 0;
	task = by_exec ? add_task(tasks, pid, tid, NULL) : hwt_tasks_find(tasks, pid, tid);
	if (!task)
		return -ENOMEM;
	task->space->known |= by_exec;
	task->thread = HWT_NO_THREAD;
	snprintf(task->name, sizeof(task->name), "%s", name);
	return 0;
}

static void forget_all(struct hwt_sampled_tasks *tasks, bool only_ended)
{
	for (size_t i = 0; i < HWT_TASK_BUCKETS; i++) {
		for (struct hwt_sampled_task **link = &tasks->buckets[i]; *link;) {
			if (only_ended && !(*link)->ended)
				link = &(*link)->next;
			else
				forget(link);
		}
	}
	tasks->ended = 0;
}

void hwt_tasks_exit(struct hwt_sampled_tasks *tasks, int tid)
{
	struct hwt_sampled_task *task;

	if (tasks->ended == ENDED_MAX)
		forget_all(tasks, true);
	task = *link_to(tasks, tid);
	if (task) {
		task->ended = true;
		tasks->ended++;
	}
}

void hwt_tasks_clear(struct hwt_sampled_tasks *tasks)
{
	forget_all(tasks, false);
}

int hwt_tasks_locate(struct hwt_sampled_tasks *tasks, struct hwt_sampled_task *task,
		     uint64_t address, struct hwt_location *location)
{
	struct hwt_address_space *space = task->space;
	struct mapped *mapped;
	size_t index;

	*location = (struct hwt_location){ 0 };
	if (task->tid <= 0)
		return 0;
	if (load(tasks, task))
		return -ENOMEM;
	index = first_after(space, address);
	if (index == space->count || space->items[index].start > address)
		return 0;
	mapped = &space->items[index];
	if (!mapped->module)
		mapped->module = hwt_module_of(
			tasks->modules,
			&(struct hwt_mapping){ task->pid, .mapped_ns = mapped->mapped_ns });
	if (!mapped->module)
		return -ENOMEM;
	if (!mapped->held)
		hwt_module_hold(mapped->module, task->pid, mapped->start, mapped->end);
	mapped->held = true;
	*location = hwt_locate(mapped->module, mapped->start, mapped->offset, address);
	return 0;
}
