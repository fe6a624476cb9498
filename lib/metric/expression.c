// SPDX-License-Identifier: MIT
/* An expression, which is a metric compiled for one processor: its name, unit, range and text. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "metric/metrics.h"

struct hwt_chip hwt_metrics_chip(const struct hwt_metrics *metrics,
				 const struct hwt_metric_request *request)
{
	struct hwt_chip model = metrics->model;

	if (request->core >= 0)
		model.core = (enum hwt_core_kind)request->core;
	return model;
}

int hwt_expression_describe(struct hwt_expression *expression, const struct hwt_metrics *metrics,
			    const struct hwt_metric_request *request)
{
	const struct hwt_recipes *recipes = &metrics->sources[request->source];
	struct hwt_chip model = hwt_metrics_chip(metrics, request);
	const char *range = hwt_recipes_value(recipes, HWT_ENTRY_RANGE, request->name, &model);

	expression->name = hwt_format(
		"%s%s%s%s%s%s", hwt_metrics_prefix(metrics, request->source, request->name),
		hwt_recipes_find(recipes, HWT_ENTRY_METRIC, request->name, NULL)->name,
		request->core < 0 ? "" : "@",
		request->core < 0 ? "" : hwt_core_names[request->core], *request->rings ? ":" : "",
		request->rings);
	expression->extra = request->extra;
	expression->split = request->split;
	expression->meaning = hwt_recipes_value(recipes, HWT_ENTRY_MEANING, request->name, &model);
	expression->unit = hwt_recipes_value(recipes, HWT_ENTRY_UNIT, request->name, &model);
	expression->range[0] = request->source == HWT_FROM_LIBRARY ? 0 : -INFINITY;
	expression->range[1] = INFINITY;
	if (!range && hwt_same(expression->unit, "ratio"))
		range = "0 1";
	else if (!range && hwt_same(expression->unit, "percent"))
		range = "0 100";
	if (!expression->name)
		return -ENOMEM;
	return range ? hwt_range_parse(range, expression->range) : 0;
}

char *hwt_expression_text(const struct hwt_expression *expression, char *const *renamed)
{
	const char **names hwt_auto_free = calloc(expression->inputs.count + 1, sizeof(*names));

	if (!names)
		return NULL;
	for (size_t i = 0; i < expression->inputs.count; i++)
		names[i] = renamed && renamed[i] ? renamed[i] : expression->inputs.items[i]->name;
	return hwt_formula_text(&expression->formula, names);
}

int hwt_expression_mark_missing(struct hwt_expression *expression)
{
	const struct hwt_finding *why = hwt_last_finding();

	hwt_formula_clear(&expression->formula);
	hwt_findings_clear(&expression->caveats);
	expression->inputs.count = 0;
	return hwt_add_finding(&expression->missing, HWT_ERROR, "unsupported-metric", why->fix,
			       "%s: %s", expression->name, why->message);
}

void hwt_expression_free(struct hwt_expression *expression)
{
	hwt_formula_clear(&expression->formula);
	hwt_findings_clear(&expression->caveats);
	hwt_findings_clear(&expression->missing);
	free(expression->inputs.items);
	free(expression->text);
	free(expression->name);
	free(expression);
}

struct hwt_expression *hwt_expressions_find(const struct hwt_expressions *expressions,
					    const char *name)
{
	for (size_t i = 0; i < expressions->count; i++)
		if (strcmp(expressions->items[i]->name, name) == 0)
			return expressions->items[i];
	return NULL;
}

void hwt_expressions_remove(struct hwt_expressions *expressions, size_t index)
{
	hwt_expression_free(expressions->items[index]);
	for (expressions->count--; index < expressions->count; index++)
		expressions->items[index] = expressions->items[index + 1];
}

void hwt_expressions_clear(struct hwt_expressions *expressions)
{
	while (expressions->count)
		hwt_expressions_remove(expressions, expressions->count - 1);
	free(expressions->items);
	expressions->items = NULL;
}

bool hwt_expression_is_countable(struct hwt_machine *machine,
				 const struct hwt_expression *expression)
{
	for (size_t i = 0; i < expression->inputs.count; i++)
		if (!hwt_input_is_countable(machine, expression->inputs.items[i]))
			return false;
	return !expression->missing.count;
}
