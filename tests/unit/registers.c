// SPDX-License-Identifier: MIT
/* The register tables, against figures that are written out here from the vendors' layouts. */
#include <string.h>

#include <hwtally.h>
#include <hwtally/register.h>
#include <hwtally/util.h>

#include "machine/registers/table.h"
#include "unit.h"

static struct hwt_register items[2048];

static size_t list_cpu(const struct hwt_cpu_facts *cpu)
{
	struct hwt_register_list list = { items, HWT_ARRAY_SIZE(items) };

	hwt_list_core_registers(&list, cpu);
	hwt_list_uncore_registers(&list, cpu, ~0U);
	assert_true(list.count <= list.room);
	qsort(items, list.count, sizeof(items[0]), hwt_compare_registers);
	return list.count;
}

static const struct hwt_register *find(size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (strcmp(items[i].name, name) == 0)
			return &items[i];
	return NULL;
}

static struct hwt_cpu_facts intel(unsigned int model, unsigned int version)
{
	return (struct hwt_cpu_facts){ .intel = true,
				       .family = 6,
				       .model = model,
				       .version = version,
				       .general = 0xf,
				       .fixed = 7,
				       .width = 48,
				       .fixed_width = 48,
				       .has = version > 1 ? HWT_HAS_GLOBAL : 0 };
}

static void uncore_addresses(void **state)
{
	static const struct {
		unsigned int model;
		uint32_t address;
		const char *name;
	} rows[] = {
		{ 0x2d, 0xde4, "CBO7_BOX_CTL" },  { 0x2d, 0xd13, "CBO0_CTL3" },
		{ 0x2d, 0xd34, "CBO1_FILTER0" },  { 0x2d, 0xd16, "CBO0_CTR0" },
		{ 0x3f, 0xf16, "CBO17_FILTER1" }, { 0x55, 0xfbb, "CHA27_CTR3" },
		{ 0x6a, 0xeee, "CHA17_BOX_CTL" }, { 0x6a, 0xf0a, "CHA18_BOX_CTL" },
		{ 0x6a, 0xfdd, "CHA33_CTL0" },	  { 0x6a, 0xb65, "CHA34_FILTER0" },
		{ 0x6a, 0xbae, "CHA39_CTR0" },	  { 0x8f, 0x201e, "CHA1_FILTER0" },
		{ 0xcf, 0x2005, "CHA0_CTL3" },	  { 0xad, 0x3fed, "UNC_CBO_CONFIG" },
		{ 0x3c, 0x737, "CBO3_CTR1" },	  { 0x3c, 0x391, "UNC_PERF_GLOBAL_CTRL" },
		{ 0x9e, 0x760, "CBO6_CTL0" },	  { 0x9e, 0xf76, "CBO7_CTR0" },
		{ 0x7e, 0x70a, "CBO1_CTR0" },	  { 0x7e, 0xe01, "UNC_PERF_GLOBAL_CTRL" },
		{ 0x97, 0x2009, "CBO1_CTL1" },	  { 0x97, 0x2ff0, "UNC_PERF_GLOBAL_CTRL" },
	};

	for (size_t i = 0; i < HWT_ARRAY_SIZE(rows); i++) {
		struct hwt_cpu_facts cpu = intel(rows[i].model, 3);
		const struct hwt_register *reg = find(list_cpu(&cpu), rows[i].name);

		assert_int_equal(reg ? reg->address : 0, rows[i].address);
	}
}

static void check_safe(const struct hwt_cpu_facts *cpu)
{
	/* PERF_STATUS, PERF_CTL, MISC_ENABLE, DEBUGCTL, PEBS, DS, and HWP's first and last. */
	static const uint32_t never[] = { 0x198, 0x199, 0x1a0, 0x1d9, 0x3f1,
					  0x3f6, 0x600, 0x770, 0x777 };
	size_t count = list_cpu(cpu);

	for (size_t i = 0; i < count; i++) {
		const struct hwt_register *reg = &items[i];

		assert_true(i == 0 || reg->address > items[i - 1].address);
		assert_int_equal(reg->counting & ~reg->valid, 0);
		if (reg->role == HWT_ROLE_SELECTOR)
			assert_int_equal(reg->counting & (reg->uncore ? 0x120000 : 0x180000), 0);
		if (reg->role == HWT_ROLE_FIXED_CONTROL)
			assert_int_equal(reg->counting & ~0x7777777ULL, 0);
		for (size_t j = 0; j < HWT_ARRAY_SIZE(never); j++)
			assert_false(reg->allowed && reg->address == never[j]);
	}
}

/* A hypervisor can claim any number of counters. */
static void no_model_reaches_other_registers(void **state)
{
	for (unsigned int model = 0; model < 256; model++) {
		struct hwt_cpu_facts cpu = intel(model, model < 0x4e ? 3 : 6);

		cpu.general = cpu.fixed = ~0U;
		cpu.has = 0xffff;
		check_safe(&cpu);
	}
	for (unsigned int family = 0xf; family <= 0x1b; family++)
		check_safe(&(struct hwt_cpu_facts){ .amd = true,
						    .family = family,
						    .general = ~0U,
						    .width = 48,
						    .has = 0xffff });
}

static void versions_add_registers(void **state)
{
	static const char *const first[] = { [2] = "IA32_PERF_GLOBAL_CTRL",
					     [4] = "IA32_PERF_GLOBAL_INUSE",
					     [6] = "IA32_PMC_GP3_CFG_A" };
	struct hwt_cpu_facts cpu;

	for (unsigned int version = 2; version <= 6; version += 2) {
		cpu = intel(0, version - 1);
		assert_null(find(list_cpu(&cpu), first[version]));
		cpu = intel(0, version);
		assert_non_null(find(list_cpu(&cpu), first[version]));
	}
	assert_int_equal(find(list_cpu(&cpu), "IA32_PERFEVTSEL3")->primary, 0x190d);
	assert_int_equal(find(list_cpu(&cpu), "IA32_FIXED_CTR2")->primary, 0x1988);
	assert_null(hwt_find_uncore(&cpu));
}

static struct hwt_registers *open_dump(const char *name, size_t type)
{
	struct hwt_registers *table;
	struct hwt_machine *machine;

	assert_int_equal(hwt_machine_open(&machine, shared_data(name)), 0);
	assert_int_equal(hwt_registers_open(&table, machine, hwt_machine_core_type(machine, type)),
			 0);
	hwt_machine_close(machine);
	return table;
}

static void real_processors(void **state)
{
	static const struct {
		const char *dump;
		size_t type;
		uint32_t address;
		uint64_t counting;
	} rows[] = {
		{ "cpuid/alderlake.txt", 0, 0x38f, 0x1000f000000ff },
		{ "cpuid/alderlake.txt", 1, 0x38f, 0x70000003f },
		{ "cpuid/sapphirerapids.txt", 0, 0x38d, 0x3333 },
		{ "cpuid/sandybridge-ep.txt", 0, 0x38d, 0x777 },
		{ "cpuid/meteorlake.txt", 0, 0x1a6, 0x3fffffffff },
		{ "cpuid/meteorlake.txt", 1, 0x1a6, 0x800ff3ffffffffff },
		{ "cpuid/zen2.txt", 0, 0xc001023a, 0xff0f00000040ffff },
		{ "cpuid/zen4.txt", 0, 0xc0010230, 0x0307dc000040ffff },
		{ "cpuid/zen4.txt", 0, 0xc0000301, 0x3f },
		{ "cpuid/zen4.txt", 0, 0xc001020a, 0x30fffc7ffff },
	};

	for (size_t i = 0; i < HWT_ARRAY_SIZE(rows); i++) {
		struct hwt_registers *table = open_dump(rows[i].dump, rows[i].type);
		const struct hwt_register *reg = hwt_register_at(table, rows[i].address);

		assert_int_equal(reg ? reg->counting : 0, rows[i].counting);
		hwt_registers_close(table);
	}
}

static void decoding_shows_absent_fields_only_when_set(void **state)
{
	struct hwt_registers *table = open_dump("cpuid/kabylake-ht-on.txt", 0);
	const struct hwt_register *reg = hwt_register_at(table, 0x38f);
	struct hwt_field field;
	char *text = NULL;

	for (size_t i = 0; hwt_register_field(reg, 0x200000011, i, &field); i++)
		hwt_append_string(&text, "%s%s=%d ", field.present ? "" : "!", field.name,
				  (int)field.value);
	assert_string_equal(text, "EN_PMC0=1 EN_PMC1=0 EN_PMC2=0 EN_PMC3=0 !EN_PMC4=1 EN_FIXED0=0 "
				  "EN_FIXED1=1 EN_FIXED2=0 ");
	assert_int_equal(hwt_register_enable_bits(hwt_register_at(table, 0x38d), 33), 0x30);
	free(text);
	hwt_registers_close(table);
}

static void names_as_people_spell_them(void **state)
{
	static const char *const good[] = { "IA32_PERF_GLOBAL_CTRL", "global_ctrl",
					    "MSR_CORE_PERF_GLOBAL_CTRL", "0X38F", "911" };
	static const char *const bad[] = { "", "38f", "-1", "0x100000000", "global_ctrl_0" };
	uint32_t address;

	for (size_t i = 0; i < HWT_ARRAY_SIZE(good); i++) {
		assert_int_equal(hwt_register_parse(NULL, good[i], &address), 0);
		assert_int_equal(address, 0x38f);
		assert_true(hwt_register_parse(NULL, bad[i], &address) < 0);
	}
	assert_non_null(strstr(hwt_last_error(), "did you mean GLOBAL_CTRL"));
	assert_int_equal(hwt_register_parse(NULL, "MSR_OFFCORE_RSP_1", &address), 0);
	assert_int_equal(address, 0x1a7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(uncore_addresses),
		cmocka_unit_test(no_model_reaches_other_registers),
		cmocka_unit_test(versions_add_registers),
		cmocka_unit_test(real_processors),
		cmocka_unit_test(decoding_shows_absent_fields_only_when_set),
		cmocka_unit_test(names_as_people_spell_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
