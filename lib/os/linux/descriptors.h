/* SPDX-License-Identifier: MIT */
/*
 * A big machine needs more descriptors than the usual soft limit allows. And a device must never
 * take the place of a closed standard stream: it would get the program's messages as register
 * values, and the measured command would inherit it. These calls leave the last error alone.
 */
#ifndef HWT_OS_LINUX_DESCRIPTORS_H
#define HWT_OS_LINUX_DESCRIPTORS_H

#include <hwtally/util.h>

/* A system call's result, with a negative errno in place of -1. */
#define hwt_checked(call)                       \
	__extension__({                         \
		__auto_type result_ = (call);   \
		result_ < 0 ? -errno : result_; \
	})

/* Returns `fd`, or a copy if it has a standard stream's number, or a negative errno. */
int hwt_above_streams(int fd);

/*
 * These return a descriptor that exec closes and that is no standard stream, or a negative errno.
 * They raise the soft limit as needed.
 */
int hwt_open_device(const char *path, int access);
int hwt_duplicate_device(int fd);

/* Whether the program can still open some files beside `fd`. It raises the soft limit if needed. */
bool hwt_leaves_room(int fd);

/* Restores the soft limit in a child that is about to exec. It is async-signal-safe. */
void hwt_restore_descriptor_limit(void);

#endif
