// SPDX-License-Identifier: MIT
/* hwtally stat: count a command, a process, CPUs or a control group. */
#include <inttypes.h>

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
	asked->metrics = asked->backend = NULL;
	asked->per = HWT_PER_TOTAL;
	asked->interval_ns = 0;
	return 0;
}

static int note_standing_by(struct hwt_result *result)
{
	hwt_figures_clear(&result->figures);
	hwt_findings_clear(&result->findings);
	return hwt_add_finding(&result->findings, HWT_NOTE, "counted-elsewhere", NULL,
			       "the first rank on each host counts the whole machine");
}

static int show_run(uint64_t run, size_t pass, size_t passes, void *context)
{
	struct stat_run *stat = context;
	uint64_t repeats = stat->measure.options.repeats;

	stat->progress = passes > 1 || repeats > 1;
	if (passes > 1)
		show_progress("pass %zu of %zu", pass + 1, passes);
	else if (repeats > 1)
		show_progress("run %" PRIu64 " of %" PRIu64, run + 1, repeats);
	return 0;
}

static int count_and_report(struct stat_run *stat, struct hwt_measurement *measurement,
			    struct hwt_result **total)
{
	int err = hwt_measurement_run(measurement, total),
	    received = stat->measure.signals.received;

	if (stat->progress)
		show_progress(NULL);
	if (err || stat->measure.options.interval_ns)
		return err ?: finish_series(stat);
	if (received && hwt_findings_find(&(*total)->findings, "interrupted"))
		(*total)->exit_status = EXIT_BY_SIGNAL(received);
	if (stat->bystander)
		err = note_standing_by(*total);
	return err ?: write_stat_report(stat, *total);
}

int stat_main(struct call *call)
{
	struct stat_run stat = { 0 };
	struct hwt_measurement *measurement = NULL;
	struct hwt_result *total = NULL;
	int err, status;

	read_stat_options(&stat, call);
	err = measure_prepare(&stat.measure, call);
	if (!err && call->argc && counts_whole_machine(&stat.measure) && hwt_job_local_rank() > 0)
		err = stand_by(&stat);
	if (!err)
		err = open_stat_report(&stat, call);
	/* Progress would spoil a report for programs on standard error. */
	if (stat.output || call->format == FORMAT_TABLE)
		stat.measure.options.on_run = show_run;
	if (!err)
		err = hwt_measurement_open(&measurement, &stat.measure.options);
	if (!err)
		err = count_and_report(&stat, measurement, &total);
	status = err ? measure_failure_status(err) : measure_exit_status(&stat.measure, total);
	if (err)
		print_stat_failure(&stat, call);
	measure_close(measurement, !err);
	if (report_file_close(&stat.report) && !err) {
		print_last_error();
		status = EXIT_OWN_FAILURE;
	}
	hwt_result_free(total);
	hwt_findings_clear(&stat.unwritten);
	measure_clear(&stat.measure);
	return status;
}
