// SPDX-License-Identifier: MIT
/*
 * Runs a command behind an obstacle: count-obstacle WHAT NUMBER COMMAND...
 *
 *   no-perf ERRNO, no-pidfd ERRNO  that system call fails
 *   hold N                         pinned events hold N counters of CPU 0
 *   lock 0                         the user's allowance of locked memory for perf is used up
 */
/* build: standalone */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "refuse.h"

static int open_event(struct perf_event_attr attr, int pid, int cpu)
{
	int fd;

	attr.size = sizeof(attr);
	attr.exclude_kernel = 1;
	fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

static void use_up_locked_memory(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };

	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 0, 0 });
	while (mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, open_event(attr, 0, -1),
		    0) != MAP_FAILED)
		continue;
}

int main(int argc, char **argv)
{
	struct perf_event_attr pinned = { .config = PERF_COUNT_HW_INSTRUCTIONS, .pinned = 1 };
	unsigned int number;
	int status;

	if (argc < 4)
		errx(2, "usage: count-obstacle WHAT NUMBER COMMAND...");
	number = (unsigned int)strtoul(argv[2], NULL, 10);
	if (strcmp(argv[1], "no-perf") == 0)
		refuse_call(SYS_perf_event_open, number);
	else if (strcmp(argv[1], "no-pidfd") == 0)
		refuse_call(SYS_pidfd_open, number);
	else if (strcmp(argv[1], "lock") == 0)
		use_up_locked_memory();
	else
		while (number--)
			open_event(pinned, -1, 0);
	if (fork() == 0) {
		execvp(argv[3], argv + 3);
		err(127, "%s", argv[3]);
	}
	return wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
