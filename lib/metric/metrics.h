/* SPDX-License-Identifier: MIT */
/* A selection of metrics, each bound to one processor's events and constants. */
#ifndef HWT_METRIC_METRICS_H
#define HWT_METRIC_METRICS_H

#include <hwtally/identity.h>

#include "metric/book.h"
#include "metric/formula.h"

/* How deep metrics may refer to metrics, and groups to groups. */
#define HWT_METRIC_MAX_DEPTH 32
#define HWT_METRICS_MAX 2000

/* Before a name, this means the catalog's metric where ours has the same name. */
#define HWT_CATALOG_PREFIX "catalog."

/* Where a definition comes from. A name is looked for in this order. */
enum hwt_source {
	HWT_FROM_USER,
	HWT_FROM_LIBRARY,
	HWT_FROM_CATALOG,
	HWT_FROM_RESULT, /* its formulas name counts and nothing else */
	HWT_SOURCES,
};

/* An event that a formula needs. Formulas share it. */
struct hwt_input {
	char *spec;		   /* for hwt_open() */
	char *name;		   /* of its counts */
	struct hwt_events *parsed; /* this event alone; NULL without a machine */
};

struct hwt_inputs {
	struct hwt_input **items;
	size_t count;
};

/* What is asked for: a name, and what narrows it. */
struct hwt_wish {
	enum hwt_source source;
	const char *name;
	const char *rings; /* "u", "k" or "" */
	int core;	   /* enum hwt_core, or -1 for the whole machine */
	bool extra;	   /* its group does without it if need be */
	bool split;	   /* nobody asked for this core type: the recipes differ by type */
};

struct hwt_bound {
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
	struct hwt_findings lack; /* why there is no formula here, or empty */
};

struct hwt_bounds {
	struct hwt_bound **items;
	size_t count;
};

struct hwt_metrics {
	struct hwt_machine *machine; /* or NULL */
	char *catalog;
	struct hwt_chip model;
	bool hybrid;
	bool has_model; /* without a machine, not before the first result */
	struct hwt_book books[HWT_SOURCES];
	bool catalog_read;
	struct hwt_inputs inputs;
	char **names; /* what was asked for, to select it again for another processor */
	size_t name_count;
	struct hwt_bounds selected;
	struct hwt_findings given_up; /* notes on extras that were left out */
	struct hwt_findings findings;
	struct hwt_events *needed;
	char *needed_text;
};

/* select.c */

int hwt_metrics_select(struct hwt_metrics *metrics, const char *text);
int hwt_metrics_select_wish(struct hwt_metrics *metrics, const struct hwt_wish *wish, bool group);

/* Makes all that follows from the selected metrics: their findings and their list of events. */
int hwt_metrics_sum_up(struct hwt_metrics *metrics);

/* saved.c */

/* A selection without a machine turns to the processor of this result. */
int hwt_metrics_follow(struct hwt_metrics *metrics, const struct hwt_result *result);

/* names.c */

/*
 * Reads "NAME@efficient:u" into the wish, and finds the name from wish->source on. Returns 1 for a
 * group, 0 for a metric. Group `ipc` has the metric `ipc`, so which is meant depends on who asks.
 */
int hwt_metrics_look_up(struct hwt_metrics *metrics, char *text, struct hwt_wish *wish,
			bool prefer_group);

/* Whether -M would find this name before it came to `source`. */
bool hwt_metrics_hide(const struct hwt_metrics *metrics, enum hwt_source source, const char *name);

/* What must stand before a name for -M to find it in `source`; mostly "". */
const char *hwt_metrics_prefix(const struct hwt_metrics *metrics, enum hwt_source source,
			       const char *name);

/* Adds what a group or metric stands for, with the metrics that the machine lacks. */
int hwt_metrics_expand(struct hwt_metrics *metrics, const struct hwt_wish *wish, bool group,
		       struct hwt_bounds *bounds);

/* bind.c */

/*
 * Adds a metric, once for each core type where their recipes differ. One that the machine lacks is
 * added with its `lack`; a mistake in a user's formula is an error.
 */
int hwt_metrics_bind(struct hwt_metrics *metrics, const struct hwt_wish *wish,
		     struct hwt_bounds *bounds);

/* bound.c */

/* What the wish's recipes are chosen by. */
struct hwt_chip hwt_wish_model(const struct hwt_metrics *metrics, const struct hwt_wish *wish);

/* Sets all but the formula. */
int hwt_bound_describe(struct hwt_bound *bound, const struct hwt_metrics *metrics,
		       const struct hwt_wish *wish);
int hwt_bound_write_text(struct hwt_bound *bound);

/* The last error is the reason. */
int hwt_bound_mark_lacking(struct hwt_bound *bound);
void hwt_bound_free(struct hwt_bound *bound);

/* Whether it has a formula here, and the machine has all its events. */
bool hwt_bound_is_countable(struct hwt_machine *machine, const struct hwt_bound *bound);

/* The first of this name, or NULL. */
struct hwt_bound *hwt_bounds_find(const struct hwt_bounds *bounds, const char *name);

/* Frees one and closes the gap. */
void hwt_bounds_remove(struct hwt_bounds *bounds, size_t index);
void hwt_bounds_clear(struct hwt_bounds *bounds);

/* input.c */

/*
 * The event `spec`, with the wish's rings and core type unless it has its own. A recipe's event
 * has a `label`, which becomes the name of its counts.
 */
int hwt_input_get(struct hwt_metrics *metrics, const char *spec, const char *label,
		  const struct hwt_wish *wish, struct hwt_input **input);
void hwt_input_free(struct hwt_input *input);

/* Its first encoding, or NULL if it is missing or there is no machine. */
const struct hwt_encoding *hwt_input_encoding(const struct hwt_input *input);

/* Whether the machine has the event. Without a machine, any event may have been counted. */
bool hwt_input_is_countable(struct hwt_machine *machine, const struct hwt_input *input);

/* Adds an input unless one of its name is there, and returns the index. */
int hwt_inputs_add(struct hwt_inputs *inputs, struct hwt_input *input);
int hwt_inputs_find(const struct hwt_inputs *inputs, const char *name);

/* Whether this is a count of the input's event. */
bool hwt_input_matches(const struct hwt_input *input, const struct hwt_count *count);

/* constants.c */

/* These fail with -ENODEV for a value that is not known here. An unknown name is -EINVAL. */
int hwt_metric_constant(struct hwt_machine *machine, const char *name, double *value);
int hwt_metric_is_cpu(struct hwt_machine *machine, const char *midr, double *value);

/* catalog.c */

/* Fills the catalog's book, once. */
int hwt_metrics_read_catalog(struct hwt_metrics *metrics);

/* Replaces the aliases and spellings in a catalog's formula with our terms and events. */
int hwt_catalog_translate(const struct hwt_entry *entry, struct hwt_formula *formula);

/* grouping.c */

/* Makes the selection's list of events. */
int hwt_metrics_group_events(struct hwt_metrics *metrics);

/* senses.c */

/* Warns of a formula whose events do not belong together. */
int hwt_bound_check_mixing(const struct hwt_metrics *metrics, struct hwt_bound *bound);

/* Says why the selected LLC ratios differ, if there are several. */
int hwt_metrics_compare_senses(struct hwt_metrics *metrics);

#endif
