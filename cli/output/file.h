/* SPDX-License-Identifier: MIT */
/* A report's file. It is checked before the work, and left as it was until there is a report. */
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include <hwtally/measure.h>

#include "output/output.h"

struct report_file {
	struct output out;
	char *path;   /* NULL for a standard stream */
	bool regular; /* not a pipe or a terminal */
	bool created; /* by us */
	bool shared;  /* others may append to it too */
	bool begun;   /* it holds a report of ours */
	int fd;	      /* a regular file that was named, or 0; `out` then fills `text` */
	char *text;
	size_t length;
	char buffer[16384];
};

enum saved_kind {
	SAVED_OTHER,
	SAVED_RESULT,
	SAVED_SNAPSHOT
};

/* Fails if the file is standard input or one of the inputs. */
int refuse_replacing_input(const char *path, const char *const *inputs, size_t count);

/* The same for the files of --metrics-file and of -M @FILE. */
int refuse_replacing_recipes(const char *path, const struct hwt_measurement_options *options);

/* Whether the file holds a report of stat, in any format. */
bool holds_report(const char *path);

/* Fails if the file holds a result or a snapshot, and is to get another kind of content. */
int refuse_replacing_saved(const char *path, enum saved_kind kind);

/* "-" is standard output. */
int report_file_open(struct report_file *file, const char *path, enum format format);

/* The same, but the file keeps what it holds, and other runs may add to it meanwhile. */
int report_file_append(struct report_file *file, const char *path, enum format format);

/* A buffered report on standard output or error. */
int report_file_borrow(struct report_file *file, int fd, enum format format);

/*
 * Stores what has been printed since the last call. A named file gets all of that or none of it,
 * and the first call replaces what the file held.
 */
int report_file_commit(struct report_file *file);

/* Removes a file that we made and that got no report. Accepts one that is zeroed. */
int report_file_close(struct report_file *file);

#endif
