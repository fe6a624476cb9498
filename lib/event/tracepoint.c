// SPDX-License-Identifier: MIT
/* Tracepoints. They are found by name or pattern, but not listed: there are thousands. */
#include <fnmatch.h>
#include <string.h>

#include "event/event.h"

#define WILDCARDS "*?["

/* A system that has not mounted tracefs may still have it inside debugfs. */
static const char *const folders[] = { HWT_TRACEPOINTS_DIR, HWT_DEBUGFS_TRACEPOINTS_DIR };

bool hwt_looks_like_tracepoint(const char *name, bool pattern)
{
	return strchr(name, ':') && !strpbrk(name, "./") && !strpbrk(name, WILDCARDS) != pattern;
}

static int read_id(struct hwt_host *host, const char *name, int64_t *id)
{
	int length = (int)strcspn(name, ":"), err = -ENOENT;

	for (size_t i = 0; err && i < HWT_ARRAY_SIZE(folders); i++)
		err = hwt_host_read_number(host, id, "%s/%.*s/%s/id", folders[i], length, name,
					   name + length + 1);
	return err;
}

int hwt_search_tracepoints(struct hwt_search *search)
{
	char terms[32];
	struct hwt_definition definition = {
		.name = search->name,
		.source = "tracepoint",
		.pmu = "tracepoint",
		.terms = terms,
	};
	int64_t id;

	if (!search->name || !hwt_looks_like_tracepoint(search->name, false) ||
	    read_id(hwt_machine_host(search->machine), search->name, &id))
		return 0;
	snprintf(terms, sizeof(terms), "config=%lld", (long long)id);
	return hwt_search_offer(search, &definition);
}

/* Gives the folder, or NULL and in *err why the usual one cannot be read. */
static const char *list_systems(struct hwt_host *host, char **systems, int *err)
{
	*err = hwt_host_list(host, systems, "%s", folders[0]);
	if (!*err)
		return folders[0];
	return hwt_host_list(host, systems, "%s", folders[1]) ? NULL : folders[1];
}

/* Appends the tracepoints of one system that match. Its folder also has files such as "enable". */
static int match_system(struct hwt_host *host, const char *folder, const char *system,
			const char *pattern, char **names)
{
	char *entries hwt_auto_free = NULL, name[HWT_EVENT_NAME_MAX];
	int err = 0;

	hwt_host_list(host, &entries, "%s/%s", folder, system);
	hwt_for_each_line(entry, entries) {
		snprintf(name, sizeof(name), "%s:%s", system, entry);
		if (!err && fnmatch(pattern, name, FNM_CASEFOLD) == 0 &&
		    read_id(host, name, &(int64_t){ 0 }) != -ENOENT &&
		    !hwt_word_in(entry, "enable filter"))
			err = hwt_append_string(names, "%s\n", name);
	}
	return err;
}

static int match(struct hwt_host *host, const char *pattern, char **names)
{
	char *systems hwt_auto_free = NULL, wanted[HWT_EVENT_NAME_MAX];
	int unreadable, err = 0;
	const char *folder = list_systems(host, &systems, &unreadable);

	snprintf(wanted, sizeof(wanted), "%.*s", (int)strcspn(pattern, ":"), pattern);
	hwt_for_each_line(system, systems)
		if (!err && fnmatch(wanted, system, FNM_CASEFOLD) == 0)
			err = match_system(host, folder, system, pattern, names);
	return err;
}

int hwt_match_tracepoints(struct hwt_machine *machine, const char *pattern, char **names)
{
	int err = match(hwt_machine_host(machine), pattern, names);

	return err || *names ? err : hwt_unknown_tracepoint(machine, pattern);
}

static void suggest(struct hwt_host *host, const char *name)
{
	struct hwt_nearest nearest = { .wanted = name };
	char *names hwt_auto_free = NULL, pattern[HWT_EVENT_NAME_MAX];

	snprintf(pattern, sizeof(pattern), "%.*s:*", (int)strcspn(name, ":"), name);
	match(host, pattern, &names);
	hwt_for_each_line(known, names)
		hwt_nearest_offer(&nearest, known);
	hwt_nearest_suggest(&nearest);
}

int hwt_unknown_tracepoint(struct hwt_machine *machine, const char *name)
{
	struct hwt_host *host = hwt_machine_host(machine);
	char *systems hwt_auto_free = NULL;
	int err;
	const char *folder = list_systems(host, &systems, &err);

	if (!folder && (err == -EACCES || err == -EPERM))
		return hwt_fail(-ENOENT, "unknown-event", "run hwtally as root",
				"unknown event '%s': this user may not read the tracepoints in %s",
				name, folders[0]);
	if (!folder)
		return hwt_fail(-ENOENT, "unknown-event",
				"for tracepoints: sudo mount -t tracefs none /sys/kernel/tracing",
				"unknown event '%s': tracefs, which lists the tracepoints, is not "
				"mounted",
				name);
	hwt_set_error("unknown-event", NULL, "unknown event '%s': no tracepoint matches it", name);
	hwt_set_fix("%s has a folder for each", folder);
	suggest(host, name);
	return -ENOENT;
}
