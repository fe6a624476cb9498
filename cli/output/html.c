// SPDX-License-Identifier: MIT
/* A result as a page: its data as JSON, and a script that draws it. Users' text stays text. */
#include <json.h>
#include <math.h>

#include <hwtally/util.h>

#include "output/page.h"
#include "output/profile.h"
#include "output/timeline.h"

/* Each script adds its sections, so this is their order on the page. */
#define FILES                                                                              \
	"result.js totals.js series.css series.js cursor.js chart.js heat.js overtime.js " \
	"places.js regions.js machine.js"
#define PROFILE_FILES \
	"result.js totals.js profile.css profile.js flame.js source.js places.js machine.js"

/* Five digits are more than a plot can show, and keep the page small. */
#define LEVEL_DIGITS 5
#define LEVEL_PRECISION 1e-5

/* An array of numbers that is written as text: as objects it would take twenty times the room. */
struct numbers {
	FILE *stream;
	char *text;
	size_t size;
};

static void start_numbers(struct numbers *numbers)
{
	numbers->stream = need(open_memstream(&numbers->text, &numbers->size));
}

/* With 0 digits, the number is written in full. */
static void add_number(struct numbers *numbers, double number, int digits)
{
	if (!isfinite(number))
		fputs(",null", numbers->stream);
	else if (number == floor(number) && fabs(number) < (digits ? 1e9 : 1e18))
		fprintf(numbers->stream, ",%lld", (long long)number);
	else
		fprintf(numbers->stream, ",%.*g", digits ?: 9, number);
}

static void put_numbers(struct json_object *parent, const char *key, struct numbers *numbers)
{
	struct json_object *array = hwt_json_put_array(parent, key);

	fputs(ftell(numbers->stream) ? "]" : ",]", numbers->stream);
	if (fclose(numbers->stream))
		need(NULL);
	numbers->text[0] = '[';
	json_object_set_serializer(need(array), json_object_userdata_to_json_string, numbers->text,
				   json_object_free_userdata);
}

enum field {
	AMOUNT,
	LEVEL,
	LOW,
	HIGH
};

static void put_field(struct json_object *root, const struct track *track, enum field field)
{
	static const char *const keys[] = { "amounts", "levels", "lows", "highs" };
	struct numbers numbers;

	start_numbers(&numbers);
	hwt_for_each_struct(slot, track->slots, track->slot_count) {
		double values[] = { slot->amount, slot->area / slot->seconds, slot->low,
				    slot->high };

		add_number(&numbers, slot->seconds ? values[field] : NAN,
			   field == AMOUNT ? 0 : LEVEL_DIGITS);
	}
	put_numbers(root, keys[field], &numbers);
}

static double step_length(const struct timeline *timeline, size_t index)
{
	return (double)(timeline->steps[index].end_ns -
			(index ? timeline->steps[index - 1].end_ns : timeline->start_ns));
}

/* Most counts' levels are their amounts over their steps' lengths, which the script works out. */
static bool needs_levels(const struct timeline *timeline, const struct track *track)
{
	double factor = hwt_same(track->amount_unit, "ns") ? 1 : 1e9;

	hwt_for_each_struct(slot, track->slots, track->slot_count) {
		double derived = slot->amount * factor / step_length(timeline, slot_at);

		if (slot->seconds && !(fabs(derived * slot->seconds - slot->area) <=
				       LEVEL_PRECISION * fabs(slot->area)))
			return true;
	}
	return track->is_metric;
}

/* The index among `verdicts` of [status, cause], which is added if it is new. */
static size_t find_verdict(struct json_object *verdicts, const struct slot *slot)
{
	size_t count = json_object_array_length(verdicts);
	struct json_object *verdict;

	/* Causes are words of our own, and few. A file with more gets the status without them. */
	const char *cause = count < 200 ? slot->cause : NULL;

	for (size_t i = 0; i < count; i++) {
		verdict = json_object_array_get_idx(verdicts, i);
		if (json_object_get_int(json_object_array_get_idx(verdict, 0)) ==
			    (int)slot->status &&
		    hwt_same(json_object_get_string(json_object_array_get_idx(verdict, 1)), cause))
			return i;
	}
	verdict = hwt_json_put_array(verdicts, NULL);
	hwt_json_put_int(verdict, NULL, slot->status);
	hwt_json_put_string(verdict, NULL, cause);
	return count;
}

/* "runs" has pairs of a verdict's index and the number of slots in a row that have it. */
static void put_verdicts(struct json_object *root, const struct track *track)
{
	struct json_object *verdicts = need(hwt_json_put_array(root, "verdicts"));
	const struct slot *slots = track->slots;
	struct numbers runs;

	start_numbers(&runs);
	for (size_t first = 0, end = 0; first < track->slot_count; first = end) {
		while (end < track->slot_count && slots[end].status == slots[first].status &&
		       slots[end].cause == slots[first].cause)
			end++;
		add_number(&runs, (double)find_verdict(verdicts, &slots[first]), 0);
		add_number(&runs, (double)(end - first), 0);
	}
	put_numbers(root, "runs", &runs);
}

static int write_track(struct output *out, const struct timeline *timeline, size_t index,
		       const struct track *track)
{
	struct json_object *root = need(json_object_new_object());
	char place[PLACE_MAX];

	name_row(place, &track->task, &track->place);
	hwt_json_put_u64(root, "timeline", index);
	hwt_json_put_string(root, "name", track->name);
	hwt_json_put_string(root, "unit", track->unit);
	hwt_json_put_string(root, "amount_unit", track->amount_unit);
	hwt_json_put_string(root, "place", timeline->label ?: place);
	put_verdicts(root, track);
	if (!track->is_metric)
		put_field(root, track, AMOUNT);
	if (needs_levels(timeline, track))
		put_field(root, track, LEVEL);
	if (timeline->halvings) {
		put_field(root, track, LOW);
		put_field(root, track, HIGH);
	}
	return page_put_data(out, "track", root);
}

static int write_timeline(struct output *out, const struct timeline *timeline, size_t index)
{
	struct json_object *root = need(json_object_new_object());
	struct numbers lengths, late;
	int err;

	hwt_json_put_string(root, "label", timeline->label);
	hwt_json_put_int(root, "rank", timeline->rank);
	hwt_json_put_u64(root, "intervals", timeline->intervals);
	hwt_json_put_u64(root, "per_step", HWT_BIT(timeline->halvings));
	hwt_json_put_u64(root, "start_ns", timeline->start_ns);
	start_numbers(&lengths);
	start_numbers(&late);
	for (size_t i = 0; i < timeline->step_count; i++) {
		add_number(&lengths, step_length(timeline, i), 0);
		if (timeline->steps[i].late)
			add_number(&late, (double)i, 0);
	}
	put_numbers(root, "lengths_ns", &lengths);
	put_numbers(root, "late_steps", &late);
	err = page_put_data(out, "timeline", root);
	for (size_t i = 0; !err && i < timeline->track_count; i++)
		err = write_track(out, timeline, index, timeline->tracks[i]);
	return err;
}

static int write_result(struct output *out, const char *kind, const struct hwt_result *result)
{
	FILE *data = page_open_data(out, kind);
	int err = hwt_result_write(result, data);

	page_close_data(out, data);
	return err;
}

int output_html(struct output *out, const struct hwt_result *result,
		const struct page_extras *extras)
{
	const char *files = result->profile ? PROFILE_FILES : FILES;
	int err;

	page_begin(out, files);
	err = write_result(out, "result", result);
	if (!err && extras->sum)
		err = write_result(out, "sum", extras->sum);
	if (!err && extras->too_many_tracks)
		err = page_put_data(out, "tracks-max", json_object_new_int(PAGE_TRACKS_MAX));
	for (size_t i = 0; !err && i < extras->timeline_count; i++)
		err = write_timeline(out, extras->timelines[i], i);
	return err ?: profile_put_page_data(out, result) ?: page_end(out, files);
}
