// SPDX-License-Identifier: MIT
/* The threads that a set tells apart, and the choice of the way in which it does so. */
#include <search.h>

#include "count/perf/tasks.h"
#include "os/children.h"

/* Each takes some kilobytes. */
#define TASKS_MAX 100000

#define OTHERS_ID (-1)

struct way {
	int (*open)(struct perf *perf);
	int (*follow)(struct perf *perf); /* or NULL */
	int (*settle)(struct perf *perf);
};

static const struct way ways[] = {
	[PERF_OWN_GROUPS] = { hwt_perf_open_threads, hwt_perf_follow_threads,
			      hwt_perf_settle_threads },
	[PERF_AT_EXITS] = { hwt_perf_open_exits, NULL, hwt_perf_settle_exits },
	[PERF_AT_SWITCHES] = { hwt_perf_follow_switches, hwt_perf_follow_switches,
			       hwt_perf_settle_switches },
};

/* Without reports of exits, the command's threads are picked from among those of all CPUs. */
static enum perf_split split_of_command(struct perf *perf)
{
	if (!(perf->set->options.flags & HWT_TIME_LIMIT) && hwt_perf_reports_exits())
		return PERF_AT_EXITS;
	if (!hwt_perf_may_record_switches())
		return PERF_OWN_GROUPS;
	perf->set->cpus = *hwt_machine_online(perf->set->machine);
	return PERF_AT_SWITCHES;
}

bool hwt_perf_reconsider_split(struct perf *perf)
{
	bool unfit = perf->takes_turns || perf_counts_partial_event(perf);

	if (!unfit || !perf_picks_command(perf))
		return false;
	perf->split = PERF_OWN_GROUPS;
	return true;
}

int hwt_perf_choose_split(struct perf *perf)
{
	const struct hwt_set *set = perf->set;

	if (!(set->options.flags & HWT_BY_TASK))
		return 0;
	if (perf->own_thread)
		return hwt_fail(-EINVAL, "bad-input", NULL,
				"only a command, a process, a cgroup or CPUs can be broken down by "
				"thread or process");
	if (set->cpu_wide)
		perf->split = PERF_AT_SWITCHES;
	else if (perf->on_exec && perf->inherit && set->options.flags & HWT_WHOLE_RUN)
		perf->split = split_of_command(perf);
	else
		perf->split = PERF_OWN_GROUPS;
	perf->tasks = calloc(1, sizeof(*perf->tasks));
	if (!perf->tasks)
		return hwt_no_memory();
	perf->tasks->apart_fd = -1;
	return 0;
}

static int by_id(const void *left, const void *right)
{
	const struct perf_task *a = left, *b = right;

	if (a->id.tid != b->id.tid)
		return a->id.tid < b->id.tid ? -1 : 1;
	if (a->id.pid != b->id.pid)
		return a->id.pid < b->id.pid ? -1 : 1;
	return (a->cgroup > b->cgroup) - (a->cgroup < b->cgroup);
}

static struct perf_task *add_task(struct perf *perf, const struct perf_task *key)
{
	struct hwt_task named = { HWT_MAX(key->id.pid, 0), HWT_MAX(key->id.tid, 0) };
	struct perf_tasks *tasks = perf->tasks;
	struct perf_task *task;
	int number;

	if (!named.pid)
		named.comm = key->id.pid == OTHERS_ID ? "(others)" : "(idle)";
	if (perf->cgroup_count && perf->cgroups[key->cgroup].task)
		named.cgroup = perf->cgroups[key->cgroup].name;
	number = hwt_set_add_task(perf->set, &named);
	task = number < 0 ? NULL : hwt_append_new(tasks->items, tasks->count);
	if (!task)
		return NULL;
	*task = *key;
	task->number = (size_t)number;
	task->of_command = perf->on_exec && task->id.pid == perf->threads[0].pid;
	return tsearch(task, &tasks->tree, by_id) ? task : NULL;
}

struct perf_task *hwt_perf_task(struct perf *perf, struct hwt_thread_id id, size_t cgroup)
{
	const struct perf_task key = { id, cgroup };
	struct perf_task **found = tfind(&key, &perf->tasks->tree, by_id);

	if (found)
		return *found;
	if (perf->tasks->count >= TASKS_MAX && id.pid > 0) {
		if (!hwt_findings_add(&perf->set->findings, HWT_WARNING, "tasks-mixed",
				      "count for a shorter time",
				      "only the first %d threads are told apart", TASKS_MAX))
			return NULL;
		perf->tasks->mixed = true;
		return hwt_perf_others(perf, cgroup);
	}
	/* The first thread names the process, even if it never runs. */
	if (id.tid != id.pid &&
	    !hwt_perf_task(perf, (struct hwt_thread_id){ id.pid, id.pid }, cgroup))
		return NULL;
	return add_task(perf, &key);
}

struct perf_task *hwt_perf_others(struct perf *perf, size_t cgroup)
{
	return hwt_perf_task(perf, (struct hwt_thread_id){ OTHERS_ID, OTHERS_ID }, cgroup);
}

void hwt_perf_read_name(struct perf *perf, struct perf_task *task)
{
	struct hwt_task *named = hwt_set_task(perf->set, task->number);
	char *name = task->id.tid > 0 ? hwt_name_of(task->id.pid, task->id.tid) : NULL;

	if (name) {
		free(named->comm);
		named->comm = name;
	}
}

void hwt_perf_name_newcomers(struct perf *perf)
{
	struct perf_tasks *tasks = perf->tasks;

	for (; tasks->named < tasks->count; tasks->named++)
		if (!hwt_set_task(perf->set, tasks->items[tasks->named]->number)->comm)
			hwt_perf_read_name(perf, tasks->items[tasks->named]);
}

/* A thread's core types share its channels, as they do in a real group, but CPUs do not. */
static int add_credited_groups(struct perf *perf, struct perf_task *task)
{
	const struct perf_target target = {
		.thread = perf->split == PERF_AT_EXITS ? (int)task->number : -1,
		.place = HWT_NOWHERE,
		.task = task->number,
	};
	size_t first = perf->group_count;
	int err = 0;

	hwt_for_each_struct(plan, perf->plans, perf->plan_count) {
		struct perf_group group = { plan, target, .ended = true, .credited = true };

		if (err || perf_lead(plan)->kind == HWT_PMU_UNCORE)
			continue;
		err = hwt_perf_allocate_counters(&group, plan->count) ?:
			      hwt_append(perf->groups, perf->group_count, group);
		if (err)
			free(group.counters);
	}
	if (err) {
		hwt_perf_drop_groups(perf, first);
		return hwt_no_memory();
	}
	task->first_group = first;
	return hwt_perf_add_channels(perf, first);
}

struct perf_group *hwt_perf_credited(struct perf *perf, struct perf_task *task,
				     const struct perf_plan *plan)
{
	struct perf_group *group;

	if (!task || (!task->first_group && add_credited_groups(perf, task)))
		return NULL;
	for (group = &perf->groups[task->first_group]; group->plan != plan;)
		group++;
	return group;
}

bool hwt_perf_is_shared(const struct perf *perf, const struct perf_group *group)
{
	return perf->split > PERF_OWN_GROUPS && !group->credited &&
	       perf_lead(group->plan)->kind != HWT_PMU_UNCORE;
}

int hwt_perf_find_task(struct perf *perf, struct perf_group *group)
{
	struct perf_task *task;

	if (hwt_perf_is_shared(perf, group))
		task = hwt_perf_others(perf, group->target.cgroup);
	else if (perf->split == PERF_OWN_GROUPS && group->target.thread >= 0)
		task = hwt_perf_task(perf, perf->threads[group->target.thread], 0);
	else
		return 0;
	if (!task)
		return hwt_no_memory();
	group->target.task = task->number;
	return 0;
}

/* What could not be credited to a task may be the command's, so its counts may be short. */
static void hide_strangers(const struct perf *perf, struct hwt_reading *readings)
{
	const struct hwt_counters *counters = hwt_counters_of(perf->set);

	for (size_t i = 0; i < counters->channel_count; i++) {
		size_t number = counters->channels[i].task;

		/* These are the set's only tasks, so both have them in the same order. */
		if (number && !perf->tasks->items[number - 1]->of_command)
			readings[i] = (struct hwt_reading){ .quiet = true };
		else if (number && perf->tasks->mixed)
			hwt_worsen(&readings[i].status, &readings[i].cause, HWT_SUSPECT,
				   "tasks-mixed");
	}
}

/* What is wrong with a group that counts many threads is wrong with each of their parts. */
int hwt_perf_hide_shared(const struct perf *perf, struct hwt_reading *readings)
{
	const struct hwt_counters *counters = hwt_counters_of(perf->set);
	struct hwt_reading *worst hwt_auto_free = calloc(perf->set->events->count, sizeof(*worst));

	if (!worst)
		return hwt_no_memory();
	hwt_for_each_struct(group, perf->groups, perf->group_count) {
		for (size_t i = 0; hwt_perf_is_shared(perf, group) && i < group->count; i++) {
			int channel = group->counters[i].channel;
			struct hwt_reading *reading, *all;

			if (channel < 0)
				continue;
			reading = &readings[channel];
			all = &worst[counters->channels[channel].event];
			hwt_worsen(&all->status, &all->cause, reading->status, reading->cause);
			*reading = (struct hwt_reading){ .gaps = reading->gaps, .quiet = true };
		}
	}
	if (perf_picks_command(perf))
		hide_strangers(perf, readings);
	for (size_t i = 0; i < counters->channel_count; i++) {
		const struct hwt_reading *all = &worst[counters->channels[i].event];

		hwt_worsen(&readings[i].status, &readings[i].cause, all->status, all->cause);
	}
	return 0;
}

int hwt_perf_open_tasks(struct perf *perf)
{
	int err = perf->split && perf->group_count ? ways[perf->split].open(perf) : 0;

	if (perf->split)
		hwt_perf_name_newcomers(perf);
	return err;
}

int hwt_perf_follow_tasks(struct perf *perf)
{
	int err;

	if (!perf->split || !perf->group_count)
		return 0;
	err = hwt_perf_drain(perf);
	if (!err && ways[perf->split].follow)
		err = ways[perf->split].follow(perf);
	hwt_perf_name_newcomers(perf);
	return err;
}

/* A fork may have been recorded before that of its parent was, in another CPU's ring. */
static void find_descendants(struct perf *perf)
{
	bool found;

	do {
		found = false;
		hwt_for_each(task, perf->tasks->items, perf->tasks->count)
			if (!task->of_command && task->parent && task->parent->of_command)
				found = task->of_command = true;
	} while (found);
}

int hwt_perf_settle_tasks(struct perf *perf)
{
	int err;

	if (!perf->split || !perf->group_count)
		return 0;
	if (perf->tasks->err)
		return hwt_no_memory();
	err = hwt_perf_drain(perf) ?: ways[perf->split].settle(perf);
	if (perf_picks_command(perf))
		find_descendants(perf);
	hwt_perf_name_newcomers(perf);
	return err;
}

void hwt_perf_close_tasks(struct perf *perf)
{
	struct perf_tasks *tasks = perf->tasks;

	if (!tasks)
		return;
	hwt_ring_reader_stop(tasks->reader);
	hwt_for_each_struct(ring, tasks->rings, tasks->ring_count)
		hwt_perf_close_ring(ring);
	hwt_close_fd(tasks->apart_fd);
	tdestroy(tasks->tree, free);
	free(tasks->items);
	free(tasks->rings);
	free(tasks->renamings);
	free(tasks->processes);
	free(tasks);
}
