// SPDX-License-Identifier: MIT
/* The core types of arm64 processors and their counters, from the kernel's PMU driver. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <hwtally/util.h>

#include "machine/parts.h"

#define MAX_COUNTERS 31
#define USUAL_COUNTERS 6
#define BRANCH_MISSES 0x10 /* no fixed counter can take it */
#define CONFIG1_LONG 1

/* The driver refuses a group that it could never schedule. None of these events ever runs. */
static int largest_group(uint32_t type, uint64_t config1)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = BRANCH_MISSES,
		.config1 = config1,
		.disabled = 1,
		.enable_on_exec = 1, /* or the driver leaves the event out of its check */
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	int fds[MAX_COUNTERS], count, err = 0;

	for (count = 0; count < MAX_COUNTERS; count++) {
		fds[count] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, count ? fds[0] : -1,
					  PERF_FLAG_FD_CLOEXEC);
		if (fds[count] < 0) {
			err = errno == EINVAL && count ? 0 : -errno;
			break;
		}
	}
	for (int i = count - 1; i >= 0; i--)
		close(fds[i]);
	return err ? err : count;
}

/* Only the kernel can read the number of counters. A 64-bit event takes two narrow ones. */
static int probe_counters(char **text, const void *argument)
{
	const struct hwt_pmu *pmu = argument;
	int count = largest_group(pmu->type, 0);

	if (count < 0)
		return count;
	*text = hwt_format("%d %d", count,
			   largest_group(pmu->type, CONFIG1_LONG) == count ? 64 : 32);
	return *text ? 0 : -ENOMEM;
}

static void read_counters(struct hwt_machine *machine, struct hwt_core_type *type,
			  const struct hwt_pmu *pmu)
{
	char *text = NULL, *width;

	type->pmu = pmu->name;
	type->pmu_version = 3;
	type->fixed = 1;
	type->fixed_width = 64;
	if (hwt_host_probe(machine->host, &text, probe_counters, pmu, "counters of %s", pmu->name)) {
		type->general = hwt_low_bits(USUAL_COUNTERS);
		type->width = 32;
		type->features |= HWT_PMU_ASSUMED;
		return;
	}
	type->general = hwt_low_bits((unsigned int)strtoul(text, &width, 10)) &
			hwt_low_bits(MAX_COUNTERS);
	type->width = strtoul(width, NULL, 10) == 64 ? 64 : 32;
	free(text);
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
	const struct hwt_pmu *pmu;

	for (size_t i = 0; (pmu = hwt_machine_pmu(machine, i)); i++) {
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
	/* Nothing says which cores are the big ones, so they go by their design. */
	for (size_t i = 0; machine->type_count > 1 && i < machine->type_count; i++) {
		struct hwt_core_type *type = machine->types[i];

		type->name = strcmp(type->design, "unknown") == 0 ? type->pmu : type->design;
	}
}
