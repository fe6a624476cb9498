// SPDX-License-Identifier: MIT
/* Where the indexes of added catalogs are kept. */
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/catalog.h>

#include "event/catalog/parts.h"

#define SYSTEM_STORE "/var/lib/hwtally/catalogs"
#define SUFFIX ".index"

/* Returns false if the user has no home. */
static bool store_path(char path[static PATH_MAX], bool system)
{
	const char *data = secure_getenv("XDG_DATA_HOME"), *home = secure_getenv("HOME");

	if (system)
		snprintf(path, PATH_MAX, SYSTEM_STORE);
	else if (data && *data == '/')
		snprintf(path, PATH_MAX, "%s/hwtally/catalogs", data);
	else if (home && *home)
		snprintf(path, PATH_MAX, "%s/.local/share/hwtally/catalogs", home);
	else
		return false;
	return true;
}

/* The name is a hash of the folder's path, so that adding a folder again replaces its index. */
static int index_path(char path[static PATH_MAX], const char *folder, bool system)
{
	uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
	size_t length;

	if (!store_path(path, system))
		return hwt_fail(-ENOENT, "bad-input", "set HOME or XDG_DATA_HOME, or use --system",
				"there is no home folder to keep catalogs in");
	for (; *folder; folder++)
		hash = (hash ^ (unsigned char)*folder) * 0x100000001b3;
	length = strlen(path);
	snprintf(path + length, PATH_MAX - length, "/%016llx" SUFFIX, (unsigned long long)hash);
	return 0;
}

struct stored {
	char *path;
	uint64_t added_ns;
};

static int newest_first(const void *left, const void *right)
{
	const struct stored *a = left, *b = right;

	return (a->added_ns < b->added_ns) - (a->added_ns > b->added_ns);
}

static int list_store(const char *store, struct stored **indexes, size_t *count)
{
	char **names hwt_auto_free = NULL;
	int listed = hwt_list_folder(&names, store), err = 0;
	struct hwt_file_info info;

	for (int i = 0; !err && i < listed; i++) {
		char *path = hwt_format("%s/%s", store, names[i]);

		if (!path)
			err = -ENOMEM;
		else if (!hwt_same(strrchr(path, '.'), SUFFIX) || hwt_file_info(path, &info) ||
			 (err = hwt_append(*indexes, *count,
					   (struct stored){ path, info.modified_ns })))
			free(path);
	}
	if (*count)
		qsort(*indexes, *count, sizeof(**indexes), newest_first);
	return err;
}

int hwt_store_each(int (*visit)(const char *path, bool system, void *context), void *context)
{
	char store[PATH_MAX];
	int err = 0;

	for (int system = 0; !err && system <= 1; system++) {
		struct stored *indexes hwt_auto_free = NULL;
		size_t count = 0;

		if (store_path(store, system))
			err = list_store(store, &indexes, &count);
		for (size_t i = 0; i < count; i++) {
			if (!err)
				err = visit(indexes[i].path, system, context);
			free(indexes[i].path);
		}
	}
	return err;
}

struct index {
	char *bytes;
	size_t size;
};

static int write_bytes(FILE *out, void *context)
{
	const struct index *index = context;

	return fwrite(index->bytes, 1, index->size, out) == index->size ? 0 : -errno;
}

static int make_index(struct hwt_catalog *catalog, char *path, bool system)
{
	struct index index = { 0 };
	FILE *out = open_memstream(&index.bytes, &index.size);
	int err;

	if (!out)
		return hwt_no_memory();
	err = hwt_index_write(catalog, out);
	if ((ferror(out) | fclose(out)) && !err)
		err = hwt_no_memory();
	if (!err) {
		hwt_make_parents(path, system);
		err = hwt_replace_file(path, 0644, write_bytes, &index);
		if (err)
			hwt_set_error("write-failed", NULL, "cannot write the index %s: %s", path,
				      strerror(-err));
	}
	free(index.bytes);
	return err;
}

int hwt_catalog_add(struct hwt_machine *machine, const char *folder, bool system,
		    struct hwt_findings *findings)
{
	struct hwt_catalog all = { 0 }, here = { 0 };
	char path[PATH_MAX];
	int err = hwt_map_read(&all, NULL, folder);

	if (!err)
		err = index_path(path, all.folder, system);
	if (!err)
		err = make_index(&all, path, system);
	if (!err &&
	    (hwt_map_read(&here, machine, folder) < 0 || hwt_catalog_check(&here, machine) < 0))
		hwt_findings_add_error(findings, HWT_WARNING);
	hwt_catalog_cache_forget(machine);
	hwt_catalog_clear(&here);
	hwt_catalog_clear(&all);
	return err;
}

/* A folder that is gone has no real path, but its parent may. */
static char *former_path(const char *folder)
{
	char parent[PATH_MAX], name[PATH_MAX], *real, *path;

	if (hwt_real_path(&real, folder) == 0)
		return real;
	snprintf(parent, sizeof(parent), "%s", folder);
	snprintf(name, sizeof(name), "%s", folder);
	hwt_real_path(&real, dirname(parent));
	path = real ? hwt_format("%s/%s", real[1] ? real : "", basename(name)) : NULL;
	free(real);
	return path;
}

int hwt_catalog_remove(const char *folder, bool system)
{
	char *real hwt_auto_free = former_path(folder), path[PATH_MAX];
	int err = index_path(path, real ? real : folder, system);

	if (err || remove(path) == 0)
		return err;
	if (errno != ENOENT)
		return hwt_fail(-errno, "write-failed", NULL, "cannot remove %s: %m", path);
	return hwt_fail(-ENOENT, "bad-input", "`hwtally catalog list` shows the folders",
			"%s is not among %s catalogs", folder, system ? "the system's" : "your");
}

struct walk {
	struct hwt_machine *machine;
	struct hwt_findings *findings;
	int (*visit)(const struct hwt_catalog_info *info, void *context);
	void *context;
};

static int describe(const char *path, bool system, void *context)
{
	const struct walk *walk = context;
	struct hwt_catalog_info info = { .index = path, .system = system };
	struct hwt_catalog catalog = { 0 };
	int err = hwt_index_read(&catalog, walk->machine, path);

	for (size_t i = 0; i < catalog.count; i++)
		for (size_t j = 0; j < catalog.sections[i].length; j++)
			info.events += catalog.sections[i].lines[j] == '\n';
	info.folder = catalog.folder;
	if (err)
		err = hwt_add_error(walk->findings, HWT_ERROR);
	else
		err = walk->visit(&info, walk->context);
	hwt_catalog_clear(&catalog);
	return err;
}

int hwt_catalog_each(struct hwt_machine *machine, struct hwt_findings *findings,
		     int (*visit)(const struct hwt_catalog_info *info, void *context),
		     void *context)
{
	return hwt_store_each(describe, &(struct walk){ machine, findings, visit, context });
}
