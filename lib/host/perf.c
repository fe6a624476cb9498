// SPDX-License-Identifier: MIT
/* The perf_event system call, and the descriptors that it needs. */
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <hwtally/util.h>

#include "host/perf.h"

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

static bool leaves_room(int fd)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || (rlim_t)fd + ROOM_WANTED < limit.rlim_cur)
		return true;
	return hwt_raise_descriptor_limit() || (rlim_t)fd + ROOM_NEEDED < limit.rlim_cur;
}

int hwt_above_streams(int fd)
{
	int copy;

	if (fd < 0 || fd > STDERR_FILENO)
		return fd;
	copy = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (copy < 0)
		copy = -errno;
	close(fd);
	return copy;
}

int hwt_perf_open(struct perf_event_attr *attr, int pid, int cpu, int group, unsigned long flags)
{
	int fd;

	do {
		fd = (int)syscall(SYS_perf_event_open, attr, pid, cpu, group,
				  flags | PERF_FLAG_FD_CLOEXEC);
		fd = hwt_above_streams(fd < 0 ? -errno : fd);
	} while (fd == -EMFILE && hwt_raise_descriptor_limit());
	if (fd >= 0 && !leaves_room(fd)) {
		close(fd);
		return -EMFILE;
	}
	return fd;
}
