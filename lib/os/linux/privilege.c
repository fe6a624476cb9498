// SPDX-License-Identifier: MIT
/* Giving up a file capability, and keeping the devices that it was meant for. */
#include <dirent.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <hwtally/cpuset.h>
#include <hwtally/util.h>

#include "os/file.h"
#include "os/process.h"

struct device {
	int cpu;
	int fd;
	int write_error; /* why it is open for reading only, or 0 */
};

/* Privilege belongs to the process, and so does this. */
static bool limited;
static struct device *devices;
static size_t device_count;

int hwt_get_capabilities(struct hwt_capabilities *held)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2] = { 0 };

	if (syscall(SYS_capget, &header, data))
		return -errno;
	held->effective = data[0].effective | (uint64_t)data[1].effective << 32;
	held->permitted = data[0].permitted | (uint64_t)data[1].permitted << 32;
	return 0;
}

static uint64_t permitted(void)
{
	/* Where the question is refused, assume the worst. */
	struct hwt_capabilities held = { .permitted = UINT64_MAX };

	hwt_get_capabilities(&held);
	return held.permitted;
}

/* An empty inheritable set empties the ambient one too, so nothing passes through exec. */
static int set_capabilities(uint64_t set)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2] = {
		{ .effective = (uint32_t)set, .permitted = (uint32_t)set },
		{ .effective = (uint32_t)(set >> 32), .permitted = (uint32_t)(set >> 32) },
	};

	return (int)syscall(SYS_capset, &header, data);
}

static int open_device(int cpu, int access)
{
	char path[32];

	snprintf(path, sizeof(path), HWT_MSR_DEVICE_PATH, cpu);
	return hwt_open_device(path, access);
}

static void keep_device(int cpu)
{
	struct device device = { cpu, open_device(cpu, O_RDWR) };

	if (device.fd < 0) {
		device.write_error = device.fd;
		device.fd = open_device(cpu, O_RDONLY);
	}
	if (hwt_append(devices, device_count, device) && device.fd >= 0)
		close(device.fd);
}

/* A refusal is kept too, for whoever wants that device to explain. */
static void keep_devices(void)
{
	DIR *folder = opendir("/dev/cpu");
	const struct dirent *entry;
	uint64_t cpu;

	if (!folder)
		return;
	while ((entry = readdir(folder)))
		if (hwt_parse_u64(entry->d_name, 10, &cpu) == 0 && cpu < HWT_MAX_CPUS)
			keep_device((int)cpu);
	closedir(folder);
}

static void close_devices(void)
{
	for (size_t i = 0; i < device_count; i++)
		if (devices[i].fd >= 0)
			close(devices[i].fd);
	free(devices);
	devices = NULL;
	device_count = 0;
}

static int cannot_drop(void)
{
	return hwt_fail(-errno, "system-error", "run a copy that has no file capability",
			"cannot give up the program's privilege: %m");
}

int hwt_privilege_drop(unsigned int keep)
{
	uint64_t kept = keep & HWT_KEEP_PERFMON ? HWT_BIT(CAP_PERFMON) : 0;
	uid_t user = getuid();
	gid_t group = getgid();

	if (!limited) {
		if (!getauxval(AT_SECURE) || user == 0 || !(permitted() & HWT_BIT(CAP_SYS_RAWIO)))
			return 0;
		limited = true;
		/* The file may permit the capability without making it effective. */
		if (keep & HWT_KEEP_DEVICES && set_capabilities(permitted()) == 0)
			keep_devices();
	}
	if (!(keep & HWT_KEEP_DEVICES))
		close_devices();
	/* Without a capability, only this keeps the user's debugger away from the devices. */
	if (prctl(PR_SET_DUMPABLE, 0) || setresgid(group, group, group) ||
	    setresuid(user, user, user) || set_capabilities(permitted() & kept) ||
	    prctl(PR_SET_DUMPABLE, device_count == 0))
		return cannot_drop();
	return 0;
}

bool hwt_privilege_limited(void)
{
	return limited;
}

int hwt_open_msr_device(int cpu, int access)
{
	for (size_t i = 0; i < device_count; i++) {
		const struct device *device = &devices[i];

		if (device->cpu != cpu)
			continue;
		if (device->write_error && access != O_RDONLY)
			return device->write_error;
		return device->fd < 0 ? device->fd : hwt_duplicate_device(device->fd);
	}
	return open_device(cpu, access);
}
