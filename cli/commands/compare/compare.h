/* SPDX-License-Identifier: MIT */
/* The parts of `hwtally compare`. */
#ifndef CLI_COMPARE_COMPARE_H
#define CLI_COMPARE_COMPARE_H

#include "commands/compare/welch.h"
#include "common/measure.h"

enum side {
	SIDE_A,
	SIDE_B,
	SIDES
};

enum kind {
	KIND_COUNT,
	KIND_METRIC,
	KIND_TIME,
	KIND_CALLS
};

enum verdict {
	VERDICT_NO_CHANGE,
	VERDICT_HIGHER,
	VERDICT_LOWER,
	VERDICT_ONE_RUN, /* a change, without an interval */
	VERDICT_NONE,	 /* no change can be given; see the cause */
};

/* One row's values on one side. */
struct values {
	struct hwt_runs runs;
	enum hwt_status status; /* the worst of any run */
	char *cause;
	unsigned int rings;
	size_t result; /* the number of the last result that had the row, from 1 */
	size_t first;  /* where that result's values start */
};

struct row {
	char *region; /* its path, or NULL for the whole run */
	char *name;
	enum kind kind;
	size_t event; /* a count's: its index in the comparison's `events` */
	char *unit;
	struct values sides[SIDES];
	/* Once judged. Changes are fractions of A's mean, and not finite if that is zero. */
	enum verdict verdict;
	const char *cause;
	double change;
	struct interval interval;
};

/* --fail-above NAME=PERCENT */
struct gate {
	char *name;
	double limit; /* a fraction */
	bool passed;
};

struct comparison {
	const char *names[SIDES]; /* the commands or the files, as typed */
	double confidence;
	struct row **rows; /* in the order of their first appearance */
	size_t row_count;
	void *index;
	struct hwt_figures events; /* a count for each event that has rows */
	bool models_differ;
	bool run_failed; /* the command of a saved result had failed, so no gate can pass */
	size_t results;
	size_t runs[SIDES];
	struct gate *gates;
	size_t gate_count;
	struct hwt_findings findings;
};

/* rows.c: adds a run, or a result that holds many. */
void comparison_add(struct comparison *comparison, enum side side, const struct hwt_result *result);
void comparison_judge(struct comparison *comparison);
void comparison_clear(struct comparison *comparison);

/* gates.c */
void gates_parse(struct comparison *comparison, const struct call *call, const char *text);

/* Fails for a gate that names no row. */
int gates_check_names(const struct comparison *comparison);

/* Returns whether they all passed, and adds a finding for each that did not. */
bool gates_judge(struct comparison *comparison);

/* commands.c */
struct schedule {
	uint64_t runs;
	uint64_t warmup;
	bool show_output;
};

int compare_commands(struct comparison *comparison, struct measure *measure,
		     const struct schedule *schedule);

/* saved.c */
bool is_saved_result(const char *operand);
int compare_saved(struct comparison *comparison, struct measure *measure);

/* print.c */
void comparison_print(struct output *out, const struct comparison *comparison);

#endif
