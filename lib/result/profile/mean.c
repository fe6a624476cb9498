// SPDX-License-Identifier: MIT
/* The profile of repeated runs. Its costs are means, as the counts are, and its samples add up. */
#include "result/profile/parts.h"

/* Running sums are scaled, and not each cost, so that rounding loses nothing. */
static void scale_event(struct hwt_profile *profile, size_t index, size_t times, size_t by)
{
	struct hwt_profile_event *event = &profile->events[index];
	unsigned __int128 sum = by / 2;

	event->attributed = 0;
	hwt_for_each_struct(cost, profile->costs, profile->cost_count) {
		if (cost->event != index)
			continue;
		sum += (unsigned __int128)cost->value * times;
		cost->value = (uint64_t)(sum / by) - event->attributed;
		event->attributed += cost->value;
	}
	hwt_for_each_struct(remainder, event->remainders, event->remainder_count)
		remainder->value = (uint64_t)((unsigned __int128)remainder->value * times / by);
}

static void scale(struct hwt_profile *profile, size_t times, size_t by)
{
	for (size_t i = 0; i < profile->event_count; i++)
		scale_event(profile, i, times, by);
}

int hwt_profile_add_run(struct hwt_result *total, size_t before, const struct hwt_profile *run)
{
	struct hwt_profile *mean = total->profile;
	size_t *counts hwt_auto_free = NULL;
	int err;

	total->profile = NULL;
	if (!mean || !run) {
		hwt_profile_free(mean);
		return 0;
	}
	counts = calloc(run->event_count + 1, sizeof(*counts));
	for (size_t i = 0; counts && i < run->event_count; i++)
		counts[i] = run->events[i].count;
	scale(mean, before, 1);
	err = counts ? hwt_profile_add(mean, run, counts, NULL) : hwt_no_memory();
	if (err) {
		hwt_profile_free(mean);
		return err;
	}
	scale(mean, 1, before + 1);
	return hwt_result_set_profile(total, mean);
}
