/* The CPU models. Their last-level caches are smaller than the real ones, to keep tests short. */
#include "lab.h"

static const struct core_model sandybridge_core = {
	.general = 8,
	.fixed = 3,
	.slots = 4,
	.l1 = { 32 * KiB, 8 },
	.l2 = { 256 * KiB, 8 },
	.events = { intel_events, large_core_events, sandybridge_events },
};

static const struct core_model skylake_core = {
	.general = 4,
	.fixed = 3,
	.slots = 4,
	.l1 = { 32 * KiB, 8 },
	.l2 = { 256 * KiB, 16 },
	.events = { intel_events, large_core_events, since_skylake_events, lake_events,
		    skylake_events },
};

static const struct core_model icelake_core = {
	.general = 8,
	.fixed = 4,
	.metrics = 4,
	.slots = 5,
	.l1 = { 48 * KiB, 12 },
	.l2 = { 512 * KiB, 8 },
	.events = { intel_events, large_core_events, since_skylake_events, lake_events,
		    icelake_events },
};

static const struct core_model goldencove_core = {
	.general = 8,
	.fixed = 4,
	.metrics = 8,
	.slots = 6,
	.l1 = { 48 * KiB, 12 },
	.l2 = { 1280 * KiB, 10 },
	.events = { intel_events, large_core_events, since_skylake_events, goldencove_events },
};

static const struct core_model gracemont_core = {
	.general = 6,
	.fixed = 3,
	.slots = 5,
	.l1 = { 32 * KiB, 8 },
	.l2 = { 2 * MiB, 16 },
	.events = { intel_events, gracemont_events },
};

/* AMD's caches are those that CPUID states for QEMU's EPYC-Rome. */
static const struct core_model zen2_core = {
	.general = 6,
	.slots = 6,
	.l1 = { 32 * KiB, 8 },
	.l2 = { 512 * KiB, 8 },
	.events = { zen_events },
};

static const struct core_model zen4_core = {
	.general = 6,
	.slots = 6,
	.l1 = { 32 * KiB, 8 },
	.l2 = { 512 * KiB, 8 },
	.events = { zen_events, zen4_events },
};

static const struct uncore_model sandybridge_uncore = { 0x391, 0x700, 0x706, 0x10, 1 };
static const struct uncore_model skylake_uncore = { 0xe01, 0x700, 0x706, 0x10, 1 };
static const struct uncore_model icelake_uncore = { 0xe01, 0x700, 0x702, 8, 0, true };
static const struct uncore_model alderlake_uncore = { 0x2ff0, 0x2000, 0x2002, 8, 0 };

static const struct model models[] = {
	{ "sandybridge", &intel, 0x206a7, 3, 8 * MiB, &sandybridge_core, &sandybridge_uncore },
	{ "skylake", &intel, 0x506e3, 4, 8 * MiB, &skylake_core, &skylake_uncore },
	{ "icelake", &intel, 0x706e5, 5, 8 * MiB, &icelake_core, &icelake_uncore },
	{ "alderlake", &intel, 0x90672, 5, 8 * MiB, &goldencove_core, &alderlake_uncore,
	  &gracemont_core },
	{ "sapphirerapids", &intel, 0x806f8, 5, 8 * MiB, &goldencove_core },
	{ "emeraldrapids", &intel, 0xc06f2, 5, 8 * MiB, &goldencove_core },
	{ "graniterapids", &intel, 0xa06d1, 5, 8 * MiB, &goldencove_core },
	{ "zen2", &amd, 0x870f10, 1, 16 * MiB, &zen2_core },
	{ "zen4", &amd, 0xa10f11, 2, 16 * MiB, &zen4_core },
};

static const struct model *find_model(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (!strcmp(models[i].name, name))
			return &models[i];
	return NULL;
}
