/* SPDX-License-Identifier: MIT */
/* Other processes: their names, and their children. These calls leave the last error alone. */
#ifndef HWT_OS_CHILDREN_H
#define HWT_OS_CHILDREN_H

#include <hwtally/util.h>

struct perf_event_mmap_page;

/* The process that a thread belongs to, or 0. */
int hwt_process_of(int tid);

/* How many threads a process has, or 0. */
size_t hwt_thread_count(int pid);

/* The ID that was last given to a thread or process of our PID namespace, or 0 if that is unknown.
 */
int hwt_last_task_id(void);

/* A thread's name as a new string, or NULL. */
char *hwt_name_of(int pid, int tid);

/*
 * Appends the living processes, other than ours, whose name matches a shell's pattern. Linux cuts a
 * name at 15 bytes, so one of that length also goes by the words of its command line.
 */
int hwt_find_processes(const char *pattern, int **pids, size_t *count);

/* These append a process's living children or descendants, other than ourselves. */
void hwt_list_children(int pid, int **pids, size_t *count);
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
