// SPDX-License-Identifier: MIT
/* A thread's tree of regions and its stack of calls, with all that can go wrong in them. */
#include <string.h>

#include "region/thread.h"

static struct hwt_node *node_at(const struct hwt_thread *thread, uint32_t number)
{
	return hwt_store_node(thread->store, thread->event_count, number);
}

static const char *text_of(const struct hwt_thread *thread, uint32_t name)
{
	return thread->store->names[name <= HWT_NAMES_MAX ? name : 0];
}

uint32_t hwt_name_number(struct hwt_thread *thread, const char *name)
{
	uint32_t number;

	if (!name || !*name) {
		hwt_store_note(thread->store, HWT_WARNING, "region-name", "give it a name",
			       "a region without a name is not measured");
		return 0;
	}
	if (strnlen(name, HWT_NAME_MAX + 1) > HWT_NAME_MAX) {
		hwt_store_note(thread->store, HWT_WARNING, "region-name", "shorten it",
			       "region '%.60s...' is not measured: its name has more than %d bytes",
			       name, HWT_NAME_MAX);
		return 0;
	}
	number = hwt_store_name(thread->store, name, &thread->spare_name);
	if (!number)
		hwt_store_note(thread->store, HWT_WARNING, "region-limit",
			       "keep running numbers out of the names",
			       "region '%s' is not measured: too many names, more than %d", name,
			       HWT_NAMES_MAX);
	return number;
}

/* Recursion, direct or not, leads back to the node that it started from. */
static uint32_t find_ancestor(const struct hwt_thread *thread, uint32_t number, uint32_t name)
{
	while (number && node_at(thread, number)->name != name) {
		uint32_t parent = node_at(thread, number)->parent;

		number = parent < number ? parent : 0;
	}
	return number;
}

/* Newer children come first. */
static uint32_t find_sibling(const struct hwt_thread *thread, uint32_t number, uint32_t name)
{
	if (number > HWT_NODES_MAX)
		return 0;
	while (number && node_at(thread, number)->name != name) {
		uint32_t next = node_at(thread, number)->sibling;

		number = next < number ? next : 0;
	}
	return number;
}

static uint32_t add_node(struct hwt_thread *thread, uint32_t *children, uint32_t name)
{
	uint32_t number = hwt_store_claim(&thread->store->node_count, HWT_NODES_MAX);
	struct hwt_node *node = node_at(thread, number);

	if (!number) {
		hwt_store_note(
			thread->store, HWT_WARNING, "region-limit",
			"use fewer regions, or fewer threads",
			"region '%s' is not measured everywhere: too many regions, more than "
			"%d in all threads",
			text_of(thread, name), HWT_NODES_MAX);
		return 0;
	}
	/* Touch the memory now, so that its page faults are not counted in the region. */
	memset(node, 0, hwt_node_size(thread->event_count));
	node->thread = thread->number;
	node->parent = thread->top->number;
	node->role = hwt_openmp_role();
	node->sibling = *children;
	*children = number;
	hwt_publish(node->name, name);
	return number;
}

const struct hwt_edge *hwt_find_node(struct hwt_thread *thread, uint32_t name)
{
	uint32_t parent = thread->top->number, number;
	uint32_t *children = parent ? &thread->top->node->first_child : &thread->first_node;
	struct hwt_edge *edge = hwt_edge_for(thread, parent, name);

	if (thread->top->is_last) {
		hwt_store_note(thread->store, HWT_WARNING, "region-limit",
			       "check that each begin has its end, or mark only the outer call",
			       "region '%s' is nested too deep: calls past %d levels count as part "
			       "of their caller",
			       text_of(thread, name), HWT_DEPTH_MAX);
		return NULL;
	}
	if (edge->parent == parent && edge->name == name)
		return edge;
	number = find_ancestor(thread, parent, name);
	if (!number)
		number = find_sibling(thread, *children, name);
	if (!number)
		number = add_node(thread, children, name);
	if (!number)
		return NULL;
	*edge = (struct hwt_edge){ parent, name, number, node_at(thread, number) };
	return edge;
}

/* Forgets the innermost call. What it spent itself goes to its caller. */
static void drop_top(struct hwt_thread *thread)
{
	struct hwt_call *frame = thread->top;

	thread->top = hwt_frame_at(frame, thread->event_count, -1);
	for (size_t i = 0; i <= thread->event_count; i++)
		thread->top->marks[i].inside += frame->marks[i].inside;
	if (frame->name != HWT_INHERITED)
		frame->node->open--;
}

static void report_unmatched(struct hwt_thread *thread, uint32_t name)
{
	static const char fix[] = "end a region by the name that began it, in the same thread";

	if (thread->top == thread->bottom)
		hwt_store_note(thread->store, HWT_WARNING, "region-unmatched", fix,
			       "the end of '%s' is ignored: no region is open",
			       text_of(thread, name));
	else
		hwt_store_note(thread->store, HWT_WARNING, "region-unmatched", fix,
			       "the end of '%s' is ignored: the open region is '%s'",
			       text_of(thread, name), text_of(thread, thread->top->node->name));
}

bool hwt_unwind_to(struct hwt_thread *thread, uint32_t name)
{
	struct hwt_call *frame = thread->top;

	if (!name)
		return false;
	while (frame != thread->bottom && frame->node->name != name)
		frame = hwt_frame_at(frame, thread->event_count, -1);
	if (frame == thread->bottom) {
		report_unmatched(thread, name);
		return false;
	}
	for (; thread->top != frame; drop_top(thread))
		if (thread->top->name != HWT_INHERITED)
			hwt_store_note(thread->store, HWT_WARNING, "region-open",
				       "end it on every way out",
				       "region '%s' was still open when '%s' ended; that call is "
				       "left out",
				       text_of(thread, thread->top->node->name),
				       text_of(thread, name));
	if (frame->name != HWT_INHERITED)
		return true;
	/* The parent process counts this call. */
	drop_top(thread);
	return false;
}

void hwt_inherit_frames(struct hwt_thread *thread, const struct hwt_thread *parent)
{
	struct hwt_call *frame = parent->bottom;

	thread->skipped = parent->skipped;
	while (frame != parent->top) {
		const struct hwt_edge *edge;

		frame = hwt_frame_at(frame, parent->event_count, 1);
		edge = hwt_find_node(thread, frame->node->name);
		if (!edge) {
			thread->skipped++;
			continue;
		}
		thread->top = hwt_frame_at(thread->top, thread->event_count, 1);
		thread->top->name = HWT_INHERITED;
		thread->top->number = edge->number;
		thread->top->node = edge->node;
	}
	hwt_choose_steps(thread);
}
