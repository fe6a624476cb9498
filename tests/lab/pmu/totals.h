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
	LAB_MISPREDICT,
	/* Each of these is followed by the same total for stores. */
	LAB_LOAD,
	LAB_STORE,
	LAB_LOAD_L1_MISS,
	LAB_STORE_L1_MISS,
	LAB_LOAD_L2_MISS,
	LAB_STORE_L2_MISS,
	LAB_LOAD_LLC_MISS,
	LAB_STORE_LLC_MISS,
	LAB_TOTALS
};

/* The last argument of the helpers for memory: these flags, and QEMU's MMU index above them. */
enum {
	LAB_IS_USER = 1,
	LAB_IS_STORE = 2,
	LAB_MMU_SHIFT = 2
};

/* The caches and the branch predictor are slow, so they start when an event first needs them. */
extern bool lab_detailed;

#endif
