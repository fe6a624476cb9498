// SPDX-License-Identifier: MIT
/* File descriptors and the standard streams. */
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/linux/descriptors.h"

/* How many descriptors we try to leave for the rest of the program, and how many we must. */
#define ROOM_WANTED 64
#define ROOM_NEEDED 4

/* Beyond so many, the limit is looked at only once for every so many more. */
#define FEW_DESCRIPTORS 256

/* These are global because the limit applies to the whole process. */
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
	static __thread rlim_t last_limit;
	struct rlimit limit;

	/* Thousands of threads need thousands of descriptors, and the limit seldom changes. */
	if (fd > FEW_DESCRIPTORS && fd % FEW_DESCRIPTORS && (rlim_t)fd + ROOM_WANTED < last_limit)
		return true;
	if (getrlimit(RLIMIT_NOFILE, &limit))
		return true;
	last_limit = limit.rlim_cur;
	if ((rlim_t)fd + ROOM_WANTED < limit.rlim_cur)
		return true;
	return hwt_raise_descriptor_limit() || (rlim_t)fd + ROOM_NEEDED < limit.rlim_cur;
}

static int duplicate(int fd)
{
	return hwt_checked(fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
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

/* Tries to raise the limit, but keeps the device even if few descriptors are left. */
static int with_room(int fd)
{
	if (fd >= 0)
		hwt_leaves_room(fd);
	return fd;
}

int hwt_open_device(const char *path, int access)
{
	int fd;

	do
		fd = hwt_above_streams(hwt_checked(open(path, access | O_CLOEXEC)));
	while (fd == -EMFILE && hwt_raise_descriptor_limit());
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

void hwt_close_fd(int fd)
{
	if (fd >= 0)
		close(fd);
}

bool hwt_fill_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_RDONLY | O_CLOEXEC) < 0)
			return false;
	return true;
}

static mode_t input_type(void)
{
	struct stat input;

	return fstat(STDIN_FILENO, &input) ? 0 : input.st_mode & S_IFMT;
}

static int bytes_waiting(int fd)
{
	int bytes;

	return ioctl(fd, FIONREAD, &bytes) == 0 ? bytes : 0;
}

static bool has_ended(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLRDHUP }, 1, 0) > 0;
}

void hwt_mark_input(struct hwt_input_mark *mark)
{
	mode_t type = input_type();

	*mark = (struct hwt_input_mark){ .is_file = type == S_IFREG };
	if (mark->is_file)
		mark->offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
	if (type != S_IFIFO && type != S_IFSOCK)
		return;
	mark->had_ended = has_ended(STDIN_FILENO);
	mark->waiting = bytes_waiting(STDIN_FILENO);
	mark->pipe = duplicate(STDIN_FILENO);
}

void hwt_rewind_input(const struct hwt_input_mark *mark)
{
	if (mark->is_file)
		lseek(STDIN_FILENO, mark->offset, SEEK_SET);
}

/* Under ssh or in CI, standard input is often a pipe that stays empty, and is no input at all. */
bool hwt_release_input(struct hwt_input_mark *mark)
{
	bool used = false;

	if (mark->pipe > 0) {
		int left = bytes_waiting(mark->pipe);

		/* If it was complete and the command could read it, what is left tells. */
		if (mark->had_ended && input_type() == S_IFIFO)
			used = left != mark->waiting;
		else
			used = mark->waiting || left || has_ended(mark->pipe) != mark->had_ended;
		close(mark->pipe);
	}
	*mark = (struct hwt_input_mark){ 0 };
	return used;
}

int hwt_terminal_width(FILE *file)
{
	struct winsize window;

	return ioctl(fileno(file), TIOCGWINSZ, &window) ? -errno : window.ws_col;
}

/* Under nohup, no signal says that the terminal has gone. */
bool hwt_terminal_is_gone(void)
{
	return poll(&(struct pollfd){ .fd = STDIN_FILENO }, 1, 0) > 0;
}
