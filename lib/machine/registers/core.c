// SPDX-License-Identifier: MIT
/* The registers of Intel's and AMD's core PMUs. Addresses and bits follow Linux 6.12. */
#include "table.h"

/* Runs of fields, with one for each general or fixed counter. */
#define EACH_GENERAL .run = 32, .step = 1
#define EACH_FIXED(bits) .run = 7, .step = (bits), .counter = HWT_FIRST_FIXED
#define OF_SLOTS .run = 1, .counter = HWT_FIRST_FIXED + 3

static const struct hwt_field_row intel_selector[] = {
	{ "EVENT", HWT_FIELD_EVENT, 0, 8, "event code" },
	{ "UMASK", HWT_FIELD_UMASK, 8, 8, "unit mask" },
	{ "USR", HWT_FIELD_USER, 16, 1, "count in user mode" },
	{ "OS", HWT_FIELD_KERNEL, 17, 1, "count in the kernel" },
	{ "EDGE", HWT_FIELD_QUALIFIER, 18, 1, "count starts, not cycles" },
	{ "PC", HWT_FIELD_PIN, 19, 1, "pin control" },
	{ "INT", HWT_FIELD_INTERRUPT, 20, 1, "interrupt on overflow" },
	{ "ANY", HWT_FIELD_ANYTHREAD, 21, 1, "count the sibling thread too", HWT_HAS_ANYTHREAD },
	{ "EN", HWT_FIELD_ENABLE, 22, 1, "local enable" },
	{ "INV", HWT_FIELD_QUALIFIER, 23, 1, "invert the threshold" },
	{ "CMASK", HWT_FIELD_QUALIFIER, 24, 8, "threshold of events in a cycle" },
	{ "IN_TX", HWT_FIELD_QUALIFIER, 32, 1, "count only in transactions", HWT_HAS_TSX },
	{ "IN_TXCP", HWT_FIELD_QUALIFIER, 33, 1, "leave out aborted transactions",
	  HWT_HAS_TSX_CHECKPOINT },
	{ "ADAPTIVE", HWT_FIELD_PEBS, 34, 1, "adaptive PEBS record", HWT_HAS_V5 },
	{ "EQ", HWT_FIELD_QUALIFIER, 36, 1, "the threshold must be met exactly", HWT_HAS_EQ },
	{ "UMASK2", HWT_FIELD_UMASK, 40, 8, "second unit mask", HWT_HAS_UMASK2 },
	{},
};

static const struct hwt_field_row fixed_control[] = {
	{ "FIXED%u_OS", HWT_FIELD_KERNEL, 0, 1, "count in the kernel", EACH_FIXED(4) },
	{ "FIXED%u_USR", HWT_FIELD_USER, 1, 1, "count in user mode", EACH_FIXED(4) },
	{ "FIXED%u_ANY", HWT_FIELD_ANYTHREAD, 2, 1, "count the sibling thread too",
	  HWT_HAS_ANYTHREAD, EACH_FIXED(4) },
	{ "FIXED%u_INT", HWT_FIELD_INTERRUPT, 3, 1, "interrupt on overflow", EACH_FIXED(4) },
	{ "FIXED%u_ADAPTIVE", HWT_FIELD_PEBS, 32, 1, "adaptive PEBS record", HWT_HAS_V5,
	  EACH_FIXED(4) },
	{},
};

static const struct hwt_field_row intel_global[] = {
	{ "EN_PMC%u", HWT_FIELD_ENABLE, 0, 1, "global enable", EACH_GENERAL },
	{ "EN_FIXED%u", HWT_FIELD_ENABLE, 32, 1, "global enable", EACH_FIXED(1) },
	{ "EN_PERF_METRICS", HWT_FIELD_METRICS, 48, 1, "enable the top-down fractions",
	  HWT_HAS_METRICS, OF_SLOTS },
	{},
};

static const struct hwt_field_row intel_status[] = {
	{ "OVF_PMC%u", HWT_FIELD_OTHER, 0, 1, "overflow", EACH_GENERAL },
	{ "OVF_FIXED%u", HWT_FIELD_OTHER, 32, 1, "overflow", EACH_FIXED(1) },
	{ "OVF_PERF_METRICS", HWT_FIELD_OTHER, 48, 1, "overflow", HWT_HAS_METRICS, OF_SLOTS },
	{ "TRACE", HWT_FIELD_OTHER, 55, 1, "the processor trace's buffer is full" },
	{ "LBR_FROZEN", HWT_FIELD_OTHER, 58, 1, "branch records are frozen", HWT_HAS_V4 },
	{ "CTR_FROZEN", HWT_FIELD_OTHER, 59, 1, "the counters are frozen", HWT_HAS_V4 },
	{ "ASCI", HWT_FIELD_OTHER, 60, 1, "an enclave kept events from counting", HWT_HAS_V4 },
	{ "OVF_UNCORE", HWT_FIELD_OTHER, 61, 1, "an uncore counter overflowed" },
	{ "OVF_BUFFER", HWT_FIELD_OTHER, 62, 1, "the PEBS buffer is full" },
	{ "COND_CHANGED", HWT_FIELD_OTHER, 63, 1, "the PMU's condition changed" },
	{},
};

static const struct hwt_field_row in_use[] = {
	{ "INUSE_PMC%u", HWT_FIELD_OTHER, 0, 1, "has an event code, enabled or not", EACH_GENERAL },
	{ "INUSE_FIXED%u", HWT_FIELD_OTHER, 32, 1, "counts in some ring", EACH_FIXED(1) },
	{ "INUSE_PMI", HWT_FIELD_OTHER, 63, 1, "some counter interrupts" },
	{},
};

static const struct hwt_field_row top_down[] = {
	{ "RETIRING", HWT_FIELD_COUNT, 0, 8, "255ths of the slots" },
	{ "BAD_SPECULATION", HWT_FIELD_COUNT, 8, 8, "255ths of the slots" },
	{ "FRONTEND_BOUND", HWT_FIELD_COUNT, 16, 8, "255ths of the slots" },
	{ "BACKEND_BOUND", HWT_FIELD_COUNT, 24, 8, "255ths of the slots" },
	{ "HEAVY_OPERATIONS", HWT_FIELD_COUNT, 32, 8, "255ths, from Sapphire Rapids" },
	{ "MISPREDICTS", HWT_FIELD_COUNT, 40, 8, "255ths, from Sapphire Rapids" },
	{ "FETCH_LATENCY", HWT_FIELD_COUNT, 48, 8, "255ths, from Sapphire Rapids" },
	{ "MEMORY_BOUND", HWT_FIELD_COUNT, 56, 8, "255ths, from Sapphire Rapids" },
	{},
};

static const struct hwt_field_row perf_capabilities[] = {
	{ "LBR_FORMAT", HWT_FIELD_OTHER, 0, 6, "format of branch records" },
	{ "PEBS_TRAP", HWT_FIELD_OTHER, 6, 1, "PEBS records follow the instruction" },
	{ "PEBS_REGS", HWT_FIELD_OTHER, 7, 1, "PEBS records hold the registers" },
	{ "PEBS_FORMAT", HWT_FIELD_OTHER, 8, 4, "format of PEBS records" },
	{ "SMM_FREEZE", HWT_FIELD_OTHER, 12, 1, "can freeze in system management mode" },
	{ "FW_WRITE", HWT_FIELD_OTHER, 13, 1, "counts can be written at full width" },
	{ "PEBS_BASELINE", HWT_FIELD_OTHER, 14, 1, "adaptive PEBS" },
	{ "PERF_METRICS", HWT_FIELD_OTHER, 15, 1, "has the top-down fractions" },
	{ "OTHER", HWT_FIELD_OTHER, 16, 48, "other capabilities" },
	{},
};

static const struct hwt_field_row debug_control[] = {
	{ "TRACING", HWT_FIELD_OTHER, 0, 11, "branch tracing and stepping" },
	{ "FREEZE_LBRS_ON_PMI", HWT_FIELD_OTHER, 11, 1, "an interrupt freezes branch records" },
	{ "FREEZE_PERFMON_ON_PMI", HWT_FIELD_OTHER, 12, 1, "an interrupt freezes the counters" },
	{ "UNCORE_PMI", HWT_FIELD_OTHER, 13, 1, "take the uncore's interrupts" },
	{ "FREEZE_IN_SMM", HWT_FIELD_OTHER, 14, 1, "freeze in system management mode" },
	{ "OTHER", HWT_FIELD_OTHER, 15, 49, "other debugging features" },
	{},
};

static const struct hwt_field_row misc_enable[] = {
	{ "OTHER_LOW", HWT_FIELD_OTHER, 0, 7, "other features" },
	{ "PERFMON", HWT_FIELD_OTHER, 7, 1, "performance monitoring is available" },
	{ "OTHER_HIGH", HWT_FIELD_OTHER, 8, 56, "other features" },
	{},
};

static const struct hwt_field_row force_abort[] = {
	{ "RTM_FORCE_ABORT", HWT_FIELD_OTHER, 0, 1, "transactions abort, and counter 3 is usable" },
	{ "OTHER", HWT_FIELD_OTHER, 1, 2, "other TSX controls" },
	{},
};

static const struct hwt_field_row sampling[] = {
	{ "VALUE", HWT_FIELD_PEBS, 0, 64, "for sampling with PEBS" },
	{},
};

static const struct hwt_field_row load_workaround[] = {
	{ "ENABLE", HWT_FIELD_OTHER, 0, 1, "makes LLC load events reliable, and memory slower" },
	{},
};

static const struct hwt_field_row offcore_response[] = {
	{ "REQUEST", HWT_FIELD_QUALIFIER, 0, 16, "kinds of request" },
	{ "RESPONSE", HWT_FIELD_QUALIFIER, 16, 48, "suppliers and snoop results" },
	{},
};

static const struct hwt_field_row qualifier[] = {
	{ "SELECT", HWT_FIELD_QUALIFIER, 0, 64, "what the event counts" },
	{},
};

static const struct hwt_field_row amd_selector[] = {
	{ "EVENT", HWT_FIELD_EVENT, 0, 8, "event code" },
	{ "UMASK", HWT_FIELD_UMASK, 8, 8, "unit mask" },
	{ "USR", HWT_FIELD_USER, 16, 1, "count in user mode" },
	{ "OS", HWT_FIELD_KERNEL, 17, 1, "count in the kernel" },
	{ "EDGE", HWT_FIELD_QUALIFIER, 18, 1, "count starts, not cycles" },
	{ "INT", HWT_FIELD_INTERRUPT, 20, 1, "interrupt on overflow" },
	{ "EN", HWT_FIELD_ENABLE, 22, 1, "local enable" },
	{ "INV", HWT_FIELD_QUALIFIER, 23, 1, "invert the threshold" },
	{ "CMASK", HWT_FIELD_QUALIFIER, 24, 8, "threshold of events in a cycle" },
	{ "EVENT_HIGH", HWT_FIELD_EVENT, 32, 4, "bits 11:8 of the event code" },
	{ "GUEST_ONLY", HWT_FIELD_QUALIFIER, 40, 1, "count only in guests" },
	{ "HOST_ONLY", HWT_FIELD_QUALIFIER, 41, 1, "count only in the host" },
	{},
};

static const struct hwt_field_row amd_global[] = {
	{ "EN_PMC%u", HWT_FIELD_ENABLE, 0, 1, "global enable", EACH_GENERAL },
	{},
};

static const struct hwt_field_row amd_status[] = {
	{ "OVF_PMC%u", HWT_FIELD_OTHER, 0, 1, "overflow", EACH_GENERAL },
	{ "LBR_FROZEN", HWT_FIELD_OTHER, 58, 1, "branch records are frozen" },
	{},
};

/* A register, or a run of them with one for each counter. */
struct bank {
	const char *name;
	uint32_t address;
	enum hwt_role role;
	const struct hwt_field_row *rows;
	unsigned int needs;
	uint8_t run; /* a limit too, since other registers follow */
	uint8_t step;
	uint8_t counter;
	bool narrow;
};

#define GENERAL(most, stride) .run = (most), .step = (stride)
#define FIXED(stride) .run = 7, .step = (stride), .counter = HWT_FIRST_FIXED

/* Of the banks with one role for one counter, the first is preferred and the rest are aliases. */
static const struct bank intel_banks[] = {
	{ "IA32_PMC_GP%u_CFG_A", 0x1901, HWT_ROLE_SELECTOR, intel_selector, HWT_HAS_V6,
	  GENERAL(32, 4) },
	{ "IA32_PMC_GP%u_CTR", 0x1900, HWT_ROLE_COUNT, hwt_count_fields, HWT_HAS_V6,
	  GENERAL(32, 4) },
	{ "IA32_PMC_FX%u_CTR", 0x1980, HWT_ROLE_COUNT, hwt_count_fields, HWT_HAS_V6, FIXED(4) },
	{ "IA32_PERFEVTSEL%u", 0x186, HWT_ROLE_SELECTOR, intel_selector, GENERAL(8, 1) },
	{ "IA32_PMC%u", 0xc1, HWT_ROLE_COUNT, hwt_count_fields, GENERAL(8, 1), .narrow = true },
	{ "IA32_A_PMC%u", 0x4c1, HWT_ROLE_COUNT, hwt_count_fields, HWT_HAS_CAPABILITIES,
	  GENERAL(8, 1) },
	{ "IA32_FIXED_CTR%u", 0x309, HWT_ROLE_COUNT, hwt_count_fields, HWT_HAS_GLOBAL, FIXED(1) },
	{ "IA32_PERF_METRICS", 0x329, HWT_ROLE_METRICS, top_down, HWT_HAS_METRICS, OF_SLOTS },
	{ "IA32_FIXED_CTR_CTRL", 0x38d, HWT_ROLE_FIXED_CONTROL, fixed_control, HWT_HAS_GLOBAL },
	{ "IA32_PERF_GLOBAL_STATUS", 0x38e, HWT_ROLE_STATUS, intel_status, HWT_HAS_GLOBAL },
	{ "IA32_PERF_GLOBAL_CTRL", 0x38f, HWT_ROLE_GLOBAL_CONTROL, intel_global, HWT_HAS_GLOBAL },
	{ "IA32_PERF_GLOBAL_OVF_CTRL", 0x390, HWT_ROLE_OTHER, intel_status, HWT_HAS_GLOBAL },
	{ "IA32_PERF_GLOBAL_STATUS_SET", 0x391, HWT_ROLE_OTHER, intel_status, HWT_HAS_V4 },
	{ "IA32_PERF_GLOBAL_INUSE", 0x392, HWT_ROLE_STATUS, in_use, HWT_HAS_V4 },
	{ "IA32_PERF_CAPABILITIES", 0x345, HWT_ROLE_INFO, perf_capabilities, HWT_HAS_CAPABILITIES },
	{ "MSR_TSX_FORCE_ABORT", 0x10f, HWT_ROLE_INFO, force_abort, HWT_HAS_FORCE_ABORT },
	{ "IA32_MISC_ENABLE", 0x1a0, HWT_ROLE_OTHER, misc_enable },
	{ "IA32_DEBUGCTL", 0x1d9, HWT_ROLE_OTHER, debug_control },
	{ "IA32_PEBS_ENABLE", 0x3f1, HWT_ROLE_OTHER, sampling },
	{ "MSR_PEBS_LD_LAT", 0x3f6, HWT_ROLE_OTHER, sampling },
	{ "IA32_DS_AREA", 0x600, HWT_ROLE_OTHER, sampling },
	{},
};

static const struct bank amd_banks[] = {
	{ "PERF_CTL%u", 0xc0010200, HWT_ROLE_SELECTOR, amd_selector, HWT_HAS_EXTENDED,
	  GENERAL(16, 2) },
	{ "PERF_CTR%u", 0xc0010201, HWT_ROLE_COUNT, hwt_count_fields, HWT_HAS_EXTENDED,
	  GENERAL(16, 2) },
	{ "PERF_LEGACY_CTL%u", 0xc0010000, HWT_ROLE_SELECTOR, amd_selector, GENERAL(4, 1) },
	{ "PERF_LEGACY_CTR%u", 0xc0010004, HWT_ROLE_COUNT, hwt_count_fields, GENERAL(4, 1) },
	{ "PERF_CNTR_GLOBAL_STATUS", 0xc0000300, HWT_ROLE_STATUS, amd_status, HWT_HAS_GLOBAL },
	{ "PERF_CNTR_GLOBAL_CTL", 0xc0000301, HWT_ROLE_GLOBAL_CONTROL, amd_global, HWT_HAS_GLOBAL },
	{ "PERF_CNTR_GLOBAL_STATUS_CLR", 0xc0000302, HWT_ROLE_OTHER, amd_status, HWT_HAS_GLOBAL },
	{ "PERF_CNTR_GLOBAL_STATUS_SET", 0xc0000303, HWT_ROLE_OTHER, amd_status, HWT_HAS_GLOBAL },
	{},
};

/* Only Sandy Bridge-EP has it. Linux has no name for it, so this one is ours. */
#define WORKAROUND_MODEL 0x2d
static const struct bank workaround = { "LLC_LOAD_WORKAROUND", 0x39c, HWT_ROLE_OTHER,
					load_workaround };

/* The extra registers of Intel's family 6, which CPUID does not describe. */
struct extras {
	uint8_t models[12];
	uint16_t events[2]; /* of the off-core registers */
	uint64_t offcore[2];
	uint32_t frontend;
	bool snoop;
	bool only_efficient; /* in a hybrid part; the row for its other cores follows */
};

/* clang-format off */
#define BOTH(mask) { mask, mask }

static const struct extras intel_extras[] = {
	/* Gracemont, then Crestmont and Skymont, beside bigger cores */
	{ { 0x97, 0x9a, 0xb7, 0xba, 0xbf }, { 0x1b7, 0x2b7 }, BOTH(0x3fffffffff),
	  .only_efficient = true },
	{ { 0xaa, 0xac, 0xb5, 0xbd, 0xc6 }, { 0x1b7, 0x2b7 },
	  { 0x800ff3ffffffffff, 0xff3ffffffffff }, .snoop = true, .only_efficient = true },
	/* Nehalem, Westmere */
	{ { 0x1a, 0x1e, 0x2e }, { 0x1b7 }, { 0xffff } },
	{ { 0x25, 0x2c, 0x2f }, { 0x1b7, 0x1bb }, BOTH(0xffff) },
	/* Sandy Bridge and Ivy Bridge clients; their servers, Haswell and Broadwell */
	{ { 0x2a, 0x3a }, { 0x1b7, 0x1bb }, BOTH(0x3f807f8fff) },
	{ { 0x2d, 0x3e, 0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56 }, { 0x1b7, 0x1bb },
	  BOTH(0x3fffff8fff) },
	/* Skylake, Ice Lake, Golden Cove, Redwood Cove, Lion Cove */
	{ { 0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6 }, { 0x1b7, 0x1bb }, BOTH(0x3fffff8fff),
	  0x7fff17 },
	{ { 0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 }, { 0x1b7, 0x1bb }, BOTH(0x3fffffbfff),
	  0x7fff17 },
	{ { 0x8f, 0xcf, 0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xad, 0xae, 0xaa, 0xac, 0xb5 },
	  { 0x12a, 0x12b }, BOTH(0x3fffffffff), 0x7fff1f },
	{ { 0xbd, 0xc6 }, { 0x12a, 0x12b }, BOTH(0xfffffffffff), 0x7fff1f },
	/* Silvermont, Goldmont, Tremont, Gracemont, Crestmont, Xeon Phi */
	{ { 0x37, 0x4a, 0x4c, 0x4d, 0x5a }, { 0x1b7, 0x2b7 }, { 0x768005ffff, 0x368005ffff } },
	{ { 0x5c, 0x5f, 0x7a }, { 0x1b7, 0x2b7 }, { 0x760005ffbf, 0x360005ffbf } },
	{ { 0x86, 0x96, 0x9c }, { 0x1b7, 0x2b7 }, { 0x800ff0ffffff9fff, 0xff0ffffff9fff } },
	{ { 0xbe }, { 0x1b7, 0x2b7 }, BOTH(0x3fffffffff) },
	{ { 0xaf, 0xb6 }, { 0x1b7, 0x2b7 }, { 0x800ff3ffffffffff, 0xff3ffffffffff },
	  .snoop = true },
	{ { 0x57, 0x85 }, { 0x1b7, 0x2b7 }, { 0x799ffbb6e7, 0x399ffbffe7 } },
	{},
};
/* clang-format on */

static unsigned int features(const struct hwt_cpu_facts *cpu)
{
	return cpu->has | (cpu->version >= 4 ? HWT_HAS_V4 : 0) |
	       (cpu->version >= 5 ? HWT_HAS_V5 : 0) | (cpu->version >= 6 ? HWT_HAS_V6 : 0) |
	       (cpu->fixed & HWT_BIT(3) ? HWT_HAS_METRICS : 0);
}

static const struct bank *banks_of(const struct hwt_cpu_facts *cpu)
{
	return cpu->intel ? intel_banks : amd_banks;
}

/* The address that the first bank with this role has for the counter, or 0. */
static uint32_t preferred(const struct hwt_cpu_facts *cpu, enum hwt_role role, int counter)
{
	unsigned int has = features(cpu);

	for (const struct bank *bank = banks_of(cpu); bank->name; bank++)
		if (bank->role == role && !(bank->needs & ~has) && counter >= bank->counter &&
		    counter < bank->counter + bank->run)
			return bank->address + (counter - bank->counter) * bank->step;
	return 0;
}

/* Gives the counters that CPUID reports and that have an address. */
static uint64_t counters_of(const struct hwt_cpu_facts *cpu)
{
	uint64_t counters = cpu->general | (uint64_t)cpu->fixed << HWT_FIRST_FIXED;

	for (int counter = 0; counter < 64; counter++)
		if (!preferred(cpu, HWT_ROLE_COUNT, counter))
			counters &= ~HWT_BIT(counter);
	return counters;
}

static void add_from_bank(struct hwt_register_list *list, const struct hwt_cpu_facts *cpu,
			  uint64_t counters, const struct bank *bank, unsigned int place)
{
	unsigned int has = features(cpu);
	struct hwt_register reg = {
		.address = bank->address + place * bank->step,
		.role = bank->role,
		.narrow_writes = bank->narrow,
		.box = -1,
		.counter = bank->run ? (int)(bank->counter + place) : -1,
		.rows = bank->rows,
	};

	if (bank->needs & ~has || (bank->run && !(counters & HWT_BIT(reg.counter))))
		return;
	if (has & HWT_HAS_TSX && reg.counter == 2)
		has |= HWT_HAS_TSX_CHECKPOINT;
	snprintf(reg.name, sizeof(reg.name), bank->name, place);
	reg.primary = preferred(cpu, reg.role, reg.counter);
	reg.valid = hwt_existing_bits(reg.rows, has, counters);
	if (reg.role == HWT_ROLE_COUNT)
		reg.valid = HWT_LOW_BITS(bank->counter ? cpu->fixed_width : cpu->width);
	hwt_add_register(list, &reg);
}

static const struct extras *find_extras(const struct hwt_cpu_facts *cpu)
{
	if (!cpu->intel || cpu->family != 6)
		return NULL;
	for (const struct extras *row = intel_extras; row->models[0]; row++)
		for (size_t i = 0; i < sizeof(row->models) && row->models[i]; i++)
			if (row->models[i] == cpu->model &&
			    (cpu->efficient || !row->only_efficient))
				return row;
	return NULL;
}

static void add_extra(struct hwt_register_list *list, const char *name, uint32_t address, int index,
		      uint16_t event, uint64_t valid)
{
	struct hwt_register reg = {
		.address = address,
		.role = HWT_ROLE_EXTRA,
		.box = -1,
		.counter = -1,
		.index = index,
		.event = event,
		.event_mask = event > 0xff ? 0xffff : 0xff,
		.valid = valid,
		.rows = index < 2 ? offcore_response : qualifier,
	};

	snprintf(reg.name, sizeof(reg.name), "%s", name);
	if (valid)
		hwt_add_register(list, &reg);
}

static void add_extras(struct hwt_register_list *list, const struct extras *row)
{
	uint64_t snoop = row->snoop ? HWT_LOW_BITS(64) : 0;

	add_extra(list, "MSR_OFFCORE_RSP0", 0x1a6, 0, row->events[0], row->offcore[0]);
	add_extra(list, "MSR_OFFCORE_RSP1", 0x1a7, 1, row->events[1], row->offcore[1]);
	/* Despite its name, this only selects what FRONTEND_RETIRED counts. */
	add_extra(list, "MSR_PEBS_FRONTEND", 0x3f7, 2, 0xc6, row->frontend);
	add_extra(list, "MSR_SNOOP_RSP0", 0x1328, 3, 0x127, snoop);
	add_extra(list, "MSR_SNOOP_RSP1", 0x1329, 4, 0x227, snoop);
}

void hwt_list_core_registers(struct hwt_register_list *list, const struct hwt_cpu_facts *cpu)
{
	const struct extras *extras = find_extras(cpu);
	uint64_t counters = counters_of(cpu);

	if (!(cpu->intel || cpu->amd) || !cpu->general)
		return;
	for (const struct bank *bank = banks_of(cpu); bank->name; bank++)
		for (unsigned int i = 0; i == 0 || i < bank->run; i++)
			add_from_bank(list, cpu, counters, bank, i);
	if (extras)
		add_extras(list, extras);
	if (extras && cpu->model == WORKAROUND_MODEL)
		add_from_bank(list, cpu, counters, &workaround, 0);
}
