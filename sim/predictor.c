// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The branch predictor, a small one of the TAGE family. Tagged tables hold predictions for ever
 * longer histories of branches. The longest history that matches decides, and a wrong prediction
 * takes an entry for a longer one. Returns have a stack. Direct jumps and calls are never missed.
 */
#include "sim.h"

#define BASE_BITS 14
#define TABLE_BITS 12
#define TARGET_BITS 12
#define STEADY 255 /* a branch with such a streak is left out of the history and the tables */
#define RETURN_STACK 32
#define HISTORY_PER_TARGET 4 /* the bits that an indirect branch adds */

static const unsigned int direction_lengths[] = { 8, 20, 40, 64 };
static const unsigned int target_lengths[] = { 0, 12, 40 };

#define DIRECTION_TABLES ((int)ARRAY_SIZE(direction_lengths))
#define TARGET_TABLES ((int)ARRAY_SIZE(target_lengths))

/* A counter from -2 to 1, or from -4 to 3 in the tagged tables, says "taken" from 0 on. */
static struct base {
	int8_t counter;
	uint8_t streak; /* how often in a row the counter was right */
} base[1 << BASE_BITS];

static struct direction {
	uint16_t tag;
	int8_t counter;
	bool useful;
} directions[DIRECTION_TABLES][1 << TABLE_BITS];

static struct target {
	Addr address;
	uint16_t tag;
	bool confirmed;
} targets[TARGET_TABLES][1 << TARGET_BITS];

static uint64_t history;
static Addr returns[RETURN_STACK];
static unsigned int return_depth;

/* The top bits are the index, and tag_of() takes some below them. */
static uint64_t hash(Addr address, unsigned int length)
{
	uint64_t recent = length ? history & ~0ULL >> (64 - length) : 0;

	return (address * GOLDEN_RATIO ^ recent ^ recent >> 32) * GOLDEN_RATIO;
}

static uint16_t tag_of(uint64_t hash)
{
	return (uint16_t)(hash >> 32) | 1; /* an entry that was never used has 0 */
}

static void train(int8_t *counter, bool taken, int limit)
{
	*counter += (taken & (*counter < limit - 1)) - (!taken & (*counter > -limit));
}

static __attribute__((noinline)) void
predict_by_history(Addr address, bool taken, const struct place *place, struct base *simple)
{
	bool right = (simple->counter >= 0) == taken;
	struct direction *entries[DIRECTION_TABLES];
	uint16_t tags[DIRECTION_TABLES];
	int table = DIRECTION_TABLES;

	simple->streak = right ? simple->streak + 1 : 0;
	train(&simple->counter, taken, 2);
#pragma GCC unroll 4
	while (table--) {
		uint64_t key = hash(address, direction_lengths[table]);

		entries[table] = &directions[table][key >> (64 - TABLE_BITS)];
		tags[table] = tag_of(key);
		if (entries[table]->tag == tags[table])
			break;
	}
	history = history << 1 | taken;
	if (table >= 0) {
		right = (entries[table]->counter >= 0) == taken;
		entries[table]->useful = right;
		train(&entries[table]->counter, taken, 4);
	}
	if (right)
		return;
	charge(place, HWT_SIM_BRANCH_MISSES);
	while (++table < DIRECTION_TABLES && entries[table]->useful)
		entries[table]->useful = false;
	if (table < DIRECTION_TABLES)
		*entries[table] = (struct direction){ tags[table], taken ? 0 : -1, false };
}

void predict_direction(Addr address, UWord taken, const struct place *place)
{
	struct base *simple = &base[address * GOLDEN_RATIO >> (64 - BASE_BITS)];

	if (!paused && (simple->streak < STEADY || (simple->counter >= 0) != taken))
		predict_by_history(address, taken, place, simple);
}

void predict_target(Addr address, Addr target, const struct place *place)
{
	struct target *entries[TARGET_TABLES];
	uint16_t tags[TARGET_TABLES];
	int table = TARGET_TABLES;

	if (paused)
		return;
	while (table--) {
		uint64_t key = hash(address, target_lengths[table]);

		entries[table] = &targets[table][key >> (64 - TARGET_BITS)];
		tags[table] = tag_of(key);
		if (entries[table]->tag == tags[table])
			break;
	}
	history =
		history << HISTORY_PER_TARGET | target * GOLDEN_RATIO >> (64 - HISTORY_PER_TARGET);
	if (table >= 0 && entries[table]->address == target) {
		entries[table]->confirmed = true;
		return;
	}
	charge(place, HWT_SIM_BRANCH_MISSES);
	if (table >= 0) {
		if (!entries[table]->confirmed)
			entries[table]->address = target;
		entries[table]->confirmed = false;
	}
	if (++table < TARGET_TABLES)
		*entries[table] = (struct target){ target, tags[table], false };
}

/* The stack follows calls in a pause too, or the returns after it would all be missed. */
void predictor_push(Addr return_address)
{
	returns[return_depth++ % RETURN_STACK] = return_address;
}

Addr predictor_pop(void)
{
	return returns[--return_depth % RETURN_STACK];
}

void predict_return(Addr target, const struct place *place)
{
	if (predictor_pop() != target)
		charge(place, HWT_SIM_BRANCH_MISSES);
}
