/* SPDX-License-Identifier: MIT */
/* Whether events fit on the counters at one time. */
#ifndef HWT_EVENT_ASSIGN_H
#define HWT_EVENT_ASSIGN_H

#include "event/event.h"
#include "machine/parts.h"

struct hwt_rules {
	uint64_t busy; /* the counters that are taken on every PMU */
	struct {
		const struct hwt_core_type *type;
		uint64_t busy;
	} cores[HWT_MAX_CORE_TYPES]; /* and those that are taken on one core type */
	bool by_linux; /* the kernel chooses the counters, and avoids errata in its own way */
};

/* Gives counters to the requests, which may be for several PMUs, if they all fit at once. */
bool hwt_fit(const struct hwt_rules *rules, struct hwt_request **requests, size_t count);

/* For requests that do not fit: the error that names those that collide. Reorders them. */
int hwt_collision(const struct hwt_rules *rules, struct hwt_request **requests, size_t count);

/*
 * The one planner of passes. It gives each request a pass and a counter, and returns the number of
 * passes. With `sharing`, groups share a pass only if they fit by those stricter rules, and a group
 * that fits nowhere gets a pass of its own instead of being an error.
 */
int hwt_pack(const struct hwt_rules *rules, const struct hwt_rules *sharing,
	     struct hwt_request *requests, size_t count);

/* The counters that are taken on an encoding's PMU. */
uint64_t hwt_busy_counters(const struct hwt_rules *rules, const struct hwt_encoding *encoding);

/* The counters that the rules leave to a request. */
uint64_t hwt_request_counters(const struct hwt_rules *rules, const struct hwt_request *request);

#endif
