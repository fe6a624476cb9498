/* SPDX-License-Identifier: MIT */
/* Requests only have to differ from one another. */
#ifndef HWT_OS_WINDOWS_LINUX_IOCTL_H
#define HWT_OS_WINDOWS_LINUX_IOCTL_H

#define _IOR(kind, number, argument) ((kind) << 8 | (number))
#define _IOW(kind, number, argument) ((kind) << 8 | (number))

#endif
