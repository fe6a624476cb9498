/* SPDX-License-Identifier: MIT */
/*
 * Control groups, in the hierarchy that perf_event uses. A cgroup's name is as in /proc/PID/cgroup,
 * with or without the first slash, or else its folder. These calls set the last error.
 */
#ifndef HWT_OS_CGROUPS_H
#define HWT_OS_CGROUPS_H

#include <hwtally/util.h>

/* Gives a descriptor, which exec closes. */
int hwt_open_cgroup(const char *name);
bool hwt_cgroup_is_removed(int fd);

/* Gives the cgroup's folder, without links, as a new string. */
int hwt_cgroup_folder(const char *name, char **folder);

typedef int hwt_take_cgroup(const char *name, const char *folder, void *context);

/*
 * These call `take` with each cgroup that a shell's pattern matches, and return how many there are.
 * The first matches whole names. The second matches their last part, at any depth, and does not
 * look inside a match.
 */
int hwt_match_cgroups(const char *pattern, hwt_take_cgroup *take, void *context);
int hwt_search_cgroups(const char *pattern, hwt_take_cgroup *take, void *context);

#endif
