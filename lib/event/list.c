// SPDX-License-Identifier: MIT
/* Searching the sources of event names: for one name, or for all that a machine has. */
#include <search.h>
#include <stdlib.h>

#include "event/event.h"

/* The cheap ones come first, so that a portable name never touches a catalog or libpfm4. */
static int (*const sources[])(struct hwt_search *) = {
	hwt_search_portable,	hwt_search_software, hwt_search_caches,	       hwt_search_sysfs,
	hwt_search_tracepoints, hwt_search_catalog,  hwt_search_architectural, hwt_search_libpfm,
};

int hwt_search_run(struct hwt_search *search)
{
	int err = 0;

	search->found = 0;
	for (size_t i = 0; !err && i < HWT_ARRAY_SIZE(sources); i++) {
		err = sources[i](search);
		if (search->name && search->found)
			break;
	}
	return err;
}

int hwt_search_offer(struct hwt_search *search, const struct hwt_definition *definition)
{
	search->found++;
	return search->visit(search, definition);
}

/* A set of the names seen on each PMU, since the first source that knows a name hides the rest. */
struct listing {
	int (*visit)(const struct hwt_event_entry *entry, void *context);
	void *context;
	void *seen;
};

static int compare_keys(const void *a, const void *b)
{
	return hwt_name_compare(a, b);
}

/* Adds a name to the set. Returns 1 if it was not there yet. */
static int first_sight(struct listing *listing, const struct hwt_definition *definition)
{
	char *key = hwt_format("%s/%s",
			       definition->core_type ? definition->core_type->pmu : definition->pmu,
			       definition->name);
	char **kept = key ? tsearch(key, &listing->seen, compare_keys) : NULL;

	if (kept && *kept == key)
		return 1;
	free(key);
	return kept ? 0 : hwt_no_memory();
}

static int list_one(struct hwt_search *search, const struct hwt_definition *definition)
{
	struct listing *listing = search->context;
	struct hwt_draft draft = { .name = definition->name };
	struct hwt_event_entry entry = {
		.name = definition->name,
		.source = definition->source,
		.description = definition->description ? definition->description : "",
		.encoding = &draft.encoding,
		.deprecated = definition->deprecated,
	};
	char *errata hwt_auto_free = NULL;
	int err = first_sight(listing, definition);

	if (err <= 0 || hwt_draft_encode(&draft, search->machine, definition, NULL) < 0)
		return HWT_MIN(err, 0);
	if (definition->errata && *definition->errata)
		hwt_append_string(&errata, "%s", definition->errata);
	if (draft.erratum)
		hwt_append_string(&errata, "%s%s", errata ? "; " : "", draft.erratum);
	entry.errata = errata;
	return listing->visit(&entry, listing->context);
}

int hwt_search_list(struct hwt_search search,
		    int (*visit)(const struct hwt_event_entry *entry, void *context), void *context)
{
	struct listing listing = { visit, context };
	int err;

	search.visit = list_one;
	search.context = &listing;
	err = hwt_search_run(&search);
	tdestroy(listing.seen, free);
	return err;
}

int hwt_events_each(struct hwt_machine *machine, const char *catalog,
		    int (*visit)(const struct hwt_event_entry *entry, void *context), void *context)
{
	return hwt_search_list((struct hwt_search){ .machine = machine, .catalog = catalog }, visit,
			       context);
}
