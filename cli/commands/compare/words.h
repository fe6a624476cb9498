/* SPDX-License-Identifier: MIT */
/* From a command as it was typed to the words that exec takes. */
#ifndef CLI_COMPARE_WORDS_H
#define CLI_COMPARE_WORDS_H

/*
 * Splits a line as a shell would, with its quotes and backslashes. The words end with NULL, and one
 * free() releases them. Returns NULL if the line needs more of a shell than that.
 */
char **split_words(const char *line);

#endif
