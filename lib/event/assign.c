// SPDX-License-Identifier: MIT
/* Events to counters, as a bipartite matching with a few side conditions. */
#include <stdlib.h>
#include <string.h>

#include "event/assign.h"

#define COUNTERS 64
#define NOBODY (-1)
#define TSX_COUNTER 3

/* The requests that compete for one PMU's counters. */
struct matching {
	struct hwt_request *requests[COUNTERS];
	uint64_t allowed[COUNTERS];
	int counter[COUNTERS];
	int count;
	/* Linux fills the general counters from 0 and never asks who uses them, so keep away. */
	bool from_top;
	uint64_t last_resort; /* these general counters are filled after the others */
};

uint64_t hwt_busy_counters(const struct hwt_rules *rules, const struct hwt_encoding *encoding)
{
	for (size_t i = 0; i < HWT_MAX_CORE_TYPES && rules->cores[i].type; i++)
		if (rules->cores[i].type == encoding->core_type)
			return rules->busy | rules->cores[i].busy;
	return rules->busy;
}

uint64_t hwt_request_counters(const struct hwt_rules *rules, const struct hwt_request *request)
{
	const struct hwt_encoding *encoding = request->encoding;
	const struct hwt_core_type *type = encoding->core_type;
	uint64_t counters = encoding->counters;

	/* The kernel sees only the code, so a fixed counter's event may go to a general one. */
	if (type && rules->by_linux && !(counters & HWT_GENERAL_COUNTERS) &&
	    encoding->config & 0xff)
		counters |= type->general;
	/* With this microcode, transactions corrupt the counter; only the kernel can stop them. */
	if (type && !rules->by_linux && type->features & HWT_PMU_TSX_ERRATUM)
		counters &= ~HWT_BIT(TSX_COUNTER);
	if (request->event->counter != HWT_ANY_COUNTER)
		counters &= HWT_BIT(request->event->counter);
	return counters & ~hwt_busy_counters(rules, encoding);
}

/* Finds a request for a free counter, moving others along if that is what it takes. */
static void fill_counter(struct matching *matching, int free_counter)
{
	int queue[COUNTERS], length = 1, wanted_by[COUNTERS], holder[COUNTERS];
	uint64_t seen = 0;

	queue[0] = free_counter;
	for (int head = 0; head < length; head++) {
		for (int i = 0; i < matching->count; i++) {
			int counter = queue[head];

			if (seen & HWT_BIT(i) || !(matching->allowed[i] & HWT_BIT(counter)))
				continue;
			seen |= HWT_BIT(i);
			wanted_by[i] = counter;
			if (matching->counter[i] != NOBODY) {
				holder[matching->counter[i]] = i;
				queue[length++] = matching->counter[i];
				continue;
			}
			matching->counter[i] = counter;
			while (counter != free_counter) {
				int moved = holder[counter];

				counter = matching->counter[moved] = wanted_by[moved];
			}
			return;
		}
	}
}

static void fill_general(struct matching *matching, uint64_t counters)
{
	for (counters &= HWT_GENERAL_COUNTERS; counters;) {
		int next = matching->from_top ? 63 - __builtin_clzll(counters) :
						__builtin_ctzll(counters);

		fill_counter(matching, next);
		counters &= ~HWT_BIT(next);
	}
}

/* Fixed counters are filled first, so the fewest possible general ones are used. */
static bool match(struct matching *matching, uint64_t taken)
{
	uint64_t wanted = 0;

	for (int i = 0; i < matching->count; i++) {
		matching->counter[i] = NOBODY;
		wanted |= matching->allowed[i] & ~taken;
	}
	hwt_for_each_bit(fixed, wanted >> HWT_FIXED(0))
		fill_counter(matching, HWT_FIXED(fixed));
	fill_general(matching, wanted & ~matching->last_resort);
	fill_general(matching, wanted & matching->last_resort);
	for (int i = 0; i < matching->count; i++)
		if (matching->counter[i] == NOBODY)
			return false;
	return true;
}

/* A matching gives an event one counter, so for those that take two, try each place. */
static bool match_with_pairs(struct matching *matching, uint64_t busy)
{
	uint64_t allowed[COUNTERS], places = 0, subset = 0;
	int pairs = 0;

	memcpy(allowed, matching->allowed, sizeof(allowed));
	for (int i = 0; i < matching->count; i++) {
		if (matching->requests[i]->encoding->paired) {
			places |= allowed[i] & ~(busy >> 1);
			pairs++;
		}
	}
	do {
		uint64_t chosen = matching->from_top ? places & ~subset : subset;

		for (int i = 0; i < matching->count; i++)
			matching->allowed[i] =
				allowed[i] &
				(matching->requests[i]->encoding->paired ? chosen : ~chosen);
		if (__builtin_popcountll(chosen) == pairs && match(matching, chosen << 1))
			return true;
		subset = (subset - places) & places; /* the next one */
	} while (subset);
	return false;
}

static void keep_alone(struct matching *matching)
{
	for (int i = 0; i < matching->count; i++) {
		if (!matching->requests[i]->encoding->alone)
			continue;
		for (int j = 0; j < matching->count; j++)
			if (j != i)
				matching->allowed[j] &= ~HWT_GENERAL_COUNTERS;
	}
}

/* While an event leaks, Linux gives each thread half the general counters. */
static bool spares_sibling(const struct matching *matching)
{
	const struct hwt_core_type *type = NULL;
	int used = 0;

	for (int i = 0; i < matching->count; i++) {
		if (matching->requests[i]->encoding->leaks)
			type = matching->requests[i]->encoding->core_type;
		used += matching->counter[i] < HWT_FIXED(0);
	}
	return !type || used <= __builtin_popcountll(type->general) / 2;
}

/* The first request before `index` that has this extra register, or NULL. */
static const struct hwt_request *extra_user(const struct matching *matching, int index,
					    uint32_t address)
{
	for (int i = 0; i < index; i++)
		if (matching->requests[i]->extra_register == address)
			return matching->requests[i];
	return NULL;
}

/* Events with one value share a register. Another value needs the twin, with the twin's code. */
static bool place_extra(const struct matching *matching, int index)
{
	struct hwt_request *request = matching->requests[index];
	const struct hwt_encoding *encoding = request->encoding;
	const struct hwt_request *own = extra_user(matching, index, encoding->extra_register),
				 *other;
	const struct hwt_extra *extra =
		encoding->core_type ? hwt_extra_find(encoding->core_type, encoding->config) : NULL;
	bool first;

	if (own && own->encoding->config1 == encoding->config1)
		return true;
	if (!extra || !extra->twin_address)
		return !own;
	first = encoding->extra_register == extra->address;
	other = extra_user(matching, index, first ? extra->twin_address : extra->address);
	if (other ? other->encoding->config1 != encoding->config1 : !own)
		return !own;
	request->extra_register = first ? extra->twin_address : extra->address;
	request->selector =
		(encoding->selector & ~0xffffULL) | (first ? extra->twin_code : extra->code);
	return true;
}

static bool solve(const struct hwt_rules *rules, struct matching *matching)
{
	for (int i = 0; i < matching->count; i++) {
		matching->allowed[i] = hwt_request_counters(rules, matching->requests[i]);
		if (matching->requests[i]->extra_register && !place_extra(matching, i))
			return false;
	}
	keep_alone(matching);
	if (!match_with_pairs(matching,
			      hwt_busy_counters(rules, matching->requests[0]->encoding)) ||
	    (rules->by_linux && !spares_sibling(matching)))
		return false;
	for (int i = 0; i < matching->count; i++)
		matching->requests[i]->counter = matching->counter[i];
	return true;
}

static bool same_pmu(const struct hwt_encoding *a, const struct hwt_encoding *b)
{
	return a->counters && b->counters && a->core_type == b->core_type &&
	       hwt_same(a->pmu, b->pmu);
}

/*
 * Counters from 8 on have registers only where the PMU reports version 6. With SMT off, Broadwell's
 * counters from 4 on can stay 0 for events of user mode alone.
 */
static uint64_t last_resort(const struct hwt_core_type *type)
{
	return type && hwt_same(type->design, "broadwell") ? ~0xfULL : ~0xffULL;
}

/* Matches the requests that compete with the first. Each that fits gets a counter. */
static bool fit_pmu(const struct hwt_rules *rules, struct hwt_request **requests, size_t count)
{
	const struct hwt_encoding *first = requests[0]->encoding;
	struct matching matching = { .from_top = !rules->by_linux,
				     .last_resort = last_resort(first->core_type) };
	bool every_box = false;

	hwt_for_each(request, requests, count)
		every_box |= same_pmu(first, request->encoding) && request->encoding->box < 0;
	for (size_t i = 0; i < count; i++) {
		const struct hwt_encoding *encoding = requests[i]->encoding;

		if (!same_pmu(first, encoding) || (!every_box && encoding->box != first->box))
			continue;
		if (matching.count == COUNTERS)
			return false;
		matching.requests[matching.count++] = requests[i];
	}
	return solve(rules, &matching);
}

bool hwt_fit(const struct hwt_rules *rules, struct hwt_request **requests, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		requests[i]->counter = HWT_ANY_COUNTER;
		requests[i]->selector = requests[i]->encoding->selector;
		requests[i]->extra_register = requests[i]->encoding->extra_register;
	}
	for (size_t i = 0; i < count; i++)
		if (requests[i]->encoding->counters && requests[i]->counter == HWT_ANY_COUNTER &&
		    !fit_pmu(rules, requests + i, count - i))
			return false;
	return true;
}

int hwt_assign(struct hwt_request *requests, size_t count, uint64_t busy)
{
	struct hwt_request **all hwt_auto_free = calloc(count + 1, sizeof(struct hwt_request *));
	struct hwt_rules rules = { .busy = busy };

	if (!all)
		return hwt_no_memory();
	for (size_t i = 0; i < count; i++) {
		all[i] = &requests[i];
		requests[i].pass = 0;
	}
	return hwt_fit(&rules, all, count) ? 0 : hwt_collision(&rules, all, count);
}
