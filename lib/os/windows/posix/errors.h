/* SPDX-License-Identifier: MIT */
/*
 * Snapshots hold error numbers and the driver returns them, so they are Linux's on every system.
 * Those up to ERANGE are the same on Windows.
 */
#ifndef HWT_OS_WINDOWS_ERRORS_H
#define HWT_OS_WINDOWS_ERRORS_H

#include <errno.h>

#undef EDEADLK
#undef ENAMETOOLONG
#undef ENOSYS
#undef ENOTEMPTY
#undef ELOOP
#undef ENODATA
#undef ETIME
#undef EPROTO
#undef EOVERFLOW
#undef EILSEQ
#undef ENOPROTOOPT
#undef EPROTONOSUPPORT
#undef EOPNOTSUPP
#undef ETIMEDOUT
#undef EALREADY
#undef ESTALE
#undef ECANCELED
#undef EOWNERDEAD
#undef ENOTSUP
#undef EWOULDBLOCK

#define EDEADLK 35
#define ENAMETOOLONG 36
#define ENOSYS 38
#define ENOTEMPTY 39
#define ELOOP 40
#define ENODATA 61
#define ETIME 62
#define EPROTO 71
#define EOVERFLOW 75
#define EILSEQ 84
#define ENOPROTOOPT 92
#define EPROTONOSUPPORT 93
#define EOPNOTSUPP 95
#define ETIMEDOUT 110
#define EALREADY 114
#define ESTALE 116
#define ECANCELED 125
#define EOWNERDEAD 130
#define ENOTSUP EOPNOTSUPP
#define EWOULDBLOCK EAGAIN

const char *strerrorname_np(int number);

#endif
