/* SPDX-License-Identifier: MIT */
/*
 * A series thinned to a size that can be drawn. When its slots are full, neighbours are joined; a
 * slot keeps its lowest and highest value and any gap, so that no peak and no hole is lost.
 */
#ifndef CLI_OUTPUT_TIMELINE_H
#define CLI_OUTPUT_TIMELINE_H

#include "output/display.h"

#define TIMELINE_SLOTS 512

struct slot {
	double seconds; /* for which there is a value; 0 if there is none */
	double area;	/* the level, summed over that time */
	double amount;
	float low, high;
	enum hwt_status status; /* the worst */
	const char *cause;
};

/* One count or metric at one place. */
struct track {
	char *name;
	char *unit;
	struct hwt_place place;
	struct hwt_task task;
	bool is_metric;
	uint64_t last_interval; /* an event that is named twice is drawn once */
	struct slot slots[TIMELINE_SLOTS];
};

/* Zero it to start. */
struct timeline {
	struct track **tracks;
	size_t track_count;
	void *track_tree;
	void *causes;
	uint64_t intervals;
	unsigned int halvings; /* a slot holds 2 to this power of intervals */
	uint64_t start_ns;
	uint64_t ends_ns[TIMELINE_SLOTS];
	size_t used;
};

/* Starts the next interval, and adds its figures. */
int timeline_add(struct timeline *timeline, const struct hwt_result *interval);

/* Adds more figures to the interval in hand. */
int timeline_add_figures(struct timeline *timeline, const struct hwt_figures *figures,
			 uint64_t elapsed_ns);
void timeline_clear(struct timeline *timeline);

/* html.c: writes one page that needs no network. The timeline is empty, except for a series' sum.
 */
int output_html(struct output *out, const struct hwt_result *result,
		const struct timeline *timeline);

#endif
