// SPDX-License-Identifier: MIT
/* The OpenMP runtime that this process may have, and the work of its threads. */
#include <dirent.h>
#include <fcntl.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "os/linux/clock.h"
#include "os/openmp.h"

/* The kernel's number for the clock of a thread's CPU time. */
#define THREAD_CLOCK(tid) ((clockid_t)(~(unsigned int)(tid) << 3 | 6))

int omp_get_level(void) __attribute__((weak, visibility("default")));
int omp_get_active_level(void) __attribute__((weak, visibility("default")));
int omp_get_ancestor_thread_num(int level) __attribute__((weak, visibility("default")));

bool hwt_has_openmp(void)
{
	return omp_get_level && omp_get_active_level && omp_get_ancestor_thread_num;
}

/* LLVM's runtime reads its variables at the first call, which we must not bring forward. */
enum hwt_team_role hwt_openmp_role(void)
{
	if (!hwt_has_openmp() || __libc_single_threaded || !omp_get_active_level())
		return HWT_SERIAL;
	for (int level = omp_get_level(); level > 0; level--)
		if (omp_get_ancestor_thread_num(level))
			return HWT_WORKER;
	return HWT_LEADER;
}

/* A running thread's time reaches its process's clock at each tick, or when its own is read. */
static void update_clocks(void)
{
	char entries[2048] __attribute__((aligned(8)));
	int fd = (int)syscall(SYS_openat, AT_FDCWD, "/proc/self/task",
			      O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	ssize_t size;

	if (fd < 0)
		return;
	while ((size = getdents64(fd, entries, sizeof(entries))) > 0) {
		for (ssize_t at = 0; at < size;) {
			const struct dirent64 *entry = (const void *)&entries[at];

			if (*entry->d_name != '.')
				hwt_read_clock(THREAD_CLOCK(strtol(entry->d_name, NULL, 10)));
			at += entry->d_reclen;
		}
	}
	/* Unlike open() and close(), the bare calls never cancel the thread. */
	syscall(SYS_close, fd);
}

struct hwt_thread_times hwt_read_thread_times(void)
{
	uint64_t all, own;
	int saved = errno;

	if (!__libc_single_threaded)
		update_clocks();
	all = hwt_read_clock(CLOCK_PROCESS_CPUTIME_ID);
	own = hwt_read_clock(CLOCK_THREAD_CPUTIME_ID);
	errno = saved;
	return (struct hwt_thread_times){ own,
					  __libc_single_threaded ? 0 : all - HWT_MIN(all, own) };
}
