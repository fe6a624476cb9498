/* SPDX-License-Identifier: MIT */
/* The driver takes the module's request. Any other fails. */
#ifndef HWT_OS_WINDOWS_SYS_IOCTL_H
#define HWT_OS_WINDOWS_SYS_IOCTL_H

int ioctl(int fd, unsigned int request, void *argument);

#endif
