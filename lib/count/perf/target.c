// SPDX-License-Identifier: MIT
/* Where to open a plan: on threads, on CPUs with or without a cgroup, or on uncore boxes. */
#include <string.h>

#include <hwtally/util.h>

#include "count/perf/perf.h"

struct perf_target hwt_perf_cpu_target(const struct perf *perf, struct hwt_machine *machine,
				       const struct perf_plan *plan, int cpu, size_t cgroup)
{
	struct perf_target target = {
		.type = perf_lead(plan)->type,
		.pid = -1,
		.cpu = cpu,
		.thread = -1,
	};

	if (perf->cgroup_count) {
		target.pid = perf->cgroups[cgroup].fd;
		target.flags = PERF_FLAG_PID_CGROUP;
		target.cgroup = cgroup;
		target.task = perf->cgroups[cgroup].task;
	}
	if (hwt_machine_place(machine, cpu, &target.place))
		target.place = HWT_NOWHERE;
	target.place.cpu = cpu;
	target.place.box = -1;
	return target;
}

bool hwt_perf_serves(struct hwt_machine *machine, const struct perf_plan *plan, int cpu)
{
	const struct hwt_encoding *lead = perf_lead(plan);
	const struct hwt_pmu *pmu;

	if (lead->kind != HWT_PMU_CORE)
		return lead->kind != HWT_PMU_UNCORE;
	pmu = hwt_machine_find_pmu(machine, lead->pmu);
	return !pmu || !hwt_cpuset_count(&pmu->cpus) || hwt_cpuset_has(&pmu->cpus, cpu);
}

static bool is_alone_in_socket(struct hwt_machine *machine, const struct hwt_pmu *pmu,
			       const struct hwt_place *own)
{
	struct hwt_place place;

	hwt_for_each_cpu(cpu, &pmu->cpus)
		if (cpu != own->cpu && hwt_machine_place(machine, cpu, &place) == 0 &&
		    place.socket == own->socket)
			return false;
	return true;
}

/* Whether a CPU that was asked for is in the socket, or with `by_cache` at the same cache. */
static bool is_wanted(const struct hwt_set *set, const struct hwt_place *unit, bool by_cache)
{
	struct hwt_place place;

	if (!set->options.cpus)
		return true;
	hwt_for_each_cpu(cpu, &set->cpus)
		if (hwt_machine_place(set->machine, cpu, &place) == 0 &&
		    place.socket == unit->socket && (!by_cache || place.box == unit->box))
			return true;
	return false;
}

/* "uncore_cha_12" is box 12. */
static int box_number(const struct hwt_pmu *pmu)
{
	const char *last = strrchr(pmu->name, '_');
	uint64_t number;

	return last && hwt_parse_u64(last + 1, 10, &number) == 0 ? (int)number : 0;
}

/* The kernel names one CPU for each socket, or for each cache where a socket has several. */
static int add_boxes(const struct perf *perf, const struct hwt_pmu *pmu,
		     struct perf_target **targets, size_t *count)
{
	struct hwt_machine *machine = perf->set->machine;

	hwt_for_each_cpu(cpu, &pmu->cpus) {
		struct perf_target target = { pmu->type, -1, cpu, 0, -1, HWT_NOWHERE };
		struct hwt_place place;
		bool by_cache;

		if (hwt_machine_place(machine, cpu, &place))
			continue;
		by_cache = !is_alone_in_socket(machine, pmu, &place);
		target.place.socket = place.socket;
		target.place.box = by_cache && !box_number(pmu) ? place.box : box_number(pmu);
		if (is_wanted(perf->set, &place, by_cache) && hwt_append(*targets, *count, target))
			return hwt_no_memory();
	}
	return 0;
}

static int add_cpus(const struct perf *perf, const struct perf_plan *plan, size_t cgroup,
		    struct perf_target **targets, size_t *count)
{
	struct hwt_machine *machine = perf->set->machine;

	hwt_for_each_cpu(cpu, &perf->set->cpus)
		if (hwt_perf_serves(machine, plan, cpu) &&
		    hwt_append(*targets, *count,
			       hwt_perf_cpu_target(perf, machine, plan, cpu, cgroup)))
			return -ENOMEM;
	return 0;
}

/* An inherited event can have a ring only if it is bound to a CPU. */
static int add_thread(const struct perf *perf, const struct perf_plan *plan, int thread,
		      struct perf_target **targets, size_t *count)
{
	struct perf_target target = {
		perf_lead(plan)->type, perf->threads[thread].tid, -1, 0, thread, HWT_NOWHERE
	};

	if (perf->split != PERF_AT_EXITS)
		return hwt_append(*targets, *count, target);
	hwt_for_each_cpu(cpu, hwt_machine_online(perf->set->machine)) {
		target.cpu = cpu;
		if (hwt_perf_serves(perf->set->machine, plan, cpu) &&
		    hwt_append(*targets, *count, target))
			return -ENOMEM;
	}
	return 0;
}

int hwt_perf_list_targets(const struct perf *perf, const struct perf_plan *plan,
			  struct perf_target **targets, size_t *count)
{
	const struct hwt_encoding *lead = perf_lead(plan);
	struct hwt_machine *machine = perf->set->machine;
	const struct hwt_pmu *pmu;
	int err = 0;

	*targets = NULL;
	*count = 0;
	if (lead->kind == HWT_PMU_UNCORE) {
		for (size_t i = 0; !err && (pmu = hwt_encoding_pmu(machine, lead, i)); i++)
			err = add_boxes(perf, pmu, targets, count);
	} else if (perf->set->cpu_wide || perf_picks_command(perf)) {
		for (size_t i = 0; !err && i < HWT_MAX(perf->cgroup_count, 1); i++)
			err = add_cpus(perf, plan, i, targets, count);
	} else if (hwt_perf_may_sample(perf, plan)) {
		err = hwt_perf_list_sampled(perf, plan, targets, count);
	} else {
		for (size_t i = 0; !err && i < perf->thread_count; i++)
			err = add_thread(perf, plan, (int)i, targets, count);
	}
	return err ? hwt_no_memory() : 0;
}
