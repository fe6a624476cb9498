/* SPDX-License-Identifier: MIT */
/* What the files of this folder share. */
#ifndef HWT_OS_WINDOWS_SYSTEM_H
#define HWT_OS_WINDOWS_SYSTEM_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <hwtally/util.h>

/* Sets errno from GetLastError(), and returns it negated. */
int hwt_windows_error(void);

/* These convert between UTF-8 and UTF-16. They give a new string, or NULL and errno. */
wchar_t *hwt_wide(const char *text);
char *hwt_narrow(const wchar_t *text);

/* The same for a path. No file is found under the folders where Linux has its facts and devices. */
wchar_t *hwt_wide_path(const char *path);

/* The C library has descriptors only for files. Other handles get numbers above all of those. */
#define HWT_FIRST_HANDLE (1 << 20)

static inline int hwt_descriptor_of(HANDLE handle)
{
	return HWT_FIRST_HANDLE + HandleToLong(handle);
}

static inline HANDLE hwt_handle_of(int fd)
{
	return LongToHandle(fd - HWT_FIRST_HANDLE);
}

/* The console that a stream writes to, and its mode. It is NULL for any other stream. */
HANDLE hwt_console_of(FILE *file, DWORD *mode);

/* In steps of 100 ns. */
static inline uint64_t hwt_steps(FILETIME time)
{
	return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

/* The CPUs of all processor groups. They are numbered from 0, one group after the other. */
int hwt_cpu_count(void);

/* Looks up a function that not every release of Windows has. */
void *hwt_system_function(const char *library, const char *name);

#endif
