// SPDX-License-Identifier: MIT
/* The perf_event system call. */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/file.h"
#include "os/perf.h"

static int call(struct perf_event_attr *attr, int pid, int cpu, int group, unsigned long flags)
{
	int fd = (int)syscall(SYS_perf_event_open, attr, pid, cpu, group,
			      flags | PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int hwt_perf_call(struct perf_event_attr *attr, int pid, int cpu, int group, unsigned long flags)
{
	int fd = call(attr, pid, cpu, group, flags);

	/* Apple's PMUs cannot count guests, and refuse an event that does not leave them out. */
	if (fd == -EOPNOTSUPP && !attr->exclude_guest) {
		struct perf_event_attr host_only = *attr;
		int second;

		host_only.exclude_guest = 1;
		second = call(&host_only, pid, cpu, group, flags);
		if (second != -EINVAL)
			return second;
	}
	return fd;
}

int hwt_perf_open(struct perf_event_attr *attr, int pid, int cpu, int group, unsigned long flags)
{
	int fd;

	do
		fd = hwt_above_streams(hwt_perf_call(attr, pid, cpu, group, flags));
	while (fd == -EMFILE && hwt_raise_descriptor_limit());
	if (fd >= 0 && !hwt_leaves_room(fd)) {
		close(fd);
		return -EMFILE;
	}
	return fd;
}
