/* SPDX-License-Identifier: MIT */
/* A selection of metrics, each compiled for one processor's events and constants. */
#ifndef HWT_METRIC_METRICS_H
#define HWT_METRIC_METRICS_H

#include <hwtally/identity.h>

#include "metric/recipes.h"
#include "metric/formula.h"

/* How deep metrics may refer to metrics, and groups to groups. */
#define HWT_METRIC_MAX_DEPTH 32
#define HWT_METRICS_MAX 2000

/* Before a name, this means the catalog's metric where ours has the same name. */
#define HWT_CATALOG_PREFIX "catalog."

/* Where a definition comes from. A name is looked for in this order. */
enum hwt_recipe_source {
	HWT_FROM_USER,
	HWT_FROM_LIBRARY,
	HWT_FROM_CATALOG,
	HWT_FROM_RESULT, /* its formulas name counts and nothing else */
	HWT_SOURCES,
};

/* An event that a formula needs. Formulas share it. */
struct hwt_input {
	char *spec;		   /* the text that it was parsed from */
	char *name;		   /* of its counts */
	struct hwt_events *parsed; /* this event alone; NULL without a machine */
	const char *id;		   /* that event's */
	char *listed; /* the event's name in the selection's list, which has it only once; or NULL
		       */
};

struct hwt_inputs {
	struct hwt_input **items;
	size_t count;
};

/* A metric or group that is asked for, perhaps only for one ring or one core type. */
struct hwt_metric_request {
	enum hwt_recipe_source source;
	const char *name;
	const char *rings; /* "u", "k" or "" */
	int core;	   /* enum hwt_core_kind, or -1 for the whole machine */
	bool extra;	   /* its group leaves it out if it cannot be counted */
	bool split;	   /* it is one of a metric's parts, as the recipes differ by core type */
};

/* A metric compiled for one processor: a formula of nothing but numbers, events and time. */
struct hwt_expression {
	char *name;
	const char *meaning;
	const char *unit;
	double range[2];
	bool extra;
	bool split;
	struct hwt_formula formula;
	char *text;
	struct hwt_inputs inputs;
	struct hwt_findings caveats;
	struct hwt_findings missing; /* why this machine has no formula for it, or empty */
};

struct hwt_expressions {
	struct hwt_expression **items;
	size_t count;
};

struct hwt_metrics {
	struct hwt_machine *machine; /* or NULL */
	char *catalog;
	char *named; /* the events to count beside the metrics, whose labels formulas may use */
	struct hwt_chip model;
	bool hybrid;
	bool simulated; /* the counts are estimates */
	bool has_model; /* without a machine, not before the first result */
	struct hwt_recipes sources[HWT_SOURCES];
	size_t built_in_read; /* how many of the files */
	bool catalog_read;
	struct hwt_inputs inputs;
	char **names; /* what was asked for, to select it again for another processor */
	size_t name_count;
	struct hwt_expressions selected;
	struct hwt_findings given_up; /* on metrics that were left out */
	const char *likwid_group;     /* that of the last such file, or NULL */
	struct hwt_findings findings;
	struct hwt_events *needed;
	char *needed_text;
	const char *rings; /* "u" or "k" for each metric that is selected without either; or NULL */
};

/* select.c */

int hwt_metrics_select(struct hwt_metrics *metrics, const char *text);
int hwt_metrics_select_request(struct hwt_metrics *metrics,
			       const struct hwt_metric_request *request, bool group);

/* Makes all that follows from the selected metrics: their findings and their list of events. */
int hwt_metrics_sum_up(struct hwt_metrics *metrics);

/*
 * Reads the built-in recipe files as far as the last one that defines `name`; NULL reads them all.
 * Most runs need only the first few, and reading all would double the work of starting.
 */
int hwt_metrics_read_built_in(struct hwt_metrics *metrics, const char *name);

/* saved.c */

/* A selection without a machine turns to the processor of this result. */
int hwt_metrics_follow(struct hwt_metrics *metrics, const struct hwt_result *result);

/* names.c */

/*
 * Reads "NAME@efficient:u" into the request, and finds the name from request->source on. Returns 1
 * for a group, 0 for a metric. Group `ipc` has the metric `ipc`, so which is meant depends on who
 * asks.
 */
int hwt_metrics_look_up(struct hwt_metrics *metrics, char *text, struct hwt_metric_request *request,
			bool prefer_group);

/* Whether -M would find this name before it came to `source`. */
bool hwt_metrics_hide(const struct hwt_metrics *metrics, enum hwt_recipe_source source,
		      const char *name);

/* What must stand before a name for -M to find it in `source`; mostly "". */
const char *hwt_metrics_prefix(const struct hwt_metrics *metrics, enum hwt_recipe_source source,
			       const char *name);

/* Adds what a group or metric stands for, with the metrics that the machine lacks. */
int hwt_metrics_expand(struct hwt_metrics *metrics, const struct hwt_metric_request *request,
		       bool group, struct hwt_expressions *expressions);

/* compile.c */

/*
 * Adds a metric, once for each core type where their recipes differ. One that the machine lacks is
 * added with the reason in `missing`; a mistake in a user's formula is an error.
 */
int hwt_metrics_compile(struct hwt_metrics *metrics, const struct hwt_metric_request *request,
			struct hwt_expressions *expressions);

/* expression.c */

/* The processor and core type whose recipes serve the request. */
struct hwt_chip hwt_metrics_chip(const struct hwt_metrics *metrics,
				 const struct hwt_metric_request *request);

/* Sets all but the formula. */
int hwt_expression_describe(struct hwt_expression *expression, const struct hwt_metrics *metrics,
			    const struct hwt_metric_request *request);

/* The formula in the inputs' names, but for those that `renamed` (or NULL) has; to be freed. */
char *hwt_expression_text(const struct hwt_expression *expression, char *const *renamed);

/* The last error is the reason. */
int hwt_expression_mark_missing(struct hwt_expression *expression);
void hwt_expression_free(struct hwt_expression *expression);

/* Whether it has a formula here, and the machine has all its events. */
bool hwt_expression_is_countable(struct hwt_machine *machine,
				 const struct hwt_expression *expression);

/* The first of this name, or NULL. */
struct hwt_expression *hwt_expressions_find(const struct hwt_expressions *expressions,
					    const char *name);

/* Frees one and closes the gap. */
void hwt_expressions_remove(struct hwt_expressions *expressions, size_t index);
void hwt_expressions_clear(struct hwt_expressions *expressions);

/* input.c */

/*
 * The event `spec`, with the request's rings and core type unless it has its own. A recipe's event
 * has a `label`, which becomes the name of its counts.
 */
int hwt_input_get(struct hwt_metrics *metrics, const char *spec, const char *label,
		  const struct hwt_metric_request *request, struct hwt_input **input);
void hwt_input_free(struct hwt_input *input);

/* Its first encoding, or NULL if it is missing or there is no machine. */
const struct hwt_encoding *hwt_input_encoding(const struct hwt_input *input);

/* Whether the machine has the event. Without a machine, any event may have been counted. */
bool hwt_input_is_countable(struct hwt_machine *machine, const struct hwt_input *input);

/* Where the input's event is among `items`, or -1. */
int hwt_input_index(const struct hwt_input *input, struct hwt_input *const *items, size_t count);

/* Adds an input unless its event is there already, and returns the index. */
int hwt_inputs_add(struct hwt_inputs *inputs, struct hwt_input *input);

/* constants.c */

/* These fail with -ENODEV for a value that is not known here. An unknown name is -EINVAL. */
int hwt_metric_constant(struct hwt_machine *machine, const char *name, double *value);
int hwt_metric_is_cpu(struct hwt_machine *machine, const char *midr, double *value);

/* catalog.c */

/* Reads the catalog's metrics, once. */
int hwt_metrics_read_catalog(struct hwt_metrics *metrics);

/* Replaces the aliases and spellings in a catalog's formula with our terms and events. */
int hwt_catalog_translate(const struct hwt_entry *entry, struct hwt_formula *formula);

/* grouping.c */

/* Makes the selection's list of events. */
int hwt_metrics_group_events(struct hwt_metrics *metrics);

/* senses.c */

/* Warns of a formula whose events do not belong together. */
int hwt_expression_check_mixing(const struct hwt_metrics *metrics,
				struct hwt_expression *expression);

/* Says why the selected LLC ratios differ, if there are several. */
int hwt_metrics_compare_senses(struct hwt_metrics *metrics);

/* Our metric or group for a usual name of LIKWID's, such as "FLOPS_DP"; or NULL. */
const char *hwt_likwid_group(const char *name);

/* Adds the metrics of a LIKWID group's file, and a group of them with the file's name. */
bool hwt_is_likwid_file(const char *text);
int hwt_metrics_read_likwid(struct hwt_metrics *metrics, const char *path, const char *text);

#endif
