// SPDX-License-Identifier: MIT
/* Saves a snapshot, by asking a recording host everything that any command may want to know. */
#include <stdlib.h>

#include <hwtally/doctor.h>
#include <hwtally/util.h>

#include "machine/parts.h"

#define LEAVES 0x30
#define SUBLEAVES 6

static void record_leaves(struct hwt_machine *machine, int cpu)
{
	static const uint32_t with_subleaves[] = { 4, 7, 0xb, 0x23, 0x8000001d };

	for (uint32_t leaf = 0; leaf < LEAVES; leaf++) {
		if (leaf != 3) /* the processor's serial number */
			hwt_machine_cpuid(machine, cpu, leaf, 0);
		hwt_machine_cpuid(machine, cpu, 0x80000000 + leaf, 0);
	}
	for (size_t i = 0; i < HWT_ARRAY_SIZE(with_subleaves); i++)
		for (uint32_t subleaf = 1; subleaf < SUBLEAVES; subleaf++)
			hwt_machine_cpuid(machine, cpu, with_subleaves[i], subleaf);
}

static void record_folder(struct hwt_host *host, const char *pmu, const char *folder)
{
	char *names hwt_auto_free = NULL;

	hwt_host_list(host, &names, HWT_PMU_DIR "/%s/%s", pmu, folder);
	hwt_for_each_line(name, names)
		hwt_host_read(host, NULL, HWT_PMU_DIR "/%s/%s/%s", pmu, folder, name);
}

static void record_machine(struct hwt_machine *machine)
{
	static const char *const folders[] = { "format", "events", "caps" };
	struct hwt_place place;

	record_leaves(machine, -1);
	hwt_for_each_core_type(type, machine) {
		if (type->hybrid_type)
			record_leaves(machine, hwt_cpuset_next(&type->cpus, -1));
		hwt_machine_type_cache(machine, type, 0);
		hwt_watchdog_counters(machine, type);
	}
	hwt_for_each_cpu(cpu, hwt_machine_online(machine))
		hwt_machine_place(machine, cpu, &place);
	hwt_host_read(machine->host, NULL, HWT_CPU_DIR "/present");
	hwt_for_each_of(pmu, hwt_machine_pmu, machine)
		for (size_t j = 0; j < HWT_ARRAY_SIZE(folders); j++)
			record_folder(machine->host, pmu->name, folders[j]);
}

int hwt_machine_save(struct hwt_machine *machine, const char *file)
{
	/* A new machine is needed, because `machine` would not ask again for what it knows. */
	struct hwt_machine *afresh;

	if (hwt_host_is_dump(machine->host))
		return hwt_fail(-EINVAL, "bad-input", "use the dump itself with --machine",
				"a CPUID dump holds too little to make a snapshot of");
	afresh = calloc(1, sizeof(*afresh));
	if (!afresh)
		return hwt_no_memory();
	afresh->host = machine->host;
	hwt_host_record(machine->host);
	record_machine(afresh);
	afresh->host = NULL;
	hwt_machine_close(afresh);
	return hwt_host_save(machine->host, file);
}
