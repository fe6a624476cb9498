// SPDX-License-Identifier: MIT
/*
 * A profile as JSON. "rows" is the view for other programs, with a row on each line. "data" is the
 * model itself, as arrays of numbers that refer to one another, from which every view can be made.
 */
#include <inttypes.h>
#include <json.h>
#include <math.h>

#include <hwtally/json.h>

#include "result/profile/parts.h"

static const struct hwt_count *total_of(const struct hwt_result *result, size_t event)
{
	return result->figures.counts[result->profile->events[event].count];
}

/* Nine digits are plenty for a share, and make a row a third shorter than json-c's seventeen. */
static void put_fraction(struct json_object *object, const char *key, double number)
{
	struct json_object *value;

	hwt_json_put_double(object, key, number);
	value = json_object_object_get(object, key);
	if (value)
		json_object_set_serializer(value, json_object_double_to_json_string, (void *)"%.9g",
					   NULL);
}

static void put_amount(struct json_object *object, const char *key, const struct hwt_count *total,
		       uint64_t ticks)
{
	if (total->scale == 1)
		hwt_json_put_u64(object, key, ticks);
	else
		hwt_json_put_double(object, key, (double)ticks * total->scale);
}

static void put_if_set(struct json_object *object, const char *key, const char *text)
{
	if (text)
		hwt_json_put_string(object, key, text);
}

static void put_where(struct json_object *object, const struct hwt_row *row, enum hwt_by by)
{
	const struct hwt_frame *where = &row->where;

	if (by == HWT_BY_THREAD) {
		hwt_json_put_string(object, "thread", row->thread->name);
		hwt_json_put_int(object, "pid", row->thread->pid);
		hwt_json_put_int(object, "tid", row->thread->tid);
		return;
	}
	if (by <= HWT_BY_LINE)
		hwt_json_put_string(object, "function", where->function ?: HWT_UNKNOWN_NAME);
	put_if_set(object, "inlined_in", row->inlined_in);
	if (by != HWT_BY_FILE || !where->file)
		hwt_json_put_string(object, "module",
				    hwt_base_name(where->module) ?: HWT_UNKNOWN_NAME);
	if (by == HWT_BY_MODULE)
		hwt_json_put_string(object, "path", where->module);
	else
		hwt_json_put_string(object, "file", where->file);
	if (where->line)
		hwt_json_put_u64(object, "line", where->line);
	if (where->address)
		hwt_json_put_hex(object, "address", where->address);
	put_if_set(object, "cause", where->unknown);
}

static void put_count(struct json_object *object, const struct hwt_row_count *count,
		      const struct hwt_result *result, size_t event)
{
	const struct hwt_count *total = total_of(result, event);

	hwt_json_put_string(object, "event", total->event);
	put_amount(object, "value", total, count->value);
	put_fraction(object, "share", count->share);
	if (hwt_profile_is_sampled(result)) {
		hwt_json_put_u64(object, "samples", count->samples);
		put_fraction(object, "margin", count->margin);
	}
	if (hwt_row_count_is_rough(count))
		hwt_json_put_string(object, "cause", "few-samples");
	if (result->profile->has_stacks)
		put_amount(object, "inclusive", total, count->inclusive);
}

struct json_object *hwt_row_json(const struct hwt_row *row, enum hwt_by by,
				 const struct hwt_result *result)
{
	struct json_object *object = json_object_new_object(), *list;

	put_where(object, row, by);
	list = hwt_json_put_array(object, "counts");
	for (size_t i = 0; i < result->profile->event_count; i++)
		put_count(hwt_json_put_object(list, NULL), &row->counts[i], result, i);
	list = hwt_json_put_array(object, "metrics");
	hwt_for_each(metric, row->figures.metrics, row->figures.metric_count) {
		struct json_object *item = hwt_json_put_object(list, NULL);

		hwt_json_put_string(item, "name", metric->name);
		put_fraction(item, "value", metric->status == HWT_MISSING ? NAN : metric->value);
		hwt_json_put_string(item, "status", hwt_status_name(metric->status));
		put_if_set(item, "cause", metric->cause);
	}
	return object;
}

struct writer {
	FILE *out;
	struct hwt_profile *profile;
	const struct hwt_result *result;
	size_t items; /* in the array that is open */
	int err;
};

static void open_array(struct writer *writer, int indent, const char *key)
{
	fprintf(writer->out, ",\n%*s\"%s\": [", indent, "", key);
	writer->items = 0;
}

/* Writes the next item, and releases it. */
static void put_item(struct writer *writer, struct json_object *item)
{
	const char *text = json_object_to_json_string_ext(item, JSON_C_TO_STRING_NOSLASHESCAPE);

	if (!item || !text || hwt_json_lost_part())
		writer->err = hwt_no_memory();
	else
		fprintf(writer->out, "%s\n      %s", writer->items++ ? "," : "", text);
	json_object_put(item);
}

static void HWT_PRINTF(2, 3) put_tuple(struct writer *writer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fputs(writer->items++ ? ",[" : "[", writer->out);
	vfprintf(writer->out, format, args);
	putc(']', writer->out);
	va_end(args);
}

static void put_events(struct writer *writer)
{
	open_array(writer, 4, "events");
	hwt_for_each_struct(event, writer->profile->events, writer->profile->event_count) {
		const struct hwt_count *total = total_of(writer->result, event_at);
		struct json_object *item = json_object_new_object();

		hwt_json_put_string(item, "event", total->event);
		hwt_json_put_u64(item, "count", event->count);
		put_amount(item, "attributed", total, event->attributed);
		if (hwt_profile_is_sampled(writer->result))
			hwt_json_put_u64(item, "samples", event->samples);
		put_item(writer, item);
	}
	putc(']', writer->out);
}

static void put_remainders(struct writer *writer)
{
	open_array(writer, 4, "remainder");
	hwt_for_each_struct(event, writer->profile->events, writer->profile->event_count) {
		const struct hwt_count *total = total_of(writer->result, event_at);

		hwt_for_each_struct(part, event->remainders, event->remainder_count) {
			struct json_object *item = json_object_new_object();

			hwt_json_put_string(item, "event", total->event);
			hwt_json_put_string(item, "cause", part->cause);
			put_amount(item, "value", total, part->value);
			put_fraction(item, "share", (double)part->value / (double)event->total);
			put_item(writer, item);
		}
	}
	putc(']', writer->out);
}

static void put_rows(struct writer *writer)
{
	struct hwt_rows rows;

	writer->err = hwt_profile_rows(&rows, writer->result, writer->profile->by) ?: writer->err;
	open_array(writer, 4, "rows");
	hwt_for_each_struct(row, rows.items, rows.count)
		put_item(writer, hwt_row_json(row, rows.by, writer->result));
	putc(']', writer->out);
	hwt_rows_clear(&rows);
}

/* The position of one of the profile's texts, or -1 for none. */
static long number_of(struct writer *writer, const char *text)
{
	uint32_t index = 0;

	if (!text)
		return -1;
	writer->err = hwt_profile_add_text(writer->profile, text, &index) ?: writer->err;
	return index;
}

static void put_names(struct writer *writer)
{
	const struct hwt_profile *profile = writer->profile;

	open_array(writer, 4, "names");
	hwt_for_each(text, profile->texts, profile->text_count)
		put_item(writer, hwt_json_new_string(text));
	putc(']', writer->out);
	open_array(writer, 4, "threads");
	hwt_for_each_struct(thread, profile->threads, profile->thread_count)
		put_tuple(writer, "%" PRId64 ",%" PRId64 ",%ld", thread->pid, thread->tid,
			  number_of(writer, thread->name));
	putc(']', writer->out);
	open_array(writer, 4, "frames");
	hwt_for_each_struct(frame, profile->frames, profile->frame_count)
		put_tuple(writer, "%ld,%ld,%ld,%ld,%ld,%u,%d,%" PRIu64,
			  number_of(writer, frame->function), number_of(writer, frame->module),
			  number_of(writer, frame->file), number_of(writer, frame->declared_in),
			  number_of(writer, frame->unknown), frame->line, frame->inlined,
			  frame->address);
	putc(']', writer->out);
}

static void put_costs(struct writer *writer)
{
	const struct hwt_profile *profile = writer->profile;

	open_array(writer, 4, "stacks");
	hwt_for_each_struct(stack, profile->stacks, profile->stack_count)
		put_tuple(writer, "%" PRId32 ",%" PRIu32, (int32_t)stack->caller, stack->frame);
	putc(']', writer->out);
	open_array(writer, 4, "costs");
	hwt_for_each_struct(cost, profile->costs, profile->cost_count)
		put_tuple(writer, "%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu64 ",%" PRIu64,
			  cost->stack, cost->thread, cost->event, cost->value, cost->samples);
	putc(']', writer->out);
	open_array(writer, 4, "remainders");
	hwt_for_each_struct(event, profile->events, profile->event_count)
		hwt_for_each_struct(part, event->remainders, event->remainder_count)
			put_tuple(writer, "%zu,%ld,%" PRIu64, event_at,
				  number_of(writer, part->cause), part->value);
	putc(']', writer->out);
}

static void put_sources(struct writer *writer)
{
	open_array(writer, 4, "sources");
	hwt_for_each_struct(source, writer->profile->sources, writer->profile->source_count) {
		struct json_object *item = json_object_new_object(), *lines;

		hwt_json_put_string(item, "file", source->file);
		put_if_set(item, "cause", source->cause);
		lines = hwt_json_put_array(item, "lines");
		hwt_for_each_struct(line, source->lines, source->line_count) {
			struct json_object *pair = hwt_json_put_array(lines, NULL);

			hwt_json_put_u64(pair, NULL, line->number);
			hwt_json_put_string(pair, NULL, line->text);
		}
		put_item(writer, item);
	}
	putc(']', writer->out);
}

int hwt_profile_write(const struct hwt_result *result, FILE *out)
{
	struct writer writer = { .out = out, .profile = result->profile, .result = result };

	fprintf(out, "{\n    \"by\": \"%s\",\n    \"sort\": %zu,\n    \"stacks\": %s",
		hwt_by_name(writer.profile->by), writer.profile->lead,
		writer.profile->has_stacks ? "true" : "false");
	put_events(&writer);
	put_rows(&writer);
	put_remainders(&writer);
	put_sources(&writer);
	fprintf(out, ",\n    \"data\": {\"version\": %d", HWT_PROFILE_DATA_VERSION);
	put_names(&writer);
	put_costs(&writer);
	fputs("}\n  }", out);
	return writer.err;
}
