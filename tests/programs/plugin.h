/* SPDX-License-Identifier: MIT */
/* For the plug-ins that make_plugins in helpers/regions.sh builds. */
#ifndef HWTALLY_TESTS_PLUGIN_H
#define HWTALLY_TESTS_PLUGIN_H

#include <dlfcn.h>
#include <err.h>
#include <unistd.h>

/* Its region "plug-in" gets one call, with a page fault for each page. */
static inline void call_plugin(const char *path, size_t pages)
{
	void *plugin = dlopen(path, RTLD_NOW);
	void (*work)(const char *name, size_t pages) = plugin ? dlsym(plugin, "work") : NULL;

	if (!work)
		errx(1, "%s", dlerror());
	work("warm-up", 1);
	work("plug-in", pages);
	dlclose(plugin);
}

#endif
