/* The events that count, by the codes in the vendors' files and in Linux's drivers. */
#include "lab.h"

/* Event number 0 is Linux's name for the fixed counters and for the bytes of PERF_METRICS. */
static const struct event intel_events[] = {
	{ 0x0100, INSTRUCTIONS },
	{ 0x0200, Q(CYCLE) },
	{ 0x0300, Q(REF_CYCLE) },
	{ 0x0400, Q(SLOT) },
	{ 0x8000, UOPS },
	{ 0x8100, WASTED_SLOTS },
	{ 0x8200, FRONTEND_SLOTS },
	{ 0x8300, BACKEND_SLOTS },
	{ 0x8400, Q(HEAVY_UOP) },
	{ 0x8500, MISPREDICT_SLOTS },
	{ 0x8600, Q(LATENCY_SLOT) },
	{ 0x8700, Q(MEMORY_SLOT) },
	{ 0x00c0, INSTRUCTIONS }, /* inst_retired.any_p */
	{ 0x003c, Q(CYCLE) },	  /* cpu_clk_unhalted */
	{ 0x013c, Q(REF_CYCLE) },
	{ 0x00c4, Q(BRANCH) },	   /* br_inst_retired */
	{ 0x00c5, Q(MISPREDICT) }, /* br_misp_retired */
	{ 0x4f2e, L2_MISSES },	   /* longest_lat_cache */
	{ 0x412e, LLC_MISSES },
	{ 0x81d0, LOADS }, /* mem_inst_retired */
	{ 0x82d0, STORES },
	{ 0x02d1, Q(LOAD_L2), PART }, /* mem_load_retired */
	{ 0x04d1, Q(LOAD_LLC), PART },
	{},
};

/* All of Intel's cores but the efficient ones. */
static const struct event large_core_events[] = {
	{ 0x0151, L1_MISSES },	       /* l1d.replacement */
	{ 0x01d1, Q(LOAD_L1), PART },  /* mem_load_retired */
	{ 0x08d2, Q(LOAD_LLC), PART }, /* mem_load_l3_hit_retired.xsnp_none */
	{ 0x04c4, Q(BRANCH) }, /* br_inst_retired.all_branches_pebs, and Linux's branch-loads */
	{ 0x04c5, Q(MISPREDICT) },
	{ 0x02c2, UOPS },	    /* uops_retired.slots */
	{ 0x01b1, UOPS | FLUSHES }, /* uops_executed.thread */
	{ 0x10401c3, Q(CLEAR) },    /* machine_clears.count */
	{},
};

static const struct event sandybridge_events[] = {
	{ 0x01c0, INSTRUCTIONS },	 /* inst_retired.prec_dist */
	{ 0x01c2, UOPS },		 /* uops_retired.all */
	{ 0x010e, UOPS | FLUSHES },	 /* uops_issued.any */
	{ 0x180010e, Q(EMPTY_CYCLE) },	 /* Linux's stalled-cycles-frontend */
	{ 0x18001b1, Q(BACKEND_CYCLE) }, /* Linux's stalled-cycles-backend */
	{ 0x100030d, Q(MISPREDICT) },	 /* int_misc.recovery_cycles */
	{ 0x019c, FRONTEND_SLOTS },	 /* idq_uops_not_delivered */
	{ 0x400019c, Q(EMPTY_CYCLE) },
	{ 0x01c4, Q(CONDITIONAL) }, /* br_inst_retired.conditional */
	{ 0x01c5, Q(MISPREDICT) },
	{ 0xf1d0, LOADS }, /* Linux's L1-dcache events */
	{ 0xf2d0, STORES },
	{ 0x0851, STORE_L1_MISSES },
	{ 0x02d4, Q(LOAD_DRAM) },     /* mem_load_uops_misc_retired.llc_miss */
	{ 0x0124, Q(LOAD_L2), PART }, /* l2_rqsts */
	{ 0x0224, LOAD_L2_MISSES, PART },
	{ 0x0424, Q(STORE_L2), PART },
	{ 0x0824, STORE_L2_MISSES, PART },
	{ 0x1024, Q(CODE_L2), PART },
	{ 0x07f1, L2_MISSES },	  /* l2_lines_in.all */
	{ 0x01b7, Q(OFFCORE_0) }, /* offcore_response */
	{ 0x01bb, Q(OFFCORE_1) },
	{ 0x0280, Q(CODE_L2) },	  /* icache.misses */
	{ 0x0108, Q(LOAD_WALK) }, /* dtlb_load_misses */
	{ 0x0208, Q(LOAD_WALK) },
	{ 0x1008, Q(LOAD_STLB) },
	{ 0x0149, Q(STORE_WALK) }, /* dtlb_store_misses */
	{ 0x0249, Q(STORE_WALK) },
	{ 0x1049, Q(STORE_STLB) },
	{ 0x0185, Q(CODE_WALK) }, /* itlb_misses */
	{ 0x0285, Q(CODE_WALK) },
	{ 0x1085, Q(CODE_STLB) },
	{ 0x1010, Q(128_DOUBLE), PART }, /* fp_comp_ops_exe */
	{ 0x2010, Q(SCALAR_SINGLE), PART },
	{ 0x4010, Q(128_SINGLE), PART },
	{ 0x8010, Q(SCALAR_DOUBLE), PART },
	{ 0x0111, Q(256_SINGLE), PART }, /* simd_fp_256 */
	{ 0x0211, Q(256_DOUBLE), PART },
	{},
};

static const struct event since_skylake_events[] = {
	{ 0x08d1, LOAD_L1_MISSES, PART }, /* mem_load_retired */
	{ 0x10d1, LOAD_L2_MISSES, PART },   { 0x20d1, Q(LOAD_DRAM), PART },
	{ 0xc124, Q(LOAD_L2), PART }, /* l2_rqsts */
	{ 0x2124, LOAD_L2_MISSES, PART },   { 0xc224, Q(STORE_L2), PART },
	{ 0x2224, STORE_L2_MISSES, PART },  { 0xc424, Q(CODE_L2), PART },
	{ 0x01c7, Q(SCALAR_DOUBLE), PART }, /* fp_arith_inst_retired */
	{ 0x02c7, Q(SCALAR_SINGLE), PART }, { 0x04c7, Q(128_DOUBLE), PART },
	{ 0x08c7, Q(128_SINGLE), PART },    { 0x10c7, Q(256_DOUBLE), PART },
	{ 0x20c7, Q(256_SINGLE), PART },    {},
};

/* Skylake and Ice Lake have these, which Golden Cove renumbered. */
static const struct event lake_events[] = {
	{ 0x010e, UOPS | FLUSHES },			       /* uops_issued.any */
	{ 0x010d, Q(MISPREDICT) },			       /* int_misc.recovery_cycles */
	{ 0x104010d, FLUSHES },				       /* int_misc.clears_count */
	{ 0x1ff1, L2_MISSES },				       /* l2_lines_in.all */
	{ 0x01b7, Q(OFFCORE_0) },			       /* offcore_response */
	{ 0x01bb, Q(OFFCORE_1) },   { 0x0283, Q(CODE_L2) },    /* icache_64b.iftag_miss */
	{ 0x0e08, Q(LOAD_WALK) },			       /* dtlb_load_misses */
	{ 0x2008, Q(LOAD_STLB) },   { 0x0e49, Q(STORE_WALK) }, /* dtlb_store_misses */
	{ 0x2049, Q(STORE_STLB) },  { 0x0e85, Q(CODE_WALK) },  /* itlb_misses */
	{ 0x2085, Q(CODE_STLB) },   {},
};

static const struct event skylake_events[] = {
	{ 0x01c0, INSTRUCTIONS },				   /* inst_retired.prec_dist */
	{ 0x019c, FRONTEND_SLOTS },				   /* idq_uops_not_delivered */
	{ 0x400019c, Q(EMPTY_CYCLE) }, { 0x01c4, Q(CONDITIONAL) }, /* br_inst_retired.conditional */
	{ 0x01c5, Q(MISPREDICT) },     {},
};

static const struct event icelake_events[] = {
	{ 0x01a4, Q(SLOT) }, /* topdown */
	{ 0x02a4, BACKEND_SLOTS & ~Q(REFILL_SLOT) },
	{ 0x100d, Q(CLEAR) },		       /* int_misc.uop_dropping */
	{ 0x019c, FRONTEND_SLOTS | Q(CLEAR) }, /* idq_uops_not_delivered */
	{ 0x500019c, Q(EMPTY_CYCLE) },
	{ 0x11c4, Q(CONDITIONAL) }, /* br_inst_retired.cond */
	{ 0x11c5, Q(MISPREDICT) },
	{},
};

static const struct event goldencove_events[] = {
	{ 0x01a4, Q(SLOT) }, /* topdown */
	{ 0x02a4, BACKEND_SLOTS },
	{ 0x04a4, WASTED_SLOTS },
	{ 0x08a4, MISPREDICT_SLOTS },
	{ 0x10a4, Q(MEMORY_SLOT) },
	{ 0x01ae, UOPS | FLUSHES },	       /* uops_issued.any */
	{ 0x01c2, Q(HEAVY_UOP) },	       /* uops_retired.heavy */
	{ 0x01ad, Q(MISPREDICT) },	       /* int_misc.recovery_cycles */
	{ 0x10ad, Q(CLEAR) },		       /* int_misc.uop_dropping */
	{ 0x10401ad, FLUSHES },		       /* int_misc.clears_count */
	{ 0x019c, FRONTEND_SLOTS | Q(CLEAR) }, /* idq_uops_not_delivered */
	{ 0x600019c, Q(EMPTY_CYCLE) },
	{ 0x11c4, Q(CONDITIONAL) }, /* br_inst_retired.cond */
	{ 0x11c5, Q(MISPREDICT) },
	{ 0x1f25, L2_MISSES },	  /* l2_lines_in.all */
	{ 0x012a, Q(OFFCORE_0) }, /* ocr */
	{ 0x012b, Q(OFFCORE_1) },
	{ 0x0e12, Q(LOAD_WALK) }, /* dtlb_load_misses */
	{ 0x2012, Q(LOAD_STLB) },
	{ 0x0e13, Q(STORE_WALK) }, /* dtlb_store_misses */
	{ 0x2013, Q(STORE_STLB) },
	{ 0x0e11, Q(CODE_WALK) }, /* itlb_misses */
	{ 0x2011, Q(CODE_STLB) },
	{},
};

static const struct event gracemont_events[] = {
	{ 0x0071, FRONTEND_SLOTS }, /* topdown_fe_bound.all */
	{ 0x0073, WASTED_SLOTS },   /* topdown_bad_speculation.all */
	{ 0x0074, BACKEND_SLOTS },  /* topdown_be_bound.all */
	{ 0x00c2, UOPS },	    /* topdown_retiring.all */
	{ 0x000e, UOPS | FLUSHES }, /* uops_issued.any */
	{ 0x7ec4, Q(CONDITIONAL) }, /* br_inst_retired.cond */
	{ 0x7ec5, Q(MISPREDICT) },
	{ 0x80d1, Q(LOAD_DRAM), PART }, /* mem_load_uops_retired.dram_hit */
	{ 0x01b7, Q(OFFCORE_0) },	/* ocr */
	{ 0x02b7, Q(OFFCORE_1) },
	{ 0x0380, FETCHES }, /* icache */
	{ 0x0280, Q(CODE_L2) },
	{ 0x0e08, Q(LOAD_WALK) },		 /* dtlb_load_misses */
	{ 0x0e49, Q(STORE_WALK) },		 /* dtlb_store_misses */
	{ 0x0e85, Q(CODE_WALK) },		 /* itlb_misses */
	{ 0x0481, Q(CODE_STLB) | Q(CODE_WALK) }, /* Linux's iTLB-load-misses */
	{},
};

static const struct event zen_events[] = {
	{ 0x00c0, INSTRUCTIONS },   /* ex_ret_instr */
	{ 0x00c1, UOPS },	    /* ex_ret_ops */
	{ 0x0076, Q(CYCLE) },	    /* ls_not_halted_cyc */
	{ 0x00a9, Q(EMPTY_CYCLE) }, /* de_op_queue_empty */
	{ 0x00c2, Q(BRANCH) },	    /* ex_ret_brn */
	{ 0x00c3, Q(MISPREDICT) },
	{ 0x00d1, Q(CONDITIONAL) }, /* ex_ret_cond */
	{ 0x0040, LOADS | STORES }, /* ls_dc_accesses */
	{ 0x0129, LOADS, PART },    /* ls_dispatch */
	{ 0x0229, STORES, PART },
	{ 0x0143, L2_HITS, PART }, /* ls_refills_from_sys, later ls_dmnd_fills_from_sys */
	{ 0x0243, LLC_HITS, PART },
	{ 0x0843, LLC_MISSES, PART },
	{ 0x1060, Q(CODE_L2), PART }, /* l2_request_g1 */
	{ 0x4060, STORE_L1_MISSES, PART },
	{ 0x8060, LOAD_L1_MISSES, PART },
	{ 0x0264, Q(CODE_L2), PART }, /* l2_cache_req_stat */
	{ 0x0864, L2_MISSES, PART },
	{ 0x1064, Q(STORE_L2), PART },
	{ 0x4064, Q(LOAD_L2), PART },
	{ 0x0145, STLB_HITS, PART }, /* ls_l1_d_tlb_miss */
	{ 0x1045, WALKS, PART },
	{ 0x0080, FETCHES }, /* Linux's L1-icache events */
	{ 0x0081, Q(CODE_L2) },
	{ 0x0084, Q(CODE_STLB) },	/* bp_l1_tlb_miss_l2_hit */
	{ 0x0185, Q(CODE_WALK), PART }, /* bp_l1_tlb_miss_l2_tlb_miss */
	{ 0x0103, Q(ADD_FLOPS), PART }, /* fp_ret_sse_avx_ops */
	{ 0x0203, Q(MULTIPLY_FLOPS), PART },
	{ 0x0403, Q(DIVIDE_FLOPS), PART },
	{ 0x0803, Q(FUSED_FLOPS), PART },
	{},
};

static const struct event zen4_events[] = {
	{ 0x100000120, Q(REF_CYCLE) }, /* ls_not_halted_p0_cyc */
	{ 0x0144, L2_HITS, PART },     /* ls_any_fills_from_sys */
	{ 0x0244, LLC_HITS, PART },
	{ 0x0844, LLC_MISSES, PART },
	{ 0x1000001a0, FRONTEND_SLOTS }, /* de_no_dispatch_per_slot */
	{ 0x1060001a0, Q(EMPTY_CYCLE) },
	{ 0x100001ea0, BACKEND_SLOTS },
	{ 0x01aa, UOPS | WASTED_SLOTS, PART }, /* de_src_op_disp */
	{ 0x1000000c2, Q(HEAVY_UOP) },	       /* ex_ret_ucode_ops */
	{ 0x02d6, Q(BACKEND_CYCLE) },	       /* ex_no_retire */
	{ 0xa2d6, Q(MEMORY_CYCLE) },
	{ 0x0096, Q(CLEAR) }, /* resyncs_or_nc_redirects */
	{},
};

/* The event number, the unit mask, and the threshold with its two flags. */
#define SELECT_CODE 0xfff84ffffULL
#define SELECT_UMASK 0xff00

static bool is_selected(const struct event *event, uint64_t select)
{
	uint64_t other_parts = event->match == PART ? SELECT_UMASK & ~event->code : 0;

	return (select & SELECT_CODE & ~other_parts) == event->code;
}

static uint64_t selected_quantities(const struct core_model *core, uint64_t select)
{
	uint64_t quantities = 0;

	for (const struct event *const *table = core->events; *table; table++)
		for (const struct event *event = *table; event->code; event++)
			if (is_selected(event, select))
				quantities |= event->quantities;
	return quantities;
}
