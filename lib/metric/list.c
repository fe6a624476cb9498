// SPDX-License-Identifier: MIT
/* Lists the groups and metrics that a machine has. */
#include <stdlib.h>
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
	enum hwt_source source;
	int (*take)(const struct hwt_recipe *recipe, void *context);
	void *context;
};

/* A catalog's metric hides a group that is spelt like it. */
static bool is_metric_too(const struct listing *listing, const char *name)
{
	const struct hwt_entry *metric = hwt_book_find(&listing->metrics->books[listing->source],
						       HWT_ENTRY_METRIC, name, NULL);

	return metric && strcmp(metric->name, name) == 0;
}

static int list_metric(const struct listing *listing, const struct hwt_bound *bound)
{
	struct hwt_recipe recipe = { .name = bound->name,
				     .source = source_names[listing->source],
				     .meaning = bound->meaning,
				     .formula = bound->text,
				     .unit = bound->unit };
	char *caveats = NULL;
	int err = 0;

	if (!hwt_bound_is_countable(listing->metrics->machine, bound))
		err = hwt_set_string(&caveats, UNCOUNTABLE);
	for (size_t i = 0; !err && i < bound->caveats.count; i++)
		err = hwt_append_string(&caveats, "%s%s", caveats ? "\n" : "",
					bound->caveats.items[i]->message);
	recipe.caveats = caveats;
	err = err ?: listing->take(&recipe, listing->context);
	free(caveats);
	return err;
}

static int list_group(const struct listing *listing, const char *name,
		      const struct hwt_bounds *bounds)
{
	const char *prefix = hwt_metrics_prefix(listing->metrics, listing->source, name);
	char *full_name = hwt_format("%s%s", prefix, name), *members = NULL;
	struct hwt_recipe recipe = { .name = full_name, .source = source_names[listing->source] };
	bool any = false, countable = false;
	int err = full_name ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < bounds->count; i++) {
		const struct hwt_bound *bound = bounds->items[i];

		any |= !bound->extra;
		countable |= hwt_bound_is_countable(listing->metrics->machine, bound);
		if (hwt_bounds_find(bounds, bound->name) == bound)
			err = hwt_append_string(&members, "%s%s", i ? ", " : "", bound->name);
	}
	recipe.caveats = countable ? NULL : UNCOUNTABLE;
	recipe.members = members;
	recipe.meaning = hwt_book_value(&listing->metrics->books[listing->source],
					HWT_ENTRY_MEANING, name, NULL);
	if (!err && any)
		err = listing->take(&recipe, listing->context);
	free(members);
	free(full_name);
	return err;
}

/* Without any counters, the recipes still serve for estimates and for other machines' results. */
static bool is_listed(struct hwt_machine *machine, const struct hwt_bound *bound)
{
	if (machine && !hwt_machine_can_count(machine))
		return !bound->lack.count;
	return hwt_bound_is_countable(machine, bound);
}

static int list_entry(const struct listing *listing, const struct hwt_entry *entry)
{
	struct hwt_wish wish = { listing->source, entry->name, .rings = "", .core = -1 };
	bool group = entry->kind == HWT_ENTRY_GROUP;
	struct hwt_bounds bounds = { 0 };
	int err;

	/* A user's definition replaces ours; a catalog's can still be had by its prefix. */
	if (listing->source != HWT_FROM_CATALOG &&
	    hwt_metrics_hide(listing->metrics, listing->source, entry->name))
		return 0;
	if (group && listing->source == HWT_FROM_CATALOG && is_metric_too(listing, entry->name))
		return 0;
	err = hwt_metrics_expand(listing->metrics, &wish, group, &bounds);
	for (size_t i = bounds.count; i-- > 0;)
		if (!is_listed(listing->metrics->machine, bounds.items[i]))
			hwt_bounds_remove(&bounds, i);
	if (!err && group)
		err = list_group(listing, entry->name, &bounds);
	for (size_t i = 0; !err && !group && i < bounds.count; i++)
		err = list_metric(listing, bounds.items[i]);
	hwt_bounds_clear(&bounds);
	return err;
}

static bool is_first_of_its_name(const struct hwt_book *book, size_t index)
{
	struct hwt_book earlier = { .entries = book->entries, .count = index };
	const struct hwt_entry *entry = book->entries[index];

	return !hwt_book_find(&earlier, entry->kind, entry->name, NULL);
}

static int list_kind(const struct listing *listing, enum hwt_entry_kind kind)
{
	const struct hwt_book *book = &listing->metrics->books[listing->source];
	int err = 0;

	for (size_t i = 0; !err && i < book->count; i++)
		if (book->entries[i]->kind == kind && *book->entries[i]->name != '@' &&
		    is_first_of_its_name(book, i))
			err = list_entry(listing, book->entries[i]);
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
