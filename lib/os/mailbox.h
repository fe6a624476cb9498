/* SPDX-License-Identifier: MIT */
/* Short messages to a process, from others that need share neither its user nor its files. */
#ifndef HWT_OS_MAILBOX_H
#define HWT_OS_MAILBOX_H

#include <hwtally/util.h>

/* Returns a descriptor that exec closes, or a negative errno. */
int hwt_mailbox_open(const char *name);

/* Neither of these waits. A message is dropped if the mailbox is absent or full. */
void hwt_mailbox_send(const char *name, const void *message, size_t size);
bool hwt_mailbox_receive(int fd, void *message, size_t size);

#endif
