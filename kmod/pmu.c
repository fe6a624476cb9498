// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Which registers each CPU has. Hotplug builds and frees the lists, on that CPU. */
#include "module.h"

#define CORE_EFFICIENT 0x20
#define CORE_PERFORMANCE 0x40

static DEFINE_PER_CPU(struct pmu *, core_pmu);
static DEFINE_PER_CPU(struct pmu *, uncore_pmu); /* or NULL */
static LIST_HEAD(uncore_pmus);

struct leaf {
	u32 eax, ebx, ecx, edx;
};

static struct leaf read_leaf(u32 number, u32 subleaf)
{
	struct leaf leaf = {};

	if (number <= cpuid_eax(number & BIT(31)))
		cpuid_count(number, subleaf, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
	return leaf;
}

static void add_feature(struct hwt_cpu_facts *facts, enum hwt_has feature, bool present)
{
	if (present)
		facts->has |= feature;
}

/* On a hybrid part, leaf 0xA has only what all core types share. */
static void describe_this_core(struct hwt_cpu_facts *facts)
{
	u32 type = boot_cpu_has(X86_FEATURE_HYBRID_CPU) ? read_leaf(0x1a, 0).eax >> 24 : 0;
	struct leaf extension = read_leaf(0x23, 0), counters = read_leaf(0x23, 1);

	facts->efficient = type == CORE_EFFICIENT;
	if (read_leaf(7, 1).eax & BIT(8)) {
		add_feature(facts, HWT_HAS_UMASK2, extension.ebx & BIT(0));
		add_feature(facts, HWT_HAS_EQ, extension.ebx & BIT(1));
		if (extension.eax & BIT(1) && counters.eax) {
			facts->general = counters.eax;
			facts->fixed = counters.ebx;
		}
	} else if (type == CORE_PERFORMANCE && facts->general == 0x3f && facts->fixed == 0x7) {
		/* Alder Lake and Raptor Lake have no leaf that tells. */
		facts->general = 0xff;
		facts->fixed = 0xf;
	}
}

static void describe_intel(struct hwt_cpu_facts *facts)
{
	struct leaf leaf = read_leaf(0xa, 0);
	unsigned int fixed = FIELD_GET(GENMASK(4, 0), leaf.edx);

	facts->version = FIELD_GET(GENMASK(7, 0), leaf.eax);
	if (!facts->version)
		return;
	facts->general = HWT_LOW_BITS(FIELD_GET(GENMASK(15, 8), leaf.eax));
	facts->width = FIELD_GET(GENMASK(23, 16), leaf.eax);
	add_feature(facts, HWT_HAS_CAPABILITIES, boot_cpu_has(X86_FEATURE_PDCM));
	if (facts->version < 2)
		return;

	/* Early Core 2 has three fixed counters, and reports none. */
	if (facts->version < 5 && !boot_cpu_has(X86_FEATURE_HYPERVISOR))
		fixed = max(fixed, 3U);
	facts->fixed = HWT_LOW_BITS(fixed) | (facts->version >= 5 ? leaf.ecx : 0);
	facts->fixed_width = FIELD_GET(GENMASK(12, 5), leaf.edx) ?: facts->width;
	add_feature(facts, HWT_HAS_GLOBAL, true);
	add_feature(facts, HWT_HAS_ANYTHREAD, facts->version >= 3 && !(leaf.edx & BIT(15)));
	add_feature(facts, HWT_HAS_TSX, read_leaf(7, 0).ebx & (BIT(4) | BIT(11)));
	add_feature(facts, HWT_HAS_FORCE_ABORT, read_leaf(7, 0).edx & BIT(13));
	describe_this_core(facts);
}

static void describe_amd(struct hwt_cpu_facts *facts)
{
	struct leaf leaf = read_leaf(0x80000022, 0);
	bool extended = boot_cpu_has(X86_FEATURE_PERFCTR_CORE), version2 = leaf.eax & BIT(0);

	facts->general = HWT_LOW_BITS(version2 ? leaf.ebx & GENMASK(3, 0) : extended ? 6 : 4);
	facts->width = 48;
	add_feature(facts, HWT_HAS_GLOBAL, version2);
	add_feature(facts, HWT_HAS_EXTENDED, extended);
	add_feature(facts, HWT_HAS_L3, boot_cpu_has(X86_FEATURE_PERFCTR_LLC));
}

static void describe(struct hwt_cpu_facts *facts)
{
	u8 vendor = boot_cpu_data.x86_vendor;

	*facts = (struct hwt_cpu_facts){
		.intel = vendor == X86_VENDOR_INTEL,
		.amd = vendor == X86_VENDOR_AMD || vendor == X86_VENDOR_HYGON,
		.family = boot_cpu_data.x86,
		.model = boot_cpu_data.x86_model,
	};
	if (facts->intel)
		describe_intel(facts);
	else if (facts->amd)
		describe_amd(facts);
}

/* The same for the CPUs that share an uncore. */
static u32 uncore_id(const struct hwt_uncore *uncore, unsigned int cpu)
{
	unsigned int sharing;

	if (!uncore->per_cache)
		return topology_physical_package_id(cpu) << 16 | (u16)topology_die_id(cpu);
	/* The CPUs of an L3 differ only in the low bits of their APIC IDs. */
	sharing = FIELD_GET(GENMASK(25, 14), read_leaf(0x8000001d, 3).eax) + 1;
	return read_leaf(0x8000001e, 0).eax >> get_count_order(sharing);
}

static unsigned int count_boxes(const struct hwt_uncore *uncore)
{
	u64 value;

	if (!uncore->count_register || rdmsrq_safe(uncore->count_register, &value))
		return uncore->boxes;
	return min_t(u64, value & uncore->count_mask, uncore->boxes) ?: uncore->boxes;
}

static void list_registers(struct hwt_register_list *list, const struct hwt_cpu_facts *facts,
			   unsigned int boxes)
{
	if (boxes)
		hwt_list_uncore_registers(list, facts, boxes);
	else
		hwt_list_core_registers(list, facts);
}

static void find_counters(struct pmu *pmu, const struct hwt_register *reg)
{
	if (reg->primary != reg->address)
		return;
	for (int number = 0; number < 64; number++)
		if (hwt_register_enable_bits(reg, number) & reg->valid)
			*pmu_counter(pmu, reg->box, number) = (struct counter){ reg, number };
}

static void free_pmu(struct pmu *pmu)
{
	list_del(&pmu->node);
	kfree(pmu->counters);
	kvfree(pmu->records);
	kvfree(pmu->registers);
	kfree(pmu);
}

/* An uncore of so many boxes, or with 0 a core. */
static struct pmu *create_pmu(const struct hwt_cpu_facts *facts, unsigned int boxes)
{
	struct hwt_register_list list = {};
	struct pmu *pmu = kzalloc(sizeof(*pmu), GFP_KERNEL);

	if (!pmu)
		return NULL;
	INIT_LIST_HEAD(&pmu->node);
	raw_spin_lock_init(&pmu->lock);
	list_registers(&list, facts, boxes);
	pmu->register_count = list.count;
	pmu->counter_count = boxes ? boxes * HWT_BOX_COUNTERS_MAX : 64;
	pmu->registers = kvcalloc(list.count, sizeof(*pmu->registers), GFP_KERNEL);
	pmu->records = kvcalloc(list.count, sizeof(*pmu->records), GFP_KERNEL);
	pmu->counters = kcalloc(pmu->counter_count, sizeof(*pmu->counters), GFP_KERNEL);
	if (!pmu->registers || !pmu->records || !pmu->counters) {
		free_pmu(pmu);
		return NULL;
	}

	list = (struct hwt_register_list){ pmu->registers, pmu->register_count };
	list_registers(&list, facts, boxes);
	sort(list.items, list.count, sizeof(*list.items), hwt_compare_registers, NULL);
	for (size_t i = 0; i < list.count; i++)
		find_counters(pmu, &list.items[i]);
	return pmu;
}

static struct pmu *get_uncore(const struct hwt_cpu_facts *facts, unsigned int cpu)
{
	const struct hwt_uncore *uncore = hwt_find_uncore(facts);
	u32 id = uncore_id(uncore, cpu);
	struct pmu *pmu;

	list_for_each_entry(pmu, &uncore_pmus, node)
		if (pmu->id == id)
			return pmu;
	pmu = create_pmu(facts, count_boxes(uncore));
	if (pmu) {
		pmu->id = id;
		list_add(&pmu->node, &uncore_pmus);
	}
	return pmu;
}

static struct pmu *join(struct pmu *pmu, unsigned int cpu)
{
	if (pmu) {
		cpumask_set_cpu(cpu, &pmu->served);
		pmu->online++;
	}
	return pmu;
}

static void leave(struct pmu **place)
{
	struct pmu *pmu = *place;

	*place = NULL;
	if (pmu && --pmu->online == 0) {
		owner_release(pmu, NULL);
		free_pmu(pmu);
	}
}

int pmu_cpu_online(unsigned int cpu)
{
	struct hwt_cpu_facts facts;

	describe(&facts);
	per_cpu(core_pmu, cpu) = join(create_pmu(&facts, 0), cpu);
	if (!per_cpu(core_pmu, cpu))
		return -ENOMEM;
	if (!hwt_find_uncore(&facts))
		return 0;
	per_cpu(uncore_pmu, cpu) = join(get_uncore(&facts, cpu), cpu);
	if (per_cpu(uncore_pmu, cpu))
		return 0;
	leave(&per_cpu(core_pmu, cpu));
	return -ENOMEM;
}

/* This is the last chance to restore its registers. */
int pmu_cpu_offline(unsigned int cpu)
{
	leave(&per_cpu(core_pmu, cpu));
	leave(&per_cpu(uncore_pmu, cpu));
	return 0;
}

const struct hwt_register *pmu_register(const struct pmu *pmu, u32 address)
{
	struct hwt_register key = { .address = address };

	if (!pmu)
		return NULL;
	return bsearch(&key, pmu->registers, pmu->register_count, sizeof(key),
		       hwt_compare_registers);
}

const struct hwt_register *pmu_find(unsigned int cpu, u32 address, struct pmu **pmu)
{
	const struct hwt_register *reg;

	*pmu = per_cpu(core_pmu, cpu);
	reg = pmu_register(*pmu, address);
	if (reg)
		return reg;
	*pmu = per_cpu(uncore_pmu, cpu);
	return pmu_register(*pmu, address);
}

/* For on_each_cpu(). */
void pmu_release_here(void *client)
{
	struct pmu *pmus[] = { this_cpu_read(core_pmu), this_cpu_read(uncore_pmu) };

	for (int i = 0; i < ARRAY_SIZE(pmus); i++)
		if (pmus[i])
			owner_release(pmus[i], client);
}
