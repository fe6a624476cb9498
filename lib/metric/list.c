// SPDX-License-Identifier: MIT
/* Lists the groups and metrics that a machine has. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "metric/metrics.h"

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

/* Whether -M would find this name before it came to the listing's source. */
static bool is_hidden(const struct listing *listing, const char *name)
{
	for (enum hwt_source source = 0; source < listing->source; source++) {
		const struct hwt_book *book = &listing->metrics->books[source];

		if (hwt_book_find(book, HWT_ENTRY_GROUP, name, NULL) ||
		    hwt_book_find(book, HWT_ENTRY_METRIC, name, NULL))
			return true;
	}
	return false;
}

static int offer(const struct listing *listing, struct hwt_recipe *recipe, bool hidden)
{
	char *name = hwt_format("%s%s", hidden ? HWT_CATALOG_PREFIX : "", recipe->name);
	int err;

	recipe->name = name;
	recipe->source = source_names[listing->source];
	err = name ? listing->take(recipe, listing->context) : -ENOMEM;
	free(name);
	return err;
}

static int list_metric(const struct listing *listing, const struct hwt_bound *bound, bool hidden)
{
	struct hwt_recipe recipe = { .name = bound->name,
				     .meaning = bound->meaning,
				     .formula = bound->text,
				     .unit = bound->unit };
	char *caveats = NULL;
	int err = 0;

	for (size_t i = 0; !err && i < bound->caveats.count; i++)
		err = hwt_append_string(&caveats, "%s%s", i ? "\n" : "",
					bound->caveats.items[i]->message);
	recipe.caveats = caveats;
	err = err ?: offer(listing, &recipe, hidden);
	free(caveats);
	return err;
}

static int list_group(const struct listing *listing, const char *name,
		      const struct hwt_bounds *bounds, bool hidden)
{
	struct hwt_recipe recipe = { .name = name };
	char *members = NULL;
	bool any = false;
	int err = 0;

	for (size_t i = 0; !err && i < bounds->count; i++) {
		any |= !bounds->items[i]->extra;
		if (!hwt_has_word(members, bounds->items[i]->name))
			err = hwt_append_string(&members, "%s%s", i ? ", " : "",
						bounds->items[i]->name);
	}
	recipe.members = members;
	recipe.meaning = hwt_book_value(&listing->metrics->books[listing->source],
					HWT_ENTRY_MEANING, name, NULL);
	if (!err && any)
		err = offer(listing, &recipe, hidden);
	free(members);
	return err;
}

static int list_entry(const struct listing *listing, const struct hwt_entry *entry)
{
	struct hwt_wish wish = { listing->source, entry->name, .rings = "", .core = -1 };
	bool group = entry->kind == HWT_ENTRY_GROUP, hidden = is_hidden(listing, entry->name);
	struct hwt_bounds bounds = { 0 };
	int err;

	/* A user's definition replaces ours; a catalog's can still be had by its prefix. */
	if (hidden && listing->source != HWT_FROM_CATALOG)
		return 0;
	err = hwt_metrics_expand(listing->metrics, &wish, group, &bounds);
	for (size_t i = bounds.count; i-- > 0;)
		if (!hwt_bound_is_countable(listing->metrics->machine, bounds.items[i]))
			hwt_bounds_remove(&bounds, i);
	if (!err && group)
		err = list_group(listing, entry->name, &bounds, hidden);
	for (size_t i = 0; !err && !group && i < bounds.count; i++)
		err = list_metric(listing, bounds.items[i], hidden);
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
		if (book->entries[i]->kind == kind && is_first_of_its_name(book, i))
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
