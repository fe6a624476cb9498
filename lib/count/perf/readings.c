// SPDX-License-Identifier: MIT
/* From the groups' numbers to the channels' readings, with the evidence against them. */
#include <string.h>

#include <hwtally/util.h>

#include "count/perf/perf.h"

/* No CPU is as slow as one instruction or cycle in 100 microseconds, over a tenth of a second. */
#define SLOWEST_TICK_NS 100000
#define LONG_ENOUGH_NS 100000000

/* User time is sampled at the scheduler's ticks, so it can be too high by a few of them. */
#define USER_TIME_SLACK_NS 40000000

/* Whether the target must have run in both rings while this event had a counter. */
static bool saw_both_rings(const struct perf *perf, int event, const struct hwt_reading *reading)
{
	bool ended = perf->on_exec && !perf->split && !hwt_counters_of(perf->set)->command.pid;

	return (perf->own_thread || (ended && !perf->leaves_out)) && !perf->events[event].partial &&
	       reading->running_ns >= reading->enabled_ns;
}

bool hwt_perf_stands_still(const struct perf *perf, int event, const struct hwt_reading *reading)
{
	uint64_t running = reading->running_ns;

	if (!perf->events[event].steady || !running)
		return false;
	if (!reading->raw && saw_both_rings(perf, event, reading))
		return true;
	if (perf->events[event].rings != HWT_BOTH_RINGS)
		return false;
	/* An idle CPU hardly moves either, but it wakes up to be read. */
	if (perf->set->cpu_wide || perf_picks_command(perf) || running < LONG_ENOUGH_NS)
		return !reading->raw && running >= SLOWEST_TICK_NS;
	return reading->raw < running / SLOWEST_TICK_NS;
}

static int distrust(struct perf *perf, struct hwt_reading *reading, const char *cause)
{
	reading->status = HWT_SUSPECT;
	reading->cause = cause;
	return hwt_add_error(&perf->set->findings, HWT_ERROR);
}

/* A thread's core types share one enabled time. The first to be read is the one to go by. */
static void add_group(const struct perf_group *group, struct hwt_reading *readings)
{
	hwt_for_each_struct(counter, group->counters, group->count) {
		struct hwt_reading *reading;

		if (counter->channel < 0)
			continue;
		reading = &readings[counter->channel];
		reading->raw += counter->raw;
		reading->running_ns += group->running_ns;
		if (!reading->enabled_ns || group->enabled_ns < reading->enabled_ns)
			reading->enabled_ns = group->enabled_ns;
		reading->gaps = group->gaps;
		reading->offline = group->offline;
		reading->quiet = group->ended;
		reading->late = group->target.late;
	}
}

/*
 * Only time lost beyond the slack shows, and it never shrinks, so that differences stay sound. A
 * thread that ran between two of its own reads while no core type counted gets no slack, or its
 * short measurements would be zeros that pass for counts.
 */
static void settle_times(const struct perf *perf, struct perf_channel *channel,
			 struct hwt_reading *reading)
{
	bool was_off = perf->own_thread && reading->enabled_ns > channel->enabled_ns &&
		       reading->running_ns == channel->running_ns;
	uint64_t slack = reading->running_ns && !was_off ? HWT_HYBRID_SLACK_NS : 0;

	channel->enabled_ns = reading->enabled_ns;
	channel->running_ns = reading->running_ns;
	if (reading->enabled_ns > reading->running_ns + channel->lost_ns + slack)
		channel->lost_ns = reading->enabled_ns - reading->running_ns;
	reading->enabled_ns = reading->running_ns + channel->lost_ns;
}

static bool has_core_type(const struct perf *perf, int event, const struct hwt_core_type *type)
{
	hwt_for_each_of(encoding, perf_encoding, perf, event)
		if (encoding->core_type == type)
			return true;
	return false;
}

/*
 * How long the thread has run on core types that lack the event. It is only a lower bound, and
 * *exact is false, if a type has groups that take turns, or none.
 */
static uint64_t time_elsewhere(const struct perf *perf, int thread, int event, bool *exact)
{
	uint64_t total = 0;

	*exact = true;
	hwt_for_each_core_type(type, perf->set->machine) {
		uint64_t longest = 0;
		size_t groups = 0;

		if (has_core_type(perf, event, type))
			continue;
		hwt_for_each_struct(group, perf->groups, perf->group_count) {
			if (group->target.thread == thread &&
			    perf_lead(group->plan)->core_type == type) {
				longest = HWT_MAX(longest, group->running_ns);
				groups++;
			}
		}
		total += longest;
		*exact &= groups == 1;
	}
	return total;
}

/* Whether any of the thread's groups has run on a core type that has the event. */
static bool has_visited(const struct perf *perf, int thread, int event)
{
	hwt_for_each_struct(group, perf->groups, perf->group_count)
		if (group->target.thread == thread && group->running_ns &&
		    has_core_type(perf, event, perf_lead(group->plan)->core_type))
			return true;
	return false;
}

/* By its spelling, since its name may be a label. */
static bool names_its_pmu(const struct hwt_event *event)
{
	const char *pmu = event->encodings[0]->pmu;

	return strncasecmp(event->spelling, pmu, strlen(pmu)) == 0;
}

/*
 * Time on other core types is not multiplexing, and must not be scaled up. Whoever names the PMU
 * wants its part alone; under any other name, a part passes for the whole.
 */
static int settle_partial(struct perf *perf, int thread, int index, struct perf_channel *channel,
			  struct hwt_reading *reading)
{
	const struct hwt_event *event = perf_event_of(perf, index);
	const char *cores = perf_encoding(perf, index, 0)->core_type->name;
	const char *fix = "keep the program on those cores with --pin";
	bool exact, unexplained;
	uint64_t elsewhere = time_elsewhere(perf, thread, index, &exact);

	reading->enabled_ns -= HWT_MIN(elsewhere, reading->enabled_ns);
	unexplained = reading->enabled_ns > reading->running_ns + HWT_HYBRID_SLACK_NS;
	if (elsewhere && !(unexplained && exact))
		reading->enabled_ns = reading->running_ns;
	settle_times(perf, channel, reading);
	if (!elsewhere)
		return 0;
	if (names_its_pmu(event) && !(unexplained && !exact && has_visited(perf, thread, index))) {
		/* It names no event, so that the many of a metric group share one note. */
		hwt_set_error("wrong-core-type", fix,
			      "the events of the %s cores leave out the program's time on others",
			      cores);
		return hwt_add_error(&perf->set->findings, HWT_NOTE);
	}
	hwt_set_error("wrong-core-type", fix,
		      "%s counts only on the %s cores, and the program also ran on others",
		      event->name, cores);
	return distrust(perf, reading, "wrong-core-type");
}

/* The kernel takes the counters off a process that runs a privileged program, and says nothing. */
static bool has_escaped(const struct perf *perf, const struct perf_group *group)
{
	const struct hwt_command *command = &hwt_counters_of(perf->set)->command;
	uint64_t seen = (perf->timekeepers ? &perf->groups[0] : group)->enabled_ns;

	return perf->on_exec && group->target.thread >= 0 && !perf->stopped_early &&
	       (command->changed_ids ||
		(!perf->leaves_out && command->user_ns > seen + seen / 4 + USER_TIME_SLACK_NS));
}

static bool never_ran(const struct perf *perf, const struct perf_group *group)
{
	return perf->enable_on_exec && !perf->leaves_out && group->target.thread >= 0 &&
	       !group->target.late && !group->enabled_ns &&
	       !hwt_counters_of(perf->set)->command.pid;
}

/* Linux subtracts what an energy counter gained, if that was more than half of its range. */
static bool has_lost_energy(struct perf_channel *channel, uint64_t total)
{
	if (total < channel->highest_energy || total > INT64_MAX)
		channel->lost_energy = true;
	channel->highest_energy = HWT_MAX(channel->highest_energy, total);
	return channel->lost_energy;
}

static bool is_taken(const struct perf *perf, int channel)
{
	for (size_t i = 0; i < perf->group_count; i++)
		for (size_t j = 0; perf->groups[i].taken && j < perf->groups[i].count; j++)
			if (perf->groups[i].counters[j].channel == channel)
				return true;
	return false;
}

static int report_eviction(struct perf *perf, int event, struct hwt_reading *reading)
{
	int err;

	hwt_set_error("not-scheduled", "pin fewer events, or leave out :D",
		      "%s is pinned, but other pinned events hold the counters",
		      perf_event_of(perf, event)->name);
	err = distrust(perf, reading, "not-scheduled");
	if (!reading->raw)
		reading->status = HWT_MISSING;
	return err;
}

static int judge(struct perf *perf, const struct perf_group *group, size_t member,
		 struct hwt_reading *readings)
{
	int event = group->plan->members[member].event, number = group->counters[member].channel;
	struct perf_channel *channel = &perf->channels[number];
	struct hwt_reading *reading = &readings[number];
	int err = 0;

	if (group->taken || (channel->groups > 1 && !group->ended && is_taken(perf, number))) {
		hwt_set_error("counter-closed",
			      "close descriptors before counting begins, or only the program's own",
			      "the program closed the counters' descriptors, so the counts lack "
			      "what came after that");
		return distrust(perf, reading, "counter-closed");
	}
	if (group->target.thread >= 0 && perf->events[event].partial &&
	    !hwt_perf_is_shared(perf, group))
		err = settle_partial(perf, group->target.thread, event, channel, reading);
	else if (channel->groups > 1)
		settle_times(perf, channel, reading);
	reading->unseen = group->credited && perf->split == PERF_OWN_GROUPS &&
			  !hwt_is_clock(group->plan->members[member].encoding);
	if (err || group->credited)
		return err;
	if (group->evicted)
		return report_eviction(perf, event, reading);
	if (has_escaped(perf, group)) {
		hwt_set_error("privileged-exec", HWT_PRIVILEGED_FIX,
			      "the command ran a setuid or otherwise privileged program, and the "
			      "kernel takes the counters off those");
		return distrust(perf, reading, "privileged-exec");
	}
	if (perf->cgroup_replaced && perf_lead(group->plan)->kind != HWT_PMU_UNCORE) {
		hwt_set_error(
			"cgroup-replaced", "start counting again, or count its parent",
			"cgroup '%s' was removed and made again, and the new one is not counted",
			perf->cgroups[0].name);
		return distrust(perf, reading, "cgroup-replaced");
	}
	if (perf_is_energy(perf_lead(group->plan)) && has_lost_energy(channel, reading->raw)) {
		hwt_set_error("may-have-wrapped", "read it every ten seconds, as hwt_wait() does",
			      "%s went unread for so long that the kernel's total stepped back",
			      perf_event_of(perf, event)->name);
		return distrust(perf, reading, "may-have-wrapped");
	}
	if (never_ran(perf, group)) {
		reading->status = HWT_MISSING;
		reading->cause = "exec-failed";
	}
	if (!reading->status && hwt_perf_stands_still(perf, event, reading)) {
		hwt_set_error("not-advancing",
			      "run 'hwtally doctor --probe'; in a virtual machine, free the "
			      "counters on the host",
			      "%s was given a counter, but the counter has hardly advanced",
			      perf_event_of(perf, event)->name);
		return distrust(perf, reading, "not-advancing");
	}
	return 0;
}

int hwt_perf_read(struct hwt_set *set, struct hwt_reading *readings)
{
	struct perf *perf = set->backend_data;
	int err = 0, judged = -1;

	for (size_t i = 0; i < perf->group_count; i++)
		add_group(&perf->groups[i], readings);
	/* Channels are numbered in the order in which their first groups come. */
	hwt_for_each_struct(group, perf->groups, perf->group_count) {
		for (size_t j = 0; j < group->count && !err; j++) {
			if (group->counters[j].channel > judged) {
				judged = group->counters[j].channel;
				err = judge(perf, group, j, readings);
			}
		}
	}
	return err || perf->split <= PERF_OWN_GROUPS ? err : hwt_perf_hide_shared(perf, readings);
}
