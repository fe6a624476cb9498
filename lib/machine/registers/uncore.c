// SPDX-License-Identifier: MIT
/*
 * The last-level cache's counters: Intel's CBo and CHA boxes, and AMD's L3.
 *
 * A box's address may be a power control on another model, so an unlisted model gets no registers.
 */
#include "table.h"

/* clang-format off */
#define BOX_EVENT { "EVENT", HWT_FIELD_EVENT, 0, 8, "event code" }
#define BOX_UMASK { "UMASK", HWT_FIELD_UMASK, 8, 8, "unit mask" }
#define BOX_RESET { "RESET", HWT_FIELD_RESET, 17, 1, "clear the count" }
#define BOX_EDGE { "EDGE", HWT_FIELD_QUALIFIER, 18, 1, "count starts, not cycles" }
#define BOX_THREAD(bit) { "TID_EN", HWT_FIELD_QUALIFIER, bit, 1, "apply the thread filter" }
#define BOX_INTERRUPT { "OVF_EN", HWT_FIELD_INTERRUPT, 20, 1, "signal an overflow" }
#define BOX_ENABLE { "EN", HWT_FIELD_ENABLE, 22, 1, "local enable" }
#define BOX_INVERT { "INV", HWT_FIELD_QUALIFIER, 23, 1, "invert the threshold" }
#define BOX_THRESHOLD(bits) { "THRESHOLD", HWT_FIELD_QUALIFIER, 24, bits, "events in a cycle" }
#define BOX_UMASK_EXT(bits) { "UMASK_EXT", HWT_FIELD_UMASK, 32, bits, "extended unit mask" }
#define FILTER(name, low, width, meaning) { name, HWT_FIELD_QUALIFIER, low, width, meaning }

static const struct hwt_field_row client_selector[] = {
	BOX_EVENT, BOX_UMASK, BOX_EDGE, BOX_INTERRUPT, BOX_ENABLE, BOX_INVERT,
	BOX_THRESHOLD(5), {},
};

static const struct hwt_field_row adl_selector[] = {
	BOX_EVENT, BOX_UMASK, BOX_EDGE, BOX_INTERRUPT, BOX_ENABLE, BOX_INVERT,
	BOX_THRESHOLD(6), {},
};

static const struct hwt_field_row server_selector[] = {
	BOX_EVENT, BOX_UMASK, BOX_RESET, BOX_EDGE, BOX_THREAD(19), BOX_ENABLE, BOX_INVERT,
	BOX_THRESHOLD(8), {},
};

static const struct hwt_field_row icx_selector[] = {
	BOX_EVENT, BOX_UMASK, BOX_RESET, BOX_EDGE, BOX_THREAD(19), BOX_ENABLE, BOX_INVERT,
	BOX_THRESHOLD(8), BOX_UMASK_EXT(26), {},
};

/* These count as soon as they have an event: Linux sets no enable bit, and stops them with 0. */
static const struct hwt_field_row spr_selector[] = {
	BOX_EVENT, BOX_UMASK, BOX_THREAD(16), BOX_RESET, BOX_EDGE,
	{ "UNUSED", HWT_FIELD_OTHER, 22, 1, "the local enable of earlier models" },
	BOX_INVERT, BOX_THRESHOLD(8), BOX_UMASK_EXT(32), {},
};
/* clang-format on */

static const struct hwt_field_row client_global[] = {
	{ "PMI_CORES", HWT_FIELD_INTERRUPT, 0, 5, "the cores that an overflow interrupts" },
	{ "EN", HWT_FIELD_ENABLE, 29, 1, "global enable of all boxes" },
	{},
};

static const struct hwt_field_row server_box[] = {
	{ "RESET_CONTROLS", HWT_FIELD_RESET, 0, 1, "clear the selectors" },
	{ "RESET_COUNTS", HWT_FIELD_RESET, 1, 1, "clear the counts" },
	{ "FREEZE", HWT_FIELD_FREEZE, 8, 1, "stop the box" },
	{ "FREEZE_EN", HWT_FIELD_QUALIFIER, 16, 1, "let the box be stopped" },
	{},
};

static const struct hwt_field_row spr_box[] = {
	{ "FREEZE", HWT_FIELD_FREEZE, 0, 1, "stop the box" },
	{ "RESET_CONTROLS", HWT_FIELD_RESET, 8, 1, "clear the selectors" },
	{ "RESET_COUNTS", HWT_FIELD_RESET, 9, 1, "clear the counts" },
	{},
};

static const struct hwt_field_row snbep_filter[] = {
	FILTER("TID", 0, 5, "thread"),
	FILTER("NID", 10, 8, "nodes"),
	FILTER("STATE", 18, 5, "cache line states"),
	FILTER("OPC", 23, 9, "opcode"),
	{},
};

static const struct hwt_field_row hswep_filter0[] = {
	FILTER("TID", 0, 6, "thread"),
	FILTER("LINK", 6, 4, "links"),
	FILTER("STATE", 17, 7, "cache line states"),
	{},
};

static const struct hwt_field_row hswep_filter1[] = {
	FILTER("NID", 0, 16, "nodes"),
	FILTER("OPC", 20, 9, "opcode"),
	FILTER("C6", 29, 1, "C6 requests"),
	FILTER("NC", 30, 1, "non-coherent requests"),
	FILTER("ISOC", 31, 1, "isochronous requests"),
	{},
};

static const struct hwt_field_row skx_filter0[] = {
	FILTER("TID", 0, 9, "thread"),
	FILTER("LINK", 9, 4, "links"),
	FILTER("STATE", 17, 10, "cache line states"),
	{},
};

static const struct hwt_field_row skx_filter1[] = {
	FILTER("REM", 0, 1, "remote targets"),
	FILTER("LOC", 1, 1, "local targets"),
	FILTER("ALL_OPC", 3, 1, "every opcode"),
	FILTER("NM", 4, 1, "cacheable in near memory"),
	FILTER("NOT_NM", 5, 1, "not cacheable in near memory"),
	FILTER("OPC0", 9, 10, "opcode"),
	FILTER("OPC1", 19, 10, "second opcode"),
	FILTER("C6", 29, 1, "C6 requests"),
	FILTER("NC", 30, 1, "non-coherent requests"),
	FILTER("ISOC", 31, 1, "isochronous requests"),
	{},
};

static const struct hwt_field_row thread_filter[] = {
	FILTER("TID", 0, 10, "thread"),
	{},
};

static const struct hwt_field_row box_count[] = {
	{ "BOXES", HWT_FIELD_OTHER, 0, 64, "how many boxes there are" },
	{},
};

static const struct hwt_field_row zen_l3_selector[] = {
	BOX_EVENT,
	BOX_UMASK,
	BOX_ENABLE,
	FILTER("SLICE_MASK", 48, 4, "slices to count"),
	FILTER("THREAD_MASK", 56, 8, "threads to count"),
	{},
};

static const struct hwt_field_row zen3_l3_selector[] = {
	BOX_EVENT,
	BOX_UMASK,
	BOX_ENABLE,
	FILTER("CORE", 42, 3, "the core to count"),
	FILTER("ALL_SLICES", 46, 1, "count every slice"),
	FILTER("ALL_CORES", 47, 1, "count every core"),
	FILTER("SLICE", 48, 3, "the slice to count"),
	FILTER("THREAD_MASK", 56, 2, "threads to count"),
	{},
};

struct place {
	uint32_t address; /* in box 0, for counter 0; or 0 if there is none */
	const struct hwt_field_row *rows;
};

struct uncore_row {
	uint8_t intel_models[8]; /* of family 6 */
	uint8_t amd_families[2];
	struct hwt_uncore about;
	const char *prefix;
	struct place selector;
	uint32_t count;
	struct place control;
	struct place filters[2];
	uint32_t global;
	uint8_t stride; /* from box to box */
	bool paired;	/* each count follows its selector */
	struct {
		uint8_t box; /* from this one on... */
		int offset;  /* ...the stride starts anew here, from box 0 */
	} breaks[2];
};

#define CBOX "uncore_cbox", false
#define CHA "uncore_cha", false

/* clang-format off */
static const struct uncore_row uncores[] = {
	{	/* Sandy Bridge-EP */
		{ 0x2d }, .about = { CBOX, 8, 4, 44 }, .prefix = "CBO", .stride = 0x20,
		.control = { 0xd04, server_box }, .selector = { 0xd10, server_selector },
		.count = 0xd16, .filters = { { 0xd14, snbep_filter } },
	}, {	/* Haswell-EP */
		{ 0x3f }, .about = { CBOX, 18, 4, 48 }, .prefix = "CBO", .stride = 0x10,
		.control = { 0xe00, server_box }, .selector = { 0xe01, server_selector },
		.count = 0xe08, .filters = { { 0xe05, hswep_filter0 }, { 0xe06, hswep_filter1 } },
	}, {	/* Skylake-SP, Cascade Lake */
		{ 0x55 }, .about = { CHA, 28, 4, 48, 0x702, 0x3f }, .prefix = "CHA", .stride = 0x10,
		.control = { 0xe00, server_box }, .selector = { 0xe01, server_selector },
		.count = 0xe08, .filters = { { 0xe05, skx_filter0 }, { 0xe06, skx_filter1 } },
	}, {	/* Ice Lake-SP */
		{ 0x6a, 0x6c }, .about = { CHA, 40, 4, 48, 0x702, 0x3f }, .prefix = "CHA",
		.stride = 14, .breaks = { { 18, 14 * 19 }, { 34, 0xb60 - 0xe00 } },
		.control = { 0xe00, server_box }, .selector = { 0xe01, icx_selector },
		.count = 0xe08, .filters = { { 0xe05, thread_filter } },
	}, {	/* Sapphire Rapids, Emerald Rapids */
		{ 0x8f, 0xcf }, .about = { CHA, 64, 4, 48, 0x2ffe, 0xffffffff }, .prefix = "CHA",
		.stride = 0x10, .control = { 0x2000, spr_box }, .selector = { 0x2002, spr_selector },
		.count = 0x2008, .filters = { { 0x200e, thread_filter } },
	}, {	/* Granite Rapids */
		{ 0xad, 0xae }, .about = { CHA, 128, 4, 48, 0x3fed, 0x1ff }, .prefix = "CHA",
		.stride = 0x10, .control = { 0x2000, spr_box }, .selector = { 0x2002, spr_selector },
		.count = 0x2008, .filters = { { 0x200e, thread_filter } },
	}, {	/* Clients from Sandy Bridge to Broadwell */
		{ 0x2a, 0x3a, 0x3c, 0x45, 0x46, 0x3d, 0x47 }, .about = { CBOX, 4, 2, 44 },
		.prefix = "CBO", .stride = 0x10, .global = 0x391,
		.selector = { 0x700, client_selector }, .count = 0x706,
	}, {	/* Skylake to Comet Lake. The stride would put box 7 on the HWP registers. */
		{ 0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6 }, .about = { CBOX, 8, 2, 44 },
		.prefix = "CBO", .stride = 0x10, .breaks = { { 7, 0xf70 - 0x700 } }, .global = 0xe01,
		.selector = { 0x700, client_selector }, .count = 0x706,
	}, {	/* Ice Lake, Tiger Lake, Rocket Lake */
		{ 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 }, .about = { CBOX, 8, 2, 44, 0x396, 0xf },
		.prefix = "CBO", .stride = 8, .global = 0xe01,
		.selector = { 0x700, client_selector }, .count = 0x702,
	}, {	/* Alder Lake, Raptor Lake */
		{ 0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xbe }, .about = { CBOX, 15, 2, 44, 0x396, 0xf },
		.prefix = "CBO", .stride = 8, .global = 0x2ff0,
		.selector = { 0x2000, adl_selector }, .count = 0x2002,
	}, {	/* Zen, Zen 2, and Hygon's */
		.amd_families = { 0x17, 0x18 }, .prefix = "L3", .paired = true,
		.about = { "amd_l3", true, 1, 6, 48, .select_all = 0xff0f000000000000 },
		.selector = { 0xc0010230, zen_l3_selector }, .count = 0xc0010231,
	}, {	/* Zen 3 to Zen 5 */
		.amd_families = { 0x19, 0x1a }, .prefix = "L3", .paired = true,
		.about = { "amd_l3", true, 1, 6, 48, .select_all = 0x0300c00000000000 },
		.selector = { 0xc0010230, zen3_l3_selector }, .count = 0xc0010231,
	},
	{},
};
/* clang-format on */

static bool listed(const uint8_t *numbers, size_t count, unsigned int number)
{
	for (size_t i = 0; i < count && numbers[i]; i++)
		if (numbers[i] == number)
			return true;
	return false;
}

static const struct uncore_row *find_row(const struct hwt_cpu_facts *cpu)
{
	for (const struct uncore_row *row = uncores; row->prefix; row++) {
		if (cpu->intel && cpu->family == 6 &&
		    listed(row->intel_models, sizeof(row->intel_models), cpu->model))
			return row;
		if (cpu->amd && cpu->has & HWT_HAS_L3 &&
		    listed(row->amd_families, sizeof(row->amd_families), cpu->family))
			return row;
	}
	return NULL;
}

const struct hwt_uncore *hwt_find_uncore(const struct hwt_cpu_facts *cpu)
{
	const struct uncore_row *row = find_row(cpu);

	return row ? &row->about : NULL;
}

static int box_offset(const struct uncore_row *row, int box)
{
	for (int i = 1; i >= 0; i--)
		if (row->breaks[i].box && box >= row->breaks[i].box)
			return row->breaks[i].offset + (box - row->breaks[i].box) * row->stride;
	return box * row->stride;
}

/* `number` is the counter, or which filter it is, or -1. */
static void add_uncore(struct hwt_register_list *list, const struct uncore_row *row, int box,
		       enum hwt_role role, const char *name, int number, struct place place)
{
	struct hwt_register reg = {
		.address = place.address + (box < 0 ? 0 : box_offset(row, box)),
		.role = role,
		.uncore = true,
		.box = box,
		.counter = role == HWT_ROLE_FILTER ? -1 : number,
		.index = role == HWT_ROLE_FILTER ? number : 0,
		.valid = hwt_existing_bits(place.rows, 0, 0),
		.rows = place.rows,
	};

	if (!place.address)
		return;
	if (reg.counter > 0)
		reg.address += reg.counter * (row->paired ? 2 : 1);
	if (role == HWT_ROLE_COUNT)
		reg.valid = HWT_LOW_BITS(row->about.width);

	if (box < 0)
		snprintf(reg.name, sizeof(reg.name), "%s", name);
	else if (number < 0)
		snprintf(reg.name, sizeof(reg.name), "%s%d_%s", row->prefix, box, name);
	else if (row->about.per_cache)
		snprintf(reg.name, sizeof(reg.name), "%s_%s%d", row->prefix, name, number);
	else
		snprintf(reg.name, sizeof(reg.name), "%s%d_%s%d", row->prefix, box, name, number);
	hwt_add_register(list, &reg);
}

static void add_box(struct hwt_register_list *list, const struct uncore_row *row, int box)
{
	struct place count = { row->count, hwt_count_fields };

	if (row->control.rows)
		add_uncore(list, row, box, HWT_ROLE_BOX_CONTROL, "BOX_CTL", -1, row->control);
	for (int i = 0; i < 2 && row->filters[i].rows; i++)
		add_uncore(list, row, box, HWT_ROLE_FILTER, "FILTER", i, row->filters[i]);
	for (int i = 0; i < (int)row->about.counters; i++) {
		add_uncore(list, row, box, HWT_ROLE_SELECTOR, "CTL", i, row->selector);
		add_uncore(list, row, box, HWT_ROLE_COUNT, "CTR", i, count);
	}
}

void hwt_list_uncore_registers(struct hwt_register_list *list, const struct hwt_cpu_facts *cpu,
			       unsigned int boxes)
{
	const struct uncore_row *row = find_row(cpu);

	if (!row)
		return;
	add_uncore(list, row, -1, HWT_ROLE_GLOBAL_CONTROL, "UNC_PERF_GLOBAL_CTRL", -1,
		   (struct place){ row->global, client_global });
	add_uncore(list, row, -1, HWT_ROLE_INFO, "UNC_CBO_CONFIG", -1,
		   (struct place){ row->about.count_register, box_count });
	for (unsigned int box = 0; box < boxes && box < row->about.boxes; box++)
		add_box(list, row, (int)box);
}
