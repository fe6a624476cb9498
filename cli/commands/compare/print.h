/* SPDX-License-Identifier: MIT */
/* A finished report in each format, and the files that it goes to. */
#ifndef CLI_COMPARE_PRINT_H
#define CLI_COMPARE_PRINT_H

#include "commands/compare/cells.h"
#include "output/file.h"

void report_as_table(struct output *out, const struct report *report);
void report_as_csv(struct output *out, const struct report *report);
void report_as_markdown(struct output *out, const struct report *report);
void report_as_json(struct output *out, const struct report *report);
int report_as_page(struct output *out, const struct report *report);

/* files.c */
enum destination {
	TO_REPORT, /* -o */
	TO_PAGE,   /* --html */
	TO_RESULT, /* --save */
	DESTINATIONS
};

struct files {
	const char *paths[DESTINATIONS]; /* or NULL */
	struct report_file open[DESTINATIONS];
};

/* Opens them before the work. It refuses one that the comparison reads; `input` may be NULL. */
int files_open(struct files *files, const struct call *call, const struct report *report,
	       const struct measure *measure, const char *input);

/* Prints the report on standard output or to -o, and writes the page. */
int files_write_report(struct files *files, struct call *call, const struct report *report);

/* Prints a result in place of a report. */
int files_write_result(struct files *files, struct call *call, const struct hwt_result *result);

int files_save(struct files *files, const struct hwt_result *result);
int files_close(struct files *files);

#endif
