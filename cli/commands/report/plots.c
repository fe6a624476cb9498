// SPDX-License-Identifier: MIT
/* Gathers the series that a page draws: that of one file, or one for each rank of a job. */
#include "common/cli.h"
#include "plots.h"

void plots_clear(struct page_extras *page)
{
	hwt_for_each(timeline, page->timelines, page->timeline_count)
		timeline_free(timeline);
	free(page->timelines);
	page->timelines = NULL;
	page->timeline_count = 0;
}

/* A job's totals are still worth a page where its ranks are too many to draw. */
static void check_room(struct page_extras *page, int files)
{
	size_t tracks = page->timeline_count ? page->timelines[0]->track_count : 0;

	if (files > 1 && tracks * HWT_MAX((size_t)files, page->timeline_count) > PAGE_TRACKS_MAX) {
		plots_clear(page);
		page->too_many_tracks = true;
	}
}

void plots_start(struct page_extras *page, const struct hwt_result *first, const char *path,
		 int files)
{
	struct timeline *timeline;

	check_room(page, files);
	if (page->too_many_tracks)
		return;
	timeline = timeline_new(PAGE_SLOTS_MAX / (size_t)files);
	timeline->rank = first->rank;
	if (files > 1)
		timeline->label = need(first->rank >= 0 ? hwt_format("rank %d", first->rank) :
							  hwt_format("%s", path));
	append_item(page->timelines, page->timeline_count, timeline);
}

/* Of a rank, only the sums are drawn. */
int plots_add(struct page_extras *page, const struct hwt_result *interval,
	      const struct hwt_result *sum)
{
	struct timeline *timeline;
	int err = 0;

	if (page->too_many_tracks)
		return 0;
	timeline = page->timelines[page->timeline_count - 1];
	timeline_advance(timeline, interval);
	if (!sum || !timeline->label)
		err = timeline_add(timeline, &interval->figures, interval->elapsed_ns);
	return err || !sum ? err : timeline_add(timeline, &sum->figures, interval->elapsed_ns);
}
