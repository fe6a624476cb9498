// SPDX-License-Identifier: MIT
/* A series in a size that a page can hold. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/series.h>
#include <hwtally/util.h>

#include "output/point.h"
#include "output/timeline.h"

static void join_slots(struct slot *slot, const struct slot *more)
{
	if (more->seconds) {
		slot->low = slot->seconds ? HWT_MIN(slot->low, more->low) : more->low;
		slot->high = slot->seconds ? HWT_MAX(slot->high, more->high) : more->high;
	}
	slot->seconds += more->seconds;
	slot->area += more->area;
	slot->amount += more->amount;
	hwt_worsen(&slot->status, &slot->cause, more->status, more->cause);
}

static void halve_track(struct track *track)
{
	for (size_t i = 0; i < track->slot_count; i++)
		if (i % 2)
			join_slots(&track->slots[i / 2], &track->slots[i]);
		else
			track->slots[i / 2] = track->slots[i];
	track->slot_count = (track->slot_count + 1) / 2;
}

static void halve(struct timeline *timeline)
{
	struct timeline_step *steps = timeline->steps;

	hwt_for_each(track, timeline->tracks, timeline->track_count)
		halve_track(track);
	for (size_t i = 0; i < timeline->step_count; i++) {
		bool late = steps[i].late || (i % 2 && steps[i / 2].late);

		steps[i / 2] = (struct timeline_step){ steps[i].end_ns, late };
	}
	timeline->step_count = (timeline->step_count + 1) / 2;
	timeline->halvings++;
}

static int by_text(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* A slot outlives the interval that named its cause. */
static const char *keep_cause(struct timeline *timeline, const char *cause)
{
	char **kept = cause ? tfind(cause, &timeline->causes, by_text) : NULL;

	if (cause && !kept)
		kept = need(tsearch(need(strdup(cause)), &timeline->causes, by_text));
	return kept ? *kept : NULL;
}

static int by_name_and_place(const void *left, const void *right)
{
	const struct track *a = left, *b = right;
	int order = hwt_compare_rows(a, b);

	if (!order)
		order = a->is_metric - b->is_metric;
	return order ? order : strcmp(a->name, b->name);
}

static struct track *find_track(struct timeline *timeline, const struct point *point)
{
	static struct track key;
	struct track **found, *track;

	key.name = (char *)point->name;
	key.place = *point->place;
	key.task = *point->task;
	key.is_metric = point->is_metric;
	found = tfind(&key, &timeline->track_tree, by_name_and_place);
	if (found || timeline->track_count == PAGE_TRACKS_MAX)
		return found ? *found : NULL;
	track = need(calloc(1, sizeof(*track)));
	track->name = need(strdup(point->name));
	track->unit = need(strdup(point->unit));
	track->amount_unit = point->is_metric ? NULL : need(strdup(point->amount_unit));
	track->place = key.place;
	track->is_metric = key.is_metric;
	if (hwt_task_copy(&track->task, &key.task))
		need(NULL);
	need(tsearch(track, &timeline->track_tree, by_name_and_place));
	if (hwt_append(timeline->tracks, timeline->track_count, track))
		need(NULL);
	return track;
}

static void add_point(struct timeline *timeline, struct track *track, const struct point *point,
		      uint64_t elapsed_ns)
{
	struct slot slot = { .status = point->status, .cause = keep_cause(timeline, point->cause) };

	if (point->status != HWT_MISSING) {
		slot.seconds = (double)HWT_MAX(elapsed_ns, 1) / 1e9;
		slot.area = point->level * slot.seconds;
		slot.amount = point->amount;
		slot.low = slot.high = (float)point->level;
	}
	while (track->slot_count < timeline->step_count)
		if (hwt_append(track->slots, track->slot_count, (struct slot){ 0 }))
			need(NULL);
	join_slots(&track->slots[track->slot_count - 1], &slot);
	/* A task goes by its last name, which is that of the program that it has become. */
	if (!hwt_same(track->task.comm, point->task->comm) &&
	    hwt_task_copy(&track->task, point->task))
		need(NULL);
}

int timeline_add(struct timeline *timeline, const struct hwt_figures *figures, uint64_t elapsed_ns)
{
	struct point point;

	for (size_t i = 0; get_point(&point, figures, i, elapsed_ns); i++) {
		struct track *track = find_track(timeline, &point);

		if (!track)
			return hwt_fail(-E2BIG, "too-large", "count fewer events, or --per socket",
					"a page can draw at most %d series, where each count or "
					"metric of each CPU, core, socket or task is one",
					PAGE_TRACKS_MAX);
		if (track->last_interval != timeline->intervals)
			add_point(timeline, track, &point, elapsed_ns);
		track->last_interval = timeline->intervals;
	}
	while (timeline->step_count > 1 &&
	       timeline->step_count * HWT_MAX(timeline->track_count, 1) > timeline->slots_max)
		halve(timeline);
	return 0;
}

/* Time never goes back on a page, whatever the file says. */
void timeline_advance(struct timeline *timeline, const struct hwt_result *interval)
{
	struct timeline_step next = { interval->time_ns -
				      HWT_MIN(interval->elapsed_ns, interval->time_ns) };
	struct timeline_step *step;

	if (timeline->step_count)
		next.end_ns = timeline->steps[timeline->step_count - 1].end_ns;
	else
		timeline->start_ns = next.end_ns;
	if (timeline->intervals++ >> timeline->halvings == timeline->step_count &&
	    hwt_append(timeline->steps, timeline->step_count, next))
		need(NULL);
	step = &timeline->steps[timeline->step_count - 1];
	step->end_ns = HWT_MAX(step->end_ns, interval->time_ns);
	step->late |= hwt_interval_is_late(interval);
}

struct timeline *timeline_new(size_t slots_max)
{
	struct timeline *timeline = need(calloc(1, sizeof(*timeline)));

	timeline->slots_max = slots_max;
	return timeline;
}

static void free_track(void *node)
{
	struct track *track = node;

	free(track->name);
	free(track->unit);
	free(track->amount_unit);
	hwt_task_clear(&track->task);
	free(track->slots);
	free(track);
}

void timeline_free(struct timeline *timeline)
{
	tdestroy(timeline->track_tree, free_track);
	tdestroy(timeline->causes, free);
	free(timeline->tracks);
	free(timeline->steps);
	free(timeline->label);
	free(timeline);
}
