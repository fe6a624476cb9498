// SPDX-License-Identifier: MIT
/* CPUs that come and go. The kernel does not bring their events back with them. */
#include <string.h>

#include <hwtally/util.h>

#include "count/perf/perf.h"
#include "machine/machine.h"

/* Reading the list of CPUs costs more than reading the counters, so short intervals skip it. */
#define LOOK_EVERY_NS 20000000

static int note_cpu(struct perf *perf, int cpu, bool back)
{
	struct hwt_findings *findings = &perf->set->findings;

	if (back)
		return hwt_add_finding(findings, HWT_WARNING, "cpu-offline", NULL,
				       "CPU %d came online, and ran uncounted until the next "
				       "read",
				       cpu);
	return hwt_add_finding(findings, HWT_NOTE, "cpu-offline", NULL, "CPU %d went offline", cpu);
}

/* A group that cannot be opened has a new gap at each try, so no sum passes for a whole one. */
static int revive(struct perf *perf, struct perf_group *group, bool running)
{
	size_t refused;
	int err = hwt_perf_open_group(perf, group, &refused);

	group->gaps++;
	if (!group->counters)
		return hwt_no_memory();
	if (err) {
		hwt_set_error("cpu-offline", "start counting again",
			      "CPU %d came online, but its counters cannot be opened: %s",
			      group->target.cpu, strerror(-err));
		return hwt_add_error(&perf->set->findings, HWT_ERROR);
	}
	group->offline = false;
	if (running)
		hwt_perf_enable(group->counters[0].fd, true);
	return note_cpu(perf, group->target.cpu, true);
}

static int adopt(struct perf *perf, struct hwt_machine *machine, int cpu, size_t cgroup,
		 bool running)
{
	size_t first = perf->group_count;
	int err = 0;

	for (size_t i = 0; !err && i < perf->plan_count; i++) {
		const struct perf_plan *plan = &perf->plans[i];
		struct perf_group group = { plan,
					    hwt_perf_cpu_target(perf, machine, plan, cpu, cgroup),
					    .offline = true };

		if (!hwt_perf_serves(machine, plan, cpu))
			continue;
		err = revive(perf, &group, running);
		if (!err)
			err = hwt_append(perf->groups, perf->group_count, group);
		if (err)
			hwt_perf_free_group(&group);
	}
	hwt_cpuset_add(&perf->followed, cpu);
	return hwt_perf_add_channels(perf, first) ?: err;
}

/* The set's own machine knows nothing of CPUs that were offline when it was discovered. */
static int adopt_newcomers(struct perf *perf, struct hwt_cpuset *online, bool running)
{
	struct hwt_machine *machine;
	int err;

	hwt_cpuset_subtract(online, &perf->followed);
	if (perf->set->options.cpus || hwt_cpuset_next(online, -1) < 0)
		return 0;
	err = hwt_machine_open(&machine, NULL);
	if (err)
		return err;
	hwt_for_each_cpu(cpu, online)
		for (size_t i = 0; !err && i < HWT_MAX(perf->cgroup_count, 1); i++)
			if (!perf->cgroup_count || perf->cgroups[i].fd >= 0)
				err = adopt(perf, machine, cpu, i, running);
	hwt_machine_close(machine);
	return err;
}

int hwt_perf_follow_cpus(struct perf *perf, bool lost_one)
{
	bool running = hwt_counters_of(perf->set)->running;
	uint64_t now = hwt_now_ns();
	struct hwt_cpuset online;
	int err;

	if (!lost_one && now - perf->looked_ns < LOOK_EVERY_NS)
		return 0;
	perf->looked_ns = now;
	err = hwt_perf_follow_cgroups(perf);
	if (err)
		return err;
	if (hwt_host_read_cpus(hwt_machine_host(perf->set->machine), &online,
			       HWT_CPU_DIR "/online"))
		return 0;
	for (size_t i = 0; i < perf->group_count && !err; i++) {
		struct perf_group *group = &perf->groups[i];

		if (!group->offline || group->ended)
			continue;
		if (hwt_cpuset_has(&online, group->target.cpu))
			err = revive(perf, group, running);
		else if (lost_one)
			err = note_cpu(perf, group->target.cpu, false);
	}
	return err ? err : adopt_newcomers(perf, &online, running);
}
