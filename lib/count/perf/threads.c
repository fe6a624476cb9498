// SPDX-License-Identifier: MIT
/*
 * Running threads, told apart by groups of their own.
 *
 * Those groups are not inherited, so new threads and children are looked for in /proc, and get
 * theirs a moment late. Only the timekeepers are inherited. Their time beyond that of the groups is
 * what the moments amount to, with the threads that ended before they were found.
 */
#include "count/perf/tasks.h"
#include "os/children.h"
#include "os/process.h"

#define SEARCH_EVERY_NS 10000000

/* A new thread is likely to be given its name within so many searches. */
#define RENAMES 50

/* The clocks of two events may differ a little. */
#define UNSEEN_SLACK_NS(ns) (20000 + (ns) / 4096)

static struct perf_task *process_of(struct perf *perf, int pid)
{
	return hwt_perf_task(perf, (struct hwt_thread_id){ pid, pid }, 0);
}

static int follow_process(struct perf *perf, int pid)
{
	struct perf_task *process = process_of(perf, pid);

	if (!process)
		return hwt_no_memory();
	if (process->followed || process->ignored || process->id.pid != pid)
		return 0;
	process->followed = true;
	return hwt_append(perf->tasks->processes, perf->tasks->process_count, pid);
}

static int ignore_process(struct perf *perf, int pid)
{
	struct perf_task *process = process_of(perf, pid);

	if (!process)
		return hwt_no_memory();
	process->ignored = !process->followed;
	return 0;
}

static int for_each_child(struct perf *perf, int pid, int (*take)(struct perf *perf, int pid))
{
	int *children hwt_auto_free = NULL, err = 0;
	size_t count = 0;

	hwt_list_children(pid, &children, &count);
	for (size_t i = 0; !err && i < count; i++)
		err = take(perf, children[i]);
	return err;
}

static bool is_counted_alone(const struct perf *perf, int tid)
{
	hwt_for_each_struct(thread, perf->set->targets.threads, perf->set->targets.thread_count)
		if (thread->tid == tid)
			return true;
	return false;
}

static int enter_thread(struct perf *perf, struct hwt_thread_id id)
{
	struct perf_task *task = hwt_perf_task(perf, id, 0);
	struct hwt_task *named;

	if (!task)
		return hwt_no_memory();
	task->attached = true;
	if (perf->on_exec) {
		named = hwt_set_task(perf->set, task->number);
		named->comm = strndup(basename(perf->set->options.command[0]), 15);
		task->renames = RENAMES;
	}
	return !perf->inherit || is_counted_alone(perf, id.tid) ? 0 : follow_process(perf, id.pid);
}

int hwt_perf_open_threads(struct perf *perf)
{
	struct perf_tasks *tasks = perf->tasks;
	uint64_t now = hwt_now_ns();
	int err = 0;

	for (size_t i = 0; !err && i < perf->thread_count; i++)
		err = enter_thread(perf, perf->threads[i]);
	for (size_t i = 0; !err && !perf->set->targets.children && i < tasks->process_count; i++)
		err = for_each_child(perf, tasks->processes[i], ignore_process);
	if (tasks->process_count)
		hwt_perf_pace_search(perf, now, SEARCH_EVERY_NS);
	if (err || !perf->inherit || perf->timekeepers)
		return err;
	return hwt_add_finding(&perf->set->findings, HWT_WARNING, "tasks-unseen", NULL,
			       "the kernel refused the clock that shows how long new threads ran "
			       "before they were found");
}

/* A thread that cannot have its groups, as for lack of descriptors, remains unseen. */
static int attach(struct perf *perf, struct perf_task *task)
{
	struct perf_target target = { .pid = task->id.tid,
				      .cpu = -1,
				      .thread = (int)perf->thread_count,
				      .place = HWT_NOWHERE,
				      .late = true };
	size_t first = perf->group_count;
	int err = 0;

	task->attached = true;
	task->renames = RENAMES;
	hwt_for_each_struct(plan, perf->plans, perf->plan_count)
		if (!err && !perf_is_timekeeper(plan) && perf_lead(plan)->kind != HWT_PMU_UNCORE)
			err = hwt_perf_add_late_group(perf, plan, &target);
	if (!err)
		err = hwt_append(perf->threads, perf->thread_count, task->id);
	if (!err)
		return hwt_perf_add_channels(perf, first);
	hwt_perf_drop_groups(perf, first);
	if (err == -ESRCH)
		return 0;
	return hwt_add_finding(&perf->set->findings, HWT_WARNING, "tasks-unseen",
			       err == -EMFILE ? "raise `ulimit -n`, or count a cgroup" : NULL,
			       "the counters of some new threads cannot be opened: %s",
			       strerror(-err));
}

/* Returns 0 once the process is gone, and 1 before. */
static int search_process(struct perf *perf, int pid)
{
	int *tids hwt_auto_free = NULL, err = 0;
	size_t count;

	if (hwt_perf_list_threads(pid, &tids, &count))
		return hwt_process_exists(pid);
	for (size_t i = 0; !err && i < count; i++) {
		struct perf_task *task =
			hwt_perf_task(perf, (struct hwt_thread_id){ pid, tids[i] }, 0);

		if (!task)
			return hwt_no_memory();
		task->listed = perf->tasks->searches;
		if (!task->attached && task->id.tid > 0)
			err = attach(perf, task);
		if (task->renames)
			perf->last_task_id = 0; /* so that the next search is not left out */
		if (tids[i] == pid || (task->renames && task->renames--))
			hwt_perf_read_name(perf, task);
	}
	perf->listed_threads += count;
	return err ?: for_each_child(perf, pid, follow_process) ?: 1;
}

static struct perf_task *task_of(struct perf *perf, const struct perf_group *group)
{
	if (group->ended || group->target.thread < 0 || perf_is_timekeeper(group->plan))
		return NULL;
	return hwt_perf_task(perf, perf->threads[group->target.thread], 0);
}

/* A thread that has ended gives its descriptors back, and its ID may be another's later. */
static void end_unlisted(struct perf *perf)
{
	hwt_for_each_struct(group, perf->groups, perf->group_count) {
		struct perf_task *task = task_of(perf, group);

		if (task && task->listed != perf->tasks->searches &&
		    (!task->attached || !hwt_process_exists(task->id.tid))) {
			hwt_perf_end_group(group);
			task->attached = task->followed = false;
		}
	}
}

/* A process may still have run another program, which changes its name. */
static int skip_search(struct perf *perf, uint64_t now)
{
	for (size_t i = 0; i < perf->tasks->process_count; i++)
		hwt_perf_read_name(perf, process_of(perf, perf->tasks->processes[i]));
	perf->next_search_ns = now + perf->set->poll_ns;
	return 0;
}

int hwt_perf_follow_threads(struct perf *perf)
{
	struct perf_tasks *tasks = perf->tasks;
	uint64_t now = hwt_now_ns();

	if (!tasks->process_count || now < perf->next_search_ns ||
	    !hwt_counters_of(perf->set)->running)
		return 0;
	if (!perf->set->targets.thread_count &&
	    hwt_perf_has_same_threads(perf, tasks->processes, tasks->process_count))
		return skip_search(perf, now);
	perf->last_task_id = hwt_last_task_id();
	perf->listed_threads = 0;
	tasks->searches++;
	for (size_t i = 0; i < tasks->process_count;) {
		int alive = search_process(perf, tasks->processes[i]);

		if (alive < 0)
			return alive;
		if (alive)
			i++;
		else
			tasks->processes[i] = tasks->processes[--tasks->process_count];
	}
	end_unlisted(perf);
	hwt_perf_pace_search(perf, now, SEARCH_EVERY_NS);
	return 0;
}

/* Of the time in which nothing counted, a clock is all that can be known. */
static int credit_unseen(struct perf *perf, uint64_t unseen_ns, uint64_t whole_ns)
{
	struct hwt_finding *finding;

	perf->tasks->unseen_ns = unseen_ns;
	hwt_for_each_struct(plan, perf->plans, perf->plan_count) {
		struct perf_group *group;

		if (perf_lead(plan)->kind == HWT_PMU_UNCORE)
			continue;
		group = hwt_perf_credited(perf, hwt_perf_others(perf, 0), plan);
		if (!group)
			return hwt_no_memory();
		group->enabled_ns = group->running_ns = unseen_ns;
		for (size_t i = 0; i < plan->count; i++)
			if (hwt_is_clock(plan->members[i].encoding))
				group->counters[i].raw = unseen_ns;
	}
	finding = hwt_findings_add(
		&perf->set->findings, HWT_WARNING, "tasks-unseen",
		perf->on_exec ?
			"count without -I, with the privilege to count CPUs, and with no more "
			"events than fit the counters at once" :
			"count their cgroup with -G",
		"threads or processes started during the run, and what they did before they "
		"were found is in no row; (others) has their time");
	if (!finding)
		return hwt_no_memory();
	hwt_finding_set_evidence(finding, "so far %.3f ms, which is %.2f%% of the CPU time",
				 (double)unseen_ns / 1e6,
				 100 * (double)unseen_ns / (double)whole_ns);
	return 0;
}

/* The timekeepers are read first, so the difference errs on the low side. */
int hwt_perf_settle_threads(struct perf *perf)
{
	const struct perf_plan *first = NULL;
	uint64_t whole_ns = 0, seen_ns = 0;

	hwt_for_each_struct(group, perf->groups, perf->group_count) {
		struct perf_task *task;

		if (group->target.thread < 0)
			continue;
		if (perf_is_timekeeper(group->plan)) {
			whole_ns += group->enabled_ns;
			continue;
		}
		if (!first && perf_lead(group->plan)->type == PERF_TYPE_SOFTWARE)
			first = group->plan;
		if (group->plan != first)
			continue;
		seen_ns += group->enabled_ns;
		task = task_of(perf, group);
		if (task && (task->renames || task->id.tid == task->id.pid))
			hwt_perf_read_name(perf, task);
	}
	if (whole_ns <= seen_ns + perf->tasks->unseen_ns + UNSEEN_SLACK_NS(whole_ns))
		return 0;
	return credit_unseen(perf, whole_ns - seen_ns, whole_ns);
}
