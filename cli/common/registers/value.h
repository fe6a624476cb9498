/* SPDX-License-Identifier: MIT */
/* What a register's value means, and what is wrong with it. Nothing here touches a register. */
#ifndef CLI_REGISTERS_VALUE_H
#define CLI_REGISTERS_VALUE_H

#include <hwtally/event.h>

#include "common/registers/registers.h"

#define RING_FIELDS (HWT_FIELD_USER | HWT_FIELD_KERNEL)

/* The fields of a selector that say what is counted. */
#define EVENT_FIELDS (HWT_FIELD_EVENT | HWT_FIELD_UMASK | HWT_FIELD_QUALIFIER)
#define UMASK_LOW 8

/* A register of one kind of core. */
struct subject {
	const struct registers *registers;
	const struct core *core;
	const char *catalog;
	const struct hwt_register *reg;
};

/* describe.c. The strings are new. */

/* The bits of the fields of these kinds that are set in a value; `counter` may be -1. */
uint64_t set_bits(const struct hwt_register *reg, uint64_t value, unsigned int kinds, int counter);

/* The counters, as a mask, that have a bit of these kinds set. */
uint64_t counters_with(const struct hwt_register *reg, uint64_t value, unsigned int kinds);

char *list_counters(uint64_t counters); /* "pmc0-3, fixed1" */
char *list_bits(uint64_t bits);		/* "bit 4", "bits 4-7,48" */
char *list_cpus(const struct hwt_cpuset *cpus);

/* Where the subject is a selector: the event's names, or NULL. */
char *event_names(const struct subject *subject, uint64_t selector);

/* "llc-misses in user mode", for a selector or one counter of the fixed control. */
char *describe_counting(const struct subject *subject, uint64_t value, int counter);

/* The whole value in a sentence. */
char *describe_value(const struct subject *subject, uint64_t value);

/* check.c. They add to `findings`. */

void check_machine(const struct registers *registers, struct hwt_findings *findings);

/* Returns false if the CPU lacks the register. One without a PMU is left to check_machine(). */
bool check_presence(const struct subject *subject, struct hwt_findings *findings);

/* Returns false if writing the value would fault. */
bool check_writable(const struct subject *subject, uint64_t value, struct hwt_findings *findings);

/* What is wrong with the value whatever is written before or after it. */
void check_value(const struct subject *subject, uint64_t value, struct hwt_findings *findings);

/* What would be wrong if it were the register's last value. */
void check_final_value(const struct subject *subject, uint64_t value,
		       struct hwt_findings *findings);

/* check_event.c: the part of check_value() that is about a selector's event. */
void check_event(const struct subject *subject, uint64_t selector, struct hwt_findings *findings);

/* The register without which the selector's event counts nothing, and its bits; or NULL. */
const struct hwt_register *needed_filter(const struct subject *subject, uint64_t selector,
					 uint64_t *bits);

/* Fails for a catalog that cannot be read; the checks would pass over it. */
int check_catalog(struct hwt_machine *machine, const char *catalog);

#endif
