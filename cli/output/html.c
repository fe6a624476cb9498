// SPDX-License-Identifier: MIT
/* A result as a page: its data as JSON, and a script that draws it. Users' text stays text. */
#include <json.h>
#include <math.h>

#include <hwtally/util.h>

#include "output/page.h"
#include "output/profile.h"
#include "output/timeline.h"

/* Each script adds its sections, so this is their order on the page. */
#define FILES "result.js series.css series.js totals.js machine.js"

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

	name_row(place, &track->task, &track->place);
	hwt_json_put_string(root, "name", track->name);
	hwt_json_put_string(root, "unit", track->unit);
	hwt_json_put_string(root, "place", place);
	hwt_json_put_bool(root, "metric", track->is_metric);
	slots = hwt_json_put_array(root, "slots");
	for (size_t i = 0; i < used; i++)
		put_slot(hwt_json_put_array(slots, NULL), &track->slots[i]);
	return page_put_data(out, "track", root);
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
	err = page_put_data(out, "time", root);
	for (size_t i = 0; !err && i < timeline->track_count; i++)
		err = write_track(out, timeline->tracks[i], timeline->used);
	return err;
}

int output_html(struct output *out, const struct hwt_result *result,
		const struct timeline *timeline)
{
	FILE *data;
	int err;

	page_begin(out, FILES);
	data = page_open_data(out, "result");
	err = hwt_result_write(result, data);
	page_close_data(out, data);
	return err					  ?:
		       write_timeline(out, timeline)	  ?:
		       profile_put_page_data(out, result) ?:
							    page_end(out, FILES);
}
