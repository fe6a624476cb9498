// SPDX-License-Identifier: MIT
/* Giving up privilege, and keeping the MSR devices that a file capability was meant for. */
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <hwtally/cpuset.h>
#include <hwtally/privilege.h>

#include "os/file.h"
#include "os/linux/descriptors.h"
#include "os/msr.h"
#include "os/process.h"

const enum hwt_msr_route hwt_usual_route = HWT_MSR_ANY;

struct device {
	int cpu;
	int fd;
	int write_error; /* why it is open for reading only, or 0 */
};

/* These are global because privilege applies to the whole process. */
static bool limited;
static struct device *devices;
static size_t device_count;

int hwt_get_capabilities(uint64_t *effective, uint64_t *permitted)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2] = { 0 };

	if (syscall(SYS_capget, &header, data))
		return -errno;
	*effective = data[0].effective | (uint64_t)data[1].effective << 32;
	*permitted = data[0].permitted | (uint64_t)data[1].permitted << 32;
	return 0;
}

static uint64_t permitted(void)
{
	/* If a filter refuses the question, it is safest to assume that we hold them all. */
	uint64_t effective, set = UINT64_MAX;

	hwt_get_capabilities(&effective, &set);
	return set;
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

static int open_device(int cpu, bool write)
{
	char path[32];

	snprintf(path, sizeof(path), HWT_MSR_DEVICE_PATH, cpu);
	return hwt_open_device(path, write ? O_RDWR : O_RDONLY);
}

static void keep_device(int cpu)
{
	struct device device = { cpu, open_device(cpu, true) };

	if (device.fd < 0) {
		device.write_error = device.fd;
		device.fd = open_device(cpu, false);
	}
	if (hwt_append(devices, device_count, device))
		hwt_close_fd(device.fd);
}

/* A failure to open a device is kept too, so that it can be explained when the device is needed. */
static void keep_devices(void)
{
	char **names hwt_auto_free = NULL;
	int count = hwt_list_folder(&names, "/dev/cpu");
	uint64_t cpu;

	for (int i = 0; i < count; i++)
		if (hwt_parse_u64(names[i], 10, &cpu) == 0 && cpu < HWT_MAX_CPUS)
			keep_device((int)cpu);
}

static void close_devices(void)
{
	for (size_t i = 0; i < device_count; i++)
		hwt_close_fd(devices[i].fd);
	free(devices);
	devices = NULL;
	device_count = 0;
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
	/* While devices are kept, the process stays undumpable so that no debugger can use them. */
	if (prctl(PR_SET_DUMPABLE, 0) || setresgid(group, group, group) ||
	    setresuid(user, user, user) || set_capabilities(permitted() & kept) ||
	    prctl(PR_SET_DUMPABLE, device_count == 0))
		return hwt_fail(-errno, "system-error", "run a copy that has no file capability",
				"cannot give up the program's privilege: %m");
	return 0;
}

bool hwt_privilege_limited(void)
{
	return limited;
}

int hwt_open_msr_device(int cpu, bool write)
{
	hwt_for_each_struct(device, devices, device_count) {
		if (device->cpu != cpu)
			continue;
		if (device->write_error && write)
			return device->write_error;
		return device->fd < 0 ? device->fd : hwt_duplicate_device(device->fd);
	}
	return open_device(cpu, write);
}

static int become(const char *name)
{
	/* With this group, the msr backend can still remove its journal at the end. */
	const struct group *journal = getgrnam("hwtally");
	const struct passwd *user = getpwnam(name);

	if (!user)
		return hwt_fail(-EINVAL, "bad-input", "name another with --user",
				"there is no user '%s'", name);
	if (user->pw_uid == 0)
		return 0;
	if (setgroups(journal ? 1 : 0, journal ? &journal->gr_gid : NULL) || setgid(user->pw_gid) ||
	    setuid(user->pw_uid))
		return hwt_fail(-errno, "io-error",
				"allow CAP_SETUID and CAP_SETGID, or stay with --user root",
				"cannot become the user %s: %m", name);
	return 0;
}

int hwt_become_unprivileged(const char *user)
{
	int err = hwt_is_root() ? become(user) : 0;

	if (!err && (set_capabilities(0) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)))
		return hwt_fail(-errno, "io-error", NULL, "cannot give up capabilities: %m");
	return err;
}
