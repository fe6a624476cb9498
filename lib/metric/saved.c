// SPDX-License-Identifier: MIT
/* Selections for saved results, which may come from any processor. */
#include <stdio.h>
#include <string.h>

#include <hwtally/util.h>

#include "machine/machine.h"
#include "metric/metrics.h"

static int select_saved(struct hwt_metrics *metrics, const char *name)
{
	struct hwt_metric_request request = {
		.source = HWT_FROM_RESULT, .name = name, .rings = "", .core = -1
	};

	return hwt_metrics_select_request(metrics, &request, false);
}

static int add_saved_line(struct hwt_recipes *recipes, enum hwt_entry_kind kind, const char *name,
			  const char *value)
{
	if (!value)
		return 0;
	return hwt_recipes_add(
		recipes, &(struct hwt_entry){ .kind = kind,
					      .name = hwt_recipes_keep(recipes, strdup(name)),
					      .value = hwt_recipes_keep(recipes, strdup(value)) });
}

static int add_saved_metrics(struct hwt_metrics *metrics, const struct hwt_figures *figures)
{
	struct hwt_recipes *recipes = &metrics->sources[HWT_FROM_RESULT];
	int err = 0;

	for (size_t i = 0; !err && i < figures->metric_count; i++) {
		const struct hwt_metric *metric = figures->metrics[i];
		const char *name = metric->name, *range;
		char plain[HWT_WORD_MAX];

		if (!metric->formula || hwt_recipes_find(recipes, HWT_ENTRY_METRIC, name, NULL))
			continue;
		snprintf(plain, sizeof(plain), "%.*s", (int)strcspn(name, ":@"), name);
		err = hwt_metrics_read_built_in(metrics, plain);
		range = hwt_recipes_value(&metrics->sources[HWT_FROM_LIBRARY], HWT_ENTRY_RANGE,
					  plain, NULL);
		err = err ?: add_saved_line(recipes, HWT_ENTRY_METRIC, name, metric->formula);
		err = err ?: add_saved_line(recipes, HWT_ENTRY_UNIT, name, metric->unit);
		err = err ?: add_saved_line(recipes, HWT_ENTRY_MEANING, name, metric->description);
		err = err ?: add_saved_line(recipes, HWT_ENTRY_RANGE, name, range);
		err = err ?: select_saved(metrics, name);
	}
	return err;
}

int hwt_metrics_add_saved(struct hwt_metrics *metrics, const struct hwt_result *result)
{
	size_t before = metrics->selected.count;
	int err = add_saved_metrics(metrics, &result->figures);

	for (size_t i = 0; !err && i < result->region_count; i++)
		err = add_saved_metrics(metrics, &result->regions[i]->figures);
	return err || metrics->selected.count == before ? err : hwt_metrics_sum_up(metrics);
}

/* A result does not record core types, but the names of its recipes' events do. */
static bool names_core_types(const struct hwt_figures *figures)
{
	for (size_t i = 0; i < figures->count_count; i++)
		for (int core = 0; core < HWT_CORE_KINDS; core++) {
			const char *at = strchr(figures->counts[i]->event, '@');

			if (at && strstr(at, hwt_core_names[core]) == at + 1)
				return true;
		}
	return false;
}

static int select_again(struct hwt_metrics *metrics)
{
	const struct hwt_recipes *saved = &metrics->sources[HWT_FROM_RESULT];
	int err = 0;

	hwt_expressions_clear(&metrics->selected);
	for (size_t i = 0; !err && i < saved->count; i++)
		if (saved->entries[i]->kind == HWT_ENTRY_METRIC)
			err = select_saved(metrics, saved->entries[i]->name);
	for (size_t i = 0; !err && i < metrics->name_count; i++)
		err = hwt_metrics_select(metrics, metrics->names[i]);
	return err ?: hwt_metrics_sum_up(metrics);
}

int hwt_metrics_follow(struct hwt_metrics *metrics, const struct hwt_result *result)
{
	struct hwt_chip model = { hwt_vendor_named(result->vendor), result->family, result->model };
	bool hybrid, simulated = hwt_same(result->backend, "estimate");
	int err;

	/* Only the first interval of a series names the processor. */
	if (metrics->machine || (metrics->has_model && !result->vendor))
		return 0;
	hybrid = names_core_types(&result->figures);
	if (metrics->has_model && hybrid == metrics->hybrid && simulated == metrics->simulated &&
	    memcmp(&model, &metrics->model, sizeof(model)) == 0)
		return 0;
	metrics->model = model;
	metrics->hybrid = hybrid;
	metrics->simulated = simulated;
	metrics->has_model = true;
	err = select_again(metrics);
	/* Half a selection must not serve the next result of this processor. */
	if (err)
		metrics->has_model = false;
	return err;
}
