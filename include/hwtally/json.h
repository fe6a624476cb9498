/* SPDX-License-Identifier: MIT */
/*
 * The project's JSON conventions, on json-c: valid UTF-8 whatever the input, registers as hex
 * strings, and one shape for findings. Include json-c's header to work with the objects.
 * Like util.h, this header is for our own programs only.
 */
#ifndef HWTALLY_JSON_H
#define HWTALLY_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <hwtally/finding.h>

struct json_object;

/* Adds `value` under `key`, or with a NULL key to the end of an array. Returns `value`. */
struct json_object *hwt_json_put(struct json_object *parent, const char *key,
				 struct json_object *value);

/* The same for a new value. A NULL string, and a number that is not finite, become null. */
struct json_object *hwt_json_put_object(struct json_object *parent, const char *key);
struct json_object *hwt_json_put_array(struct json_object *parent, const char *key);
void hwt_json_put_string(struct json_object *parent, const char *key, const char *text);
void hwt_json_put_u64(struct json_object *parent, const char *key, uint64_t number);
void hwt_json_put_int(struct json_object *parent, const char *key, int64_t number);
void hwt_json_put_double(struct json_object *parent, const char *key, double number);
void hwt_json_put_bool(struct json_object *parent, const char *key, bool truth);
void hwt_json_put_hex(struct json_object *parent, const char *key, uint64_t number);

/* A string that belongs to no parent yet, or NULL without memory. */
struct json_object *hwt_json_new_string(const char *text);

/* Adds the array "findings". */
void hwt_json_put_findings(struct json_object *parent, const struct hwt_findings *findings);

/* A member if it is a string, else NULL. */
const char *hwt_json_string(struct json_object *object, const char *key);

/* Whether a call above has lacked memory since this was last asked. hwt_json_write() asks it. */
bool hwt_json_lost_part(void);

/* Writes the object and a newline: indented, or on one line. */
int hwt_json_write(struct json_object *object, FILE *out, bool one_line);
int hwt_json_write_text(const char *text, FILE *out); /* the same for JSON that is text already */

/* Parses the text of the file `path`. A cut or malformed one is named, with the line. */
int hwt_json_parse(struct json_object **object, const char *text, const char *path);

#endif
