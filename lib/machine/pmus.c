// SPDX-License-Identifier: MIT
/* The PMUs that the kernel offers. A server has hundreds, so each is read when it is asked for. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include <hwtally/pmu.h>
#include <hwtally/util.h>

#include "machine/parts.h"

/* This limits the work on a damaged snapshot. The largest servers have far fewer PMUs. */
#define MAX_PMUS 8192

/* These sampling PMUs have a cpumask as uncore PMUs do, but they follow a task. */
static bool is_sampler(const char *name)
{
	return strncmp(name, "arm_spe", 7) == 0 || strncmp(name, "ibs_", 4) == 0;
}

static enum hwt_pmu_kind read_kind(struct hwt_machine *machine, struct hwt_pmu *pmu)
{
	char folder[sizeof(HWT_PMU_DIR) + NAME_MAX + 1];

	snprintf(folder, sizeof(folder), HWT_PMU_DIR "/%s", pmu->name);
	if (strcmp(pmu->name, "software") == 0)
		return HWT_PMU_SOFTWARE;
	if (strcmp(pmu->name, "cpu") == 0) {
		pmu->cpus = *hwt_machine_online(machine);
		return HWT_PMU_CORE;
	}
	if (hwt_host_read_cpus(machine->host, &pmu->cpus, "%s/cpus", folder) == 0)
		return HWT_PMU_CORE;
	if (!is_sampler(pmu->name) &&
	    hwt_host_read_cpus(machine->host, &pmu->cpus, "%s/cpumask", folder) == 0)
		return HWT_PMU_UNCORE;
	return HWT_PMU_OTHER;
}

static const struct hwt_pmu *add_pmu(struct hwt_machine *machine, const char *name)
{
	size_t size = strlen(name) + 1;
	struct hwt_pmu *pmu;
	int64_t type;

	if (size > NAME_MAX || strchr(name, '/') ||
	    hwt_host_read_number(machine->host, &type, HWT_PMU_DIR "/%s/type", name))
		return NULL;
	pmu = calloc(1, sizeof(*pmu) + size);
	if (!pmu)
		return NULL;
	pmu->name = memcpy(pmu + 1, name, size);
	pmu->type = (uint32_t)type;
	pmu->kind = read_kind(machine, pmu);
	return hwt_append_owned(machine->pmus, machine->pmu_count, pmu) ? NULL : pmu;
}

const struct hwt_pmu *hwt_machine_find_pmu(struct hwt_machine *machine, const char *name)
{
	for (size_t i = 0; i < machine->pmu_count; i++)
		if (strcmp(machine->pmus[i]->name, name) == 0)
			return machine->pmus[i];
	return machine->pmus_listed ? NULL : add_pmu(machine, name);
}

size_t hwt_unit_name_length(const char *name)
{
	const char *last = strrchr(name, '_');

	if (last && last[1] && !last[1 + strspn(last + 1, "0123456789")])
		return (size_t)(last - name);
	return strlen(name);
}

static int by_name(const void *a, const void *b)
{
	return strverscmp((*(struct hwt_pmu *const *)a)->name, (*(struct hwt_pmu *const *)b)->name);
}

const struct hwt_pmu *hwt_machine_pmu(struct hwt_machine *machine, size_t index)
{
	char *names hwt_auto_free = NULL;

	if (!machine->pmus_listed) {
		hwt_host_list(machine->host, &names, HWT_PMU_DIR);
		hwt_for_each_line(name, names)
			if (machine->pmu_count < MAX_PMUS)
				hwt_machine_find_pmu(machine, name);
		if (machine->pmu_count)
			qsort(machine->pmus, machine->pmu_count, sizeof(struct hwt_pmu *), by_name);
		machine->pmus_listed = true;
	}
	return index < machine->pmu_count ? machine->pmus[index] : NULL;
}
