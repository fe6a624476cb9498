// SPDX-License-Identifier: MIT
/* Files and folders. */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.h"
#include "os/linux/descriptors.h"

/* No file that we read in /sys or /proc is this large, but a masked one may be endless. */
#define SMALL_FILE_MAX (1 << 20)

/* The name includes the time, because containers that share a folder may share a process ID. */
static char *draft_beside(const char *path)
{
	const char *slash = strrchr(path, '/');
	int folder = slash ? (int)(slash + 1 - path) : 0;

	return hwt_format("%.*s.hwtally-%d-%" PRIx64, folder, path, getpid(), hwt_now_ns());
}

/* Only root can give a file away, so this may fail. */
static bool keep_owner(FILE *draft, const char *path)
{
	struct stat old;

	return lstat(path, &old) == 0 && (fchown(fileno(draft), old.st_uid, old.st_gid) == 0 ||
					  fchown(fileno(draft), (uid_t)-1, old.st_gid) == 0);
}

int hwt_replace_file(const char *path, mode_t mode, int (*fill)(FILE *out, void *context),
		     void *context)
{
	char *draft hwt_auto_free = draft_beside(path);
	FILE *out = draft ? fopen(draft, "wxe") : NULL;
	int err;

	if (!out)
		return draft ? -errno : -ENOMEM;
	keep_owner(out, path);
	err = mode && fchmod(fileno(out), mode) ? -errno : fill(out, context);
	if (!err && (fflush(out) || fsync(fileno(out)) || rename(draft, path)))
		err = -errno;
	if (err)
		unlink(draft);
	fclose(out);
	return err;
}

static uint64_t identity_of(const struct stat *file)
{
	return (uint64_t)file->st_dev << 40 ^ file->st_ino;
}

/* A link such as /dev/stdout can lead to a file that holds the program's own output. */
static int stream_behind(const char *link)
{
	struct stat file;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (stat(link, &file) == 0 && identity_of(&file) == hwt_file_identity(fd))
			return fd;
	return -1;
}

bool hwt_names_descriptor(const char *path)
{
	return strstr(path, "/dev/fd/") == path || strstr(path, "/proc/") == path;
}

int hwt_save_file(const char *path, int (*fill)(FILE *out, void *context), void *context)
{
	char real[PATH_MAX];
	struct stat old;
	int stream, err;
	FILE *out;

	if (lstat(path, &old))
		return hwt_replace_file(path, 0, fill, context);
	stream = S_ISLNK(old.st_mode) ? stream_behind(path) : -1;
	if (stream < 0 && !hwt_names_descriptor(path) && stat(path, &old) == 0 &&
	    S_ISREG(old.st_mode) && realpath(path, real))
		return hwt_checked(access(real, W_OK)) ?:
			       hwt_replace_file(real, old.st_mode & ACCESSPERMS, fill, context);
	out = stream < 0 ? fopen(path, "we") : fdopen(hwt_duplicate_device(stream), "w");
	if (!out)
		return -errno;
	err = fill(out, context);
	return fclose(out) && !err ? -errno : err;
}

int hwt_read_file(char **text, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), err;
	size_t length = 0;

	*text = NULL;
	if (fd < 0)
		return -errno;
	err = hwt_read_all(fd, 0, SMALL_FILE_MAX, text, &length);
	close(fd);
	if (!err && length && (*text)[length - 1] == '\n')
		(*text)[length - 1] = '\0';
	return err;
}

int hwt_write_file(const char *path, const char *text)
{
	int fd = hwt_checked(open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK));
	int written = fd < 0 || !text ? fd : hwt_checked(dprintf(fd, "%s", text));

	hwt_close_fd(fd);
	return HWT_MIN(written, 0);
}

uint64_t hwt_file_stamp(const char *path)
{
	struct stat file;

	if (lstat(path, &file) || !S_ISREG(file.st_mode))
		return 0;
	return file.st_ino + (uint64_t)file.st_mtim.tv_sec * HWT_NS_PER_SECOND +
	       (uint64_t)file.st_mtim.tv_nsec;
}

uint64_t hwt_file_identity(int fd)
{
	struct stat file;

	return fstat(fd, &file) ? 0 : identity_of(&file);
}

void hwt_close_same(int fd, uint64_t identity)
{
	if (fd >= 0 && hwt_file_identity(fd) == identity)
		close(fd);
}

void hwt_without_write_signals(void (*function)(void))
{
	sigset_t both, saved, earlier;

	sigemptyset(&both);
	sigaddset(&both, SIGPIPE);
	sigaddset(&both, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &both, &saved);
	sigpending(&earlier);
	function();
	if (sigismember(&earlier, SIGPIPE))
		sigdelset(&both, SIGPIPE);
	if (sigismember(&earlier, SIGXFSZ))
		sigdelset(&both, SIGXFSZ);
	while (sigtimedwait(&both, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

int hwt_file_info(const char *path, struct hwt_file_info *info)
{
	struct stat file;

	if (stat(path, &file))
		return -errno;
	if (info)
		*info = (struct hwt_file_info){
			.folder = S_ISDIR(file.st_mode),
			.executable = file.st_mode & 0111,
			.device = file.st_dev,
			.inode = file.st_ino,
			.modified_ns = (uint64_t)file.st_mtim.tv_sec * HWT_NS_PER_SECOND +
				       (uint64_t)file.st_mtim.tv_nsec,
			.regular = S_ISREG(file.st_mode),
			.readable_by_all = file.st_mode & S_IROTH,
			.owner = file.st_uid,
		};
	return 0;
}

int hwt_real_path(char **real, const char *path)
{
	*real = realpath(path, NULL);
	return *real ? 0 : -errno;
}

int hwt_own_program(char **path)
{
	return hwt_real_path(path, "/proc/self/exe");
}

int hwt_own_library(char **path)
{
	struct link_map *object;
	Dl_info info;

	if (!dladdr1(__func__, &info, (void **)&object, RTLD_DL_LINKMAP) || !*object->l_name)
		return -ENOENT;
	return hwt_real_path(path, object->l_name);
}

void *hwt_library_function(const char *library, const char *name)
{
	void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);

	return handle ? dlsym(handle, name) : NULL;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

int hwt_list_folder(char ***names, const char *path)
{
	struct dirent **entries hwt_auto_free = NULL;
	int count = scandir(path, &entries, is_visible, versionsort);
	size_t size = 1;
	char *next;

	*names = NULL;
	if (count < 0)
		return -errno;
	for (int i = 0; i < count; i++)
		size += sizeof(char *) + strlen(entries[i]->d_name) + 1;
	*names = malloc(size);
	next = *names ? (char *)(*names + count) : NULL;
	for (int i = 0; i < count; i++) {
		if (next)
			next = stpcpy((*names)[i] = next, entries[i]->d_name) + 1;
		free(entries[i]);
	}
	return *names ? count : -ENOMEM;
}

void hwt_make_parents(char *path, bool for_all)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(path, 0755) == 0 && for_all)
			chmod(path, 0755);
		*slash = '/';
	}
}

int hwt_make_temporary_folder(char **path)
{
	const char *given = secure_getenv("TMPDIR"), *base = given && *given ? given : "/tmp";
	int err = hwt_real_path(path, base) ?: hwt_append_string(path, "/hwtally-XXXXXX");

	if (!err && mkdtemp(*path))
		return 0;
	err = hwt_fail(-errno, "io-error", "set TMPDIR to a folder that you can write to",
		       "cannot make a temporary folder in %s: %m", base);
	hwt_set_string(path, NULL);
	return err;
}

void hwt_remove_folder(const char *path)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;

	if (!folder)
		return;
	while ((entry = readdir(folder)))
		unlinkat(dirfd(folder), entry->d_name, 0);
	closedir(folder);
	rmdir(path);
}
