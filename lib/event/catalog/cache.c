// SPDX-License-Identifier: MIT
/* Open catalogs. A machine keeps those of its last look-up, so that the next one is quick. */
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include "event/catalog.h"
#include "event/catalog/parts.h"

static void section_clear(struct hwt_section *section)
{
	free(section->pattern);
	free(section->path);
	free(section->standard);
	free(section->owned);
}

int hwt_catalog_append(struct hwt_catalog *catalog, const struct hwt_section *section)
{
	struct hwt_section copy = *section;

	copy.pattern = strdup(section->pattern);
	copy.path = strdup(section->path);
	copy.standard = strdup(section->standard);
	if (copy.pattern && copy.path && copy.standard &&
	    hwt_append(catalog->sections, catalog->count, copy) == 0)
		return 0;
	section_clear(&copy);
	return hwt_no_memory();
}

void hwt_catalog_clear(struct hwt_catalog *catalog)
{
	for (size_t i = 0; i < catalog->count; i++)
		section_clear(&catalog->sections[i]);
	hwt_unmap(catalog->index, catalog->index_size);
	json_object_put(catalog->standard);
	free(catalog->sections);
	free(catalog->absent);
	free(catalog->folder);
}

static bool has_events(const struct hwt_catalog *catalog)
{
	for (size_t i = 0; i < catalog->count; i++)
		if (catalog->sections[i].kind != HWT_SECTION_METRICS && *catalog->sections[i].path)
			return true;
	return false;
}

int hwt_catalog_check(const struct hwt_catalog *catalog, struct hwt_machine *machine)
{
	char id[64];

	if (has_events(catalog))
		return 0;
	hwt_set_error(
		"catalog-lacks-cpu",
		"get a newer one: intel/perfmon has Intel's processors, and Linux's pmu-events "
		"also AMD's and Arm's",
		"the catalog %s has no events for this CPU (%s)", catalog->folder,
		hwt_processor_id(machine, id));
	if (catalog->absent)
		hwt_set_fix("its mapfile.csv names %s, which is not there: complete the checkout",
			    catalog->absent);
	return -ENOENT;
}

bool hwt_section_serves(const struct hwt_section *section, const char *unit,
			struct hwt_machine *machine, const struct hwt_core_type *type)
{
	/* A hybrid model that is sold or set up with one type of core has no "cpu_core". */
	unsigned int kind = type->hybrid_type ? type->hybrid_type : HWT_HYBRID_PERFORMANCE;
	const char *pmu = type->pmu;

	if (*section->standard)
		return hwt_arm_matches(machine, type, section->pattern);
	if (section->hybrid_type)
		return section->hybrid_type == kind &&
		       (!section->native_model || !type->native_model ||
			section->native_model == type->native_model);
	if (strcmp(pmu, "cpu") == 0)
		pmu = kind == HWT_HYBRID_EFFICIENT ? "cpu_atom" : "cpu_core";
	return !unit || !*unit || hwt_word_in(unit, "cpu") || strcasecmp(unit, pmu) == 0;
}

static void cache_free(void *data)
{
	struct hwt_catalog_cache *cache = data;

	for (size_t i = 0; i < cache->count; i++)
		hwt_catalog_clear(&cache->catalogs[i]);
	if (cache->derived.data)
		cache->derived.release(cache->derived.data);
	free(cache->catalogs);
	free(cache->dir);
	free(cache);
}

static int keep_or_clear(struct hwt_catalog_cache *cache, struct hwt_catalog *catalog, int err)
{
	if (!err && has_events(catalog)) {
		if (hwt_append(cache->catalogs, cache->count, *catalog) == 0)
			return 0;
		err = hwt_no_memory();
	}
	hwt_catalog_clear(catalog);
	return err;
}

static int add_index(const char *path, bool system, void *context)
{
	struct hwt_catalog_cache *cache = context;
	struct hwt_catalog catalog = { 0 };

	return keep_or_clear(cache, &catalog, hwt_index_read(&catalog, cache->machine, path));
}

static int add_folder(struct hwt_catalog_cache *cache, const char *dir)
{
	struct hwt_catalog catalog = { 0 };
	int err = hwt_set_string(&cache->dir, dir);

	if (!err)
		err = hwt_map_read(&catalog, cache->machine, dir);
	if (!err)
		err = hwt_catalog_check(&catalog, cache->machine);
	return keep_or_clear(cache, &catalog, err);
}

void hwt_catalog_cache_forget(struct hwt_machine *machine)
{
	struct hwt_attachment *kept = hwt_machine_attachment(machine);

	if (kept->data)
		cache_free(kept->data);
	kept->data = NULL;
}

int hwt_catalog_cache_get(struct hwt_catalog_cache **cache, struct hwt_machine *machine,
			  const char *dir)
{
	struct hwt_attachment *kept = hwt_machine_attachment(machine);
	struct hwt_catalog_cache *made;
	int err;

	*cache = kept->data;
	if (*cache && hwt_same((*cache)->dir, dir))
		return 0;
	made = calloc(1, sizeof(*made));
	if (!made)
		return hwt_no_memory();
	made->machine = machine;
	err = dir ? add_folder(made, dir) : hwt_store_each(add_index, made);
	if (err) {
		cache_free(made);
		return err;
	}
	hwt_catalog_cache_forget(machine);
	*cache = made;
	*kept = (struct hwt_attachment){ made, cache_free };
	return 0;
}

bool hwt_catalog_has_events(struct hwt_machine *machine, const char *dir)
{
	struct hwt_catalog_cache *cache;

	return hwt_catalog_cache_get(&cache, machine, dir) == 0 && cache->count;
}
