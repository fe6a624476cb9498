// SPDX-License-Identifier: MIT
/* Planning for the counters of the cores. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "count/direct/plan.h"

#define OFFCORE_RSP0 0x1a6
#define OFFCORE_RSP1 0x1a7
#define AMD_MERGE_EVENT 0xf000000ff

/* Cycles, instructions and branches, which happen whenever the CPU runs. */
static const uint16_t steady_events[][3] = {
	[HWT_VENDOR_OTHER] = { 0x003c, 0x00c0, 0x00c4 },
	[HWT_VENDOR_INTEL] = { 0x003c, 0x00c0, 0x00c4 },
	[HWT_VENDOR_AMD] = { 0x0076, 0x00c0, 0x00c2 },
};

/* A selector's rings and AnyThread, as a fixed counter spells them. */
static uint64_t fixed_control(const struct hwt_schedule *schedule, int counter, uint64_t selector)
{
	static const unsigned int kinds[] = { HWT_FIELD_USER, HWT_FIELD_KERNEL,
					      HWT_FIELD_ANYTHREAD };
	const struct hwt_register *general = hwt_local_control(schedule->table, HWT_CORE, 0);
	const struct hwt_register *fixed = hwt_local_control(schedule->table, HWT_CORE, counter);
	uint64_t value = 0;

	for (size_t i = 0; fixed && i < HWT_ARRAY_SIZE(kinds); i++)
		if (selector & hwt_register_bits(general, kinds[i], -1))
			value |= hwt_register_bits(fixed, kinds[i], counter);
	return value;
}

static bool is_steady(const struct hwt_register *general, const uint16_t *codes,
		      const struct hwt_request *request)
{
	const unsigned int kinds = HWT_FIELD_EVENT | HWT_FIELD_UMASK | HWT_FIELD_QUALIFIER;
	uint64_t code = request->selector & hwt_register_bits(general, kinds, -1);

	return request->counter >= HWT_FIXED(0) || code == codes[0] || code == codes[1] ||
	       code == codes[2];
}

static int enable_globally(struct hwt_plan *plan, const struct hwt_schedule *schedule,
			   struct hwt_slot *slot, int counter)
{
	const struct hwt_register *global =
		hwt_register_for(schedule->table, HWT_ROLE_GLOBAL_CONTROL, HWT_CORE, counter);

	return hwt_slot_set(plan, slot, global, counter, UINT64_MAX);
}

/* An AMD event that can happen more than 15 times in a cycle borrows the next counter's adder. */
static int add_partner(struct hwt_plan *plan, const struct hwt_schedule *schedule,
		       struct hwt_slot *slot)
{
	const int partner = slot->counter + 1;
	const struct hwt_register *selector = hwt_local_control(schedule->table, HWT_CORE, partner);

	return hwt_slot_set(plan, slot, selector, partner, AMD_MERGE_EVENT | hwt_register_enable_bits(selector, partner)) ?:
		       enable_globally(plan, schedule, slot, partner);
}

static int add_slot(struct hwt_plan *plan, const struct hwt_schedule *schedule, size_t index,
		    const struct hwt_place *place)
{
	const unsigned int running = HWT_FIELD_USER | HWT_FIELD_KERNEL | HWT_FIELD_ENABLE;
	const uint16_t *codes = steady_events[hwt_machine_processor(plan->direct->machine)->kind];
	const struct hwt_register *general = hwt_local_control(schedule->table, HWT_CORE, 0);
	const struct hwt_request *request = &schedule->requests[index];
	const struct hwt_core_type *type = request->encoding->core_type;
	const int counter = request->counter;
	uint64_t probe = codes[0] | hwt_register_bits(general, running, -1);
	uint64_t control = request->selector;
	struct hwt_slot *slot, fresh = { schedule->events[index], *place, counter, type->width };
	int err;

	fresh.steady = is_steady(general, codes, request);
	if (counter >= HWT_FIXED(0)) {
		fresh.width = type->fixed_width;
		control = fixed_control(schedule, counter, control);
		probe = fixed_control(schedule, counter, probe);
	}
	err = hwt_plan_add_slot(plan, &slot, &fresh, control,
				fresh.steady && request->event->rings & HWT_KERNEL ? control :
										     probe);
	if (!err && request->extra_register)
		err = hwt_slot_set(plan, slot,
				   hwt_register_at(schedule->table, request->extra_register),
				   counter, request->encoding->config1);
	if (!err && request->encoding->paired)
		err = add_partner(plan, schedule, slot);
	return err ? err : enable_globally(plan, schedule, slot, counter);
}

/* Returns 1 if one of our other events or anyone's counter needs another value there. */
static int extra_taken(struct hwt_plan *plan, const struct hwt_schedule *schedule,
		       const struct hwt_register *extra, uint64_t value)
{
	int taken = 0;

	for (size_t i = 0; i < schedule->count; i++)
		taken |= schedule->requests[i].extra_register == extra->address &&
			 schedule->requests[i].encoding->config1 != value;
	for (size_t i = 0; !taken && i < schedule->place_count; i++)
		taken = hwt_plan_conflicts(plan, schedule->places[i].cpu, extra, value);
	return taken;
}

/* An off-core event has two registers to choose from, each with its own event code. */
static bool move_offcore(struct hwt_plan *plan, const struct hwt_schedule *schedule,
			 struct hwt_request *request)
{
	const uint32_t address = request->extra_register;
	const struct hwt_register *other;

	if (address != OFFCORE_RSP0 && address != OFFCORE_RSP1)
		return false;
	other = hwt_register_at(schedule->table,
				address == OFFCORE_RSP0 ? OFFCORE_RSP1 : OFFCORE_RSP0);
	if (!other || extra_taken(plan, schedule, other, request->encoding->config1))
		return false;
	request->extra_register = other->address;
	request->selector = (request->selector & ~(uint64_t)other->event_mask) | other->event;
	return true;
}

static int secure_extra(struct hwt_plan *plan, struct hwt_schedule *schedule, size_t index)
{
	struct hwt_request *request = &schedule->requests[index];
	const struct hwt_register *extra =
		hwt_register_at(schedule->table, request->extra_register);
	int taken;

	if (!extra || extra->role != HWT_ROLE_EXTRA || !extra->counting)
		return hwt_fail(-EOPNOTSUPP, "unsupported-event", "use the perf backend",
				"%s needs register 0x%x, which is not a counter register here",
				request->event->name, request->extra_register);
	taken = extra_taken(plan, schedule, extra, request->encoding->config1);
	if (taken <= 0)
		return taken;
	if (move_offcore(plan, schedule, request) || plan->force)
		return 0;
	return hwt_fail(-EBUSY, "counter-busy", "wait for it to end, or take it with --force",
			"%s needs %s, which another program's event uses", request->event->name,
			extra->name);
}

static int add_slots(struct hwt_plan *plan, struct hwt_schedule *schedule)
{
	int err = 0;

	for (size_t i = 0; i < schedule->count; i++) {
		err = schedule->requests[i].extra_register ? secure_extra(plan, schedule, i) : 0;
		if (err)
			return hwt_plan_blame(plan, schedule->events[i], err);
	}
	for (size_t i = 0; i < schedule->place_count; i++)
		for (size_t j = 0; !err && j < schedule->count; j++)
			err = add_slot(plan, schedule, j, &schedule->places[i]);
	return err;
}

/* Moves the second thread of each core behind the first ones, and returns where they begin. */
static size_t separate_siblings(struct hwt_place *places, size_t count)
{
	size_t first = 0;

	for (size_t i = 0; i < count; i++) {
		const struct hwt_place place = places[i];
		size_t j = 0;

		while (j < first &&
		       (places[j].core != place.core || places[j].socket != place.socket))
			j++;
		if (j == first) {
			places[i] = places[first];
			places[first++] = place;
		}
	}
	return first;
}

/*
 * Assigns again, so that a counter with a leaky event is unused on the sibling thread. Returns
 * false, and changes nothing, where the counters are too few for that.
 */
static bool assign_apart(struct hwt_plan *plan, struct hwt_schedule *schedule, uint64_t leaky,
			 uint64_t used)
{
	struct hwt_encoding *narrowed hwt_auto_free = calloc(schedule->count, sizeof(*narrowed));
	struct hwt_request *requests hwt_auto_free = calloc(schedule->count, sizeof(*requests));
	bool fits = narrowed && requests;

	for (size_t i = 0; fits && i < schedule->count; i++) {
		narrowed[i] = *schedule->requests[i].encoding;
		if (narrowed[i].leaks)
			narrowed[i].counters &= ~used;
		requests[i] = (struct hwt_request){ schedule->requests[i].event, &narrowed[i] };
		fits = narrowed[i].counters;
	}
	fits = fits && hwt_assign(requests, schedule->count, schedule->busy | leaky) == 0;
	for (size_t i = 0; fits && i < schedule->count; i++) {
		requests[i].encoding = schedule->requests[i].encoding;
		schedule->requests[i] = requests[i];
	}
	return fits;
}

static void doubt_leaky(struct hwt_plan *plan, size_t first_slot, uint64_t leaky)
{
	for (struct hwt_slot *slot = plan->slots + first_slot;
	     slot < plan->slots + plan->slot_count; slot++)
		slot->leaks = leaky & HWT_BIT(slot->counter);
	hwt_findings_add(plan->findings, HWT_WARNING, "smt-leak",
			 "count one thread of each core, or fewer events at a time",
			 "on this processor events 0xd0 to 0xd3 leak into the sibling thread's "
			 "counter of the same number, and here both threads use that counter");
}

static int add_threads(struct hwt_plan *plan, struct hwt_schedule *schedule)
{
	const size_t first_slot = plan->slot_count;
	struct hwt_schedule part = *schedule;
	uint64_t leaky = 0, used = 0;
	bool apart;
	int err;

	for (size_t i = 0; i < schedule->count; i++) {
		used |= HWT_BIT(schedule->requests[i].counter);
		if (schedule->requests[i].encoding->leaks)
			leaky |= HWT_BIT(schedule->requests[i].counter);
	}
	if (leaky)
		part.place_count = separate_siblings(schedule->places, schedule->place_count);
	err = add_slots(plan, &part);
	if (err || part.place_count == schedule->place_count)
		return err;
	part.places += part.place_count;
	part.place_count = schedule->place_count - part.place_count;
	apart = !plan->for_rdpmc && assign_apart(plan, &part, leaky, used);
	err = add_slots(plan, &part);
	if (!err && !apart)
		doubt_leaky(plan, first_slot, leaky);
	return err;
}

static int find_places(struct hwt_plan *plan, struct hwt_schedule *schedule,
		       const struct hwt_core_type *type)
{
	struct hwt_place place;

	hwt_for_each_cpu(cpu, &plan->cpus) {
		int err;

		if (!hwt_cpuset_has(&type->cpus, cpu))
			continue;
		err = hwt_machine_place(plan->direct->machine, cpu, &place);
		if (err)
			return err;
		place.box = HWT_CORE;
		if (hwt_append(schedule->places, schedule->place_count, place))
			return hwt_no_memory();
	}
	return 0;
}

static int plan_type(struct hwt_plan *plan, struct hwt_schedule *schedule,
		     const struct hwt_core_type *type)
{
	int err = hwt_schedule_collect(plan, schedule, type);

	if (!err && schedule->count)
		err = find_places(plan, schedule, type);
	if (err || !schedule->place_count)
		return err;
	err = hwt_schedule_assign(plan, schedule);
	return err ? err : add_threads(plan, schedule);
}

int hwt_plan_core(struct hwt_plan *plan)
{
	int err = 0;

	for (size_t i = 0; !err && i < plan->direct->registers.core_count; i++) {
		const struct hwt_core_type *type = hwt_machine_core_type(plan->direct->machine, i);
		struct hwt_schedule schedule = { .table = plan->direct->registers.cores[i].table,
						 .counters = hwt_core_counters(type) };

		err = plan_type(plan, &schedule, type);
		hwt_schedule_free(&schedule);
	}
	return err;
}
