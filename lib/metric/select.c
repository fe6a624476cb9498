// SPDX-License-Identifier: MIT
/* The selection of metrics. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "event/event.h"
#include "metric/metrics.h"

static void look_at_machine(struct hwt_metrics *metrics)
{
	const struct hwt_processor *processor = hwt_machine_processor(metrics->machine);
	bool has[HWT_CORE_KINDS] = { false };

	hwt_for_each_core_type(type, metrics->machine) {
		bool efficient = type->hybrid_type == HWT_HYBRID_EFFICIENT;

		has[efficient ? HWT_EFFICIENT : HWT_PERFORMANCE] = true;
	}
	metrics->has_model = true;
	metrics->hybrid = has[HWT_PERFORMANCE] && has[HWT_EFFICIENT];
	metrics->model =
		(struct hwt_chip){ processor->kind, processor->family, processor->model,
				   has[HWT_PERFORMANCE] ? HWT_PERFORMANCE : HWT_EFFICIENT };
}

int hwt_metrics_read_built_in(struct hwt_metrics *metrics, const char *name)
{
	char lower[HWT_WORD_MAX], key[HWT_WORD_MAX + 2];
	size_t end = 0;
	int err = 0;

	stpcpy(stpcpy(stpcpy(key, " "), hwt_lower_case(lower, sizeof(lower), name ?: "")), " ");
	for (size_t i = metrics->built_in_read; hwt_recipe_names[i]; i++)
		if (!name || strstr(hwt_recipe_keys[i], key))
			end = i + 1;
	for (size_t i = metrics->built_in_read; !err && i < end; i++) {
		err = hwt_recipes_read(&metrics->sources[HWT_FROM_LIBRARY], hwt_recipe_names[i],
				       hwt_recipe_texts[i]);
		metrics->built_in_read += !err;
	}
	return err;
}

int hwt_metrics_new(struct hwt_metrics **metrics, struct hwt_machine *machine, const char *catalog)
{
	struct hwt_metrics *made = calloc(1, sizeof(*made));
	int err;

	*metrics = NULL;
	if (!made)
		return hwt_no_memory();
	made->machine = machine;
	made->sources[HWT_FROM_USER].parent = &made->sources[HWT_FROM_LIBRARY];
	/* Every formula is checked against the senses of "LLC miss", which are defined with `llc`.
	 */
	err = hwt_set_string(&made->catalog, catalog) ?: hwt_metrics_read_built_in(made, "llc");
	if (err) {
		hwt_metrics_free(made);
		return err;
	}
	if (machine)
		look_at_machine(made);
	*metrics = made;
	return 0;
}

void hwt_metrics_free(struct hwt_metrics *metrics)
{
	if (!metrics)
		return;
	hwt_expressions_clear(&metrics->selected);
	hwt_findings_clear(&metrics->findings);
	hwt_findings_clear(&metrics->given_up);
	for (size_t i = 0; i < metrics->inputs.count; i++)
		hwt_input_free(metrics->inputs.items[i]);
	for (size_t i = 0; i < metrics->name_count; i++)
		free(metrics->names[i]);
	for (size_t i = 0; i < HWT_SOURCES; i++)
		hwt_recipes_clear(&metrics->sources[i]);
	free(metrics->inputs.items);
	free(metrics->names);
	hwt_events_free(metrics->needed);
	free(metrics->needed_text);
	free(metrics->catalog);
	free(metrics->named);
	free(metrics);
}

/* A group is the part of it that the machine has. If that is nothing, all of it is missing. */
static void trim_group(struct hwt_machine *machine, struct hwt_expressions *expressions)
{
	bool any = false;

	for (size_t i = 0; i < expressions->count; i++)
		any |= !expressions->items[i]->missing.count && !expressions->items[i]->extra;
	for (size_t i = expressions->count; i-- > 0;) {
		const struct hwt_expression *expression = expressions->items[i];

		if ((any && expression->missing.count) ||
		    (expression->extra && !hwt_expression_is_countable(machine, expression)))
			hwt_expressions_remove(expressions, i);
	}
}

/* Moves the metrics that are not selected yet into the selection. */
static int adopt(struct hwt_metrics *metrics, struct hwt_expressions *found)
{
	struct hwt_expressions *selected = &metrics->selected;
	size_t kept = 0;
	int err = 0;

	hwt_for_each(expression, found->items, found->count) {
		struct hwt_expression *same = hwt_expressions_find(selected, expression->name);

		if (same) {
			same->extra &= expression->extra;
			same->split &= expression->split;
		} else if (selected->count == HWT_METRICS_MAX) {
			err = hwt_fail(-E2BIG, "bad-input", NULL, "more than %d metrics",
				       HWT_METRICS_MAX);
		} else if (hwt_append(selected->items, selected->count, expression) < 0) {
			err = hwt_no_memory();
		} else {
			continue;
		}
		found->items[kept++] = expression;
	}
	found->count = kept;
	return err;
}

int hwt_metrics_select_request(struct hwt_metrics *metrics,
			       const struct hwt_metric_request *request, bool group)
{
	struct hwt_expressions found = { 0 };
	int err = hwt_metrics_expand(metrics, request, group, &found);

	trim_group(metrics->machine, &found);
	if (!err && !found.count && metrics->has_model)
		err = hwt_fail(-ENODEV, "unsupported-metric", NULL,
			       "group %s has no metrics for this processor", request->name);
	err = err ?: adopt(metrics, &found);
	hwt_expressions_clear(&found);
	return err;
}

int hwt_metrics_select(struct hwt_metrics *metrics, const char *text)
{
	struct hwt_metric_request request = { .rings = metrics->rings ?: "", .core = -1 };
	char *name hwt_auto_free = strdup(text);
	int found = name ? hwt_metrics_look_up(metrics, name, &request, true) : hwt_no_memory();

	return found < 0 ? found : hwt_metrics_select_request(metrics, &request, found);
}

int hwt_metrics_sum_up(struct hwt_metrics *metrics)
{
	int err = 0;

	hwt_findings_clear(&metrics->findings);
	for (size_t i = 0; !err && i < metrics->selected.count; i++) {
		const struct hwt_expression *expression = metrics->selected.items[i];

		err = hwt_findings_append(&metrics->findings, &expression->missing) ?:
			      hwt_findings_append(&metrics->findings, &expression->caveats);
	}
	err = err ?: hwt_findings_append(&metrics->findings, &metrics->given_up);
	err = err ?: hwt_metrics_compare_senses(metrics);
	return err ?: hwt_metrics_group_events(metrics);
}

const char *hwt_metrics_events(struct hwt_metrics *metrics)
{
	return metrics->needed_text ?: "";
}

const struct hwt_events *hwt_metrics_needed(const struct hwt_metrics *metrics)
{
	static const struct hwt_events none;

	return metrics->needed ?: &none;
}

const struct hwt_findings *hwt_metrics_findings(const struct hwt_metrics *metrics)
{
	return &metrics->findings;
}

static bool needs(const struct hwt_expression *expression, const struct hwt_input *event)
{
	return hwt_input_index(event, expression->inputs.items, expression->inputs.count) >= 0;
}

/* Extras can go. So can the metrics of a core type that is not counted, while any others stay. */
static bool can_do_without(const struct hwt_expressions *selected, const struct hwt_input *event,
			   const char *cause)
{
	bool loses = false, keeps = false;

	hwt_for_each(expression, selected->items, selected->count) {
		if (expression->extra)
			continue;
		if (!needs(expression, event))
			keeps = true;
		else if (expression->split && hwt_same(cause, "wrong-core-type"))
			loses = true;
		else
			return false;
	}
	return keeps || !loses;
}

int hwt_metrics_give_up(struct hwt_metrics *metrics, const char *event,
			const struct hwt_finding *why)
{
	struct hwt_expressions *selected = &metrics->selected;
	struct hwt_input lost = { .name = (char *)event };
	size_t before = selected->count;

	/* Formulas may know the event by other names than the list does. */
	for (size_t i = 0; i < metrics->inputs.count; i++)
		if (strcasecmp(metrics->inputs.items[i]->name, event) == 0)
			lost = *metrics->inputs.items[i];
	if (!can_do_without(selected, &lost, why->cause))
		return 0;
	for (size_t i = selected->count; i-- > 0;) {
		if (!needs(selected->items[i], &lost))
			continue;
		if (!hwt_findings_add(&metrics->given_up, HWT_NOTE, why->cause, why->fix,
				      "%s is left out: %s", selected->items[i]->name, why->message))
			return hwt_no_memory();
		hwt_expressions_remove(selected, i);
	}
	if (selected->count == before)
		return 0;
	return hwt_metrics_sum_up(metrics) ?: 1;
}
