// SPDX-License-Identifier: MIT
/* Finds a command's program, and whether it gains privilege, since that ends the counting. */
#include <fcntl.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "os/command.h"

static bool is_program(const char *path)
{
	struct stat file;

	return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

char *hwt_find_program(const char *name)
{
	/* This uses getenv(), not secure_getenv(), because it must agree with execvp(). */
	const char *folder = getenv("PATH");

	if (strchr(name, '/'))
		return is_program(name) ? strdup(name) : NULL;
	for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
		int length = (int)strcspn(folder, ":");
		char *path = hwt_format("%.*s%s/%s", length, folder, length ? "" : ".", name);

		if (!path || is_program(path))
			return path;
		free(path);
		folder += length;
		if (!*folder)
			return NULL;
	}
}

/* Reads the start of a file as a string, which is empty if the file cannot be read. */
static void read_start(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);

	text[HWT_MAX(length, 0)] = '\0';
	hwt_close_fd(fd);
}

static bool starts_with(const char *path, const char *text)
{
	char start[8];

	read_start(path, start, sizeof(start));
	return strncmp(start, text, strlen(text)) == 0;
}

bool hwt_can_run(const char *name)
{
	char *path hwt_auto_free = hwt_find_program(name), *interpreter;
	char start[256];

	if (!path)
		return false;
	read_start(path, start, sizeof(start));
	if (strncmp(start, "#!", 2) != 0)
		return true;
	interpreter = start + 2 + strspn(start + 2, " \t");
	interpreter[strcspn(interpreter, " \t\n")] = '\0';
	return !*interpreter || is_program(interpreter);
}

static bool has_capabilities(const char *path)
{
	struct vfs_ns_cap_data data = { 0 };

	return getxattr(path, "security.capability", &data, sizeof(data)) > 0 &&
	       (data.data[0].permitted || data.data[1].permitted);
}

bool hwt_is_privileged_program(const char *path)
{
	struct stat file;

	return stat(path, &file) == 0 &&
	       (file.st_mode & (S_ISUID | S_ISGID) || access(path, R_OK) ||
		getxattr(path, "security.capability", NULL, 0) >= 0);
}

static bool privilege_applies(const char *path)
{
	struct statvfs mount;

	return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1 && !starts_with(path, "#!") &&
	       (statvfs(path, &mount) || !(mount.f_flag & ST_NOSUID));
}

/* Says why the kernel will take the counters off this program at exec, or returns NULL. */
static const char *reason_to_detach(const char *path)
{
	const mode_t setgid = S_ISGID | S_IXGRP;
	const char *reason = NULL;
	struct stat file;

	if (stat(path, &file))
		return NULL;
	if (access(path, R_OK))
		return "cannot be read by this user";
	if (file.st_mode & S_ISUID && file.st_uid != geteuid())
		reason = "is setuid";
	else if ((file.st_mode & setgid) == setgid && file.st_gid != getegid())
		reason = "is setgid";
	else if (geteuid() != 0 && has_capabilities(path))
		reason = "has file capabilities";
	return reason && privilege_applies(path) ? reason : NULL;
}

int hwt_check_program(const char *name)
{
	char *path hwt_auto_free = hwt_find_program(name);
	const char *reason = path ? reason_to_detach(path) : NULL;
	int err = 0;

	if (reason && !starts_with("/proc/sys/fs/suid_dumpable", "1"))
		err = hwt_fail(-EPERM, "privileged-exec", HWT_PRIVILEGED_FIX,
			       "%s %s, so the kernel takes the counters off it at exec", path,
			       reason);
	return err;
}

/* The line has the real, effective, saved and file-system ID. */
static bool has_other_id(const char *status, const char *key, unsigned long own)
{
	char *next = strstr(status, key);

	if (!next)
		return false;
	next += strlen(key);
	for (int i = 0; i < 4; i++)
		if (strtoul(next, &next, 10) != own)
			return true;
	return false;
}

bool hwt_has_other_ids(pid_t pid)
{
	char path[32], status[512];

	if (geteuid() == 0)
		return false;
	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	read_start(path, status, sizeof(status));
	return has_other_id(status, "\nUid:", getuid()) || has_other_id(status, "\nGid:", getgid());
}
