/* SPDX-License-Identifier: MIT */
/* One line of perf's -x or -j. A field's key is only for JSON. */
#ifndef CLI_PERF_LINE_H
#define CLI_PERF_LINE_H

#include "commands/stat/stat.h"

struct line {
	struct stat_run *stat;
	const struct hwt_result *result;
	const struct hwt_finding *doubt; /* about all of the counts; or NULL */
	FILE *file;
	bool json;
	bool begun; /* it has a field */
};

/* These write the fields before the value: the time, and the place or the task; or their names. */
void start_line(struct line *line, const struct hwt_place *place, const struct hwt_task *task);
void start_header(struct line *line, const struct hwt_task *task);

void start_field(struct line *line, const char *key);

/* A number. In JSON it has no quotes. */
#define put_number(line, key, ...) (start_field(line, key), fprintf((line)->file, __VA_ARGS__))

void put_text(struct line *line, const char *key, const char *text);

/* Whoever names a thread or a cgroup must not shift the columns, or start a spreadsheet's formula.
 */
void put_name(struct line *line, const char *key, const char *name);

/* It writes nothing unless cgroups are counted. */
void put_cgroup(struct line *line, const struct hwt_task *task);

/* JSON leaves out what does not apply, and columns keep its place. */
void skip_fields(struct line *line, int count);
void end_line(struct line *line);

#endif
