// SPDX-License-Identifier: MIT
#include "recipes.h"
#include "cli.h"

void recipe_files_add(struct recipe_files *files)
{
	append_item(files->paths, files->count, optarg);
}

int recipe_files_read(const struct recipe_files *files, struct hwt_machine *machine,
		      const char *catalog, struct hwt_metrics **metrics)
{
	int err = hwt_metrics_new(metrics, machine, catalog);

	for (size_t i = 0; !err && i < files->count; i++)
		err = hwt_metrics_load(*metrics, files->paths[i]);
	return err;
}
