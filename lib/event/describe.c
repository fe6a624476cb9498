// SPDX-License-Identifier: MIT
/* Events for people: the list of all, the names of a code, and perf's spelling. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "event/catalog/parts.h"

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

/* Returns 1 the first time. */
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

static char *join_errata(const struct hwt_definition *definition, const struct hwt_draft *draft)
{
	char *errata = NULL;

	if (definition->errata && *definition->errata)
		hwt_append_string(&errata, "%s", definition->errata);
	if (draft->erratum)
		hwt_append_string(&errata, "%s%s", errata ? "; " : "", draft->erratum);
	return errata;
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
	char *errata;
	int err = first_sight(listing, definition);

	if (err <= 0 || hwt_draft_encode(&draft, search->machine, definition, NULL) < 0)
		return HWT_MIN(err, 0);
	errata = join_errata(definition, &draft);
	entry.errata = errata;
	err = listing->visit(&entry, listing->context);
	free(errata);
	return err;
}

static int list_events(struct hwt_search search, struct listing listing)
{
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
	return list_events((struct hwt_search){ .machine = machine, .catalog = catalog },
			   (struct listing){ visit, context });
}

/* What tells one event from another. Off-core twins differ only in the register that they use. */
static uint64_t essence(const struct hwt_encoding *encoding)
{
	const struct hwt_extra *extra =
		encoding->core_type ? hwt_extra_find(encoding->core_type, encoding->config) : NULL;

	return extra ? (encoding->config & ~0xffffULL) | extra->code : encoding->config;
}

bool hwt_encoding_same(const struct hwt_encoding *a, const struct hwt_encoding *b)
{
	return a->core_type == b->core_type && hwt_same(a->pmu, b->pmu) &&
	       (a->type == PERF_TYPE_HW_CACHE) == (b->type == PERF_TYPE_HW_CACHE) &&
	       a->config1 == b->config1 && a->config2 == b->config2 && essence(a) == essence(b);
}

/* As hwt_events_parse() reads them. */
static const struct {
	char letter;
	unsigned int shift, mask;
} modifiers[] = { { 'c', 24, 0xff }, { 'i', 23, 1 }, { 'e', 18, 1 }, { 't', 21, 1 } };

/* Listing takes tens of milliseconds, and a script may ask for the names of many selectors. */
struct core_events {
	struct core_event {
		char *name;
		struct hwt_encoding encoding;
	} * items;
	size_t count;
};

static void core_events_free(void *data)
{
	struct core_events *events = data;

	for (size_t i = 0; i < events->count; i++)
		free(events->items[i].name);
	free(events->items);
	free(events);
}

static int keep_event(const struct hwt_event_entry *entry, void *context)
{
	struct core_events *events = context;
	struct core_event event = { NULL, *entry->encoding };

	if (!event.encoding.core_type ||
	    !hwt_same(event.encoding.pmu, event.encoding.core_type->pmu))
		return 0;
	event.encoding.pmu = event.encoding.core_type->pmu;
	event.name = strdup(entry->name);
	if (event.name && hwt_append(events->items, events->count, event) == 0)
		return 0;
	free(event.name);
	return hwt_no_memory();
}

/* Or NULL. They belong to the machine. */
static const struct core_events *core_events_of(struct hwt_machine *machine, const char *catalog)
{
	struct hwt_search search = { .machine = machine, .catalog = catalog, .core_only = true };
	struct core_events *events;
	struct hwt_shelf *shelf;

	if (hwt_shelf_get(&shelf, machine, catalog))
		return NULL;
	if (!shelf->derived.data && (events = calloc(1, sizeof(*events)))) {
		list_events(search, (struct listing){ keep_event, events });
		shelf->derived = (struct hwt_attachment){ events, core_events_free };
	}
	return shelf->derived.data;
}

struct naming {
	struct hwt_encoding wanted;
	char *exact;
	char *plain; /* those with the same event and unit mask, and the rest as modifiers */
};

static int add_name(struct naming *naming, const struct core_event *entry)
{
	struct hwt_encoding plain = naming->wanted;
	char **names = &naming->exact;
	int err;

	plain.config &= ~(HWT_SELECT_ANYTHREAD | HWT_SELECT_THRESHOLD);
	if (!hwt_encoding_same(&entry->encoding, &naming->wanted))
		names = hwt_encoding_same(&entry->encoding, &plain) ? &naming->plain : NULL;
	if (!names)
		return 0;
	err = hwt_append_string(names, "%s%s", *names ? ", " : "", entry->name);
	for (size_t i = 0; !err && names == &naming->plain && i < HWT_ARRAY_SIZE(modifiers); i++) {
		uint64_t value = naming->wanted.config >> modifiers[i].shift & modifiers[i].mask;

		if (value)
			err = hwt_append_string(names, ":%c=%" PRIu64, modifiers[i].letter, value);
	}
	return err;
}

char *hwt_selector_names(struct hwt_machine *machine, const struct hwt_core_type *type,
			 const char *catalog, uint64_t selector)
{
	bool amd = hwt_machine_processor(machine)->kind == HWT_VENDOR_AMD;
	const struct core_events *events = core_events_of(machine, catalog);
	struct naming naming = { 0 };

	if (!type)
		type = hwt_machine_core_type(machine, 0);
	naming.wanted = (struct hwt_encoding){
		.pmu = type->pmu,
		.core_type = type,
		.config = selector & ~HWT_SELECT_CONTROL & ~(amd ? 3ULL << 40 : 0),
	};
	for (size_t i = 0; events && i < events->count; i++)
		if (add_name(&naming, &events->items[i]))
			break;
	if (!naming.exact)
		return naming.plain;
	free(naming.plain);
	return naming.exact;
}

char *hwt_encoding_spelling(const struct hwt_event *event, const struct hwt_encoding *encoding)
{
	const char *rings = event->rings == HWT_USER ? "u" : event->rings == HWT_KERNEL ? "k" : "";
	const char *colon = *rings ? ":" : "";
	bool hybrid = encoding->core_type && strncmp(encoding->pmu, "cpu_", 4) == 0;
	char *text = NULL;

	if (event->portable &&
	    (encoding->kind == HWT_PMU_SOFTWARE || encoding->type == PERF_TYPE_HW_CACHE))
		return hybrid ? hwt_format("%s/%s/%s", encoding->pmu, event->portable, rings) :
				hwt_format("%s%s%s", event->portable, colon, rings);
	if (strcmp(encoding->pmu, "cpu") == 0 && !encoding->config1 && !encoding->config2)
		return hwt_format("r%" PRIx64 "%s%s", encoding->config, colon, rings);
	hwt_append_string(&text, "%s", encoding->pmu);
	if (encoding->box >= 0)
		hwt_append_string(&text, "_%d", encoding->box);
	hwt_append_string(&text, "/config=%#" PRIx64, encoding->config);
	if (encoding->config1)
		hwt_append_string(&text, ",config1=%#" PRIx64, encoding->config1);
	if (encoding->config2)
		hwt_append_string(&text, ",config2=%#" PRIx64, encoding->config2);
	hwt_append_string(&text, "/%s", rings);
	return text;
}
