// SPDX-License-Identifier: MIT
/* From lists of IDs, names and patterns to processes, threads and cgroups. */
#include <limits.h>
#include <string.h>

#include <hwtally/targets.h>
#include <hwtally/util.h>

#include "os/cgroups.h"
#include "os/children.h"
#include "os/file.h"
#include "os/perf.h"
#include "os/process.h"

/* A description names this many processes or threads. */
#define NAMED_MAX 8

#define UNIT_TYPES ".service .scope .slice .socket .mount .swap"

/* Calls `take` with each item of a comma-separated list, which may be NULL. */
static int for_each_item(struct hwt_targets *targets, const char *list, const char *what,
			 int (*take)(struct hwt_targets *targets, const char *item))
{
	char *copy hwt_auto_free = NULL, *rest;
	int err = hwt_set_string(&copy, list);

	for (rest = copy; !err && rest;) {
		const char *item = hwt_trim(strsep(&rest, ","));

		if (!*item)
			return hwt_fail(-EINVAL, "bad-input", NULL,
					"the list of %s '%s' has an empty item", what, list);
		err = take(targets, item);
	}
	return err;
}

static int add_process(struct hwt_targets *targets, int pid)
{
	for (size_t i = 0; i < targets->process_count; i++)
		if (targets->processes[i] == pid)
			return 0;
	return hwt_append(targets->processes, targets->process_count, pid) ? hwt_no_memory() : 0;
}

/* Where /proc hides other users' processes, an ID must be taken at its word. */
static int find_process_of(int64_t id, const char *what)
{
	if (id <= 0 || id > INT_MAX || !hwt_process_exists((int)id))
		return hwt_fail(-ESRCH, "no-process", NULL, "there is no %s %lld", what,
				(long long)id);
	return hwt_process_of((int)id) ?: (int)id;
}

static int add_process_by_id(struct hwt_targets *targets, int64_t id)
{
	int pid = find_process_of(id, "process");

	return pid < 0 ? pid : add_process(targets, pid);
}

static int take_process(struct hwt_targets *targets, const char *item)
{
	int *pids hwt_auto_free = NULL, err = 0;
	size_t count = 0;
	uint64_t id;

	if (hwt_parse_u64(item, 10, &id) == 0 && id <= INT64_MAX)
		return add_process_by_id(targets, (int64_t)id);
	if (hwt_find_processes(item, &pids, &count))
		return hwt_no_memory();
	if (!count)
		return hwt_fail(
			-ESRCH, "no-process",
			"give a name as `ps -e` shows it, a pattern such as 'php*', or an ID",
			"no process is named '%s'", item);
	for (size_t i = 0; !err && i < count; i++)
		err = add_process(targets, pids[i]);
	return err;
}

static int take_thread(struct hwt_targets *targets, const char *item)
{
	struct hwt_thread_id thread;
	uint64_t id;

	if (hwt_parse_u64(item, 10, &id) || id > INT64_MAX)
		return hwt_fail(-EINVAL, "bad-input", "`ps -eL` shows the threads' IDs",
				"a thread is chosen by its ID, and '%s' is none", item);
	thread = (struct hwt_thread_id){ find_process_of((int64_t)id, "thread"), (int)id };
	if (thread.pid < 0)
		return thread.pid;
	hwt_for_each_struct(known, targets->threads, targets->thread_count)
		if (known->tid == thread.tid)
			return 0;
	return hwt_append(targets->threads, targets->thread_count, thread) ? hwt_no_memory() : 0;
}

static int add_cgroup(const char *name, const char *folder, void *context)
{
	struct hwt_targets *targets = context;
	struct hwt_cgroup *added;

	hwt_for_each_struct(known, targets->cgroups, targets->cgroup_count)
		if (hwt_same(known->folder, folder))
			return 0;
	if (hwt_append(targets->cgroups, targets->cgroup_count, (struct hwt_cgroup){ 0 }))
		return hwt_no_memory();
	added = &targets->cgroups[targets->cgroup_count - 1];
	return hwt_set_string(&added->name, name) ?: hwt_set_string(&added->folder, folder);
}

static int take_one_cgroup(struct hwt_targets *targets, const char *name)
{
	char *folder hwt_auto_free = NULL;

	return hwt_cgroup_folder(name, &folder) ?: add_cgroup(name, folder, targets);
}

static bool is_pattern(const char *item)
{
	return strpbrk(item, "*?[");
}

/* A name that exists means itself, whatever characters it has. */
static int take_cgroups(struct hwt_targets *targets, const char *item)
{
	int found = take_one_cgroup(targets, item);

	if (found != -ENOENT || !is_pattern(item))
		return found;
	targets->several_cgroups = true;
	found = hwt_match_cgroups(item, add_cgroup, targets);
	if (!found)
		return hwt_fail(-ENOENT, "no-cgroup",
				"give names as in /proc/PID/cgroup; a * stands for no /",
				"no cgroup matches '%s'", item);
	return HWT_MIN(found, 0);
}

static int take_unit(struct hwt_targets *targets, const char *item)
{
	bool has_type = hwt_word_in(strrchr(item, '.') ?: "-", UNIT_TYPES);
	char *unit hwt_auto_free = hwt_format("%s%s", item, has_type ? "" : ".service");
	int found = unit ? hwt_search_cgroups(unit, add_cgroup, targets) : -ENOMEM;

	targets->several_cgroups |= is_pattern(item);
	if (!found)
		return hwt_fail(-ENOENT, "no-cgroup",
				"`systemctl list-units` shows the units; with cgroup v1, use -p",
				"no cgroup belongs to a unit '%s', so it is not running", unit);
	return HWT_MIN(found, 0);
}

static int take_cgroups_if_any(struct hwt_targets *targets, const char *item)
{
	return take_cgroups(targets, item) == -ENOMEM ? -ENOMEM : 0;
}

static int take_unit_if_any(struct hwt_targets *targets, const char *item)
{
	return take_unit(targets, item) == -ENOMEM ? -ENOMEM : 0;
}

static int resolve_cgroups(struct hwt_targets *targets, const struct hwt_options *options)
{
	const char *list = options->cgroups;
	int err;

	if (options->cgroup && (list || options->units))
		return hwt_fail(-EINVAL, "bad-input", "put it in the list",
				"one cgroup cannot be given beside a list of them");
	if (options->cgroup)
		return take_one_cgroup(targets, options->cgroup);
	if (list && !options->units && take_one_cgroup(targets, list) == 0)
		return 0;
	err = hwt_set_string(&targets->cgroup_list, list)		    ?:
		      hwt_set_string(&targets->unit_list, options->units)   ?:
		      for_each_item(targets, list, "cgroups", take_cgroups) ?:
		      for_each_item(targets, options->units, "units", take_unit);
	targets->several_cgroups |= targets->cgroup_count > 1;
	return err;
}

int hwt_targets_resolve(struct hwt_targets *targets, const struct hwt_options *options)
{
	int err;

	*targets = (struct hwt_targets){ .children = options->flags & HWT_CHILDREN };
	err = options->pid ? add_process_by_id(targets, options->pid) : 0;
	if (!err)
		err = for_each_item(targets, options->processes, "processes", take_process);
	if (!err)
		err = for_each_item(targets, options->threads, "threads", take_thread);
	return err ?: resolve_cgroups(targets, options);
}

static void clear_cgroups(struct hwt_targets *targets)
{
	hwt_for_each_struct(cgroup, targets->cgroups, targets->cgroup_count) {
		free(cgroup->name);
		free(cgroup->folder);
	}
	free(targets->cgroups);
	targets->cgroups = NULL;
	targets->cgroup_count = 0;
}

int hwt_targets_update(struct hwt_targets *targets)
{
	if (!targets->cgroup_list && !targets->unit_list)
		return 0;
	clear_cgroups(targets);
	return for_each_item(targets, targets->cgroup_list, "cgroups", take_cgroups_if_any) ?:
		       for_each_item(targets, targets->unit_list, "units", take_unit_if_any);
}

/* A process that has ended has no threads, which is no error. */
static int add_threads(int pid, struct hwt_thread_id **threads, size_t *count)
{
	int *tids hwt_auto_free = NULL;
	size_t listed;
	int err = hwt_perf_list_threads(pid, &tids, &listed);

	for (size_t i = 0; !err && i < listed; i++)
		err = hwt_append(*threads, *count, (struct hwt_thread_id){ pid, tids[i] });
	return err && err != -ENOMEM && !hwt_process_exists(pid) ? 0 : err;
}

static int add_family(const struct hwt_targets *targets, int pid, struct hwt_thread_id **threads,
		      size_t *count)
{
	int *descendants hwt_auto_free = NULL, err = add_threads(pid, threads, count);
	size_t found = 0;

	if (targets->children)
		hwt_list_descendants(pid, &descendants, &found);
	for (size_t i = 0; !err && i < found; i++)
		err = add_threads(descendants[i], threads, count);
	return err;
}

static int by_tid(const void *a, const void *b)
{
	return ((const struct hwt_thread_id *)a)->tid - ((const struct hwt_thread_id *)b)->tid;
}

int hwt_targets_list_threads(const struct hwt_targets *targets, struct hwt_thread_id **threads,
			     size_t *count)
{
	size_t listed = 0;
	int err = 0;

	*threads = NULL;
	*count = 0;
	for (size_t i = 0; !err && i < targets->process_count; i++)
		err = add_family(targets, targets->processes[i], threads, &listed);
	for (size_t i = 0; !err && i < targets->thread_count; i++)
		err = hwt_append(*threads, listed, targets->threads[i]);
	if (err || !listed)
		return err == -ENOMEM ? hwt_no_memory() : err;
	/* A thread may have been named both by itself and with its process, or with an ancestor. */
	qsort(*threads, listed, sizeof(**threads), by_tid);
	for (size_t i = 0; i < listed; i++)
		if (!*count || (*threads)[i].tid != (*threads)[*count - 1].tid)
			(*threads)[(*count)++] = (*threads)[i];
	return 0;
}

static int describe_id(char **text, const char *one, const char *several, size_t index,
		       size_t count, int id)
{
	if (!index)
		return hwt_append_string(text, "%s%s %d", *text ? " and " : "",
					 count > 1 ? several : one, id);
	if (index == NAMED_MAX)
		return hwt_append_string(text, " and %zu more", count - index);
	return index < NAMED_MAX ? hwt_append_string(text, ",%d", id) : 0;
}

static char *describe_cgroups(const struct hwt_targets *targets)
{
	const char *cgroups = targets->cgroup_list, *units = targets->unit_list;

	if (!targets->several_cgroups)
		return hwt_format("cgroup %s", targets->cgroups[0].name);
	if (cgroups && units)
		return hwt_format("cgroups %s and units %s", cgroups, units);
	return hwt_format("%s %s", cgroups ? "cgroups" : "units", cgroups ?: units);
}

char *hwt_targets_describe(const struct hwt_targets *targets)
{
	char *text = NULL;
	int err = 0;

	if (targets->cgroup_count)
		return describe_cgroups(targets);
	for (size_t i = 0; !err && i < targets->process_count; i++)
		err = describe_id(&text, "process", "processes", i, targets->process_count,
				  targets->processes[i]);
	if (!err && targets->children)
		err = hwt_append_string(&text, " with children");
	for (size_t i = 0; !err && i < targets->thread_count; i++)
		err = describe_id(&text, "thread", "threads", i, targets->thread_count,
				  targets->threads[i].tid);
	if (!err)
		return text;
	free(text);
	return NULL;
}

void hwt_targets_clear(struct hwt_targets *targets)
{
	clear_cgroups(targets);
	free(targets->processes);
	free(targets->threads);
	free(targets->cgroup_list);
	free(targets->unit_list);
	*targets = (struct hwt_targets){ 0 };
}
