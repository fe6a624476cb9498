/* The registers and CPUID leaves of AMD's Zen: the cores' counters, and those of the L3 cache. */
#include "lab.h"

/* Each control register is followed by its counter, but for the four at their old addresses. */
#define AMD_LEGACY_CTL0 0xc0010000
#define AMD_LEGACY_CTR0 0xc0010004
#define AMD_CTL0 0xc0010200
#define AMD_L3_CTL0 0xc0010230
#define AMD_GLOBAL_STATUS 0xc0000300
#define AMD_GLOBAL_CTL 0xc0000301
#define AMD_GLOBAL_STATUS_CLR 0xc0000302
#define AMD_GLOBAL_STATUS_SET 0xc0000303

#define AMD_COUNTERS 6
#define AMD_LEGACY_COUNTERS 4
#define AMD_GUEST_ONLY BIT_ULL(40)
#define AMD_HOST_ONLY BIT_ULL(41)
#define AMD_SELECT_BITS (0xfffd7ffffULL | AMD_GUEST_ONLY | AMD_HOST_ONLY)
#define AMD_RDPMC_L3 10
#define AMD_L3_LOOKUP 0x04
#define AMD_L3_COUNT_BITS (BIT_ULL(48) - 1)
#define AMD_PERFMON_LEAF 0x80000022

static uint64_t amd_select(const struct pmu *pmu, unsigned int n)
{
	uint64_t select = pmu->counter[n].select;

	return (select & (AMD_GUEST_ONLY | AMD_HOST_ONLY)) == AMD_GUEST_ONLY ? 0 : select;
}

static bool amd_counter_access(struct pmu *pmu, struct access *access, unsigned int n, bool count)
{
	if (n >= pmu->core.general)
		return access->fault = true;
	if (!count)
		return stored(access, &pmu->counter[n].select, AMD_SELECT_BITS);
	access->value &= counter_mask();
	return stored(access, &pmu->counter[n].count, UINT64_MAX);
}

static bool amd_l3_access(struct box *box, struct access *access, unsigned int n, bool count)
{
	if (count) {
		access->value &= AMD_L3_COUNT_BITS;
		return stored(access, &box->count[n], UINT64_MAX);
	}
	if (access->value & SELECT_ENABLE)
		start_details(LAB_DATA_CACHES);
	return stored(access, &box->select[n], UINT64_MAX);
}

static bool amd_global_access(struct pmu *pmu, struct access *access)
{
	switch (access->msr) {
	case AMD_GLOBAL_STATUS:
		return constant(access, pmu->global_status);
	case AMD_GLOBAL_CTL:
		return stored(access, &pmu->global_control, existing_counters(pmu));
	case AMD_GLOBAL_STATUS_CLR:
		pmu->global_status &= ~access->value;
		return true;
	case AMD_GLOBAL_STATUS_SET:
		pmu->global_status |= access->value & existing_counters(pmu);
		return true;
	}
	return false;
}

static bool amd_access(struct pmu *pmu, struct access *access)
{
	uint32_t msr = access->msr;

	if (msr - AMD_CTL0 < 2 * AMD_COUNTERS)
		return amd_counter_access(pmu, access, (msr - AMD_CTL0) / 2, msr & 1);
	if (msr - AMD_LEGACY_CTL0 < 2 * AMD_LEGACY_COUNTERS)
		return amd_counter_access(pmu, access, msr % AMD_LEGACY_COUNTERS,
					  msr >= AMD_LEGACY_CTR0);
	if (msr - AMD_L3_CTL0 < 2 * MAX_BOX_COUNTERS && !pmu->is_virtual)
		return amd_l3_access(pmu->package->box, access, (msr - AMD_L3_CTL0) / 2, msr & 1);
	return settings.model->version >= 2 && amd_global_access(pmu, access);
}

static bool amd_rdpmc(struct pmu *pmu, uint32_t index, uint64_t *value)
{
	if (index < pmu->core.general)
		*value = pmu->counter[index].count;
	else if (index - AMD_RDPMC_L3 < MAX_BOX_COUNTERS && !pmu->is_virtual)
		*value = pmu->package->box->count[index - AMD_RDPMC_L3];
	else
		return false;
	return true;
}

/* The lowest bit of the unit mask selects misses, and the others the states of a hit. */
static void amd_lookup(struct package *package, uint32_t line, bool store, bool hit)
{
	struct box *box = package->box;

	for (int n = 0; n < MAX_BOX_COUNTERS; n++) {
		uint64_t select = box->select[n];

		if (select & SELECT_ENABLE && (uint8_t)select == AMD_L3_LOOKUP &&
		    select >> 8 & (hit ? 0xfe : 0x01))
			box->count[n] = (box->count[n] + 1) & AMD_L3_COUNT_BITS;
	}
}

static void amd_cpuid(const struct pmu *pmu, uint32_t leaf, uint32_t subleaf)
{
	const uint32_t topology = BIT(22), core_counters = BIT(23), l3_counters = BIT(28),
		       rapl = BIT(14);
	target_ulong *regs = pmu->env->regs;

	if (settings.model->version >= 2)
		extend_leaves(pmu->env, leaf, AMD_PERFMON_LEAF);
	switch (leaf) {
	case 0x80000001:
		regs[R_EAX] = settings.model->signature;
		regs[R_ECX] |= topology | core_counters | (pmu->is_virtual ? 0 : l3_counters);
		break;
	case 0x80000007:
		regs[R_EDX] |= pmu->is_virtual ? 0 : rapl;
		break;
	case AMD_PERFMON_LEAF:
		if (settings.model->version < 2)
			break;
		regs[R_EAX] = 1;
		regs[R_EBX] = pmu->core.general;
		break;
	}
}

static const struct vendor amd = {
	.select = amd_select,
	.access = amd_access,
	.rdpmc = amd_rdpmc,
	.cpuid = amd_cpuid,
	.lookup = amd_lookup,
	.energy_unit = { 0xc0010299, 0xa1003 },
	.energy = { { 0xc001029b, 1 }, { 0xc001029a, 2 } },
};
