// SPDX-License-Identifier: MIT
/* The core types of x86 processors and their counters, from CPUID. */
#include <hwtally/util.h>

#include "machine/parts.h"

/* A mask of counters has 32 bits for general ones, and the fixed control has room for 16. */
#define GENERAL_MASK 0xffffffffU
#define FIXED_MASK 0xffffU

/* The kinds of core in a hybrid part. */
enum flavour {
	PERFORMANCE,
	EFFICIENT,
	LOW_POWER,
	FLAVOURS,
};

static const struct {
	const char *name, *pmu;
	unsigned int hybrid_type;
} flavours[FLAVOURS] = {
	[PERFORMANCE] = { "performance", "cpu_core", HWT_HYBRID_PERFORMANCE },
	[EFFICIENT] = { "efficient", "cpu_atom", HWT_HYBRID_EFFICIENT },
	[LOW_POWER] = { "low-power", "cpu_lowpower", HWT_HYBRID_EFFICIENT },
};

static bool is_hybrid(struct hwt_machine *machine)
{
	return machine->processor.kind == HWT_VENDOR_INTEL &&
	       hwt_bit(hwt_machine_cpuid(machine, -1, 7, 0).edx, 15);
}

static const struct hwt_model *model_of(struct hwt_machine *machine)
{
	static const struct hwt_model unknown = { .design = "unknown" };
	const struct hwt_processor *cpu = hwt_machine_processor(machine);
	const struct hwt_model *model = hwt_find_model(cpu->kind, cpu->family, cpu->model);

	return model ? model : &unknown;
}

static void add_feature(struct hwt_core_type *type, enum hwt_pmu_feature feature, bool present)
{
	if (present)
		type->features |= feature;
}

static void read_amd_counters(struct hwt_machine *machine, struct hwt_core_type *type)
{
	uint32_t units = hwt_machine_cpuid(machine, -1, 0x80000001, 0).ecx;
	struct hwt_cpuid monitoring = hwt_machine_cpuid(machine, -1, 0x80000022, 0);
	bool version2 = hwt_bit(monitoring.eax, 0);
	unsigned int count = 4;

	if (version2)
		count = hwt_bits(monitoring.ebx, 3, 0);
	else if (hwt_bit(units, 23))
		count = 6;
	else if (machine->processor.hypervisor && !hwt_machine_find_pmu(machine, "cpu"))
		return; /* No bit announces the four old counters, and a guest seldom has them. */
	type->pmu_version = version2 ? 2 : 1;
	type->general = hwt_low_bits(count);
	type->width = 48;
	add_feature(type, HWT_PMU_GLOBAL_CONTROL, version2);
	add_feature(type, HWT_PMU_AMD_EXTENDED, hwt_bit(units, 23));
	add_feature(type, HWT_PMU_AMD_FABRIC, hwt_bit(units, 24));
	add_feature(type, HWT_PMU_AMD_L3, hwt_bit(units, 28));
}

static void read_leaf_a(struct hwt_machine *machine, struct hwt_core_type *type, int cpu)
{
	struct hwt_cpuid leaf = hwt_machine_cpuid(machine, cpu, 0xa, 0);
	unsigned int fixed = hwt_bits(leaf.edx, 4, 0);

	type->pmu_version = hwt_bits(leaf.eax, 7, 0);
	if (!type->pmu_version)
		return;
	type->general = hwt_low_bits(hwt_bits(leaf.eax, 15, 8)) & GENERAL_MASK;
	type->width = HWT_MIN(hwt_bits(leaf.eax, 23, 16), 64);
	type->arch_events = ~leaf.ebx & hwt_low_bits(hwt_bits(leaf.eax, 31, 24));
	if (type->pmu_version < 2)
		return;
	/* Early Core 2 has three fixed counters, and reports none. */
	if (type->pmu_version < 5 && !machine->processor.hypervisor)
		fixed = HWT_MAX(fixed, 3);
	type->fixed = (hwt_low_bits(fixed) | (type->pmu_version >= 5 ? leaf.ecx : 0)) & FIXED_MASK;
	type->fixed_width = HWT_MIN(hwt_bits(leaf.edx, 12, 5), 64);
	if (type->fixed && !type->fixed_width)
		type->fixed_width = type->width;
	add_feature(type, HWT_PMU_GLOBAL_CONTROL, true);
	add_feature(type, HWT_PMU_ANYTHREAD, type->pmu_version >= 3 && !hwt_bit(leaf.edx, 15));
}

/* Leaf 0x23 describes the core that runs it, while leaf 0xA has only what all types share. */
static void read_leaf_23(struct hwt_machine *machine, struct hwt_core_type *type, int cpu)
{
	struct hwt_cpuid leaf, counters;

	if (!hwt_bit(hwt_machine_cpuid(machine, -1, 7, 1).eax, 8))
		return;
	/* Whichever CPU we happen to run on may be of another type. */
	if (cpu < 0 && is_hybrid(machine))
		return;
	leaf = hwt_machine_cpuid(machine, cpu, 0x23, 0);
	add_feature(type, HWT_PMU_UMASK2, hwt_bit(leaf.ebx, 0));
	add_feature(type, HWT_PMU_EQ, hwt_bit(leaf.ebx, 1));
	counters = hwt_machine_cpuid(machine, cpu, 0x23, 1);
	if (hwt_bit(leaf.eax, 1) && counters.eax) {
		type->general = counters.eax;
		type->fixed = counters.ebx & FIXED_MASK;
	}
	if (hwt_bit(leaf.eax, 3))
		type->arch_events = hwt_machine_cpuid(machine, cpu, 0x23, 3).eax;
}

static void read_intel_counters(struct hwt_machine *machine, struct hwt_core_type *type, int cpu)
{
	struct hwt_cpuid features;

	read_leaf_a(machine, type, cpu);
	if (!type->pmu_version)
		return;
	features = hwt_machine_cpuid(machine, -1, 7, 0);
	add_feature(type, HWT_PMU_CAPABILITIES,
		    hwt_bit(hwt_machine_cpuid(machine, -1, 1, 0).ecx, 15));
	add_feature(type, HWT_PMU_TSX, hwt_bit(features.ebx, 4) || hwt_bit(features.ebx, 11));
	add_feature(type, HWT_PMU_TSX_FORCE_ABORT, hwt_bit(features.edx, 13));
	/* Later microcode aborts every transaction (bit 11), so none can corrupt the counter. */
	add_feature(type, HWT_PMU_TSX_ERRATUM,
		    hwt_bit(features.edx, 13) && !hwt_bit(features.edx, 11));
	read_leaf_23(machine, type, cpu);
}

/* `id` is leaf 0x1A's EAX, and `cpu` one of the type's that CPUID can reach, or -1. */
static struct hwt_core_type *add_hybrid_type(struct hwt_machine *machine, enum flavour flavour,
					     uint32_t id, int cpu)
{
	const struct hwt_model *model = model_of(machine);
	const char *designs[FLAVOURS] = { model->design, model->efficient, model->low_power };
	struct hwt_core_type *type = hwt_add_core_type(machine);

	if (!type)
		return NULL;
	type->hybrid_type = hwt_bits(id, 31, 24);
	type->native_model = hwt_bits(id, 23, 0);
	type->name = flavours[flavour].name;
	type->pmu = flavours[flavour].pmu;
	if (model->efficient && designs[flavour])
		type->design = designs[flavour];
	read_intel_counters(machine, type, cpu);
	/* If firmware has turned the efficient cores off, the leaf already lists every counter. */
	if (model->understated && flavour == PERFORMANCE && type->general == 0x3f &&
	    type->fixed == 0x7) {
		type->general = 0xff;
		type->fixed = 0xf;
	}
	return type;
}

static uint32_t hybrid_id(struct hwt_machine *machine, int cpu)
{
	return hwt_machine_cpuid(machine, cpu, 0x1a, 0).eax;
}

/* The kernel's list saves running CPUID on every CPU, and covers those outside our cpuset. */
static void add_listed_type(struct hwt_machine *machine, enum flavour flavour,
			    struct hwt_cpuset *rest)
{
	const struct hwt_pmu *pmu = hwt_machine_find_pmu(machine, flavours[flavour].pmu);
	struct hwt_cpuset cpus = *rest;
	struct hwt_core_type *type;
	uint32_t id;
	int cpu;

	if (!pmu)
		return;
	hwt_cpuset_intersect(&cpus, &pmu->cpus);
	cpu = hwt_cpuset_next(&cpus, -1);
	if (cpu < 0)
		return;
	while (cpu >= 0 && !hybrid_id(machine, cpu))
		cpu = hwt_cpuset_next(&cpus, cpu);
	id = cpu < 0 ? flavours[flavour].hybrid_type << 24 : hybrid_id(machine, cpu);
	type = add_hybrid_type(machine, flavour, id, cpu);
	if (type)
		type->cpus = cpus;
	hwt_cpuset_subtract(rest, &cpus);
}

static enum flavour flavour_of(const struct hwt_model *model, uint32_t id)
{
	if (hwt_bits(id, 31, 24) != HWT_HYBRID_EFFICIENT)
		return PERFORMANCE;
	if (model->low_power && hwt_bits(id, 23, 0) == model->low_power_native_model)
		return LOW_POWER;
	return EFFICIENT;
}

static void add_unlisted_cpu(struct hwt_machine *machine, int cpu)
{
	uint32_t id = hybrid_id(machine, cpu);
	struct hwt_core_type *type = NULL;

	if (!id)
		return;
	for (size_t i = 0; !type && i < machine->type_count; i++)
		if ((machine->types[i]->hybrid_type << 24 | machine->types[i]->native_model) == id)
			type = machine->types[i];
	if (!type)
		type = add_hybrid_type(machine, flavour_of(model_of(machine), id), id, cpu);
	if (type)
		hwt_cpuset_add(&type->cpus, cpu);
}

static void find_hybrid_types(struct hwt_machine *machine)
{
	struct hwt_cpuset rest = *hwt_machine_online(machine);

	for (enum flavour flavour = PERFORMANCE; flavour < FLAVOURS; flavour++)
		add_listed_type(machine, flavour, &rest);
	hwt_for_each_cpu(cpu, &rest)
		add_unlisted_cpu(machine, cpu);
}

static void add_only_type(struct hwt_machine *machine)
{
	struct hwt_core_type *type = hwt_add_core_type(machine);

	type->cpus = *hwt_machine_online(machine);
	type->design = model_of(machine)->design;
	if (machine->processor.kind == HWT_VENDOR_AMD)
		read_amd_counters(machine, type);
	else
		read_intel_counters(machine, type, -1);
	/* A hybrid model without efficient cores keeps the name of its PMU. */
	if (model_of(machine)->efficient &&
	    hwt_machine_find_pmu(machine, flavours[PERFORMANCE].pmu))
		type->pmu = flavours[PERFORMANCE].pmu;
	if (model_of(machine)->efficient && !is_hybrid(machine))
		type->hybrid_type = HWT_HYBRID_PERFORMANCE;
}

/* Before Ice Lake, eight counters mean that SMT is off, which the topology leaf does not show. */
static bool has_both_threads_counters(struct hwt_machine *machine, const struct hwt_core_type *type)
{
	return machine->processor.kind == HWT_VENDOR_INTEL && !machine->processor.hypervisor &&
	       type->pmu_version < 5 && type->general == 0xff;
}

void hwt_find_x86_types(struct hwt_machine *machine)
{
	/* A kernel that does not know the model drives all cores as one PMU. */
	if (is_hybrid(machine) && !hwt_machine_find_pmu(machine, "cpu"))
		find_hybrid_types(machine);
	if (!machine->type_count)
		add_only_type(machine);
	hwt_for_each(type, machine->types, machine->type_count)
		type->smt = hwt_has_sibling(machine, hwt_cpuset_next(&type->cpus, -1)) &&
			    !has_both_threads_counters(machine, type);
}
