// SPDX-License-Identifier: MIT
/* Beginning and ending a region. The quick steps always take the same number of instructions. */
#include <errno.h>
#include <string.h>

#include <hwtally/binding.h>
#include <hwtally/util.h>

#include "count/set.h"
#include "region/thread.h"

/* The simulator is told that this code has no costs. The linker gives the section's bounds. */
#define UNSEEN __attribute__((section("hwt_marks")))
extern const char marks_start[] __asm__("__start_hwt_marks") __attribute__((visibility("hidden")));
extern const char marks_end[] __asm__("__stop_hwt_marks") __attribute__((visibility("hidden")));

struct reading {
	uint64_t lost_ns;
	uint64_t values[HWT_COLUMNS_MAX];
};

HWT_INLINE bool read_pages(struct hwt_thread *thread, size_t count, struct reading *now)
{
	const struct hwt_fast *fast = thread->fast;

	now->values[HWT_TIME] = hwt_ticks();
	hwt_compute(now->values[HWT_TIME]);
	/* No other thread has this recorder, but a child that clone() made has it, and no pages. */
	return hwt_likely(fast->owner->thread) &&
	       hwt_pages_read(fast->pages[0], count, hwt_read_counter, now->values + 1,
			      &now->lost_ns);
}

HWT_INLINE bool read_group(struct hwt_thread *thread, size_t count, struct reading *now)
{
	struct hwt_group_data data;

	now->values[HWT_TIME] = hwt_ticks();
	if (!hwt_leader_read(thread->fast, count, &data))
		return false;
	for (size_t i = 0; i < count; i++)
		now->values[1 + i] = data.values[i];
	now->lost_ns = data.enabled_ns - data.running_ns;
	return true;
}

/* Counters that are gone give old values. Those must not take away from what has been counted. */
static void keep_from_falling(const struct hwt_thread *thread, struct reading *now)
{
	now->lost_ns = HWT_MAX(now->lost_ns, thread->top->lost_ns);
	for (size_t i = 1; i <= thread->event_count; i++) {
		const struct hwt_mark *mark = &thread->top->marks[i];
		uint64_t least = thread->columns[i].bias + mark->start + mark->inside;

		if ((int64_t)(now->values[i] - least) < 0)
			now->values[i] = least;
	}
}

static __attribute__((noinline)) void read_slowly(struct hwt_thread *thread, struct reading *now)
{
	int saved = errno;

	now->lost_ns = 0;
	memset(now->values + 1, 0, thread->event_count * sizeof(now->values[0]));
	if (thread->fast && hwt_slow_read(thread->counters, now->values + 1, &now->lost_ns)) {
		hwt_thread_distrust(thread);
		keep_from_falling(thread, now);
	}
	errno = saved;
}

HWT_INLINE void read_somehow(struct hwt_thread *thread, struct reading *now)
{
	now->values[HWT_TIME] = hwt_ticks();
	if (hwt_unlikely(!thread->fast ||
			 (!hwt_fast_read(thread->fast, now->values + 1, &now->lost_ns) &&
			  !hwt_group_read(thread->fast, now->values + 1, &now->lost_ns))))
		read_slowly(thread, now);
}

/* The program's own clock at a reading, which then stands still for the rest of the step. */
HWT_INLINE uint64_t pass(struct hwt_clock *column, enum hwt_step_kind step, uint64_t value)
{
	value -= column->bias;
	hwt_compute(value);
	column->bias += (uint64_t)column->costs[step].whole;
	return step == HWT_QUICK_END ? value : value - (uint64_t)column->costs[step].lead;
}

/* Fills in the frame that push() will enter. This comes before the reading, to free registers. */
HWT_INLINE void prepare(struct hwt_thread *thread, size_t count, const struct hwt_edge *edge)
{
	struct hwt_call *frame = hwt_frame_at(thread->top, count, 1);

	frame->name = edge->name;
	frame->number = edge->number;
	frame->node = edge->node;
}

HWT_INLINE void push(struct hwt_thread *thread, size_t count, enum hwt_step_kind step,
		     const struct reading *now)
{
	struct hwt_call *frame = hwt_frame_at(thread->top, count, 1);

	thread->top = frame;
	frame->node->open++;
	frame->lost_ns = now->lost_ns;
#pragma GCC unroll 5
	for (size_t i = 0; i <= count; i++) {
		frame->marks[i] =
			(struct hwt_mark){ pass(&thread->columns[i], step, now->values[i]), 0 };
		hwt_barrier(); /* one column at a time needs the fewest registers */
	}
}

HWT_INLINE void add(int64_t *sum, uint64_t amount)
{
	hwt_compute(amount);
	*sum = (int64_t)((uint64_t)*sum + amount);
}

HWT_INLINE void pop(struct hwt_thread *thread, size_t count, enum hwt_step_kind step,
		    const struct reading *now)
{
	struct hwt_call *frame = thread->top, *outer = hwt_frame_at(frame, count, -1);
	struct hwt_node *node = frame->node;
	uint64_t lost_ns = now->lost_ns - frame->lost_ns, outermost;

	hwt_compute(lost_ns);
	node->lost_ns += lost_ns;
	thread->top = outer;
	/* A recursive call is part of the outermost one. A mask, because a branch would vary. */
	outermost = -(uint64_t)(node->open < 2);
	hwt_compute(outermost);
#pragma GCC unroll 5
	for (size_t i = 0; i <= count; i++) {
		uint64_t spent =
			pass(&thread->columns[i], step, now->values[i]) - frame->marks[i].start;

		hwt_compute(spent);
		outer->marks[i].inside += spent;
		add(&node->sums[i].inclusive, spent & outermost);
		add(&node->sums[i].exclusive, spent - frame->marks[i].inside);
		hwt_barrier();
	}
	node->calls++;
	hwt_barrier(); /* a program that is killed in between leaves the region open */
	node->open--;
}

static void skip(struct hwt_thread *thread, enum hwt_step_kind step, const struct reading *now)
{
	for (size_t i = 0; i <= thread->event_count; i++)
		pass(&thread->columns[i], step, now->values[i]);
}

static uint32_t number_at(struct hwt_thread *thread, struct hwt_site *site)
{
	uint32_t name = hwt_load(site->id);

	if (!name) {
		name = hwt_name_number(thread, site->name);
		hwt_publish(site->id, name);
	}
	return name;
}

/* All that begins inside a skipped region is skipped too, so the ends need only be counted. */
static void begin_checked(struct hwt_thread *thread, struct hwt_site *site, enum hwt_step_kind step,
			  const struct reading *now)
{
	uint32_t name = thread->skipped ? 0 : number_at(thread, site);
	const struct hwt_edge *edge = name ? hwt_find_node(thread, name) : NULL;

	if (edge) {
		prepare(thread, thread->event_count, edge);
		push(thread, thread->event_count, step, now);
		if (thread->watches_left)
			hwt_watch_begin(thread);
		return;
	}
	skip(thread, step, now);
	thread->skipped++;
	hwt_choose_steps(thread);
}

static void end_checked(struct hwt_thread *thread, struct hwt_site *site, enum hwt_step_kind step,
			const struct reading *now)
{
	if (thread->skipped) {
		thread->skipped--;
		hwt_choose_steps(thread);
	} else if (hwt_unwind_to(thread, number_at(thread, site))) {
		if (thread->top->name == HWT_WATCHED)
			hwt_watch_end(thread);
		pop(thread, thread->event_count, step, now);
		return;
	}
	skip(thread, step, now);
}

static __attribute__((noinline)) void step_carefully(struct hwt_thread *thread,
						     struct hwt_site *site, enum hwt_step_kind step)
{
	struct reading before, after;

	read_somehow(thread, &before);
	if (hwt_step_begins(step))
		begin_checked(thread, site, step, &before);
	else
		end_checked(thread, site, step, &before);
	read_somehow(thread, &after);
	for (size_t i = 0; i <= thread->event_count; i++)
		thread->columns[i].bias += after.values[i] - before.values[i];
}

static void begin_carefully(struct hwt_site *site, struct hwt_thread *thread)
{
	step_carefully(thread, site, HWT_CAREFUL_BEGIN);
}

static void end_carefully(struct hwt_site *site, struct hwt_thread *thread)
{
	step_carefully(thread, site, HWT_CAREFUL_END);
}

/* The simulator is paused, so one reading is enough, and its caches stay as they were. */
static __attribute__((noinline)) void step_paused(struct hwt_thread *thread, struct hwt_site *site,
						  enum hwt_step_kind step)
{
	struct reading now = { .values[HWT_TIME] = hwt_ticks() };

	hwt_inside_read(&thread->counters->set, now.values + 1);
	if (hwt_step_begins(step))
		begin_checked(thread, site, step, &now);
	else
		end_checked(thread, site, step, &now);
	thread->columns[HWT_TIME].bias += hwt_ticks() - now.values[HWT_TIME];
}

static UNSEEN void step_simulated(struct hwt_thread *thread, struct hwt_site *site,
				  enum hwt_step_kind step)
{
	hwt_sim_request(HWT_SIM_PAUSE, NULL, NULL);
	step_paused(thread, site, step);
	hwt_sim_request(HWT_SIM_RESUME, NULL, NULL);
}

static UNSEEN void begin_simulated(struct hwt_site *site, struct hwt_thread *thread)
{
	step_simulated(thread, site, HWT_CAREFUL_BEGIN);
}

static UNSEEN void end_simulated(struct hwt_site *site, struct hwt_thread *thread)
{
	step_simulated(thread, site, HWT_CAREFUL_END);
}

void hwt_hide_steps(void)
{
	hwt_sim_request(HWT_SIM_IGNORE, marks_start, marks_end);
}

/* Only the last test is a branch, so that every miss costs the same. */
HWT_INLINE const struct hwt_edge *known_edge(struct hwt_site *site, struct hwt_thread *thread)
{
	uint32_t parent = thread->top->number, name = __atomic_load_n(&site->id, __ATOMIC_RELAXED);
	const struct hwt_edge *edge = hwt_edge_for(thread, parent, name);
	uint32_t miss = (edge->parent ^ parent) | (edge->name ^ name) | thread->top->is_last;

	hwt_compute(miss);
	return hwt_likely(!miss) ? edge : NULL;
}

HWT_INLINE bool ends_top(struct hwt_site *site, struct hwt_thread *thread)
{
	return hwt_likely(thread->top->name == __atomic_load_n(&site->id, __ATOMIC_RELAXED));
}

static __attribute__((noinline)) void begin_any(struct hwt_site *site, struct hwt_thread *thread)
{
	const struct hwt_edge *edge = known_edge(site, thread);
	struct reading now;

	if (!edge) {
		begin_carefully(site, thread);
		return;
	}
	prepare(thread, thread->event_count, edge);
	read_somehow(thread, &now);
	push(thread, thread->event_count, HWT_QUICK_BEGIN, &now);
}

static __attribute__((noinline)) void end_any(struct hwt_site *site, struct hwt_thread *thread)
{
	struct reading now;

	if (!ends_top(site, thread)) {
		end_carefully(site, thread);
		return;
	}
	read_somehow(thread, &now);
	pop(thread, thread->event_count, HWT_QUICK_END, &now);
}

/* The same for a number of events that is known, so that the readings stay in registers. */
#define STEPS_FOR(way, count)                                                               \
	static void begin_##way##_##count(struct hwt_site *site, struct hwt_thread *thread) \
	{                                                                                   \
		const struct hwt_edge *edge = known_edge(site, thread);                     \
		struct reading now;                                                         \
                                                                                            \
		if (edge)                                                                   \
			prepare(thread, count, edge);                                       \
		if (edge && read_##way(thread, count, &now))                                \
			push(thread, count, HWT_QUICK_BEGIN, &now);                         \
		else                                                                        \
			begin_any(site, thread);                                            \
	}                                                                                   \
	static void end_##way##_##count(struct hwt_site *site, struct hwt_thread *thread)   \
	{                                                                                   \
		struct reading now;                                                         \
                                                                                            \
		if (ends_top(site, thread) && read_##way(thread, count, &now))              \
			pop(thread, count, HWT_QUICK_END, &now);                            \
		else                                                                        \
			end_any(site, thread);                                              \
	}

STEPS_FOR(pages, 1)
STEPS_FOR(pages, 2)
STEPS_FOR(pages, 3)
STEPS_FOR(pages, 4)
STEPS_FOR(group, 1)
STEPS_FOR(group, 2)

static const struct hwt_steps by_pages[] = {
	{ begin_pages_1, end_pages_1 },
	{ begin_pages_2, end_pages_2 },
	{ begin_pages_3, end_pages_3 },
	{ begin_pages_4, end_pages_4 },
};

static const struct hwt_steps by_group[] = {
	{ begin_group_1, end_group_1 },
	{ begin_group_2, end_group_2 },
};

void hwt_choose_steps(struct hwt_thread *thread)
{
	const struct hwt_fast *fast = thread->fast;
	bool mapped = fast && fast->owner->thread == __builtin_thread_pointer();
	size_t count = thread->event_count;

	if (thread->simulated)
		thread->steps = (struct hwt_steps){ begin_simulated, end_simulated };
	else if (thread->skipped)
		thread->steps = (struct hwt_steps){ begin_carefully, end_carefully };
	else if (mapped && count <= HWT_ARRAY_SIZE(by_pages))
		thread->steps = by_pages[count - 1];
	else if (fast && fast->fd >= 0 && count <= HWT_ARRAY_SIZE(by_group))
		thread->steps = by_group[count - 1];
	else
		thread->steps = (struct hwt_steps){ begin_any, end_any };
}

UNSEEN void hwt_site_begin(struct hwt_site *site)
{
	struct hwt_thread *thread = hwt_this_thread;

	thread->steps.begin(site, thread);
}

UNSEEN void hwt_site_end(struct hwt_site *site)
{
	struct hwt_thread *thread = hwt_this_thread;

	thread->steps.end(site, thread);
}

HWT_INLINE void step_by_name(const char *name, enum hwt_step_kind step)
{
	struct hwt_thread *thread = hwt_this_thread;
	struct hwt_site site = { .name = name };

	if (hwt_likely(thread->native)) {
		step_carefully(thread, &site, step);
		return;
	}
	if (!thread->store)
		thread = hwt_thread_start();
	if (thread && thread->simulated)
		step_simulated(thread, &site, step);
	else if (thread)
		step_carefully(thread, &site, step);
}

UNSEEN void hwt_region_begin(const char *name)
{
	step_by_name(name, HWT_NAMED_BEGIN);
}

UNSEEN void hwt_region_end(const char *name)
{
	step_by_name(name, HWT_NAMED_END);
}

UNSEEN void hwt_binding_begin(const char *name)
{
	step_by_name(name, HWT_BINDING_BEGIN);
}

UNSEEN void hwt_binding_end(const char *name)
{
	step_by_name(name, HWT_BINDING_END);
}
