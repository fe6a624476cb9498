// SPDX-License-Identifier: MIT
/*
 * How the target's time divides between user mode and the kernel.
 *
 * The kernel's enabled and running times cover both rings, even for an event that counts only one.
 * So a sample of a set that is multiplexed also carries the scheduler's figures, from which
 * hwt_delta() tells whether scaling such an event makes sense.
 */
#include <hwtally/util.h>

#include "count/perf/perf.h"
#include "os/process.h"

/* The scheduler's figures change no more often than this. */
#define REREAD_NS 10000000
#define POLL_NS 50000000

static struct hwt_ring_times read_times(const struct perf *perf)
{
	const struct hwt_command *command = &hwt_counters_of(perf->set)->command;
	const struct hwt_targets *targets = &perf->set->targets;
	struct hwt_ring_times times = { 0 };

	hwt_for_each_struct(cgroup, perf->cgroups, perf->cgroup_count)
		hwt_add_cgroup_times(&times, cgroup->fd);
	for (size_t i = 0; i < targets->process_count; i++)
		hwt_add_process_times(&times, targets->processes[i]);
	if (perf->cgroup_count || targets->process_count)
		return times;
	if (perf->set->cpu_wide)
		hwt_add_cpu_times(&times, &perf->set->cpus);
	else if (perf->set->options.pid)
		hwt_add_process_times(&times, (int)perf->set->options.pid);
	else if (perf->own_thread && perf->inherit)
		hwt_add_process_times(&times, hwt_process_id());
	else if (perf->own_thread)
		hwt_add_thread_times(&times, perf->opener);
	else if (command->pid)
		hwt_add_process_times(&times, command->pid);
	else
		times = command->times;
	return times;
}

static bool counts_one_ring(const struct perf *perf, size_t event)
{
	return perf->events[event].rings != HWT_BOTH_RINGS && !hwt_set_has_lost(perf->set, event) &&
	       perf->set->events->items[event]->encodings[0]->kind == HWT_PMU_CORE;
}

/* A process that has ended has no figures any more, so the highest so far are kept. */
static void update(struct perf *perf)
{
	struct hwt_ring_times now, *highest = &perf->rings.highest;

	if (perf->rings.stopped)
		return;
	now = read_times(perf);
	/* A command's figures start from zero. Any other target ran before it was counted. */
	if (!perf->rings.read_ns && !perf->enable_on_exec)
		perf->rings.first = now;
	highest->user_ns = HWT_MAX(highest->user_ns, now.user_ns);
	highest->kernel_ns = HWT_MAX(highest->kernel_ns, now.kernel_ns);
	perf->rings.read_ns = hwt_now_ns();
}

static void leave_out_pause(struct perf *perf)
{
	struct hwt_ring_times before = perf->rings.highest;

	perf->rings.stopped = false;
	update(perf);
	perf->rings.first.user_ns += perf->rings.highest.user_ns - before.user_ns;
	perf->rings.first.kernel_ns += perf->rings.highest.kernel_ns - before.kernel_ns;
}

/* A set that fits the counters pays nothing, until other users make it take turns. */
void hwt_perf_start_ring_times(struct perf *perf)
{
	if (perf->rings.stopped)
		leave_out_pause(perf);
	else if (hwt_counters_of(perf->set)->has_cpu_times)
		update(perf);
	for (size_t i = 0; perf->takes_turns && i < perf->set->events->count; i++)
		if (!perf->rings.read_ns && counts_one_ring(perf, i))
			update(perf);
	hwt_perf_poll_ring_times(perf);
}

void hwt_perf_stop_ring_times(struct perf *perf)
{
	if (!hwt_counters_of(perf->set)->has_cpu_times)
		return;
	update(perf);
	perf->rings.stopped = true;
}

/* Another's process takes its figures with it when it ends, so they are fetched as it runs. */
void hwt_perf_poll_ring_times(struct perf *perf)
{
	if (!perf->set->options.pid || !perf->rings.read_ns)
		return;
	perf->set->poll_ns = HWT_MIN(perf->set->poll_ns ?: POLL_NS, POLL_NS);
	if (hwt_now_ns() - perf->rings.read_ns >= REREAD_NS)
		update(perf);
}

void hwt_perf_add_ring_times(struct hwt_set *set, struct hwt_sample *sample)
{
	const struct hwt_counters *counters = hwt_counters_of(set);
	struct perf *perf = set->backend_data;
	bool wanted = counters->has_cpu_times && counters->started_ns;

	for (size_t i = 0; i < sample->count && !wanted; i++)
		wanted = sample->readings[i].running_ns < sample->readings[i].enabled_ns &&
			 counts_one_ring(perf, counters->channels[i].event);
	/* For one's own thread this is cheap, and each sample should cost that thread the same. */
	if (wanted && ((perf->own_thread && !perf->inherit) || !counters->running ||
		       hwt_now_ns() - perf->rings.read_ns >= REREAD_NS))
		update(perf);
	sample->times.user_ns = perf->rings.highest.user_ns - perf->rings.first.user_ns;
	sample->times.kernel_ns = perf->rings.highest.kernel_ns - perf->rings.first.kernel_ns;
}
