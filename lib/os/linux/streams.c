// SPDX-License-Identifier: MIT
/* The standard streams that measured commands inherit. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hwtally/streams.h>

#include "os/linux/descriptors.h"

/* With this much room, a command seldom has to wait for us. It is the most that anyone may ask. */
#define PIPE_BYTES (1 << 20)

struct hwt_streams {
	int output; /* the former standard output */
	int pipe;   /* the end that is read */
	int null;
	int stop; /* readable when the thread is to end */
	bool show;
	pthread_t thread;
};

static void show(const char *text, ssize_t length)
{
	for (ssize_t written = 0; length > 0 && written >= 0; text += written, length -= written)
		written = TEMP_FAILURE_RETRY(write(STDERR_FILENO, text, (size_t)length));
}

/* Takes what is in the pipe now. Dropping it with splice() copies nothing. */
static void empty_pipe(const struct hwt_streams *streams)
{
	char text[16384];
	ssize_t taken = 1;
	int left = 0;

	for (ioctl(streams->pipe, FIONREAD, &left); left > 0 && taken > 0; left -= (int)taken) {
		taken = streams->show ? -1 :
					splice(streams->pipe, NULL, streams->null, NULL,
					       (size_t)left, SPLICE_F_NONBLOCK);
		if (taken < 0)
			taken = read(streams->pipe, text, sizeof(text));
		if (streams->show)
			show(text, taken);
	}
}

/* It does not wait for the pipe's end, which a process that a command left behind may hold. */
static void *drain(void *context)
{
	const struct hwt_streams *streams = context;
	struct pollfd ready[] = { { streams->pipe, POLLIN }, { streams->stop, POLLIN } };

	while (!ready[1].revents)
		if (poll(ready, HWT_ARRAY_SIZE(ready), -1) > 0)
			empty_pipe(streams);
	return NULL;
}

static bool is_regular(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

static int open_streams(struct hwt_streams *streams)
{
	int ends[2], err;

	if ((streams->output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) < 0 ||
	    (streams->null = open("/dev/null", O_RDWR | O_CLOEXEC)) < 0 ||
	    (streams->stop = eventfd(0, EFD_CLOEXEC)) < 0 ||
	    (!is_regular(STDIN_FILENO) && dup2(streams->null, STDIN_FILENO) < 0) ||
	    pipe2(ends, O_CLOEXEC))
		return -errno;
	streams->pipe = ends[0];
	fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
	err = hwt_checked(dup2(ends[1], STDOUT_FILENO));
	close(ends[1]);
	return err < 0 ? err : -pthread_create(&streams->thread, NULL, drain, streams);
}

static void close_streams(struct hwt_streams *streams)
{
	if (streams->output >= 0)
		dup2(streams->output, STDOUT_FILENO);
	hwt_close_fd(streams->output);
	hwt_close_fd(streams->pipe);
	hwt_close_fd(streams->null);
	hwt_close_fd(streams->stop);
	free(streams);
}

int hwt_divert_streams(struct hwt_streams **streams, bool show_output)
{
	int err;

	*streams = malloc(sizeof(**streams));
	if (!*streams)
		return hwt_no_memory();
	**streams = (struct hwt_streams){ -1, -1, -1, -1, show_output };
	err = open_streams(*streams);
	if (!err)
		return 0;
	close_streams(*streams);
	*streams = NULL;
	return hwt_fail(err, "system-error", NULL, "cannot redirect the commands' output: %s",
			strerror(-err));
}

void hwt_restore_streams(struct hwt_streams *streams)
{
	if (!streams)
		return;
	eventfd_write(streams->stop, 1);
	pthread_join(streams->thread, NULL);
	empty_pipe(streams);
	close_streams(streams);
}

static bool is_null_device(const struct stat *status)
{
	struct stat null;

	return S_ISCHR(status->st_mode) && stat("/dev/null", &null) == 0 &&
	       null.st_rdev == status->st_rdev;
}

int hwt_open_input(const char *path)
{
	struct stat status;
	int fd, err;

	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !is_null_device(&status))
		return hwt_fail(-EINVAL, "bad-input", "save the input in a file",
				"%s is not a file, so it cannot be read once for each run", path);
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	err = fd < 0 || dup2(fd, STDIN_FILENO) < 0 ? -errno : 0;
	hwt_close_fd(fd);
	return err ? hwt_fail(err, "io-error", NULL, "cannot read %s: %s", path, strerror(-err)) :
		     0;
}

const char *hwt_output_kind(void)
{
	struct stat status;

	if (fstat(STDOUT_FILENO, &status))
		return NULL;
	if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
		return "pipe";
	if (is_null_device(&status))
		return "null";
	return S_ISCHR(status.st_mode) ? "terminal" : "file";
}

/* A shell sets `_` to the path of hwtally, which says nothing of the command. */
uint64_t hwt_environment_bytes(void)
{
	uint64_t bytes = 0;

	for (char **variable = environ; variable && *variable; variable++)
		if (strncmp(*variable, "_=", strlen("_=")) != 0)
			bytes += strlen(*variable) + 1;
	return bytes;
}
