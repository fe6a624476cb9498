/* SPDX-License-Identifier: MIT */
/* What `hwtally compare` finds: a comparison of A with each other operand, for each case. */
#ifndef CLI_COMPARE_COMPARE_H
#define CLI_COMPARE_COMPARE_H

#include "commands/compare/interval.h"
#include "commands/compare/operands.h"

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

/* How a row or a gate fares under its limits, from the best to the worst. */
enum outcome {
	OUTCOME_NO_LIMIT,
	OUTCOME_PASSED,
	OUTCOME_INCONCLUSIVE, /* above the limit, but within noise; it passes */
	OUTCOME_FAILED,
};

/* One row's values on one side. */
struct values {
	struct hwt_runs runs;	/* empty if the side lacks the row */
	enum hwt_status status; /* the worst of its parts */
	char *cause;
	unsigned int rings;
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
	enum outcome outcome;
	double limit; /* the lowest, if it has any */
};

static inline bool row_has_risen(const struct row *row)
{
	return row->outcome == OUTCOME_FAILED && row->verdict != VERDICT_NONE;
}

/* One function's part of a count. The module and the file belong to a result's profile. */
struct function {
	char *name;
	const char *module; /* without its folder; or NULL */
	const char *file;   /* or NULL */
	double values[SIDES];
	double variance; /* of their difference, from sampling */
};

/* The functions in which one count changed, the largest change first. */
struct breakdown {
	const struct row *row;
	bool sampled;
	struct function *functions;
	size_t function_count;
};

struct comparison {
	const struct result_source *sources[SIDES];
	const char *case_name; /* or NULL */
	size_t operand;	       /* the index of side B among the operands */
	struct row **rows;     /* in the order of their first appearance */
	size_t row_count;
	void *index;
	struct hwt_figures events; /* a count for each event that has rows */
	bool models_differ;
	struct breakdown *breakdowns;
	size_t breakdown_count;
	struct hwt_findings findings;
};

/* --fail-above NAME=PERCENT */
struct gate {
	char *name;
	double limit; /* a fraction */
	enum outcome outcome;
};

/* A case that only one of A and another operand has. */
struct lone_case {
	const char *name;
	size_t operand;
	bool vanished; /* otherwise it was added */
};

struct report {
	/* What was asked for. */
	struct operands operands;
	double confidence;
	struct gate *gates;
	size_t gate_count;
	bool allow_missing;
	bool shows_functions; /* --profile: even where all limits hold */
	/* What happened on the way. */
	bool shell;
	struct hwt_findings notes;
	/* report_compare() makes the rest anew. */
	struct comparison **comparisons;
	size_t comparison_count;
	struct lone_case *lone_cases;
	size_t lone_case_count;
	bool broken;	 /* a run had failed or a case has vanished, so no gate can pass */
	bool incomplete; /* a pair could not be compared, which is a failure even without a gate */
	struct hwt_findings findings;
	/* At the end. */
	bool aborted; /* an error left nothing to compare */
	bool passed;
};

/* report.c: compares the results that the operands have so far, and judges the gates. */
int report_compare(struct report *report);

/* Then, once: finds the functions that changed, and gathers all findings. */
void report_finish(struct report *report);

/* Or, in place of that: leaves only the last error, and fails every gate. */
void report_abort(struct report *report);

/* Whether there is more than one comparison, or could have been. */
static inline bool report_is_multiple(const struct report *report)
{
	return report->operands.count > SIDES || report->operands.folders;
}

void report_clear(struct report *report);

/* conditions.c: fails if the sides cannot be compared, and warns of what else differs. */
int comparison_check_alike(struct comparison *comparison);

/* rows.c: makes the rows from the two sources. */
void comparison_fill(struct comparison *comparison);
void comparison_judge(struct comparison *comparison, double confidence);
void comparison_free(struct comparison *comparison);

/* "instructions", or "instructions@solve"; to be freed. */
char *row_full_name(const struct row *row);

/* gates.c */
void gates_parse(struct report *report, const struct call *call, const char *text);

/* Whether a gate's name is NAME or NAME@REGION. Loosely, "a" also means "a:u". */
bool gate_names(const struct gate *gate, const char *name, const char *region, bool loosely);

/* Gives the gates and their rows an outcome. Fails for a gate that names no row at all. */
int gates_judge(struct report *report);
bool gates_passed(const struct report *report);

/* noise.c: warns of outliers, drift and a cold first run in one side's runs. */
void comparison_check_noise(struct comparison *comparison, enum side side, const char *name);

/* functions.c: makes the breakdowns, unless the comparison has limits and they all hold. */
void comparison_break_down(struct comparison *comparison, const struct report *report);
void breakdown_clear(struct breakdown *breakdown);

#endif
