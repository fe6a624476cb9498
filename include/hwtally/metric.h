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

/* An empty selection. It borrows `machine`; `catalog` may be NULL. */
int hwt_metrics_new(struct hwt_metrics **metrics, struct hwt_machine *machine, const char *catalog);
void hwt_metrics_free(struct hwt_metrics *metrics);

/*
 * Selects what -M names: groups, metrics and NAME=FORMULA, separated by commas; a name may end in
 * ":u" or ":k". A known metric that this machine lacks is selected, and will be missing.
 */
int hwt_metrics_add(struct hwt_metrics *metrics, const char *list);

/* Makes the recipes of a user's file known to hwt_metrics_add(), and selects none of them. */
int hwt_metrics_load(struct hwt_metrics *metrics, const char *path);

/* The events to count, as a list for hwt_open(), with a formula's events in one weak group. */
const char *hwt_metrics_events(struct hwt_metrics *metrics);

/* Caveats of the selection. An error among them is a metric that this machine lacks. */
const struct hwt_findings *hwt_metrics_findings(const struct hwt_metrics *metrics);

/* Adds the metrics to a result, for each of its places and regions, with their findings. */
int hwt_result_add_metrics(struct hwt_result *result, struct hwt_metrics *metrics);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
