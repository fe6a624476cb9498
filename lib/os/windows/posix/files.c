// SPDX-License-Identifier: MIT
/* Calls on files and their descriptors. */
#include <sys/file.h>

#include "os/windows/system.h"

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* Windows counts time in steps of 100 ns, from the year 1601. */
#define STEPS_PER_SECOND 10000000
#define SECONDS_BEFORE_1970 11644473600

static int failed(void)
{
	hwt_windows_error();
	return -1;
}

static HANDLE handle_of(int fd)
{
	return (HANDLE)_get_osfhandle(fd);
}

static DWORD creation(int flags)
{
	if (!(flags & O_CREAT))
		return OPEN_EXISTING;
	return flags & O_EXCL ? CREATE_NEW : flags & O_TRUNC ? CREATE_ALWAYS : OPEN_ALWAYS;
}

int hwt_open_file(const char *path, int flags, ...)
{
	DWORD access = (flags & O_WRONLY ? FILE_READ_ATTRIBUTES : GENERIC_READ) |
		       (flags & (O_WRONLY | O_RDWR) ? GENERIC_WRITE : 0);
	wchar_t *wide hwt_auto_free = hwt_wide_path(path);
	struct stat status;
	HANDLE file;
	int fd;

	if (!wide)
		return -1;
	file = CreateFileW(wide, access, SHARE_ALL, NULL, creation(flags), 0, NULL);
	if (file == INVALID_HANDLE_VALUE) {
		if (hwt_windows_error() == -EACCES)
			errno = stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? EISDIR :
										      EACCES;
		return -1;
	}
	fd = _open_osfhandle((intptr_t)file, (flags & O_APPEND) | O_NOINHERIT | O_BINARY);
	if (fd < 0)
		CloseHandle(file);
	return fd;
}

int hwt_unlink(const char *path)
{
	wchar_t *wide hwt_auto_free = hwt_wide_path(path);

	return !wide ? -1 : DeleteFileW(wide) ? 0 : failed();
}

static int describe(HANDLE file, struct stat *status)
{
	BY_HANDLE_FILE_INFORMATION info;
	DWORD type = GetFileType(file);
	uint64_t steps;

	if (type == FILE_TYPE_CHAR || type == FILE_TYPE_PIPE) {
		*status = (struct stat){ .st_ino = (uintptr_t)file,
					 .st_mode = type == FILE_TYPE_CHAR ? S_IFCHR : S_IFIFO };
		return 0;
	}
	if (!GetFileInformationByHandle(file, &info))
		return failed();
	steps = hwt_steps(info.ftLastWriteTime);
	*status = (struct stat){
		.st_dev = info.dwVolumeSerialNumber,
		.st_ino = (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow,
		.st_mode = info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? S_IFDIR : S_IFREG,
		.st_nlink = info.nNumberOfLinks,
		.st_size = (off_t)info.nFileSizeHigh << 32 | info.nFileSizeLow,
		.st_mtim = { (time_t)(steps / STEPS_PER_SECOND) - SECONDS_BEFORE_1970,
			     (long)(steps % STEPS_PER_SECOND) * 100 },
	};
	return 0;
}

int fstat(int fd, struct stat *status)
{
	return describe(handle_of(fd), status);
}

int stat(const char *path, struct stat *status)
{
	wchar_t *wide hwt_auto_free = hwt_wide_path(path);
	HANDLE file;
	int result;

	if (!wide)
		return -1;
	file = CreateFileW(wide, FILE_READ_ATTRIBUTES, SHARE_ALL, NULL, OPEN_EXISTING,
			   FILE_FLAG_BACKUP_SEMANTICS, NULL);
	if (file == INVALID_HANDLE_VALUE)
		return failed();
	result = describe(file, status);
	CloseHandle(file);
	return result;
}

/* A program is given no descriptors but the standard ones, so all others count as its own. */
int fcntl(int fd, int command, ...)
{
	int copy;

	if (command != F_DUPFD_CLOEXEC)
		return command == F_GETFD ? fd > STDERR_FILENO : O_RDWR;
	copy = dup(fd);
	if (copy >= 0)
		SetHandleInformation(handle_of(copy), HANDLE_FLAG_INHERIT, 0);
	return copy;
}

/* A lock keeps readers out too, so it is taken on a byte that no file reaches. */
int flock(int fd, int operation)
{
	DWORD flags = (operation & LOCK_EX ? LOCKFILE_EXCLUSIVE_LOCK : 0) |
		      (operation & LOCK_NB ? LOCKFILE_FAIL_IMMEDIATELY : 0);
	OVERLAPPED place = { .OffsetHigh = INT32_MAX };

	return LockFileEx(handle_of(fd), flags, 0, 1, 0, &place) ? 0 : failed();
}

/* Unlike POSIX's, these two move the file's position. */
ssize_t pread(int fd, void *data, size_t size, off_t offset)
{
	return lseek(fd, offset, SEEK_SET) < 0 ? -1 : read(fd, data, HWT_MIN(size, INT_MAX));
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset)
{
	return lseek(fd, offset, SEEK_SET) < 0 ? -1 : write(fd, data, HWT_MIN(size, INT_MAX));
}
