/* SPDX-License-Identifier: MIT */
/*
 * What a measured command inherits from us: the standard streams and the environment. This header
 * is not installed, and the shared library does not export its functions.
 */
#ifndef HWTALLY_STREAMS_H
#define HWTALLY_STREAMS_H

#include <hwtally/util.h>

struct hwt_streams;

/*
 * Empties standard input unless it is a file, and makes standard output a pipe, because some
 * programs skip their work when they find /dev/null there. A thread drops what arrives, or copies
 * it to standard error. Block signals first, so that the thread takes none.
 */
int hwt_divert_streams(struct hwt_streams **streams, bool show_output);

/* Brings the former standard output back. Accepts NULL. */
void hwt_restore_streams(struct hwt_streams *streams);

/* Makes a file the standard input. It refuses what cannot be read twice, such as a pipe. */
int hwt_open_input(const char *path);

/* What standard output is: "pipe", "file", "terminal" or "null"; NULL if it is closed. */
const char *hwt_output_kind(void);

/* The size of all variables, each with its terminating zero. */
uint64_t hwt_environment_bytes(void);

#endif
