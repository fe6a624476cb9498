/*
 * The quantities that are derived from the totals. There is no pipeline, so its shares are made up.
 * They are fixed but for the mispredictions, and add up as the vendors' formulas expect.
 */
#include "lab.h"

static uint64_t quantity_of(const uint64_t *total, unsigned int width, enum quantity quantity)
{
	uint64_t steps = total[LAB_STEP], retired = steps - total[LAB_REDO];

	switch (quantity) {
	case LAB_CYCLE:
		return CYCLES_PER_STEP * steps;
	case LAB_REF_CYCLE:
		return 2 * steps; /* the TSC's rate under -icount shift=1 */
	case LAB_SLOT:
		return width * CYCLES_PER_STEP * steps;
	case LAB_CLEAR:
		return steps / 1024;
	case LAB_EMPTY_CYCLE:
		return steps / 4;
	case LAB_MEMORY_CYCLE:
		return sum_of(total, width, Q(MEMORY_SLOT)) / width;
	case LAB_BACKEND_CYCLE:
		return sum_of(total, width, BACKEND_SLOTS) / width;
	case LAB_LIGHT_UOP:
		return retired - retired / 8;
	case LAB_HEAVY_UOP:
		return retired / 8;
	case LAB_RECOVERY_SLOT:
		return width * total[LAB_MISPREDICT];
	case LAB_LATENCY_SLOT:
		return width * sum_of(total, width, Q(EMPTY_CYCLE));
	case LAB_BANDWIDTH_SLOT:
	case LAB_MEMORY_SLOT:
		return steps;
	case LAB_REFILL_SLOT:
		return width * sum_of(total, width, FLUSHES);
	case LAB_CORE_SLOT:
		return sum_of(total, width, Q(SLOT)) - sum_of(total, width,
							      UOPS | WASTED_SLOTS | FRONTEND_SLOTS |
								      Q(MEMORY_SLOT) |
								      Q(REFILL_SLOT));
	default:
		return total[quantity];
	}
}

static uint64_t sum_of(const uint64_t *total, unsigned int width, uint64_t quantities)
{
	uint64_t sum = 0;

	for_each_one(quantity, quantities)
		sum += quantity_of(total, width, quantity);
	return sum;
}

static unsigned int details_for(uint64_t quantities)
{
	const uint64_t predicted = Q(CONDITIONAL) | MISPREDICT_SLOTS | Q(REFILL_SLOT) |
				   Q(CORE_SLOT) | Q(BACKEND_CYCLE);

	return (quantities & predicted ? LAB_PREDICTOR : 0) |
	       (quantities & (LOADS | STORES | STLB_HITS | WALKS) ? LAB_DATA_CACHES : 0) |
	       (quantities & (FETCHES | Q(CODE_STLB) | Q(CODE_WALK)) ? LAB_CODE_CACHES : 0);
}
