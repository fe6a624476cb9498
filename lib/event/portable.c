// SPDX-License-Identifier: MIT
/* Names that mean the same on every machine, and perf's names for hardware events. */
#include <string.h>

#include "event/event.h"

#define TOPDOWN "icelake goldencove redwoodcove lioncove"
#define TOPDOWN_LEVEL2 "goldencove redwoodcove lioncove"

static const struct name {
	const char *name;
	const char *others;
	const char *description;
} names[] = {
	{ "instructions", "", "Instructions retired" },
	{ "cycles", "cpu-cycles", "Core cycles while not halted" },
	{ "ref-cycles", "", "Cycles at the nominal frequency while not halted" },
	{ "branches", "branch-instructions", "Branch instructions retired" },
	{ "branch-misses", "", "Mispredicted branches; on Arm also those that never retired" },
	{ "retired-branch-misses", "", "Mispredicted branches that retired" },
	{ "l2-references", "", "Requests that reach the level 2 cache" },
	{ "l2-misses", "", "Requests that miss the level 2 cache" },
	{ "llc-references", "", "Requests that reach the last-level cache" },
	{ "llc-misses", "", "Requests that miss the last-level cache" },
	{ "cache-references", "",
	  "perf's cache accesses: last level on Intel, L2 on Zen, L1 on Arm" },
	{ "cache-misses", "", "perf's cache misses: last level on Intel, L2 on Zen, L1 on Arm" },
	{ "bus-cycles", "", "Cycles of the bus or crystal clock" },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", "Cycles with no operation to issue" },
	{ "stalled-cycles-backend", "idle-cycles-backend", "Cycles stalled on execution" },
	{ "slots", "", "Issue slots, the whole of a top-down analysis" },
	{ "topdown-retiring", "", "Slots of operations that retired" },
	{ "topdown-bad-spec", "", "Slots lost to wrong speculation" },
	{ "topdown-fe-bound", "", "Slots that the front end left empty" },
	{ "topdown-be-bound", "", "Slots that the back end could not take" },
	{ "topdown-heavy-ops", "", "Retired slots of instructions with several operations" },
	{ "topdown-br-mispredict", "", "Slots lost to mispredicted branches" },
	{ "topdown-fetch-lat", "", "Slots lost to fetch latency" },
	{ "topdown-mem-bound", "", "Slots lost to waiting for memory" },
};

static const char zen_fills[] = "counts L1 data cache fills by where the line came from, which "
				"approximates the L3; the amd_l3 PMU counts the L3 itself";
static const char zen_l2[] = "counts the L2 cache on this processor; for the last level, use "
			     "llc-misses and llc-references";
static const char arm_l1[] = "counts the L1 data cache on this processor; for the last level, use "
			     "llc-misses and llc-references";

/*
 * The first row that fits is taken. Arm's rows are the kernel's names, because it lists only the
 * events that the core implements; any other would open, and stay 0.
 */
static const struct code {
	const char *name;
	enum hwt_vendor vendor;
	const char *terms;
	const char *designs; /* NULL for all */
	const char *caveat;
} codes[] = {
	{ "instructions", HWT_VENDOR_INTEL, "config=0xc0" },
	{ "cycles", HWT_VENDOR_INTEL, "config=0x3c" },
	{ "ref-cycles", HWT_VENDOR_INTEL, "config=0x300" },
	{ "branches", HWT_VENDOR_INTEL, "config=0xc4" },
	{ "branch-misses", HWT_VENDOR_INTEL, "config=0xc5" },
	{ "retired-branch-misses", HWT_VENDOR_INTEL, "config=0xc5" },
	{ "l2-references", HWT_VENDOR_INTEL, "config=0xff24", "skylake goldencove redwoodcove" },
	{ "l2-misses", HWT_VENDOR_INTEL, "config=0x3f24", "skylake goldencove redwoodcove" },
	{ "llc-references", HWT_VENDOR_INTEL, "config=0x4f2e" },
	{ "llc-misses", HWT_VENDOR_INTEL, "config=0x412e" },
	{ "cache-references", HWT_VENDOR_INTEL, "config=0x4f2e" },
	{ "cache-misses", HWT_VENDOR_INTEL, "config=0x412e" },
	{ "bus-cycles", HWT_VENDOR_INTEL, "config=0x13c" },
	{ "stalled-cycles-frontend", HWT_VENDOR_INTEL, "config=0x180010e",
	  "nehalem westmere sandybridge ivybridge" },
	{ "stalled-cycles-backend", HWT_VENDOR_INTEL, "config=0x1803fb1", "nehalem westmere" },
	{ "stalled-cycles-backend", HWT_VENDOR_INTEL, "config=0x18001b1", "sandybridge" },
	{ "slots", HWT_VENDOR_INTEL, "config=0x400" },
	{ "topdown-retiring", HWT_VENDOR_INTEL, "config=0x8000", TOPDOWN },
	{ "topdown-bad-spec", HWT_VENDOR_INTEL, "config=0x8100", TOPDOWN },
	{ "topdown-fe-bound", HWT_VENDOR_INTEL, "config=0x8200", TOPDOWN },
	{ "topdown-be-bound", HWT_VENDOR_INTEL, "config=0x8300", TOPDOWN },
	{ "topdown-heavy-ops", HWT_VENDOR_INTEL, "config=0x8400", TOPDOWN_LEVEL2 },
	{ "topdown-br-mispredict", HWT_VENDOR_INTEL, "config=0x8500", TOPDOWN_LEVEL2 },
	{ "topdown-fetch-lat", HWT_VENDOR_INTEL, "config=0x8600", TOPDOWN_LEVEL2 },
	{ "topdown-mem-bound", HWT_VENDOR_INTEL, "config=0x8700", TOPDOWN_LEVEL2 },

	{ "instructions", HWT_VENDOR_AMD, "config=0xc0" },
	{ "cycles", HWT_VENDOR_AMD, "config=0x76" },
	{ "ref-cycles", HWT_VENDOR_AMD, "config=0x100000120", "zen4 zen5" },
	{ "branches", HWT_VENDOR_AMD, "config=0xc2" },
	{ "branch-misses", HWT_VENDOR_AMD, "config=0xc3" },
	{ "retired-branch-misses", HWT_VENDOR_AMD, "config=0xc3" },
	{ "llc-references", HWT_VENDOR_AMD, "config=0x5a43", "zen2", zen_fills },
	{ "llc-misses", HWT_VENDOR_AMD, "config=0x5843", "zen2", zen_fills },
	{ "llc-references", HWT_VENDOR_AMD, "config=0x5e44", "zen3", zen_fills },
	{ "llc-misses", HWT_VENDOR_AMD, "config=0x5c44", "zen3", zen_fills },
	{ "llc-references", HWT_VENDOR_AMD, "config=0xde44", "zen4 zen5", zen_fills },
	{ "llc-misses", HWT_VENDOR_AMD, "config=0xdc44", "zen4 zen5", zen_fills },
	{ "cache-references", HWT_VENDOR_AMD, "config=0xff60", HWT_ZEN, zen_l2 },
	{ "cache-misses", HWT_VENDOR_AMD, "config=0x964", HWT_ZEN, zen_l2 },
	{ "stalled-cycles-frontend", HWT_VENDOR_AMD, "config=0x287", "zen1" },
	{ "stalled-cycles-frontend", HWT_VENDOR_AMD, "config=0xa9", HWT_ZEN },
	{ "stalled-cycles-backend", HWT_VENDOR_AMD, "config=0x187", "zen1" },

	{ "instructions", HWT_VENDOR_ARM, "inst_retired" },
	{ "cycles", HWT_VENDOR_ARM, "cpu_cycles" },
	{ "branches", HWT_VENDOR_ARM, "br_retired" },
	{ "branches", HWT_VENDOR_ARM, "pc_write_retired" },
	{ "branch-misses", HWT_VENDOR_ARM, "br_mis_pred" },
	{ "retired-branch-misses", HWT_VENDOR_ARM, "br_mis_pred_retired" },
	{ "l2-references", HWT_VENDOR_ARM, "l2d_cache" },
	{ "l2-misses", HWT_VENDOR_ARM, "l2d_cache_refill" },
	{ "llc-references", HWT_VENDOR_ARM, "ll_cache_rd" },
	{ "llc-misses", HWT_VENDOR_ARM, "ll_cache_miss_rd" },
	{ "cache-references", HWT_VENDOR_ARM, "l1d_cache", NULL, arm_l1 },
	{ "cache-misses", HWT_VENDOR_ARM, "l1d_cache_refill", NULL, arm_l1 },
	{ "bus-cycles", HWT_VENDOR_ARM, "bus_cycles" },
	{ "stalled-cycles-frontend", HWT_VENDOR_ARM, "stall_frontend" },
	{ "stalled-cycles-backend", HWT_VENDOR_ARM, "stall_backend" },
};

static void define(struct hwt_definition *definition, const struct hwt_unit *unit,
		   const struct name *name)
{
	enum hwt_vendor vendor = hwt_machine_processor(unit->machine)->kind;

	for (const struct code *code = codes; code < codes + HWT_ARRAY_SIZE(codes); code++) {
		if (code->vendor != vendor || strcmp(code->name, name->name) != 0)
			continue;
		if (code->designs && !hwt_word_in(unit->core_type->design, code->designs))
			continue;
		if (!strchr(code->terms, '=') && !hwt_unit_lists(unit, code->terms))
			continue;
		definition->terms = code->terms;
		definition->caveat = code->caveat;
		return;
	}
	/* The kernel may know a processor that the table does not. */
	if (hwt_unit_lists(unit, name->name))
		definition->terms = name->name;
	else if (*name->others && hwt_unit_lists(unit, name->others))
		definition->terms = name->others;
}

static int offer(struct hwt_search *search, const struct name *name)
{
	const struct hwt_core_type *type;
	int err = 0;

	for (size_t i = 0; !err && (type = hwt_machine_core_type(search->machine, i)); i++) {
		struct hwt_definition definition = {
			.name = name->name,
			.portable = name->name,
			.source = "portable",
			.core_type = type,
			.description = name->description,
		};
		struct hwt_unit unit;

		hwt_unit_of_core(&unit, search->machine, type);
		define(&definition, &unit, name);
		err = hwt_search_offer(search, &definition);
	}
	return err;
}

int hwt_search_portable(struct hwt_search *search)
{
	int err = 0;

	for (size_t i = 0; !err && i < HWT_ARRAY_SIZE(names); i++)
		if (!search->name || hwt_word_in(search->name, names[i].name) ||
		    hwt_word_in(search->name, names[i].others))
			err = offer(search, &names[i]);
	return err;
}

/* Intel's own names for the events that all its cores share, which need no catalog or libpfm4. */
#define FIXED(n) HWT_BIT(HWT_FIXED(n))

static const struct {
	const char *name;
	const char *terms;
	uint64_t counters;
	const char *description;
} architectural[] = {
	{ "INST_RETIRED.ANY", "config=0xc0", FIXED(0), "Instructions retired" },
	{ "INST_RETIRED.ANY_P", "config=0xc0", HWT_GENERAL_COUNTERS, "Instructions retired" },
	{ "CPU_CLK_UNHALTED.THREAD", "config=0x3c", FIXED(1), "Core cycles while not halted" },
	{ "CPU_CLK_UNHALTED.CORE", "config=0x3c", FIXED(1), "Core cycles while not halted" },
	{ "CPU_CLK_UNHALTED.THREAD_P", "config=0x3c", HWT_GENERAL_COUNTERS,
	  "Core cycles while not halted" },
	{ "CPU_CLK_UNHALTED.REF_TSC", "config=0x300", FIXED(2), "Cycles at the rate of the TSC" },
	{ "TOPDOWN.SLOTS", "config=0x400", FIXED(3), "Issue slots" },
	{ "LONGEST_LAT_CACHE.REFERENCE", "config=0x4f2e", 0, "Requests to the last-level cache" },
	{ "LONGEST_LAT_CACHE.MISS", "config=0x412e", 0, "Requests that miss the last-level cache" },
};

int hwt_search_architectural(struct hwt_search *search)
{
	int err = 0;

	if (hwt_machine_processor(search->machine)->kind != HWT_VENDOR_INTEL)
		return 0;
	for (size_t i = 0; i < HWT_ARRAY_SIZE(architectural); i++) {
		struct hwt_definition definition = {
			.name = architectural[i].name,
			.source = "architectural",
			.terms = architectural[i].terms,
			.counters = architectural[i].counters,
			.description = architectural[i].description,
		};

		if (search->name && hwt_name_compare(search->name, definition.name) != 0)
			continue;
		hwt_for_each_core_type(type, search->machine) {
			definition.core_type = type;
			if (!err)
				err = hwt_search_offer(search, &definition);
		}
	}
	return err;
}
