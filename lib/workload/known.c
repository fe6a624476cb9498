// SPDX-License-Identifier: MIT
/*
 * Which trigger must make which event happen. An event belongs here only if no healthy processor
 * can run the trigger without it, because one that stays at zero is then reported as missing.
 */
#include <hwtally/util.h>

#include "workload/trigger.h"

#define SANDY "sandybridge ivybridge"
#define HASWELL "haswell broadwell"
#define COVES "goldencove redwoodcove"
#define SINCE_SKYLAKE "skylake icelake " COVES
#define MONTS "gracemont crestmont"
#define ZEN "zen2 zen3 zen4 zen5"

static const struct {
	enum hwt_trigger trigger;
	const char *names;
} by_name[] = {
	{ HWT_TRIGGER_BRANCHES,
	  "instructions cycles ref-cycles bus-cycles branches branch-misses branch-loads "
	  "branch-load-misses slots topdown-retiring topdown-bad-spec topdown-fe-bound "
	  "topdown-br-mispredict topdown-fetch-lat" },
	{ HWT_TRIGGER_MEMORY,
	  "llc-references llc-misses cache-references cache-misses topdown-be-bound "
	  "topdown-mem-bound L1-dcache-loads L1-dcache-load-misses L1-dcache-stores "
	  "L1-icache-load-misses LLC-loads LLC-load-misses LLC-stores LLC-store-misses dTLB-loads "
	  "dTLB-load-misses dTLB-stores dTLB-store-misses iTLB-load-misses" },
};

/* The codes are perf's `config`: the unit mask and the event, with any thresholds above them. */
static const struct row {
	enum hwt_vendor vendor;
	const char *designs; /* NULL for all */
	enum hwt_trigger trigger;
	uint64_t codes[10];
} by_code[] = {
	/* The architectural events. */
	{ HWT_VENDOR_INTEL,
	  NULL,
	  HWT_TRIGGER_BRANCHES,
	  { 0xc0, 0x3c, 0x13c, 0x300, 0x400, 0xc4, 0xc5 } },
	{ HWT_VENDOR_INTEL, NULL, HWT_TRIGGER_MEMORY, { 0x4f2e, 0x412e } },

	/* Operations issued and retired, empty slots, and recovery from a misprediction. */
	{ HWT_VENDOR_INTEL,
	  SANDY " " HASWELL,
	  HWT_TRIGGER_BRANCHES,
	  { 0x10e, 0x2c2, 0x19c, 0x100030d } },
	{ HWT_VENDOR_INTEL, "skylake", HWT_TRIGGER_BRANCHES, { 0x10e, 0x2c2, 0x19c, 0x10d } },
	{ HWT_VENDOR_INTEL,
	  "icelake",
	  HWT_TRIGGER_BRANCHES,
	  { 0x10e, 0x2c2, 0x19c, 0x1a4, 0x10d, 0x104010d } },
	{ HWT_VENDOR_INTEL,
	  COVES,
	  HWT_TRIGGER_BRANCHES,
	  { 0x1ae, 0x2c2, 0x1c2, 0x19c, 0x600019c, 0x1a4, 0x8a4 } },
	{ HWT_VENDOR_INTEL, "icelake", HWT_TRIGGER_MEMORY, { 0x2a4 } },
	{ HWT_VENDOR_INTEL, COVES, HWT_TRIGGER_MEMORY, { 0x2a4, 0x10a4 } },
	{ HWT_VENDOR_INTEL, "gracemont", HWT_TRIGGER_BRANCHES, { 0x71, 0x73, 0xc2 } },
	{ HWT_VENDOR_INTEL, "crestmont", HWT_TRIGGER_BRANCHES, { 0x71, 0x72, 0x73 } },

	/* Loads and stores, L1 fills, L2 requests, and page walks. */
	{ HWT_VENDOR_INTEL,
	  SANDY,
	  HWT_TRIGGER_MEMORY,
	  { 0x81d0, 0x82d0, 0x151, 0x324, 0x3024, 0x249, 0x285 } },
	{ HWT_VENDOR_INTEL, "sandybridge", HWT_TRIGGER_MEMORY, { 0x208 } },
	{ HWT_VENDOR_INTEL, "ivybridge", HWT_TRIGGER_MEMORY, { 0x8208, 0x8d1, 0x20d1 } },
	{ HWT_VENDOR_INTEL,
	  HASWELL " " SINCE_SKYLAKE,
	  HWT_TRIGGER_MEMORY,
	  { 0x81d0, 0x82d0, 0x151, 0x8d1, 0x10d1, 0x20d1, 0xe124, 0x2124, 0xe424 } },
	{ HWT_VENDOR_INTEL,
	  HASWELL " skylake icelake " MONTS,
	  HWT_TRIGGER_MEMORY,
	  { 0xe08, 0xe49, 0xe85 } },
	{ HWT_VENDOR_INTEL, COVES, HWT_TRIGGER_MEMORY, { 0xe11, 0xe12, 0xe13 } },
	{ HWT_VENDOR_INTEL, MONTS, HWT_TRIGGER_MEMORY, { 0x81d0, 0x82d0, 0x280, 0x74 } },
	{ HWT_VENDOR_INTEL, "gracemont", HWT_TRIGGER_MEMORY, { 0x80d1, 0x84d1, 0x86d1 } },
	{ HWT_VENDOR_INTEL, "crestmont", HWT_TRIGGER_MEMORY, { 0x40d1, 0x80d1 } },

	/* Loads that hit the L2 or the LLC. */
	{ HWT_VENDOR_INTEL, SANDY, HWT_TRIGGER_CACHE_HITS, { 0x124 } },
	{ HWT_VENDOR_INTEL,
	  HASWELL " " SINCE_SKYLAKE " gracemont",
	  HWT_TRIGGER_CACHE_HITS,
	  { 0x2d1, 0x4d1 } },
	{ HWT_VENDOR_INTEL, "crestmont", HWT_TRIGGER_CACHE_HITS, { 0x2d1, 0x1cd1 } },

	/* Floating-point arithmetic, by width and precision. */
	{ HWT_VENDOR_INTEL, SANDY, HWT_TRIGGER_FLOAT, { 0x1010, 0x2010, 0x4010, 0x8010, 0xa010 } },
	{ HWT_VENDOR_INTEL, SANDY, HWT_TRIGGER_FLOAT_256, { 0x111, 0x211 } },
	{ HWT_VENDOR_INTEL,
	  "broadwell " SINCE_SKYLAKE,
	  HWT_TRIGGER_FLOAT,
	  { 0x1c7, 0x2c7, 0x3c7, 0x4c7, 0x8c7, 0x18c7 } },
	{ HWT_VENDOR_INTEL,
	  "broadwell " SINCE_SKYLAKE,
	  HWT_TRIGGER_FLOAT_256,
	  { 0x10c7, 0x20c7, 0x60c7 } },
	{ HWT_VENDOR_INTEL, SINCE_SKYLAKE, HWT_TRIGGER_FLOAT_512, { 0x40c7, 0x80c7 } },
	{ HWT_VENDOR_INTEL, "crestmont", HWT_TRIGGER_FLOAT, { 0x3c8 } },

	/* Cycles, instructions, operations and branches; then the slots of top-down. */
	{ HWT_VENDOR_AMD, NULL, HWT_TRIGGER_BRANCHES, { 0x76, 0xc0, 0xc1, 0xc2, 0xc3 } },
	{ HWT_VENDOR_AMD, "zen4 zen5", HWT_TRIGGER_BRANCHES, { 0x7aa, 0x1000001a0, 0x1000000c2 } },
	{ HWT_VENDOR_AMD, "zen4 zen5", HWT_TRIGGER_MEMORY, { 0x100001ea0, 0x2d6, 0xa2d6 } },

	/* Loads and stores, L2 requests, page walks, and fills from beyond the L3. */
	{ HWT_VENDOR_AMD,
	  ZEN,
	  HWT_TRIGGER_MEMORY,
	  { 0x729, 0xe860, 0xe060, 0x764, 0x964, 0xf045, 0xff85 } },
	{ HWT_VENDOR_AMD, "zen2", HWT_TRIGGER_MEMORY, { 0x5843, 0x5a43 } },
	{ HWT_VENDOR_AMD, "zen3", HWT_TRIGGER_MEMORY, { 0x5c43, 0x5c44, 0x5e44 } },
	{ HWT_VENDOR_AMD, "zen4 zen5", HWT_TRIGGER_MEMORY, { 0xdc43, 0xdc44, 0xde44, 0xf85 } },
	{ HWT_VENDOR_AMD, ZEN, HWT_TRIGGER_CACHE_HITS, { 0xf664, 0x243 } },
	{ HWT_VENDOR_AMD, ZEN, HWT_TRIGGER_FLOAT, { 0xff03, 0x1f03, 0xf03 } },
};

static bool has_code(const struct row *row, uint64_t code)
{
	for (size_t i = 0; i < HWT_ARRAY_SIZE(row->codes) && row->codes[i]; i++)
		if (row->codes[i] == code)
			return true;
	return false;
}

/* We choose what the kernel runs only roughly, so only its plainest events are certain. */
static bool applies_in(enum hwt_trigger trigger, unsigned int rings)
{
	return rings & HWT_USER || trigger == HWT_TRIGGER_BRANCHES;
}

unsigned int hwt_known_trigger(struct hwt_machine *machine, const struct hwt_event *event,
			       const struct hwt_encoding *encoding, unsigned int rings)
{
	const enum hwt_vendor vendor = hwt_machine_processor(machine)->kind;

	if (encoding->kind != HWT_PMU_CORE)
		return 0;
	for (size_t i = 0; event->portable && i < HWT_ARRAY_SIZE(by_name); i++)
		if (hwt_word_in(event->portable, by_name[i].names))
			return by_name[i].trigger;
	/* Without a selector, `config` is a number of the kernel's and no event code. */
	if (!encoding->selector || encoding->config1 || encoding->config2)
		return 0;
	for (const struct row *row = by_code; row < by_code + HWT_ARRAY_SIZE(by_code); row++)
		if (row->vendor == vendor && has_code(row, encoding->config) &&
		    (!row->designs || hwt_word_in(encoding->core_type->design, row->designs)))
			return applies_in(row->trigger, rings) ? row->trigger : 0;
	return 0;
}
