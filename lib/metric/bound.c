// SPDX-License-Identifier: MIT
/* A bound metric: its name, unit, range and text. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "metric/metrics.h"

struct hwt_chip hwt_wish_model(const struct hwt_metrics *metrics, const struct hwt_wish *wish)
{
	struct hwt_chip model = metrics->model;

	if (wish->core >= 0)
		model.core = (enum hwt_core)wish->core;
	return model;
}

int hwt_bound_describe(struct hwt_bound *bound, const struct hwt_metrics *metrics,
		       const struct hwt_wish *wish)
{
	const struct hwt_book *book = &metrics->books[wish->source];
	struct hwt_chip model = hwt_wish_model(metrics, wish);
	const char *range = hwt_book_value(book, HWT_ENTRY_RANGE, wish->name, &model);

	bound->name = hwt_format(
		"%s%s%s%s%s%s", hwt_metrics_prefix(metrics, wish->source, wish->name),
		hwt_book_find(book, HWT_ENTRY_METRIC, wish->name, NULL)->name,
		wish->core < 0 ? "" : "@", wish->core < 0 ? "" : hwt_core_names[wish->core],
		*wish->rings ? ":" : "", wish->rings);
	bound->extra = wish->extra;
	bound->split = wish->split;
	bound->meaning = hwt_book_value(book, HWT_ENTRY_MEANING, wish->name, &model);
	bound->unit = hwt_book_value(book, HWT_ENTRY_UNIT, wish->name, &model);
	bound->range[0] = wish->source == HWT_FROM_LIBRARY ? 0 : -INFINITY;
	bound->range[1] = INFINITY;
	if (!range && hwt_same(bound->unit, "ratio"))
		range = "0 1";
	else if (!range && hwt_same(bound->unit, "percent"))
		range = "0 100";
	if (!bound->name)
		return -ENOMEM;
	return range ? hwt_range_parse(range, bound->range) : 0;
}

int hwt_bound_write_text(struct hwt_bound *bound)
{
	const char **names = calloc(bound->inputs.count + 1, sizeof(*names));

	for (size_t i = 0; names && i < bound->inputs.count; i++)
		names[i] = bound->inputs.items[i]->name;
	bound->text = names ? hwt_formula_text(&bound->formula, names) : NULL;
	free(names);
	return bound->text ? 0 : hwt_no_memory();
}

int hwt_bound_mark_lacking(struct hwt_bound *bound)
{
	const struct hwt_finding *why = hwt_last_finding();

	hwt_formula_clear(&bound->formula);
	hwt_findings_clear(&bound->caveats);
	bound->inputs.count = 0;
	if (!hwt_findings_add(&bound->lack, HWT_ERROR, "unsupported-metric", why->fix, "%s: %s",
			      bound->name, why->message))
		return hwt_no_memory();
	return 0;
}

void hwt_bound_free(struct hwt_bound *bound)
{
	hwt_formula_clear(&bound->formula);
	hwt_findings_clear(&bound->caveats);
	hwt_findings_clear(&bound->lack);
	free(bound->inputs.items);
	free(bound->text);
	free(bound->name);
	free(bound);
}

struct hwt_bound *hwt_bounds_find(const struct hwt_bounds *bounds, const char *name)
{
	for (size_t i = 0; i < bounds->count; i++)
		if (strcmp(bounds->items[i]->name, name) == 0)
			return bounds->items[i];
	return NULL;
}

void hwt_bounds_remove(struct hwt_bounds *bounds, size_t index)
{
	hwt_bound_free(bounds->items[index]);
	for (bounds->count--; index < bounds->count; index++)
		bounds->items[index] = bounds->items[index + 1];
}

void hwt_bounds_clear(struct hwt_bounds *bounds)
{
	while (bounds->count)
		hwt_bounds_remove(bounds, bounds->count - 1);
	free(bounds->items);
	bounds->items = NULL;
}

bool hwt_bound_is_countable(struct hwt_machine *machine, const struct hwt_bound *bound)
{
	for (size_t i = 0; i < bound->inputs.count; i++)
		if (!hwt_input_is_countable(machine, bound->inputs.items[i]))
			return false;
	return !bound->lack.count;
}
