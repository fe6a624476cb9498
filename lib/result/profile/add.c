// SPDX-License-Identifier: MIT
/* Adds one profile to another, as for the ranks of a job. */
#include <string.h>

#include "result/profile/parts.h"

/* Where the items of the profile that is added are in the sum. */
struct positions {
	uint32_t *events, *threads, *frames, *stacks;
};

static int add_event(struct hwt_profile *sum, const struct hwt_profile_event *event, size_t count,
		     uint32_t *position)
{
	int err = 0;

	*position = 0;
	while (*position < sum->event_count && sum->events[*position].count != count)
		++*position;
	if (*position == sum->event_count)
		err = hwt_profile_add_event(sum, count);
	for (size_t i = 0; !err && i < event->remainder_count; i++)
		err = hwt_profile_add_remainder(sum, *position, event->remainders[i].cause,
						event->remainders[i].value);
	return err;
}

static int add_thread(struct hwt_profile *sum, struct hwt_profile_thread thread, const char *label,
		      uint32_t *position)
{
	char *name hwt_auto_free = hwt_format("%s (%s)", thread.name ?: HWT_UNKNOWN_NAME, label);

	thread.name = name;
	return name ? hwt_profile_add_named_thread(sum, &thread, position) : -ENOMEM;
}

/* Each run has other numbers, so its third thread of a name is the sum's third of that name. */
static int match_thread(struct hwt_profile *sum, const struct hwt_profile *run, size_t index,
			uint32_t *position)
{
	const struct hwt_profile_thread *thread = &run->threads[index];
	size_t earlier = 0;

	for (size_t i = 0; i < index; i++)
		earlier += run->threads[i].name == thread->name;
	for (*position = 0; *position < sum->thread_count; ++*position)
		if (hwt_same(sum->threads[*position].name, thread->name) && earlier-- == 0)
			return 0;
	return hwt_profile_add_named_thread(sum, thread, position);
}

static int add_stacks(struct hwt_profile *sum, const struct hwt_profile *part,
		      const struct positions *at)
{
	int err = 0;

	for (size_t i = 0; !err && i < part->frame_count; i++)
		err = hwt_profile_add_frame(sum, &part->frames[i], &at->frames[i]);
	for (size_t i = 0; !err && i < part->stack_count; i++) {
		uint32_t caller = part->stacks[i].caller;

		at->stacks[i] = caller == HWT_NO_STACK ? caller : at->stacks[caller];
		err = hwt_profile_push(sum, &at->stacks[i], at->frames[part->stacks[i].frame]);
	}
	return err;
}

static int compare_lines(const void *left, const void *right)
{
	const struct hwt_source_line *a = left, *b = right;

	return (a->number > b->number) - (a->number < b->number);
}

static int add_source(struct hwt_profile *sum, const struct hwt_profile_source *from)
{
	const char *file = from->file, *cause = from->cause;
	struct hwt_profile_source *to, known;
	int err = hwt_profile_keep(sum, &file);

	to = err ? NULL : (struct hwt_profile_source *)hwt_profile_source(sum, file);
	if (err || (!to && (err = hwt_profile_add_source(sum, file, cause, &to))))
		return err;
	known = *to;
	if (known.line_count && (known.cause || !from->line_count))
		cause = known.cause;
	for (size_t i = 0; !err && i < from->line_count; i++) {
		const struct hwt_source_line *line = &from->lines[i];
		const char *text;

		known.lines = to->lines;
		text = hwt_source_text(&known, line->number);
		if (!text)
			err = hwt_source_add_line(to, line->number, line->text, strlen(line->text));
		else if (strcmp(text, line->text) != 0)
			cause = "source-changed";
	}
	if (to->line_count)
		qsort(to->lines, to->line_count, sizeof(*to->lines), compare_lines);
	err = err ?: hwt_profile_keep(sum, &cause);
	to->cause = err ? NULL : cause;
	return err;
}

int hwt_profile_add(struct hwt_profile *sum, const struct hwt_profile *part, const size_t *counts,
		    const char *label)
{
	size_t items =
		part->event_count + part->thread_count + part->frame_count + part->stack_count;
	uint32_t *all hwt_auto_free = calloc(items + 1, sizeof(*all));
	bool first = !sum->event_count;
	struct positions at = { .events = all };
	int err = 0;

	if (!all)
		return hwt_no_memory();
	at.threads = at.events + part->event_count;
	at.frames = at.threads + part->thread_count;
	at.stacks = at.frames + part->frame_count;
	for (size_t i = 0; !err && i < part->event_count; i++)
		err = add_event(sum, &part->events[i], counts[i], &at.events[i]);
	for (size_t i = 0; !err && i < part->thread_count; i++)
		err = label ? add_thread(sum, part->threads[i], label, &at.threads[i]) :
			      match_thread(sum, part, i, &at.threads[i]);
	err = err ?: add_stacks(sum, part, &at);
	for (size_t i = 0; !err && i < part->cost_count; i++) {
		const struct hwt_cost *cost = &part->costs[i];

		err = hwt_profile_add_cost(sum, &(struct hwt_cost){ at.stacks[cost->stack],
								    at.threads[cost->thread],
								    at.events[cost->event],
								    cost->value, cost->samples });
	}
	for (size_t i = 0; !err && i < part->source_count; i++)
		err = add_source(sum, &part->sources[i]);
	/* Totals with callees would be too low if only some parts had stacks. */
	sum->has_stacks = part->has_stacks && (first || sum->has_stacks);
	if (first) {
		sum->by = part->by;
		sum->lead = at.events[part->lead];
	}
	return err;
}
