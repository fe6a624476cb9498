// SPDX-License-Identifier: MIT
/* A result as a page: its data as JSON, and a script that draws it. Users' text stays text. */
#include <json.h>
#include <math.h>

#include <hwtally/util.h>

#include "output/timeline.h"

/* The files of page/, by tools/embed, in the order that meson.build gives them. */
extern const char *const page_texts[];
enum {
	PAGE_STYLE,
	PAGE_SCRIPT
};

/* In JSON a '<' can stand only inside a string, and without it nothing can end the element. */
static ssize_t write_escaped(void *page, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (text[i] == '<')
			fputs("\\u003c", page);
		else
			putc(text[i], page);
	return (ssize_t)length;
}

static FILE *open_data(struct output *out, const char *kind)
{
	fprintf(out->file, "<script type=\"application/json\" class=\"%s\">", kind);
	return need(fopencookie(out->file, "w", (cookie_io_functions_t){ .write = write_escaped }));
}

static void close_data(struct output *out, FILE *data)
{
	fclose(data);
	fputs("</script>\n", out->file);
}

static int write_data(struct output *out, const char *kind, struct json_object *object)
{
	FILE *data = open_data(out, kind);
	int err = hwt_json_write(object, data, true);

	close_data(out, data);
	json_object_put(object);
	return err;
}

/* Six digits are more than a plot can show, and keep the page small. */
static void put_short(struct json_object *array, double number)
{
	char text[32];

	snprintf(text, sizeof(text), "%.6g", number);
	hwt_json_put(array, NULL, isfinite(number) ? json_object_new_double_s(number, text) : NULL);
}

/* [status, cause], and where there is a value also mean, lowest, highest and amount. */
static void put_slot(struct json_object *array, const struct slot *slot)
{
	bool unlisted = !slot->seconds && slot->status != HWT_MISSING;

	hwt_json_put_int(array, NULL, unlisted ? HWT_MISSING : slot->status);
	hwt_json_put_string(array, NULL, unlisted ? "not in the file" : slot->cause);
	if (!slot->seconds)
		return;
	put_short(array, slot->area / slot->seconds);
	put_short(array, slot->low);
	put_short(array, slot->high);
	hwt_json_put_double(array, NULL, slot->amount);
}

static int write_track(struct output *out, const struct track *track, size_t used)
{
	struct json_object *root = json_object_new_object(), *slots;
	char place[PLACE_MAX];

	name_place(place, &track->place);
	hwt_json_put_string(root, "name", track->name);
	hwt_json_put_string(root, "unit", track->unit);
	hwt_json_put_string(root, "place", place);
	hwt_json_put_bool(root, "metric", track->is_metric);
	slots = hwt_json_put_array(root, "slots");
	for (size_t i = 0; i < used; i++)
		put_slot(hwt_json_put_array(slots, NULL), &track->slots[i]);
	return write_data(out, "track", root);
}

static int write_timeline(struct output *out, const struct timeline *timeline)
{
	struct json_object *root = json_object_new_object();
	struct json_object *edges = hwt_json_put_array(root, "edges_ns");
	int err;

	hwt_json_put_u64(root, "intervals", timeline->intervals);
	hwt_json_put_u64(root, "per_slot", (uint64_t)1 << timeline->halvings);
	hwt_json_put_u64(edges, NULL, timeline->start_ns);
	for (size_t i = 0; i < timeline->used; i++)
		hwt_json_put_u64(edges, NULL, timeline->ends_ns[i]);
	err = write_data(out, "time", root);
	for (size_t i = 0; !err && i < timeline->track_count; i++)
		err = write_track(out, timeline->tracks[i], timeline->used);
	return err;
}

int output_html(struct output *out, const struct hwt_result *result,
		const struct timeline *timeline)
{
	FILE *data;
	int err;

	fprintf(out->file,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<link rel=\"icon\" href=\"data:,\">\n<title>hwtally</title>\n"
		"<style>\n%s</style>\n</head>\n<body>\n"
		"<noscript>This page draws its figures with JavaScript.</noscript>\n",
		page_texts[PAGE_STYLE]);
	data = open_data(out, "result");
	err = hwt_result_write(result, data);
	close_data(out, data);
	if (!err)
		err = write_timeline(out, timeline);
	fprintf(out->file, "<script>\n%s</script>\n</body>\n</html>\n", page_texts[PAGE_SCRIPT]);
	return err ? err : output_flush(out);
}
