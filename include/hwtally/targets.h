/* SPDX-License-Identifier: MIT */
/*
 * The processes, threads and cgroups that lists of IDs, names and patterns stand for. This header
 * is not installed, and the shared library does not export its functions.
 */
#ifndef HWTALLY_TARGETS_H
#define HWTALLY_TARGETS_H

#include <stdbool.h>

#include <hwtally.h>

/* These take a struct hwt_options or a struct hwt_measurement_options. */
#define hwt_names_tasks(options) ((options)->pid || (options)->processes || (options)->threads)
#define hwt_names_cgroups(options) ((options)->cgroup || (options)->cgroups || (options)->units)

struct hwt_thread_id {
	int pid;
	int tid;
};

struct hwt_cgroup {
	char *name;   /* as it was given, or as a pattern or a unit has found it */
	char *folder; /* without links, so that two names of one cgroup have the same */
};

struct hwt_targets {
	int *processes;
	size_t process_count;
	struct hwt_thread_id
		*threads; /* those that are counted without the rest of their process */
	size_t thread_count;
	bool children;
	struct hwt_cgroup *cgroups;
	size_t cgroup_count;
	bool several_cgroups; /* there are, or may later be, more than one */
	char *cgroup_list;    /* these two are kept for hwt_targets_update() */
	char *unit_list;
};

/* Fails if any item of a list matches nothing. Clear the targets even then. */
int hwt_targets_resolve(struct hwt_targets *targets, const struct hwt_options *options);

/* Looks for the cgroups again. Now it is no error that an item matches nothing. */
int hwt_targets_update(struct hwt_targets *targets);

/* Gives a new array of the threads that the processes and threads have now, ordered by `tid`. */
int hwt_targets_list_threads(const struct hwt_targets *targets, struct hwt_thread_id **threads,
			     size_t *count);

/* "process 7", "threads 7,9" or "cgroups a,b*"; to be freed. */
char *hwt_targets_describe(const struct hwt_targets *targets);
void hwt_targets_clear(struct hwt_targets *targets);

#endif
