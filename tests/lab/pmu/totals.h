/* What translated code and the rest of the PMU share. */
#ifndef LAB_TOTALS_H
#define LAB_TOTALS_H

/*
 * Each CPU has these totals in env->lab_totals, once for ring 0 and once for the other rings.
 * They only grow, and a counter is the difference between two readings of them.
 */
enum lab_total {
	LAB_STEP,     /* An instruction was begun, or one more turn of a REP. */
	LAB_REDO,     /* A step retired nothing: it faulted, or its REP goes on. */
	LAB_DEADLINE, /* Not a total: the step at which to look for overflows. */
	LAB_BRANCH,
	LAB_CONDITIONAL,
	LAB_MISPREDICT,

	/* Where each access found its line. Stores follow loads, here and for the TLB. */
	LAB_LOAD_L1,
	LAB_STORE_L1,
	LAB_LOAD_L2,
	LAB_STORE_L2,
	LAB_LOAD_LLC,
	LAB_STORE_LLC,
	LAB_LOAD_DRAM,
	LAB_STORE_DRAM,
	/* Accesses that missed the first TLB, by whether the second had their page. */
	LAB_LOAD_STLB,
	LAB_STORE_STLB,
	LAB_LOAD_WALK,
	LAB_STORE_WALK,

	LAB_CODE_L1,
	LAB_CODE_L2,
	LAB_CODE_STLB,
	LAB_CODE_WALK,

	/* Floating-point instructions, of which a fused multiply-add is two. */
	LAB_SCALAR_DOUBLE,
	LAB_SCALAR_SINGLE,
	LAB_128_DOUBLE,
	LAB_128_SINGLE,
	LAB_256_DOUBLE,
	LAB_256_SINGLE,
	/* The operations of those instructions. */
	LAB_ADD_FLOPS,
	LAB_MULTIPLY_FLOPS,
	LAB_DIVIDE_FLOPS,
	LAB_FUSED_FLOPS,
	LAB_TOTALS
};

/* The last argument of the helpers for memory: these flags, and QEMU's MMU index above them. */
enum {
	LAB_IS_USER = 1,
	LAB_IS_STORE = 2,
	LAB_MMU_SHIFT = 2
};

#define LAB_LINE_BITS 6

/* These parts of the emulation are slow, so each starts when an event first needs it. */
enum lab_detail {
	LAB_PREDICTOR = 1,
	LAB_DATA_CACHES = 2,
	LAB_CODE_CACHES = 4,
};

extern unsigned int lab_details;

#endif
