// SPDX-License-Identifier: MIT
/*
 * Noticing a region around a parallel section, which counts only one thread of the team.
 *
 * OpenMP tells nobody that a section has run. So a region's first few calls take the careful steps,
 * and look at the CPU time of the process's other threads. Later calls do so only for as long
 * as each takes so long that the look is no burden.
 */
#include "region/thread.h"

#define WATCHED_CALLS 8

/* A look takes some tens of microseconds. */
#define LONG_CALL_NS 5000000

/* This bounds the time that it takes in a program with thousands of regions. */
#define WATCHES_IN_ALL 2000

/* Less than this is within the error of the clocks. */
#define OTHERS_MIN_NS 10000

void hwt_start_watching(struct hwt_thread *thread)
{
	thread->watches_left = hwt_has_openmp() ? WATCHES_IN_ALL : 0;
}

/* Calls that were dropped because they never ended have left their watches behind. */
static void forget_watches_from(struct hwt_thread *thread, const struct hwt_call *frame)
{
	while (thread->watch_count && thread->watches[thread->watch_count - 1].frame >= frame)
		thread->watch_count--;
}

void hwt_watch_begin(struct hwt_thread *thread)
{
	struct hwt_call *frame = thread->top;
	const struct hwt_node *node = frame->node;

	if (node->role != HWT_SERIAL || node->unwatched || node->open > 1)
		return;
	forget_watches_from(thread, frame);
	if (thread->watch_count == HWT_WATCHES_MAX || hwt_openmp_role() != HWT_SERIAL)
		return;
	thread->watches_left -= node->calls < WATCHED_CALLS;
	thread->watches[thread->watch_count++] =
		(struct hwt_watch){ frame, hwt_read_thread_times() };
	frame->name = HWT_WATCHED;
}

void hwt_watch_end(struct hwt_thread *thread)
{
	struct hwt_call *frame = thread->top;
	struct hwt_thread_times before, now = hwt_read_thread_times();
	struct hwt_node *node = frame->node;
	uint64_t own_ns, others_ns;

	forget_watches_from(thread, hwt_frame_at(frame, thread->event_count, 1));
	before = thread->watches[--thread->watch_count].times;
	others_ns = now.others_ns - HWT_MIN(now.others_ns, before.others_ns);
	own_ns = now.own_ns - before.own_ns;
	node->others_ran = others_ns > OTHERS_MIN_NS && others_ns > own_ns / 4;
	node->unwatched =
		node->others_ran || (node->calls + 1 >= WATCHED_CALLS && own_ns < LONG_CALL_NS);
	/* Without its edge, the next call begins carefully too. */
	if (!node->unwatched)
		hwt_edge_for(thread, node->parent, node->name)->name = HWT_INHERITED;
}
