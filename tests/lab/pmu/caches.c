/* The data caches and the branch predictor. */
#include "lab.h"

#define LINE_BITS 6

static void cache_init(struct cache *cache, struct geometry geometry)
{
	cache->ways = geometry.ways;
	cache->sets = (geometry.bytes >> LINE_BITS) / geometry.ways;
	cache->lines = g_new0(uint32_t, cache->sets * cache->ways);
	assert(is_power_of_2(cache->sets));
}

/* A set holds its lines' numbers plus one, so that 0 is an empty way, with the last used first. */
static inline uint32_t *set_of(const struct cache *cache, uint32_t line)
{
	return cache->lines + (line & (cache->sets - 1)) * cache->ways;
}

/* Returns whether the line was there. If not, it replaces the least recently used. */
static inline bool cache_touch(struct cache *cache, uint32_t line)
{
	uint32_t *set = set_of(cache, line), moved = line + 1;

	for (unsigned int way = 0; way < cache->ways; way++) {
		uint32_t was = set[way];

		set[way] = moved;
		if (was == line + 1)
			return true;
		moved = was;
	}
	return false;
}

static void cache_evict(struct cache *cache, uint32_t line)
{
	uint32_t *set = set_of(cache, line);

	for (unsigned int way = 0; way < cache->ways; way++) {
		if (set[way] != line + 1)
			continue;
		memmove(set + way, set + way + 1, (cache->ways - way - 1) * sizeof(*set));
		set[cache->ways - 1] = 0;
		return;
	}
}

/* The address must just have been used, so that QEMU's own TLB has its page. */
static inline const CPUTLBEntryFull *page_of(CPUX86State *env, target_ulong address, uint32_t flags)
{
	unsigned int mmu = flags >> LAB_MMU_SHIFT;

	return &env_tlb(env)->d[mmu].fulltlb[tlb_index(env, mmu, address)];
}

static inline uint32_t line_of(const CPUTLBEntryFull *page, target_ulong address)
{
	return ((page->phys_addr & TARGET_PAGE_MASK) | (address & ~TARGET_PAGE_MASK)) >> LINE_BITS;
}

/* It is called after the access, so one that faults is not counted. */
void helper_lab_access(CPUX86State *env, target_ulong address, uint32_t flags)
{
	struct pmu *pmu = pmu_of(env);
	bool store = flags & LAB_IS_STORE, hit;
	uint64_t *total = env->lab_totals[flags & LAB_IS_USER] + store;
	uint32_t line = line_of(page_of(env, address, flags), address);

	total[LAB_LOAD]++;
	if (cache_touch(&pmu->l1, line))
		return;
	total[LAB_LOAD_L1_MISS]++;
	if (cache_touch(&pmu->l2, line))
		return;
	total[LAB_LOAD_L2_MISS]++;
	hit = cache_touch(&pmu->package->llc, line);
	total[LAB_LOAD_LLC_MISS] += !hit;
	uncore_lookup(pmu->package, line, store, hit);
}

void helper_lab_clflush(CPUX86State *env, target_ulong address, uint32_t flags)
{
	CPUState *cpu;
	uint32_t line;

	probe_read(env, address, 1, flags >> LAB_MMU_SHIFT, GETPC());
	if (!lab_detailed)
		return;
	line = line_of(page_of(env, address, flags), address);
	CPU_FOREACH(cpu) {
		struct pmu *pmu = pmu_of(cpu->env_ptr);

		cache_evict(&pmu->l1, line);
		cache_evict(&pmu->l2, line);
		cache_evict(&pmu->package->llc, line);
	}
}

/* A two-bit counter for each conditional branch. The argument is address << 2 | taken << 1 | user.
 */
void helper_lab_predict(CPUX86State *env, uint32_t branch)
{
	struct pmu *pmu = pmu_of(env);
	uint8_t *state = &pmu->predictor[(branch >> 2) % sizeof(pmu->predictor)];
	bool taken = branch & 2;

	env->lab_totals[branch & 1][LAB_MISPREDICT] += (*state >= 2) != taken;
	*state += taken ? *state < 3 : -(*state > 0);
}

/* Corrects QEMU's answer to CPUID leaf 4, whose subleaves are L1D, L1I, L2 and the LLC. */
static void describe_cache(const struct pmu *pmu, uint32_t subleaf)
{
	const struct cache *caches[] = { &pmu->l1, NULL, &pmu->l2, &pmu->package->llc };

	if (subleaf >= ARRAY_SIZE(caches) || !caches[subleaf])
		return;
	pmu->env->regs[R_EBX] = (caches[subleaf]->ways - 1) << 22 | (BIT(LINE_BITS) - 1);
	pmu->env->regs[R_ECX] = caches[subleaf]->sets - 1;
}
