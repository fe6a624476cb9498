/* SPDX-License-Identifier: MIT */
/* Gathers the series that a page draws: that of one file, or one for each rank of a job. */
#ifndef CLI_REPORT_PLOTS_H
#define CLI_REPORT_PLOTS_H

#include "output/timeline.h"

/* The page's room is shared among `files`. With several, this series is a rank's, from `path`. */
void plots_start(struct page_extras *page, const struct hwt_result *first, const char *path,
		 int files);

/* `sum` is that of the interval's places and tasks, or NULL if it has none. */
int plots_add(struct page_extras *page, const struct hwt_result *interval,
	      const struct hwt_result *sum);
void plots_clear(struct page_extras *page);

#endif
