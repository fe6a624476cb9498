/* SPDX-License-Identifier: MIT */
/*
 * Vendors' event files, as the rest of the library sees them. `dir` names a folder, and NULL the
 * catalogs that were added. Only a named folder can fail for lacking the machine's processor.
 */
#ifndef HWT_EVENT_CATALOG_H
#define HWT_EVENT_CATALOG_H

#include <hwtally/machine.h>

struct json_object;

bool hwt_catalog_has_events(struct hwt_machine *machine, const char *dir);

/*
 * A new array of a core type's metric records, as the files have them but with ArchStdEvent merged
 * in. Those for the whole machine come with every type. It is empty without a catalog.
 */
int hwt_catalog_metrics(struct hwt_machine *machine, const char *dir,
			const struct hwt_core_type *type, struct json_object **array);

#endif
