/* SPDX-License-Identifier: MIT */
/* Whether events fit on the counters at one time. */
#ifndef HWT_EVENT_ASSIGN_H
#define HWT_EVENT_ASSIGN_H

#include "event/event.h"

struct hwt_rules {
	uint64_t busy;
	bool by_linux; /* the kernel chooses the counters, and avoids errata in its own way */
};

/* Answers the requests, which may be for several PMUs, if they all fit at once. */
bool hwt_fit(const struct hwt_rules *rules, struct hwt_request **requests, size_t count);

/* For requests that do not fit: the error that names those that collide. Reorders them. */
int hwt_collision(const struct hwt_rules *rules, struct hwt_request **requests, size_t count);

/* The counters that the rules leave to a request. */
uint64_t hwt_request_counters(const struct hwt_rules *rules, const struct hwt_request *request);

#endif
