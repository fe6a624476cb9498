// SPDX-License-Identifier: MIT
/* Finding the simulator, and its command line. */
#include <inttypes.h>
#include <string.h>

#include <hwtally/util.h>

#include "count/estimate/parts.h"
#include "count/set.h"
#include "os/file.h"

#define BELOW_PREFIX "/libexec/hwtally/" HWT_SIM_PROGRAM

/* Takes over `path`. */
static char *if_program(char *path)
{
	char *found = path ? hwt_find_program(path) : NULL;

	free(path);
	return found;
}

/* In a build folder it lies beside the file. An installed file is in PREFIX/bin or PREFIX/lib. */
static char *find_near(int (*find_file)(char **path))
{
	char *folder hwt_auto_free = NULL, *found, *last;

	if (find_file(&folder) || !(last = strrchr(folder, '/')))
		return NULL;
	*last = '\0';
	found = if_program(hwt_format("%s/" HWT_SIM_PROGRAM, folder));
	/* Debian's libraries are one folder further down, which is named after the architecture. */
	last = strrchr(folder, '/');
	if (last && strstr(last, "-linux-"))
		*last = '\0';
	last = strrchr(folder, '/');
	if (found || !last || !hwt_word_in(last + 1, "bin lib lib64"))
		return found;
	return if_program(hwt_format("%.*s" BELOW_PREFIX, (int)(last - folder), folder));
}

/* The nearest comes first, as it is the likeliest to be of this version. */
static char *find_simulator(void)
{
	return find_near(hwt_own_library)				    ?:
		       find_near(hwt_own_program)			    ?:
		       hwt_find_program(HWT_SIM_FOLDER "/" HWT_SIM_PROGRAM) ?:
		       hwt_find_program(HWT_SIM_PROGRAM);
}

/* Takes over `argument`, which may be NULL for lack of memory. */
static int add(struct hwt_launch *launch, char *argument)
{
	return hwt_append_owned(launch->argv, launch->argc, argument);
}

static int add_model(struct hwt_launch *launch, const struct hwt_cache_model *model,
		     unsigned int costs)
{
	static const char *const options[HWT_LEVELS] = {
		"l1i", "l1d", "l2", "llc", "itlb", "dtlb"
	};
	char *caches hwt_auto_free = NULL;
	int err = add(launch, hwt_format("--costs=%u", costs)) ?:
			  hwt_model_spell(&caches, model, hwt_levels_behind(costs));

	for (enum hwt_level level = 0; !err && level < HWT_LEVELS; level++) {
		const struct hwt_geometry *geometry = &model->levels[level];

		if (geometry->size)
			err = add(launch, hwt_format("--%s=%" PRIu64 ",%" PRIu64 ",%" PRIu64,
						     options[level], geometry->size, geometry->ways,
						     geometry->line));
	}
	return err || !caches ? err : add(launch, hwt_format("--caches=%s", caches));
}

static bool keeps_path(char *const *environment)
{
	const char *path = getenv("PATH");

	while (*environment && strncmp(*environment, "PATH=", strlen("PATH=")) != 0)
		environment++;
	return hwt_same(path, *environment ? *environment + strlen("PATH=") : NULL);
}

/* The simulator searches the command's PATH, but the program meant is the one on the caller's. */
static int add_command(struct hwt_launch *launch, const struct hwt_set *set)
{
	char *const *environment = hwt_counters_of(set)->setup.environment;
	char *const *word = set->options.command;
	char *path hwt_auto_free = hwt_find_program(*word);
	bool found_alike = getenv("PATH") && (!environment || keeps_path(environment));
	int err;

	if (path && hwt_is_privileged_program(path))
		return hwt_fail(-EPERM, "privileged-exec", "run a plain copy of the program",
				"the simulator cannot run %s, which is privileged or unreadable",
				path);
	err = add(launch, strdup("--")) ?: add(launch, strdup(found_alike || !path ? *word : path));
	while (!err && *++word)
		err = add(launch, strdup(*word));
	return err ?: hwt_append(launch->argv, launch->argc, (char *)NULL);
}

int hwt_launch_prepare(struct hwt_launch *launch, const struct hwt_set *set,
		       const struct hwt_cache_model *model, unsigned int costs)
{
	const char *profile = hwt_counters_of(set)->setup.estimate.profile;
	char *simulator;
	int err;

	if (hwt_is_simulated())
		return hwt_fail(-EINVAL, "wrong-backend", "leave out one of the two --estimate",
				"the simulator cannot run inside itself");
	simulator = find_simulator();
	if (!simulator)
		return hwt_fail(-ENOENT, "valgrind-missing",
				"install the package hwtally-sim; or, in a clone, install the "
				"package valgrind and build hwtally again",
				"estimates need the program " HWT_SIM_PROGRAM
				", which is not in " HWT_SIM_FOLDER " or on the PATH");
	err = add(launch, simulator) ?: hwt_make_temporary_folder(&launch->folder);
	if (!err)
		err = add(launch, hwt_format("--folder=%s", launch->folder));
	if (!err && profile)
		err = add(launch, hwt_format("--profile=%s", profile));
	return err ?: add_model(launch, model, costs) ?: add_command(launch, set);
}

void hwt_launch_clear(struct hwt_launch *launch)
{
	if (launch->folder)
		hwt_remove_folder(launch->folder);
	for (size_t i = 0; i < launch->argc; i++)
		free(launch->argv[i]);
	free(launch->argv);
	free(launch->folder);
}
