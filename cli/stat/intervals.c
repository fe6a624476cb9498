// SPDX-License-Identifier: MIT
/* stat -I: a report for each interval, as it ends. */
#include <inttypes.h>
#include <sys/prctl.h>

#include "series.h"
#include "stat/stat.h"

/* Waits for the interval's end. Returns 1 if it is the last. */
static int next_interval(struct stat_run *stat, struct series *series, struct hwt_result **result)
{
	int ended = signals_wait(&stat->measure.signals, series->counters, series->deadline_ns);
	int err = ended > 0 ? hwt_stop(series->counters) : ended;

	if (!err)
		err = series_cut(series);
	if (!err)
		err = series_result(series, stat->measure.per, result);
	if (!err && series->missed)
		hwt_findings_add(&(*result)->findings, HWT_WARNING, "missed-tick", NULL,
				 "%" PRIu64 " tick%s missed: this interval is longer, and no count "
				 "is lost",
				 series->missed, series->missed == 1 ? " was" : "s were");
	return err ? err : ended;
}

/* Takes the result. */
static int report(struct stat_run *stat, struct hwt_result *result, struct hwt_findings *reported)
{
	int err = drop_repeated_findings(&result->findings, reported);

	if (!err)
		err = stat_report(stat, result);
	hwt_result_free(result);
	return err;
}

int stat_intervals(struct stat_run *stat, struct hwt_result **total)
{
	struct hwt_findings reported = { 0 };
	struct hwt_result *last = NULL;
	struct series series;
	int err = series_start(&series, &stat->measure, stat->interval_ns);

	if (err)
		return err;
	/* Only now, so that the command keeps its own slack. */
	prctl(PR_SET_TIMERSLACK, 1UL);
	while (!err && !(err = next_interval(stat, &series, &last))) {
		err = report(stat, last, &reported);
		last = NULL;
	}
	if (err > 0)
		err = hwt_collect(series.counters, NULL, series.after, stat->measure.per, total);
	series_end(&series, err ? NULL : &last->findings);
	if (err)
		hwt_result_free(last);
	else
		err = report(stat, last, &reported);
	hwt_findings_clear(&reported);
	return err;
}
