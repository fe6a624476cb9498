/* SPDX-License-Identifier: MIT */
/*
 * File descriptors. A big machine needs more than the usual soft limit. And a device must never
 * take the place of a closed standard stream: it would get the program's messages as register
 * values, and the measured command would inherit it. These calls leave the last error alone.
 */
#ifndef HWT_OS_FILE_H
#define HWT_OS_FILE_H

#include <stdbool.h>

/* Returns `fd`, or in place of a standard stream a copy of it, or a negative errno. */
int hwt_above_streams(int fd);

/*
 * These return a descriptor that exec closes and that is no standard stream, or a negative errno.
 * They raise the soft limit as needed.
 */
int hwt_open_device(const char *path, int access);
int hwt_duplicate_device(int fd);

/* Whether the rest of the program has some beside `fd`, if need be by a higher soft limit. */
bool hwt_leaves_room(int fd);

/* Doubles the soft limit, if the hard limit leaves any room. */
bool hwt_raise_descriptor_limit(void);

/* Undoes that, for a child that is about to exec. It is async-signal-safe. */
void hwt_restore_descriptor_limit(void);

#endif
