/* SPDX-License-Identifier: MIT */
/* Reports: aligned tables for people, and CSV and JSON for programs. Users' text stays text. */
#ifndef CLI_OUTPUT_OUTPUT_H
#define CLI_OUTPUT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include <hwtally/cpuset.h>
#include <hwtally/finding.h>
#include <hwtally/json.h>
#include <hwtally/result.h>
#include <hwtally/util.h>

enum format {
	FORMAT_TABLE,
	FORMAT_CSV,
	FORMAT_JSON,
	FORMAT_FOLDED, /* these two are only for profiles */
	FORMAT_CALLGRIND,
	FORMAT_MARKDOWN, /* only for comparisons */
};

struct output {
	FILE *file;
	enum format format;
	bool colour;
	int width;			 /* a terminal's columns, or 0 */
	int error;			 /* the errno of a write that failed */
	bool held;			 /* more follows at once, so a result is not flushed */
	bool started;			 /* a series has had its header */
	struct hwt_writer *writer;	 /* borrowed, to speed up a series in JSON; or NULL */
	struct json_object *document;	 /* see output_document() */
	const struct profile_view *view; /* or NULL */
	uint64_t late_intervals;	 /* of the series in hand, that have had no warning yet */
};

enum style {
	STYLE_PLAIN,
	STYLE_BOLD,
	STYLE_DIM,
	STYLE_GOOD,
	STYLE_WARNING,
	STYLE_BAD,
};

/* Exits if an allocation failed. */
void *need(void *allocated) __attribute__((returns_nonnull));

/* These print the library's last error, or findings, on standard error. */
void print_last_error(void);
void print_findings(const struct hwt_findings *findings);

void output_init(struct output *out, FILE *file, enum format format);

/* Flushes. A write that failed, now or earlier, is an error. */
int output_flush(struct output *out);

/* Prints for a person. Control characters other than newline and tab are shown, not sent. */
void output_text(struct output *out, enum style style, const char *format, ...) HWT_PRINTF(3, 4);

/* Prints a cell of a line, then blanks up to `width` and at least one; none for a width of 0. */
void output_padded(struct output *out, enum style style, const char *text, size_t width);

/* A copy of a user's text with every control character, newline too, spelt as \xNN. */
char *printable(const char *text);

/* A JSON report's outermost object, made with its "schema" on first use. See hwtally/json.h. */
struct json_object *output_document(struct output *out);

/* Whether it is a note that most results of its kind have, and that needs no attention. */
bool is_routine(const struct hwt_finding *finding);

/* Findings as paragraphs for a person, whatever the format. */
void output_findings(struct output *out, const struct hwt_findings *findings);

/* Copies a result's findings. Those of late intervals wait for the series' end, and become one. */
void fold_late_findings(struct output *out, const struct hwt_result *result,
			struct hwt_findings *shown);

/*
 * Ends a report with its findings, which may be NULL. In JSON this prints the whole document. CSV
 * is one table and nothing else, so there they go to standard error.
 */
void output_finish(struct output *out, const struct hwt_findings *findings);

/* A whole result, or the next interval of a series, in the output's format. */
int output_result(struct output *out, const struct hwt_result *result);

/* Whether large numbers for people have commas. They do until this says otherwise. */
void use_digit_groups(bool on);

/* "1,234,567", in `buffer`. */
const char *group_digits(char buffer[static HWT_DIGITS_MAX], uint64_t number);

/*
 * A table in the output's format: aligned, CSV, or in JSON an array with an object for each row. It
 * exits without memory.
 */
struct table;

enum column_flags {
	COLUMN_RIGHT = 1 << 0,
	COLUMN_WRAP = 1 << 1,	  /* the last column only: folded between words to fit a terminal */
	COLUMN_HIDDEN = 1 << 2,	  /* it takes cells, and shows none; not for the first column */
	COLUMN_JSON = 1 << 3,	  /* hidden in the other formats */
	COLUMN_OPTIONAL = 1 << 4, /* JSON leaves an empty cell out, where it would give null */
};

/* A column's heading is its name in CSV and JSON, and is shown in capitals. NULL ends the list. */
struct column {
	const char *heading;
	unsigned int flags;
};

/* In JSON, the table is the document's member `key`. The columns must outlive the table. */
struct table *table_new(struct output *out, const char *key, const struct column *columns);
void table_hide_headings(struct table *table); /* the aligned form only */
void table_row(struct table *table);

/* These fill the row's next cell; cells that are left over stay empty. NULL is an empty cell. */
void table_text(struct table *table, const char *text);
void table_format(struct table *table, const char *format, ...) HWT_PRINTF(2, 3);
void table_number(struct table *table, uint64_t number); /* digits grouped for people only */

void table_index(struct table *table, int number); /* such as a CPU's: never grouped */
void table_hex(struct table *table, uint64_t number, bool known); /* empty unless it is known */
void table_cpus(struct table *table, const struct hwt_cpuset *cpus);

/* Starts a row, and fills its first cells with texts. */
#define table_add(table, ...)                                   \
	table_add_texts(table, (const char *[]){ __VA_ARGS__ }, \
			sizeof((const char *[]){ __VA_ARGS__ }) / sizeof(char *))
void table_add_texts(struct table *table, const char *const *texts, size_t count);

/* Styles the cell that was filled last. */
void table_style(struct table *table, enum style style);

/* Prints and frees the table. */
void table_finish(struct table *table);

#endif
