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

int hwt_schedule_collect(struct hwt_plan *plan, struct hwt_schedule *schedule,
			 const struct hwt_core_type *type)
{
	schedule->requests = calloc(plan->events->count + 1, sizeof(*schedule->requests));
	schedule->events = calloc(plan->events->count + 1, sizeof(*schedule->events));
	if (!schedule->requests || !schedule->events)
		return hwt_no_memory();
	for (size_t i = 0; i < plan->events->count; i++) {
		const struct hwt_event *event = plan->events->items[i];
		const struct hwt_encoding *encoding = encoding_for(event, type);

		if (hwt_plan_has_lost(plan, i) || !encoding)
			continue;
		schedule->requests[schedule->count] = (struct hwt_request){ event, encoding };
		schedule->events[schedule->count++] = i;
	}
	return 0;
}

void hwt_schedule_free(struct hwt_schedule *schedule)
{
	free(schedule->places);
	free(schedule->requests);
	free(schedule->events);
}

/* Returns the index of a place where the counter is busy, or the number of places. */
static ssize_t find_busy(struct hwt_plan *plan, const struct hwt_schedule *schedule, int counter)
{
	size_t i;

	for (i = 0; i < schedule->place_count; i++) {
		const struct hwt_place *place = &schedule->places[i];
		int busy = hwt_counter_busy(plan->direct, place->cpu, place->box, counter);

		if (busy)
			return busy < 0 ? busy : (ssize_t)i;
	}
	return (ssize_t)i;
}

/* The fewest of the busy counters that the first `count` requests cannot do without. */
static uint64_t needed(struct hwt_schedule *schedule, size_t count)
{
	uint64_t spared = 0;

	hwt_for_each_bit(counter, schedule->busy)
		if (hwt_assign(schedule->requests, count, spared | HWT_BIT(counter)) == 0)
			spared |= HWT_BIT(counter);
	return schedule->busy & ~spared;
}

static const char *remedy(const char *owner)
{
	if (hwt_same(owner, HWT_OWNER_KEPT) || hwt_same(owner, HWT_OWNER_KILLED))
		return "free it with `hwtally restore`";
	return hwt_same(owner, HWT_OWNER_WATCHDOG) ? "set kernel.nmi_watchdog=0" :
						     "wait for it to end";
}

static int refuse_busy(struct hwt_plan *plan, const struct hwt_schedule *schedule,
		       const char *event, int counter)
{
	ssize_t index = find_busy(plan, schedule, counter);
	const struct hwt_place *place =
		&schedule->places[index >= 0 && (size_t)index < schedule->place_count ? index : 0];
	const struct hwt_register *control =
		hwt_local_control(schedule->table, place->box, counter);
	char *name hwt_auto_free = hwt_slot_name(schedule->table, place->box, counter);
	char *owner hwt_auto_free = NULL;
	uint64_t value;

	if (hwt_direct_read(plan->direct, place->cpu, control, &value) == 0)
		owner = hwt_counter_owner(plan->direct, plan->others, place->cpu, control, counter,
					  value);
	hwt_set_error("counter-busy", NULL, "no counter is left for %s while %s holds %s on CPU %d",
		      event, owner ? owner : "another program", name ? name : "one", place->cpu);
	hwt_set_fix("%s, choose other counters or fewer events, or take it with --force",
		    remedy(owner));
	return -EBUSY;
}

/* The requests do not fit beside `busy`. The first one that is too many takes the blame. */
static int refuse(struct hwt_plan *plan, struct hwt_schedule *schedule, uint64_t busy)
{
	size_t count = 1;
	uint64_t wanted;
	int err;

	while (count < schedule->count && hwt_assign(schedule->requests, count, busy) == 0)
		count++;
	err = hwt_assign(schedule->requests, count, 0);
	wanted = err ? 0 : needed(schedule, count);
	if (wanted)
		err = refuse_busy(plan, schedule, schedule->requests[count - 1].event->name,
				  __builtin_ctzll(wanted));
	return hwt_plan_blame(plan, schedule->events[count - 1], err ? err : -ENOSPC);
}

int hwt_schedule_assign(struct hwt_plan *plan, struct hwt_schedule *schedule)
{
	hwt_for_each_bit(counter, schedule->counters) {
		ssize_t index = find_busy(plan, schedule, counter);

		if (index < 0)
			return (int)index;
		if ((size_t)index < schedule->place_count)
			schedule->busy |= HWT_BIT(counter);
	}
	if (hwt_assign(schedule->requests, schedule->count, schedule->busy) == 0)
		return 0;
	if (!plan->force)
		return refuse(plan, schedule, schedule->busy);
	if (hwt_assign(schedule->requests, schedule->count, 0))
		return refuse(plan, schedule, 0);
	return hwt_assign(schedule->requests, schedule->count,
			  schedule->busy & ~needed(schedule, schedule->count));
}
