/* SPDX-License-Identifier: MIT */
/* The arithmetic from channels' readings to one value with its status. */
#ifndef HWT_COUNT_TALLY_H
#define HWT_COUNT_TALLY_H

#include "count/backend.h"
#include "os/ring_times.h"

/* One event's channels in one place, over one stretch of time. Zero it to begin. */
struct hwt_tally {
	unsigned int channels;
	unsigned int offline; /* channels whose CPU was, for the whole time */
	unsigned int quiet;   /* channels that need no row for this stretch */
	unsigned int unseen;  /* channels for time in which tasks had no counter */
	size_t timed;	      /* channels that were enabled for any time */
	unsigned int rings;
	int counter;
	uint64_t raw;
	uint64_t scaled;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint64_t unseen_ns;	/* the enabled time of the channels that never ran */
	unsigned int rare_ring; /* see hwt_rare_ring() */
	enum hwt_status status;
	const char *cause;
	enum hwt_status zero_status; /* what a channel's doubtful zero is worth, with its cause */
	const char *zero_cause;
};

void hwt_tally_add(struct hwt_tally *tally, const struct hwt_channel *channel,
		   const struct hwt_reading *before, const struct hwt_reading *after);

/*
 * The ring in which the target spent too little of this stretch for a count of that ring alone to
 * be scaled, or 0. The times are since the start, and NULL `before` is the start.
 */
unsigned int hwt_rare_ring(const struct hwt_ring_times *before, const struct hwt_ring_times *after);

/* With `alike`, the channels that ran may stand in for those that did not, as threads can. */
struct hwt_value hwt_tally_value(const struct hwt_tally *tally, bool alike);

#endif
