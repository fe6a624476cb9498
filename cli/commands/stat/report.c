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

#define CLEAR_TERMINAL "\033[H\033[2J"

static int open_file(struct stat_run *stat, const struct call *call)
{
	char *path hwt_auto_free = NULL;
	int err;

	if (!stat->output)
		return report_file_borrow(&stat->report, stat->perf.log_fd ?: STDERR_FILENO,
					  call->format);
	err = choose_report_path(&path, stat->output, &stat->measure, call);
	if (err)
		return err;
	return stat->perf.append ? report_file_append(&stat->report, path, call->format) :
				   report_file_open(&stat->report, path, call->format);
}

static void print_runs(struct output *out, const struct hwt_runs *runs)
{
	static const struct column columns[] = {
		{ "run", COLUMN_RIGHT },
		{ "elapsed (s)", COLUMN_RIGHT },
		{ "from the mean", COLUMN_RIGHT },
		{ NULL },
	};
	double mean = hwt_runs_mean(runs);
	struct table *table;

	output_text(out, STYLE_PLAIN, "\n");
	table = table_new(out, NULL, columns);
	for (size_t i = 0; i < runs->count; i++) {
		table_row(table);
		table_number(table, i + 1);
		table_format(table, "%.6f", runs->values[i] / 1e9);
		table_format(table, "%+.6f", (runs->values[i] - mean) / 1e9);
	}
	table_finish(table);
}

/* Where perf's parsers read standard error, only -v puts findings there. */
static void print_findings_aside(const struct stat_run *stat, const struct hwt_findings *findings)
{
	struct hwt_findings shown hwt_auto_clear = { 0 };
	bool elsewhere = stat->report.path || hwt_same(stat->output, "-") ||
			 (stat->perf.log_fd && stat->perf.log_fd != STDERR_FILENO);

	if (stat->perf.verbose || elsewhere)
		add_findings_about(&shown, findings, stat->perf.verbose ? HWT_NOTE : HWT_WARNING,
				   NULL);
	if (shown.count)
		print_findings(&shown);
}

static int print_view(struct stat_run *stat, const struct hwt_result *result)
{
	struct hwt_findings findings hwt_auto_clear = { 0 };
	struct output *out = &stat->report.out;
	int err;

	if (stat->perf.interval_clear && result->interval && out->width) {
		fputs(CLEAR_TERMINAL, out->file);
		out->started = has_perf_layout(stat) && out->started;
	}
	if (has_perf_layout(stat)) {
		print_as_perf(stat, result);
		out->started = true;
		err = out->held ? 0 : output_flush(out);
		fold_late_findings(out, result, &findings);
		print_findings_aside(stat, &findings);
		return err;
	}
	err = output_result(out, result);
	if (stat->perf.table && out->format == FORMAT_TABLE && result->elapsed_runs.count)
		print_runs(out, &result->elapsed_runs);
	return err;
}

int write_stat_report(struct stat_run *stat, struct hwt_result *result)
{
	struct result_view view;
	int err = hwt_findings_append(&result->findings, &stat->notes);

	hwt_findings_clear(&stat->notes);
	if (!err && stat->intervals <= 1)
		err = hwt_result_set_job(result, stat->output && strstr(stat->output, "%h"));
	if (err || stat->perf.quiet)
		return err;
	open_view(&view, stat, result);
	err = print_view(stat, &view.result);
	close_view(&view);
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

int finish_series(struct stat_run *stat, struct hwt_result *total)
{
	if (stat->unwritten.count) {
		hwt_raise(stat->unwritten.items[0]);
		return -EIO;
	}
	stat->report.out.held = false;
	if (stat->perf.summary)
		return write_stat_report(stat, total);
	/* These came after the last interval. */
	if (stat->notes.count)
		print_findings(&stat->notes);
	return report_file_commit(&stat->report);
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
	if (stat->output || stat->perf.log_fd || call->format == FORMAT_TABLE)
		print_last_error();
	else
		print_failure_as_result(&stat->measure, call->format, stat->report.out.started);
}
