// SPDX-License-Identifier: MIT
/* Building a profile, in which each text, frame, stack and thread stands once. */
#include <string.h>

#include "result/profile/parts.h"

struct hwt_profile_indexes {
	struct hwt_index texts, frames, stacks, threads, costs;
};

const char *hwt_by_name(enum hwt_by by)
{
	static const char *const names[] = { "function", "line", "file", "module", "thread" };

	return (size_t)by < HWT_ARRAY_SIZE(names) ? names[by] : NULL;
}

const char *hwt_base_name(const char *path)
{
	const char *slash = path ? strrchr(path, '/') : NULL;

	return slash && slash[1] ? slash + 1 : path;
}

bool hwt_profile_is_sampled(const struct hwt_result *result)
{
	return !hwt_same(result->backend, "estimate");
}

int hwt_profile_new(struct hwt_profile **profile)
{
	*profile = calloc(1, sizeof(**profile));
	if (*profile && ((*profile)->indexes = calloc(1, sizeof(struct hwt_profile_indexes))))
		return 0;
	free(*profile);
	*profile = NULL;
	return hwt_no_memory();
}

void hwt_profile_free(struct hwt_profile *profile)
{
	if (!profile)
		return;
	hwt_for_each_struct(event, profile->events, profile->event_count)
		free(event->remainders);
	hwt_for_each_struct(source, profile->sources, profile->source_count) {
		hwt_for_each_struct(line, source->lines, source->line_count)
			free(line->text);
		free(source->lines);
	}
	hwt_for_each(text, profile->texts, profile->text_count)
		free(text);
	hwt_index_clear(&profile->indexes->texts);
	hwt_index_clear(&profile->indexes->frames);
	hwt_index_clear(&profile->indexes->stacks);
	hwt_index_clear(&profile->indexes->threads);
	hwt_index_clear(&profile->indexes->costs);
	free(profile->indexes);
	free(profile->events);
	free(profile->threads);
	free(profile->frames);
	free(profile->stacks);
	free(profile->costs);
	free(profile->sources);
	free(profile->texts);
	free(profile);
}

static int inconsistent(const char *what)
{
	return hwt_fail(-EINVAL, "bad-file", NULL, "the profile refers to %s that it does not have",
			what);
}

int hwt_profile_add_event(struct hwt_profile *profile, size_t count)
{
	if (profile->event_count == HWT_PROFILE_EVENTS_MAX)
		return hwt_fail(-E2BIG, "too-large", NULL, "a profile has at most %d events",
				HWT_PROFILE_EVENTS_MAX);
	if (hwt_append(profile->events, profile->event_count,
		       (struct hwt_profile_event){ .count = count }))
		return hwt_no_memory();
	return 0;
}

static bool is_text(const void *items, uint32_t position, const void *key)
{
	return strcmp(((char *const *)items)[position], key) == 0;
}

int hwt_profile_add_text(struct hwt_profile *profile, const char *text, uint32_t *index)
{
	uint64_t hash = 0;
	int found;

	for (const char *at = text; *at; at++)
		hash = hash * 131 + (unsigned char)*at;
	found = hwt_index_find(&profile->indexes->texts, hwt_hash_mix(0, hash), is_text,
			       profile->texts, profile->text_count, text, index);
	if (found <= 0)
		return found;
	return hwt_append_owned(profile->texts, profile->text_count, strdup(text));
}

int hwt_profile_keep(struct hwt_profile *profile, const char **text)
{
	uint32_t index;
	int err;

	if (!*text)
		return 0;
	err = hwt_profile_add_text(profile, *text, &index);
	if (!err)
		*text = profile->texts[index];
	return err;
}

uint64_t hwt_frame_hash(const struct hwt_frame *frame)
{
	uint64_t hash = hwt_hash_mix(frame->address, (uintptr_t)frame->function);

	hash = hwt_hash_mix(hash, (uintptr_t)frame->module);
	hash = hwt_hash_mix(hash, (uintptr_t)frame->file);
	hash = hwt_hash_mix(hash, (uintptr_t)frame->declared_in);
	hash = hwt_hash_mix(hash, (uintptr_t)frame->unknown);
	return hwt_hash_mix(hash, frame->line);
}

bool hwt_same_frame(const struct hwt_frame *a, const struct hwt_frame *b)
{
	return a->function == b->function && a->module == b->module && a->file == b->file &&
	       a->declared_in == b->declared_in && a->unknown == b->unknown &&
	       a->address == b->address && a->line == b->line && a->inlined == b->inlined;
}

static bool is_frame(const void *items, uint32_t position, const void *key)
{
	return hwt_same_frame((const struct hwt_frame *)items + position, key);
}

int hwt_profile_add_frame(struct hwt_profile *profile, const struct hwt_frame *frame,
			  uint32_t *index)
{
	struct hwt_frame own = *frame;
	const char **texts[] = { &own.function, &own.module, &own.file, &own.declared_in,
				 &own.unknown };
	int found;

	hwt_for_each(text, texts, HWT_ARRAY_SIZE(texts)) {
		if (*text && !**text)
			*text = NULL;
		if (hwt_profile_keep(profile, text))
			return -ENOMEM;
	}
	own.address = own.function ? 0 : own.address;
	own.line = own.file ? own.line : 0;
	found = hwt_index_find(&profile->indexes->frames, hwt_frame_hash(&own), is_frame,
			       profile->frames, profile->frame_count, &own, index);
	if (found <= 0)
		return found;
	return hwt_append(profile->frames, profile->frame_count, own) ? hwt_no_memory() : 0;
}

static bool is_thread(const void *items, uint32_t position, const void *key)
{
	const struct hwt_profile_thread *a = (const struct hwt_profile_thread *)items + position;
	const struct hwt_profile_thread *b = key;

	return a->pid == b->pid && a->tid == b->tid && (!b->name || a->name == b->name);
}

int hwt_profile_add_named_thread(struct hwt_profile *profile,
				 const struct hwt_profile_thread *thread, uint32_t *index)
{
	struct hwt_profile_thread own = { HWT_MAX(thread->pid, 0), HWT_MAX(thread->tid, 0),
					  thread->name };
	uint64_t hash = hwt_hash_mix(hwt_hash_mix(0, (uint64_t)own.pid), (uint64_t)own.tid);
	int found = hwt_profile_keep(profile, &own.name) ?:
			    hwt_index_find(&profile->indexes->threads, hash, is_thread,
					   profile->threads, profile->thread_count, &own, index);

	if (found <= 0)
		return found;
	return hwt_append(profile->threads, profile->thread_count, own) ? hwt_no_memory() : 0;
}

int hwt_profile_add_thread(struct hwt_profile *profile, int64_t pid, int64_t tid, const char *name,
			   uint32_t *index)
{
	struct hwt_profile_thread thread = { .pid = pid, .tid = tid };
	int err = hwt_profile_add_named_thread(profile, &thread, index) ?:
			  hwt_profile_keep(profile, &name);

	if (!err && name)
		profile->threads[*index].name = name;
	return err;
}

static bool is_stack(const void *items, uint32_t position, const void *key)
{
	const struct hwt_stack *a = (const struct hwt_stack *)items + position, *b = key;

	return a->caller == b->caller && a->frame == b->frame;
}

int hwt_profile_push(struct hwt_profile *profile, uint32_t *stack, uint32_t frame)
{
	struct hwt_stack deeper = { .caller = *stack, .frame = frame, .depth = 1 };
	int found;

	if (frame >= profile->frame_count)
		return inconsistent("a frame");
	if (*stack != HWT_NO_STACK && *stack >= profile->stack_count)
		return inconsistent("a stack");
	if (*stack != HWT_NO_STACK)
		deeper.depth += profile->stacks[*stack].depth;
	if (deeper.depth > HWT_STACK_DEPTH_MAX)
		return hwt_fail(-E2BIG, "too-large", NULL, "a stack has more than %d frames",
				HWT_STACK_DEPTH_MAX);
	found = hwt_index_find(&profile->indexes->stacks,
			       hwt_hash_mix(0, (uint64_t)*stack << 32 | frame), is_stack,
			       profile->stacks, profile->stack_count, &deeper, stack);
	if (found <= 0)
		return found;
	return hwt_append(profile->stacks, profile->stack_count, deeper) ? hwt_no_memory() : 0;
}

static bool is_cost(const void *items, uint32_t position, const void *key)
{
	const struct hwt_cost *a = (const struct hwt_cost *)items + position, *b = key;

	return a->stack == b->stack && a->thread == b->thread && a->event == b->event;
}

/* A sum that fits for the whole event also fits for each of its parts. */
static int add_to_event(struct hwt_profile_event *event, const struct hwt_cost *cost)
{
	if (cost->value > UINT64_MAX - event->attributed ||
	    cost->samples > UINT64_MAX - event->samples)
		return hwt_fail(-ERANGE, "too-large", NULL, "a profile's costs exceed 64 bits");
	event->attributed += cost->value;
	event->samples += cost->samples;
	return 0;
}

int hwt_profile_add_cost(struct hwt_profile *profile, const struct hwt_cost *cost)
{
	uint64_t hash = hwt_hash_mix(0, (uint64_t)cost->stack << 32 | cost->thread);
	uint32_t index;
	int found;

	if (cost->stack >= profile->stack_count || cost->thread >= profile->thread_count ||
	    cost->event >= profile->event_count)
		return inconsistent("a stack, thread or event");
	if (!cost->value && !cost->samples)
		return 0;
	found = add_to_event(&profile->events[cost->event], cost) ?:
			hwt_index_find(&profile->indexes->costs, hwt_hash_mix(hash, cost->event),
				       is_cost, profile->costs, profile->cost_count, cost, &index);
	if (found < 0)
		return found;
	if (found)
		return hwt_append(profile->costs, profile->cost_count, *cost) ? hwt_no_memory() : 0;
	profile->costs[index].value += cost->value;
	profile->costs[index].samples += cost->samples;
	return 0;
}

int hwt_profile_add_remainder(struct hwt_profile *profile, size_t event, const char *cause,
			      uint64_t value)
{
	struct hwt_profile_event *to;

	if (event >= profile->event_count)
		return inconsistent("an event");
	if (!value)
		return 0;
	if (hwt_profile_keep(profile, &cause))
		return -ENOMEM;
	to = &profile->events[event];
	hwt_for_each_struct(remainder, to->remainders, to->remainder_count) {
		if (remainder->cause != cause)
			continue;
		remainder->value += HWT_MIN(value, UINT64_MAX - remainder->value);
		return 0;
	}
	if (hwt_append(to->remainders, to->remainder_count, (struct hwt_remainder){ cause, value }))
		return hwt_no_memory();
	return 0;
}

/* The running sum is scaled, and not each cost, so that rounding loses nothing. */
static void shrink_costs(struct hwt_profile *profile, size_t index)
{
	struct hwt_profile_event *event = &profile->events[index];
	long double factor = (long double)event->total / (long double)event->attributed;
	uint64_t before = 0, after = 0;

	hwt_for_each_struct(cost, profile->costs, profile->cost_count) {
		uint64_t reached = event->total;

		if (cost->event != index)
			continue;
		before += cost->value;
		if (before < event->attributed)
			reached = HWT_MIN((uint64_t)((long double)before * factor), reached);
		cost->value = reached - after;
		after = reached;
	}
	event->attributed = event->total;
}

static int balance(struct hwt_profile *profile, size_t index, const struct hwt_count *count)
{
	struct hwt_profile_event *event = &profile->events[index];
	size_t kept = 0;
	uint64_t left;

	event->total = count->status == HWT_MISSING ? event->attributed : count->value;
	if (event->attributed > event->total)
		shrink_costs(profile, index);
	left = event->total - event->attributed;
	hwt_for_each_struct(remainder, event->remainders, event->remainder_count) {
		remainder->value = HWT_MIN(remainder->value, left);
		left -= remainder->value;
		if (remainder->value)
			event->remainders[kept++] = *remainder;
	}
	event->remainder_count = kept;
	return hwt_profile_add_remainder(profile, index, "not-sampled", left);
}

int hwt_result_set_profile(struct hwt_result *result, struct hwt_profile *profile)
{
	int err = 0;

	for (size_t i = 0; !err && i < profile->event_count; i++) {
		size_t count = profile->events[i].count;

		err = count < result->figures.count_count ?
			      balance(profile, i, result->figures.counts[count]) :
			      inconsistent("a count");
	}
	if (err) {
		hwt_profile_free(profile);
		return err;
	}
	if (profile->lead >= profile->event_count)
		profile->lead = 0;
	hwt_profile_free(result->profile);
	result->profile = profile;
	return 0;
}
