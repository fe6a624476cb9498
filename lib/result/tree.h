/* SPDX-License-Identifier: MIT */
/*
 * A JSON tree that is filled again and again. Making and freeing json-c's objects costs more than
 * printing them, and the intervals of a series seldom differ in more than their numbers.
 */
#ifndef HWT_RESULT_TREE_H
#define HWT_RESULT_TREE_H

#include <hwtally/json.h>
#include <hwtally/result.h>

/* Zero it to start. */
struct hwt_writer {
	struct json_object *root;
	struct hwt_tree_member *members; /* of all containers, in the order of their making */
	size_t count;
	size_t next;
	bool refilling;
	bool misfit; /* `members` does not describe this document */
};

/* An object or an array in the tree. */
struct hwt_parent {
	struct hwt_writer *writer;
	struct json_object *object;
};

/*
 * Has `fill` put a result into writer->root: in place of the last one if both have the same keys
 * and strings, else into a new tree. So it may be called twice.
 */
void hwt_tree_fill(struct hwt_writer *writer, const struct hwt_result *result,
		   void (*fill)(struct hwt_parent root, const struct hwt_result *result));
void hwt_tree_clear(struct hwt_writer *writer);

/* As in hwtally/json.h, but a key must be a constant. */
struct hwt_parent hwt_put_object(struct hwt_parent to, const char *key);
struct hwt_parent hwt_put_array(struct hwt_parent to, const char *key);
void hwt_put_string(struct hwt_parent to, const char *key, const char *text);
void hwt_put_u64(struct hwt_parent to, const char *key, uint64_t number);
void hwt_put_double(struct hwt_parent to, const char *key, double number);
void hwt_put_null(struct hwt_parent to, const char *key);
void hwt_put_true(struct hwt_parent to, const char *key);

#endif
