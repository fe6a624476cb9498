// SPDX-License-Identifier: MIT
#include "common/recipes.h"

void recipe_files_add(struct recipe_files *files)
{
	append_item(files->paths, files->count, optarg);
}

void recipe_files_check(const struct recipe_files *files, const struct call *call,
			const char *names)
{
	if (files->count && !names)
		usage_error(call, "--metrics-file only makes recipes known: name them with -M");
}

int recipe_files_read(const struct recipe_files *files, struct hwt_machine *machine,
		      const char *catalog, struct hwt_metrics **metrics)
{
	int err = hwt_metrics_new(metrics, machine, catalog);

	for (size_t i = 0; !err && i < files->count; i++)
		err = hwt_metrics_load(*metrics, files->paths[i]);
	return err;
}
