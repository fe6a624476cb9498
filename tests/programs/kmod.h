/* SPDX-License-Identifier: MIT */
/*
 * /dev/hwtally without the library, for the programs that test it. tests/wine/kmod.h has the same
 * calls for the driver.
 */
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
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hwtally/ioctl.h>

static inline int open_module(void)
{
	int fd = open("/dev/hwtally", O_RDWR | O_CLOEXEC);

	if (fd < 0)
		err(1, "/dev/hwtally");
	return fd;
}

static inline void close_module(int fd)
{
	close(fd);
}

static inline uint32_t count_cpus(void)
{
	return (uint32_t)sysconf(_SC_NPROCESSORS_CONF);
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

/* Each would enable counter 0 of CPU 0, if it were run. */
static inline void run_malformed(int fd)
{
	size_t page = (size_t)getpagesize();
	char *memory =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct hwtally_op *last = (struct hwtally_op *)(memory + page) - 1;
	struct hwtally_batch good = { HWTALLY_ABI_VERSION, 1, (uintptr_t)last };

	if (memory == MAP_FAILED || munmap(memory + page, page))
		err(1, "mmap");
	*last = (struct hwtally_op){ HWTALLY_WRITE, 0, 0x186, .value = 0x4300c0 };
	printf("command=%s\n", outcome(ioctl(fd, HWTALLY_RUN + 1, &good) ? errno : 0));
	printf("version=%s\n",
	       outcome(submit_batch(fd, &(struct hwtally_batch){ 2, 1, good.ops })));
	printf("reserved=%s\n",
	       outcome(submit_batch(fd, &(struct hwtally_batch){ 1, 1, good.ops, 1 })));
	printf("long=%s\n", outcome(submit(fd, last, HWTALLY_BATCH_MAX + 1)));
	printf("no-batch=%s\n", outcome(submit_batch(fd, NULL)));
	printf("no-ops=%s\n", outcome(submit(fd, NULL, 1)));
	printf("cut-short=%s\n", outcome(submit(fd, last, 2)));
	mprotect(memory, page, PROT_READ);
	printf("read-only=%s\n", outcome(submit(fd, last, 1)));
}

static inline void run_command(const char *command)
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		execlp("sh", "sh", "-c", command, NULL);
		_exit(127);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0 || status)
		errx(1, "failed: %s", command);
}

#endif
