/* SPDX-License-Identifier: MIT */
/* The counter registers of a CPU: their names, their fields, and which bits may be written. */
#ifndef HWTALLY_REGISTER_H
#define HWTALLY_REGISTER_H

#include <hwtally/machine.h>
#include <hwtally/regtable.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct hwt_registers;

/*
 * The core and uncore registers of the CPUs of one type, with the most boxes that the model can
 * have. Without a machine: every core register that any Intel or AMD processor has, to name and
 * decode what this one lacks. Without a type: the first. The table may outlive the machine.
 */
int hwt_registers_open(struct hwt_registers **table, struct hwt_machine *machine,
		       const struct hwt_core_type *type);
void hwt_registers_close(struct hwt_registers *table);

/* In order of address; NULL past the last. */
const struct hwt_register *hwt_register_nth(const struct hwt_registers *table, size_t index);

/* These three return NULL if there is none, and leave the last error alone. */
const struct hwt_register *hwt_register_at(const struct hwt_registers *table, uint32_t address);

/* In any letter case, with or without the prefixes MSR_, IA32_, CORE_ and PERF_. */
const struct hwt_register *hwt_register_named(const struct hwt_registers *table, const char *name);

/*
 * The register, never an alias, with this role for a counter: its selector, its count, the fixed or
 * global control. `box` is -1 for the core. For a filter or an extra register, `counter` is its
 * index.
 */
const struct hwt_register *hwt_register_for(const struct hwt_registers *table, enum hwt_role role,
					    int box, int counter);

/*
 * The address that a user means by a name or by a number as C spells it. Neither need be in the
 * table: "IA32_PMC7" has an address on any CPU. An unknown name is an error with suggestions.
 */
int hwt_register_parse(const struct hwt_registers *table, const char *text, uint32_t *address);

struct hwt_field {
	char name[32];	     /* "UMASK", "EN_PMC2", "FIXED1_USR" */
	const char *meaning; /* a few words */
	enum hwt_field_kind kind;
	int counter; /* or -1 */
	unsigned int low;
	unsigned int width;
	uint64_t mask;	/* in place */
	uint64_t value; /* shifted down */
	bool present;	/* else this CPU lacks it, and setting it faults */
	uint64_t reserved[2];
};

/*
 * Decodes field `index` of a value, counting from the lowest bits; false past the last. Fields that
 * this CPU lacks appear only if they are set. Set bits in no field are reserved on every CPU.
 */
bool hwt_register_field(const struct hwt_register *reg, uint64_t value, size_t index,
			struct hwt_field *field);

/* NULL for a model that the tables lack. */
const struct hwt_uncore *hwt_registers_uncore(const struct hwt_registers *table);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
