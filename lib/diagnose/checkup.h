/* SPDX-License-Identifier: MIT */
/* The rules that only `doctor` applies, and the report that they fill. */
#ifndef HWT_DIAGNOSE_CHECKUP_H
#define HWT_DIAGNOSE_CHECKUP_H

#include <hwtally/doctor.h>

#include "diagnose/rules.h"

/* The first three are enum hwt_scope. */
enum hwt_question {
	HWT_ASK_PROGRAM,
	HWT_ASK_KERNEL,
	HWT_ASK_MACHINE,
	HWT_ASK_UNCORE,
	HWT_ASK_RDPMC,
	HWT_ASK_MSR_READ,
	HWT_ASK_MSR_WRITE,
	HWT_QUESTIONS,
};

enum hwt_column {
	HWT_COLUMN_USER,
	HWT_COLUMN_KERNEL,
	HWT_COLUMN_BOTH,
	HWT_COLUMNS,
};

/*
 * Enabled counters: a line for each, with these fields between tabs. A line that starts with "!" is
 * something wrong with one of them: a cause, a message and a fix.
 */
enum hwt_enabled_field {
	HWT_ENABLED_COUNTER,
	HWT_ENABLED_CPUS,
	HWT_ENABLED_EVENT,
	HWT_ENABLED_CONTROL,
	HWT_ENABLED_OWNER,
	HWT_ENABLED_CAUSE, /* why it does not count, or empty */
	HWT_ENABLED_FIELDS,
};

/* What a probe measured: a line for each row. A result is a count, or the cause of having none. */
enum hwt_grid_field {
	HWT_GRID_BACKEND,
	HWT_GRID_CORE_TYPE,
	HWT_GRID_CPU,
	HWT_GRID_EVENT,
	HWT_GRID_COUNTER,  /* or empty */
	HWT_GRID_EXPECTED, /* in user mode; 0 if it must only advance; in older snapshots, "any" if
			      it need not */
	HWT_GRID_RESULTS,
	HWT_GRID_FIELDS = HWT_GRID_RESULTS + HWT_COLUMNS,
};

/* What the triggers showed of the built-in metric groups: a line for each. */
enum hwt_group_field {
	HWT_GROUP_NAME,
	HWT_GROUP_STATUS, /* what a zero of its worst event would be: counted, suspect or missing */
	HWT_GROUP_CAUSE,  /* or empty */
	HWT_GROUP_EVENTS, /* those with that status, or empty */
	HWT_GROUP_FIELDS,
};

/* Returns NULL without memory. Every answer starts as unknown. */
struct hwt_diagnosis *hwt_diagnosis_new(void);

/* Whether a list such as "a, b", which may be NULL, has this very item. */
bool hwt_is_listed(const char *item, const char *list);

/* Makes an answer no, because of one more cause. */
void hwt_deny(struct hwt_answer *answer, const char *cause);

/* Sets an answer that is not a no already. `detail` may be NULL. */
void hwt_conclude(struct hwt_answer *answer, enum hwt_verdict verdict, const char *detail);

/* These add to the report. Those that take a fact's text cut it up; it is NULL if unknown. */
void hwt_check_settings(struct hwt_machine *machine, struct hwt_diagnosis *report);
void hwt_check_access(struct hwt_machine *machine, struct hwt_diagnosis *report);
void hwt_check_pitfalls(struct hwt_machine *machine, struct hwt_findings *findings);
void hwt_check_holders(struct hwt_machine *machine, char *enabled, struct hwt_diagnosis *report);
void hwt_check_grid(struct hwt_machine *machine, char *grid, struct hwt_diagnosis *report);
void hwt_check_groups(char *groups, struct hwt_diagnosis *report);

bool hwt_has_uncore_registers(struct hwt_machine *machine);

/* `enabled` is as above. */
void hwt_find_usage(struct hwt_machine *machine, const struct hwt_core_type *type, char *enabled,
		    struct hwt_usage *usage);

/* The kernel's switch for RDPMC, or on arm64 for reads from user mode; or a negative errno. */
int hwt_user_read_switch(struct hwt_machine *machine);
void hwt_rule_rdpmc_off(struct hwt_machine *machine, struct hwt_diagnosis *report);

#endif
