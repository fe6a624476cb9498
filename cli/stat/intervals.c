// SPDX-License-Identifier: MIT
/* stat -I: a report for each interval, as it ends. */
#include <inttypes.h>
#include <sys/prctl.h>

#include "series.h"
#include "stat/stat.h"

/* Beyond this many, a finding may be repeated: memory must not grow with the length of a run. */
#define REMEMBERED_MAX 256

/* Each count carries its cause in every interval; the explanation is needed only once. */
static int drop_repeated(struct hwt_findings *findings, struct hwt_findings *reported)
{
	struct hwt_findings fresh = { 0 };
	int err = 0;

	if (reported->count > REMEMBERED_MAX)
		hwt_findings_clear(reported);
	for (size_t i = 0; !err && i < findings->count; i++) {
		size_t known = reported->count;

		if (!hwt_findings_add_copy(reported, findings->items[i]) ||
		    (reported->count > known && !hwt_findings_add_copy(&fresh, findings->items[i])))
			err = -ENOMEM;
	}
	hwt_findings_clear(findings);
	*findings = fresh;
	return err;
}

static int report_interval(struct stat_run *stat, struct series *series,
			   struct hwt_findings *reported)
{
	struct hwt_result *result;
	int err = series_cut(series, &result);

	if (err)
		return err;
	err = drop_repeated(&result->findings, reported);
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
		err = hwt_collect(series.counters, NULL, series.before, stat->measure.per, total);
	hwt_findings_clear(&reported);
	series_end(&series);
	return err;
}
