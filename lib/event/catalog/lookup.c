// SPDX-License-Identifier: MIT
/* Catalogs as a source of event names. */
#include <stdlib.h>
#include <string.h>

#include "event/catalog/parts.h"

static const char *next_line(const char *at, const char *end)
{
	const char *newline = memchr(at, '\n', (size_t)(end - at));

	return newline ? newline + 1 : end;
}

/* The first line whose name is not before `name`. */
static const char *bisect(const char *low, const char *high, const char *name)
{
	while (low < high) {
		const char *before = memrchr(low, '\n', (size_t)(high - low) / 2);
		const char *line = before ? before + 1 : low;

		if (hwt_name_compare(line, name) < 0)
			low = next_line(line, high);
		else
			high = line;
	}
	return low;
}

static int offer_to_cores(struct hwt_search *search, const struct hwt_section *section,
			  struct hwt_definition *definition, uint64_t without_smt)
{
	const struct hwt_core_type *type;
	int err = 0;

	for (size_t i = 0; !err && (type = hwt_machine_core_type(search->machine, i)); i++) {
		if (!hwt_section_serves(section, definition->pmu, search->machine, type))
			continue;
		/* The upper counters are those of the absent sibling, and CPUID has them or not. */
		if (without_smt && type->general > 0xf)
			definition->counters = without_smt;
		definition->core_type = type;
		err = hwt_search_offer(search, definition);
	}
	return err;
}

static int offer_line(struct hwt_search *search, const struct hwt_section *section, char *line)
{
	const char *columns[HWT_LINE_COLUMNS];
	struct hwt_definition definition;

	for (size_t i = 0; i < HWT_LINE_COLUMNS; i++)
		columns[i] = line ? strsep(&line, "\t\n") : "";
	definition = (struct hwt_definition){
		.name = columns[HWT_LINE_NAME],
		.source = "catalog",
		.pmu = columns[HWT_LINE_PMU],
		.terms = *columns[HWT_LINE_TERMS] ? columns[HWT_LINE_TERMS] : NULL,
		.description = columns[HWT_LINE_DESCRIPTION],
		.errata = columns[HWT_LINE_ERRATA],
		.counters = strtoull(columns[HWT_LINE_COUNTERS], NULL, 16),
		.alone = strchr(columns[HWT_LINE_FLAGS], 'a'),
		.deprecated = strchr(columns[HWT_LINE_FLAGS], 'd'),
		.filtered = strchr(columns[HWT_LINE_FLAGS], 'f'),
	};
	if (!hwt_is_core_unit(definition.pmu))
		return hwt_search_offer(search, &definition);
	return offer_to_cores(search, section, &definition,
			      strtoull(columns[HWT_LINE_COUNTERS_NO_SMT], NULL, 16));
}

static int search_section(struct hwt_search *search, const struct hwt_section *section)
{
	const char *at = section->lines, *end = at + section->length, *next;
	int err = 0;

	if (search->name)
		at = bisect(at, end, search->name);
	for (; !err && at < end && (!search->name || hwt_name_compare(at, search->name) == 0);
	     at = next) {
		char *line hwt_auto_free = NULL;

		next = next_line(at, end);
		line = strndup(at, (size_t)(next - at));
		err = line ? offer_line(search, section, line) : hwt_no_memory();
	}
	return err;
}

/* Once a name is found, it is looked for only in the files of other core types. */
static bool may_add(const struct hwt_search *search, const struct hwt_section *section)
{
	if (section->kind == HWT_SECTION_METRICS ||
	    (section->kind == HWT_SECTION_UNCORE && search->core_only))
		return false;
	if (!search->name || !search->found)
		return true;
	return section->hybrid_type ||
	       (section->kind == HWT_SECTION_MIXED && hwt_machine_core_type(search->machine, 1));
}

static int search_catalog(struct hwt_search *search, struct hwt_catalog *catalog)
{
	int err = 0;

	for (size_t i = 0; !err && i < catalog->count; i++) {
		struct hwt_section *section = &catalog->sections[i];

		if (!may_add(search, section))
			continue;
		err = hwt_section_load(catalog, section);
		if (!err)
			err = search_section(search, section);
	}
	return err;
}

int hwt_search_catalog(struct hwt_search *search)
{
	struct hwt_catalog_cache *cache;
	int err = hwt_catalog_cache_get(&cache, search->machine, search->catalog);

	for (size_t i = 0; !err && i < cache->count && !(search->name && search->found); i++)
		err = search_catalog(search, &cache->catalogs[i]);
	return err;
}
