/* SPDX-License-Identifier: MIT */
/* How the commands of a comparison are run. */
#ifndef CLI_COMPARE_PLAN_H
#define CLI_COMPARE_PLAN_H

#include "commands/compare/compare.h"

#define NOT_GIVEN UINT64_MAX

/* The shell commands that run uncounted. */
enum shell_step {
	STEP_SETUP,
	STEP_PREPARE,
	STEP_CLEANUP,
	STEPS
};

extern const char *const step_options[STEPS];

struct plan {
	uint64_t runs; /* for an estimate, NOT_GIVEN means as few as will do */
	uint64_t warmup;
	struct {
		const char **lines; /* one for all commands, or one for each */
		size_t count;
	} steps[STEPS];
	const char *input;
	bool show_output;
	bool saving;
	bool profile;		     /* whether or not a limit fails */
	struct hwt_metrics *metrics; /* a saved result's, for the commands too; or NULL */
};

/*
 * plan.c: fills in what the options have left open. The commands follow the conditions of a saved
 * result, and count only what the gates need.
 */
int plan_complete(struct plan *plan, const struct report *report, struct measure *measure);
void plan_clear(struct plan *plan);

/* repeats.c: these go by the report's comparisons so far. `total` is NULL before the first run. */
bool needs_run(const struct plan *plan, const struct report *report,
	       const struct hwt_result *total);
bool limit_is_hopeless(const struct report *report);
bool limit_is_exceeded(const struct report *report);

/* commands.c: gives each command its result. */
int run_commands(const struct plan *plan, struct report *report, struct measure *measure);

#endif
