// SPDX-License-Identifier: MIT
/* One group of the kernel's events: open, try out, switch, read and close. */
#include <stdlib.h>
#include <time.h>

#include <hwtally/measure-private.h>
#include <hwtally/util.h>

#include "count/perf/perf.h"
#include "os/process.h"
#include "workload/trigger.h"

#define TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* While a child is being born or buried its copy of a group is incomplete, and cannot be read. */
#define READ_TRIES 2000
#define READ_PAUSE_NS 50000

const struct hwt_encoding hwt_perf_dummy = {
	.kind = HWT_PMU_SOFTWARE,
	.pmu = "software",
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_DUMMY,
};

static struct perf_event_attr describe(const struct perf *perf, const struct hwt_encoding *encoding,
				       const struct perf_target *target)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = encoding->kind == HWT_PMU_UNCORE ? target->type : encoding->type,
		.config = encoding->config,
		.config1 = encoding->config1,
		.config2 = encoding->config2,
		.inherit = perf->inherit && target->thread >= 0,
	};

	if (attr.type == PERF_TYPE_BREAKPOINT) {
		attr.bp_type = (uint32_t)attr.config;
		attr.config = 0;
	}
#if defined(__aarch64__)
	/* Older cores chain two counters for a long event, and Linux then refuses the short way. */
	if (encoding->kind == HWT_PMU_CORE && perf->own_thread && !perf->inherit &&
	    !(attr.config1 & HWT_ARM_LONG))
		attr.config1 |= HWT_ARM_USER_ACCESS;
#endif
	return attr;
}

static int open_in_rings(struct perf_event_attr *attr, const struct perf_target *target, int leader,
			 unsigned int rings)
{
	attr->exclude_user = !(rings & HWT_USER);
	attr->exclude_kernel = !(rings & HWT_KERNEL);
	attr->exclude_hv = rings != HWT_BOTH_RINGS;
	/* Newer kernels want privilege for their own stack, even where they are not sampled. */
	attr->exclude_callchain_kernel =
		attr->exclude_kernel && attr->sample_type & PERF_SAMPLE_CALLCHAIN;
	return hwt_perf_open(attr, target->pid, target->cpu, leader, target->flags);
}

bool hwt_perf_may_narrow(const struct hwt_event *event, const struct hwt_encoding *encoding)
{
	if (hwt_is_clock(encoding))
		return true;
	return !event->rings_given && !hwt_is_kernel_only(encoding) &&
	       (encoding->kind == HWT_PMU_CORE || encoding->type == PERF_TYPE_SOFTWARE ||
		encoding->type == PERF_TYPE_BREAKPOINT);
}

/* Hidden slots take the rings of their top-down events, which Linux counts in the leader's. */
int hwt_perf_open_member(struct perf *perf, const struct perf_plan *plan, size_t index,
			 struct perf_event_attr *attr, const struct perf_target *target, int leader)
{
	int event = index < plan->count ? plan->members[index].event : PERF_HIDDEN;
	const struct hwt_encoding *encoding;
	int fd, narrow;

	for (size_t i = index + 1; event == PERF_HIDDEN && i < plan->count; i++)
		if (plan->members[i].encoding->needs_slots)
			event = plan->members[i].event;
	if (event == PERF_HIDDEN)
		return open_in_rings(attr, target, leader,
				     attr->context_switch ? HWT_BOTH_RINGS : HWT_USER);
	encoding = plan->members[index].encoding;
	if (encoding->kind == HWT_PMU_CORE) {
		attr->exclude_guest = perf_event_of(perf, event)->host_only;
		attr->exclude_host = perf_event_of(perf, event)->guest_only;
	}
	fd = open_in_rings(attr, target, leader,
			   encoding->kind == HWT_PMU_UNCORE ? HWT_BOTH_RINGS :
							      perf->events[event].rings);
	if (fd != -EACCES || perf->events[event].rings == HWT_USER ||
	    !hwt_perf_may_narrow(perf_event_of(perf, event), encoding))
		return fd;
	narrow = open_in_rings(attr, target, leader, HWT_USER);
	if (narrow != -EACCES)
		perf->events[event].rings = HWT_USER;
	return narrow;
}

static bool is_ours(const struct perf_counter *counter)
{
	return counter->fd >= 0 && (counter->trusted || hwt_perf_id(counter->fd) == counter->id);
}

bool hwt_perf_holds_group(struct perf_group *group)
{
	group->taken = group->taken || !is_ours(&group->counters[0]);
	return !group->taken;
}

static void close_group(struct perf_group *group)
{
	for (size_t i = group->count; i-- > 0;) {
		if (is_ours(&group->counters[i]))
			hwt_close_fd(group->counters[i].fd);
		group->counters[i].fd = -1;
	}
}

static void describe_split(const struct perf *perf, const struct perf_group *group, size_t index,
			   struct perf_event_attr *attr)
{
	if (perf->split == PERF_OWN_GROUPS) {
		attr->inherit = attr->inherit && perf_is_timekeeper(group->plan);
		attr->enable_on_exec = attr->enable_on_exec && !group->target.late;
	} else if (perf->split == PERF_AT_EXITS && attr->inherit) {
		attr->inherit_stat = 1;
		attr->read_format |= TIMES;
	} else if (perf->split == PERF_AT_SWITCHES && index == group->plan->count) {
		attr->read_format = PERF_FORMAT_GROUP | TIMES;
		hwt_perf_describe_switches(attr);
	}
}

/* `trial` pins the group, and keeps it to the calling thread. */
static int open_members(struct perf *perf, struct perf_group *group, size_t *refused, bool trial)
{
	const struct hwt_options *options = &perf->set->options;
	const struct perf_plan *plan = group->plan;

	for (size_t i = 0; i < group->count; i++) {
		struct perf_event_attr attr = describe(
			perf, i < plan->count ? plan->members[i].encoding : &hwt_perf_dummy,
			&group->target);
		int fd;

		if (i == 0) {
			attr.read_format = PERF_FORMAT_GROUP | TIMES;
			attr.disabled = 1;
			attr.enable_on_exec =
				perf->enable_on_exec && group->target.thread >= 0 && !trial;
			attr.pinned = trial || perf_is_pinned(perf, plan);
		}
		attr.inherit = attr.inherit && !trial;
		describe_split(perf, group, i, &attr);
		if (hwt_perf_may_sample(perf, plan))
			fd = hwt_perf_open_sampling(perf, group, i, &attr, trial);
		else
			fd = hwt_perf_open_member(perf, plan, i, &attr, &group->target,
						  i ? group->counters[0].fd : -1);
		if (fd < 0) {
			*refused = HWT_MIN(i, plan->count - 1);
			close_group(group);
			return fd;
		}
		group->counters[i].fd = fd;
		group->counters[i].trusted = options->pid && options->flags & HWT_OWN_DESCRIPTORS;
		group->counters[i].id = group->counters[i].trusted ? 0 : hwt_perf_id(fd);
	}
	return 0;
}

struct opening {
	struct perf *perf;
	struct perf_group *group;
	size_t *refused;
	int err;
};

static void open_for_caller(void *argument)
{
	struct opening *opening = argument;

	opening->err = open_members(opening->perf, opening->group, opening->refused, false);
}

/*
 * prctl(PR_TASK_PERF_EVENTS_DISABLE) stops every event that the calling thread has opened, and its
 * times too, so no reading would show it. It cannot reach events that another thread has opened.
 */
static int open_out_of_reach(struct perf *perf, struct perf_group *group, size_t *refused)
{
	struct opening opening = { perf, group, refused };

	group->target.pid = hwt_thread_id();
	if (hwt_run_in_bare_thread(open_for_caller, &opening))
		open_for_caller(&opening);
	group->target.pid = 0;
	return opening.err;
}

int hwt_perf_allocate_counters(struct perf_group *group, size_t count)
{
	group->counters = calloc(count, sizeof(*group->counters));
	if (!group->counters)
		return -ENOMEM;
	group->count = count;
	for (size_t i = 0; i < count; i++)
		group->counters[i].fd = group->counters[i].channel = -1;
	return 0;
}

/*
 * When a CPU goes offline the kernel dissolves its groups, and that is the only sign of it. So an
 * event that is alone on a CPU gets a companion.
 */
int hwt_perf_open_group(struct perf *perf, struct perf_group *group, size_t *refused)
{
	const struct perf_plan *plan = group->plan;
	bool companion = plan->count == 1 && group->target.place.cpu >= 0 &&
			 (perf_lead(plan)->kind == HWT_PMU_CORE ||
			  perf_lead(plan)->type == PERF_TYPE_SOFTWARE);

	if (perf->split == PERF_AT_SWITCHES)
		companion = hwt_perf_is_shared(perf, group);
	*refused = 0;
	if (!group->counters && hwt_perf_allocate_counters(group, plan->count + companion))
		return -ENOMEM;
	if (perf->own_thread && !group->target.pid)
		return open_out_of_reach(perf, group, refused);
	return open_members(perf, group, refused, false);
}

void hwt_perf_free_group(struct perf_group *group)
{
	close_group(group);
	free(group->counters);
}

/* A pinned group that gets no counters reads as the end of a file. */
static enum perf_fit run_trial(const struct perf_group *group)
{
	struct hwt_group_data data;
	ssize_t size;

	if (hwt_perf_enable(group->counters[0].fd, true))
		return PERF_UNKNOWN;
	size = hwt_perf_read_fd(group->counters[0].fd, &data, sizeof(data));
	if (size == 0)
		return PERF_FULL;
	return size > 0 && data.running_ns ? PERF_FITS : PERF_UNKNOWN;
}

/* If a member that its group refuses opens by itself, the group is to blame. */
static enum perf_fit judge_refusal(struct perf *perf, const struct perf_group *whole,
				   size_t refused)
{
	struct perf_plan plan = { .members[0] = whole->plan->members[refused], .count = 1 };
	struct perf_counter counter = { .fd = -1 };
	struct perf_group alone = { &plan, whole->target, &counter, 1 };

	if (refused == 0 || open_members(perf, &alone, &refused, true))
		return PERF_UNKNOWN;
	close_group(&alone);
	return PERF_FULL;
}

/* Opening a group proves little: that takes no account of the watchdog and other pinned events. */
enum perf_fit hwt_perf_try_plan(struct perf *perf, const struct perf_plan *plan)
{
	struct perf_group group = { plan, { .cpu = -1 } };
	enum perf_fit fit = PERF_UNKNOWN;
	struct perf_target *targets = NULL;
	size_t count = 0, refused;

	if (perf_lead(plan)->kind == HWT_PMU_UNCORE ||
	    (perf->set->cpu_wide && !perf->cgroup_count)) {
		if (hwt_perf_list_targets(perf, plan, &targets, &count) == 0 && count)
			group.target = targets[0];
		free(targets);
		if (!count)
			return PERF_FITS;
	}
	if (hwt_perf_allocate_counters(&group, plan->count))
		return PERF_UNKNOWN;
	if (open_members(perf, &group, &refused, true))
		fit = judge_refusal(perf, &group, refused);
	else
		fit = run_trial(&group);
	hwt_perf_free_group(&group);
	return fit;
}

/* Sets *index to the encoding's place in its plan. */
static const struct perf_plan *plan_with(const struct perf *perf,
					 const struct hwt_encoding *encoding, size_t *index)
{
	for (const struct perf_plan *plan = perf->plans; plan < perf->plans + perf->plan_count;
	     plan++)
		for (*index = 0; *index < plan->count; ++*index)
			if (plan->members[*index].encoding == encoding)
				return plan;
	return NULL;
}

static int open_for_trigger(struct perf_group *group, unsigned int rings)
{
	for (size_t i = 0; i < group->count; i++) {
		const struct hwt_encoding *encoding = group->plan->members[i].encoding;
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = encoding->type,
			.config = encoding->config,
			.config1 = encoding->config1,
			.config2 = encoding->config2,
			.disabled = i == 0,
			.pinned = i == 0,
			.read_format = PERF_FORMAT_GROUP | TIMES,
		};
		int fd = open_in_rings(&attr, &group->target, group->counters[0].fd, rings);

		if (fd < 0)
			return fd;
		group->counters[i].fd = fd;
	}
	return hwt_perf_enable(group->counters[0].fd, true);
}

static int count_trigger(int leader, size_t member, unsigned int trigger)
{
	struct hwt_group_data data;
	int err = hwt_run_trigger(trigger);

	if (err)
		return err;
	if (hwt_perf_read_fd(leader, &data, sizeof(data)) <= 0)
		return -EBUSY;
	if (data.values[member])
		return 1;
	return data.running_ns < data.enabled_ns ? -EBUSY : 0;
}

/*
 * The set's own counters belong to its target, so the event is opened again for this thread. Its
 * whole group comes with it, because the kernel then gives it the same counter.
 */
int hwt_perf_try_trigger(struct hwt_set *set, size_t channel, const struct hwt_encoding *encoding,
			 unsigned int rings, unsigned int trigger)
{
	const struct perf_plan alone = { { { .encoding = encoding } }, 1 };
	struct perf_group group = { &alone, { .cpu = -1 } };
	size_t member = 0;
	int result;

	if (channel != HWT_NO_CHANNEL)
		group.plan = plan_with(set->backend_data, encoding, &member);
	if (!encoding->core_type || !group.plan)
		return -EOPNOTSUPP;
	if (hwt_machine_core_type(set->machine, 1) &&
	    hwt_set_affinity(0, &encoding->core_type->cpus))
		return -EINVAL;
	result = hwt_perf_allocate_counters(&group, group.plan->count) ?:
			 open_for_trigger(&group, rings);
	if (!result)
		result = count_trigger(group.counters[0].fd, member, trigger);
	hwt_perf_free_group(&group);
	return result;
}

static ssize_t read_leader(int fd, struct hwt_group_data *data)
{
	ssize_t size;

	for (int tries = 0;
	     (size = hwt_perf_read_fd(fd, data, sizeof(*data))) == -ECHILD && tries < READ_TRIES;
	     tries++)
		hwt_sleep_ns(READ_PAUSE_NS);
	return size;
}

/* The members of a dissolved group still hold what they had counted. */
static void retire(struct perf_group *group)
{
	for (size_t i = 0; i < group->count; i++) {
		struct perf_counter *counter = &group->counters[i];
		uint64_t value;

		if (i > 0 && hwt_perf_read_fd(counter->fd, &value, sizeof(value)) == sizeof(value))
			counter->raw = counter->earlier + value;
		counter->earlier = counter->raw;
	}
	group->earlier_enabled_ns = group->enabled_ns;
	group->earlier_running_ns = group->running_ns;
	group->offline = true;
	close_group(group);
}

int hwt_perf_read_group(struct perf_group *group)
{
	struct hwt_group_data data;
	ssize_t size;

	if (group->offline || group->ended || !hwt_perf_holds_group(group))
		return 0;
	size = read_leader(group->counters[0].fd, &data);
	group->evicted |= size == 0;
	if (size == 0)
		return 0;
	if (size < (ssize_t)HWT_GROUP_BYTES(1))
		return size < 0 ? (int)size : -EIO;
	group->enabled_ns = group->earlier_enabled_ns + data.enabled_ns;
	group->running_ns = group->earlier_running_ns + data.running_ns;
	if (data.count != group->count) {
		group->counters[0].raw = group->counters[0].earlier + data.values[0];
		for (size_t i = 1; i < group->count; i++)
			group->taken |= !is_ours(&group->counters[i]);
		if (!group->taken)
			retire(group);
		return 0;
	}
	for (size_t i = 0; i < group->count; i++)
		group->counters[i].raw = group->counters[i].earlier + data.values[i];
	return 0;
}

void hwt_perf_end_group(struct perf_group *group)
{
	hwt_perf_read_group(group);
	close_group(group);
	group->ended = true;
}
