// SPDX-License-Identifier: MIT
/* A machine's registers by CPU, and registers and values as people type them. */
#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/check.h>

int hwt_cores_open(struct hwt_cores *registers, struct hwt_machine *machine, bool all)
{
	struct hwt_core core;

	*registers = (struct hwt_cores){ .machine = machine, .names = calloc(1, sizeof(void *)) };
	if (!registers->names)
		return hwt_no_memory();
	while ((core.type = hwt_machine_core_type(machine, registers->core_count))) {
		int err = hwt_registers_open(&core.table, machine, core.type);

		if (err)
			return err;
		if (hwt_append(registers->cores, registers->core_count, core)) {
			hwt_registers_close(core.table);
			return hwt_no_memory();
		}
	}
	return all ? hwt_registers_open(&registers->known, NULL, NULL) : 0;
}

void hwt_cores_close(struct hwt_cores *registers)
{
	for (size_t i = 0; i < registers->core_count; i++)
		hwt_registers_close(registers->cores[i].table);
	if (registers->names)
		tdestroy(*registers->names, free);
	free(registers->names);
	free(registers->cores);
	hwt_registers_close(registers->known);
}

const struct hwt_core *hwt_core_of(const struct hwt_cores *registers, int cpu)
{
	for (size_t i = 1; i < registers->core_count; i++)
		if (hwt_cpuset_has(&registers->cores[i].type->cpus, cpu))
			return &registers->cores[i];
	return &registers->cores[0];
}

bool hwt_has_counters(const struct hwt_core *core)
{
	return hwt_register_for(core->table, HWT_ROLE_SELECTOR, -1, 0);
}

const struct hwt_register *hwt_core_at(const struct hwt_cores *registers,
				       const struct hwt_core *core, uint32_t address)
{
	return hwt_register_at(core->table, address) ?: hwt_register_at(registers->known, address);
}

bool hwt_is_control(const struct hwt_register *reg)
{
	switch (reg ? reg->role : HWT_ROLE_OTHER) {
	case HWT_ROLE_SELECTOR:
	case HWT_ROLE_FIXED_CONTROL:
	case HWT_ROLE_GLOBAL_CONTROL:
	case HWT_ROLE_EXTRA:
	case HWT_ROLE_BOX_CONTROL:
	case HWT_ROLE_FILTER:
		return true;
	default:
		return false;
	}
}

bool hwt_share_uncore(struct hwt_machine *machine, const struct hwt_uncore *uncore, int a, int b)
{
	struct hwt_place first, second;

	return !hwt_machine_place(machine, a, &first) && !hwt_machine_place(machine, b, &second) &&
	       first.socket == second.socket && (!uncore->per_cache || first.box == second.box);
}

int hwt_first_to_share(struct hwt_machine *machine, const struct hwt_uncore *uncore,
		       const struct hwt_cpuset *cpus, int cpu)
{
	hwt_for_each_cpu(other, cpus)
		if (hwt_share_uncore(machine, uncore, cpu, other))
			return other;
	return cpu;
}

/* rdmsr and the vendors' manuals print hexadecimal without 0x, as in "43412e" or "38DH". */
static void suggest_prefix(const char *text)
{
	int digits = (int)strspn(text, "0123456789abcdefABCDEF");

	if (digits && digits <= 16 &&
	    (!text[digits] || (tolower((unsigned char)text[digits]) == 'h' && !text[digits + 1])))
		hwt_set_fix("did you mean 0x%.*s?", digits, text);
}

int hwt_parse_address(const struct hwt_core *core, const char *text, uint32_t *address)
{
	int err = hwt_register_parse(core->table, text + strspn(text, " \t+"), address);

	if (err)
		suggest_prefix(text);
	return err;
}

int hwt_parse_bits(const char *text, uint64_t *value)
{
	const char *number = text + strspn(text, " \t");
	bool negative = *number == '-';
	int err = hwt_parse_u64(number + (negative || *number == '+'), 0, value);

	if (err == -ERANGE)
		return hwt_fail(err, "bad-input", "a register has at most 16 hexadecimal digits",
				"\"%s\" does not fit in 64 bits", text);
	if (err) {
		hwt_set_error("bad-input", "give a number as C spells it: 0x43412e, or 546",
			      "\"%s\" is not a number", text);
		suggest_prefix(text);
		return err;
	}
	if (negative)
		*value = -*value;
	return 0;
}
