// SPDX-License-Identifier: MIT
/* Opening every plan on its targets, and starting again when an event or a thread upsets that. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "count/perf/perf.h"
#include "diagnose/perf.h"
#include "os/children.h"

/* How often to try for a moment in which a process starts no thread. */
#define ATTACH_TRIES 20

void hwt_perf_drop_groups(struct perf *perf, size_t first_group)
{
	for (size_t i = first_group; i < perf->group_count; i++)
		hwt_perf_free_group(&perf->groups[i]);
	perf->group_count = first_group;
}

void hwt_perf_close_groups(struct perf *perf)
{
	hwt_perf_drop_groups(perf, 0);
	free(perf->groups);
	perf->groups = NULL;
}

/* Leaves the last error alone. */
static int add_group(struct perf *perf, const struct perf_plan *plan,
		     const struct perf_target *target, size_t *refused)
{
	struct perf_group group = { plan, *target };
	int err = hwt_perf_open_group(perf, &group, refused);

	if (!err)
		err = hwt_append(perf->groups, perf->group_count, group);
	if (err)
		hwt_perf_free_group(&group);
	return err;
}

int hwt_perf_add_late_group(struct perf *perf, const struct perf_plan *plan,
			    const struct perf_target *target)
{
	size_t refused;
	int err = add_group(perf, plan, target, &refused);

	return err ?: hwt_perf_enable(perf->groups[perf->group_count - 1].counters[0].fd, true);
}

static size_t count_descriptors(const struct perf *perf)
{
	size_t total = 0, count;
	struct perf_target *targets;

	for (size_t i = 0; i < perf->plan_count; i++) {
		hwt_perf_list_targets(perf, &perf->plans[i], &targets, &count);
		free(targets);
		total += count * HWT_MAX(perf->plans[i].count, perf->set->cpu_wide ? 2U : 1U);
	}
	return total;
}

/* `target` is the one that was refused, or NULL. */
static int give_up(struct perf *perf, const struct perf_plan *plan,
		   const struct perf_target *target, size_t refused, int err)
{
	const struct perf_member *member = &plan->members[refused];
	struct hwt_perf_attempt attempt;

	/* The diagnosis needs descriptors of its own. */
	hwt_perf_close_groups(perf);
	if (err == -ENOENT && target && target->flags & PERF_FLAG_PID_CGROUP &&
	    hwt_perf_check_cgroup(perf, &perf->cgroups[target->cgroup]))
		return err;
	if (plan->time_only) {
		perf->time_only_refused = true;
		return PERF_AGAIN;
	}
	if (member->event == PERF_HIDDEN)
		member++;
	/* The kernel's tables of events, as for L1-dcache-load-misses, differ by core type. */
	if ((err == -ENOENT || err == -EINVAL || err == -EOPNOTSUPP || err == -ENXIO) &&
	    hwt_perf_drop_encoding(perf, member->event, member->encoding))
		return PERF_AGAIN;
	attempt = (struct hwt_perf_attempt){
		.event = perf_event_of(perf, member->event)->name,
		.encoding = member->encoding,
		.rings = perf->events[member->event].rings,
		.cpu_wide = perf->set->cpu_wide || member->encoding->kind == HWT_PMU_UNCORE,
		.pid = perf->set->options.pid,
		.descriptors = err == -EMFILE ? count_descriptors(perf) : 0,
	};
	if (attempt.pid && target && target->thread >= 0)
		attempt.pid = perf->threads[target->thread].pid;
	/* User mode was refused too, so no right to count the kernel would open this process. */
	if (attempt.pid && err == -EACCES &&
	    hwt_perf_may_narrow(perf_event_of(perf, member->event), member->encoding))
		attempt.rings = HWT_USER;
	err = hwt_set_lose_event(perf->set, (size_t)member->event,
				 hwt_diagnose_open(perf->set->machine, &attempt, err));
	return err ? err : PERF_AGAIN;
}

static int open_plan(struct perf *perf, const struct perf_plan *plan)
{
	struct perf_target *targets hwt_auto_free = NULL;
	size_t count, refused;
	int result = hwt_perf_list_targets(perf, plan, &targets, &count);

	if (!result && !count && perf_lead(plan)->kind == HWT_PMU_UNCORE)
		result = give_up(perf, plan, NULL, 0, -ENODEV);
	for (size_t i = 0; i < count && !result; i++) {
		int err = add_group(perf, plan, &targets[i], &refused);

		/* A thread that has ended has nothing more to count. */
		if (err && !(err == -ESRCH && perf->set->options.pid))
			result = give_up(perf, plan, &targets[i], refused, err);
	}
	return result;
}

static int open_plans(struct perf *perf)
{
	int result;

	do {
		hwt_perf_close_groups(perf);
		result = hwt_perf_make_plans(perf);
		if (!result && hwt_perf_reconsider_split(perf))
			result = PERF_AGAIN;
		for (size_t i = 0; i < perf->plan_count && !result; i++)
			result = open_plan(perf, &perf->plans[i]);
	} while (result == PERF_AGAIN);
	return result;
}

/* Both lists are in order. */
static bool has_new_thread(const struct perf *perf, const struct hwt_thread_id *threads,
			   size_t count)
{
	size_t old = 0;

	for (size_t i = 0; i < count; i++) {
		while (old < perf->thread_count && perf->threads[old].tid < threads[i].tid)
			old++;
		if (old == perf->thread_count || perf->threads[old].tid != threads[i].tid)
			return true;
	}
	return false;
}

/* A child that was born between two members of a group would spoil every read of it. */
static bool has_torn_group(const struct perf *perf)
{
	struct hwt_group_data data;

	for (size_t i = 0; perf->split != PERF_OWN_GROUPS && i < perf->group_count; i++)
		if (hwt_perf_read_fd(perf->groups[i].counters[0].fd, &data, sizeof(data)) < 0)
			return true;
	return false;
}

static int report_unsettled(struct perf *perf)
{
	return hwt_add_finding(
		&perf->set->findings, HWT_WARNING, "threads-changed",
		"start the program under hwtally, or count its cgroup",
		"process %lld kept starting threads while the counters were attached, "
		"so some of those may be left out",
		(long long)perf->set->options.pid);
}

/* This costs microseconds, and listing a thousand threads costs milliseconds. */
bool hwt_perf_has_same_threads(const struct perf *perf, const int *pids, size_t count)
{
	size_t threads = 0;

	if (!perf->last_task_id || perf->last_task_id != hwt_last_task_id())
		return false;
	for (size_t i = 0; i < count; i++)
		threads += hwt_thread_count(pids[i]);
	return threads == perf->listed_threads;
}

static int list_threads(struct perf *perf, struct hwt_thread_id **threads, size_t *count)
{
	int err;

	perf->last_task_id = hwt_last_task_id();
	err = hwt_targets_list_threads(&perf->set->targets, threads, count);
	perf->listed_threads = *count;
	return err;
}

/*
 * A thread that starts meanwhile may or may not have inherited the counters, and nothing tells
 * which. To count it exactly once, begin again.
 */
static int attach(struct perf *perf)
{
	const struct hwt_targets *targets = &perf->set->targets;
	int err = list_threads(perf, &perf->threads, &perf->thread_count);

	for (int tries = 1; !err; tries++) {
		bool changed, torn;
		struct hwt_thread_id *threads = NULL;
		size_t count = 0;

		err = open_plans(perf);
		torn = !err && has_torn_group(perf);
		if (!err && !torn &&
		    hwt_perf_has_same_threads(perf, targets->processes, targets->process_count))
			break;
		if (!err)
			err = list_threads(perf, &threads, &count);
		changed = has_new_thread(perf, threads, count);
		if (err || (!changed && !torn)) {
			free(threads);
			break;
		}
		if (tries >= ATTACH_TRIES && (!torn || tries == 10 * ATTACH_TRIES)) {
			free(threads);
			return report_unsettled(perf);
		}
		free(perf->threads);
		perf->threads = threads;
		perf->thread_count = count;
	}
	if (!err && perf->plan_count && !perf->group_count)
		return hwt_fail(-ESRCH, "no-process", NULL, "process %lld has ended",
				(long long)perf->set->options.pid);
	return err;
}

/* The channel that another core type or CPU already has for this event of this thread, or -1. */
static int shared_channel(const struct perf *perf, const struct perf_group *first,
			  const struct perf_group *group, int event)
{
	if (group->target.thread < 0 ||
	    (perf_event_of(perf, event)->encoding_count < 2 && !perf->set->sampling))
		return -1;
	for (const struct perf_group *other = first; other < group; other++)
		for (size_t i = 0;
		     other->target.thread == group->target.thread && i < other->plan->count; i++)
			if (other->plan->members[i].event == event)
				return other->counters[i].channel;
	return -1;
}

static int add_channel(struct perf *perf, size_t first_group, const struct perf_group *group,
		       size_t index)
{
	const struct perf_member *member = &group->plan->members[index];
	bool both = hwt_is_clock(member->encoding) || member->encoding->kind == HWT_PMU_UNCORE;
	struct hwt_channel channel = {
		.event = (size_t)member->event,
		.place = group->target.place,
		.rings = both ? HWT_BOTH_RINGS : perf->events[member->event].rings,
		.counter = HWT_ANY_COUNTER,
		.task = group->target.task,
	};
	int number = shared_channel(perf, &perf->groups[first_group], group, member->event);

	if (number < 0) {
		if (hwt_append(perf->channels, perf->channel_count, (struct perf_channel){ 0 }))
			return hwt_no_memory();
		number = hwt_set_add_channel(perf->set, &channel);
		if (number < 0) {
			perf->channel_count--;
			return number;
		}
	}
	perf->channels[number].groups++;
	group->counters[index].channel = number;
	return 0;
}

int hwt_perf_add_channels(struct perf *perf, size_t first_group)
{
	int err = 0;

	for (size_t i = first_group; !err && i < perf->group_count; i++) {
		struct perf_group *group = &perf->groups[i];

		err = hwt_perf_find_task(perf, group);
		for (size_t j = 0; j < group->plan->count && !err; j++)
			if (group->plan->members[j].event != PERF_HIDDEN)
				err = add_channel(perf, first_group, group, j);
	}
	return err;
}

int hwt_perf_open_groups(struct perf *perf)
{
	int err = perf->set->options.pid ? attach(perf) : open_plans(perf);

	hwt_perf_count_timekeepers(perf);
	return err ? err : hwt_perf_add_channels(perf, 0);
}
