// SPDX-License-Identifier: MIT
/* hwtally stat: count a command, a process, CPUs or a control group. */
#include <hwtally/job.h>

#include "commands/stat/stat.h"

bool counts_whole_machine(const struct measure *measure)
{
	const struct hwt_measurement_options *asked = &measure->options;

	return !measure_has_target(measure) &&
	       ((asked->flags & HWT_ALL_CPUS) || hwt_backend_is_direct(asked->backend));
}

/* Of a host's ranks, only the first counts the whole machine. The others just run the command. */
static int stand_by(struct stat_run *stat)
{
	struct hwt_measurement_options *asked = &stat->measure.options;

	if (asked->flags & HWT_MEASURE_PASSES)
		return hwt_fail(-EINVAL, "bad-input", "run the whole job once for each pass",
				"--passes cannot count the whole machine inside a job");
	stat->bystander = true;
	asked->flags = HWT_ALLOW_MISSING;
	asked->events = "task-clock:u";
	asked->metrics = asked->optional_events = asked->backend = NULL;
	asked->per = HWT_PER_TOTAL;
	asked->interval_ns = asked->interval_count = asked->delay_ns = 0;
	stat->measure.excuses_unsupported = false;
	return 0;
}

static int note_standing_by(struct hwt_result *result)
{
	hwt_figures_clear(&result->figures);
	hwt_findings_clear(&result->findings);
	return hwt_add_finding(&result->findings, HWT_NOTE, "counted-elsewhere", NULL,
			       "the first rank on each host counts the whole machine");
}

static int count_and_report(struct stat_run *stat, struct hwt_result **total)
{
	struct hwt_findings failure hwt_auto_clear = { 0 };
	int err = hwt_measurement_run(stat->measurement, total);
	int received = stat->measure.signals.received;

	if (err)
		need(hwt_findings_add_error(&failure, HWT_ERROR));
	finish_run(stat);
	if (err) {
		hwt_raise(failure.items[0]);
		return err;
	}
	if (stat->measure.options.interval_ns)
		return finish_series(stat, *total);
	if (received && hwt_findings_find(&(*total)->findings, "interrupted"))
		(*total)->exit_status = EXIT_BY_SIGNAL(received);
	if (stat->bystander)
		err = note_standing_by(*total);
	return err ?: write_stat_report(stat, *total);
}

static int open_and_count(struct stat_run *stat, struct call *call, struct hwt_result **total)
{
	int err = measure_prepare(&stat->measure, call);

	if (!err && call->argc && counts_whole_machine(&stat->measure) && hwt_job_local_rank() > 0)
		err = stand_by(stat);
	if (!err)
		err = open_steps(stat, call) ?: open_stat_report(stat, call);
	if (!err)
		err = hwt_measurement_open(&stat->measurement, &stat->measure.options);
	return err ?: count_and_report(stat, total);
}

/* These words are taken for commands first, as there may be programs of those names. */
static void explain_subcommand(const struct call *call)
{
	if (hwt_same(hwt_last_finding()->cause, "exec-failed") &&
	    hwt_word_in(call->argv[0], "record report"))
		hwt_set_fix("for perf stat's record and report, use `hwtally stat --format json -o "
			    "FILE` and `hwtally report FILE`");
}

int stat_main(struct call *call)
{
	struct stat_run stat = { 0 };
	struct hwt_result *total = NULL;
	int err, status;

	read_stat_options(&stat, call);
	err = open_and_count(&stat, call, &total);
	status = err ? measure_failure_status(err) : measure_exit_status(&stat.measure, total);
	if (!status && (stat.post_failed || hwt_findings_find(&total->findings, "not-started")))
		status = EXIT_OWN_FAILURE;
	if (err) {
		explain_subcommand(call);
		print_stat_failure(&stat, call);
	}
	measure_close(stat.measurement, !err);
	if (report_file_close(&stat.report) && !err) {
		print_last_error();
		status = EXIT_OWN_FAILURE;
	}
	hwt_control_close(&stat.control);
	hwt_result_free(total);
	hwt_findings_clear(&stat.unwritten);
	hwt_findings_clear(&stat.notes);
	free(stat.cpus);
	measure_clear(&stat.measure);
	return status;
}
