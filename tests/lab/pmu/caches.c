/* The caches, the TLBs and the branch predictor. A TLB is a cache whose lines are pages. */
#include "lab.h"

static void cache_init(struct cache *cache, unsigned int lines, unsigned int ways)
{
	cache->ways = ways;
	cache->sets = lines / ways;
	cache->lines = g_new0(uint32_t, lines);
	assert(is_power_of_2(cache->sets));
}

static void caches_init(struct pmu *pmu)
{
	cache_init(&pmu->l1, pmu->core.l1.bytes >> LAB_LINE_BITS, pmu->core.l1.ways);
	cache_init(&pmu->l2, pmu->core.l2.bytes >> LAB_LINE_BITS, pmu->core.l2.ways);
	cache_init(&pmu->l1i, 32 * KiB >> LAB_LINE_BITS, 8);
	cache_init(&pmu->dtlb, 64, 4);
	cache_init(&pmu->itlb, 64, 4);
	cache_init(&pmu->stlb, 1024, 8);
	if (!pmu->package->llc.lines)
		cache_init(&pmu->package->llc, settings.model->llc_bytes >> LAB_LINE_BITS, 16);
}

static void cache_empty(struct cache *cache)
{
	memset(cache->lines, 0, cache->sets * cache->ways * sizeof(*cache->lines));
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
	return ((page->phys_addr & TARGET_PAGE_MASK) | (address & ~TARGET_PAGE_MASK)) >>
	       LAB_LINE_BITS;
}

/* The TLBs are emptied by a write to CR3, and not by INVLPG. */
static inline void touch_page(struct pmu *pmu, struct cache *tlb, uint32_t page, uint64_t *hits,
			      uint64_t *walks)
{
	if (unlikely(pmu->tlbs_stale)) {
		pmu->tlbs_stale = false;
		cache_empty(&pmu->dtlb);
		cache_empty(&pmu->itlb);
		cache_empty(&pmu->stlb);
	}
	if (!cache_touch(tlb, page))
		++*(cache_touch(&pmu->stlb, page) ? hits : walks);
}

/* It is called after the access, so one that faults is not counted. */
void helper_lab_access(CPUX86State *env, target_ulong address, uint32_t flags)
{
	const CPUTLBEntryFull *page = page_of(env, address, flags);
	struct pmu *pmu = pmu_of(env);
	bool store = flags & LAB_IS_STORE;
	uint64_t *total = env->lab_totals[flags & LAB_IS_USER] + store;
	uint32_t line = line_of(page, address);

	/* The highest bit is left for code, and the next keeps the number clear of an empty way's.
	 */
	touch_page(pmu, &pmu->dtlb, extract64(address, page->lg_page_size, 30),
		   &total[LAB_LOAD_STLB], &total[LAB_LOAD_WALK]);
	if (cache_touch(&pmu->l1, line)) {
		total[LAB_LOAD_L1]++;
	} else if (cache_touch(&pmu->l2, line)) {
		total[LAB_LOAD_L2]++;
	} else {
		bool hit = cache_touch(&pmu->package->llc, line);

		total[hit ? LAB_LOAD_LLC : LAB_LOAD_DRAM]++;
		settings.model->vendor->lookup(pmu->package, line, store, hit);
	}
}

/*
 * The argument is line << 1 | user. The L2 is taken to hold all code, so that the counts for data
 * in the caches do not depend on whether code is followed too.
 */
void helper_lab_fetch(CPUX86State *env, uint32_t fetch)
{
	struct pmu *pmu = pmu_of(env);
	uint64_t *total = env->lab_totals[fetch & 1];
	uint32_t line = fetch >> 1, page = BIT(31) | line >> (TARGET_PAGE_BITS - LAB_LINE_BITS);

	touch_page(pmu, &pmu->itlb, page, &total[LAB_CODE_STLB], &total[LAB_CODE_WALK]);
	total[cache_touch(&pmu->l1i, line) ? LAB_CODE_L1 : LAB_CODE_L2]++;
}

void helper_lab_clflush(CPUX86State *env, target_ulong address, uint32_t flags)
{
	CPUState *cpu;
	uint32_t line;

	probe_read(env, address, 1, flags >> LAB_MMU_SHIFT, GETPC());
	if (!(lab_details & LAB_DATA_CACHES))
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

	env->lab_totals[branch & 1][LAB_CONDITIONAL]++;
	env->lab_totals[branch & 1][LAB_MISPREDICT] += (*state >= 2) != taken;
	*state += taken ? *state < 3 : -(*state > 0);
}

/* Corrects QEMU's answer to CPUID leaf 4, whose subleaves are L1D, L1I, L2 and the LLC. */
static void describe_cache(const struct pmu *pmu, uint32_t subleaf)
{
	const struct cache *caches[] = { &pmu->l1, NULL, &pmu->l2, &pmu->package->llc };

	if (subleaf >= ARRAY_SIZE(caches) || !caches[subleaf])
		return;
	pmu->env->regs[R_EBX] = (caches[subleaf]->ways - 1) << 22 | (BIT(LAB_LINE_BITS) - 1);
	pmu->env->regs[R_ECX] = caches[subleaf]->sets - 1;
}
