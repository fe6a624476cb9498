/* SPDX-License-Identifier: MIT */
/*
 * Results from files that are not our JSON: the CSV and JSON of `perf stat`, and our own CSV.
 * Each reader turns its rows into our JSON, so that one decoder checks them all.
 */
#ifndef HWT_RESULT_IMPORT_H
#define HWT_RESULT_IMPORT_H

#include <stdio.h>

#include <hwtally/result.h>

#define HWT_FIELDS_MAX 256

struct json_object;

/* Zero it, and set the first three members. */
struct hwt_import {
	const char *path;
	int (*take)(struct hwt_result *result, void *context);
	void *context;
	size_t line;
	struct json_object *root; /* the result in hand, or NULL */
	size_t rows;		  /* of that result */
	size_t results;
	bool from_perf;
	bool has_comma;	  /* commas separate the fields, so they are no decimal marks */
	uint64_t last_ns; /* the end of the last interval */
	size_t skipped;	  /* lines that hold no row, since the last result */
	size_t first_skipped;
};

/* One line of CSV, without its quotes and the blanks around its fields. */
struct hwt_record {
	char *fields[HWT_FIELDS_MAX];
	size_t count;
	char separator;
};

/* Reads the rest of a file as CSV. */
int hwt_import_csv(struct hwt_import *import, FILE *file);

/* Whether the record names our columns, and a later record under that header. */
bool hwt_is_own_header(const struct hwt_record *record);
int hwt_import_own_row(struct hwt_import *import, const struct hwt_record *header,
		       const struct hwt_record *record);

/* Returns 1 for a line of `perf stat -x`, 0 for any other line, or a negative errno. */
int hwt_import_perf_row(struct hwt_import *import, const struct hwt_record *record);

/* The same for an object of `perf stat -j`. */
int hwt_import_perf_object(struct hwt_import *import, struct json_object *object);

/* Passes on the result in hand, if there is one. */
int hwt_import_finish(struct hwt_import *import);
void hwt_import_clear(struct hwt_import *import);

/* Makes sure that the result in hand is that of this time, where 0 stands for a whole run. */
int hwt_import_enter(struct hwt_import *import, uint64_t time_ns);

/* Adds an object to a list of the result in hand, and notes how many counts it comes after. */
struct json_object *hwt_import_add(struct hwt_import *import, const char *list);

/* Calls `deliver` with the result in hand narrowed to each of the runs that it holds. */
int hwt_import_each_run(struct hwt_import *import, int (*deliver)(struct hwt_import *import));

/* Notes that the current line holds no counts. */
void hwt_import_skip(struct hwt_import *import);

/* Adds a finding to the result in hand. */
void hwt_import_add_finding(struct hwt_import *import, const char *severity, const char *cause,
			    const char *message, const char *fix);

/*
 * Numbers as programs and spreadsheets write them, with either decimal mark and with thousands
 * set apart. These return false for any other text.
 */
bool hwt_import_whole(const char *text, uint64_t *number);
bool hwt_import_real(const struct hwt_import *import, const char *text, double *number);

#endif
