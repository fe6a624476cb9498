// SPDX-License-Identifier: MIT
/* CPUs that come and go. The kernel does not bring a CPU's events back with it. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "count/perf/perf.h"
#include "machine/machine.h"

/* Reading the list of CPUs costs more than reading the counters, so short intervals skip it. */
#define LOOK_EVERY_NS 20000000

static int note_cpu(struct perf *perf, int cpu, bool back)
{
	struct hwt_findings *findings = &perf->set->findings;
	const struct hwt_finding *finding;

	if (back)
		finding = hwt_findings_add(findings, HWT_WARNING, "cpu-offline", NULL,
					   "CPU %d came online, and ran uncounted until the next "
					   "read",
					   cpu);
	else
		finding = hwt_findings_add(findings, HWT_NOTE, "cpu-offline", NULL,
					   "CPU %d went offline", cpu);
	return finding ? 0 : hwt_no_memory();
}

/* A CPU that has gone again meanwhile simply stays offline. */
static int revive(struct perf *perf, struct perf_group *group, bool running)
{
	size_t refused;

	group->gaps++;
	if (hwt_perf_open_group(perf, group, &refused) == 0) {
		group->offline = false;
		if (running)
			hwt_perf_switch_group(group, true);
	}
	return note_cpu(perf, group->target.cpu, true);
}

static int adopt(struct perf *perf, struct hwt_machine *machine, int cpu, bool running)
{
	size_t first = perf->group_count, refused;
	int err;

	for (size_t i = 0; i < perf->plan_count; i++) {
		const struct perf_plan *plan = &perf->plans[i];
		struct perf_target target = hwt_perf_cpu_target(perf, machine, plan, cpu);

		if (hwt_perf_serves(machine, plan, cpu))
			hwt_perf_add_group(perf, plan, &target, &refused);
	}
	for (size_t i = first; i < perf->group_count; i++) {
		perf->groups[i].gaps = 1;
		if (running)
			hwt_perf_switch_group(&perf->groups[i], true);
	}
	if (perf->group_count > first)
		hwt_cpuset_add(&perf->followed, cpu);
	err = hwt_perf_add_channels(perf, first);
	return err ? err : note_cpu(perf, cpu, true);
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
		if (!err)
			err = adopt(perf, machine, cpu, running);
	hwt_machine_close(machine);
	return err;
}

static bool read_online(const struct perf *perf, struct hwt_cpuset *online)
{
	char *list;
	bool known;

	if (hwt_host_read(hwt_machine_host(perf->set->machine), &list,
			  "/sys/devices/system/cpu/online"))
		return false;
	known = hwt_cpuset_parse(online, list) == 0;
	free(list);
	return known;
}

int hwt_perf_follow_cpus(struct perf *perf, bool lost_one)
{
	bool running = hwt_counters_of(perf->set)->running;
	uint64_t now = hwt_now_ns();
	struct hwt_cpuset online;
	int err = 0;

	if (!lost_one && now - perf->looked_ns < LOOK_EVERY_NS)
		return 0;
	perf->looked_ns = now;
	if (!read_online(perf, &online))
		return 0;
	for (size_t i = 0; i < perf->group_count && !err; i++) {
		struct perf_group *group = &perf->groups[i];

		if (!group->offline)
			continue;
		if (hwt_cpuset_has(&online, group->target.cpu))
			err = revive(perf, group, running);
		else if (lost_one)
			err = note_cpu(perf, group->target.cpu, false);
	}
	return err ? err : adopt_newcomers(perf, &online, running);
}
