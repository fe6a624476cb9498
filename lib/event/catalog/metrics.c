// SPDX-License-Identifier: MIT
/* The metric records of catalogs. They are not indexed, but read where the catalog lies. */
#include <json.h>
#include <string.h>

#include <hwtally/json.h>

#include "event/catalog.h"
#include "event/catalog/parts.h"

static int collect(struct hwt_machine *machine, const struct hwt_core_type *type,
		   struct hwt_catalog *catalog, const struct hwt_section *section,
		   struct json_object *array)
{
	struct hwt_records records;
	int err = hwt_records_read(&records, catalog, section);

	for (size_t i = 0; !err && i < records.count; i++) {
		struct json_object *record = json_object_array_get_idx(records.array, i);
		const char *unit = hwt_json_string(record, "Unit");

		if (hwt_json_string(record, "MetricName") &&
		    hwt_section_serves(section, hwt_is_core_unit(unit) ? unit : NULL, machine,
				       type))
			hwt_json_put(array, NULL, json_object_get(record));
	}
	hwt_records_clear(&records);
	if (err == -ENOENT && catalog->index)
		hwt_set_fix("metrics are read from the catalog's folder: put it back, or run "
			    "`hwtally catalog remove` on it");
	return err;
}

static bool may_have_metrics(const struct hwt_section *section)
{
	const char *name = strrchr(section->path, '/');

	/* Linux's uncore files are megabytes of events and nothing else. */
	if (section->kind == HWT_SECTION_MIXED)
		return name && strncmp(name, "/uncore-", 8) != 0;
	return section->kind == HWT_SECTION_METRICS;
}

int hwt_catalog_metrics(struct hwt_machine *machine, const char *dir,
			const struct hwt_core_type *type, struct json_object **array)
{
	struct hwt_catalog_cache *cache;
	int err = hwt_catalog_cache_get(&cache, machine, dir);

	*array = err ? NULL : json_object_new_array();
	if (!*array)
		return err ? err : hwt_no_memory();
	/* Formulas of two catalogs would mix their names, so the first that has any is taken. */
	for (size_t i = 0; !err && i < cache->count && !json_object_array_length(*array); i++) {
		struct hwt_catalog *catalog = &cache->catalogs[i];

		for (size_t j = 0; !err && j < catalog->count; j++)
			if (may_have_metrics(&catalog->sections[j]))
				err = collect(machine, type, catalog, &catalog->sections[j],
					      *array);
	}
	if (err) {
		json_object_put(*array);
		*array = NULL;
	}
	return err;
}
