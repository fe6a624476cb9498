// SPDX-License-Identifier: MIT
/*
 * sim-random SEED L1D L2 LLC DTLB, each as SETS,WAYS,LINE: makes random loads and stores under the
 * simulator. Prints the loads' misses at each level, and then those in the plainest of models.
 */
/* build: standalone -O2 -static */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../include/hwtally/sim.h"

#define INLINE static inline __attribute__((always_inline))
#define SPACE (4 << 20) /* several times what any of the caches may hold */
#define ACCESSES 200000

enum {
	L1,
	L2,
	LLC,
	TLB,
	LEVELS
};

static struct cache {
	unsigned long sets, ways, line;
	struct way {
		uint64_t line, time;
	} * table;
	uint64_t load_misses;
} caches[LEVELS];

static _Alignas(4096) char memory[2 * SPACE + 4096];

static bool misses_line(struct cache *cache, uint64_t line)
{
	static uint64_t time;
	struct way *set = cache->table + line % cache->sets * cache->ways, *oldest = set;

	for (struct way *way = set; way < set + cache->ways; way++) {
		if (way->line == line) {
			way->time = ++time;
			return false;
		}
		if (way->time < oldest->time)
			oldest = way;
	}
	*oldest = (struct way){ line, ++time };
	return true;
}

static bool misses(struct cache *cache, uintptr_t address, size_t size, bool load)
{
	bool missed = false;

	for (uint64_t line = address / cache->line; line <= (address + size - 1) / cache->line;
	     line++)
		missed |= misses_line(cache, line);
	cache->load_misses += missed && load;
	return missed;
}

static void model(uintptr_t address, size_t size, bool load)
{
	misses(&caches[TLB], address, size, load);
	for (int level = L1; level <= LLC && misses(&caches[level], address, size, load);)
		level++;
}

#define TOUCH(type, at, load)                                       \
	do {                                                        \
		typedef type unaligned __attribute__((aligned(1))); \
		if (modelled)                                       \
			model((uintptr_t)(at), sizeof(type), load); \
		else if (load)                                      \
			(void)*(volatile unaligned *)(at);          \
		else                                                \
			*(volatile unaligned *)(at) = 0;            \
	} while (0)

/* It keeps its state in registers. The stores at the start leave nothing else in the caches. */
INLINE void work(uint64_t state, bool modelled)
{
	for (size_t i = 0; i < SPACE; i += 16)
		TOUCH(uint8_t, memory + SPACE + 4096 + i, false);
	for (int i = 0; i < ACCESSES; i++) {
		char *at;

		state = state * 6364136223846793005 + 1;
		at = memory + ((state >> 42) >> (state >> 38 & 15));
		if (state >> 36 & 1)
			TOUCH(uint64_t, at, true);
		else if (state >> 35 & 1)
			TOUCH(uint8_t, at, true);
		else
			TOUCH(uint32_t, at, false);
	}
}

static __attribute__((noinline)) void simulate(uint64_t seed, uint64_t *before, uint64_t *after)
{
	hwt_sim_request(HWT_SIM_READ, before, NULL);
	work(seed, false);
	hwt_sim_request(HWT_SIM_READ, after, NULL);
}

int main(int argc, char **argv)
{
	uint64_t before[HWT_SIM_COSTS] = { 0 }, after[HWT_SIM_COSTS] = { 0 }, seed;

	if (argc != 2 + LEVELS)
		return 2;
	seed = strtoull(argv[1], NULL, 0);
	for (int i = 0; i < LEVELS; i++) {
		struct cache *cache = &caches[i];

		if (sscanf(argv[2 + i], "%lu,%lu,%lu", &cache->sets, &cache->ways, &cache->line) !=
		    3)
			return 2;
		cache->table = calloc(cache->sets * cache->ways, sizeof(*cache->table));
	}
	/* After the first time the code is in the L1, and keeps out of the other levels. */
	simulate(seed, before, after);
	simulate(seed, before, after);
	hwt_sim_request(HWT_SIM_PAUSE, NULL, NULL);
	work(seed, true);
	for (int i = 0, cost = HWT_SIM_L1_LOAD_MISSES; i < LEVELS; i++, cost += 3)
		printf("%" PRIu64 "%c", after[cost] - before[cost], i == TLB ? '\n' : ' ');
	for (int i = 0; i < LEVELS; i++)
		printf("%" PRIu64 "%c", caches[i].load_misses, i == TLB ? '\n' : ' ');
	return 0;
}
