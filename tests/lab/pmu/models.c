/* The CPU models, and the events that count on each. */
#include "lab.h"

static const struct event skylake_events[] = {
	{ 0x00c0, INSTRUCTIONS },   { 0x01c0, INSTRUCTIONS },	 { 0x0100, INSTRUCTIONS },
	{ 0x003c, CYCLES },	    { 0x0200, CYCLES },		 { 0x013c, REF_CYCLES },
	{ 0x0300, REF_CYCLES },	    { 0x02c2, UOPS_RETIRED },	 { 0x010e, UOPS_RETIRED },
	{ 0x00c4, BRANCHES },	    { 0x04c4, BRANCHES },	 { 0x00c5, MISPREDICTS },
	{ 0x04c5, MISPREDICTS },    { 0x4f2e, L2_MISSES },	 { 0x412e, LLC_MISSES },
	{ 0x81d0, LOADS },	    { 0x82d0, STORES },		 { 0x0151, L1_MISSES },
	{ 0xff24, L1_MISSES },	    { 0x3f24, L2_MISSES },	 { 0x01d1, LOAD_L1_HITS },
	{ 0x02d1, LOAD_L2_HITS },   { 0x04d1, LOAD_LLC_HITS },	 { 0x08d1, LOAD_L1_MISSES },
	{ 0x10d1, LOAD_L2_MISSES }, { 0x20d1, LOAD_LLC_MISSES }, {},
};

static const struct model models[] = {
	{
		.name = "skylake",
		.version = 4,
		.core = { 4, 3, 4, { 32 * KiB, 8 }, { 256 * KiB, 16 }, skylake_events },
		.llc = { 8 * MiB, 16 },
		.uncore_control = 0xe01,
	},
};

static const struct model *find_model(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (!strcmp(models[i].name, name))
			return &models[i];
	return NULL;
}
