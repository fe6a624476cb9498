/* SPDX-License-Identifier: MIT */
/*
 * The memory that programs record their regions in, and that a collector reads.
 *
 * It is a few arrays, which are sparse until used. A writer claims a record with an atomic
 * addition and is then its only writer, so there is no lock that a killed process could hold.
 * Records are numbered from 1, and one that is still zero is skipped.
 */
#ifndef HWT_REGION_STORE_H
#define HWT_REGION_STORE_H

#include <limits.h>

#include <hwtally/finding.h>

#include "count/fast.h"

#define HWT_STORE_MAGIC 0x736e6f6967657268 /* "hregions" */
#define HWT_STORE_VERSION 1

#define HWT_DEPTH_MAX 1000
#define HWT_NAMES_MAX 16384
#define HWT_NAME_MAX 511
#define HWT_NODES_MAX (1 << 20)
#define HWT_THREADS_MAX (1 << 18)
#define HWT_NOTES_MAX 128
#define HWT_CAUSE_SIZE 32

/* Time is measured as the events are, and comes before them. */
#define HWT_TIME 0
#define HWT_COLUMNS_MAX (1 + HWT_GROUP_MAX)

#define hwt_load(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define hwt_publish(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

/* Signed, because a call can take less than the usual cost that is subtracted from it. */
struct hwt_sums {
	int64_t inclusive;
	int64_t exclusive;
};

/* One region at one place in one thread's tree. */
struct hwt_node {
	uint32_t name; /* written last */
	uint32_t thread;
	uint32_t parent; /* always a lower number; 0 at the top */
	uint32_t first_child;
	uint32_t sibling;
	uint32_t open; /* calls that have begun and not ended */
	uint64_t calls;
	uint64_t lost_ns;    /* for which the counters were off the PMU */
	uint32_t role;	     /* enum hwt_team_role, at its first call */
	uint16_t others_ran; /* other threads did, during a call that watch.c looked at */
	uint16_t unwatched;  /* it looks at no more of them */
	struct hwt_sums sums[];
};

struct hwt_thread_record {
	int32_t pid;
	int32_t tid;
	uint32_t status; /* enum hwt_status, for all its counts */
	char cause[HWT_CAUSE_SIZE];
};

struct hwt_note {
	uint32_t ready;
	uint32_t severity;
	char cause[HWT_CAUSE_SIZE];
	char message[1200];
	char fix[400];
};

struct hwt_store {
	uint64_t magic;
	uint32_t version;
	uint32_t refused; /* set by a library of another version; these three never move */
	uint32_t event_count;
	char events[8192];
	char catalog[PATH_MAX];
	/* From here on, the programs write. */
	uint32_t name_count;
	uint32_t node_count;
	uint32_t thread_count;
	uint32_t note_count;
	uint8_t rings[HWT_GROUP_MAX];
	int64_t pair_cost[HWT_COLUMNS_MAX];
	struct hwt_note notes[HWT_NOTES_MAX + 1];
	uint32_t name_slots[2 * HWT_NAMES_MAX];
	char names[HWT_NAMES_MAX + 1][HWT_NAME_MAX + 1];
	struct hwt_thread_record threads[HWT_THREADS_MAX + 1];
	char nodes[] __attribute__((aligned(64)));
};

/* Whole cache lines, because neighbours belong to different threads. */
static inline size_t hwt_node_size(size_t event_count)
{
	return (sizeof(struct hwt_node) + (1 + event_count) * sizeof(struct hwt_sums) + 63) & ~63UL;
}

static inline size_t hwt_store_size(size_t event_count)
{
	return sizeof(struct hwt_store) + (HWT_NODES_MAX + 1) * hwt_node_size(event_count);
}

static inline struct hwt_node *hwt_store_node(struct hwt_store *store, size_t event_count,
					      uint32_t number)
{
	return (struct hwt_node *)(store->nodes + number * hwt_node_size(event_count));
}

/* The cheapest clock there is. The collector finds its rate. */
HWT_INLINE uint64_t hwt_ticks(void)
{
#if defined(__x86_64__)
	return __builtin_ia32_rdtsc();
#else
	uint64_t ticks;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
#endif
}

/* Maps a collector's file. Returns NULL and sets errno, to EINVAL if it is not one. */
struct hwt_store *hwt_store_attach(const char *path);

/* What a process that cannot attach sends to the mailbox which is named after the store's path. */
struct hwt_absence {
	int32_t pid;
	int32_t error;
	char program[32];
};

void hwt_store_report_absence(const char *path, int error);

/* The number of a new record, or 0 once there are `limit`. */
uint32_t hwt_store_claim(uint32_t *count, uint32_t limit);

/* A name's number, or 0 if there are too many. *spare is the caller's own, and starts as 0. */
uint32_t hwt_store_name(struct hwt_store *store, const char *name, uint32_t *spare);

/* Leaves a finding for the collector, unless it is there already or its cause has many. */
void hwt_store_note(struct hwt_store *store, enum hwt_severity severity, const char *cause,
		    const char *fix, const char *format, ...) HWT_PRINTF(5, 6);
void hwt_store_finding(struct hwt_store *store, const struct hwt_finding *finding);

#endif
