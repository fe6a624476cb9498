/* The registers and CPUID leaves of Intel's architectural PMU. */
#include "lab.h"

enum {
	PMC0 = 0xc1,
	PERFEVTSEL0 = 0x186,
	MISC_ENABLE = 0x1a0,
	FIXED_CTR0 = 0x309,
	PERF_CAPABILITIES = 0x345,
	FIXED_CTR_CTRL = 0x38d,
	GLOBAL_STATUS = 0x38e,
	GLOBAL_CTRL = 0x38f,
	GLOBAL_STATUS_RESET = 0x390,
	GLOBAL_STATUS_SET = 0x391,
	FULL_WIDTH_PMC0 = 0x4c1,
};

#define CAPABILITY_FULL_WIDTH BIT(13)
#define MISC_PMU_WITHOUT_BTS_OR_PEBS (BIT(7) | BIT(11) | BIT(12))
#define RDPMC_FIXED BIT(30)

/* OFFCORE_RSP_0 and 1, DEBUGCTL, PEBS_LD_LAT and PEBS_FRONTEND keep their values, to no effect. */
static const uint32_t plain_registers[] = { 0x1a6, 0x1a7, 0x1d9, 0x3f6, 0x3f7 };

/* What a counter is to count, in PERFEVTSEL's form. Fixed counter n has the code (n + 1) << 8. */
static uint64_t intel_select(const struct pmu *pmu, unsigned int n)
{
	unsigned int control;

	if (n < FIXED0)
		return pmu->counter[n].select;
	control = pmu->fixed_control >> 4 * (n - FIXED0);
	return (n - FIXED0 + 1) << 8 | (control & 3 ? SELECT_ENABLE : 0) |
	       (control & 1 ? SELECT_KERNEL : 0) | (control & 2 ? SELECT_USER : 0) |
	       (control & 8 ? SELECT_INTERRUPT : 0);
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
		return stored(access, &pmu->fixed_control, BIT_ULL(4 * pmu->core->fixed) - 1);
	case GLOBAL_CTRL:
		return stored(access, &pmu->global_control, existing_counters(pmu));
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
		return constant(access, CAPABILITY_FULL_WIDTH);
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
	for (size_t i = 0; i < ARRAY_SIZE(plain_registers); i++)
		if (msr == plain_registers[i])
			return stored(access, &pmu->plain[i], UINT64_MAX);
	return global_access(pmu, access);
}

static bool intel_rdpmc(struct pmu *pmu, uint32_t index, uint64_t *value)
{
	if (index < pmu->core->general)
		*value = pmu->counter[index].count;
	else if (index - RDPMC_FIXED < pmu->core->fixed)
		*value = pmu->counter[FIXED0 + index - RDPMC_FIXED].count;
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

/* Amends the answer that QEMU has put in the registers. */
static void intel_cpuid(const struct pmu *pmu, uint32_t leaf, uint32_t subleaf)
{
	target_ulong *regs = pmu->env->regs;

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
	case 0xa:
		describe_intel_pmu(pmu->core, regs);
		break;
	}
}
