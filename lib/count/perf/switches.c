// SPDX-License-Identifier: MIT
/*
 * The threads of CPUs or of a cgroup, told apart at context switches.
 *
 * Each group has one more member, which records the whole group's counts whenever a thread leaves
 * the CPU. What they have gained since the last record is that thread's. So the threads' parts add
 * up to exactly what the group has counted.
 */
#include "count/perf/tasks.h"
#include "os/children.h"
#include "os/process.h"

#define FIRST_LOOK_NS 100000

struct sample_record {
	struct perf_event_header header;
	struct hwt_thread_id id;
	uint64_t time_ns;
	struct hwt_group_data data; /* the first look has none */
};

struct switch_record {
	struct perf_event_header header;
	struct hwt_thread_id other;
	struct hwt_thread_id id;
};

void hwt_perf_describe_switches(struct perf_event_attr *attr)
{
	attr->config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	attr->sample_period = 1;
	attr->sample_type = PERF_SAMPLE_READ;
	attr->context_switch = 1;
	hwt_perf_ask_for_names(attr);
}

bool hwt_perf_may_record_switches(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.disabled = 1 };
	int fd;

	hwt_perf_describe_switches(&attr);
	fd = hwt_perf_call(&attr, -1, hwt_current_cpu(), -1, 0);
	hwt_close_fd(fd);
	return fd >= 0;
}

/* A thread has lost its IDs by the time of its very last switch. */
static struct perf_task *task_on(struct perf *perf, const struct perf_ring *ring,
				 struct hwt_thread_id id, bool leaving)
{
	if (id.pid < 0 || id.tid < 0)
		return leaving && ring->running ? ring->running :
						  hwt_perf_others(perf, ring->cgroup);
	if ((!id.pid || !id.tid) && !perf->tasks->has_idle)
		return hwt_perf_others(perf, ring->cgroup);
	return hwt_perf_task(perf, id, ring->cgroup);
}

/* Moves *seen up to `total`, and returns by how much. A record may be older than the last read. */
static uint64_t advance(uint64_t *seen, uint64_t total)
{
	uint64_t gain = total - HWT_MIN(total, *seen);

	*seen += gain;
	return gain;
}

static int note_mixed(struct perf *perf, bool lost)
{
	perf->tasks->mixed = true;
	return hwt_add_finding(&perf->set->findings, HWT_WARNING, "tasks-mixed",
			       lost ? "count fewer CPUs or cgroups" : "free the counters",
			       "%s, so a part of the tasks' counts is not in their own rows",
			       lost ? "tasks switched faster than that could be recorded" :
				      "the events took turns with another user's");
}

/* A group that is off the PMU records nothing, so what it had gained may be an earlier thread's. */
static int credit(struct perf *perf, struct perf_ring *ring, struct perf_task *task,
		  const struct hwt_group_data *totals)
{
	struct perf_group *shared = &perf->groups[ring->group], *own;
	uint64_t enabled = advance(&shared->seen_enabled_ns, totals->enabled_ns);
	uint64_t running = advance(&shared->seen_running_ns, totals->running_ns);
	bool mixed = ring->lost || (running < enabled && ring->switches > 1);

	if (mixed && note_mixed(perf, ring->lost))
		return -ENOMEM;
	own = hwt_perf_credited(perf, mixed ? hwt_perf_others(perf, ring->cgroup) : task,
				shared->plan);
	if (!own)
		return hwt_no_memory();
	shared = &perf->groups[ring->group];
	own->enabled_ns += enabled;
	own->running_ns += running;
	for (size_t i = 0; i < own->count; i++)
		own->counters[i].raw += advance(&shared->counters[i].seen, totals->values[i]);
	return 0;
}

static bool counts_switches(const struct hwt_encoding *encoding)
{
	return encoding->type == PERF_TYPE_SOFTWARE &&
	       encoding->config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

static int take_sample(struct perf *perf, struct perf_ring *ring, struct perf_task *task,
		       const struct hwt_group_data *data)
{
	const struct perf_group *group = &perf->groups[ring->group];
	struct hwt_group_data totals;
	int err;

	/* The kernel has dissolved the group, as its CPU goes offline. */
	if (data->count != group->count || group->offline)
		return 0;
	totals.enabled_ns = group->earlier_enabled_ns + data->enabled_ns;
	totals.running_ns = group->earlier_running_ns + data->running_ns;
	for (size_t i = 0; i < group->plan->count; i++) {
		/* Another counter of switches may not have had this one yet. */
		size_t from =
			counts_switches(group->plan->members[i].encoding) ? group->count - 1 : i;

		totals.values[i] = group->counters[i].earlier + data->values[from];
	}
	err = credit(perf, ring, task, &totals);
	ring->switches = 0;
	ring->lost = false;
	return err;
}

int hwt_perf_take_switch(struct perf *perf, struct perf_ring *ring,
			 const struct perf_event_header *record)
{
	const struct sample_record *sample = (const void *)record;
	const struct switch_record *arrival = (const void *)record;
	bool is_sample = record->type == PERF_RECORD_SAMPLE;

	if (!is_sample && record->misc & PERF_RECORD_MISC_SWITCH_OUT)
		return 0;
	ring->running = task_on(perf, ring, is_sample ? sample->id : arrival->id, is_sample);
	if (!ring->running)
		return hwt_no_memory();
	ring->switches += !is_sample;
	if (!is_sample || record->size <= offsetof(struct sample_record, data))
		return 0;
	return take_sample(perf, ring, ring->running, &sample->data);
}

/* What a group has gained since its last record is that of the thread that is on the CPU now. */
static int credit_latest(struct perf *perf, struct perf_ring *ring)
{
	const struct perf_group *group = &perf->groups[ring->group];
	struct hwt_group_data totals = { 0, group->enabled_ns, group->running_ns };
	bool gained = group->enabled_ns > group->seen_enabled_ns;

	for (size_t i = 0; i < group->plan->count; i++) {
		totals.values[i] = group->counters[i].raw;
		gained |= totals.values[i] > group->counters[i].seen;
	}
	if (!gained)
		return 0;
	return credit(perf, ring, ring->running ?: hwt_perf_others(perf, ring->cgroup), &totals);
}

int hwt_perf_settle_switches(struct perf *perf)
{
	int err = 0;

	for (size_t i = 0; !err && i < perf->tasks->ring_count; i++)
		err = credit_latest(perf, &perf->tasks->rings[i]);
	return err;
}

/* A busy thread may never leave its CPU, so one sample of a clock tells which is there now. */
static void look_once(struct perf_ring *ring, const struct perf_target *target)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = FIRST_LOOK_NS,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.disabled = 1,
	};

	ring->own_fd = hwt_perf_open(&attr, target->pid, target->cpu, -1, target->flags);
	if (ring->own_fd >= 0 && !hwt_ring_share(ring->own_fd, ring->fd))
		hwt_perf_enable_once(ring->own_fd);
}

static const struct perf_counter *recorder_of(const struct perf_group *group)
{
	return &group->counters[group->count - 1];
}

static bool is_closed(const struct perf *perf, const struct perf_ring *ring)
{
	const struct perf_counter *recorder = recorder_of(&perf->groups[ring->group]);

	return recorder->fd < 0 || recorder->id != ring->id;
}

static int credit_closed(struct perf *perf)
{
	int err = 0;

	hwt_for_each_struct(ring, perf->tasks->rings, perf->tasks->ring_count)
		if (!err && is_closed(perf, ring))
			err = credit_latest(perf, ring);
	return err;
}

static bool drop_closed_rings(struct perf *perf)
{
	struct perf_tasks *tasks = perf->tasks;
	size_t kept = 0, count = tasks->ring_count;

	hwt_for_each_struct(ring, tasks->rings, count) {
		struct perf_group *group = &perf->groups[ring->group];

		group->recorded = !is_closed(perf, ring);
		if (group->recorded)
			tasks->rings[kept++] = *ring;
		else
			hwt_perf_close_ring(ring);
	}
	tasks->ring_count = kept;
	return kept < count;
}

static bool is_open(const struct perf *perf, const struct perf_group *group)
{
	return hwt_perf_is_shared(perf, group) && recorder_of(group)->fd >= 0;
}

static int add_ring(struct perf *perf, size_t index, size_t rings)
{
	struct perf_group *group = &perf->groups[index];
	const struct perf_counter *recorder = recorder_of(group);
	struct perf_ring ring = { .fd = recorder->fd,
				  .own_fd = -1,
				  .group = index,
				  .cgroup = group->target.cgroup,
				  .id = recorder->id };
	int err = hwt_perf_add_ring(perf, ring, rings);

	if (!err)
		look_once(&perf->tasks->rings[perf->tasks->ring_count - 1], &group->target);
	group->recorded = !err;
	return err;
}

/* Those of other PID namespaces have the ID 0, as the idle task has. */
static bool is_in_first_namespace(void)
{
	char *second hwt_auto_free = hwt_name_of(2, 2);

	return hwt_same(second, "kthreadd");
}

int hwt_perf_follow_switches(struct perf *perf)
{
	int err = credit_closed(perf);
	bool changed = drop_closed_rings(perf);
	size_t rings = 0;

	if (perf->takes_turns)
		return hwt_fail(-EINVAL, "tasks-mixed", "count fewer events",
				"these events would take turns on the counters, and then the tasks "
				"of CPUs or of a cgroup cannot be told apart");
	if (!perf->tasks->reader)
		perf->tasks->has_idle = !perf->cgroup_count && is_in_first_namespace();
	hwt_for_each_struct(group, perf->groups, perf->group_count)
		rings += is_open(perf, group);
	for (size_t i = 0; !err && i < perf->group_count; i++) {
		if (is_open(perf, &perf->groups[i]) && !perf->groups[i].recorded) {
			err = add_ring(perf, i, rings);
			changed = true;
		}
	}
	return err || !changed ? err : hwt_perf_restart_reader(perf);
}
