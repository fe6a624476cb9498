// SPDX-License-Identifier: MIT
/*
 * Runs that were appended to a file with 2>>, where perf writes nothing between them. One run can
 * name an event twice, so only rows that repeat as a whole are taken for several runs.
 */
#include <json.h>

#include <hwtally/json.h>
#include <hwtally/util.h>

#include "result/import/import.h"

#define LISTS 3

static bool is_same_counter(struct json_object *counts, size_t first, size_t second)
{
	static const char *const keys[] = { "event", "cgroup", "cpu",  "core",
					    "die",   "socket", "node", "tid" };
	struct json_object *a = json_object_array_get_idx(counts, first);
	struct json_object *b = json_object_array_get_idx(counts, second);

	for (size_t i = 0; i < HWT_ARRAY_SIZE(keys); i++)
		if (!json_object_equal(json_object_object_get(a, keys[i]),
				       json_object_object_get(b, keys[i])))
			return false;
	return true;
}

static size_t counts_in_a_run(struct json_object *counts)
{
	size_t total = json_object_array_length(counts);

	for (size_t length = 1; length <= total / 2; length++) {
		size_t i = length;

		while (total % length == 0 && i < total && is_same_counter(counts, i, i - length))
			i++;
		if (i == total)
			return length;
	}
	return total;
}

struct json_object *hwt_import_add(struct hwt_import *import, const char *list)
{
	struct json_object *added =
		hwt_json_put_object(json_object_object_get(import->root, list), NULL);

	hwt_json_put_u64(added, "after",
			 json_object_array_length(json_object_object_get(import->root, "counts")));
	return added;
}

/* Makes the root's list anew, from the items at `*next` that came with the first `end` counts. */
static int take_items(struct json_object *root, const char *list, struct json_object *all,
		      size_t *next, size_t end)
{
	struct json_object *taken = hwt_json_put_array(root, list), *item;

	if (!taken)
		return hwt_no_memory();
	while ((item = json_object_array_get_idx(all, *next)) &&
	       json_object_get_uint64(json_object_object_get(item, "after")) <= end) {
		struct json_object *value = json_object_object_get(item, "value");

		if (value && hwt_same(hwt_json_string(item, "event"), "duration_time"))
			hwt_json_put(root, "elapsed_ns", json_object_get(value));
		hwt_json_put(taken, NULL, json_object_get(item));
		++*next;
	}
	return 0;
}

int hwt_import_each_run(struct hwt_import *import, int (*deliver)(struct hwt_import *import))
{
	static const char *const lists[LISTS] = { "counts", "metrics", "findings" };
	struct json_object *all[LISTS];
	size_t next[LISTS] = { 0 }, length, end = 0;
	int err = 0;

	for (size_t i = 0; i < LISTS; i++)
		all[i] = json_object_get(json_object_object_get(import->root, lists[i]));
	length = counts_in_a_run(all[0]);
	do {
		end += length;
		for (size_t i = 0; i < LISTS && !err; i++)
			err = take_items(import->root, lists[i], all[i], &next[i], end);
		err = err ?: deliver(import);
	} while (!err && end < json_object_array_length(all[0]));
	for (size_t i = 0; i < LISTS; i++)
		json_object_put(all[i]);
	return err;
}
