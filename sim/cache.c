// SPDX-License-Identifier: GPL-2.0-or-later
/* Caches and TLBs. Each replaces the least recently used line of a set, and allocates on a store.
 */
#include "sim.h"

#define INLINE static inline __attribute__((always_inline))

#define MISSES(level) (7U << HWT_SIM_##level##_FETCH_MISSES)
#define DATA_MISSES(level) (HWT_SIM_COST(level##_LOAD_MISSES) | HWT_SIM_COST(level##_STORE_MISSES))

struct cache caches[CACHES];

/* The costs that depend on each. Code and data compete for the outer levels. */
static const unsigned int served_costs[CACHES] = {
	[L1I] = HWT_SIM_COST(L1_FETCH_MISSES) | MISSES(L2) | MISSES(LLC),
	[L1D] = DATA_MISSES(L1) | MISSES(L2) | MISSES(LLC),
	[L2] = MISSES(L2) | MISSES(LLC),
	[LLC] = MISSES(LLC),
	[ITLB] = HWT_SIM_COST(TLB_FETCH_MISSES),
	[DTLB] = DATA_MISSES(TLB),
};

/* No address that leads to a slot is in the line of its neighbour. */
static void clear_slot(struct cache *cache, UWord slot)
{
	cache->newest[slot] = (slot ^ 1) << cache->shift;
}

static void make_cache(struct cache *cache, struct geometry geometry)
{
	size_t size = VG_PGROUNDUP(geometry.sets * geometry.ways * sizeof(*cache->tags));

	cache->simulated = true;
	cache->sets = geometry.sets;
	cache->ways = geometry.ways;
	cache->line = geometry.line ?: 64;
	cache->shift = __builtin_ctzl(cache->line);
	for (cache->slots = 2; cache->slots < VG_MIN(cache->sets, MAX_SLOTS);)
		cache->slots *= 2;
	for (UWord slot = 0; slot < cache->slots; slot++)
		clear_slot(cache, slot);
	if (size && !(cache->tags = VG_(am_shadow_alloc)(size)))
		VG_(out_of_memory_NORETURN)("a simulated cache", size);
}

void cache_init(void)
{
	for (int i = 0; i < CACHES; i++)
		if (wanted(served_costs[i]))
			make_cache(&caches[i], options.caches[i]);
}

INLINE UWord *set_of(const struct cache *cache, UWord line)
{
	UWord mask = cache->sets - 1;

	return cache->tags +
	       (LIKELY(!(cache->sets & mask)) ? line & mask : line % cache->sets) * cache->ways;
}

/* Puts the line first in its set. */
INLINE bool misses_line(struct cache *cache, UWord line, bool first_level)
{
	UWord *way = set_of(cache, line), *end = way + cache->ways, tag = line + 1, moved = tag;

	if (first_level) {
		if (UNLIKELY(cache->slots != cache->sets))
			clear_slot(cache, (*way - 1) & (cache->slots - 1));
		cache->newest[line & (cache->slots - 1)] = line << cache->shift;
	}
	do {
		UWord found = *way;

		*way = moved;
		if (found == tag)
			return false;
		moved = found;
	} while (++way < end);
	return true;
}

static __attribute__((noinline)) bool misses_lines(struct cache *cache, UWord line, UWord last,
						   bool first_level)
{
	bool missed = false;

	for (; line <= last; line++)
		missed |= misses_line(cache, line, first_level);
	return missed;
}

INLINE bool misses(struct cache *cache, Addr address, UWord size, bool first_level)
{
	UWord line = address >> cache->shift, last = (address + size - 1) >> cache->shift;

	if (UNLIKELY(!cache->ways))
		return true;
	if (UNLIKELY(line != last))
		return misses_lines(cache, line, last, first_level);
	return misses_line(cache, line, first_level);
}

static __attribute__((noinline)) void miss_l1(Addr address, UWord size, const struct place *place,
					      enum access access)
{
	charge(place, HWT_SIM_L1_FETCH_MISSES + access);
	if (!caches[L2].simulated || !misses(&caches[L2], address, size, false))
		return;
	charge(place, HWT_SIM_L2_FETCH_MISSES + access);
	if (caches[LLC].simulated && misses(&caches[LLC], address, size, false))
		charge(place, HWT_SIM_LLC_FETCH_MISSES + access);
}

INLINE void use_caches(Addr address, UWord size, const struct place *place, enum access access)
{
	if (!paused && misses(&caches[access == FETCH ? L1I : L1D], address, size, true))
		miss_l1(address, size, place, access);
}

INLINE void use_tlb(Addr address, UWord size, const struct place *place, enum access access)
{
	if (!paused && misses(&caches[access == FETCH ? ITLB : DTLB], address, size, true))
		charge(place, HWT_SIM_TLB_FETCH_MISSES + access);
}

/*
 * Generated code sets up a call's arguments even when it skips the call, so there is a function for
 * each case, and outside profiles one that does not look at `place`.
 */
#define DEFINE_ACCESS(name, use, access)                                           \
	static void name(Addr address, UWord size, const struct place *place)      \
	{                                                                          \
		use(address, size, NULL, access);                                  \
	}                                                                          \
	static void name##_at(Addr address, UWord size, const struct place *place) \
	{                                                                          \
		use(address, size, place, access);                                 \
	}

DEFINE_ACCESS(fetch, use_caches, FETCH)
DEFINE_ACCESS(load, use_caches, LOAD)
DEFINE_ACCESS(store, use_caches, STORE)
DEFINE_ACCESS(translate_fetch, use_tlb, FETCH)
DEFINE_ACCESS(translate_load, use_tlb, LOAD)
DEFINE_ACCESS(translate_store, use_tlb, STORE)

access_function *cache_function(const struct cache *first, enum access access, bool has_place)
{
	static access_function *const functions[][3][2] = {
		{ { fetch, fetch_at }, { load, load_at }, { store, store_at } },
		{ { translate_fetch, translate_fetch_at },
		  { translate_load, translate_load_at },
		  { translate_store, translate_store_at } },
	};

	return functions[first >= &caches[ITLB]][access][has_place];
}

/* For a load or store that happens only on a condition, so that no stretch can count it. */
void cache_count_and_access(Addr address, UWord size, const struct place *place, UWord access)
{
	charge(place, access == LOAD ? HWT_SIM_LOADS : HWT_SIM_STORES);
	if (caches[L1D].simulated)
		use_caches(address, size, place, access);
	if (caches[DTLB].simulated)
		use_tlb(address, size, place, access);
}
