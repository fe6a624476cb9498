// SPDX-License-Identifier: MIT
/* Holds the regions' counts against the evidence: zeros that need it, and impossible relations. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "count/set.h"
#include "region/collector.h"
#include "result/sum.h"

/* The regions' own, and then the result's if those are the regions' totals. NULL past the last. */
static struct hwt_figures *counts_at(struct hwt_result *result, bool totals, size_t index)
{
	if (index < result->region_count)
		return &result->regions[index]->figures;
	return totals && index == result->region_count ? &result->figures : NULL;
}

static bool is_zero(const struct hwt_count *count)
{
	return count->status == HWT_COUNTED && !count->value;
}

static bool has_only_zeros(struct hwt_result *result, size_t event)
{
	bool any = false;

	for (size_t i = 0; i < result->region_count; i++) {
		const struct hwt_count *count = result->regions[i]->figures.counts[event];

		if (count->value)
			return false;
		any |= is_zero(count);
	}
	return any;
}

/* The threads that counted are gone, so the event is opened once more. */
static int check_zero(const struct hwt_regions *regions, size_t event, size_t column,
		      struct hwt_result *result, bool totals)
{
	struct hwt_options options = { sizeof(options), HWT_STOPPED | HWT_ALLOW_MISSING,
				       .catalog = regions->catalog };
	const struct hwt_finding *why = NULL;
	struct hwt_counters *counters;
	struct hwt_figures *figures;
	int err = hwt_open(&counters, regions->list, &options);
	enum hwt_status status = err ? HWT_COUNTED : hwt_try_event(counters, column, &why);

	if (why && !hwt_findings_add_copy(&result->findings, why))
		err = hwt_no_memory();
	for (size_t i = 0; why && !err && (figures = counts_at(result, totals, i)); i++)
		if (is_zero(figures->counts[event]))
			err = hwt_count_set_status(figures->counts[event], status, why->cause);
	hwt_close(counters);
	return err;
}

static int check_relations(const struct hwt_regions *regions, struct hwt_figures *figures,
			   struct hwt_value *values, struct hwt_findings *findings)
{
	int err = 0;

	for (size_t i = 0, column = 0; i < figures->count_count; i++) {
		values[i] = (struct hwt_value){ .value = figures->counts[i]->value,
						.status = figures->counts[i]->status };
		/* Subtracting the cost of the marks can leave a short region with a zero. */
		if (regions->asked->figures.counts[i]->status != HWT_MISSING &&
		    regions->store->pair_cost[++column] > 0)
			values[i].value = HWT_MAX(values[i].value, 1);
	}
	hwt_relations_check(&regions->relations, values, findings);
	for (size_t i = 0; !err && i < figures->count_count; i++)
		if (values[i].cause)
			err = hwt_count_set_status(figures->counts[i], values[i].status,
						   values[i].cause);
	return err;
}

int hwt_regions_check(const struct hwt_regions *regions, struct hwt_result *result, bool totals)
{
	const struct hwt_figures *asked = &regions->asked->figures;
	struct hwt_value *values hwt_auto_free = calloc(asked->count_count + 1, sizeof(*values));
	struct hwt_figures *figures;
	int err = values ? 0 : hwt_no_memory();

	for (size_t event = 0, column = 0; !err && event < asked->count_count; event++) {
		if (asked->counts[event]->status == HWT_MISSING)
			continue;
		/* The calibration of the marks may have seen it advance. */
		if (regions->needs_evidence >> column & 1 &&
		    regions->store->pair_cost[1 + column] <= 0 && has_only_zeros(result, event))
			err = check_zero(regions, event, column, result, totals);
		column++;
	}
	for (size_t i = 0; !err && (figures = counts_at(result, totals, i)); i++)
		err = check_relations(regions, figures, values, &result->findings);
	return err;
}
