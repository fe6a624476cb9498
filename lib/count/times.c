// SPDX-License-Identifier: MIT
/* The times that a counter set takes itself, from the clock and from the scheduler's accounts. */
#include "count/set.h"
#include "event/event.h"

static enum hwt_tool_event tool_of(const struct hwt_counters *counters, size_t event)
{
	return hwt_tool_event_of(counters->set.events->items[event]);
}

/* The clock says nothing about a simulated program, so that backend is left to refuse these. */
bool hwt_is_time(const struct hwt_counters *counters, size_t event)
{
	return tool_of(counters, event) && !counters->backend->simulated;
}

/* Only the unified hierarchy, whose folders have this file, keeps a cgroup's times with it. */
static bool has_times(const struct hwt_cgroup *cgroup)
{
	char *path hwt_auto_free = hwt_format("%s/cgroup.controllers", cgroup->folder);

	return path && hwt_file_info(path, NULL) == 0;
}

/* What keeps the scheduler's figures from being those of the target, or NULL. */
static const char *obstacle(const struct hwt_counters *counters)
{
	const struct hwt_targets *targets = &counters->set.targets;

	if (!counters->backend->add_ring_times)
		return "with this backend";
	if (targets->thread_count || counters->set.options.flags & HWT_NO_INHERIT)
		return "for some of a process's threads";
	/* One's figures may hold another's, and each takes its own along when it ends. */
	if (targets->process_count > 1)
		return "for several processes";
	if (targets->several_cgroups)
		return "for several cgroups";
	if (targets->cgroup_count && !has_times(&targets->cgroups[0]))
		return "for a cgroup outside the unified hierarchy";
	return NULL;
}

static int open_cpu_time(struct hwt_counters *counters, size_t event)
{
	struct hwt_set *set = &counters->set;

	if (obstacle(counters)) {
		hwt_set_error("unsupported-event", "count task-clock, or cycles:u and cycles:k",
			      "%s cannot be counted %s", hwt_event_name(counters, event),
			      obstacle(counters));
		return hwt_set_lose_event(set, event, -EOPNOTSUPP);
	}
	counters->has_cpu_times = true;
	return hwt_add_finding(&set->findings, HWT_NOTE, "scheduler-times", NULL,
			       "user_time and system_time are the scheduler's figures, which are "
			       "good to about 10 ms");
}

int hwt_times_open(struct hwt_counters *counters)
{
	int err = 0;

	for (size_t i = 0; !err && i < hwt_event_count(counters); i++)
		if (hwt_is_time(counters, i) && tool_of(counters, i) != HWT_DURATION_TIME)
			err = open_cpu_time(counters, i);
	return err;
}

static uint64_t time_at(const struct hwt_sample *sample, enum hwt_tool_event tool)
{
	if (!sample)
		return 0;
	if (tool == HWT_DURATION_TIME)
		return sample->time_ns;
	return tool == HWT_USER_TIME ? sample->times.user_ns : sample->times.kernel_ns;
}

uint64_t hwt_time_between(const struct hwt_counters *counters, size_t event,
			  const struct hwt_sample *before, const struct hwt_sample *after)
{
	enum hwt_tool_event tool = tool_of(counters, event);

	return time_at(after, tool) - HWT_MIN(time_at(before, tool), time_at(after, tool));
}

/* Beside another target, the command only says for how long to count. */
void hwt_add_command_times(const struct hwt_counters *counters, struct hwt_result *result)
{
	if (counters->command.status < 0 || counters->paused || counters->backend->simulated ||
	    counters->set.cpu_wide || counters->set.options.pid)
		return;
	result->has_cpu_times = true;
	result->user_ns = counters->command.times.user_ns;
	result->system_ns = counters->command.times.kernel_ns;
}
