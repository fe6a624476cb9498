// SPDX-License-Identifier: MIT
/*
 * A command's threads, told apart at their exits.
 *
 * With inherit_stat, each thread that has inherited an event reports its own count as it ends. What
 * remains of the total is the first thread's. This needs no privilege and no second counter, and
 * misses no thread however short its life, but it says nothing about one that is still running.
 * The reports need rings, so the groups are opened once for each CPU, as for sampling.
 */
#include "count/perf/tasks.h"
#include "os/file.h"
#include "os/process.h"

#define EXIT_PAUSES 10000
#define EXIT_PAUSE_NS 50000

/* A leader reports as a group does, and has the number of its members before the times. */
struct read_record {
	struct perf_event_header header;
	struct hwt_thread_id id;
	uint64_t value, enabled_ns, running_ns;
	uint64_t leader_value;
};

static struct perf_event_attr describe_dummy(void)
{
	return (struct perf_event_attr){ .size = sizeof(struct perf_event_attr),
					 .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_DUMMY,
					 .exclude_kernel = 1,
					 .exclude_hv = 1 };
}

static void *end_at_once(void *tid)
{
	*(int *)tid = hwt_thread_id();
	return NULL;
}

/* A thread can be joined a moment before it lets go of its events. */
static bool gets_record(const struct hwt_ring *ring)
{
	int tid;

	if (hwt_run_in_thread(end_at_once, &tid))
		return false;
	for (int i = 0; i < EXIT_PAUSES && !hwt_ring_head(ring) && hwt_process_exists(tid); i++)
		hwt_sleep_ns(EXIT_PAUSE_NS);
	return hwt_ring_head(ring);
}

/*
 * Linux 6.1 and 6.12 accept inherit_stat, and report nothing: they mark an ending thread's context
 * as dead, and then find no thread to report on. So a thread of ours tries it.
 */
bool hwt_perf_reports_exits(void)
{
	struct perf_event_attr attr = describe_dummy();
	struct hwt_ring ring = { 0 };
	bool reported = false;
	int fd, apart = hwt_perf_open(&attr, 0, -1, -1, 0); /* as in keep_first_apart() */

	attr.inherit = attr.inherit_stat = 1;
	fd = hwt_perf_open(&attr, 0, hwt_current_cpu(), -1, 0);
	if (fd >= 0 && hwt_ring_map(&ring, fd, hwt_page_size()) == 0)
		reported = gets_record(&ring);
	hwt_ring_unmap(&ring);
	hwt_close_fd(fd);
	hwt_close_fd(apart);
	return reported;
}

static int refuse(int err)
{
	return hwt_fail(err, err == -EMFILE ? "fd-limit" : "system-error", NULL,
			"cannot follow the command's threads: %s", strerror(-err));
}

/*
 * The kernel swaps the events of two threads that have inherited all of them, and then swaps their
 * counts back in the order of its lists. The first thread's list has another order than the rest,
 * so it gets an event that nobody inherits.
 */
static int keep_first_apart(struct perf *perf)
{
	struct perf_event_attr attr = describe_dummy();
	int fd = hwt_perf_open(&attr, perf->threads[0].tid, -1, -1, 0);

	perf->tasks->apart_fd = fd;
	return fd < 0 ? refuse(fd) : 0;
}

/* An exit writes to the rings of all CPUs, under a lock for each event. So none may be shared. */
static int open_exit_ring(struct perf *perf, size_t group, size_t member, size_t rings)
{
	struct perf_ring ring = {
		{ 0 }, perf->groups[group].counters[member].fd, -1, group, member
	};

	return hwt_perf_add_ring(perf, ring, rings);
}

static int open_name_ring(struct perf *perf, int cpu, size_t rings)
{
	struct perf_event_attr attr = describe_dummy();
	int fd;

	attr.inherit = 1;
	hwt_perf_ask_for_names(&attr);
	fd = hwt_perf_open(&attr, perf->threads[0].tid, cpu, -1, 0);
	return fd < 0 ? refuse(fd) :
			hwt_perf_add_ring(perf, (struct perf_ring){ { 0 }, fd, fd }, rings);
}

static size_t count_members(const struct perf *perf)
{
	size_t members = 0;

	hwt_for_each_struct(group, perf->groups, perf->group_count)
		members += hwt_perf_is_shared(perf, group) ? group->count : 0;
	return members;
}

int hwt_perf_open_exits(struct perf *perf)
{
	const struct hwt_cpuset *online = hwt_machine_online(perf->set->machine);
	size_t rings = count_members(perf) + (size_t)hwt_cpuset_count(online);
	int err = keep_first_apart(perf);

	for (size_t i = 0; i < perf->group_count; i++)
		for (size_t j = 0; !err && j < perf->groups[i].count; j++)
			if (hwt_perf_is_shared(perf, &perf->groups[i]))
				err = open_exit_ring(perf, i, j, rings);
	hwt_for_each_cpu(cpu, online)
		if (!err)
			err = open_name_ring(perf, cpu, rings);
	return err ?: hwt_perf_restart_reader(perf);
}

int hwt_perf_take_exit(struct perf *perf, struct perf_ring *ring,
		       const struct perf_event_header *record)
{
	const struct read_record *read = (const void *)record;
	struct perf_task *task =
		read->id.tid > 0 ? hwt_perf_task(perf, read->id, 0) : hwt_perf_others(perf, 0);
	struct perf_group *own = hwt_perf_credited(perf, task, perf->groups[ring->group].plan);

	if (!own)
		return hwt_no_memory();
	task->exit_records++;
	own->counters[ring->member].raw += ring->member ? read->value : read->leader_value;
	if (!ring->member)
		own->running_ns += read->running_ns;
	return 0;
}

static void subtract(uint64_t *rest, uint64_t part)
{
	*rest -= HWT_MIN(*rest, part);
}

/* Credits a task with all that the plan has counted on any CPU, and no other task has. */
static int credit_rest(struct perf *perf, const struct perf_plan *plan, struct perf_task *task)
{
	struct perf_group *rest = hwt_perf_credited(perf, task, plan);

	if (!rest)
		return hwt_no_memory();
	rest->running_ns = 0;
	for (size_t i = 0; i < rest->count; i++)
		rest->counters[i].raw = 0;
	hwt_for_each_struct(whole, perf->groups, perf->group_count) {
		if (whole->plan != plan || whole->credited)
			continue;
		rest->running_ns += whole->running_ns;
		for (size_t i = 0; i < rest->count; i++)
			rest->counters[i].raw += whole->counters[i].raw;
	}
	hwt_for_each_struct(part, perf->groups, perf->group_count) {
		if (part->plan != plan || part == rest)
			continue;
		if (!part->credited) {
			part->enabled_ns = HWT_MAX(part->enabled_ns, rest->running_ns);
			continue;
		}
		subtract(&rest->running_ns, part->running_ns);
		for (size_t i = 0; i < rest->count; i++)
			subtract(&rest->counters[i].raw, part->counters[i].raw);
	}
	return 0;
}

/* Returns 1 if the rest of the total is more than the first thread's. */
static int note_unreported(struct perf *perf)
{
	struct hwt_findings *findings = &perf->set->findings;
	size_t unreported = 0, members = count_members(perf);

	hwt_for_each_struct(ring, perf->tasks->rings, perf->tasks->ring_count)
		if (ring->lost)
			return hwt_add_finding(findings, HWT_WARNING, "tasks-mixed", NULL,
					       "threads started and ended faster than they could "
					       "be recorded, so the row (others) has some of them, "
					       "and the command's first thread") ?: 1;
	hwt_for_each(task, perf->tasks->items, perf->tasks->count)
		unreported += task->parent && task->exit_records < members;
	if (!unreported)
		return 0;
	return hwt_add_finding(findings, HWT_WARNING, "tasks-mixed",
			       "make the command wait for them, or count with -I or -G",
			       "the kernel reports a thread's counts as it ends, and %zu had not, "
			       "so the row (others) has those and the command's first thread",
			       unreported) ?: 1;
}

int hwt_perf_settle_exits(struct perf *perf)
{
	int mixed = note_unreported(perf), err = HWT_MIN(mixed, 0);
	struct perf_task *task =
		mixed ? hwt_perf_others(perf, 0) : hwt_perf_task(perf, perf->threads[0], 0);

	hwt_for_each_struct(plan, perf->plans, perf->plan_count)
		if (!err && perf_lead(plan)->kind != HWT_PMU_UNCORE)
			err = credit_rest(perf, plan, task);
	/* When the kernel swaps counts back, the enabled times of other CPUs' events go astray. */
	hwt_for_each_struct(group, perf->groups, perf->group_count)
		if (group->credited)
			hwt_perf_time_credited(perf, group);
	return err;
}
