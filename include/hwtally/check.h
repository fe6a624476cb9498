/* SPDX-License-Identifier: MIT */
/*
 * What a register's value means on a machine, and what is wrong with it. Nothing here touches a
 * register. This header is not installed, and the shared library does not export its functions.
 */
#ifndef HWTALLY_CHECK_H
#define HWTALLY_CHECK_H

#include <hwtally/register.h>
#include <hwtally/util.h>

#define HWT_RING_FIELDS (HWT_FIELD_USER | HWT_FIELD_KERNEL)

/* The fields of a selector that say what is counted. */
#define HWT_EVENT_FIELDS (HWT_FIELD_EVENT | HWT_FIELD_UMASK | HWT_FIELD_QUALIFIER)
#define HWT_UMASK_LOW 8

/* The registers of one type of core. */
struct hwt_core {
	const struct hwt_core_type *type;
	struct hwt_registers *table;
};

struct hwt_cores {
	struct hwt_machine *machine;
	struct hwt_core *cores;
	size_t core_count;
	struct hwt_registers *known; /* the registers of any processor */
	void **names; /* a search tree of the events' names that have been looked up */
};

/* `known` is opened only with `all`, since it is large. Close it even after a failure. */
int hwt_cores_open(struct hwt_cores *registers, struct hwt_machine *machine, bool all);
void hwt_cores_close(struct hwt_cores *registers);

/* A CPU that is offline or absent is taken to be like the first. */
const struct hwt_core *hwt_core_of(const struct hwt_cores *registers, int cpu);

/* Whether CPUID shows counters that MSRs reach. */
bool hwt_has_counters(const struct hwt_core *core);

/* Gives the core's own register, or else the one that other processors have there, or NULL. */
const struct hwt_register *hwt_core_at(const struct hwt_cores *registers,
				       const struct hwt_core *core, uint32_t address);

/* Whether the register sets counters up, so that writing its old value back undoes a write. */
bool hwt_is_control(const struct hwt_register *reg);

/* Whether two CPUs reach the same uncore registers. */
bool hwt_share_uncore(struct hwt_machine *machine, const struct hwt_uncore *uncore, int a, int b);

/* Gives the lowest of `cpus` that reaches the uncore registers of `cpu`, or else `cpu`. */
int hwt_first_to_share(struct hwt_machine *machine, const struct hwt_uncore *uncore,
		       const struct hwt_cpuset *cpus, int cpu);

/* These follow C's spelling of numbers. A refusal suggests what was meant. */
int hwt_parse_address(const struct hwt_core *core, const char *text, uint32_t *address);
int hwt_parse_bits(const char *text, uint64_t *value);

/* The register that is described or checked, as one type of core has it. */
struct hwt_subject {
	const struct hwt_cores *registers;
	const struct hwt_core *core;
	const char *catalog;
	const struct hwt_register *reg;
};

/* Gives the bits of a value that are in fields of these kinds. `counter` may be -1 for all. */
uint64_t hwt_bits_on(const struct hwt_register *reg, uint64_t value, unsigned int kinds,
		     int counter);

/* Gives a mask of the counters that have a bit of these kinds set. */
uint64_t hwt_counters_with(const struct hwt_register *reg, uint64_t value, unsigned int kinds);

/* These give "pmc0-3, fixed1" and "bits 4-7,48". The text lasts to the end of the block. */
#define hwt_list_counters(mask) \
	((mask) ? hwt_counters_text((char[HWT_COUNTERS_TEXT_MAX]){ 0 }, mask) : "no counter")
#define hwt_list_bits(mask) hwt_bits_text((char[HWT_COUNTERS_TEXT_MAX]){ 0 }, mask)
const char *hwt_bits_text(char text[HWT_COUNTERS_TEXT_MAX], uint64_t bits);

/* Gives the names of a selector's event, or NULL. They last until hwt_cores_close(). */
const char *hwt_event_names(const struct hwt_subject *subject, uint64_t selector);

/*
 * These give a new string, or NULL without memory. The first is like "llc-misses in user mode", for
 * a selector or one counter of the fixed control. The second describes the whole value.
 */
char *hwt_describe_counting(const struct hwt_subject *subject, uint64_t value, int counter);
char *hwt_describe_value(const struct hwt_subject *subject, uint64_t value);

/* Gives the register without which a selector's event counts nothing, and its bits; or NULL. */
const struct hwt_register *hwt_needed_filter(const struct hwt_subject *subject, uint64_t selector,
					     uint64_t *bits);

/* Fails for a catalog that cannot be read, which the checks would silently do without. */
int hwt_check_catalog(struct hwt_machine *machine, const char *catalog);

/* The checks below add to `findings`. */
void hwt_check_machine(const struct hwt_cores *registers, struct hwt_findings *findings);

/* These return false if the CPU lacks the register, if it is read-only, or if the write faults. */
bool hwt_check_presence(const struct hwt_subject *subject, struct hwt_findings *findings);
bool hwt_check_read_only(const struct hwt_register *reg, struct hwt_findings *findings);
bool hwt_check_writable(const struct hwt_subject *subject, uint64_t value,
			struct hwt_findings *findings);

/* Warns if a write of the whole register would overwrite bits that others use. */
void hwt_check_blanket(const struct hwt_register *reg, struct hwt_findings *findings);

/* Finds what is wrong with a value whatever else is written. The second is its part for events. */
void hwt_check_value(const struct hwt_subject *subject, uint64_t value,
		     struct hwt_findings *findings);
void hwt_check_event(const struct hwt_subject *subject, uint64_t selector,
		     struct hwt_findings *findings);

/* Finds what would be wrong if it were the register's last value. */
void hwt_check_final_value(const struct hwt_subject *subject, uint64_t value,
			   struct hwt_findings *findings);

#endif
