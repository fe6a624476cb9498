/*
 * What an event can count. A quantity is one of the totals, or is derived from them. An event
 * counts the sum of a set of quantities, which is written as a mask.
 */
#ifndef LAB_QUANTITIES_H
#define LAB_QUANTITIES_H

#include "totals.h"

enum quantity {
	LAB_CYCLE = LAB_TOTALS,
	LAB_REF_CYCLE,
	LAB_SLOT,
	LAB_CLEAR,	 /* flushes of the pipeline, other than for a misprediction */
	LAB_EMPTY_CYCLE, /* The front end delivers nothing. */
	LAB_MEMORY_CYCLE,
	LAB_BACKEND_CYCLE,

	/* Each slot is one of these, or is wasted on one uop for each misprediction and clear. */
	LAB_LIGHT_UOP,
	LAB_HEAVY_UOP,
	LAB_RECOVERY_SLOT,
	LAB_LATENCY_SLOT,
	LAB_BANDWIDTH_SLOT,
	LAB_MEMORY_SLOT,
	LAB_REFILL_SLOT, /* the cycle after a flush, which Ice Lake leaves out of its back end's
			    event */
	LAB_CORE_SLOT,

	/* These stand for whatever the OFFCORE_RSP registers select. */
	LAB_OFFCORE_0,
	LAB_OFFCORE_1,
};

#define Q(name) BIT_ULL(LAB_##name)

#define UOPS (Q(LIGHT_UOP) | Q(HEAVY_UOP))
#define INSTRUCTIONS UOPS
#define FLUSHES (Q(MISPREDICT) | Q(CLEAR))
#define MISPREDICT_SLOTS (Q(MISPREDICT) | Q(RECOVERY_SLOT))
#define WASTED_SLOTS (MISPREDICT_SLOTS | Q(CLEAR))
#define FRONTEND_SLOTS (Q(LATENCY_SLOT) | Q(BANDWIDTH_SLOT))
#define BACKEND_SLOTS (Q(MEMORY_SLOT) | Q(REFILL_SLOT) | Q(CORE_SLOT))

#define LOAD_L2_MISSES (Q(LOAD_LLC) | Q(LOAD_DRAM))
#define LOAD_L1_MISSES (Q(LOAD_L2) | LOAD_L2_MISSES)
#define LOADS (Q(LOAD_L1) | LOAD_L1_MISSES)
#define STORE_L2_MISSES (Q(STORE_LLC) | Q(STORE_DRAM))
#define STORE_L1_MISSES (Q(STORE_L2) | STORE_L2_MISSES)
#define STORES (Q(STORE_L1) | STORE_L1_MISSES)
#define L1_MISSES (LOAD_L1_MISSES | STORE_L1_MISSES)
#define L2_HITS (Q(LOAD_L2) | Q(STORE_L2))
#define L2_MISSES (LOAD_L2_MISSES | STORE_L2_MISSES)
#define LLC_HITS (Q(LOAD_LLC) | Q(STORE_LLC))
#define LLC_MISSES (Q(LOAD_DRAM) | Q(STORE_DRAM))
#define STLB_HITS (Q(LOAD_STLB) | Q(STORE_STLB))
#define WALKS (Q(LOAD_WALK) | Q(STORE_WALK))
#define FETCHES (Q(CODE_L1) | Q(CODE_L2))

#endif
