// SPDX-License-Identifier: MIT
/* Opening and closing a machine, and its list of core types. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "machine/parts.h"

int hwt_machine_open(struct hwt_machine **machine, const char *file)
{
	struct hwt_machine *opened = calloc(1, sizeof(*opened));
	int err;

	if (!opened)
		return hwt_no_memory();
	err = hwt_host_open(&opened->host, file);
	if (err) {
		free(opened);
		return err;
	}
	*machine = opened;
	return 0;
}

struct hwt_attachment *hwt_machine_attachment(struct hwt_machine *machine)
{
	return &machine->attachment;
}

void hwt_machine_close(struct hwt_machine *machine)
{
	if (!machine)
		return;
	if (machine->attachment.data)
		machine->attachment.release(machine->attachment.data);
	for (size_t i = 1; i < machine->type_count; i++)
		free(machine->types[i]);
	for (size_t i = 0; i < machine->pmu_count; i++)
		free(machine->pmus[i]);
	free(machine->pmus);
	free(machine->places);
	hwt_host_close(machine->host);
	free(machine);
}

bool hwt_machine_is_live(const struct hwt_machine *machine)
{
	return hwt_host_is_live(machine->host);
}

struct hwt_host *hwt_machine_host(struct hwt_machine *machine)
{
	return machine->host;
}

struct hwt_cpuid hwt_machine_cpuid(struct hwt_machine *machine, int cpu, uint32_t leaf,
				   uint32_t subleaf)
{
	struct hwt_cpuid highest, registers;

	/* Beyond the highest leaf, Intel's CPUs answer with another leaf's data. */
	if (hwt_host_cpuid(machine->host, -1, leaf & 0xffff0000, 0, &highest) ||
	    (leaf > highest.eax && (leaf & 0xffff)) ||
	    hwt_host_cpuid(machine->host, cpu, leaf, subleaf, &registers))
		return (struct hwt_cpuid){ 0 };
	return registers;
}

struct hwt_core_type *hwt_add_core_type(struct hwt_machine *machine)
{
	struct hwt_core_type *type = &machine->first_type;

	if (machine->type_count == HWT_MAX_CORE_TYPES)
		return NULL;
	if (machine->type_count)
		type = malloc(sizeof(*type));
	if (type) {
		*type = (struct hwt_core_type){ .name = "core", .pmu = "cpu", .design = "unknown" };
		machine->types[machine->type_count++] = type;
	}
	return type;
}

const struct hwt_core_type *hwt_machine_core_type(struct hwt_machine *machine, size_t index)
{
	if (!machine->type_count) {
		if (hwt_machine_processor(machine)->kind == HWT_VENDOR_ARM)
			hwt_find_arm_types(machine);
		else
			hwt_find_x86_types(machine);
	}
	return index < machine->type_count ? machine->types[index] : NULL;
}

const struct hwt_core_type *hwt_machine_type_of(struct hwt_machine *machine, int cpu)
{
	hwt_for_each_core_type(type, machine)
		if (hwt_cpuset_has(&type->cpus, cpu))
			return type;
	return NULL;
}

uint64_t hwt_watchdog_counters(struct hwt_machine *machine, const struct hwt_core_type *type)
{
	unsigned int cycles = hwt_machine_processor(machine)->kind == HWT_VENDOR_ARM ? 0 : 1;
	int64_t on = 0;

	hwt_host_read_number(machine->host, &on, HWT_WATCHDOG_FILE);
	if (on <= 0 || !hwt_machine_find_pmu(machine, type->pmu))
		return 0;
	/* The watchdog takes the fixed counter for cycles, or else the first general counter. */
	if (type->fixed >> cycles & 1)
		return HWT_BIT(HWT_FIXED(cycles));
	return type->general & (0 - type->general);
}
