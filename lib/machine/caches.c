// SPDX-License-Identifier: MIT
/* A CPU's caches: from sysfs, or failing that from CPUID. */
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include <hwtally/util.h>

#include "machine/parts.h"

/* In the order of CPUID's codes, which start at 1. */
static const char *const kinds[] = { "data", "instruction", "unified" };

static unsigned int read_number(struct hwt_machine *machine, const char *folder, const char *name)
{
	int64_t number = 0;

	hwt_host_read_number(machine->host, &number, "%s/%s", folder, name);
	return (unsigned int)number;
}

static bool from_sysfs(struct hwt_machine *machine, int cpu, size_t index, struct hwt_cache *cache)
{
	struct hwt_cpuset sharing = { 0 };
	char folder[80], *type hwt_auto_free = NULL, *size hwt_auto_free = NULL, *unit;

	snprintf(folder, sizeof(folder), HWT_CPU_DIR "/cpu%d/cache/index%zu", cpu, index);
	if (hwt_host_read(machine->host, &type, "%s/type", folder))
		return false;
	*cache = (struct hwt_cache){ .type = "unified" };
	for (size_t i = 0; i < HWT_ARRAY_SIZE(kinds); i++)
		if (strcasecmp(type, kinds[i]) == 0)
			cache->type = kinds[i];
	if (hwt_host_read(machine->host, &size, "%s/size", folder) == 0) {
		cache->size = strtoull(size, &unit, 10);
		cache->size <<= *unit == 'K' ? 10 : *unit == 'M' ? 20 : 0;
	}
	cache->level = read_number(machine, folder, "level");
	cache->ways = read_number(machine, folder, "ways_of_associativity");
	cache->line = read_number(machine, folder, "coherency_line_size");
	hwt_host_read_cpus(machine->host, &sharing, "%s/shared_cpu_list", folder);
	cache->shared_by = (unsigned int)hwt_cpuset_count(&sharing);
	return true;
}

static bool from_cpuid(struct hwt_machine *machine, int cpu, size_t index, struct hwt_cache *cache)
{
	bool amd = hwt_machine_processor(machine)->kind == HWT_VENDOR_AMD;
	struct hwt_cpuid leaf =
		hwt_machine_cpuid(machine, cpu, amd ? 0x8000001d : 4, (uint32_t)index);
	unsigned int kind = hwt_bits(leaf.eax, 4, 0);
	unsigned int threads = hwt_bits(hwt_machine_cpuid(machine, cpu, 0xb, 0).ebx, 15, 0);
	unsigned int package = hwt_bits(hwt_machine_cpuid(machine, cpu, 0xb, 1).ebx, 15, 0);

	if (kind < 1 || kind > HWT_ARRAY_SIZE(kinds))
		return false;
	*cache = (struct hwt_cache){
		.level = hwt_bits(leaf.eax, 7, 5),
		.type = kinds[kind - 1],
		.ways = hwt_bits(leaf.ebx, 31, 22) + 1,
		.line = hwt_bits(leaf.ebx, 11, 0) + 1,
		.shared_by = hwt_bits(leaf.eax, 25, 14) + 1,
	};
	cache->size = (uint64_t)cache->ways * cache->line * (hwt_bits(leaf.ebx, 21, 12) + 1) *
		      ((uint64_t)leaf.ecx + 1);
	/* Intel gives the number of IDs that are set aside, which may exceed the CPUs. */
	if (package)
		cache->shared_by = HWT_MIN(cache->shared_by, cache->level == 1 ? threads : package);
	return true;
}

static void find_caches(struct hwt_machine *machine, struct hwt_caches *caches, int cpu)
{
	size_t count = 0;

	while (count < HWT_MAX_CACHES && from_sysfs(machine, cpu, count, &caches->items[count]))
		count++;
	if (!count)
		while (count < HWT_MAX_CACHES &&
		       from_cpuid(machine, cpu, count, &caches->items[count]))
			count++;
	caches->count = count;
	caches->known = true;
}

static const struct hwt_cache *cache_of(struct hwt_machine *machine, struct hwt_caches *caches,
					const struct hwt_cpuset *cpus, size_t index)
{
	if (!caches->known)
		find_caches(machine, caches, hwt_cpuset_next(cpus, -1));
	return index < caches->count ? &caches->items[index] : NULL;
}

const struct hwt_cache *hwt_machine_cache(struct hwt_machine *machine, size_t index)
{
	return cache_of(machine, &machine->caches, hwt_machine_online(machine), index);
}

const struct hwt_cache *hwt_machine_type_cache(struct hwt_machine *machine,
					       const struct hwt_core_type *type, size_t index)
{
	for (size_t i = 0; i < machine->type_count; i++)
		if (machine->types[i] == type)
			return cache_of(machine, &machine->type_caches[i], &type->cpus, index);
	return NULL;
}
