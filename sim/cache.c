// SPDX-License-Identifier: GPL-2.0-or-later
/* Caches and TLBs. Each replaces the least recently used line of a set, and allocates on a store.
 */
#include "sim.h"

#define INLINE static inline __attribute__((always_inline))

#define MISSES(level) (7U << HWT_SIM_##level##_FETCH_MISSES)
#define DATA_MISSES(level) (HWT_SIM_COST(level##_LOAD_MISSES) | HWT_SIM_COST(level##_STORE_MISSES))

#define MAX_SLOTS 1024
#define UNUSED 1 /* no line starts here */
#define CHAINS (1 << 14)

struct cache caches[CACHES];

/* These are static, since code reaches a low address with fewer instructions. */
static struct slot slots[CACHES][MAX_SLOTS];
static struct way *chains[CACHES][CHAINS];

/* The costs that depend on each. Code and data compete for the outer levels. */
static const unsigned int served_costs[CACHES] = {
	[L1I] = HWT_SIM_COST(L1_FETCH_MISSES) | MISSES(L2) | MISSES(LLC),
	[L1D] = DATA_MISSES(L1) | MISSES(L2) | MISSES(LLC),
	[L2] = MISSES(L2) | MISSES(LLC),
	[LLC] = MISSES(LLC),
	[ITLB] = HWT_SIM_COST(TLB_FETCH_MISSES),
	[DTLB] = DATA_MISSES(TLB),
};

static void *allocate(size_t size)
{
	SysRes memory = VG_(am_mmap_anon_float_valgrind)(VG_PGROUNDUP(size + 1));

	if (sr_isError(memory)) {
		VG_(fmsg)("there is not enough memory for the simulated caches\n");
		VG_(exit)(1);
	}
	return (void *)sr_Res(memory);
}

/* No address that leads to a slot is in the line of its neighbour. */
static void clear_slot(struct cache *cache, UWord slot)
{
	cache->newest[slot].head.start = (slot ^ 1) << cache->shift;
}

INLINE void make_newest(struct way *ring, struct way *way)
{
	struct way *newest = ring->older;

	way->older = newest;
	way->newer = ring;
	newest->newer = way;
	ring->older = way;
}

static void make_first_level(struct cache *cache, enum cache_name name)
{
	struct way *way = allocate(cache->sets * cache->ways * sizeof(*way));

	cache->chains = chains[name];
	cache->newest = slots[name];
	for (cache->slots = 2; cache->slots < VG_MIN(cache->sets, MAX_SLOTS);)
		cache->slots *= 2;
	for (UWord slot = 0; slot < cache->slots; slot++)
		clear_slot(cache, slot);
	cache->rings = cache->slots == cache->sets ? cache->newest :
						     allocate(cache->sets * sizeof(struct slot));
	for (UWord set = 0; set < cache->sets; set++) {
		struct way *ring = &cache->rings[set].head;

		ring->older = ring->newer = ring;
		for (UWord i = 0; i < cache->ways; i++, way++) {
			way->start = UNUSED;
			make_newest(ring, way);
		}
	}
	cache->slot_mask = (cache->slots - 1) * sizeof(struct slot);
}

static void make_cache(enum cache_name name)
{
	const struct geometry *geometry = &options.caches[name];
	struct cache *cache = &caches[name];

	cache->simulated = true;
	cache->sets = geometry->sets;
	cache->ways = geometry->ways;
	cache->line = geometry->line ?: USUAL_LINE;
	cache->shift = __builtin_ctzl(cache->line);
	if (name == L2 || name == LLC)
		cache->tags = allocate(cache->sets * cache->ways * sizeof(*cache->tags));
	else
		make_first_level(cache, name);
}

void cache_init(void)
{
	for (int name = 0; name < CACHES; name++)
		if (wanted(served_costs[name]))
			make_cache(name);
}

INLINE UWord set_of(const struct cache *cache, UWord line)
{
	UWord mask = cache->sets - 1;

	return UNLIKELY(cache->sets & mask) ? line % cache->sets : line & mask;
}

INLINE bool misses_outer_line(struct cache *cache, UWord line)
{
	UWord *way = cache->tags + set_of(cache, line) * cache->ways, *end = way + cache->ways;
	UWord tag = line + 1, moved = tag;

	for (; way < end; way++) {
		UWord found = *way;

		*way = moved;
		if (found == tag)
			return false;
		moved = found;
	}
	return true;
}

INLINE struct way **link_to(struct way **table, Addr start, UWord shift)
{
	struct way **link = &table[(start >> shift) % CHAINS];

	while (*link && UNLIKELY((*link)->start != start))
		link = &(*link)->chain;
	return link;
}

INLINE bool misses_ring(struct way *ring, struct way **table, Addr start, UWord shift)
{
	struct way *way = *link_to(table, start, shift), *older, *newer;
	bool missed = !way;

	if (missed) {
		struct way **first = &table[(start >> shift) % CHAINS];

		way = ring->newer;
		if (LIKELY(way->start != UNUSED))
			*link_to(table, way->start, shift) = way->chain;
		way->start = start;
		way->chain = *first;
		*first = way;
	}
	older = way->older;
	newer = way->newer;
	older->newer = newer;
	newer->older = older;
	make_newest(ring, way);
	return missed;
}

INLINE bool misses_first_line(struct cache *cache, UWord line)
{
	struct way *ring = &cache->rings[set_of(cache, line)].head;

	clear_slot(cache, ring->older->start >> cache->shift & (cache->slots - 1));
	cache->newest[line & (cache->slots - 1)].head.start = line << cache->shift;
	return misses_ring(ring, cache->chains, line << cache->shift, cache->shift);
}

static __attribute__((noinline)) bool misses(struct cache *cache, Addr address, UWord size)
{
	UWord last = (address + size - 1) >> cache->shift;
	bool missed = false;

	if (!cache->ways)
		return true;
	for (UWord line = address >> cache->shift; line <= last; line++)
		missed |= cache->rings ? misses_first_line(cache, line) :
					 misses_outer_line(cache, line);
	return missed;
}

static __attribute__((noinline)) void miss_l2(Addr address, UWord size, const struct place *place,
					      enum access access)
{
	charge(place, HWT_SIM_L2_FETCH_MISSES + access);
	if (caches[LLC].simulated && misses(&caches[LLC], address, size))
		charge(place, HWT_SIM_LLC_FETCH_MISSES + access);
}

static __attribute__((noinline)) void use_caches(Addr address, UWord size,
						 const struct place *place, enum access access)
{
	if (paused || !misses(&caches[access == FETCH ? L1I : L1D], address, size))
		return;
	charge(place, HWT_SIM_L1_FETCH_MISSES + access);
	if (caches[L2].simulated && misses(&caches[L2], address, size))
		miss_l2(address, size, place, access);
}

static void use_tlb(Addr address, UWord size, const struct place *place, enum access access)
{
	if (!paused && misses(&caches[access == FETCH ? ITLB : DTLB], address, size))
		charge(place, HWT_SIM_TLB_FETCH_MISSES + access);
}

/*
 * Most calls come here, so this is use_caches() again for the usual case: one line of the usual
 * size, a slot for each set, and no profile.
 */
INLINE void use_usual_caches(Addr address, UWord size, enum access access)
{
	enum cache_name name = access == FETCH ? L1I : L1D;
	struct way *ring = (void *)((char *)slots[name] + (address & caches[name].slot_mask));
	Addr start = address & -USUAL_LINE;

	if (UNLIKELY(address % USUAL_LINE > USUAL_LINE - size || paused)) {
		use_caches(address, size, NULL, access);
		return;
	}
	ring->start = start;
	if (!misses_ring(ring, chains[name], start, __builtin_ctz(USUAL_LINE)))
		return;
	recent_costs[HWT_SIM_L1_FETCH_MISSES + access]++;
	if (caches[L2].simulated && misses_outer_line(&caches[L2], address >> caches[L2].shift))
		miss_l2(address, size, NULL, access);
}

#define DEFINE_GENERAL(name, use, access)                                     \
	static void name(Addr address, UWord size, const struct place *place) \
	{                                                                     \
		use(address, size, options.profile ? place : NULL, access);   \
	}

DEFINE_GENERAL(fetch, use_caches, FETCH)
DEFINE_GENERAL(load, use_caches, LOAD)
DEFINE_GENERAL(store, use_caches, STORE)
DEFINE_GENERAL(translate_fetch, use_tlb, FETCH)
DEFINE_GENERAL(translate_load, use_tlb, LOAD)
DEFINE_GENERAL(translate_store, use_tlb, STORE)

access_function *cache_function(enum cache_name first, enum access access)
{
	static access_function *const functions[][3] = {
		{ fetch, load, store },
		{ translate_fetch, translate_load, translate_store },
	};

	return functions[first == ITLB || first == DTLB][access];
}

#define EACH_SIZE(X, access) \
	X(access, 1) X(access, 2) X(access, 4) X(access, 8) X(access, 16) X(access, 32)
#define EACH_USUAL_CASE(X) X(FETCH, 1) EACH_SIZE(X, LOAD) EACH_SIZE(X, STORE)

#define DEFINE_SHORT(access, size)                       \
	static void access##_##size(Addr address)        \
	{                                                \
		use_usual_caches(address, size, access); \
	}
#define LIST_SHORT(access, size) { access##_##size, access, size },

EACH_USUAL_CASE(DEFINE_SHORT)

short_access_function *cache_short_function(enum cache_name first, enum access access, UWord size)
{
	static const struct {
		short_access_function *function;
		uint8_t access, size;
	} cases[] = { EACH_USUAL_CASE(LIST_SHORT) };
	const struct cache *cache = &caches[first];

	if (options.profile || first == ITLB || first == DTLB || cache->line != USUAL_LINE ||
	    cache->slots != cache->sets || (caches[L2].simulated && caches[L2].line < USUAL_LINE))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (cases[i].access == access && cases[i].size == size)
			return cases[i].function;
	return NULL;
}

void cache_fetch(Addr address)
{
	if (caches[L1I].ways)
		use_caches(address, 1, NULL, FETCH);
	if (caches[ITLB].ways)
		use_tlb(address, 1, NULL, FETCH);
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
