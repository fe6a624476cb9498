// SPDX-License-Identifier: MIT
/* Finding control groups by their names, and by patterns. */
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "os/cgroups.h"
#include "os/file.h"
#include "os/linux/descriptors.h"

static int open_group_folder(const char *root, const char *name)
{
	struct statfs system;
	char path[PATH_MAX];
	int fd;

	if (snprintf(path, sizeof(path), "%s%s%s", root, *root ? "/" : "", name) >= PATH_MAX)
		return -ENAMETOOLONG;
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	if (fstatfs(fd, &system) == 0 &&
	    (system.f_type == CGROUP2_SUPER_MAGIC || system.f_type == CGROUP_SUPER_MAGIC))
		return hwt_above_streams(fd);
	close(fd);
	return -ENOENT;
}

/* The perf_event controller is in the unified hierarchy, unless it is mounted by itself. */
static void find_hierarchy(char *root, size_t size)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char line[2 * PATH_MAX];
	struct mntent mount;

	*root = '\0';
	while (mounts && getmntent_r(mounts, &mount, line, sizeof(line)))
		if ((strcmp(mount.mnt_type, "cgroup") == 0 && hasmntopt(&mount, "perf_event")) ||
		    (strcmp(mount.mnt_type, "cgroup2") == 0 && !*root))
			snprintf(root, size, "%s", mount.mnt_dir);
	if (mounts)
		endmntent(mounts);
}

int hwt_open_cgroup(const char *name)
{
	int fd = *name == '/' ? open_group_folder("", name) : -ENOENT;
	char root[PATH_MAX];

	if (fd >= 0)
		return fd;
	find_hierarchy(root, sizeof(root));
	if (!*root)
		return hwt_fail(-ENOENT, "no-cgroup", "mount -t cgroup2 none /sys/fs/cgroup",
				"cgroup '%s' cannot be found: no hierarchy is mounted", name);
	fd = *name ? open_group_folder(root, name) : -ENOENT;
	if (fd < 0)
		return hwt_fail(fd, "no-cgroup", "give its name as in /proc/PID/cgroup",
				"cannot open cgroup '%s' under %s: %s", name, root, strerror(-fd));
	return fd;
}

bool hwt_cgroup_is_removed(int fd)
{
	return faccessat(fd, "cgroup.procs", F_OK, 0) && errno == ENOENT;
}

int hwt_cgroup_folder(const char *name, char **folder)
{
	int fd = hwt_open_cgroup(name), err;
	char link[32];

	if (fd < 0)
		return fd;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	err = hwt_real_path(folder, link) ? hwt_set_string(folder, name) : 0;
	close(fd);
	return err;
}

struct walk {
	char path[PATH_MAX];
	size_t name_start; /* where in the path the cgroups' names begin */
	hwt_take_cgroup *take;
	void *context;
	int found;
};

static int is_cgroup(const struct dirent *entry)
{
	return entry->d_type == DT_DIR && !hwt_word_in(entry->d_name, ". ..");
}

static int take_match(struct walk *walk)
{
	walk->found++;
	return walk->take(walk->path + walk->name_start, walk->path, walk->context);
}

/*
 * Looks below the walk's path for the parts of a pattern, one on each level, or with `anywhere` for
 * its only part. systemd's names have backslashes, so those escape nothing.
 */
static int descend(struct walk *walk, const char *pattern, bool anywhere)
{
	size_t length = strlen(walk->path), room = sizeof(walk->path) - length;
	char *part hwt_auto_free = strndup(pattern, strcspn(pattern, "/"));
	const char *rest = strchrnul(pattern, '/');
	struct dirent **entries hwt_auto_free = NULL;
	int count = scandir(walk->path, &entries, is_cgroup, versionsort);
	int err = part ? 0 : hwt_no_memory();

	rest += strspn(rest, "/");
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (!err && (size_t)snprintf(walk->path + length, room, "/%s", name) < room) {
			if (fnmatch(part, name, FNM_NOESCAPE) == 0)
				err = *rest ? descend(walk, rest, false) : take_match(walk);
			else if (anywhere)
				err = descend(walk, pattern, true);
		}
		free(entries[i]);
	}
	walk->path[length] = '\0';
	return err;
}

/* The names are spelled as the pattern is: as folders, or with or without the first slash. */
static int walk_hierarchy(const char *pattern, bool anywhere, hwt_take_cgroup *take, void *context)
{
	struct walk walk = { .take = take, .context = context };
	size_t root;

	find_hierarchy(walk.path, sizeof(walk.path));
	root = strlen(walk.path);
	if (!root)
		return 0;
	if (strncmp(pattern, walk.path, root) == 0 && pattern[root] == '/')
		pattern += root;
	else
		walk.name_start = root + (*pattern != '/');
	return descend(&walk, pattern + strspn(pattern, "/"), anywhere) ?: walk.found;
}

int hwt_match_cgroups(const char *pattern, hwt_take_cgroup *take, void *context)
{
	return walk_hierarchy(pattern, false, take, context);
}

int hwt_search_cgroups(const char *pattern, hwt_take_cgroup *take, void *context)
{
	return walk_hierarchy(pattern, true, take, context);
}
