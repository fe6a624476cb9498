/* SPDX-License-Identifier: MIT */
/* A private mount namespace that hides the real machine's devices and description. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model.h"

void skip(const char *what)
{
	err(EXIT_SKIP, "the model cannot run here: %s", what);
}

static void make_parents(char *path)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}
}

/* Writes a line as the file's whole text, making the folders above it. */
void put_file(const char *folder, const char *name, const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	file = fopen(path, "we");
	if (!file) {
		make_parents(path);
		file = fopen(path, "we");
	}
	if (!file)
		skip(path);
	va_start(args, format);
	vfprintf(file, format, args);
	va_end(args);
	fputc('\n', file);
	if (fclose(file) != 0)
		skip(path);
}

static void enter_namespace(void)
{
	uid_t user = geteuid();
	gid_t group = getegid();

	if (unshare(CLONE_NEWNS) < 0) {
		if (unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0)
			skip("a mount namespace");
		put_file("/proc/self", "setgroups", "deny");
		put_file("/proc/self", "uid_map", "0 %u 1", user);
		put_file("/proc/self", "gid_map", "0 %u 1", group);
	}
	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		skip("private mounts");
}

static void bind_mount(const char *from, const char *to)
{
	if (mount(from, to, NULL, MS_BIND | MS_REC, NULL) < 0)
		skip(to);
}

/* Hides a folder under an empty one, apart from the entries in `kept`. */
static void cover(const char *folder, const char *const *kept)
{
	int old = open(folder, O_PATH | O_CLOEXEC);

	if (old < 0 || mount("model", folder, "tmpfs", 0, "mode=755") < 0)
		skip(folder);
	for (; kept && *kept; kept++) {
		char from[PATH_MAX], to[PATH_MAX];
		struct stat status;

		snprintf(from, sizeof(from), "/proc/self/fd/%d/%s", old, *kept);
		snprintf(to, sizeof(to), "%s/%s", folder, *kept);
		if (stat(from, &status) < 0)
			continue;
		if (S_ISDIR(status.st_mode) ? mkdir(to, 0755) : mknod(to, S_IFREG | 0644, 0))
			skip(to);
		bind_mount(from, to);
	}
	close(old);
}

static void link_devices(void)
{
	static const char *const links[][2] = {
		{ "/proc/self/fd", "/dev/fd" },	      { "/proc/self/fd/0", "/dev/stdin" },
		{ "/proc/self/fd/1", "/dev/stdout" }, { "/proc/self/fd/2", "/dev/stderr" },
		{ "pts/ptmx", "/dev/ptmx" },	      { MODEL_FOLDER "/cpu", "/dev/cpu" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		if (symlink(links[i][0], links[i][1]) < 0)
			skip(links[i][1]);
}

/* Puts a file of ours, which starts empty, in the place of one in /proc. */
static void replace_in_proc(const char *name)
{
	char from[PATH_MAX], to[PATH_MAX];

	snprintf(from, sizeof(from), "/run/proc/%s", name);
	snprintf(to, sizeof(to), "/proc/%s", name);
	put_file("/run/proc", name, "%s", "");
	if (access(to, F_OK) == 0)
		bind_mount(from, to);
}

int enter_sandbox(void)
{
	static const char *const devices[] = {
		"null", "zero", "full", "random", "urandom", "tty", "pts", "shm", NULL,
	};
	static const char *const settings[] = {
		"osrelease", "cap_last_cap", "pid_max", "ngroups_max", "random", NULL,
	};
	char options[128];
	int connection;

	/* The kernel wants the connection opened in the user namespace that mounts it. */
	enter_namespace();
	connection = open("/dev/fuse", O_RDWR | O_CLOEXEC);
	if (connection < 0)
		skip("/dev/fuse");
	cover("/dev", devices);
	cover("/run", NULL);
	cover("/sys", NULL);
	cover("/proc/sys/kernel", settings);
	link_devices();
	replace_in_proc("cpuinfo");
	replace_in_proc("cmdline");
	replace_in_proc("modules");

	snprintf(options, sizeof(options),
		 "fd=%d,rootmode=40000,user_id=0,group_id=0,allow_other,default_permissions",
		 connection);
	if (mkdir(MODEL_FOLDER, 0755) < 0 || mount("model", MODEL_FOLDER, "fuse", 0, options) < 0)
		skip("a FUSE mount");
	return connection;
}
