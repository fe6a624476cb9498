// SPDX-License-Identifier: MIT
/* Why events do not fit: the few that collide, and what they compete for. */
#include <string.h>

#include "event/assign.h"

/* Drops every request without which the rest still do not fit. Returns how many are left. */
static size_t narrow(const struct hwt_rules *rules, struct hwt_request **requests, size_t count)
{
	size_t failing = 1;

	while (failing < count && hwt_fit(rules, requests, failing))
		failing++;
	for (size_t i = failing; i-- > 0;) {
		struct hwt_request *dropped = requests[i];
		size_t after = (failing - i - 1) * sizeof(struct hwt_request *);

		memmove(requests + i, requests + i + 1, after);
		if (!hwt_fit(rules, requests, failing - 1)) {
			failing--;
			continue;
		}
		memmove(requests + i + 1, requests + i, after);
		requests[i] = dropped;
	}
	return failing;
}

static char *describe(const struct hwt_rules *rules, struct hwt_request **requests, size_t count)
{
	struct hwt_rules idle = { .by_linux = rules->by_linux };
	char text[HWT_COUNTERS_TEXT_MAX];
	uint64_t counters = 0;
	size_t extras = 0;

	for (size_t i = 0; i < count; i++) {
		counters |= hwt_request_counters(&idle, requests[i]);
		extras += requests[i]->encoding->extra_register != 0;
	}
	hwt_counters_text(text, counters);
	if (!counters)
		return hwt_format("the TSX microcode update makes pmc3 unreliable");
	if (hwt_fit(&idle, requests, count))
		return hwt_format(
			"others are using %s",
			hwt_counters_text(
				text, counters & hwt_busy_counters(rules, requests[0]->encoding)));
	if (count > (size_t)__builtin_popcountll(counters))
		return hwt_format("only %s can take them", text);
	for (size_t i = 0; i < count; i++) {
		const struct hwt_encoding *encoding = requests[i]->encoding;
		const char *name = requests[i]->event->name;

		if (encoding->alone)
			return hwt_format("%s must be counted alone", name);
		if (encoding->paired)
			return hwt_format("%s takes two neighbouring counters", name);
		if (encoding->leaks && rules->by_linux)
			return hwt_format("beside %s, an erratum leaves half the counters", name);
	}
	if (extras == count)
		return hwt_format("they need different values in register %#x%s",
				  requests[0]->encoding->extra_register,
				  count > 2 ? " and its twin" : "");
	return hwt_format("they compete for %s", text);
}

int hwt_collision(const struct hwt_rules *rules, struct hwt_request **requests, size_t count)
{
	struct hwt_rules idle = { .by_linux = rules->by_linux };
	bool only_busy = hwt_fit(&idle, requests, count);
	char *names hwt_auto_free = NULL, *why hwt_auto_free = NULL;

	count = narrow(only_busy ? rules : &idle, requests, count);
	for (size_t i = 0; i < count; i++) {
		const char *separator = i + 1 == count ? " and " : ", ";

		hwt_append_string(&names, "%s%s", i ? separator : "", requests[i]->event->name);
	}
	why = describe(rules, requests, count);
	if (!names || !why)
		return hwt_no_memory();
	return hwt_fail(-ENOSPC, only_busy ? "counter-busy" : "counter-conflict",
			only_busy ? "`hwtally doctor` shows who holds the counters" :
				    "count them in separate runs, or let perf take turns",
			"%s cannot be counted%s: %s", names, count > 1 ? " together" : "", why);
}
