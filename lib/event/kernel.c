// SPDX-License-Identifier: MIT
/* The events that the kernel defines: software, caches and sysfs's names. */
#include <stdio.h>
#include <string.h>

#include "event/event.h"
#include "os/perf.h"

/* PERF_COUNT_SW_CGROUP_SWITCHES, which older headers lack. */
#define CGROUP_SWITCHES 11

static const struct software {
	const char *name;
	const char *others;
	unsigned int config;
	const char *description;
	const char *unit;
	const char *pmu; /* NULL for "software" */
} software[] = {
	{ "task-clock", "", PERF_COUNT_SW_TASK_CLOCK, "Time on a CPU", "ns" },
	{ "cpu-clock", "", PERF_COUNT_SW_CPU_CLOCK, "Time by each CPU's clock", "ns" },
	{ "page-faults", "faults", PERF_COUNT_SW_PAGE_FAULTS, "Page faults" },
	{ "minor-faults", "", PERF_COUNT_SW_PAGE_FAULTS_MIN, "Page faults served from memory" },
	{ "major-faults", "", PERF_COUNT_SW_PAGE_FAULTS_MAJ, "Page faults that waited for I/O" },
	{ "context-switches", "cs", PERF_COUNT_SW_CONTEXT_SWITCHES, "Context switches" },
	{ "cpu-migrations", "migrations", PERF_COUNT_SW_CPU_MIGRATIONS, "Moves to another CPU" },
	{ "alignment-faults", "", PERF_COUNT_SW_ALIGNMENT_FAULTS, "Unaligned accesses fixed up" },
	{ "emulation-faults", "", PERF_COUNT_SW_EMULATION_FAULTS, "Instructions emulated" },
	{ "cgroup-switches", "", CGROUP_SWITCHES, "Switches to another cgroup" },
	{ "duration_time", "", HWT_DURATION_TIME, "Elapsed time", "ns", HWT_TOOL_PMU },
	{ "user_time", "", HWT_USER_TIME, "CPU time in user mode", "ns", HWT_TOOL_PMU },
	{ "system_time", "", HWT_SYSTEM_TIME, "CPU time in the kernel", "ns", HWT_TOOL_PMU },
};

enum hwt_tool_event hwt_tool_event_of(const struct hwt_event *event)
{
	const struct hwt_encoding *encoding = event->encoding_count ? event->encodings[0] : NULL;

	if (!encoding || encoding->type != UINT32_MAX || !hwt_same(encoding->pmu, HWT_TOOL_PMU))
		return HWT_NO_TOOL;
	return encoding->config <= HWT_SYSTEM_TIME ? encoding->config : HWT_NO_TOOL;
}

static bool is_software(const struct hwt_encoding *encoding, uint64_t config)
{
	return encoding->type == PERF_TYPE_SOFTWARE && encoding->kind == HWT_PMU_SOFTWARE &&
	       encoding->config == config;
}

bool hwt_is_clock(const struct hwt_encoding *encoding)
{
	return is_software(encoding, PERF_COUNT_SW_TASK_CLOCK) ||
	       is_software(encoding, PERF_COUNT_SW_CPU_CLOCK);
}

bool hwt_is_kernel_only(const struct hwt_encoding *encoding)
{
	return is_software(encoding, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
	       is_software(encoding, PERF_COUNT_SW_CPU_MIGRATIONS) ||
	       is_software(encoding, CGROUP_SWITCHES);
}

int hwt_search_software(struct hwt_search *search)
{
	int err = 0;

	for (size_t i = 0; !err && i < HWT_ARRAY_SIZE(software); i++) {
		const struct software *row = &software[i];
		char terms[32];

		if (search->name && !hwt_word_in(search->name, row->name) &&
		    !hwt_word_in(search->name, row->others))
			continue;
		snprintf(terms, sizeof(terms), "config=%u", row->config);
		err = hwt_search_offer(search, &(struct hwt_definition){
						       .name = row->name,
						       .portable = row->name,
						       .source = "software",
						       .pmu = row->pmu ?: "software",
						       .terms = terms,
						       .description = row->description,
						       .unit = row->unit,
					       });
	}
	return err;
}

#define LOADS (1 << PERF_COUNT_HW_CACHE_OP_READ)
#define STORES (1 << PERF_COUNT_HW_CACHE_OP_WRITE)
#define PREFETCHES (1 << PERF_COUNT_HW_CACHE_OP_PREFETCH)

/*
 * In the order of enum perf_hw_cache_id. An Arm core opens a cache event whether or not it
 * implements it, so the kernel must list the common event for that cache's accesses or misses.
 */
static const struct cache {
	const char *name;
	unsigned int operations;
	const char *arm[2];
} caches[] = {
	{ "L1-dcache", LOADS | STORES | PREFETCHES, { "l1d_cache", "l1d_cache_refill" } },
	{ "L1-icache", LOADS | PREFETCHES, { "l1i_cache", "l1i_cache_refill" } },
	{ "LLC", LOADS | STORES | PREFETCHES, { "ll_cache_rd", "ll_cache_miss_rd" } },
	{ "dTLB", LOADS | STORES | PREFETCHES, { "l1d_tlb", "l1d_tlb_refill" } },
	{ "iTLB", LOADS, { "l1i_tlb", "l1i_tlb_refill" } },
	{ "branch", LOADS, { "br_pred", "br_mis_pred" } },
	{ "node", LOADS | STORES | PREFETCHES, { "bus_access", "remote_access" } },
};

static const char *const operations[][2] = {
	{ "loads", "load-misses" },
	{ "stores", "store-misses" },
	{ "prefetches", "prefetch-misses" },
};

static bool may_count(struct hwt_machine *machine, const struct hwt_core_type *type,
		      const char *arm_event)
{
	struct hwt_unit unit;

	if (hwt_machine_processor(machine)->kind != HWT_VENDOR_ARM)
		return true;
	hwt_unit_of_core(&unit, machine, type);
	return hwt_unit_lists(&unit, arm_event);
}

static int offer_cache(struct hwt_search *search, size_t id, size_t operation, size_t misses)
{
	char name[64], terms[32];
	struct hwt_definition definition = {
		.name = name,
		.source = "cache",
		.description = "The kernel's choice of event for this cache, if it has one",
		.generic = true,
	};
	int err = 0;

	snprintf(name, sizeof(name), "%s-%s", caches[id].name, operations[operation][misses]);
	if (search->name && hwt_name_compare(search->name, name) != 0)
		return 0;
	snprintf(terms, sizeof(terms), "config=%zu", id | operation << 8 | misses << 16);
	definition.portable = name;
	for (size_t i = 0;
	     !err && (definition.core_type = hwt_machine_core_type(search->machine, i)); i++) {
		bool here =
			may_count(search->machine, definition.core_type, caches[id].arm[misses]);

		definition.terms = here ? terms : NULL;
		err = hwt_search_offer(search, &definition);
	}
	return err;
}

int hwt_search_caches(struct hwt_search *search)
{
	int err = 0;

	for (size_t id = 0; id < HWT_ARRAY_SIZE(caches); id++)
		for (size_t i = 0; !err && i < 2 * HWT_ARRAY_SIZE(operations); i++)
			if (caches[id].operations & 1U << i / 2)
				err = offer_cache(search, id, i / 2, i % 2);
	return err;
}

static int offer_alias(struct hwt_search *search, const struct hwt_unit *unit, const char *name)
{
	char *terms hwt_auto_free = NULL;

	if (hwt_unit_alias(unit, name, &terms))
		return 0;
	return hwt_search_offer(search, &(struct hwt_definition){
						.name = name,
						.source = "sysfs",
						.core_type = unit->core_type,
						.pmu = unit->name,
						.terms = name,
						.description = terms,
					});
}

static int offer_aliases(struct hwt_search *search, const struct hwt_unit *unit)
{
	char *names hwt_auto_free = NULL;
	int err = 0;

	if (search->name)
		return offer_alias(search, unit, search->name);
	names = hwt_unit_folder(unit, "events");
	hwt_for_each_line(name, names)
		if (!err)
			err = offer_alias(search, unit, name);
	return err;
}

int hwt_search_sysfs(struct hwt_search *search)
{
	const struct hwt_pmu *pmu;
	int err = 0;

	/* No sysfs name has a separator, and most vendor names do, so those skip this search. */
	if (search->name && strpbrk(search->name, ".:"))
		return 0;
	for (size_t i = 0; !err && (pmu = hwt_machine_pmu(search->machine, i)); i++) {
		struct hwt_unit unit;
		char stem[sizeof(unit.name)];

		snprintf(stem, sizeof(stem), "%.*s", (int)hwt_pmu_stem(pmu), pmu->name);
		if (hwt_unit_find(&unit, search->machine, stem) && unit.pmu == pmu)
			err = offer_aliases(search, &unit);
	}
	return err;
}
