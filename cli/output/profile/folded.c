// SPDX-License-Identifier: MIT
/* Folded stacks, which flame-graph tools read: "outer;inner VALUE" for the leading event. */
#include <inttypes.h>
#include <string.h>

#include "output/profile.h"

/* A semicolon would split the name, and a newline the stack. */
static char *foldable(const char *name)
{
	char *text = printable(name);

	for (char *at = text; (at = strchr(at, ';'));)
		*at = ':';
	return text;
}

static char *label_of(const struct hwt_frame *frame, enum hwt_by by)
{
	char *name hwt_auto_free = frame_name(frame), *place hwt_auto_free = frame_place(frame);

	if (by == HWT_BY_LINE && frame->line)
		return need(hwt_format("%s (%s)", name, place));
	if (by == HWT_BY_FILE && frame->file)
		return need(strdup(frame->file));
	if ((by == HWT_BY_FILE || by == HWT_BY_MODULE) && frame->module)
		return need(strdup(hwt_base_name(frame->module)));
	return need(strdup(name));
}

static int add_label(struct hwt_profile *folded, const char *label, uint32_t *frame)
{
	char *text hwt_auto_free = foldable(label);

	return hwt_profile_add_frame(folded, &(struct hwt_frame){ .function = text }, frame);
}

/* Copies the stacks into a profile whose frames are only labels, so that equal ones become one. */
static int fold_stacks(struct hwt_profile *folded, const struct hwt_profile *profile,
		       uint32_t *stack_in_folded)
{
	uint32_t *labels hwt_auto_free = need(calloc(profile->frame_count + 1, sizeof(*labels)));
	bool coarse = profile->by == HWT_BY_FILE || profile->by == HWT_BY_MODULE;
	int err = 0;

	for (size_t i = 0; !err && i < profile->frame_count; i++) {
		char *label hwt_auto_free = label_of(&profile->frames[i], profile->by);

		err = add_label(folded, label, &labels[i]);
	}
	for (size_t i = 0; !err && i < profile->stack_count; i++) {
		const struct hwt_stack *stack = &profile->stacks[i];
		uint32_t *own = &stack_in_folded[i], label = labels[stack->frame];

		*own = stack->caller == HWT_NO_STACK ? HWT_NO_STACK :
						       stack_in_folded[stack->caller];
		if (!coarse || *own == HWT_NO_STACK || folded->stacks[*own].frame != label)
			err = hwt_profile_push(folded, own, label);
	}
	return err;
}

static int fold(struct hwt_profile *folded, const struct hwt_profile *profile)
{
	uint32_t *stacks hwt_auto_free = need(calloc(profile->stack_count + 1, sizeof(*stacks)));
	int err = hwt_profile_add_event(folded, 0) ?: fold_stacks(folded, profile, stacks);

	for (size_t i = 0; !err && i < profile->cost_count; i++) {
		const struct hwt_cost *cost = &profile->costs[i];
		struct hwt_cost own = { .stack = stacks[cost->stack], .value = cost->value };
		struct hwt_profile_thread thread = { 0 };

		if (cost->event != profile->lead)
			continue;
		if (profile->by == HWT_BY_THREAD)
			thread = profile->threads[cost->thread];
		err = hwt_profile_add_thread(folded, thread.pid, thread.tid, thread.name, &own.thread) ?:
			      hwt_profile_add_cost(folded, &own);
	}
	return err;
}

static void print_cost(FILE *file, const struct hwt_profile *folded, const struct hwt_cost *cost,
		       bool with_thread)
{
	const struct hwt_profile_thread *thread = &folded->threads[cost->thread];
	uint32_t frames[HWT_STACK_DEPTH_MAX], depth = 0;

	if (with_thread) {
		char *name hwt_auto_free = foldable(thread->name ?: "thread");

		fprintf(file, "%s-%" PRId64 ";", name, thread->tid);
	}
	for (uint32_t at = cost->stack; at != HWT_NO_STACK; at = folded->stacks[at].caller)
		frames[depth++] = folded->stacks[at].frame;
	while (depth--) {
		fputs(folded->frames[frames[depth]].function ?: HWT_UNKNOWN_NAME, file);
		putc(depth ? ';' : ' ', file);
	}
	fprintf(file, "%" PRIu64 "\n", cost->value);
}

int profile_as_folded(struct output *out, const struct hwt_result *result)
{
	const struct hwt_profile *profile = result->profile;
	struct hwt_profile *folded;
	int err;

	if (!profile->event_count)
		return 0;
	err = hwt_profile_new(&folded) ?: fold(folded, profile);
	for (size_t i = 0; !err && i < folded->cost_count; i++)
		print_cost(out->file, folded, &folded->costs[i], profile->by == HWT_BY_THREAD);
	hwt_profile_free(folded);
	for (size_t i = 0; !err && i < profile->events[profile->lead].remainder_count; i++) {
		const struct hwt_remainder *part = &profile->events[profile->lead].remainders[i];
		char *cause hwt_auto_free = foldable(part->cause);

		fprintf(out->file, "[%s] %" PRIu64 "\n", cause, part->value);
	}
	return err;
}
