// SPDX-License-Identifier: MIT
/* A series thinned to a size that can be drawn. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/util.h>

#include "output/point.h"
#include "output/timeline.h"

#define TRACKS_MAX 8192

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

static void halve(struct timeline *timeline)
{
	for (size_t t = 0; t < timeline->track_count; t++) {
		struct slot *slots = timeline->tracks[t]->slots;

		for (size_t i = 0; i < TIMELINE_SLOTS / 2; i++) {
			slots[i] = slots[2 * i];
			join_slots(&slots[i], &slots[2 * i + 1]);
		}
		memset(slots + TIMELINE_SLOTS / 2, 0, TIMELINE_SLOTS / 2 * sizeof(*slots));
	}
	for (size_t i = 0; i < TIMELINE_SLOTS / 2; i++)
		timeline->ends_ns[i] = timeline->ends_ns[2 * i + 1];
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
	if (found || timeline->track_count == TRACKS_MAX)
		return found ? *found : NULL;
	track = need(calloc(1, sizeof(*track)));
	track->name = need(strdup(point->name));
	track->unit = need(strdup(point->unit));
	track->place = key.place;
	track->is_metric = key.is_metric;
	if (hwt_task_copy(&track->task, &key.task))
		need(NULL);
	need(tsearch(track, &timeline->track_tree, by_name_and_place));
	if (hwt_append(timeline->tracks, timeline->track_count, track))
		need(NULL);
	return track;
}

int timeline_add_figures(struct timeline *timeline, const struct hwt_figures *figures,
			 uint64_t elapsed_ns)
{
	struct point point;

	for (size_t i = 0; get_point(&point, figures, i, elapsed_ns); i++) {
		struct track *track = find_track(timeline, &point);
		struct slot slot = { .status = point.status };

		if (!track)
			return hwt_fail(-E2BIG, "too-large", "count fewer events, or --per socket",
					"a page can draw at most %d series, where each count or "
					"metric of each CPU, core, socket or task is one",
					TRACKS_MAX);
		if (track->last_interval == timeline->intervals)
			continue;
		track->last_interval = timeline->intervals;
		slot.cause = keep_cause(timeline, point.cause);
		if (point.status != HWT_MISSING) {
			slot.seconds = (double)HWT_MAX(elapsed_ns, 1) / 1e9;
			slot.area = point.level * slot.seconds;
			slot.amount = point.amount;
			slot.low = slot.high = (float)point.level;
		}
		join_slots(&track->slots[timeline->used - 1], &slot);
	}
	return 0;
}

int timeline_add(struct timeline *timeline, const struct hwt_result *interval)
{
	if (!timeline->intervals)
		timeline->start_ns =
			interval->time_ns - HWT_MIN(interval->elapsed_ns, interval->time_ns);
	if (timeline->intervals >> timeline->halvings == TIMELINE_SLOTS)
		halve(timeline);
	timeline->used = (timeline->intervals++ >> timeline->halvings) + 1;
	timeline->ends_ns[timeline->used - 1] = interval->time_ns;
	return timeline_add_figures(timeline, &interval->figures, interval->elapsed_ns);
}

static void free_track(void *node)
{
	struct track *track = node;

	free(track->name);
	free(track->unit);
	hwt_task_clear(&track->task);
	free(track);
}

void timeline_clear(struct timeline *timeline)
{
	tdestroy(timeline->track_tree, free_track);
	tdestroy(timeline->causes, free);
	free(timeline->tracks);
	*timeline = (struct timeline){ 0 };
}
