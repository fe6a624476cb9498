/* SPDX-License-Identifier: MIT */
/*
 * A series in a size that a page can hold. Each interval has a slot of its own until there are too
 * many. Then neighbours are joined; a slot keeps its lowest and highest value and any gap, so that
 * no peak and no hole is lost.
 */
#ifndef CLI_OUTPUT_TIMELINE_H
#define CLI_OUTPUT_TIMELINE_H

#include "output/display.h"

/* These limits are for all timelines of a page together. */
#define PAGE_SLOTS_MAX 2000000
#define PAGE_TRACKS_MAX 8192

struct slot {
	double seconds; /* for which there is a value; 0 if there is none */
	double area;	/* the level, summed over that time */
	double amount;
	float low, high;
	enum hwt_status status; /* the worst */
	const char *cause;
};

/* One count or metric of one place or task. */
struct track {
	char *name;
	char *unit;
	char *amount_unit; /* NULL for a metric */
	struct hwt_place place;
	struct hwt_task task;
	bool is_metric;
	uint64_t last_interval; /* an event that is named twice is drawn once */
	struct slot *slots;
	size_t slot_count; /* less than the timeline's steps if the last intervals lack the track */
};

/* The time that the tracks' slots of one index cover. */
struct timeline_step {
	uint64_t end_ns;
	bool late; /* one of its intervals is */
};

struct timeline {
	char *label; /* of the rank that it belongs to, or NULL */
	int rank;
	size_t slots_max;
	struct track **tracks;
	size_t track_count;
	void *track_tree;
	void *causes;
	uint64_t intervals;
	unsigned int halvings; /* a step holds 2 to this power of intervals */
	uint64_t start_ns;
	struct timeline_step *steps;
	size_t step_count;
};

/* It exits without memory. */
struct timeline *timeline_new(size_t slots_max);
void timeline_free(struct timeline *timeline);

/* Starts the next interval. */
void timeline_advance(struct timeline *timeline, const struct hwt_result *interval);

/* Adds figures to the interval in hand. */
int timeline_add(struct timeline *timeline, const struct hwt_figures *figures, uint64_t elapsed_ns);

/* What a result's page shows beside the result. */
struct page_extras {
	struct hwt_result *sum; /* over its places and tasks; or NULL */
	struct timeline **timelines;
	size_t timeline_count;
	bool too_many_tracks; /* so there are no timelines */
};

/* html.c */
int output_html(struct output *out, const struct hwt_result *result,
		const struct page_extras *extras);

#endif
