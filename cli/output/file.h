/* SPDX-License-Identifier: MIT */
/* A report's file. It is checked before the work, and left as it was until there is a report. */
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include "output/output.h"

struct report_file {
	struct output out;
	char *path;   /* NULL for a standard stream */
	bool regular; /* not a pipe or a terminal */
	bool created; /* by us, and still without a report */
	bool stale;   /* it holds what it held before */
	char buffer[16384];
};

/* "-" is standard output. */
int report_file_open(struct report_file *file, const char *path, enum format format);

/* A buffered report on standard output or error. */
int report_file_borrow(struct report_file *file, int fd, enum format format);

/* Call it before each write: the first call empties the file. */
int report_file_begin(struct report_file *file);

/* Removes a file that we made and never began. Accepts one that is zeroed. */
int report_file_close(struct report_file *file);

#endif
