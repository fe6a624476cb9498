/* SPDX-License-Identifier: MIT */
/* From a command as it was typed to the words that exec takes. */
#ifndef CLI_COMPARE_WORDS_H
#define CLI_COMPARE_WORDS_H

#include <stdbool.h>

/*
 * Splits a line as a shell would, with its quotes and backslashes. The words end with NULL, and one
 * free() releases them. Returns NULL if the line needs more of a shell than that.
 */
char **split_words(const char *line);

/* Whether a command with shell syntax may have a pipeline, and whether it is nothing but one. */
bool has_pipe(const char *line);
bool is_one_pipeline(const char *line);

#define SHELL_WORDS_MAX 7

/* The words to put before a command, and a NULL. A strict shell fails if any part of it does. */
char *const *shell_words(bool strict, bool pipes);

#endif
