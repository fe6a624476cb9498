// SPDX-License-Identifier: MIT
/* From costs by location to a profile, which has names; and the findings about those it lacks. */
#include "profile/tables.h"

/* A finding says why names are missing only where they would explain this much of an event. */
#define FUNCTIONS_WORTH 0.01
#define LINES_WORTH 0.05
#define STACKS_WORTH 0.05

/* A whole machine has many stripped programs, and their rows say so too. */
#define DEBUG_NOTES_MAX 3

/* A location's frames, which stand together in `frames`. */
struct named {
	uint32_t first;
	uint32_t count; /* 0 before it is named */
};

/* What an event has caused in a module whose names are missing for one cause. */
struct gap {
	const struct hwt_module *module;
	const char *path; /* the profile's one copy; two modules may have the same */
	const char *cause;
	uint32_t event;
	double share;
};

struct naming {
	const struct hwt_costs *costs;
	struct hwt_profile *profile;
	struct named *locations;
	uint32_t *frames;
	size_t frame_count;
	uint32_t *stacks;  /* the profile's stack for each call */
	bool *cut;	   /* for each call */
	uint32_t *threads; /* the profile's thread for each of ours */
	struct gap *gaps;
	size_t gap_count;
};

static int name_location(struct naming *naming, uint32_t index)
{
	struct hwt_location location = naming->costs->locations[index];
	struct hwt_frame frames[HWT_INLINED_MAX];
	int count = 1, err = 0;
	uint32_t frame;

	if (naming->locations[index].count)
		return 0;
	frames[0] = (struct hwt_frame){ .unknown = "stack-cut" };
	if (location.module)
		count = hwt_name_location(location, frames);
	if (count < 0)
		return count;
	naming->locations[index] = (struct named){ (uint32_t)naming->frame_count, (uint32_t)count };
	for (int i = 0; !err && i < count; i++)
		err = hwt_profile_add_frame(naming->profile, &frames[i], &frame) ?:
			      hwt_append(naming->frames, naming->frame_count, frame);
	return err;
}

static int cut_off_callers(struct naming *naming, uint32_t call, uint32_t *stack)
{
	uint32_t frame;

	*stack = HWT_NO_STACK;
	naming->cut[call] = true;
	return hwt_profile_add_frame(naming->profile, &(struct hwt_frame){ .unknown = "stack-cut" }, &frame) ?:
		       hwt_profile_push(naming->profile, stack, frame);
}

/* The caller has been named. */
static int name_call(struct naming *naming, uint32_t index)
{
	const struct call_site *call = &naming->costs->calls[index];
	const struct named *named = &naming->locations[call->location];
	uint32_t stack = HWT_NO_STACK;
	int err = name_location(naming, call->location);

	naming->cut[index] = !naming->costs->locations[call->location].module;
	if (!err && call->caller != HWT_NO_STACK) {
		stack = naming->stacks[call->caller];
		naming->cut[index] = naming->cut[call->caller];
		if (naming->profile->stacks[stack].depth + named->count > HWT_STACK_DEPTH_MAX)
			err = cut_off_callers(naming, index, &stack);
	}
	for (uint32_t i = 0; !err && i < named->count; i++)
		err = hwt_profile_push(naming->profile, &stack, naming->frames[named->first + i]);
	naming->stacks[index] = stack;
	return err;
}

/* A call that leads to no cost is left out. */
static int name_calls(struct naming *naming)
{
	const struct hwt_costs *costs = naming->costs;
	bool *used hwt_auto_free = calloc(costs->call_count + 1, sizeof(*used));
	int err = 0;

	if (!used)
		return hwt_no_memory();
	hwt_for_each_struct(cost, costs->items, costs->count)
		for (uint32_t at = cost->stack; at != HWT_NO_STACK && !used[at];
		     at = costs->calls[at].caller)
			used[at] = true;
	for (uint32_t i = 0; !err && i < costs->call_count; i++)
		if (used[i])
			err = name_call(naming, i);
	return err;
}

static int name_threads(struct naming *naming)
{
	int err = 0;

	for (size_t i = 0; !err && i < naming->costs->thread_count; i++) {
		const struct thread *thread = &naming->costs->threads[i];

		err = hwt_profile_add_thread(naming->profile, thread->pid, thread->tid,
					     *thread->name ? thread->name : NULL,
					     &naming->threads[i]);
	}
	return err;
}

static int add_gap(struct naming *naming, struct gap more)
{
	hwt_for_each_struct(gap, naming->gaps, naming->gap_count) {
		if (gap->path == more.path && gap->event == more.event &&
		    hwt_same(gap->cause, more.cause)) {
			gap->share += more.share;
			return 0;
		}
	}
	return hwt_append(naming->gaps, naming->gap_count, more);
}

static int add_cost(struct naming *naming, const struct hwt_cost *own,
		    const struct hwt_count *count)
{
	uint32_t location = naming->costs->calls[own->stack].location;
	uint32_t function = naming->frames[naming->locations[location].first];
	struct gap gap = { naming->costs->locations[location].module,
			   naming->profile->frames[function].module,
			   naming->profile->frames[function].unknown, own->event };
	struct hwt_cost cost = *own;
	int err = 0;

	cost.stack = naming->stacks[own->stack];
	cost.thread = naming->threads[own->thread];
	if (count->raw && count->value > count->raw)
		cost.value = (uint64_t)((long double)own->value * count->value / count->raw);
	gap.share = (double)cost.value / (double)HWT_MAX(count->value, 1);
	if (gap.cause && gap.module)
		err = add_gap(naming, gap);
	if (!err && naming->cut[own->stack])
		err = add_gap(naming,
			      (struct gap){ NULL, NULL, "stack-cut", own->event, gap.share });
	return err ?: hwt_profile_add_cost(naming->profile, &cost);
}

static int larger_first(const void *left, const void *right)
{
	const struct gap *a = left, *b = right;

	return (a->share < b->share) - (a->share > b->share);
}

/* Debug information is the one remedy for both of these, so a module needs only one finding. */
static bool lacks_debug_info(const struct gap *gap)
{
	return hwt_word_in(gap->cause, "stripped no-debug-info");
}

static int explain_gaps(struct naming *naming, struct hwt_findings *findings)
{
	const char *told[DEBUG_NOTES_MAX];
	size_t count = 0;
	int err = 0;

	if (naming->gap_count)
		qsort(naming->gaps, naming->gap_count, sizeof(*naming->gaps), larger_first);
	hwt_for_each_struct(gap, naming->gaps, naming->gap_count) {
		bool lines = hwt_same(gap->cause, "no-debug-info");
		bool skip = lacks_debug_info(gap) && count == DEBUG_NOTES_MAX;
		size_t before = findings->count;

		for (size_t i = 0; i < count; i++)
			skip |= lacks_debug_info(gap) && told[i] == gap->path;
		if (err || skip || !gap->module ||
		    gap->share < (lines ? LINES_WORTH : FUNCTIONS_WORTH))
			continue;
		err = hwt_module_explain(gap->module, gap->cause, findings);
		if (lacks_debug_info(gap) && findings->count > before)
			told[count++] = gap->path;
	}
	return err;
}

static bool has_many_cut_stacks(const struct naming *naming)
{
	hwt_for_each_struct(gap, naming->gaps, naming->gap_count)
		if (!gap->module && gap->share >= STACKS_WORTH)
			return true;
	return false;
}

static int explain(struct naming *naming, struct hwt_findings *findings)
{
	int err = explain_gaps(naming, findings);

	if (!err && !naming->costs->too_many_stacks && has_many_cut_stacks(naming))
		err = hwt_add_finding(findings, HWT_NOTE, "stack-cut", NULL,
				      "some stacks lack their outer callers, because they are too "
				      "deep or pass through code that cannot be unwound");
	if (!err && naming->costs->too_many_stacks)
		err = hwt_add_finding(findings, HWT_WARNING, "stack-cut",
				      "profile a shorter run; if it is sampled, sample less often",
				      "there are more different stacks than a profile holds, so "
				      "some lack their callers");
	if (!err && naming->costs->too_many_threads)
		err = hwt_add_finding(findings, HWT_NOTE, "too-large", NULL,
				      "there are more threads than a profile tells apart, so those "
				      "that came late are together as 'other threads'");
	return err;
}

int hwt_costs_name(const struct hwt_costs *costs, struct hwt_profile *profile,
		   struct hwt_result *result)
{
	struct naming naming = {
		costs,
		profile,
		.locations = calloc(costs->location_count + 1, sizeof(*naming.locations)),
		.stacks = calloc(costs->call_count + 1, sizeof(*naming.stacks)),
		.cut = calloc(costs->call_count + 1, sizeof(*naming.cut)),
		.threads = calloc(costs->thread_count + 1, sizeof(*naming.threads)),
	};
	int err = naming.locations && naming.stacks && naming.cut && naming.threads ?
			  name_threads(&naming) ?: name_calls(&naming) :
			  hwt_no_memory();

	hwt_for_each_struct(cost, costs->items, costs->count)
		if (!err)
			err = add_cost(&naming, cost,
				       result->figures.counts[profile->events[cost->event].count]);
	err = err ?: explain(&naming, &result->findings);
	free(naming.locations);
	free(naming.frames);
	free(naming.stacks);
	free(naming.cut);
	free(naming.threads);
	free(naming.gaps);
	return err;
}
