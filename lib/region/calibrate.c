// SPDX-License-Identifier: MIT
/*
 * What each kind of step costs. Two empty regions, one inside the other, have three gaps between
 * their four readings, and each gap is the tail of one step and the lead of the next.
 */
#include <string.h>

#include <hwtally/binding.h>
#include <hwtally/sim.h>
#include <hwtally/util.h>

#include "region/order.h"
#include "region/thread.h"

#define ROUNDS 31
#define OUTER "(calibration)"
#define INNER "(calibration, inner)"

enum gap {
	BEFORE,
	WITHIN,
	AFTER,
	GAPS
};

static struct hwt_site outer_begin = { hwt_site_begin, OUTER }, outer_end = { hwt_site_end, OUTER };
static struct hwt_site inner_begin = { hwt_site_begin, INNER }, inner_end = { hwt_site_end, INNER };

#define PATTERN(function, begin, end)                        \
	static __attribute__((noinline)) void function(void) \
	{                                                    \
		HWT_CALL_SITE(outer_begin);                  \
		begin;                                       \
		end;                                         \
		HWT_CALL_SITE(outer_end);                    \
	}

PATTERN(by_sites, HWT_CALL_SITE(inner_begin), HWT_CALL_SITE(inner_end))
PATTERN(begin_by_name, hwt_region_begin(INNER), HWT_CALL_SITE(inner_end))
PATTERN(end_by_name, HWT_CALL_SITE(inner_begin), hwt_region_end(INNER))

/* Each has one step that is still unknown; the first has both quick ones. */
static const struct trial {
	void (*run)(void);
	struct hwt_site *forget; /* so that its step is a careful one */
	enum hwt_step_kind step;
	enum gap lead_gap;
} trials[] = {
	{ by_sites, NULL, HWT_QUICK_BEGIN, BEFORE },
	{ by_sites, NULL, HWT_QUICK_END, WITHIN },
	{ by_sites, &inner_begin, HWT_CAREFUL_BEGIN, BEFORE },
	{ by_sites, &inner_end, HWT_CAREFUL_END, WITHIN },
	{ begin_by_name, NULL, HWT_NAMED_BEGIN, BEFORE },
	{ end_by_name, NULL, HWT_NAMED_END, WITHIN },
};

/* The frames keep their marks after the calls have ended. */
static void measure(struct hwt_thread *thread, const struct trial *trial,
		    int64_t medians[HWT_COLUMNS_MAX][GAPS])
{
	static int64_t gaps[HWT_COLUMNS_MAX][GAPS][ROUNDS];
	size_t count = thread->event_count;
	struct hwt_call *outer = hwt_frame_at(thread->bottom, count, 1);
	struct hwt_call *inner = hwt_frame_at(thread->bottom, count, 2);

	for (int round = 0; round < ROUNDS; round++) {
		memset(thread->bottom->marks, 0, (1 + count) * sizeof(struct hwt_mark));
		if (trial->forget)
			trial->forget->id = 0;
		/* The simulator is paused here, but it must see what the marks cost. */
		hwt_sim_request(HWT_SIM_RESUME, NULL, NULL);
		trial->run();
		hwt_sim_request(HWT_SIM_PAUSE, NULL, NULL);
		for (size_t i = 0; i <= count; i++) {
			uint64_t before = inner->marks[i].start - outer->marks[i].start;
			uint64_t within = outer->marks[i].inside;

			gaps[i][BEFORE][round] = (int64_t)before;
			gaps[i][WITHIN][round] = (int64_t)within;
			gaps[i][AFTER][round] =
				(int64_t)(thread->bottom->marks[i].inside - before - within);
		}
	}
	for (size_t i = 0; i <= count; i++)
		for (int gap = 0; gap < GAPS; gap++)
			medians[i][gap] = hwt_median(gaps[i][gap], ROUNDS);
}

static void find_costs(struct hwt_thread *thread, struct hwt_clock *columns)
{
	int64_t quick[HWT_COLUMNS_MAX][GAPS], gaps[HWT_COLUMNS_MAX][GAPS];

	measure(thread, &trials[0], quick);
	for (const struct trial *trial = trials; trial < trials + HWT_ARRAY_SIZE(trials); trial++) {
		if (trial->step > HWT_QUICK_END)
			measure(thread, trial, gaps);
		else
			memcpy(gaps, quick, sizeof(gaps));
		for (size_t i = 0; i <= thread->event_count; i++) {
			struct hwt_overhead *cost = &columns[i].costs[trial->step];

			cost->lead = gaps[i][trial->lead_gap] - quick[i][WITHIN];
			cost->whole = cost->lead + gaps[i][trial->lead_gap + 1];
		}
	}
}

/* Nodes without a name are no part of the result. */
static void hide_nodes(const struct hwt_thread *thread)
{
	for (long depth = 2; depth >= 1; depth--) {
		struct hwt_call *frame = hwt_frame_at(thread->bottom, thread->event_count, depth);

		if (frame->node)
			hwt_publish(frame->node->name, 0);
	}
}

/* Counters that are off the PMU stand still, so every step would seem to cost nothing. */
static bool was_off(const struct hwt_thread *thread)
{
	const struct hwt_node *outer = hwt_frame_at(thread->bottom, thread->event_count, 1)->node;

	return outer && outer->lost_ns;
}

static void publish_costs(struct hwt_thread *thread, const struct hwt_clock *columns)
{
	for (size_t i = 0; i <= (thread->fast ? thread->event_count : 0); i++)
		hwt_publish(thread->store->pair_cost[i],
			    columns[i].costs[HWT_QUICK_BEGIN].whole +
				    columns[i].costs[HWT_QUICK_END].whole);
}

static void doubt_costs(struct hwt_thread *thread)
{
	hwt_thread_mark(thread, HWT_SUSPECT, "not-scheduled");
	hwt_store_note(thread->store, HWT_WARNING, "not-scheduled",
		       "count fewer events, and stop others that use the counters",
		       "a thread's counters were off the PMU while the cost of measuring was "
		       "calibrated, so its regions may include that cost");
}

enum way {
	UNKNOWN,
	TIME_ONLY,
	PAGES,
	HYBRID_PAGES,
	KERNEL,
};

static enum way way_of(const struct hwt_fast *fast)
{
	if (!fast)
		return TIME_ONLY;
	if (fast->owner->thread)
		return PAGES;
	return fast->owner->hybrid_thread ? HYBRID_PAGES : KERNEL;
}

/* What an interpreter adds to the function form, which is the same for all threads. */
static struct hwt_overhead binding_costs[HWT_COLUMNS_MAX][2];
static void (*binding_pattern)(const char *outer, const char *inner);

static void set_binding_costs(struct hwt_thread *thread)
{
	for (size_t i = 0; i < HWT_COLUMNS_MAX; i++) {
		struct hwt_overhead *costs = thread->columns[i].costs;

		for (int end = 0; end < 2; end++)
			costs[HWT_BINDING_BEGIN + end] = (struct hwt_overhead){
				costs[HWT_NAMED_BEGIN + end].lead + binding_costs[i][end].lead,
				costs[HWT_NAMED_BEGIN + end].whole + binding_costs[i][end].whole
			};
	}
}

/* Threads that read their counters in the same way have the same costs. */
void hwt_calibrate(struct hwt_thread *thread)
{
	static struct hwt_clock columns[HWT_COLUMNS_MAX];
	static enum way known_way;
	enum way way = way_of(thread->fast);

	if (known_way != way) {
		find_costs(thread, columns);
		hide_nodes(thread);
		thread->first_node = 0;
		publish_costs(thread, columns);
		known_way = was_off(thread) ? UNKNOWN : way;
		if (known_way == UNKNOWN)
			doubt_costs(thread);
	}
	memcpy(thread->columns, columns, sizeof(columns));
	set_binding_costs(thread);
}

static void by_binding(void)
{
	binding_pattern("(binding)", "(binding, inner)");
}

/* The library's own part is subtracted already, so the gaps hold the interpreter's alone. */
int hwt_binding_calibrate(void (*pattern)(const char *outer, const char *inner))
{
	struct hwt_thread *thread = hwt_this_thread->store ? hwt_this_thread : hwt_thread_start();
	int64_t gaps[HWT_COLUMNS_MAX][GAPS];

	if (!thread)
		return 0;
	if (thread->top != thread->bottom ||
	    __atomic_exchange_n(&binding_pattern, pattern, __ATOMIC_RELAXED)) {
		hwt_store_note(thread->store, HWT_NOTE, "region-cost",
			       "load the interpreter's binding before any region begins",
			       "what the interpreter spends on a mark is not subtracted");
		return 1;
	}
	measure(thread, &(struct trial){ by_binding }, gaps);
	hide_nodes(thread);
	for (size_t i = 0; i <= thread->event_count; i++) {
		binding_costs[i][0] =
			(struct hwt_overhead){ gaps[i][BEFORE] - gaps[i][WITHIN], gaps[i][BEFORE] };
		binding_costs[i][1] = (struct hwt_overhead){ 0, gaps[i][AFTER] };
	}
	set_binding_costs(thread);
	hwt_sim_request(HWT_SIM_RESUME, NULL, NULL);
	return 1;
}

void hwt_binding_suspended(const char *name)
{
	struct hwt_thread *thread = hwt_this_thread;

	if (!thread->store)
		return;
	if (thread->record->status < HWT_SUSPECT)
		hwt_thread_mark(thread, HWT_SUSPECT, "region-await");
	hwt_store_note(
		thread->store, HWT_WARNING, "region-await",
		"mark the parts between the awaits, or the whole event loop",
		"region '%.200s' was open across an await, so the regions of its thread hold "
		"the work of other tasks",
		name);
}
