// SPDX-License-Identifier: MIT
/* The profiles of several runs as one, by function. */
#include <hwtally/identity.h>

#include "commands/compare/mean_profile.h"
#include "output/output.h"

#define NO_EVENT UINT32_MAX

/* A function holds the code that was inlined into it. */
static struct hwt_frame function_of(const struct hwt_profile *profile, uint32_t index)
{
	const struct hwt_stack *stack = &profile->stacks[index];
	const struct hwt_frame *frame = &profile->frames[stack->frame];

	while (frame->inlined && stack->caller != HWT_NO_STACK) {
		stack = &profile->stacks[stack->caller];
		frame = &profile->frames[stack->frame];
	}
	return (struct hwt_frame){ .function = frame->function,
				   .module = frame->module,
				   .declared_in = frame->declared_in,
				   .unknown = frame->function ? NULL : frame->unknown };
}

static int add_cost(struct hwt_profile *to, const struct hwt_profile *from, struct hwt_cost cost)
{
	struct hwt_frame function = function_of(from, cost.stack);
	uint32_t frame;

	cost.stack = HWT_NO_STACK;
	return hwt_profile_add_thread(to, 0, 0, NULL, &cost.thread) ?:
		       hwt_profile_add_frame(to, &function, &frame) ?:
		       hwt_profile_push(to, &cost.stack, frame)	    ?:
								      hwt_profile_add_cost(to, &cost);
}

/* `events` has the number in `to` of each event of `from`. Values are divided, samples are not. */
static int add_profile(struct hwt_profile *to, const struct hwt_profile *from,
		       const uint32_t *events, uint64_t divisor)
{
	int err = 0;

	hwt_for_each_struct(cost, from->costs, from->cost_count)
		if (!err && events[cost->event] != NO_EVENT)
			err = add_cost(
				to, from,
				(struct hwt_cost){ .stack = cost->stack,
						   .event = events[cost->event],
						   .value = (cost->value + divisor / 2) / divisor,
						   .samples = cost->samples });
	hwt_for_each_struct(event, from->events, from->event_count)
		hwt_for_each_struct(remainder, event->remainders, event->remainder_count)
			if (!err && events[event_at] != NO_EVENT)
				err = hwt_profile_add_remainder(to, events[event_at],
								remainder->cause,
								remainder->value / divisor);
	return err;
}

/* The sum's event for a count of a run. It is added if it is new. */
static uint32_t event_for(struct hwt_profile *sum, const struct hwt_result *total,
			  const struct hwt_count *wanted)
{
	size_t count = 0;

	while (count < total->figures.count_count &&
	       !hwt_count_same_event(total->figures.counts[count], wanted, true))
		count++;
	if (count == total->figures.count_count)
		return NO_EVENT;
	hwt_for_each_struct(event, sum->events, sum->event_count)
		if (event->count == count)
			return (uint32_t)event_at;
	if (hwt_profile_add_event(sum, count))
		need(NULL);
	return (uint32_t)sum->event_count - 1;
}

int mean_profile_add(struct mean_profile *mean, const struct hwt_result *total,
		     const struct hwt_result *run)
{
	const struct hwt_profile *profile = run->profile;
	uint32_t *events hwt_auto_free = NULL;

	if (!profile)
		return 0;
	if (!mean->sum && hwt_profile_new(&mean->sum))
		return -ENOMEM;
	events = need(calloc(profile->event_count + 1, sizeof(*events)));
	for (size_t i = 0; i < profile->event_count; i++) {
		events[i] =
			event_for(mean->sum, total, run->figures.counts[profile->events[i].count]);
		/* An event that is named twice must not be added twice. */
		for (size_t j = 0; j < i; j++)
			if (events[j] == events[i])
				events[i] = NO_EVENT;
	}
	mean->runs++;
	return add_profile(mean->sum, profile, events, 1);
}

int mean_profile_give(const struct mean_profile *mean, struct hwt_result *total)
{
	const struct hwt_profile *sum = mean->sum;
	uint32_t *events hwt_auto_free = NULL;
	struct hwt_profile *profile = NULL;
	int err;

	if (!sum || !sum->event_count)
		return 0;
	events = need(calloc(sum->event_count, sizeof(*events)));
	err = hwt_profile_new(&profile);
	for (uint32_t i = 0; !err && i < sum->event_count; i++) {
		events[i] = i;
		err = hwt_profile_add_event(profile, sum->events[i].count);
	}
	err = err ?: add_profile(profile, sum, events, mean->runs);
	if (!err)
		return hwt_result_set_profile(total, profile);
	hwt_profile_free(profile);
	return err;
}

void mean_profile_clear(struct mean_profile *mean)
{
	hwt_profile_free(mean->sum);
	*mean = (struct mean_profile){ 0 };
}
