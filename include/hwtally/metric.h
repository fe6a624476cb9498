/* SPDX-License-Identifier: MIT */
/* Metrics: formulas over counts, from recipes, vendors' catalogs and users. */
#ifndef HWTALLY_METRIC_H
#define HWTALLY_METRIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <hwtally/finding.h>
#include <hwtally/machine.h>
#include <hwtally/result.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct hwt_metrics;

/*
 * An empty selection. It borrows `machine`; `catalog` may be NULL. A selection without a machine
 * is for saved results: it takes the recipes of the processor that each result names.
 */
int hwt_metrics_new(struct hwt_metrics **metrics, struct hwt_machine *machine, const char *catalog);
void hwt_metrics_free(struct hwt_metrics *metrics);

/*
 * Selects what -M names: groups, metrics, NAME=FORMULA and @FILE, separated by commas; a name may
 * end in ":u" or ":k". A known metric that this machine lacks is selected, and will be missing.
 */
int hwt_metrics_add(struct hwt_metrics *metrics, const char *list);

/* Selects the metrics that a result holds, to work them out again from other counts. */
int hwt_metrics_add_saved(struct hwt_metrics *metrics, const struct hwt_result *result);

/* Makes the recipes of a user's file known to hwt_metrics_add(), and selects none of them. */
int hwt_metrics_load(struct hwt_metrics *metrics, const char *path);

/*
 * The events to count, as a list for hwt_open(), with a formula's events in one weak group. It is
 * empty if there are none, and valid until the selection changes.
 */
const char *hwt_metrics_events(struct hwt_metrics *metrics);

/*
 * Says that an event of that list cannot be counted. If only the extras of a group need it, such
 * as the kernel's share in `ipc`, or the metrics of a core type that is not among the CPUs, they
 * leave the selection with a note, the list changes, and the call returns 1. Otherwise it returns
 * 0.
 */
int hwt_metrics_give_up(struct hwt_metrics *metrics, const char *event,
			const struct hwt_finding *why);

/* Caveats of the selection. An error among them is a metric that this machine lacks. */
const struct hwt_findings *hwt_metrics_findings(const struct hwt_metrics *metrics);

/*
 * Adds the metrics to a result, for each of its places and regions, with their findings. They
 * replace those of the same names.
 */
int hwt_result_add_metrics(struct hwt_result *result, struct hwt_metrics *metrics);

/* A group or a metric. Later releases may add members. */
struct hwt_recipe {
	const char *name;
	const char *source;  /* "built-in", "file" or "catalog" */
	const char *meaning; /* or NULL */
	const char *members; /* a group's metrics, separated by ", "; NULL for a metric */
	const char *formula; /* a metric's, in this machine's events; NULL for a group */
	const char *unit;    /* or NULL */
	const char *caveats; /* with errata, one on each line; or NULL */
};

/*
 * Calls `take` with each group and metric that the machine has, and stops at its first error.
 * The recipe is valid during that call. Without a PMU, a caveat marks what cannot be counted.
 */
int hwt_metrics_list(struct hwt_metrics *metrics,
		     int (*take)(const struct hwt_recipe *recipe, void *context), void *context);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
