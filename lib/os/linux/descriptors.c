// SPDX-License-Identifier: MIT
/* File descriptors: enough of them, and none in the place of a standard stream. */
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#include <hwtally/util.h>

#include "os/file.h"

/* Descriptors to leave for the rest of the program: gladly, and at the very least. */
#define ROOM_WANTED 64
#define ROOM_NEEDED 4

/* The limit belongs to the process, and so does the memory of what it was. */
static _Atomic rlim_t found_limit, raised_limit;

bool hwt_raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= limit.rlim_max)
		return false;
	if (limit.rlim_cur != raised_limit)
		found_limit = limit.rlim_cur;
	limit.rlim_cur = HWT_MIN(2 * limit.rlim_cur + ROOM_WANTED, limit.rlim_max);
	raised_limit = limit.rlim_cur;
	return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

void hwt_restore_descriptor_limit(void)
{
	struct rlimit limit;

	if (raised_limit && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
	    limit.rlim_cur == raised_limit) {
		limit.rlim_cur = found_limit;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

bool hwt_leaves_room(int fd)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || (rlim_t)fd + ROOM_WANTED < limit.rlim_cur)
		return true;
	return hwt_raise_descriptor_limit() || (rlim_t)fd + ROOM_NEEDED < limit.rlim_cur;
}

static int duplicate(int fd)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	return copy < 0 ? -errno : copy;
}

int hwt_above_streams(int fd)
{
	int copy;

	if (fd < 0 || fd > STDERR_FILENO)
		return fd;
	copy = duplicate(fd);
	close(fd);
	return copy;
}

/* A device that has been opened is kept even where the hard limit leaves little beside it. */
static int with_room(int fd)
{
	if (fd >= 0)
		hwt_leaves_room(fd);
	return fd;
}

int hwt_open_device(const char *path, int access)
{
	int fd;

	do {
		fd = open(path, access | O_CLOEXEC);
		fd = hwt_above_streams(fd < 0 ? -errno : fd);
	} while (fd == -EMFILE && hwt_raise_descriptor_limit());
	return with_room(fd);
}

int hwt_duplicate_device(int fd)
{
	int copy;

	do
		copy = duplicate(fd);
	while (copy == -EMFILE && hwt_raise_descriptor_limit());
	return with_room(copy);
}
