// SPDX-License-Identifier: MIT
/* Other processes: their names, and their children. */
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/children.h"
#include "os/file.h"
#include "os/perf.h"
#include "os/process.h"

#define COMM_LENGTH 15

/* Past this many threads, it may be quicker to ask every process for its parent. */
#define MANY_THREADS 100

/* Gives the file's text, to be freed, or NULL. */
static char *read_proc(int pid, const char *name)
{
	char path[80], *text;

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	if (hwt_read_file(&text, path) == 0)
		return text;
	free(text);
	return NULL;
}

static bool is_alive(int pid)
{
	char *text hwt_auto_free = read_proc(pid, "stat");
	const char *name_end = text ? strrchr(text, ')') : NULL;

	return name_end && strncmp(name_end, ") Z", 3) != 0;
}

int hwt_process_of(int tid)
{
	char *text hwt_auto_free = read_proc(tid, "status");
	const char *line = text ? strstr(text, "\nTgid:") : NULL;

	return line ? (int)strtol(line + strlen("\nTgid:"), NULL, 10) : 0;
}

/* The folder has a link for each thread, and the two that every folder has. */
size_t hwt_thread_count(int pid)
{
	struct stat folder;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return stat(path, &folder) == 0 && folder.st_nlink > 2 ? folder.st_nlink - 2 : 0;
}

int hwt_last_task_id(void)
{
	char *text hwt_auto_free = NULL;

	if (hwt_read_file(&text, "/proc/sys/kernel/ns_last_pid"))
		return 0;
	return (int)strtol(text, NULL, 10);
}

/* Listing the threads has brought this path into the kernel's cache. */
char *hwt_name_of(int pid, int tid)
{
	char path[64], name[80];
	ssize_t size;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/comm", pid, tid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	size = fd < 0 ? 0 : read(fd, name, sizeof(name));
	hwt_close_fd(fd);
	return size > 0 ? strndup(name, (size_t)size - 1) : NULL;
}

/* A script's name is in the second word, after that of its interpreter. */
static bool has_long_name(int pid, const char *comm, const char *pattern)
{
	char path[32], words[1024] = "", *word = words;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/cmdline", pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || read(fd, words, sizeof(words) - 2) < 0)
		*words = '\0';
	hwt_close_fd(fd);
	for (int i = 0; i < 2 && *word; i++, word += strlen(word) + 1)
		if (strncmp(basename(word), comm, COMM_LENGTH) == 0 &&
		    fnmatch(pattern, basename(word), 0) == 0)
			return true;
	return false;
}

static bool has_name(int pid, const char *pattern)
{
	char *comm hwt_auto_free = read_proc(pid, "comm");

	return comm && (strcmp(pattern, comm) == 0 || fnmatch(pattern, comm, 0) == 0 ||
			(strlen(comm) == COMM_LENGTH && has_long_name(pid, comm, pattern)));
}

int hwt_find_processes(const char *pattern, int **pids, size_t *count)
{
	char **names hwt_auto_free = NULL;
	int listed = hwt_list_folder(&names, "/proc"), err = 0;

	for (int i = 0; !err && i < listed; i++) {
		int pid = (int)strtol(names[i], NULL, 10);

		if (pid > 0 && pid != getpid() && has_name(pid, pattern) && is_alive(pid))
			err = hwt_append(*pids, *count, pid);
	}
	return err;
}

static bool is_living_child(int pid, int parent)
{
	char *text hwt_auto_free = read_proc(pid, "stat");
	const char *name_end = text ? strrchr(text, ')') : NULL;

	return name_end && strlen(name_end) > strlen(") Z ") && name_end[2] != 'Z' &&
	       strtol(name_end + strlen(") Z "), NULL, 10) == parent;
}

/* Returns false, and lists nothing, if there are more processes than `limit`. */
static bool list_by_parent(int parent, int limit, int **pids, size_t *count)
{
	char **names hwt_auto_free = NULL;
	int listed = hwt_list_folder(&names, "/proc");

	if (listed < 0 || listed > limit)
		return false;
	for (int i = 0; i < listed; i++) {
		int pid = (int)strtol(names[i], NULL, 10);

		if (pid > 0 && pid != getpid() && pid != parent && is_living_child(pid, parent) &&
		    hwt_append(*pids, *count, pid))
			break;
	}
	return true;
}

/* Each thread has its own list of children. */
void hwt_list_children(int pid, int **pids, size_t *count)
{
	int thread_count = (int)hwt_thread_count(pid);
	char name[48], **threads;

	if (thread_count > MANY_THREADS && list_by_parent(pid, thread_count, pids, count))
		return;
	snprintf(name, sizeof(name), "/proc/%d/task", pid);
	thread_count = hwt_list_folder(&threads, name);
	for (int i = 0; i < thread_count; i++) {
		char *text, *next;
		int child;

		snprintf(name, sizeof(name), "task/%s/children", threads[i]);
		next = text = read_proc(pid, name);
		while (next && (child = (int)strtol(next, &next, 10)) > 0)
			if (child != getpid() && is_alive(child) &&
			    hwt_append(*pids, *count, child))
				break;
		free(text);
	}
	free(threads);
}

void hwt_list_descendants(int pid, int **pids, size_t *count)
{
	hwt_list_children(pid, pids, count);
	for (size_t i = 0; i < *count; i++)
		hwt_list_children((*pids)[i], pids, count);
}

/* Where there is a perf_event hierarchy of version 1, that is the one that counts. */
char *hwt_cgroup_of(int pid)
{
	char *text hwt_auto_free = read_proc(pid, "cgroup");
	const char *line = text ? strstr(text, "perf_event:/") ?: strstr(text, "0::/") : NULL;

	if (!line)
		return NULL;
	line = strchr(line, '/');
	return strndup(line, strcspn(line, "\n"));
}

/*
 * An inherited event hangs up once every task that has it has ended, and the tasks cannot tell that
 * it is there. The kernel reports that only for a mapped event, and maps an inherited one only if
 * it is bound to a CPU. This one is never enabled, so any CPU will do.
 */
void hwt_follow_tree(struct hwt_process_tree *tree, int pid)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.inherit = 1,
		.exclude_kernel = 1,
	};

	tree->fd = hwt_perf_open(&attr, pid, hwt_current_cpu(), -1, 0);
	if (tree->fd < 0 || hwt_perf_map(tree->fd, &tree->page)) {
		hwt_close_fd(tree->fd);
		tree->page = NULL;
	}
}

bool hwt_release_tree(struct hwt_process_tree *tree)
{
	bool running;

	if (!tree->page)
		return false;
	running = poll(&(struct pollfd){ .fd = tree->fd }, 1, 0) == 0;
	hwt_unmap(tree->page, hwt_page_size());
	close(tree->fd);
	tree->page = NULL;
	return running;
}
