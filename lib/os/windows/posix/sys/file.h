/* SPDX-License-Identifier: MIT */
/* Locks that only other callers of flock() see. */
#ifndef HWT_OS_WINDOWS_SYS_FILE_H
#define HWT_OS_WINDOWS_SYS_FILE_H

#define LOCK_SH 1
#define LOCK_EX 2
#define LOCK_NB 4

int flock(int fd, int operation);

#endif
