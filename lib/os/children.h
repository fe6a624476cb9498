/* SPDX-License-Identifier: MIT */
/* The processes that a count may leave out. These calls leave the last error alone. */
#ifndef HWT_OS_CHILDREN_H
#define HWT_OS_CHILDREN_H

#include <hwtally/util.h>

struct perf_event_mmap_page;

/* Appends a process's living descendants, other than ourselves, as hwt_append() does. */
void hwt_list_descendants(int pid, int **pids, size_t *count);

/* The name of a process's control group as a new string, or NULL. */
char *hwt_cgroup_of(int pid);

/* Follows a process and all that it starts from now on. A zeroed one follows nothing. */
struct hwt_process_tree {
	int fd;
	const volatile struct perf_event_mmap_page *page;
};

void hwt_follow_tree(struct hwt_process_tree *tree, int pid);

/* Stops following. Returns whether any of the processes is known to be running still. */
bool hwt_release_tree(struct hwt_process_tree *tree);

#endif
