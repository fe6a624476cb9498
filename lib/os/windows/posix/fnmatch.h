/* SPDX-License-Identifier: MIT */
/* A shell's patterns. */
#ifndef HWT_OS_WINDOWS_FNMATCH_H
#define HWT_OS_WINDOWS_FNMATCH_H

#define FNM_CASEFOLD 1
#define FNM_NOMATCH 1

int fnmatch(const char *pattern, const char *text, int flags);

#endif
