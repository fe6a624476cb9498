// SPDX-License-Identifier: MIT
/* Plans: their slots and settings, and what to do about events that cannot be counted. */
#include <inttypes.h>
#include <stdlib.h>

#include <hwtally/pmu.h>
#include <hwtally/util.h>

#include "count/direct/plan.h"

/*
 * Linux zeroes counters that perf has released, and leaves their selectors alone. A count that
 * starts high shows that as a step back. This start survives a write that keeps only 32 bits.
 */
#define FIRST_COUNT 0x40000000

int hwt_plan_blame(struct hwt_plan *plan, size_t event, int err)
{
	plan->culprit = event;
	return err;
}

bool hwt_plan_has_lost(const struct hwt_plan *plan, size_t event)
{
	return plan->set && hwt_set_has_lost(plan->set, event);
}

char *hwt_slot_name(const struct hwt_registers *table, int box, int counter)
{
	if (box == HWT_CORE)
		return hwt_format("%s", hwt_counter_name(counter));
	return hwt_format("%s/%d/%s", hwt_registers_uncore(table)->pmu, box,
			  hwt_counter_name(counter));
}

int hwt_slot_set(struct hwt_plan *plan, struct hwt_slot *slot, const struct hwt_register *reg,
		 int counter, uint64_t value)
{
	const char *name = plan->events->items[slot->event]->name;
	struct hwt_counter_setting *setting = &slot->settings[slot->setting_count];
	uint64_t mask;

	if (!reg)
		return 0;
	mask = hwt_field_mask(reg, counter);
	value &= mask;
	if (value & ~reg->counting) {
		hwt_set_error("reserved-bits", "`hwtally explain REGISTER VALUE` names the bits",
			      "%s needs 0x%" PRIx64 " in %s (0x%x), where bits 0x%" PRIx64 " %s",
			      name, value, reg->name, reg->address, value & ~reg->counting,
			      value & ~reg->valid ? "are reserved" : "do more than count");
		return hwt_plan_blame(plan, slot->event, -EINVAL);
	}
	*setting = (struct hwt_counter_setting){ slot->place.cpu, reg, mask, value, value };
	slot->setting_count++;
	return hwt_direct_read(plan->direct, slot->place.cpu, reg, &setting->found);
}

int hwt_plan_add_slot(struct hwt_plan *plan, struct hwt_slot **slot, const struct hwt_slot *fresh,
		      uint64_t control, uint64_t probe)
{
	const struct hwt_registers *table = hwt_direct_table(plan->direct, fresh->place.cpu);
	const int box = fresh->place.box, counter = fresh->counter;
	const struct hwt_register *local = hwt_local_control(table, box, counter);
	const struct hwt_register *count = hwt_register_for(table, HWT_ROLE_COUNT, box, counter);
	int err;

	if (!local || !count) {
		hwt_set_error("unsupported-event", "use the perf backend",
			      "the registers of %s on this processor are not known",
			      hwt_counter_name(counter));
		return hwt_plan_blame(plan, fresh->event, -EOPNOTSUPP);
	}
	if (hwt_append(plan->slots, plan->slot_count, *fresh))
		return hwt_no_memory();
	*slot = &plan->slots[plan->slot_count - 1];
	err = hwt_slot_set(plan, *slot, local, counter, control);
	if (err)
		return err;
	(*slot)->settings[HWT_LOCAL].probe = probe;
	(*slot)->forced =
		(*slot)->settings[HWT_LOCAL].found & hwt_register_enable_bits(local, counter);
	if ((*slot)->forced && !plan->force)
		return hwt_fail(-EBUSY, "counter-busy", "try again",
				"another program took %s on CPU %d just now",
				hwt_counter_name(counter), fresh->place.cpu);
	return hwt_slot_set(plan, *slot, count, counter, plan->for_rdpmc ? 0 : FIRST_COUNT);
}

int hwt_plan_conflicts(struct hwt_plan *plan, int cpu, const struct hwt_register *reg,
		       uint64_t value)
{
	uint64_t found;
	int err = hwt_direct_read(plan->direct, cpu, reg, &found);

	if (err || found == value)
		return err;
	return hwt_field_in_use(plan->direct, cpu, reg, UINT64_MAX);
}

/* Why only perf can count an encoding, or NULL. */
static const char *obstacle(const struct hwt_encoding *encoding)
{
	if (encoding->kind != HWT_PMU_CORE && encoding->kind != HWT_PMU_UNCORE)
		return "is not counted by a core's or a cache's counter";
	if (encoding->needs_slots)
		return "is a share of the pipeline's slots, not a counter";
	if (!encoding->counters)
		return "needs a counter whose registers are not known";
	if (encoding->core_type && encoding->config1 && !encoding->extra_register)
		return "needs an extra register that is not known for this processor";
	if (encoding->config2)
		return "has a setting in config2, whose register only the kernel knows";
	if (!encoding->selector)
		return "is a name whose code only the kernel knows";
	return NULL;
}

static int check_kind(struct hwt_plan *plan, const struct hwt_event *event)
{
	if (event->missing) {
		if (hwt_is_no_pmu_cause(event->missing->cause))
			return hwt_direct_no_pmu(plan->direct);
		hwt_raise(event->missing);
		return -ENOENT;
	}
	hwt_for_each(encoding, event->encodings, event->encoding_count) {
		int err = encoding->core_type ? hwt_direct_check_pmu(plan->direct) : 0;

		if (err)
			return err;
		if (obstacle(encoding))
			return hwt_need_linux(event->name) ?:
				       hwt_fail(-EOPNOTSUPP, "unsupported-event",
						"use the perf backend", "%s %s", event->name,
						obstacle(encoding));
	}
	return 0;
}

static int check_placed(struct hwt_plan *plan, size_t event)
{
	for (size_t i = 0; i < plan->slot_count; i++)
		if (plan->slots[i].event == event)
			return 0;
	hwt_set_error("wrong-core-type", "`hwtally info` lists the CPUs of each type",
		      "none of the chosen CPUs can count %s", plan->events->items[event]->name);
	return hwt_plan_blame(plan, event, -ENOENT);
}

static int attempt(struct hwt_plan *plan)
{
	int err;

	free(plan->slots);
	plan->slots = NULL;
	plan->slot_count = 0;
	plan->culprit = SIZE_MAX;
	for (size_t i = 0; i < plan->events->count; i++) {
		err = hwt_plan_has_lost(plan, i) ? 0 : check_kind(plan, plan->events->items[i]);
		if (err)
			return hwt_plan_blame(plan, i, err);
	}
	err = hwt_plan_core(plan);
	if (!err)
		err = hwt_plan_uncore(plan);
	for (size_t i = 0; !err && i < plan->events->count; i++)
		if (!hwt_plan_has_lost(plan, i))
			err = check_placed(plan, i);
	return err;
}

/* Qualifiers come first, so that no counter ever runs with someone else's. */
static int stage(const struct hwt_register *reg)
{
	switch (reg->role) {
	case HWT_ROLE_SELECTOR:
	case HWT_ROLE_FIXED_CONTROL:
		return 1;
	case HWT_ROLE_COUNT:
		return 2;
	case HWT_ROLE_GLOBAL_CONTROL:
		return 3;
	default:
		return 0;
	}
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_settings(const void *first, const void *second)
{
	const struct hwt_counter_setting *a = *(const struct hwt_counter_setting *const *)first;
	const struct hwt_counter_setting *b = *(const struct hwt_counter_setting *const *)second;

	if (stage(a->reg) != stage(b->reg))
		return ORDER(stage(a->reg), stage(b->reg));
	if (a->cpu != b->cpu)
		return ORDER(a->cpu, b->cpu);
	if (a->reg->address != b->reg->address)
		return ORDER(a->reg->address, b->reg->address);
	return ORDER(a->mask, b->mask);
}

static int order_settings(struct hwt_plan *plan)
{
	hwt_for_each_struct(slot, plan->slots, plan->slot_count)
		for (size_t j = 0; j < slot->setting_count; j++)
			if (hwt_append(plan->settings, plan->setting_count, &slot->settings[j]))
				return hwt_no_memory();
	if (plan->settings)
		qsort(plan->settings, plan->setting_count, sizeof(struct hwt_counter_setting *),
		      compare_settings);
	return 0;
}

int hwt_plan_make(struct hwt_plan *plan)
{
	int err;

	/* An event that fails in one place is given up in all, or its sum would be short. */
	while ((err = attempt(plan))) {
		if (plan->culprit == SIZE_MAX || !plan->set)
			return err;
		err = hwt_set_lose_event(plan->set, plan->culprit, err);
		if (err)
			return err;
	}
	return order_settings(plan);
}

bool hwt_plan_same_register(const struct hwt_plan *plan, size_t index)
{
	return index && index < plan->setting_count &&
	       plan->settings[index]->cpu == plan->settings[index - 1]->cpu &&
	       plan->settings[index]->reg->address == plan->settings[index - 1]->reg->address;
}

void hwt_plan_free(struct hwt_plan *plan)
{
	free(plan->slots);
	free(plan->settings);
	*plan = (struct hwt_plan){ 0 };
}
