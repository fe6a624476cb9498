// SPDX-License-Identifier: MIT
/* Where the report of hwtally stat goes, and when. */
#include <string.h>
#include <unistd.h>

#include <hwtally/job.h>

#include "commands/stat/stat.h"

/*
 * After each sleep the caches are cold, and formatting an interval costs several times what reading
 * it does. Nobody waits for a file's next line, so the intervals of this long are formatted
 * together.
 */
#define FILE_DELAY_NS 20000000

static int open_file(struct stat_run *stat, const struct call *call)
{
	char *path hwt_auto_free = NULL;
	int err;

	if (!stat->output)
		return report_file_borrow(&stat->report, STDERR_FILENO, call->format);
	err = choose_report_path(&path, stat->output, &stat->measure, call);
	return err ?: report_file_open(&stat->report, path, call->format);
}

int write_stat_report(struct stat_run *stat, struct hwt_result *result)
{
	int err = 0;

	if (!stat->report.out.started)
		err = hwt_result_set_job(result, stat->output && strstr(stat->output, "%h"));
	if (!err)
		err = output_result(&stat->report.out, result);
	return err || stat->report.out.held ? err : report_file_commit(&stat->report);
}

/* An error from here would kill the command, so it is kept until the command has ended. */
static int report_interval(struct hwt_result *interval, void *context)
{
	struct stat_run *stat = context;
	int err;

	if (stat->unwritten.count)
		return 0;
	/* This waits until the command has started, so that the command keeps its own slack. */
	if (!stat->intervals++)
		hwt_use_exact_timers();
	stat->report.out.held = stat->intervals % stat->measure.options.interval_batch;
	err = write_stat_report(stat, interval);
	if (err && stat->measure.options.command &&
	    hwt_findings_add_error(&stat->unwritten, HWT_ERROR))
		return 0;
	return err;
}

int finish_series(struct stat_run *stat)
{
	if (!stat->unwritten.count)
		return report_file_commit(&stat->report);
	hwt_raise(stat->unwritten.items[0]);
	return -EIO;
}

int open_stat_report(struct stat_run *stat, const struct call *call)
{
	struct hwt_measurement_options *asked = &stat->measure.options;
	int err = open_file(stat, call);

	if (err || !asked->interval_ns)
		return err;
	asked->on_interval = report_interval;
	asked->interval_batch =
		HWT_MAX(stat->report.regular ? FILE_DELAY_NS / asked->interval_ns : 0, 1);
	return 0;
}

void print_stat_failure(const struct stat_run *stat, struct call *call)
{
	if (stat->output || call->format == FORMAT_TABLE)
		print_last_error();
	else
		print_failure_as_result(&stat->measure, call->format, stat->report.out.started);
}
