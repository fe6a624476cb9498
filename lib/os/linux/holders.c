// SPDX-License-Identifier: MIT
/* Looking through /proc and the boot log for users of the counters. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <unistd.h>

#include "os/file.h"
#include "os/process.h"

#define PERF_LINK "anon_inode:[perf_event]"

/* The search stops here, since a busy server has millions and the answer is only a hint. */
#define MAX_DESCRIPTORS 20000

#define LOG_READ_ALL 3
#define LOG_SIZE 10

/* Returns the number of perf descriptors, or a negative errno. */
static int count_descriptors(const char *pid, long *budget)
{
	char path[300], link[sizeof(PERF_LINK)];
	const struct dirent *entry;
	int count = 0;
	DIR *folder;

	snprintf(path, sizeof(path), "/proc/%s/fd", pid);
	folder = opendir(path);
	if (!folder)
		return -errno;
	while ((entry = readdir(folder)) && --*budget > 0)
		if (readlinkat(dirfd(folder), entry->d_name, link, sizeof(link)) ==
			    sizeof(link) - 1 &&
		    memcmp(link, PERF_LINK, sizeof(link) - 1) == 0)
			count++;
	closedir(folder);
	return count;
}

static int add_user(char **lines, const char *pid, int descriptors)
{
	char path[300], *name hwt_auto_free = NULL;
	int err;

	snprintf(path, sizeof(path), "/proc/%s/comm", pid);
	err = hwt_read_file(&name, path);
	return hwt_append_string(lines, "%s\t%d\t%s\n", pid, descriptors,
				 err ? "" : hwt_replace_controls(name, ""));
}

int hwt_find_perf_users(char **lines, const void *unused)
{
	DIR *processes = opendir("/proc");
	long budget = MAX_DESCRIPTORS;
	const struct dirent *entry;
	bool complete = true;
	int err = 0;

	if (!processes)
		return -errno;
	while (!err && budget > 0 && (entry = readdir(processes))) {
		uint64_t pid;
		int count;

		if (hwt_parse_u64(entry->d_name, 10, &pid) || pid == (uint64_t)getpid())
			continue;
		count = count_descriptors(entry->d_name, &budget);
		if (count > 0)
			err = add_user(lines, entry->d_name, count);
		else if (count < 0 && count != -ENOENT)
			complete = false;
	}
	closedir(processes);
	return err || (complete && budget > 0) ? err : hwt_append_string(lines, "incomplete");
}

int hwt_find_firmware_line(char **line, const void *unused)
{
	int size = klogctl(LOG_SIZE, NULL, 0);
	char *log hwt_auto_free = size > 0 ? malloc((size_t)size + 1) : NULL;
	const char *found;

	if (!log)
		return size ? -errno : 0;
	size = klogctl(LOG_READ_ALL, log, size);
	log[HWT_MAX(size, 0)] = '\0';
	found = strstr(log, "the BIOS has corrupted hw-PMU resources");
	if (found)
		*line = strndup(found, strcspn(found, "\n"));
	return size < 0 ? -errno : 0;
}
