/* SPDX-License-Identifier: MIT */
/* As much of regular expressions as vendors' maps use: ( | ) [ ] . * + ? ^ and $. */
#ifndef HWT_OS_WINDOWS_REGEX_H
#define HWT_OS_WINDOWS_REGEX_H

#include <stddef.h>

/* All three always hold. */
#define REG_EXTENDED 1
#define REG_ICASE 2
#define REG_NOSUB 4

typedef struct {
	const char *pattern; /* the caller's */
} regex_t;

int regcomp(regex_t *regex, const char *pattern, int flags);

/* It matches from the start of the text, which must be shorter than 64 bytes. */
int regexec(const regex_t *regex, const char *text, size_t count, void *matches, int flags);

#define regfree(regex) ((void)(regex))

#endif
