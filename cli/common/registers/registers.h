/* SPDX-License-Identifier: MIT */
/* A machine's registers by CPU, and registers and values as people type them. */
#ifndef CLI_REGISTERS_REGISTERS_H
#define CLI_REGISTERS_REGISTERS_H

#include <hwtally/register.h>

struct core {
	const struct hwt_core_type *type;
	struct hwt_registers *table;
};

struct registers {
	struct hwt_machine *machine;
	struct core *cores; /* one for each core type */
	size_t core_count;
	struct hwt_registers *known; /* those of any processor */
};

/* Close it even after a failure. */
int registers_open(struct registers *registers, struct hwt_machine *machine);
void registers_close(struct registers *registers);

/* A CPU that is offline or absent is taken to be like the first. */
const struct core *core_of(const struct registers *registers, int cpu);

/* Whether CPUID shows counters that MSRs reach. */
bool has_counters(const struct core *core);

/* The core's own register, else the one that other processors have there, else NULL. */
const struct hwt_register *register_at(const struct registers *registers, const struct core *core,
				       uint32_t address);

/* Whether the register sets counters up, so that writing its old value back undoes a write. */
bool is_control(const struct hwt_register *reg);

/* Whether two CPUs reach the same uncore registers. */
bool share_uncore(struct hwt_machine *machine, const struct hwt_uncore *uncore, int a, int b);

/* The lowest of `cpus` that reaches the uncore registers of `cpu`; failing that, `cpu`. */
int first_to_share(struct hwt_machine *machine, const struct hwt_uncore *uncore,
		   const struct hwt_cpuset *cpus, int cpu);

/* These follow C's spelling of numbers. A refusal suggests what was meant. */
int parse_register(const struct core *core, const char *text, uint32_t *address);
int parse_value(const char *text, uint64_t *value);

#endif
