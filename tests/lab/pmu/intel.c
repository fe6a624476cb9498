/* The registers and CPUID leaves of Intel's architectural PMU. */
#include "lab.h"

enum {
	PMC0 = 0xc1,
	PERFEVTSEL0 = 0x186,
	MISC_ENABLE = 0x1a0,
	DEBUGCTL = 0x1d9,
	FIXED_CTR0 = 0x309,
	PERF_METRICS = 0x329,
	PERF_CAPABILITIES = 0x345,
	FIXED_CTR_CTRL = 0x38d,
	GLOBAL_STATUS = 0x38e,
	GLOBAL_CTRL = 0x38f,
	GLOBAL_STATUS_RESET = 0x390,
	GLOBAL_STATUS_SET = 0x391,
	FULL_WIDTH_PMC0 = 0x4c1,
};

#define CAPABILITY_FULL_WIDTH BIT(13)
#define CAPABILITY_METRICS BIT(15)
#define MISC_PMU_WITHOUT_BTS_OR_PEBS (BIT(7) | BIT(11) | BIT(12))
#define RDPMC_METRICS BIT(29)
#define RDPMC_FIXED BIT(30)
#define CORE_TYPE_LEAF 0x1a

/* OFFCORE_RSP_0 and 1, then PEBS_LD_LAT and PEBS_FRONTEND, which have no effect. */
static const uint32_t extra_registers[MAX_EXTRA] = { 0x1a6, 0x1a7, 0x3f6, 0x3f7 };

static uint64_t fixed_flags(const struct pmu *pmu, unsigned int n)
{
	unsigned int control = pmu->fixed_control >> 4 * (n - FIXED0);

	return (control & 3 ? SELECT_ENABLE : 0) | (control & 1 ? SELECT_KERNEL : 0) |
	       (control & 2 ? SELECT_USER : 0) | (control & 8 ? SELECT_INTERRUPT : 0);
}

static uint64_t intel_select(const struct pmu *pmu, unsigned int n)
{
	if (n < FIXED0)
		return pmu->counter[n].select;
	if (n < METRIC0)
		return (n - FIXED0 + 1) << 8 | fixed_flags(pmu, n);
	return (0x80 + n - METRIC0) << 8 | (fixed_flags(pmu, SLOTS_COUNTER) & ~SELECT_INTERRUPT);
}

/* Of an OFFCORE_RSP register, only the two kinds of demand and the supplier are heeded. */
static uint64_t offcore_quantities(uint64_t filter)
{
	const uint64_t any = BIT(16), llc = MAKE_64BIT_MASK(18, 4), memory = MAKE_64BIT_MASK(22, 8);
	uint64_t requests = (filter & 1 ? LOADS : 0) | (filter & 2 ? STORES : 0);

	return requests &
	       ((filter & (any | llc) ? LLC_HITS : 0) | (filter & (any | memory) ? LLC_MISSES : 0));
}

static uint64_t resolve_offcore(const struct pmu *pmu, uint64_t quantities)
{
	if (quantities == Q(OFFCORE_0) || quantities == Q(OFFCORE_1))
		return offcore_quantities(pmu->extra[quantities == Q(OFFCORE_1)]);
	return quantities;
}

static bool counter_access(struct pmu *pmu, struct access *access, unsigned int n, bool select)
{
	if (!(existing_counters(pmu) & BIT_ULL(n)))
		return access->fault = true;
	if (select)
		return stored(access, &pmu->counter[n].select, UINT32_MAX);
	return stored(access, &pmu->counter[n].count, counter_mask());
}

static bool global_access(struct pmu *pmu, struct access *access)
{
	switch (access->msr) {
	case FIXED_CTR_CTRL:
		return stored(access, &pmu->fixed_control, BIT_ULL(4 * pmu->core.fixed) - 1);
	case GLOBAL_CTRL:
		return stored(access, &pmu->global_control,
			      existing_counters(pmu) | (pmu->core.metrics ? BIT_ULL(METRIC0) : 0));
	case GLOBAL_STATUS:
		return constant(access, pmu->global_status);
	case GLOBAL_STATUS_RESET:
		pmu->global_status &= ~access->value;
		return true;
	case GLOBAL_STATUS_SET:
		if (settings.model->version < 4)
			return false;
		pmu->global_status |= access->value & existing_counters(pmu);
		return true;
	case PERF_CAPABILITIES:
		return constant(access, CAPABILITY_FULL_WIDTH |
						(pmu->core.metrics ? CAPABILITY_METRICS : 0));
	case PERF_METRICS:
		return metrics_access(pmu, access);
	case DEBUGCTL:
		return stored(access, &pmu->debug_control, UINT64_MAX);
	case MISC_ENABLE:
		return !access->write && constant(access, pmu->env->msr_ia32_misc_enable |
								  MISC_PMU_WITHOUT_BTS_OR_PEBS);
	}
	return false;
}

static bool intel_access(struct pmu *pmu, struct access *access)
{
	uint32_t msr = access->msr;

	if (msr - PMC0 < MAX_GENERAL) {
		/* At this address, a write takes 32 bits and extends their sign. */
		access->value = (int32_t)access->value & counter_mask();
		return counter_access(pmu, access, msr - PMC0, false);
	}
	if (msr - FULL_WIDTH_PMC0 < MAX_GENERAL)
		return counter_access(pmu, access, msr - FULL_WIDTH_PMC0, false);
	if (msr - PERFEVTSEL0 < MAX_GENERAL)
		return counter_access(pmu, access, msr - PERFEVTSEL0, true);
	if (msr - FIXED_CTR0 < MAX_FIXED)
		return counter_access(pmu, access, FIXED0 + msr - FIXED_CTR0, false);
	for (size_t i = 0; i < MAX_EXTRA; i++) {
		if (msr != extra_registers[i])
			continue;
		access->fault = settings.no_extra_registers;
		return access->fault || stored(access, &pmu->extra[i], UINT64_MAX);
	}
	return global_access(pmu, access) ||
	       (settings.model->uncore && !pmu->is_virtual && uncore_access(pmu->package, access));
}

static bool intel_rdpmc(struct pmu *pmu, uint32_t index, uint64_t *value)
{
	if (index < pmu->core.general)
		*value = pmu->counter[index].count;
	else if (index - RDPMC_FIXED < pmu->core.fixed)
		*value = pmu->counter[FIXED0 + index - RDPMC_FIXED].count;
	else if (index == RDPMC_METRICS && pmu->core.metrics)
		*value = read_metrics(pmu);
	else
		return false;
	return true;
}

static void describe_intel_pmu(const struct core_model *core, target_ulong *regs)
{
	unsigned int version = settings.model->version, events = core->fixed > 3 ? 8 : 7;

	regs[R_EAX] = version | core->general << 8 | settings.width << 16 | events << 24;
	regs[R_EBX] = 0;
	regs[R_ECX] = version >= 5 ? BIT(core->fixed) - 1 : 0;
	regs[R_EDX] = core->fixed | settings.width << 5 | (version >= 5) << 15;
}

static void intel_cpuid(const struct pmu *pmu, uint32_t leaf, uint32_t subleaf)
{
	const struct core_model *efficient = settings.model->efficient_core;
	target_ulong *regs = pmu->env->regs;

	if (efficient)
		extend_leaves(pmu->env, leaf, CORE_TYPE_LEAF);
	switch (leaf) {
	case 1:
		regs[R_ECX] |= CPUID_EXT_PDCM;
		break;
	case 2: /* The descriptor 0xff refers the reader to leaf 4. */
		regs[R_EAX] = 0xff01;
		regs[R_EBX] = regs[R_ECX] = regs[R_EDX] = 0;
		break;
	case 4:
		describe_cache(pmu, subleaf);
		break;
	case 7:
		if (efficient && !subleaf)
			regs[R_EDX] |= BIT(15);
		break;
	case 0xa: /* A hybrid states only the counters that all its cores have. */
		describe_intel_pmu(efficient ?: &pmu->core, regs);
		break;
	case CORE_TYPE_LEAF:
		if (efficient)
			regs[R_EAX] = pmu->is_efficient ? 0x20000001 : 0x40000001;
		break;
	}
}

static const struct vendor intel = {
	.select = intel_select,
	.access = intel_access,
	.rdpmc = intel_rdpmc,
	.cpuid = intel_cpuid,
	.lookup = uncore_lookup,
	.masks_interrupt = true,
	.energy_unit = { 0x606, 0xa0e03 },
	.energy = { { 0x611, 1 }, { 0x639, 2 }, { 0x619, 4 } }, /* package, cores, memory */
};
