// SPDX-License-Identifier: MIT
/* Mapped memory: private, from a file, or shared with other processes. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.h"
#include "os/linux/descriptors.h"
#include "os/perf.h"

#define WRITABLE (PROT_READ | PROT_WRITE)
#define SHARED_NAME "hwtally-regions"

/* Above the numbers that shells and service managers give a meaning. */
#define FIRST_BEQUEATHED 100

size_t hwt_page_size(void)
{
	return (size_t)getpagesize();
}

uint64_t hwt_memory_size(void)
{
	return (uint64_t)sysconf(_SC_PHYS_PAGES) * hwt_page_size();
}

static int map(void **memory, size_t size, int access, int flags, int fd)
{
	void *mapped = mmap(NULL, size, access, flags, fd, 0);

	if (mapped == MAP_FAILED)
		return -errno;
	/* Shared memory is large and mostly untouched, so it is kept out of core dumps. */
	if (access == WRITABLE && flags & MAP_SHARED)
		madvise(mapped, size, MADV_DONTDUMP);
	*memory = mapped;
	return 0;
}

void hwt_unmap(const volatile void *memory, size_t size)
{
	if (memory)
		munmap((void *)memory, size);
}

int hwt_perf_map(int fd, const volatile struct perf_event_mmap_page **page)
{
	return map((void **)page, hwt_page_size(), PROT_READ, MAP_SHARED, fd);
}

int hwt_map_memory(void **memory, size_t size, enum hwt_memory kind)
{
	int flags = kind == HWT_SHARED_ON_FORK ? MAP_SHARED | MAP_NORESERVE : MAP_PRIVATE;
	int err = map(memory, size, WRITABLE, flags | MAP_ANONYMOUS, -1);

	if (err)
		return err;
	/* A kernel that refuses this advice has no huge pages, so that is no failure. */
	if (kind == HWT_HUGE_PAGES || kind == HWT_SMALL_PAGES)
		madvise(*memory, size, kind == HWT_HUGE_PAGES ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
	if (kind == HWT_WIPED_ON_FORK &&
	    (err = hwt_checked(madvise(*memory, size, MADV_WIPEONFORK)))) {
		munmap(*memory, size);
		*memory = NULL;
	}
	return err;
}

static int map_path(void **memory, size_t *size, const char *path, bool shared)
{
	int fd = open(path, (shared ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	int seals, err = -EINVAL;
	struct stat file;

	if (fd < 0)
		return -errno;
	/* If another process could shrink the file, it could kill this one with SIGBUS. */
	seals = shared ? fcntl(fd, F_GET_SEALS) : F_SEAL_SHRINK;
	if (seals > 0 && seals & F_SEAL_SHRINK && fstat(fd, &file) == 0 && S_ISREG(file.st_mode)) {
		*size = (size_t)file.st_size;
		err = map(memory, *size, shared ? WRITABLE : PROT_READ,
			  shared ? MAP_SHARED : MAP_PRIVATE, fd);
	}
	close(fd);
	return err;
}

int hwt_map_file(void **memory, size_t *size, const char *path)
{
	return map_path(memory, size, path, false);
}

int hwt_map_shared(void **memory, size_t *size, const char *name)
{
	return map_path(memory, size, name, true);
}

/* A file in memory needs no room on a disk, is never written back, and cannot be left behind. */
static int make_shared(void **memory, size_t size)
{
	struct rlimit limit;
	int fd, err;

	/* ftruncate() would raise SIGXFSZ. */
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size)
		return -EFBIG;
	fd = hwt_above_streams(
		hwt_checked(memfd_create(SHARED_NAME, MFD_ALLOW_SEALING | MFD_CLOEXEC)));
	if (fd < 0)
		return fd;
	if (ftruncate(fd, (off_t)size) ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
		err = -errno;
	else
		err = map(memory, size, WRITABLE, MAP_SHARED | MAP_NORESERVE, fd);
	if (err)
		close(fd);
	return err ?: fd;
}

int hwt_share_memory(void **memory, size_t size, char **name, int *fd)
{
	/* Children may not look into a privileged process, so they inherit its descriptor. */
	bool reachable = prctl(PR_GET_DUMPABLE) == 1;

	*fd = reachable ? make_shared(memory, size) : hwt_bequeath_memory(memory, size);
	if (*fd < 0)
		return *fd;
	*name = reachable ? hwt_format("/proc/%d/fd/%d", getpid(), *fd) :
			    hwt_format("/proc/self/fd/%d", *fd);
	if (!*name)
		munmap(*memory, size);
	return *name ? 0 : -ENOMEM;
}

int hwt_bequeath_memory(void **memory, size_t size)
{
	int fd = make_shared(memory, size), high;

	if (fd < 0)
		return fd;
	high = fcntl(fd, F_DUPFD, FIRST_BEQUEATHED);
	if (high < 0) {
		fcntl(fd, F_SETFD, 0);
		return fd;
	}
	close(fd);
	return high;
}

int hwt_map_inherited(void **memory, size_t *size, int pid, int fd)
{
	static const char ours[] = "/memfd:" SHARED_NAME;
	char path[48], target[sizeof(ours) - 1];

	if (pid)
		snprintf(path, sizeof(path), "/proc/%d/fd/%d", pid, fd);
	else
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (readlink(path, target, sizeof(target)) != sizeof(target) ||
	    memcmp(target, ours, sizeof(target)) != 0)
		return -ENOENT;
	return hwt_map_shared(memory, size, path);
}
