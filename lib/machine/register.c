// SPDX-License-Identifier: MIT
/* Looking registers up and decoding them. The tables are in registers/. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <hwtally/register.h>
#include <hwtally/util.h>

#include "machine/machine.h"
#include "machine/registers/table.h"

struct hwt_registers {
	const struct hwt_uncore *uncore;
	size_t count;
	struct hwt_register items[];
};

/* These imaginary processors have every feature, so that any register can be named. */
static const struct hwt_cpu_facts every_cpu[] = {
	{ .intel = true,
	  .family = 6,
	  .model = 0xbd,
	  .version = 6,
	  .general = 0x3ff,
	  .fixed = 0x7f,
	  .width = 48,
	  .fixed_width = 48,
	  .has = 0xffff },
	{ .amd = true, .general = 0x3f, .width = 48, .has = 0xffff },
};

static struct hwt_cpu_facts facts_of(struct hwt_machine *machine, const struct hwt_core_type *type)
{
	static const struct {
		enum hwt_pmu_feature feature;
		enum hwt_has has;
	} features[] = {
		{ HWT_PMU_GLOBAL_CONTROL, HWT_HAS_GLOBAL },
		{ HWT_PMU_ANYTHREAD, HWT_HAS_ANYTHREAD },
		{ HWT_PMU_CAPABILITIES, HWT_HAS_CAPABILITIES },
		{ HWT_PMU_UMASK2, HWT_HAS_UMASK2 },
		{ HWT_PMU_EQ, HWT_HAS_EQ },
		{ HWT_PMU_TSX, HWT_HAS_TSX },
		{ HWT_PMU_TSX_FORCE_ABORT, HWT_HAS_FORCE_ABORT },
		{ HWT_PMU_AMD_EXTENDED, HWT_HAS_EXTENDED },
		{ HWT_PMU_AMD_L3, HWT_HAS_L3 },
	};
	const struct hwt_processor *processor = hwt_machine_processor(machine);
	struct hwt_cpu_facts cpu = {
		.intel = processor->kind == HWT_VENDOR_INTEL,
		.amd = processor->kind == HWT_VENDOR_AMD,
		.efficient = type->hybrid_type == HWT_HYBRID_EFFICIENT,
		.family = processor->family,
		.model = processor->model,
		.version = type->pmu_version,
		.general = (uint32_t)type->general,
		.fixed = (uint32_t)type->fixed,
		.width = type->width,
		.fixed_width = type->fixed_width,
	};

	for (size_t i = 0; i < HWT_ARRAY_SIZE(features); i++)
		if (type->features & features[i].feature)
			cpu.has |= features[i].has;
	return cpu;
}

static void list_all(struct hwt_register_list *list, const struct hwt_cpu_facts *cpu)
{
	if (cpu) {
		hwt_list_core_registers(list, cpu);
		hwt_list_uncore_registers(list, cpu, ~0U);
		return;
	}
	for (size_t i = 0; i < HWT_ARRAY_SIZE(every_cpu); i++)
		hwt_list_core_registers(list, &every_cpu[i]);
}

static int build(struct hwt_registers **result, const struct hwt_cpu_facts *cpu)
{
	struct hwt_register_list list = { 0 };
	struct hwt_registers *table;

	list_all(&list, cpu);
	table = malloc(sizeof(*table) + list.count * sizeof(table->items[0]));
	*result = table;
	if (!table)
		return hwt_no_memory();
	list = (struct hwt_register_list){ table->items, list.count };
	list_all(&list, cpu);
	table->count = list.count;
	table->uncore = cpu ? hwt_find_uncore(cpu) : NULL;
	qsort(table->items, table->count, sizeof(table->items[0]), hwt_compare_registers);
	return 0;
}

int hwt_registers_open(struct hwt_registers **table, struct hwt_machine *machine,
		       const struct hwt_core_type *type)
{
	struct hwt_cpu_facts cpu;

	if (!machine)
		return build(table, NULL);
	cpu = facts_of(machine, type ? type : hwt_machine_core_type(machine, 0));
	return build(table, &cpu);
}

void hwt_registers_close(struct hwt_registers *table)
{
	free(table);
}

const struct hwt_uncore *hwt_registers_uncore(const struct hwt_registers *table)
{
	return table->uncore;
}

const struct hwt_register *hwt_register_nth(const struct hwt_registers *table, size_t index)
{
	return index < table->count ? &table->items[index] : NULL;
}

const struct hwt_register *hwt_register_at(const struct hwt_registers *table, uint32_t address)
{
	struct hwt_register key = { .address = address };

	return bsearch(&key, table->items, table->count, sizeof(key), hwt_compare_registers);
}

static const char *without_prefixes(const char *name)
{
	static const char *const prefixes[] = { "MSR_", "IA32_", "AMD64_", "CORE_", "PERF_" };

	for (size_t i = 0; i < HWT_ARRAY_SIZE(prefixes); i++)
		if (strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0)
			name += strlen(prefixes[i]);
	return name;
}

/* Manuals differ in where they put an underscore: OFFCORE_RSP_0 is OFFCORE_RSP0. */
static bool same_name(const char *a, const char *b)
{
	for (a = without_prefixes(a), b = without_prefixes(b);; a++, b++) {
		a += *a == '_';
		b += *b == '_';
		if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return false;
		if (!*a)
			return true;
	}
}

const struct hwt_register *hwt_register_named(const struct hwt_registers *table, const char *name)
{
	for (size_t i = 0; i < table->count; i++)
		if (same_name(table->items[i].name, name))
			return &table->items[i];
	return NULL;
}

static bool serves(const struct hwt_register *reg, int box, int counter)
{
	/* The uncore's global control is in no box, and serves them all. */
	if (reg->uncore != (box >= 0) || (reg->box >= 0 && reg->box != box))
		return false;
	if (reg->role == HWT_ROLE_FILTER || reg->role == HWT_ROLE_EXTRA)
		return reg->index == counter;
	return reg->counter < 0 || reg->counter == counter;
}

const struct hwt_register *hwt_register_for(const struct hwt_registers *table, enum hwt_role role,
					    int box, int counter)
{
	hwt_for_each_struct(reg, table->items, table->count)
		if (reg->role == role && reg->primary == reg->address && serves(reg, box, counter))
			return reg;
	return NULL;
}

static void offer_names(struct hwt_nearest *nearest, const struct hwt_registers *table)
{
	bool bare = without_prefixes(nearest->wanted) == nearest->wanted;

	for (size_t i = 0; table && i < table->count; i++) {
		const char *name = table->items[i].name;

		hwt_nearest_offer(nearest, bare ? without_prefixes(name) : name);
	}
}

static int parse_name(const struct hwt_registers *table, const char *name, uint32_t *address)
{
	const struct hwt_register *reg = table ? hwt_register_named(table, name) : NULL;
	struct hwt_nearest nearest = { .wanted = name };
	struct hwt_registers *known = NULL;
	int err = reg ? 0 : build(&known, NULL);

	if (err)
		return err;
	if (!reg)
		reg = hwt_register_named(known, name);
	if (reg) {
		*address = reg->address;
	} else {
		err = hwt_fail(-ENOENT, "unknown-register", "give its number, such as 0x38d",
			       "no register is called \"%s\"", name);
		offer_names(&nearest, table);
		offer_names(&nearest, known);
		hwt_nearest_suggest(&nearest);
	}
	hwt_registers_close(known);
	return err;
}

int hwt_register_parse(const struct hwt_registers *table, const char *text, uint32_t *address)
{
	uint64_t number;

	if (isalpha((unsigned char)text[0]))
		return parse_name(table, text, address);
	if (hwt_parse_u64(text, 0, &number) || number > UINT32_MAX)
		return hwt_fail(-EINVAL, "bad-input",
				"give a name, or a 32-bit number with 0x for hexadecimal",
				"\"%s\" is not a register", text);
	*address = (uint32_t)number;
	return 0;
}

/* The field that starts at a bit, if there is one. */
static bool field_at(const struct hwt_register *reg, unsigned int low, struct hwt_field *field)
{
	for (const struct hwt_field_row *row = reg->rows; row->name; row++) {
		for (unsigned int i = 0; i < hwt_row_length(row); i++) {
			if (row->low + i * row->step != low)
				continue;
			*field = (struct hwt_field){
				.meaning = row->meaning,
				.kind = row->kind,
				.counter = hwt_row_counter(reg, row, i),
				.low = low,
				.mask = hwt_row_mask(row, i),
				.present = hwt_row_mask(row, i) & reg->valid,
			};
			snprintf(field->name, sizeof(field->name), row->name, i);
			/* A count or an off-core mask is as wide as this CPU makes it. */
			if (field->present)
				field->mask &= reg->valid;
			field->width = 64 - (unsigned int)__builtin_clzll(field->mask) - low;
			return true;
		}
	}
	return false;
}

bool hwt_register_field(const struct hwt_register *reg, uint64_t value, size_t index,
			struct hwt_field *field)
{
	for (unsigned int low = 0; low < 64; low++) {
		if (!field_at(reg, low, field))
			continue;
		field->value = (value & field->mask) >> low;
		if ((field->present || field->value) && index-- == 0)
			return true;
	}
	return false;
}
