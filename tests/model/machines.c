/* SPDX-License-Identifier: MIT */
/* The machines, as data. Their topologies are small; their registers are the real parts'. */
#include <string.h>

#include "model.h"

/* Event, umask, edge, enable and invert. */
#define BOX_SELECT (BITS(15, 0) | BIT(18) | BITS(23, 22))
/* Those, reset and a threshold. */
#define SERVER_SELECT (BOX_SELECT | BIT(17) | BITS(31, 24))

#define SERVER_BOX .counters = 4, .reset_selects = BIT(0), .reset_counts = BIT(1)
#define BOX_AT_E00 SERVER_BOX, .width = 48, .box_control = 0xe00, .select = 0xe01, .count = 0xe08

static const struct uncore_design sandybridge_cbo = {
	SERVER_BOX,
	.width = 44,
	.box_control = 0xd04,
	.select = 0xd10,
	.count = 0xd16,
	.filters = { 0xd14 },
	.stride = 0x20,
	.select_bits = SERVER_SELECT | BIT(19),
	.freeze = BIT(8) | BIT(16),
};

static const struct uncore_design haswell_cbo = {
	BOX_AT_E00,
	.filters = { 0xe05, 0xe06 },
	.stride = 0x10,
	.select_bits = SERVER_SELECT | BIT(19),
	.freeze = BIT(8) | BIT(16),
};

static const struct uncore_design skylake_cha = {
	BOX_AT_E00,	  .filters = { 0xe05, 0xe06 },
	.stride = 0x10,	  .select_bits = SERVER_SELECT | BIT(19),
	.freeze = BIT(8),
};

static int icelake_offset(int box)
{
	if (box >= 34)
		return 0xb60 - 0xe00 + 14 * (box - 34);
	return 14 * (box < 18 ? box : box + 1);
}

static const struct uncore_design icelake_cha = {
	BOX_AT_E00,
	.filters = { 0xe05 },
	.offset = icelake_offset,
	.select_bits = SERVER_SELECT | BIT(19) | BITS(57, 32),
	.freeze = BIT(8),
};

static const struct uncore_design sapphire_cha = {
	.counters = 4,
	.width = 48,
	.box_control = 0x2000,
	.select = 0x2002,
	.count = 0x2008,
	.filters = { 0x200e },
	.stride = 0x10,
	.select_bits = SERVER_SELECT | BIT(16) | BITS(63, 32),
	.always_enabled = true,
	.freeze = BIT(0),
	.reset_selects = BIT(8),
	.reset_counts = BIT(9),
};

#define CLIENT_CBO(select_, count_, stride_, global, threshold_top)                 \
	&(const struct uncore_design)                                               \
	{                                                                           \
		.counters = 2, .width = 44, .select = (select_), .count = (count_), \
		.stride = (stride_), .global_control = (global),                    \
		.select_bits = BOX_SELECT | BIT(20) | BITS(threshold_top, 24)       \
	}

#define ZEN_L3(bits, everything)                                                                  \
	&(const struct uncore_design)                                                             \
	{                                                                                         \
		.counters = 6, .width = 48, .select = 0xc0010230, .count = 0xc0010231, .step = 2, \
		.select_bits = BITS(15, 0) | BIT(22) | (bits), .required = (everything)           \
	}

#define FAMILY_17_L3 ZEN_L3(0xff0f000000000000, 0xff0f000000000000)
#define FAMILY_19_L3 ZEN_L3(BITS(44, 42) | BITS(50, 46) | BITS(57, 56), 0x0300c00000000000)

/* clang-format off */
#define WESTMERE	{ 2, 2, 0xf,  0x7, 0xffff,       { 0x1b7, 0x1bb } }
#define SANDY_CLIENT	{ 2, 2, 0xf,  0x7, 0x3f807f8fff, { 0x1b7, 0x1bb } }
#define SANDY_SERVER	{ 2, 2, 0xf,  0x7, 0x3fffff8fff, { 0x1b7, 0x1bb } }
#define WITHOUT_SMT	{ 2, 1, 0xff, 0x7, 0x3fffff8fff, { 0x1b7, 0x1bb } }
#define SKYLAKE		SANDY_SERVER
#define ICELAKE		{ 2, 2, 0xff, 0xf, 0x3fffffbfff, { 0x1b7, 0x1bb } }
#define GOLDEN_COVE(id)	{ 2, 2, 0xff, 0xf, 0x3fffffffff, { 0x12a, 0x12b }, id }
#define GRACEMONT	{ 2, 1, 0x3f, 0x7, 0x3fffffffff, { 0x1b7, 0x2b7 }, 0x20000001 }
#define LION_COVE	{ 2, 1, 0x3ff, 0xf, 0xfffffffffff, { 0x12a, 0x12b }, 0x40000003 }
#define SKYMONT		{ 2, 1, 0xff, 0x77, 0xff3ffffffffff, { 0x1b7, 0x2b7 }, 0x20000003 }
#define ZEN		{ 4, 2, 0x3f }

#define ZEN_V1 (AMD | AMD_EXTENDED)
#define ZEN_V2 (AMD | AMD_EXTENDED | AMD_V2)

static const struct machine machines[] = {
	/* name, family, model, version, width, features, sockets, cores */
	{ "yonah",          6, 0x0e, 1, 40, 0, 1, { { 2, 1, 0x3 } } },
	{ "core2",          6, 0x17, 2, 40, 0, 1, { { 2, 1, 0x3, 0x7 } } },
	{ "westmere",       6, 0x2c, 3, 48, 0, 1, { WESTMERE } },
	{ "sandybridge",    6, 0x2a, 3, 48, FULL_WIDTH, 1, { SANDY_CLIENT },
	  .uncore = CLIENT_CBO(0x700, 0x706, 0x10, 0x391, 28), .boxes = 2 },
	{ "haswell",        6, 0x3c, 3, 48, FULL_WIDTH | TSX, 1, { SANDY_SERVER },
	  .uncore = CLIENT_CBO(0x700, 0x706, 0x10, 0x391, 28), .boxes = 2 },
	{ "broadwell",      6, 0x3d, 3, 48, FULL_WIDTH | TSX, 1, { WITHOUT_SMT },
	  .uncore = CLIENT_CBO(0x700, 0x706, 0x10, 0x391, 28), .boxes = 2 },
	{ "skylake",        6, 0x5e, 4, 48, FULL_WIDTH, 1, { SKYLAKE },
	  .uncore = CLIENT_CBO(0x700, 0x706, 0x10, 0xe01, 28), .boxes = 2 },
	{ "skylake-tsx",    6, 0x5e, 4, 48, FULL_WIDTH | TSX | TSX_FORCE_ABORT, 1, { SKYLAKE },
	  .uncore = CLIENT_CBO(0x700, 0x706, 0x10, 0xe01, 28), .boxes = 2 },
	{ "icelake",        6, 0x7e, 5, 48, FULL_WIDTH, 1, { ICELAKE },
	  .uncore = CLIENT_CBO(0x700, 0x702, 8, 0xe01, 28), .boxes = 3, .boxes_register = 0x396 },
	{ "alderlake",      6, 0x97, 5, 48, FULL_WIDTH, 1, { GOLDEN_COVE(0x40000001), GRACEMONT },
	  .uncore = CLIENT_CBO(0x2000, 0x2002, 8, 0x2ff0, 29), .boxes = 3, .boxes_register = 0x396 },
	{ "lunarlake",      6, 0xbd, 6, 48, FULL_WIDTH | LEAF_23, 1, { LION_COVE, SKYMONT } },
	{ "sandybridge-ep", 6, 0x2d, 3, 48, FULL_WIDTH | LOAD_BYPASS, 2, { SANDY_SERVER },
	  .uncore = &sandybridge_cbo, .boxes = 2 },
	{ "haswell-ep",     6, 0x3f, 3, 48, FULL_WIDTH, 2, { SANDY_SERVER },
	  .uncore = &haswell_cbo, .boxes = 2 },
	{ "skylake-sp",     6, 0x55, 4, 48, FULL_WIDTH | TSX, 2, { SKYLAKE },
	  .uncore = &skylake_cha, .boxes = 3, .boxes_register = 0x702 },
	{ "icelake-sp",     6, 0x6a, 5, 48, FULL_WIDTH | TSX, 2, { ICELAKE },
	  .uncore = &icelake_cha, .boxes = 40, .boxes_register = 0x702 },
	{ "sapphirerapids", 6, 0x8f, 5, 48, FULL_WIDTH | TSX, 2, { GOLDEN_COVE(0) },
	  .uncore = &sapphire_cha, .boxes = 5, .boxes_register = 0x2ffe },
	{ "emeraldrapids",  6, 0xcf, 5, 48, FULL_WIDTH | TSX, 2, { GOLDEN_COVE(0) },
	  .uncore = &sapphire_cha, .boxes = 5, .boxes_register = 0x2ffe },
	{ "graniterapids",  6, 0xad, 5, 48, FULL_WIDTH | TSX, 2, { GOLDEN_COVE(0) },
	  .uncore = &sapphire_cha, .boxes = 5, .boxes_register = 0x3fed },
	/* It has boxes where known parts do, so that a write on a guess succeeds and is logged. */
	{ "unknown",        6, 0xfe, 5, 48, FULL_WIDTH, 2, { ICELAKE },
	  .uncore = &skylake_cha, .boxes = 2, .boxes_register = 0x702 },
	{ "k10",  0x10, 0x04, 0, 48, AMD, 1, { { 2, 1, 0xf } } },
	{ "zen2", 0x17, 0x31, 0, 48, ZEN_V1, 2, { ZEN }, 2, FAMILY_17_L3, 1 },
	{ "zen3", 0x19, 0x01, 0, 48, ZEN_V1, 2, { ZEN }, 2, FAMILY_19_L3, 1 },
	{ "zen4", 0x19, 0x11, 0, 48, ZEN_V2, 2, { ZEN }, 2, FAMILY_19_L3, 1 },
	{ "zen5", 0x1a, 0x44, 0, 48, ZEN_V2, 1, { ZEN }, 2, FAMILY_19_L3, 1 },
};
/* clang-format on */

const struct machine *find_machine(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (strcmp(machines[i].name, name) == 0)
			return &machines[i];
	return NULL;
}

void list_machines(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		puts(machines[i].name);
}
