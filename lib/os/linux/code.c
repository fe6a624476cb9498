// SPDX-License-Identifier: MIT
/* What /proc tells of the code that a process runs, and the ways to its files. */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "os/code.h"
#include "os/file.h"
#include "os/linux/clock.h"
#include "os/linux/descriptors.h"

/* A runtime may write its perf map a little before it maps the first of the code. */
#define PERF_MAP_SLACK_NS (60ULL * HWT_NS_PER_SECOND)

uint64_t hwt_wall_ns(void)
{
	return hwt_read_clock(CLOCK_REALTIME);
}

bool hwt_maps_a_file(const struct hwt_mapping *mapping)
{
	static const char *const memory[] = { "//", "/dev/", "/anon_hugepage", "/SYSV", "/memfd:" };

	if (!mapping->path || *mapping->path != '/')
		return false;
	if (mapping->build_id_size || strncmp(mapping->path, "/dev/shm/", 9) == 0)
		return true;
	hwt_for_each(start, memory, HWT_ARRAY_SIZE(memory))
		if (strncmp(mapping->path, start, strlen(start)) == 0)
			return false;
	return true;
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static bool parse_mapping(char *line, struct hwt_mapping *mapping)
{
	char *at;

	mapping->start = strtoull(line, &at, 16);
	mapping->end = strtoull(at + 1, &at, 16);
	if (strlen(at) < sizeof(" r-xp ") || at[3] != 'x')
		return false;
	mapping->offset = strtoull(at + strlen(" r-xp "), &at, 16);
	mapping->inode = strtoull(strchrnul(at + 1, ' '), &at, 10);
	at += strspn(at, " ");
	*strchrnul(at, '\n') = '\0';
	mapping->path = *at ? at : NULL;
	return true;
}

int hwt_list_mappings(int pid, int (*take)(const struct hwt_mapping *mapping, void *context),
		      void *context)
{
	struct hwt_mapping mapping = { .pid = pid, .mapped_ns = hwt_wall_ns() };
	char path[32], *line hwt_auto_free = NULL;
	size_t room = 0;
	FILE *maps;
	int err = 0;

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	maps = fopen(path, "re");
	if (!maps)
		return -errno;
	while (!err && getline(&line, &room, maps) > 0)
		if (parse_mapping(line, &mapping))
			err = take(&mapping, context);
	fclose(maps);
	return err;
}

void hwt_read_task_name(int tid, char name[HWT_TASK_NAME_MAX])
{
	char path[32], *text hwt_auto_free = NULL;

	snprintf(path, sizeof(path), "/proc/%d/comm", tid);
	if (hwt_read_file(&text, path) == 0)
		snprintf(name, HWT_TASK_NAME_MAX, "%s", text);
}

int hwt_describe_code(int fd, struct hwt_code_file *file)
{
	struct stat status;

	if (fstat(fd, &status))
		return -errno;
	*file = (struct hwt_code_file){
		.inode = status.st_ino,
		.size = (uint64_t)status.st_size,
		.modified_ns = hwt_timespec_ns(status.st_mtim),
		.changed_ns = hwt_timespec_ns(status.st_nlink ? status.st_ctim : status.st_mtim),
	};
	return 0;
}

/* To open a device or a pipe can do harm, or wait for ever. */
static int open_regular(const char *path, int flags)
{
	struct stat status;
	int fd;

	if (stat(path, &status))
		return -errno;
	if (!S_ISREG(status.st_mode))
		return -EINVAL;
	flags |= O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
	do
		fd = hwt_above_streams(hwt_checked(open(path, flags)));
	while (fd == -EMFILE && hwt_raise_descriptor_limit());
	return fd;
}

static int open_in_root(int pid, const char *path, int flags)
{
	char within[PATH_MAX];

	if (!pid)
		return open_regular(path, flags);
	if (snprintf(within, sizeof(within), "/proc/%d/root%s", pid, path) >= PATH_MAX)
		return -ENAMETOOLONG;
	return open_regular(within, flags);
}

int hwt_open_code(int pid, const char *path)
{
	return open_in_root(pid, path, 0);
}

/* The last two reach a deleted file. Only root may use the first of them. */
int hwt_open_mapped(const struct hwt_mapping *mapping, unsigned int way)
{
	char path[80];

	if (way < 2)
		return hwt_open_code(way ? mapping->pid : 0, mapping->path);
	if (way == 2)
		snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
			 mapping->pid, mapping->start, mapping->end);
	else if (way == 3)
		snprintf(path, sizeof(path), "/proc/%d/exe", mapping->pid);
	else
		return -ERANGE;
	return open_regular(path, 0);
}

/* Finds a process's user, and the number that it has in its own namespace, if it still runs. */
static void identify(int pid, uid_t *user, int *own_pid)
{
	char path[32], *status hwt_auto_free = NULL, *line;

	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	if (hwt_read_file(&status, path))
		return;
	line = strstr(status, "\nUid:");
	if (line)
		*user = (uid_t)strtoul(line + strlen("\nUid:"), NULL, 10);
	line = strstr(status, "\nNSpid:\t");
	if (line) {
		*strchrnul(line + 1, '\n') = '\0';
		*own_pid = (int)strtol(strrchr(line, '\t'), NULL, 10);
	}
}

/* Anyone may write to /tmp, and an earlier process with the same number may have left a file. */
static int open_map_of(int root, int pid, uid_t user, uint64_t mapped_ns)
{
	struct stat status;
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", pid);
	fd = open_in_root(root, path, O_NOFOLLOW);
	if (fd < 0 || (fstat(fd, &status) == 0 && (status.st_uid == user || !status.st_uid) &&
		       hwt_timespec_ns(status.st_mtim) + PERF_MAP_SLACK_NS >= mapped_ns))
		return fd;
	close(fd);
	return -ESTALE;
}

int hwt_open_perf_map(int pid, uint64_t mapped_ns)
{
	uid_t user = geteuid();
	int own_pid = pid, fd;

	identify(pid, &user, &own_pid);
	fd = open_map_of(pid, own_pid, user, mapped_ns);
	return fd >= 0 ? fd : open_map_of(0, pid, user, mapped_ns);
}

int hwt_open_kernel_symbols(void)
{
	return open_regular("/proc/kallsyms", 0);
}

ssize_t hwt_read_code(int fd, void *data, size_t size, uint64_t offset)
{
	return hwt_checked(pread(fd, data, size, (off_t)offset));
}

const void *hwt_own_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives it as a number */
	return (const void *)getauxval(AT_SYSINFO_EHDR);
}
