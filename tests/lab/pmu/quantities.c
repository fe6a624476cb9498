/* The meaning of each quantity, in terms of the totals that the emulation keeps. */
#include "lab.h"

static uint64_t quantity_in(const struct pmu *pmu, enum quantity quantity, bool user)
{
	const uint64_t *total = pmu->env->lab_totals[user];

	switch (quantity) {
	case INSTRUCTIONS:
	case UOPS_RETIRED:
		return total[LAB_STEP] - total[LAB_REDO];
	case CYCLES:
		return CYCLES_PER_STEP * total[LAB_STEP];
	case REF_CYCLES:
		return 2 * total[LAB_STEP]; /* the TSC's rate under -icount shift=1 */
	case SLOTS:
		return pmu->core->slots * CYCLES_PER_STEP * total[LAB_STEP];
	case BRANCHES:
		return total[LAB_BRANCH];
	case MISPREDICTS:
		return total[LAB_MISPREDICT];
	case LOADS:
		return total[LAB_LOAD];
	case STORES:
		return total[LAB_STORE];
	case L1_MISSES:
		return total[LAB_LOAD_L1_MISS] + total[LAB_STORE_L1_MISS];
	case L2_MISSES:
		return total[LAB_LOAD_L2_MISS] + total[LAB_STORE_L2_MISS];
	case LLC_MISSES:
		return total[LAB_LOAD_LLC_MISS] + total[LAB_STORE_LLC_MISS];
	case LOAD_L1_HITS:
		return total[LAB_LOAD] - total[LAB_LOAD_L1_MISS];
	case LOAD_L1_MISSES:
		return total[LAB_LOAD_L1_MISS];
	case LOAD_L2_HITS:
		return total[LAB_LOAD_L1_MISS] - total[LAB_LOAD_L2_MISS];
	case LOAD_L2_MISSES:
		return total[LAB_LOAD_L2_MISS];
	case LOAD_LLC_HITS:
		return total[LAB_LOAD_L2_MISS] - total[LAB_LOAD_LLC_MISS];
	case LOAD_LLC_MISSES:
		return total[LAB_LOAD_LLC_MISS];
	default:
		return 0;
	}
}
