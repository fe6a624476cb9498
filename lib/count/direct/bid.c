// SPDX-License-Identifier: MIT
/* Choosing counters that nobody else uses, and saying who is in the way. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "count/direct/plan.h"

static const struct hwt_encoding *encoding_for(const struct hwt_event *event,
					       const struct hwt_core_type *type)
{
	for (size_t i = 0; i < event->encoding_count; i++)
		if (event->encodings[i]->core_type == type)
			return event->encodings[i];
	return NULL;
}

int hwt_bid_collect(struct hwt_plan *plan, struct hwt_bid *bid, const struct hwt_core_type *type)
{
	bid->requests = calloc(plan->events->count + 1, sizeof(*bid->requests));
	bid->events = calloc(plan->events->count + 1, sizeof(*bid->events));
	if (!bid->requests || !bid->events)
		return hwt_no_memory();
	for (size_t i = 0; i < plan->events->count; i++) {
		const struct hwt_event *event = plan->events->items[i];
		const struct hwt_encoding *encoding = encoding_for(event, type);

		if (hwt_plan_has_lost(plan, i) || !encoding)
			continue;
		bid->requests[bid->count] = (struct hwt_request){ event, encoding };
		bid->events[bid->count++] = i;
	}
	return 0;
}

void hwt_bid_free(struct hwt_bid *bid)
{
	free(bid->places);
	free(bid->requests);
	free(bid->events);
}

/* Returns the index of a place where the counter is busy, or the number of places. */
static ssize_t find_busy(struct hwt_plan *plan, const struct hwt_bid *bid, int counter)
{
	size_t i;

	for (i = 0; i < bid->place_count; i++) {
		const struct hwt_place *place = &bid->places[i];
		int busy = hwt_counter_busy(plan->direct, place->cpu, place->box, counter);

		if (busy)
			return busy < 0 ? busy : (ssize_t)i;
	}
	return (ssize_t)i;
}

/* The fewest of the busy counters that the first `count` requests cannot do without. */
static uint64_t needed(struct hwt_bid *bid, size_t count)
{
	uint64_t spared = 0;

	hwt_for_each_bit(counter, bid->busy)
		if (hwt_assign(bid->requests, count, spared | HWT_BIT(counter)) == 0)
			spared |= HWT_BIT(counter);
	return bid->busy & ~spared;
}

static const char *remedy(const char *owner)
{
	if (hwt_same(owner, HWT_OWNER_KEPT) || hwt_same(owner, HWT_OWNER_KILLED))
		return "free it with `hwtally restore`";
	return hwt_same(owner, HWT_OWNER_WATCHDOG) ? "set kernel.nmi_watchdog=0" :
						     "wait for it to end";
}

static int refuse_busy(struct hwt_plan *plan, const struct hwt_bid *bid, const char *event,
		       int counter)
{
	ssize_t index = find_busy(plan, bid, counter);
	const struct hwt_place *place =
		&bid->places[index >= 0 && (size_t)index < bid->place_count ? index : 0];
	const struct hwt_register *control = hwt_local_control(bid->table, place->box, counter);
	char *name = hwt_slot_name(bid->table, place->box, counter);
	char *owner = NULL;
	uint64_t value;

	if (hwt_direct_read(plan->direct, place->cpu, control, &value) == 0)
		owner = hwt_counter_owner(plan->direct, plan->others, place->cpu, control, counter,
					  value);
	hwt_set_error("counter-busy", NULL, "no counter is left for %s while %s holds %s on CPU %d",
		      event, owner ? owner : "another program", name ? name : "one", place->cpu);
	hwt_set_fix("%s, choose other counters or fewer events, or take it with --force",
		    remedy(owner));
	free(name);
	free(owner);
	return -EBUSY;
}

/* The requests do not fit beside `busy`. The first one that is too many takes the blame. */
static int refuse(struct hwt_plan *plan, struct hwt_bid *bid, uint64_t busy)
{
	size_t count = 1;
	uint64_t wanted;
	int err;

	while (count < bid->count && hwt_assign(bid->requests, count, busy) == 0)
		count++;
	err = hwt_assign(bid->requests, count, 0);
	wanted = err ? 0 : needed(bid, count);
	if (wanted)
		err = refuse_busy(plan, bid, bid->requests[count - 1].event->name,
				  __builtin_ctzll(wanted));
	return hwt_plan_blame(plan, bid->events[count - 1], err ? err : -ENOSPC);
}

int hwt_bid_assign(struct hwt_plan *plan, struct hwt_bid *bid)
{
	hwt_for_each_bit(counter, bid->counters) {
		ssize_t index = find_busy(plan, bid, counter);

		if (index < 0)
			return (int)index;
		if ((size_t)index < bid->place_count)
			bid->busy |= HWT_BIT(counter);
	}
	if (hwt_assign(bid->requests, bid->count, bid->busy) == 0)
		return 0;
	if (!plan->force)
		return refuse(plan, bid, bid->busy);
	if (hwt_assign(bid->requests, bid->count, 0))
		return refuse(plan, bid, 0);
	return hwt_assign(bid->requests, bid->count, bid->busy & ~needed(bid, bid->count));
}
