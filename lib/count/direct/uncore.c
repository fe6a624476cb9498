// SPDX-License-Identifier: MIT
/* Planning for the counters of the last-level cache, which a package or a cache has once. */
#include <stdio.h>

#include <hwtally/util.h>

#include "count/direct/plan.h"
#include "machine/machine.h"

#define FILTERS 2

static unsigned int kernel_boxes(struct hwt_machine *machine, const struct hwt_uncore *uncore)
{
	unsigned int boxes = 0;
	char name[64];

	do
		snprintf(name, sizeof(name), "%s_%u", uncore->pmu, boxes++);
	while (hwt_machine_find_pmu(machine, name));
	return boxes - 1;
}

static unsigned int register_boxes(struct hwt_direct *direct, const struct hwt_uncore *uncore,
				   int cpu)
{
	struct hwt_msr_op op = { HWT_MSR_READ, cpu, uncore->count_register };

	if (!op.address || !direct->msr || hwt_msr_run(direct->msr, &op, 1, 0))
		return 0;
	return (unsigned int)(op.value & uncore->count_mask);
}

static unsigned int online_cores(struct hwt_machine *machine, int socket)
{
	struct hwt_cpuset cores = { 0 };
	struct hwt_place place;

	hwt_for_each_cpu(cpu, hwt_machine_online(machine))
		if (hwt_machine_place(machine, cpu, &place) == 0 && place.socket == socket)
			hwt_cpuset_add(&cores, place.core);
	return (unsigned int)hwt_cpuset_count(&cores);
}

static unsigned int count_boxes(struct hwt_direct *direct, const struct hwt_uncore *uncore,
				const struct hwt_place *place, struct hwt_findings *findings)
{
	unsigned int boxes;

	if (uncore->per_cache)
		return uncore->boxes;
	boxes = register_boxes(direct, uncore, place->cpu);
	if (!boxes)
		boxes = kernel_boxes(direct->machine, uncore);
	if (!boxes) {
		boxes = online_cores(direct->machine, place->socket);
		hwt_findings_add(findings, uncore->count_register ? HWT_WARNING : HWT_NOTE,
				 "boxes-assumed", NULL,
				 "socket %d does not tell how many %s boxes it has: counting one "
				 "for each online core, so the sum lacks any others",
				 place->socket, uncore->pmu);
	}
	return HWT_MIN(boxes, uncore->boxes);
}

/* Each die has boxes of its own at the same addresses, so one CPU would reach only a part. */
static bool has_several_dies(struct hwt_machine *machine, int cpu)
{
	struct hwt_host *host = hwt_machine_host(machine);
	char *die hwt_auto_free = NULL, *package hwt_auto_free = NULL;

	return !hwt_host_read(host, &die, HWT_CPU_DIR "/cpu%d/topology/die_cpus_list", cpu) &&
	       !hwt_host_read(host, &package, HWT_CPU_DIR "/cpu%d/topology/package_cpus_list",
			      cpu) &&
	       !hwt_same(die, package);
}

int hwt_uncore_boxes(struct hwt_direct *direct, const struct hwt_cpuset *cpus,
		     struct hwt_place **places, size_t *count, struct hwt_findings *findings)
{
	const struct hwt_uncore *uncore = hwt_registers_uncore(direct->registers.cores[0].table);
	struct hwt_cpuset seen = { 0 };
	struct hwt_place place;

	hwt_for_each_cpu(cpu, cpus) {
		int err = hwt_machine_place(direct->machine, cpu, &place);
		int unit = uncore->per_cache ? place.box : place.socket;
		int boxes;

		if (err)
			return err;
		if (unit < 0 || unit >= HWT_MAX_CPUS)
			return hwt_fail(-ENODATA, "unsupported-event", "mount /sys",
					"the package and the cache of CPU %d are not known", cpu);
		if (hwt_cpuset_has(&seen, unit))
			continue;
		if (!uncore->per_cache && has_several_dies(direct->machine, cpu))
			return hwt_fail(
				-EOPNOTSUPP, "unsupported-event", "use the perf backend",
				"socket %d has several dies, each with an uncore of its own", unit);
		hwt_cpuset_add(&seen, unit);
		boxes = (int)count_boxes(direct, uncore, &place, findings);
		place.core = -1;
		for (place.box = 0; place.box < boxes; place.box++)
			if (hwt_append(*places, *count, place))
				return hwt_no_memory();
	}
	return 0;
}

static uint64_t filter_value(const struct hwt_request *request, int filter)
{
	return request->encoding->config1 >> 32 * filter & UINT32_MAX;
}

/* Addresses collide between models, so a guess could write to anything. */
static int check_request(struct hwt_plan *plan, const struct hwt_schedule *schedule, size_t index)
{
	const struct hwt_uncore *uncore = hwt_registers_uncore(schedule->table);
	const struct hwt_request *request = &schedule->requests[index];
	const char *name = request->event->name;

	if (!uncore || !hwt_same(uncore->pmu, request->encoding->pmu))
		return hwt_fail(-EOPNOTSUPP, "unsupported-event", "use the perf backend",
				"%s: the registers of %s on this model are not known", name,
				request->encoding->pmu);
	if (!plan->direct->msr)
		return hwt_fail(-EOPNOTSUPP, "unsupported-event", "run it on the machine, as root",
				"%s: only the registers tell which uncore boxes there are", name);
	for (int filter = 0; filter < FILTERS; filter++) {
		uint64_t value = filter_value(request, filter);

		if (value && !hwt_register_for(schedule->table, HWT_ROLE_FILTER, 0, filter))
			return hwt_fail(-EINVAL, "reserved-bits", "leave out the filter",
					"%s needs a filter that these boxes lack", name);
		for (size_t i = 0; value && i < index; i++) {
			uint64_t other = filter_value(&schedule->requests[i], filter);

			if (other && other != value)
				return hwt_fail(
					-ENOSPC, "counter-busy", "count them in separate runs",
					"%s and %s need different filters, and a box has one",
					schedule->requests[i].event->name, name);
		}
	}
	return 0;
}

static bool wants_filter(const struct hwt_schedule *schedule, int filter)
{
	for (size_t i = 0; i < schedule->count; i++)
		if (filter_value(&schedule->requests[i], filter))
			return true;
	return false;
}

/* A filter that none of our events asks for is cleared, unless someone still uses it. */
static int set_filter(struct hwt_plan *plan, const struct hwt_schedule *schedule, size_t index,
		      struct hwt_slot *slot, int filter)
{
	const struct hwt_register *reg =
		hwt_register_for(schedule->table, HWT_ROLE_FILTER, slot->place.box, filter);
	const uint64_t value = filter_value(&schedule->requests[index], filter);
	int taken;

	if (!reg || (!value && wants_filter(schedule, filter)))
		return 0;
	taken = hwt_plan_conflicts(plan, slot->place.cpu, reg, value);
	if (taken < 0)
		return taken;
	if (!taken || (value && plan->force))
		return hwt_slot_set(plan, slot, reg, slot->counter, value);
	if (!value)
		return 0;
	hwt_set_error("counter-busy", "wait for it to end, or take it with --force",
		      "%s needs %s, which another program's event uses",
		      schedule->requests[index].event->name, reg->name);
	return hwt_plan_blame(plan, slot->event, -EBUSY);
}

static int add_slot(struct hwt_plan *plan, const struct hwt_schedule *schedule, size_t index,
		    const struct hwt_place *place)
{
	const struct hwt_uncore *uncore = hwt_registers_uncore(schedule->table);
	const struct hwt_register *freeze =
		hwt_register_for(schedule->table, HWT_ROLE_BOX_CONTROL, place->box, -1);
	const struct hwt_register *global =
		hwt_register_for(schedule->table, HWT_ROLE_GLOBAL_CONTROL, place->box, -1);
	const struct hwt_request *request = &schedule->requests[index];
	struct hwt_slot *slot,
		fresh = { schedule->events[index], *place, request->counter, uncore->width };
	int err;

	if (!uncore->per_cache && request->encoding->box >= 0 &&
	    request->encoding->box != place->box)
		return 0;
	err = hwt_plan_add_slot(plan, &slot, &fresh, request->selector, request->selector);
	for (int filter = 0; !err && filter < FILTERS; filter++)
		err = set_filter(plan, schedule, index, slot, filter);
	if (!err)
		err = hwt_slot_set(plan, slot, freeze, request->counter, 0);
	return err ? err : hwt_slot_set(plan, slot, global, request->counter, UINT64_MAX);
}

static int plan_boxes(struct hwt_plan *plan, struct hwt_schedule *schedule)
{
	int err;

	for (size_t i = 0; i < schedule->count; i++) {
		err = check_request(plan, schedule, i);
		if (err)
			return hwt_plan_blame(plan, schedule->events[i], err);
	}
	schedule->counters = HWT_BIT(hwt_registers_uncore(schedule->table)->counters) - 1;
	err = hwt_uncore_boxes(plan->direct, &plan->cpus, &schedule->places, &schedule->place_count,
			       plan->findings);
	if (!err)
		err = hwt_schedule_assign(plan, schedule);
	for (size_t i = 0; i < schedule->place_count; i++)
		for (size_t j = 0; !err && j < schedule->count; j++)
			err = add_slot(plan, schedule, j, &schedule->places[i]);
	/* A hypervisor passes on the model's name, but not its uncore. */
	return err == -EIO ? hwt_plan_blame(plan, schedule->events[0], err) : err;
}

int hwt_plan_uncore(struct hwt_plan *plan)
{
	struct hwt_schedule schedule = { .table = plan->direct->registers.cores[0].table };
	int err = hwt_schedule_collect(plan, &schedule, NULL);

	if (!err && schedule.count)
		err = plan_boxes(plan, &schedule);
	hwt_schedule_free(&schedule);
	return err;
}
