// SPDX-License-Identifier: MIT
/* A JSON tree that is filled again and again. */
#include <json.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "result/tree.h"

struct hwt_tree_member {
	struct json_object *parent;
	const char *key;
	struct json_object *value;
};

/* Notes the member that was just added, and returns its value. */
static struct json_object *remember(struct hwt_parent to, const char *key)
{
	struct hwt_writer *writer = to.writer;
	struct hwt_tree_member member = { to.object, key };

	if (key)
		member.value = json_object_object_get(to.object, key);
	else if (to.object)
		member.value = json_object_array_get_idx(to.object,
							 json_object_array_length(to.object) - 1);
	if (hwt_append(writer->members, writer->count, member))
		writer->misfit = true;
	return member.value;
}

/* The value that this member had the last time. If it had none of this type, nothing fits. */
static struct json_object *recall(struct hwt_parent to, const char *key, enum json_type type)
{
	struct hwt_writer *writer = to.writer;

	if (writer->next < writer->count) {
		const struct hwt_tree_member *member = &writer->members[writer->next++];

		if (member->parent == to.object && member->key == key &&
		    json_object_is_type(member->value, type))
			return member->value;
	}
	writer->misfit = true;
	return NULL;
}

struct hwt_parent hwt_put_object(struct hwt_parent to, const char *key)
{
	if (to.writer->refilling)
		return (struct hwt_parent){ to.writer, recall(to, key, json_type_object) };
	hwt_json_put_object(to.object, key);
	return (struct hwt_parent){ to.writer, remember(to, key) };
}

struct hwt_parent hwt_put_array(struct hwt_parent to, const char *key)
{
	if (to.writer->refilling)
		return (struct hwt_parent){ to.writer, recall(to, key, json_type_array) };
	hwt_json_put_array(to.object, key);
	return (struct hwt_parent){ to.writer, remember(to, key) };
}

void hwt_put_null(struct hwt_parent to, const char *key)
{
	if (to.writer->refilling) {
		recall(to, key, json_type_null);
		return;
	}
	hwt_json_put(to.object, key, NULL);
	remember(to, key);
}

void hwt_put_true(struct hwt_parent to, const char *key)
{
	if (to.writer->refilling) {
		recall(to, key, json_type_boolean);
		return;
	}
	hwt_json_put_bool(to.object, key, true);
	remember(to, key);
}

void hwt_put_string(struct hwt_parent to, const char *key, const char *text)
{
	if (!text) {
		hwt_put_null(to, key);
	} else if (to.writer->refilling) {
		struct json_object *last = recall(to, key, json_type_string);

		if (last && strcmp(json_object_get_string(last), text) != 0)
			to.writer->misfit = true;
	} else {
		hwt_json_put_string(to.object, key, text);
		remember(to, key);
	}
}

/* json-c would call snprintf(), which takes a third of the time for a whole interval. */
static int print_digits(struct json_object *value, struct printbuf *out, int level, int flags)
{
	uint64_t number = json_object_get_uint64(value);
	char digits[20], *end = digits + sizeof(digits), *first = end;

	do {
		*--first = (char)('0' + number % 10);
		number /= 10;
	} while (number);
	return printbuf_memappend(out, first, (int)(end - first));
}

void hwt_put_u64(struct hwt_parent to, const char *key, uint64_t number)
{
	struct json_object *value;

	if (to.writer->refilling) {
		json_object_set_uint64(recall(to, key, json_type_int), number);
		return;
	}
	hwt_json_put_u64(to.object, key, number);
	value = remember(to, key);
	if (value)
		json_object_set_serializer(value, print_digits, NULL, NULL);
}

void hwt_put_double(struct hwt_parent to, const char *key, double number)
{
	if (!isfinite(number)) {
		hwt_put_null(to, key);
	} else if (to.writer->refilling) {
		json_object_set_double(recall(to, key, json_type_double), number);
	} else {
		hwt_json_put_double(to.object, key, number);
		remember(to, key);
	}
}

void hwt_tree_clear(struct hwt_writer *writer)
{
	json_object_put(writer->root);
	free(writer->members);
	*writer = (struct hwt_writer){ 0 };
}

void hwt_tree_fill(struct hwt_writer *writer, const struct hwt_result *result,
		   void (*fill)(struct hwt_parent root, const struct hwt_result *result))
{
	if (writer->root && !writer->misfit) {
		writer->refilling = true;
		writer->next = 0;
		fill((struct hwt_parent){ writer, writer->root }, result);
		if (!writer->misfit && writer->next == writer->count)
			return;
	}
	hwt_tree_clear(writer);
	writer->root = json_object_new_object();
	fill((struct hwt_parent){ writer, writer->root }, result);
}
