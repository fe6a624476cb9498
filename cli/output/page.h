/* SPDX-License-Identifier: MIT */
/*
 * A page: one file that needs no network, with its data as JSON and the scripts that draw it.
 * Users' text reaches it only as data, so it stays text.
 */
#ifndef CLI_OUTPUT_PAGE_H
#define CLI_OUTPUT_PAGE_H

#include "output/output.h"

/*
 * `files` names those of page/ that this page needs, with blanks between them. Every page has
 * page.css, page.js and table.js. The styles go in the beginning, and the scripts in the end, where
 * they run in the order given.
 */
void page_begin(struct output *out, const char *files);
int page_end(struct output *out, const char *files);

/* Adds data, which a script gets from load(kind). The object is released. */
int page_put_data(struct output *out, const char *kind, struct json_object *object);

/* The same for JSON that is written to a stream. */
FILE *page_open_data(struct output *out, const char *kind);
void page_close_data(struct output *out, FILE *data);

#endif
