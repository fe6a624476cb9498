/* SPDX-License-Identifier: MIT */
/* /dev/hwtally without the library, for the programs that test it. */
#ifndef HWTALLY_TESTS_KMOD_H
#define HWTALLY_TESTS_KMOD_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <hwtally/ioctl.h>

static inline int open_module(void)
{
	int fd = open("/dev/hwtally", O_RDWR | O_CLOEXEC);

	if (fd < 0)
		err(1, "/dev/hwtally");
	return fd;
}

/* These return 0 or an errno. */
static inline int submit_batch(int fd, const struct hwtally_batch *batch)
{
	return ioctl(fd, HWTALLY_RUN, batch) ? errno : 0;
}

static inline int submit(int fd, struct hwtally_op *ops, uint32_t count)
{
	return submit_batch(fd,
			    &(struct hwtally_batch){ HWTALLY_ABI_VERSION, count, (uintptr_t)ops });
}

static inline const char *outcome(int error)
{
	return error ? strerrorname_np(error) : "ok";
}

#endif
