// SPDX-License-Identifier: MIT
/*
 * Valgrind's command line.
 *
 * The tool is Callgrind. Cachegrind has the same model and is faster, but a child that it forks
 * starts with its parent's costs, and so counts them again.
 */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "os/command.h"
#include "count/estimate/valgrind.h"
#include "os/file.h"

#define USUAL_WAYS 16
#define USUAL_LINE 64

/* Takes `argument`, which may be NULL for lack of memory. */
static int add(struct hwt_valgrind *valgrind, char *argument)
{
	return hwt_append_owned(valgrind->argv, valgrind->argc, argument);
}

static int add_all(struct hwt_valgrind *valgrind, const char *const *arguments)
{
	int err = 0;

	while (*arguments && !err)
		err = add(valgrind, strdup(*arguments++));
	return err;
}

struct hwt_cache hwt_valgrind_geometry(struct hwt_cache cache)
{
	uint64_t sets, way;

	cache.line = cache.line ? cache.line : USUAL_LINE;
	sets = cache.size / cache.line / (cache.ways ? cache.ways : USUAL_WAYS);
	way = (uint64_t)cache.line << (63 - __builtin_clzll(sets | 1));
	cache.ways = (unsigned int)((cache.size + way - 1) / way);
	cache.size = cache.ways * way;
	return cache;
}

static int add_cache(struct hwt_valgrind *valgrind, const char *name, const struct hwt_cache *cache)
{
	struct hwt_cache model;

	if (!cache)
		return 0;
	model = hwt_valgrind_geometry(*cache);
	return add(valgrind, hwt_format("--%s=%llu,%u,%u", name, (unsigned long long)model.size,
					model.ways, model.line));
}

/* Valgrind's own detection misreads newer processors by a factor of ten or more. */
static int add_caches(struct hwt_valgrind *valgrind, struct hwt_machine *machine,
		      struct hwt_findings *findings)
{
	const struct hwt_cache *cache, *code = NULL, *data = NULL, *last = NULL;
	const struct hwt_finding *finding;

	for (size_t i = 0; (cache = hwt_machine_cache(machine, i)); i++) {
		if (!cache->size)
			continue;
		if (cache->level == 1 && hwt_same(cache->type, "instruction"))
			code = cache;
		else if (cache->level == 1)
			data = cache;
		else if (!last || cache->level > last->level)
			last = cache;
	}
	if (last)
		finding =
			hwt_findings_add(findings, HWT_NOTE, "simulated", NULL,
					 "the model has a first-level cache and a last one of %llu "
					 "KiB for each process, with no L2 between them and no "
					 "prefetcher",
					 (unsigned long long)last->size / 1024);
	else
		finding =
			hwt_findings_add(findings, HWT_WARNING, "simulated", NULL,
					 "the kernel does not give this machine's cache sizes, so "
					 "the model uses Valgrind's guess; it has no L2 and no "
					 "prefetcher");
	if (!finding || add(valgrind, strdup("--cache-sim=yes")) ||
	    add_cache(valgrind, "I1", code) || add_cache(valgrind, "D1", data) ||
	    add_cache(valgrind, "LL", last))
		return hwt_no_memory();
	return 0;
}

static int add_branches(struct hwt_valgrind *valgrind, struct hwt_findings *findings)
{
	if (!hwt_findings_add(findings, HWT_NOTE, "simulated", NULL,
			      "the model's branches are the conditional and indirect ones, without "
			      "returns, and its predictor is far simpler than a real one"))
		return hwt_no_memory();
	return add(valgrind, strdup("--branch-sim=yes"));
}

/* Valgrind puts each process's ID for %p, so a percent sign in the folder's name is doubled. */
static int add_file(struct hwt_valgrind *valgrind, const char *option, const char *name)
{
	char *folder hwt_auto_free = NULL;
	int err = 0;

	for (const char *c = valgrind->folder; *c && !err; c++)
		err = hwt_append_string(&folder, *c == '%' ? "%%%c" : "%c", *c);
	return err ?: add(valgrind, hwt_format("%s=%s/%s.%%p", option, folder, name));
}

/* Valgrind would say this itself, on the user's standard error. */
static int check_program(const char *name)
{
	char *path hwt_auto_free = hwt_find_program(name);
	int err = 0;

	if (path && hwt_is_privileged_program(path))
		err = hwt_fail(-EPERM, "privileged-exec", "run a plain copy of the program",
			       "Valgrind cannot run %s, which is privileged or unreadable", path);
	return err;
}

/*
 * Whether Valgrind can load a program.
 *
 * It complains of that before it opens its log, so on the command's standard error, which may carry
 * JSON. It refuses an unknown option only after loading, so with one it goes that far and no
 * further.
 */
#define UNKNOWN_OPTION "--hwtally-load-only"

static int check_loading(char *valgrind, char *program)
{
	char *argv[] = { valgrind,
			 "--tool=callgrind",
			 "--command-line-only=yes",
			 UNKNOWN_OPTION,
			 "--",
			 program,
			 NULL };
	char said[4096] = "";
	int err = hwt_run_for_errors(argv, said, sizeof(said) - 1);

	if (err)
		return hwt_fail(err, "valgrind-failed", NULL, "cannot run %s: %s", valgrind,
				strerror(-err));
	if (strstr(said, UNKNOWN_OPTION))
		return 0;
	said[strcspn(said, "\n")] = '\0';
	return hwt_fail(-ENOEXEC, "valgrind-failed",
			"check that the program is built for this machine, and runs by itself",
			"Valgrind cannot load '%s': %s", program,
			*said ? said : "it does not say why");
}

int hwt_valgrind_prepare(struct hwt_valgrind *valgrind, struct hwt_machine *machine,
			 char *const *command, unsigned int costs, struct hwt_findings *findings)
{
	static const char *const options[] = {
		"--tool=callgrind",	"--command-line-only=yes",
		"--trace-children=yes", "--vgdb=no",
		"--dump-before=fork",	"--run-libc-freeres=no",
		"--separate-recs=1",	NULL,
	};
	char *program = hwt_find_program("valgrind");
	int err;

	if (!program)
		return hwt_fail(-ENOENT, "valgrind-missing", "install the package valgrind",
				"estimates need Valgrind, which is not on the PATH");
	err = add(valgrind, program);
	if (!err)
		err = check_program(command[0]);
	if (!err)
		err = hwt_make_temporary_folder(&valgrind->folder);
	if (!err)
		err = check_loading(program, command[0]);
	if (err)
		return err;
	return hwt_add_finding(findings, HWT_NOTE, "simulated", NULL,
			       "Valgrind simulated user mode, from each process's last exec; these "
			       "are estimates") ||
	       add_all(valgrind, options) || add_file(valgrind, "--log-file", "log") ||
	       add_file(valgrind, "--callgrind-out-file", "out") ||
	       (costs & HWT_CACHE_COSTS && add_caches(valgrind, machine, findings)) ||
	       (costs & HWT_BRANCH_COSTS && add_branches(valgrind, findings)) ||
	       add(valgrind, strdup("--")) || add_all(valgrind, (const char *const *)command) ||
	       hwt_append(valgrind->argv, valgrind->argc, (char *)NULL);
}

void hwt_valgrind_clear(struct hwt_valgrind *valgrind)
{
	if (valgrind->folder)
		hwt_remove_folder(valgrind->folder);
	for (size_t i = 0; i < valgrind->argc; i++)
		free(valgrind->argv[i]);
	free(valgrind->argv);
	free(valgrind->folder);
}
