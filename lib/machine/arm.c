// SPDX-License-Identifier: MIT
/* The core types of arm64 processors and their counters, from the kernel's PMU driver. */
#include <hwtally/util.h>

#include "host/trial.h"
#include "machine/parts.h"

#define USUAL_COUNTERS 6

static void read_counters(struct hwt_machine *machine, struct hwt_core_type *type,
			  const struct hwt_pmu *pmu)
{
	int narrow = hwt_arm_largest_group(machine->host, pmu->type, false);

	type->pmu = pmu->name;
	type->pmu_version = 3;
	type->fixed = 1;
	type->fixed_width = 64;
	type->general = hwt_low_bits(narrow < 0 ? USUAL_COUNTERS : (unsigned int)narrow);
	type->width = 32;
	if (narrow < 0)
		type->features |= HWT_PMU_ASSUMED;
	/* A 64-bit event takes two 32-bit counters, so equal groups mean 64-bit counters. */
	else if (hwt_arm_largest_group(machine->host, pmu->type, true) == narrow)
		type->width = 64;
}

static struct hwt_core_type *add_type(struct hwt_machine *machine, const struct hwt_cpuset *cpus)
{
	int cpu = hwt_cpuset_next(cpus, -1);
	uint32_t id = hwt_arm_id(machine, cpu);
	const struct hwt_model *model =
		hwt_find_model(HWT_VENDOR_ARM, hwt_bits(id, 31, 24), hwt_bits(id, 15, 4));
	struct hwt_core_type *type = hwt_add_core_type(machine);

	if (!type)
		return NULL;
	type->cpus = *cpus;
	type->pmu = "armv8_pmuv3";
	type->smt = hwt_has_sibling(machine, cpu);
	if (model)
		type->design = model->design;
	return type;
}

void hwt_find_arm_types(struct hwt_machine *machine)
{
	struct hwt_cpuset rest = *hwt_machine_online(machine);

	hwt_for_each_of(pmu, hwt_machine_pmu, machine) {
		struct hwt_cpuset cpus = pmu->cpus;
		struct hwt_core_type *type;

		hwt_cpuset_intersect(&cpus, &rest);
		if (pmu->kind != HWT_PMU_CORE || !hwt_cpuset_count(&cpus))
			continue;
		type = add_type(machine, &cpus);
		if (type)
			read_counters(machine, type, pmu);
		hwt_cpuset_subtract(&rest, &cpus);
	}
	if (hwt_cpuset_count(&rest) || !machine->type_count)
		add_type(machine, &rest);
	/* Nothing says which cores are the big ones, so each type is named after its design. */
	for (size_t i = 0; machine->type_count > 1 && i < machine->type_count; i++) {
		struct hwt_core_type *type = machine->types[i];

		type->name = strcmp(type->design, "unknown") == 0 ? type->pmu : type->design;
	}
}
