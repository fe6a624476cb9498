// SPDX-License-Identifier: MIT
/* Lists the groups and metrics that a machine has. */
#include <string.h>

#include <hwtally/pmu.h>
#include <hwtally/util.h>

#include "metric/metrics.h"

#define UNCOUNTABLE "this machine has no counters for it"

static const char *const source_names[] = {
	[HWT_FROM_USER] = "file",
	[HWT_FROM_LIBRARY] = "built-in",
	[HWT_FROM_CATALOG] = "catalog",
};

struct listing {
	struct hwt_metrics *metrics;
	enum hwt_recipe_source source;
	int (*take)(const struct hwt_recipe *recipe, void *context);
	void *context;
};

/* A catalog's metric hides a group that is spelt like it. */
static bool is_metric_too(const struct listing *listing, const char *name)
{
	const struct hwt_entry *metric = hwt_recipes_find(
		&listing->metrics->sources[listing->source], HWT_ENTRY_METRIC, name, NULL);

	return metric && strcmp(metric->name, name) == 0;
}

static int list_metric(const struct listing *listing, const struct hwt_expression *expression)
{
	struct hwt_recipe recipe = { .name = expression->name,
				     .source = source_names[listing->source],
				     .meaning = expression->meaning,
				     .formula = expression->text,
				     .unit = expression->unit };
	char *caveats hwt_auto_free = NULL;
	int err = 0;

	if (!hwt_expression_is_countable(listing->metrics->machine, expression))
		err = hwt_set_string(&caveats, UNCOUNTABLE);
	for (size_t i = 0; !err && i < expression->caveats.count; i++)
		err = hwt_append_string(&caveats, "%s%s", caveats ? "\n" : "",
					expression->caveats.items[i]->message);
	recipe.caveats = caveats;
	return err ?: listing->take(&recipe, listing->context);
}

static int list_group(const struct listing *listing, const char *name,
		      const struct hwt_expressions *expressions)
{
	const char *prefix = hwt_metrics_prefix(listing->metrics, listing->source, name);
	char *full_name hwt_auto_free = hwt_format("%s%s", prefix, name),
			*members hwt_auto_free = NULL;
	struct hwt_recipe recipe = { .name = full_name, .source = source_names[listing->source] };
	bool any = false, countable = false;
	int err = full_name ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < expressions->count; i++) {
		const struct hwt_expression *expression = expressions->items[i];

		any |= !expression->extra;
		countable |= hwt_expression_is_countable(listing->metrics->machine, expression);
		if (hwt_expressions_find(expressions, expression->name) == expression)
			err = hwt_append_string(&members, "%s%s", i ? ", " : "", expression->name);
	}
	recipe.caveats = countable ? NULL : UNCOUNTABLE;
	recipe.members = members;
	recipe.meaning = hwt_recipes_value(&listing->metrics->sources[listing->source],
					   HWT_ENTRY_MEANING, name, NULL);
	if (!err && any)
		err = listing->take(&recipe, listing->context);
	return err;
}

/* Without any counters, the recipes still serve for estimates and for other machines' results. */
static bool is_listed(struct hwt_machine *machine, const struct hwt_expression *expression)
{
	if (machine && !hwt_machine_can_count(machine))
		return !expression->missing.count;
	return hwt_expression_is_countable(machine, expression);
}

static int list_entry(const struct listing *listing, const struct hwt_entry *entry)
{
	struct hwt_metric_request request = { listing->source, entry->name, .rings = "",
					      .core = -1 };
	bool group = entry->kind == HWT_ENTRY_GROUP;
	struct hwt_expressions expressions = { 0 };
	int err;

	/* A user's definition replaces ours; a catalog's can still be had by its prefix. */
	if (listing->source != HWT_FROM_CATALOG &&
	    hwt_metrics_hide(listing->metrics, listing->source, entry->name))
		return 0;
	if (group && listing->source == HWT_FROM_CATALOG && is_metric_too(listing, entry->name))
		return 0;
	err = hwt_metrics_expand(listing->metrics, &request, group, &expressions);
	for (size_t i = expressions.count; i-- > 0;)
		if (!is_listed(listing->metrics->machine, expressions.items[i]))
			hwt_expressions_remove(&expressions, i);
	if (!err && group)
		err = list_group(listing, entry->name, &expressions);
	for (size_t i = 0; !err && !group && i < expressions.count; i++)
		err = list_metric(listing, expressions.items[i]);
	hwt_expressions_clear(&expressions);
	return err;
}

static bool is_first_of_its_name(const struct hwt_recipes *recipes, size_t index)
{
	struct hwt_recipes earlier = { .entries = recipes->entries, .count = index };
	const struct hwt_entry *entry = recipes->entries[index];

	return !hwt_recipes_find(&earlier, entry->kind, entry->name, NULL);
}

static int list_kind(const struct listing *listing, enum hwt_entry_kind kind)
{
	const struct hwt_recipes *recipes = &listing->metrics->sources[listing->source];
	int err = 0;

	for (size_t i = 0; !err && i < recipes->count; i++)
		if (recipes->entries[i]->kind == kind && *recipes->entries[i]->name != '@' &&
		    is_first_of_its_name(recipes, i))
			err = list_entry(listing, recipes->entries[i]);
	return err;
}

int hwt_metrics_list(struct hwt_metrics *metrics,
		     int (*take)(const struct hwt_recipe *recipe, void *context), void *context)
{
	struct listing listing = { .metrics = metrics, .take = take, .context = context };
	int err = hwt_metrics_read_catalog(metrics);

	for (; !err && listing.source < HWT_FROM_RESULT; listing.source++)
		err = list_kind(&listing, HWT_ENTRY_GROUP) ?: list_kind(&listing, HWT_ENTRY_METRIC);
	return err;
}
