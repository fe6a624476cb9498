/* SPDX-License-Identifier: MIT */
/* The files of recipes that --metrics-file names. */
#ifndef CLI_RECIPES_H
#define CLI_RECIPES_H

#include <hwtally/metric.h>

#include "common/cli.h"

#define OPTION_METRICS_FILE 0x800

struct recipe_files {
	const char **paths; /* to be freed */
	size_t count;
};

/* Adds the current option's argument. */
void recipe_files_add(struct recipe_files *files);

/* A usage error if there are files, but -M has given no `names`. */
void recipe_files_check(const struct recipe_files *files, const struct call *call,
			const char *names);

/* An empty selection that knows the files' recipes. Free it even if the call fails. */
int recipe_files_read(const struct recipe_files *files, struct hwt_machine *machine,
		      const char *catalog, struct hwt_metrics **metrics);

#endif
