// SPDX-License-Identifier: MIT
/* The descriptors or FIFOs of --control. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hwtally/control.h>
#include <hwtally/util.h>

#define FIX "write --control fifo:COMMANDS[,ANSWERS] or fd:COMMANDS[,ANSWERS]"

/* perf sends the final zero too, and programs read five bytes. */
static const char answer[] = "ack\n";

/* With both ends open, neither waits for the other program, and no writer's leaving ends it. */
static int open_fifo(const char *path)
{
	struct stat status;
	int fd;

	if (stat(path, &status) == 0 && !S_ISFIFO(status.st_mode))
		return hwt_fail(-EINVAL, "bad-input", "make one with mkfifo",
				"--control: %s is not a FIFO", path);
	fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return hwt_fail(-errno, "io-error", errno == ENOENT ? "make it with mkfifo" : NULL,
				"--control: cannot open %s: %m", path);
	return fd;
}

/* The command inherits the original, whose mode is shared and so must stay as it is. */
static int copy_descriptor(const char *text, int wrong_mode)
{
	uint64_t number;
	int flags, fd;

	if (hwt_parse_u64(text, 10, &number) || number > INT_MAX)
		return hwt_fail(-EINVAL, "bad-input", FIX, "--control: '%s' is not a descriptor",
				text);
	flags = fcntl((int)number, F_GETFL);
	/* One that exec would close is not inherited, but our own. */
	if (flags < 0 || (flags & O_ACCMODE) == wrong_mode ||
	    fcntl((int)number, F_GETFD) & FD_CLOEXEC)
		return hwt_fail(-EBADF, "bad-input", NULL,
				"--control: descriptor %s is not open for %s", text,
				wrong_mode == O_WRONLY ? "reading" : "writing");
	fd = fcntl((int)number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return fd < 0 ? hwt_fail(-errno, "io-error", NULL, "--control: %m") : fd;
}

static bool is_same_file(int a, int b)
{
	struct stat first, second;

	return fstat(a, &first) == 0 && fstat(b, &second) == 0 && S_ISFIFO(first.st_mode) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

int hwt_control_open(struct hwt_control *control, const char *spec, int other_wake_fd)
{
	char *copy hwt_auto_free = strdup(spec), *answers = copy;
	const char *kind = strsep(&answers, ":"), *commands = strsep(&answers, ",");
	bool fifo = copy && hwt_word_in(kind, "fifo");

	*control = (struct hwt_control){ true, -1, -1, -1 };
	if (!copy)
		return hwt_no_memory();
	if (!commands || !*commands || (!fifo && !hwt_word_in(kind, "fd")))
		return hwt_fail(-EINVAL, "bad-input", FIX, "--control cannot be '%s'", spec);
	control->commands = fifo ? open_fifo(commands) : copy_descriptor(commands, O_WRONLY);
	if (control->commands < 0)
		return control->commands;
	if (answers && *answers) {
		control->answers = fifo ? open_fifo(answers) : copy_descriptor(answers, O_RDONLY);
		if (control->answers < 0)
			return control->answers;
	}
	if (is_same_file(control->commands, control->answers))
		return hwt_fail(-EINVAL, "bad-input", "make a second FIFO",
				"--control: the answers would come back as commands");
	control->wake_fd = hwt_either_fd(other_wake_fd, control->commands);
	if (control->wake_fd == -EPERM)
		return hwt_fail(-EINVAL, "bad-input", FIX,
				"--control: descriptor %s is not a pipe or a socket", commands);
	return HWT_MIN(control->wake_fd, 0);
}

static bool is_ready(int fd, short event)
{
	return fd >= 0 && poll(&(struct pollfd){ fd, event }, 1, 0) > 0;
}

/* Returns -1 if no byte waits. A channel that has ended would wake us for ever, so it is dropped.
 */
static int next_byte(struct hwt_control *control)
{
	unsigned char byte;
	ssize_t size;

	if (!is_ready(control->commands, POLLIN))
		return -1;
	size = read(control->commands, &byte, 1);
	if (size == 1)
		return byte;
	if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
		epoll_ctl(control->wake_fd, EPOLL_CTL_DEL, control->commands, NULL);
		close(control->commands);
		control->commands = -1;
	}
	return -1;
}

/* A command ends at a line's end or a zero, or where its writer has stopped. */
bool hwt_control_read(struct hwt_control *control, char word[static HWT_CONTROL_WORD_MAX])
{
	size_t length = 0;
	int byte;

	for (int i = 0; control->open && i < PIPE_BUF && (byte = next_byte(control)) >= 0; i++) {
		bool ends = byte == '\n' || byte == '\r' || byte == '\0';

		if (ends && length)
			break;
		if (!ends && length + 1 < HWT_CONTROL_WORD_MAX)
			word[length++] = (char)byte;
	}
	word[length] = '\0';
	return length;
}

/* Answers that nobody reads must not stop the measurement once their pipe is full. */
void hwt_control_answer(const struct hwt_control *control)
{
	if (is_ready(control->answers, POLLOUT))
		(void)!write(control->answers, answer, sizeof(answer));
}

void hwt_control_close(struct hwt_control *control)
{
	if (!control->open)
		return;
	hwt_close_fd(control->commands);
	hwt_close_fd(control->answers);
	hwt_close_fd(control->wake_fd);
	control->open = false;
}
