/* SPDX-License-Identifier: MIT */
/*
 * One thread's recorder.
 *
 * Regions are measured on clocks that stand still while the recorder works: each column's reading
 * less its `bias`. A step of fixed length adds its calibrated cost to the bias. A step of unknown
 * length, such as looking up a name, reads the counters before and after itself.
 */
#ifndef HWT_REGION_THREAD_H
#define HWT_REGION_THREAD_H

#include <hwtally.h>

#include "os/openmp.h"
#include "region/store.h"

#define HWT_EDGES 2048

/* In a frame: it matches no site, so that its end takes the careful way. */
#define HWT_INHERITED UINT32_MAX

/* Likewise, for a call that watch.c looks at. */
#define HWT_WATCHED (UINT32_MAX - 1)
#define HWT_WATCHES_MAX 32

enum hwt_step_kind {
	HWT_QUICK_BEGIN,
	HWT_QUICK_END,
	HWT_CAREFUL_BEGIN, /* at a site that is new, or has something wrong */
	HWT_CAREFUL_END,
	HWT_NAMED_BEGIN, /* the function form */
	HWT_NAMED_END,
	HWT_BINDING_BEGIN, /* the same, through an interpreter */
	HWT_BINDING_END,
	HWT_STEPS,
};

#define hwt_step_begins(step) ((step) % 2 == 0)

struct hwt_overhead {
	int64_t lead;  /* from the program to the first reading; 0 for a quick end, by definition */
	int64_t whole; /* the same, and from the last reading back to the program */
};

/* One column's clock. */
struct hwt_clock {
	uint64_t bias;
	struct hwt_overhead costs[HWT_STEPS];
};

struct hwt_mark {
	uint64_t start;
	uint64_t inside; /* the regions that have ended within this call */
};

/* A call that has begun. */
struct hwt_call {
	uint32_t name;
	uint32_t number; /* of the node */
	struct hwt_node *node;
	uint64_t lost_ns;
	uint32_t is_last; /* there is no frame for a call inside this one */
	struct hwt_mark marks[];
};

/* Remembers which node a name means below a parent. */
struct hwt_edge {
	uint32_t parent;
	uint32_t name;
	uint32_t number;
	struct hwt_node *node;
};

struct hwt_watch {
	const struct hwt_call *frame;
	struct hwt_thread_times times; /* when it began */
};

struct hwt_thread;

struct hwt_steps {
	void (*begin)(struct hwt_site *site, struct hwt_thread *thread);
	void (*end)(struct hwt_site *site, struct hwt_thread *thread);
};

struct hwt_thread {
	struct hwt_steps steps;
	struct hwt_call *top; /* `bottom`, which is no call, when no region is open */
	struct hwt_call *bottom;
	const struct hwt_fast *fast; /* NULL where only time can be measured */
	struct hwt_edge *edges;
	size_t event_count;
	struct hwt_clock columns[HWT_COLUMNS_MAX];
	struct hwt_counters *counters;
	bool native;	/* it is no stand-in, and its counters are not the simulator's */
	bool simulated; /* they are */
	struct hwt_store *store;
	struct hwt_thread_record *record;
	const struct hwt_thread *forebear; /* kept, so that a leak checker can still reach it */
	uint32_t number;
	uint32_t first_node;
	uint32_t spare_name;
	uint64_t skipped; /* open calls that are past a limit */
	unsigned int watches_left;
	size_t watch_count;
	struct hwt_watch watches[HWT_WATCHES_MAX];
};

/* Never NULL: before a thread's first region it is a stand-in whose steps start a recorder. */
extern __thread struct hwt_thread *hwt_this_thread __attribute__((tls_model("initial-exec")));

HWT_INLINE size_t hwt_frame_size(size_t event_count)
{
	return sizeof(struct hwt_call) + (1 + event_count) * sizeof(struct hwt_mark);
}

HWT_INLINE struct hwt_call *hwt_frame_at(struct hwt_call *frame, size_t event_count, long offset)
{
	return (struct hwt_call *)((char *)frame + offset * (long)hwt_frame_size(event_count));
}

/* The names below one parent have consecutive numbers more often than not. */
HWT_INLINE struct hwt_edge *hwt_edge_for(const struct hwt_thread *thread, uint32_t parent,
					 uint32_t name)
{
	return &thread->edges[(parent * 1237 + name) % HWT_EDGES];
}

/* steps.c */
void hwt_choose_steps(struct hwt_thread *thread);

/* Has the simulator, if the program runs in it, leave out the code that the marks call. */
void hwt_hide_steps(void);

/* tree.c: a name's number, and the node for it inside the open region. They report what fails. */
uint32_t hwt_name_number(struct hwt_thread *thread, const char *name);
const struct hwt_edge *hwt_find_node(struct hwt_thread *thread, uint32_t name);

/* Whether `name` can end now. It drops the regions that were left open inside that one. */
bool hwt_unwind_to(struct hwt_thread *thread, uint32_t name);

/* Gives a forked child the regions that were open, as places for its own. */
void hwt_inherit_frames(struct hwt_thread *thread, const struct hwt_thread *parent);

/* watch.c. The last two are for the innermost call, and the first comes after the calibration. */
void hwt_start_watching(struct hwt_thread *thread);
void hwt_watch_begin(struct hwt_thread *thread);
void hwt_watch_end(struct hwt_thread *thread);

/* calibrate.c: for the calling thread, before its first region; one thread at a time. */
void hwt_calibrate(struct hwt_thread *thread);

/* thread.c: the calling thread's recorder, or NULL if nothing is recorded. */
struct hwt_thread *hwt_thread_start(void);

/* Gives all of the thread's counts a status. */
void hwt_thread_mark(struct hwt_thread *thread, enum hwt_status status, const char *cause);

/* Marks the thread's counts, after a reading that failed or was doubtful. */
void hwt_thread_distrust(struct hwt_thread *thread);

#endif
