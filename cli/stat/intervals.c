// SPDX-License-Identifier: MIT
/* stat -I: a report for each interval, as it ends. */
#include <inttypes.h>
#include <sys/prctl.h>

#include "series.h"
#include "stat/stat.h"

static int report_interval(struct stat_run *stat, struct series *series,
			   struct hwt_findings *reported)
{
	struct hwt_result *result;
	int err = series_cut(series);

	if (!err)
		err = series_result(series, stat->measure.per, &result);
	if (err)
		return err;
	err = drop_repeated_findings(&result->findings, reported);
	if (series->missed)
		hwt_findings_add(&result->findings, HWT_WARNING, "missed-tick", NULL,
				 "%" PRIu64
				 " tick%s missed: this interval is longer, and no count is lost",
				 series->missed, series->missed == 1 ? " was" : "s were");
	if (!err)
		err = stat_report(stat, result);
	hwt_result_free(result);
	return err;
}

int stat_intervals(struct stat_run *stat, struct hwt_result **total)
{
	struct hwt_findings reported = { 0 };
	struct series series;
	int ended = 0, err = series_start(&series, &stat->measure, stat->interval_ns);

	if (err)
		return err;
	/* Only now, so that the command keeps its own slack. */
	prctl(PR_SET_TIMERSLACK, 1UL);
	while (!err && !ended) {
		ended = signals_wait(&stat->measure.signals, series.counters, series.deadline_ns);
		if (ended)
			err = ended < 0 ? ended : hwt_stop(series.counters);
		if (!err)
			err = report_interval(stat, &series, &reported);
	}
	if (!err)
		err = hwt_collect(series.counters, NULL, series.after, stat->measure.per, total);
	hwt_findings_clear(&reported);
	series_end(&series);
	return err;
}
