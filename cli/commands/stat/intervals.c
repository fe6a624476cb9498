// SPDX-License-Identifier: MIT
/* stat -I: a report for each interval. */
#include <inttypes.h>

#include "common/series.h"
#include "commands/stat/stat.h"

/*
 * After each sleep the caches are cold, and formatting an interval costs several times what reading
 * it does. Nobody waits for a file's next line, so those of this long are formatted together.
 */
#define FILE_DELAY_NS 20000000

struct reporter {
	struct stat_run *stat;
	struct series series;
	struct hwt_findings reported;
};

static int interval_result(struct reporter *reporter, size_t index, struct hwt_result **result)
{
	struct measure *measure = &reporter->stat->measure;
	uint64_t missed = reporter->series.cuts[index + 1].missed;
	int err = series_result(&reporter->series, index, measure->per, result);

	if (!err && missed)
		hwt_findings_add(&(*result)->findings, HWT_WARNING, "missed-tick", NULL,
				 "%" PRIu64 " tick%s missed: this interval is longer, and no count "
				 "is lost",
				 missed, missed == 1 ? " was" : "s were");
	return err ? err : measure_add_metrics(measure, *result);
}

static int report(struct reporter *reporter, struct hwt_result *result, bool more_follow)
{
	int err = drop_repeated_findings(&result->findings, &reporter->reported);

	reporter->stat->report.out.held = more_follow;
	return err ? err : stat_report(reporter->stat, result);
}

/* Reports the first `count` of the intervals that are kept. The command outlived them all. */
static int report_batch(struct reporter *reporter, size_t count)
{
	int err = 0;

	for (size_t i = 0; !err && i < count; i++) {
		struct hwt_result *result = NULL;

		err = interval_result(reporter, i, &result);
		if (!err) {
			result->exit_status = -1;
			result->signal = 0;
			err = report(reporter, result, i + 1 < count);
		}
		hwt_result_free(result);
	}
	return err;
}

/* Leaves the last interval unreported. */
static int run_to_end(struct reporter *reporter)
{
	struct series *series = &reporter->series;
	int err = 0;

	while (!err) {
		int ended = signals_wait(&reporter->stat->measure.signals, series->counters,
					 series->deadline_ns);

		err = ended > 0 ? hwt_stop(series->counters) : ended;
		if (!err)
			err = series_cut(series);
		if (!err && ended)
			return report_batch(reporter, series->count - 1);
		if (!err && series->count == series->batch)
			err = report_batch(reporter, series->count);
	}
	return err;
}

int stat_intervals(struct stat_run *stat, struct hwt_result **total)
{
	struct reporter reporter = { .stat = stat };
	struct series *series = &reporter.series;
	struct hwt_result *last = NULL;
	int err = series_start(series, &stat->measure, stat->interval_ns);

	if (err)
		return err;
	if (stat->report.regular && stat->interval_ns < FILE_DELAY_NS)
		series->batch = HWT_MIN(FILE_DELAY_NS / stat->interval_ns, SERIES_BATCH_MAX);
	/* Only now, so that the command keeps its own slack. */
	hwt_use_exact_timers();
	err = run_to_end(&reporter);
	if (!err)
		err = interval_result(&reporter, series->count - 1, &last);
	if (!err)
		err = hwt_collect(series->counters, NULL, series->cuts[series->count].sample,
				  stat->measure.per, total);
	series_end(series, err ? NULL : &last->findings);
	if (!err)
		err = report(&reporter, last, false);
	hwt_result_free(last);
	hwt_findings_clear(&reporter.reported);
	return err;
}
