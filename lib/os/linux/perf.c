// SPDX-License-Identifier: MIT
/* perf_event: the system call, its descriptors, and the threads that it counts. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/file.h"
#include "os/linux/descriptors.h"
#include "os/perf.h"

static int call(struct perf_event_attr *attr, int pid, int cpu, int group, unsigned long flags)
{
	flags |= PERF_FLAG_FD_CLOEXEC;
	return (int)hwt_checked(syscall(SYS_perf_event_open, attr, pid, cpu, group, flags));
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

/*
 * The kernel refuses unknown flags before it checks anything else, even Debian's level 3 of
 * perf_event_paranoid. So any other answer comes from a sandbox.
 */
int hwt_perf_reachable(const void *unused)
{
	int err = call(NULL, 0, -1, -1, ~0UL);

	return err == -EINVAL || err == -EFAULT ? 0 : err;
}

uint64_t hwt_perf_id(int fd)
{
	uint64_t id = 0;

	return ioctl(fd, PERF_EVENT_IOC_ID, &id) ? 0 : id;
}

int hwt_perf_enable(int fd, bool on)
{
	return hwt_checked(ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0));
}

int hwt_perf_enable_once(int fd)
{
	return hwt_checked(ioctl(fd, PERF_EVENT_IOC_REFRESH, 1));
}

int hwt_perf_read_fd(int fd, void *data, size_t size)
{
	return (int)hwt_checked(read(fd, data, size));
}

int hwt_perf_list_threads(pid_t pid, int **threads, size_t *count)
{
	char path[32], **names hwt_auto_free = NULL;
	int listed, err = 0;

	*threads = NULL;
	*count = 0;
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	listed = hwt_list_folder(&names, path);
	if (listed < 0)
		return hwt_fail(listed, "no-process", NULL,
				"cannot list the threads of process %d in %s: %s", pid, path,
				strerror(-listed));
	for (int i = 0; !err && i < listed; i++)
		err = hwt_append(*threads, *count, (int)strtol(names[i], NULL, 10));
	return err;
}
