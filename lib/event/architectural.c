// SPDX-License-Identifier: MIT
/* Intel's own names for the events that all its cores share, which need no catalog or libpfm4. */
#include "event/event.h"

#define FIXED(n) HWT_BIT(HWT_FIXED(n))

static const struct {
	const char *name;
	const char *terms;
	uint64_t counters;
	const char *description;
} events[] = {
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
	for (size_t i = 0; i < HWT_ARRAY_SIZE(events); i++) {
		struct hwt_definition definition = {
			.name = events[i].name,
			.source = "architectural",
			.terms = events[i].terms,
			.counters = events[i].counters,
			.description = events[i].description,
		};

		if (!err && (!search->name || hwt_name_compare(search->name, events[i].name) == 0))
			err = hwt_search_offer_cores(search, &definition);
	}
	return err;
}
