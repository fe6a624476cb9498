// SPDX-License-Identifier: MIT
/* A profile from its JSON, which is untrusted. */
#include <json.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include <hwtally/json.h>

#include "result/profile/parts.h"

/* Each getter keeps the first error and then gives zeros, so callers check once for each item. */
struct reader {
	struct hwt_result *result;
	struct hwt_profile *profile;
	const char *key; /* of the array in hand */
	struct json_object *names;
	int err;
};

/* Where the file's items are in the profile, which may have found two of them to be the same. */
struct positions {
	uint32_t *items;
	size_t count;
};

static void reject(struct reader *reader, const char *why)
{
	if (!reader->err)
		reader->err = hwt_fail(-EINVAL, "bad-file", "get a whole copy of the file",
				       "the profile's \"%s\" %s", reader->key, why);
}

static size_t length_of(struct json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static struct json_object *item_of(struct json_object *array, size_t index)
{
	return index < length_of(array) ? json_object_array_get_idx(array, index) : NULL;
}

static struct json_object *need_array(struct reader *reader, struct json_object *object,
				      const char *key)
{
	struct json_object *array = json_object_object_get(object, key);

	reader->key = key;
	if (!json_object_is_type(array, json_type_array))
		reject(reader, "must be an array");
	return array;
}

#define for_each_item(item, reader, object, key)                                               \
	for (struct json_object *item##s = need_array(reader, object, key), *item; item##s;    \
	     item##s = NULL)                                                                   \
		for (size_t item##_at = 0; !(reader)->err && item##_at < length_of(item##s) && \
					   ((item) = item_of(item##s, item##_at), true);       \
		     item##_at++)

static uint64_t as_number(struct reader *reader, struct json_object *value, uint64_t most)
{
	if (!json_object_is_type(value, json_type_int) || json_object_get_int64(value) < 0 ||
	    json_object_get_uint64(value) > most)
		reject(reader, "holds a number that is absent or out of range");
	return reader->err ? 0 : json_object_get_uint64(value);
}

static uint64_t number_at(struct reader *reader, struct json_object *tuple, size_t at,
			  uint64_t most)
{
	return as_number(reader, item_of(tuple, at), most);
}

static uint64_t optional_number(struct reader *reader, struct json_object *object, const char *key,
				uint64_t most)
{
	struct json_object *value = json_object_object_get(object, key);

	return value ? as_number(reader, value, most) : 0;
}

static bool is_none(struct json_object *value)
{
	return json_object_is_type(value, json_type_int) && json_object_get_int64(value) == -1;
}

static const char *as_text(struct reader *reader, struct json_object *value)
{
	if (!json_object_is_type(value, json_type_string))
		reject(reader, "refers to a text that is not there");
	return reader->err ? "" : json_object_get_string(value);
}

static const char *name_at(struct reader *reader, struct json_object *tuple, size_t at)
{
	if (is_none(item_of(tuple, at)))
		return NULL;
	return as_text(reader, item_of(reader->names, number_at(reader, tuple, at, UINT32_MAX)));
}

static uint32_t position_at(struct reader *reader, struct json_object *tuple, size_t at,
			    const struct positions *positions)
{
	uint64_t index = number_at(reader, tuple, at, UINT32_MAX);

	if (index < positions->count)
		return positions->items[index];
	reject(reader, "refers to an item that is not there");
	return 0;
}

static void note_position(struct reader *reader, struct positions *positions, uint32_t position)
{
	reader->err = reader->err ?: hwt_append(positions->items, positions->count, position);
}

static void get_threads(struct reader *reader, struct json_object *data, struct positions *threads)
{
	for_each_item(item, reader, data, "threads") {
		struct hwt_profile_thread thread = {
			.pid = (int64_t)number_at(reader, item, 0, INT64_MAX),
			.tid = (int64_t)number_at(reader, item, 1, INT64_MAX),
			.name = name_at(reader, item, 2),
		};
		uint32_t position = 0;

		if (!reader->err)
			reader->err =
				hwt_profile_add_named_thread(reader->profile, &thread, &position);
		note_position(reader, threads, position);
	}
}

static void get_frames(struct reader *reader, struct json_object *data, struct positions *frames)
{
	for_each_item(item, reader, data, "frames") {
		struct hwt_frame frame = {
			.function = name_at(reader, item, 0),
			.module = name_at(reader, item, 1),
			.file = name_at(reader, item, 2),
			.declared_in = name_at(reader, item, 3),
			.unknown = name_at(reader, item, 4),
			.line = (unsigned int)number_at(reader, item, 5, UINT_MAX),
			.inlined = number_at(reader, item, 6, 1),
			.address = number_at(reader, item, 7, UINT64_MAX),
		};
		uint32_t position = 0;

		reader->err =
			reader->err ?: hwt_profile_add_frame(reader->profile, &frame, &position);
		note_position(reader, frames, position);
	}
}

static void get_stacks(struct reader *reader, struct json_object *data, struct positions *stacks)
{
	struct positions frames = { 0 };

	get_frames(reader, data, &frames);
	for_each_item(item, reader, data, "stacks") {
		uint32_t frame = position_at(reader, item, 1, &frames), stack = HWT_NO_STACK;

		if (!is_none(item_of(item, 0)))
			stack = position_at(reader, item, 0, stacks);
		reader->err = reader->err ?: hwt_profile_push(reader->profile, &stack, frame);
		note_position(reader, stacks, stack);
	}
	free(frames.items);
}

static void get_costs(struct reader *reader, struct json_object *data)
{
	struct positions threads = { 0 }, stacks = { 0 };

	get_threads(reader, data, &threads);
	get_stacks(reader, data, &stacks);
	for_each_item(item, reader, data, "costs") {
		struct hwt_cost cost = {
			.stack = position_at(reader, item, 0, &stacks),
			.thread = position_at(reader, item, 1, &threads),
			.event = (uint32_t)number_at(reader, item, 2, UINT32_MAX),
			.value = number_at(reader, item, 3, UINT64_MAX),
			.samples = number_at(reader, item, 4, UINT64_MAX),
		};

		reader->err = reader->err ?: hwt_profile_add_cost(reader->profile, &cost);
	}
	free(threads.items);
	free(stacks.items);
}

/*
 * A profile that has lost a part of its costs would otherwise pass for a whole one. A count with a
 * scale was rounded when it was saved, so its ticks are not known exactly.
 */
static void check_sums(struct reader *reader, bool exactly)
{
	hwt_for_each_struct(event, reader->profile->events, reader->profile->event_count) {
		const struct hwt_count *total = reader->result->figures.counts[event->count];
		uint64_t sum = event->attributed;
		bool overflow = false;

		hwt_for_each_struct(part, event->remainders, event->remainder_count)
			overflow |= __builtin_add_overflow(sum, part->value, &sum);
		if (total->status != HWT_MISSING && total->scale == 1 &&
		    (overflow || sum > total->value || (exactly && sum != total->value)))
			reader->err = hwt_fail(-EINVAL, "bad-file", "get a whole copy of the file",
					       "the profile of %s does not add up to its count",
					       total->event);
	}
}

static void get_data(struct reader *reader, struct json_object *root, struct json_object *data)
{
	reader->key = "data";
	if (optional_number(reader, data, "version", INT_MAX) > HWT_PROFILE_DATA_VERSION)
		reader->err = hwt_fail(-EINVAL, "bad-file", "read it with a newer hwtally",
				       "the profile's data has a later version than %d",
				       HWT_PROFILE_DATA_VERSION);
	reader->names = need_array(reader, data, "names");
	for_each_item(item, reader, root, "events") {
		size_t count = as_number(reader, json_object_object_get(item, "count"), INT_MAX);

		if (count >= reader->result->figures.count_count)
			reject(reader, "refers to a count that is not there");
		reader->err = reader->err ?: hwt_profile_add_event(reader->profile, count);
	}
	get_costs(reader, data);
	for_each_item(item, reader, data, "remainders") {
		size_t event = number_at(reader, item, 0, INT_MAX);
		const char *cause = name_at(reader, item, 1) ?: "not-sampled";
		uint64_t value = number_at(reader, item, 2, UINT64_MAX);

		if (!reader->err)
			reader->err =
				hwt_profile_add_remainder(reader->profile, event, cause, value);
	}
	if (!reader->err)
		check_sums(reader, true);
}

/* Gives the event that an object names, and the object's value in ticks. */
static uint32_t named_event(struct reader *reader, struct json_object *object, uint64_t *ticks)
{
	const struct hwt_figures *figures = &reader->result->figures;
	struct json_object *value = json_object_object_get(object, "value");
	const char *name = hwt_json_string(object, "event");
	size_t count = 0;
	double amount;

	while (count < figures->count_count && !hwt_same(figures->counts[count]->event, name))
		count++;
	if (count == figures->count_count) {
		reject(reader, "names an event that has no count");
		return 0;
	}
	amount = round(json_object_get_double(value) / figures->counts[count]->scale);
	if (json_object_is_type(value, json_type_double) || figures->counts[count]->scale != 1)
		*ticks = amount >= 0 && amount < 0x1p64 ? (uint64_t)amount : UINT64_MAX;
	else
		*ticks = as_number(reader, value, UINT64_MAX);
	hwt_for_each_struct(event, reader->profile->events, reader->profile->event_count)
		if (event->count == count)
			return (uint32_t)event_at;
	reader->err = reader->err ?: hwt_profile_add_event(reader->profile, count);
	return (uint32_t)reader->profile->event_count - 1;
}

static void get_row(struct reader *reader, struct json_object *row)
{
	struct hwt_frame frame = {
		.function = hwt_json_string(row, "function"),
		.module = hwt_json_string(row, "module"),
		.file = hwt_json_string(row, "file"),
		.unknown = hwt_json_string(row, "cause"),
		.line = (unsigned int)optional_number(reader, row, "line", UINT_MAX),
	};
	int64_t pid = (int64_t)optional_number(reader, row, "pid", INT64_MAX);
	int64_t tid = (int64_t)optional_number(reader, row, "tid", INT64_MAX);
	struct hwt_profile *profile = reader->profile;
	struct hwt_cost cost = { .stack = HWT_NO_STACK };
	uint32_t position;

	if (hwt_same(frame.function, HWT_UNKNOWN_NAME))
		frame.function = NULL;
	if (!reader->err)
		reader->err = hwt_profile_add_frame(profile, &frame, &position)	       ?:
				      hwt_profile_push(profile, &cost.stack, position) ?:
				      hwt_profile_add_thread(profile, pid, tid,
							     hwt_json_string(row, "thread"),
							     &cost.thread);
	for_each_item(count, reader, row, "counts") {
		cost.event = named_event(reader, count, &cost.value);
		cost.samples = optional_number(reader, count, "samples", UINT64_MAX);
		reader->err = reader->err ?: hwt_profile_add_cost(profile, &cost);
	}
}

/* Another program may have written or filtered the profile, and left only its rows. */
static void get_rows(struct reader *reader, struct json_object *root)
{
	for_each_item(row, reader, root, "rows")
		get_row(reader, row);
	if (json_object_object_get(root, "remainder"))
		for_each_item(item, reader, root, "remainder") {
			const char *cause = hwt_json_string(item, "cause") ?: "not-sampled";
			uint64_t value = 0;
			uint32_t event = named_event(reader, item, &value);

			if (!reader->err)
				reader->err = hwt_profile_add_remainder(reader->profile, event,
									cause, value);
		}
	if (!reader->err)
		check_sums(reader, false);
}

static void get_source(struct reader *reader, struct json_object *object)
{
	const char *file = as_text(reader, json_object_object_get(object, "file"));
	struct hwt_profile_source *source = NULL;
	unsigned int last = 0;

	reader->err = reader->err ?:
				    hwt_profile_add_source(reader->profile, file,
							   hwt_json_string(object, "cause"), &source);
	for_each_item(line, reader, object, "lines") {
		unsigned int number = (unsigned int)number_at(reader, line, 0, UINT_MAX);
		const char *text = as_text(reader, item_of(line, 1));

		if (number <= last)
			reject(reader, "are out of order");
		reader->err =
			reader->err ?: hwt_source_add_line(source, number, text, strlen(text));
		last = number;
	}
}

static void get_profile(struct reader *reader, struct json_object *root)
{
	struct json_object *data = json_object_object_get(root, "data");
	struct hwt_profile *profile = reader->profile;

	reader->key = "by";
	while (hwt_by_name(profile->by) &&
	       !hwt_same(hwt_by_name(profile->by), hwt_json_string(root, "by")))
		profile->by++;
	if (!hwt_by_name(profile->by))
		reject(reader, "must be function, line, file, module or thread");
	reader->key = "sort";
	profile->lead = optional_number(reader, root, "sort", INT_MAX);
	profile->has_stacks =
		data && json_object_get_boolean(json_object_object_get(root, "stacks"));
	if (data)
		get_data(reader, root, data);
	else
		get_rows(reader, root);
	if (json_object_object_get(root, "sources"))
		for_each_item(source, reader, root, "sources")
			get_source(reader, source);
}

int hwt_profile_decode(struct hwt_result *result, struct json_object *root)
{
	struct reader reader = { .result = result };

	if (result->interval)
		return hwt_fail(-EINVAL, "bad-file", NULL, "an interval cannot have a profile");
	reader.err = hwt_profile_new(&reader.profile);
	if (!reader.err)
		get_profile(&reader, root);
	if (!reader.err)
		return hwt_result_set_profile(result, reader.profile);
	hwt_profile_free(reader.profile);
	return reader.err;
}
