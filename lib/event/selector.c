// SPDX-License-Identifier: MIT
/* From a selector back to the names of its event. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "event/catalog/parts.h"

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

/* Returns NULL on failure. The machine owns what it returns. */
static const struct core_events *core_events_of(struct hwt_machine *machine, const char *catalog)
{
	struct hwt_search search = { .machine = machine, .catalog = catalog, .core_only = true };
	struct core_events *events;
	struct hwt_catalog_cache *cache;

	if (hwt_catalog_cache_get(&cache, machine, catalog))
		return NULL;
	if (!cache->derived.data && (events = calloc(1, sizeof(*events)))) {
		hwt_search_list(search, keep_event, events);
		cache->derived = (struct hwt_attachment){ events, core_events_free };
	}
	return cache->derived.data;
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
		.config = selector & ~HWT_SELECT_CONTROL & ~(amd ? HWT_SELECT_AMD_SIDE : 0),
	};
	for (size_t i = 0; events && i < events->count; i++)
		if (add_name(&naming, &events->items[i]))
			break;
	if (!naming.exact)
		return naming.plain;
	free(naming.plain);
	return naming.exact;
}
