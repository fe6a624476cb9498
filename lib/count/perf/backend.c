// SPDX-License-Identifier: MIT
/* The perf backend: counting through Linux's own PMU drivers. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "count/perf/perf.h"
#include "machine/machine.h"
#include "os/process.h"

/*
 * Linux reads the 32-bit energy counters itself, but often enough only below 200 W. Above that it
 * takes the difference for a negative one. This period is short enough for 3 kW.
 */
#define ENERGY_POLL_NS (10ULL * HWT_NS_PER_SECOND)

/* The search for new cgroups or threads takes no more than one part in so many of a CPU. */
#define SEARCH_SHARE 50

static bool counts_energy(const struct perf *perf)
{
	hwt_for_each_struct(plan, perf->plans, perf->plan_count)
		if (perf_is_energy(perf_lead(plan)))
			return true;
	return false;
}

void hwt_perf_pace_search(struct perf *perf, uint64_t began_ns, uint64_t shortest_ns)
{
	uint64_t now = hwt_now_ns(), pause = HWT_MAX(SEARCH_SHARE * (now - began_ns), shortest_ns);

	perf->next_search_ns = now + HWT_MIN(pause, HWT_NS_PER_SECOND * 2ULL);
	perf->set->poll_ns = perf->next_search_ns - now;
}

static int find_target(struct perf *perf)
{
	const struct hwt_set *set = perf->set;
	const struct hwt_options *options = &set->options;
	bool one_task = !set->cpu_wide && !options->pid;

	perf->on_exec = one_task && options->command;
	perf->own_thread = one_task && !options->command;
	perf->enable_on_exec = perf->on_exec && !(options->flags & HWT_LATE_START);
	perf->leaves_out = options->flags & (HWT_LATE_START | HWT_NO_INHERIT);
	perf->inherit = (!perf->own_thread || options->flags & HWT_INHERIT) &&
			!(options->flags & HWT_NO_INHERIT);
	perf->followed = set->cpus;
	perf->opener = perf->own_thread ? hwt_thread_id() : 0;
	if (one_task) {
		int pid = hwt_counters_of(set)->command.pid;

		return hwt_append(perf->threads, perf->thread_count,
				  (struct hwt_thread_id){ pid, pid });
	}
	return hwt_perf_open_cgroups(perf);
}

/* The thread that reads the rings must wait until they are all there. */
static int open_tasks(struct perf *perf)
{
	pthread_mutex_t *lock = &hwt_counters_of(perf->set)->lock;
	int err;

	pthread_mutex_lock(lock);
	err = hwt_perf_open_tasks(perf);
	pthread_mutex_unlock(lock);
	return err;
}

static int perf_open(struct hwt_set *set)
{
	struct perf *perf = calloc(1, sizeof(*perf));
	int err;

	if (!perf)
		return hwt_no_memory();
	set->backend_data = perf;
	perf->set = set;
	perf->events = calloc(set->events->count, sizeof(*perf->events));
	err = perf->events ? find_target(perf) : hwt_no_memory();
	if (!err)
		err = hwt_perf_choose_split(perf) ?: hwt_perf_vet_events(perf);
	if (!err)
		err = hwt_perf_open_groups(perf);
	if (!err)
		err = hwt_perf_note_events(perf) ?: open_tasks(perf);
	if (err)
		return err;
	hwt_perf_open_shortcuts(perf);
	if (!set->poll_ns && counts_energy(perf))
		set->poll_ns = ENERGY_POLL_NS;
	return 0;
}

/* Timekeepers start last and stop first, so that they never show more time than was counted. */
static int switch_groups(struct perf *perf, bool on)
{
	bool before_exec = perf->enable_on_exec && !hwt_counters_of(perf->set)->launched;
	size_t first = on ? perf->timekeepers : 0;

	for (size_t i = 0; i < perf->group_count; i++) {
		struct perf_group *group = &perf->groups[(first + i) % perf->group_count];
		int err;

		if (group->offline || group->ended ||
		    (on && before_exec && group->target.thread >= 0))
			continue;
		if (!hwt_perf_holds_group(group)) {
			hwt_perf_disable_shortcuts(perf);
			continue;
		}
		err = hwt_perf_enable(group->counters[0].fd, on);
		if (err)
			return hwt_fail(err, "system-error", NULL, "cannot %s the counters: %s",
					on ? "start" : "stop", strerror(-err));
	}
	return 0;
}

static int perf_start(struct hwt_set *set)
{
	struct perf *perf = set->backend_data;
	int err;

	hwt_perf_start_ring_times(perf);
	err = switch_groups(perf, true);
	perf->settled = false;
	if (!err)
		hwt_perf_enable_shortcuts(perf);
	return err;
}

static int perf_stop(struct hwt_set *set)
{
	struct perf *perf = set->backend_data;
	int err;

	perf->stopped_early = hwt_counters_of(set)->command.pid != 0;
	perf->leaves_out |= perf->stopped_early;
	perf->looked_ns = 0;
	err = switch_groups(perf, false);
	hwt_perf_stop_ring_times(perf);
	return err;
}

static int read_groups(struct perf *perf, bool *lost_one)
{
	hwt_for_each_struct(group, perf->groups, perf->group_count) {
		bool was_offline = group->offline;
		int err = hwt_perf_read_group(group);

		if (err)
			return hwt_fail(err, "io-error", NULL, "cannot read the counters: %s",
					strerror(-err));
		if (group->taken)
			hwt_perf_disable_shortcuts(perf);
		hwt_perf_mend_enabled(perf, group);
		*lost_one |= group->offline != was_offline;
	}
	return 0;
}

/* The groups are read here, because what they say may call for more channels. */
static int perf_refresh(struct hwt_set *set)
{
	struct perf *perf = set->backend_data;
	bool lost_one = false;
	int err = hwt_perf_follow_tasks(perf)	       ?:
			  read_groups(perf, &lost_one) ?:
							 hwt_perf_settle_tasks(perf);

	if (err)
		return err;
	hwt_perf_poll_ring_times(perf);
	/* What CPUs do after the last sample of a set that has stopped is of no concern. */
	if (!set->cpu_wide || perf->settled)
		return 0;
	perf->settled = hwt_counters_of(set)->started_ns && !hwt_counters_of(set)->running;
	return hwt_perf_follow_cpus(perf, lost_one) ?: hwt_perf_follow_tasks(perf);
}

static int perf_poll(struct hwt_set *set)
{
	struct perf *perf = set->backend_data;

	if (counts_energy(perf))
		return perf_refresh(set);
	hwt_perf_poll_ring_times(perf);
	return hwt_perf_follow_cgroups(perf) ?: hwt_perf_follow_tasks(perf);
}

static void perf_close(struct hwt_set *set)
{
	struct perf *perf = set->backend_data;

	hwt_perf_close_tasks(perf);
	hwt_perf_close_shortcuts(perf);
	hwt_perf_close_groups(perf);
	hwt_perf_close_cgroups(perf);
	hwt_events_free(perf->cycles);
	free(perf->plans);
	free(perf->channels);
	free(perf->threads);
	free(perf->events);
	free(perf);
}

const struct hwt_backend hwt_perf_backend = {
	.name = "perf",
	.by_task = true,
	.open = perf_open,
	.start = perf_start,
	.stop = perf_stop,
	.refresh = perf_refresh,
	.poll = perf_poll,
	.read = hwt_perf_read,
	.add_ring_times = hwt_perf_add_ring_times,
	.close = perf_close,
	.try_trigger = hwt_perf_try_trigger,
	.busy = hwt_watchdog_counters,
};
