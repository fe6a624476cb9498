// SPDX-License-Identifier: MIT
/* Errors and signals, by Linux's numbers and in its words. */
#include "os/windows/system.h"

#define NAMED(name, text) [name] = { #name, text }

static const struct {
	const char *name, *text;
} errors[] = {
	NAMED(EPERM, "Operation not permitted"),
	NAMED(ENOENT, "No such file or directory"),
	NAMED(ESRCH, "No such process"),
	NAMED(EINTR, "Interrupted system call"),
	NAMED(EIO, "Input/output error"),
	NAMED(ENXIO, "No such device or address"),
	NAMED(E2BIG, "Argument list too long"),
	NAMED(ENOEXEC, "Exec format error"),
	NAMED(EBADF, "Bad file descriptor"),
	NAMED(ECHILD, "No child processes"),
	NAMED(EAGAIN, "Resource temporarily unavailable"),
	NAMED(ENOMEM, "Cannot allocate memory"),
	NAMED(EACCES, "Permission denied"),
	NAMED(EFAULT, "Bad address"),
	NAMED(EBUSY, "Device or resource busy"),
	NAMED(EEXIST, "File exists"),
	NAMED(EXDEV, "Invalid cross-device link"),
	NAMED(ENODEV, "No such device"),
	NAMED(ENOTDIR, "Not a directory"),
	NAMED(EISDIR, "Is a directory"),
	NAMED(EINVAL, "Invalid argument"),
	NAMED(ENFILE, "Too many open files in system"),
	NAMED(EMFILE, "Too many open files"),
	NAMED(ENOTTY, "Inappropriate ioctl for device"),
	NAMED(EFBIG, "File too large"),
	NAMED(ENOSPC, "No space left on device"),
	NAMED(ESPIPE, "Illegal seek"),
	NAMED(EROFS, "Read-only file system"),
	NAMED(EPIPE, "Broken pipe"),
	NAMED(EDOM, "Numerical argument out of domain"),
	NAMED(ERANGE, "Numerical result out of range"),
	NAMED(EDEADLK, "Resource deadlock avoided"),
	NAMED(ENAMETOOLONG, "File name too long"),
	NAMED(ENOSYS, "Function not implemented"),
	NAMED(ENOTEMPTY, "Directory not empty"),
	NAMED(ELOOP, "Too many levels of symbolic links"),
	NAMED(ENODATA, "No data available"),
	NAMED(ETIME, "Timer expired"),
	NAMED(EPROTO, "Protocol error"),
	NAMED(EOVERFLOW, "Value too large for defined data type"),
	NAMED(EILSEQ, "Invalid or incomplete multibyte or wide character"),
	NAMED(ENOPROTOOPT, "Protocol not available"),
	NAMED(EPROTONOSUPPORT, "Protocol not supported"),
	NAMED(EOPNOTSUPP, "Operation not supported"),
	NAMED(ETIMEDOUT, "Connection timed out"),
	NAMED(EALREADY, "Operation already in progress"),
	NAMED(ESTALE, "Stale file handle"),
	NAMED(ECANCELED, "Operation canceled"),
	NAMED(EOWNERDEAD, "Owner died"),
};

const char *strerrorname_np(int number)
{
	return (size_t)number < HWT_ARRAY_SIZE(errors) ? errors[number].name : NULL;
}

/* This takes the place of the C library's, also for printf's %m. */
char *strerror(int number)
{
	return (char *)(strerrorname_np(number) ? errors[number].text : "Unknown error");
}

/* Only a result from Linux has a signal. */
char *strsignal(int number)
{
	static const char *const texts[] = {
		[1] = "Hangup",
		[2] = "Interrupt",
		[3] = "Quit",
		[4] = "Illegal instruction",
		[5] = "Trace/breakpoint trap",
		[6] = "Aborted",
		[7] = "Bus error",
		[8] = "Floating point exception",
		[9] = "Killed",
		[10] = "User defined signal 1",
		[11] = "Segmentation fault",
		[12] = "User defined signal 2",
		[13] = "Broken pipe",
		[14] = "Alarm clock",
		[15] = "Terminated",
		[24] = "CPU time limit exceeded",
		[25] = "File size limit exceeded",
		[31] = "Bad system call",
	};
	const char *text = (size_t)number < HWT_ARRAY_SIZE(texts) ? texts[number] : NULL;

	return (char *)(text ?: "Unknown signal");
}

int hwt_windows_error(void)
{
	static const struct {
		DWORD windows;
		int posix;
	} codes[] = {
		{ ERROR_FILE_NOT_FOUND, ENOENT },
		{ ERROR_PATH_NOT_FOUND, ENOENT },
		{ ERROR_INVALID_NAME, ENOENT },
		{ ERROR_INVALID_DRIVE, ENOENT },
		{ ERROR_BAD_NETPATH, ENOENT },
		{ ERROR_DIRECTORY, ENOTDIR },
		{ ERROR_ACCESS_DENIED, EACCES },
		{ ERROR_PRIVILEGE_NOT_HELD, EPERM },
		{ ERROR_SHARING_VIOLATION, EBUSY },
		{ ERROR_BUSY, EBUSY },
		{ ERROR_LOCK_VIOLATION, EAGAIN },
		{ ERROR_FILE_EXISTS, EEXIST },
		{ ERROR_ALREADY_EXISTS, EEXIST },
		{ ERROR_WRITE_PROTECT, EROFS },
		{ ERROR_DISK_FULL, ENOSPC },
		{ ERROR_NOT_ENOUGH_MEMORY, ENOMEM },
		{ ERROR_OUTOFMEMORY, ENOMEM },
		{ ERROR_NO_SYSTEM_RESOURCES, ENOMEM },
		{ ERROR_INVALID_HANDLE, EBADF },
		{ ERROR_INVALID_PARAMETER, EINVAL },
		{ ERROR_INVALID_FUNCTION, ENOTTY },
		{ ERROR_NOT_SUPPORTED, EOPNOTSUPP },
		{ ERROR_REVISION_MISMATCH, EPROTONOSUPPORT },
		{ ERROR_BAD_EXE_FORMAT, ENOEXEC },
		{ ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG },
		{ ERROR_NO_UNICODE_TRANSLATION, EILSEQ },
	};
	DWORD code = GetLastError();

	errno = EIO;
	for (size_t i = 0; i < HWT_ARRAY_SIZE(codes); i++)
		if (codes[i].windows == code)
			errno = codes[i].posix;
	return -errno;
}
