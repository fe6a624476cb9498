// SPDX-License-Identifier: MIT
/* The sources of event names, in the order in which they are asked. */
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

int hwt_search_offer_cores(struct hwt_search *search, struct hwt_definition *definition)
{
	int err = 0;

	for (size_t i = 0; !err && hwt_machine_core_type(search->machine, i); i++) {
		definition->core_type = hwt_machine_core_type(search->machine, i);
		err = hwt_search_offer(search, definition);
	}
	return err;
}
