/* SPDX-License-Identifier: MIT */
/* A program that closes all descriptors, and has a pipe of its own under each of their numbers. */
#ifndef HWTALLY_TESTS_PIPES_H
#define HWTALLY_TESTS_PIPES_H

#include <err.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PIPE_BYTES 1000
#define LAST_PIPE 110

static inline void replace_descriptors(int first)
{
	static const char bytes[PIPE_BYTES];
	int ends[2];

	closefrom(first);
	if (pipe2(ends, O_NONBLOCK | O_CLOEXEC) || write(ends[1], bytes, PIPE_BYTES) != PIPE_BYTES)
		err(1, "pipe");
	for (int fd = ends[1] + 1; fd <= LAST_PIPE; fd++)
		dup3(ends[0], fd, O_CLOEXEC);
}

static inline void check_descriptors(int first)
{
	for (int fd = first, bytes = 0; fd <= LAST_PIPE; fd++)
		if (ioctl(fd, FIONREAD, &bytes) || bytes != PIPE_BYTES)
			errx(1, "descriptor %d was read, written or closed", fd);
}

#endif
