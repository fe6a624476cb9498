// SPDX-License-Identifier: MIT
/* hwtally stat: count a command, a process, CPUs or a control group. */
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <hwtally/job.h>

#include "common/regions.h"
#include "commands/stat/stat.h"

/* As in env(1) and timeout(1), which leave the other statuses to the command. */
#define EXIT_OWN_FAILURE 125

#define INTERVAL_MAX_MS 86400000
#define REPEATS_MAX 100000

enum {
	OPTION_PASSES = 0x100,
	OPTION_REGIONS,
};

static const struct option options[] = {
	EVENT_OPTIONS,
	TARGET_OPTIONS,
	COMMAND_OPTIONS,
	{ "pid", required_argument, NULL, 'p' },
	{ "interval", required_argument, NULL, 'I' },
	{ "repeat", required_argument, NULL, 'r' },
	{ "output", required_argument, NULL, 'o' },
	{ "regions", optional_argument, NULL, OPTION_REGIONS },
	{ "passes", no_argument, NULL, OPTION_PASSES },
	{ NULL },
};

static void ask_for_regions(struct stat_run *stat, const struct call *call)
{
	if (optarg && strcasecmp(optarg, "thread") != 0)
		usage_error(call, "it is --regions or --regions=thread, not '%s'", optarg);
	stat->measure.regions = true;
	stat->by_thread |= optarg != NULL;
}

static void read_options(struct stat_run *stat, struct call *call)
{
	int option;

	while ((option = next_option(call)) != -1) {
		if (option == 'p')
			stat->measure.options.pid =
				(int64_t)number_argument(call, "-p", 1, INT_MAX);
		else if (option == 'I')
			stat->interval_ns =
				number_argument(call, "-I", 1, INTERVAL_MAX_MS) * 1000000;
		else if (option == 'r')
			stat->repeats = number_argument(call, "-r", 1, REPEATS_MAX);
		else if (option == 'o')
			stat->output = optarg;
		else if (option == OPTION_PASSES)
			stat->in_passes = true;
		else if (option == OPTION_REGIONS)
			ask_for_regions(stat, call);
		else if (option == OPTION_PER && strcasecmp(optarg, "thread") == 0)
			stat->by_thread = true;
		else
			measure_option(&stat->measure, call, option);
	}
	if (call->argc)
		stat->measure.options.command = call->argv;
	stat->progress = stat->output || call->format == FORMAT_TABLE;
}

static bool counts_whole_machine(const struct measure *measure)
{
	const struct hwt_options *asked = &measure->options;

	return !asked->cpus && !asked->cgroup && !asked->pid &&
	       ((asked->flags & HWT_ALL_CPUS) || measure_is_direct(measure));
}

static void check_options(const struct stat_run *stat, const struct call *call)
{
	const struct hwt_options *asked = &stat->measure.options;
	bool reruns = stat->repeats > 1 || stat->in_passes;

	if (!asked->command && !asked->cpus && !asked->cgroup && !asked->pid &&
	    !counts_whole_machine(&stat->measure))
		usage_error(call, "name a command to count, or use -p, -a, -C or -G");
	if (!asked->command && (reruns || asked->pin))
		usage_error(call, "-r, --passes and --pin need a command");
	if (stat->interval_ns && reruns)
		usage_error(call,
			    "-I shows one run over time, so it does not go with -r or --passes");
	if (stat->interval_ns && hwt_same(asked->backend, "estimate"))
		usage_error(call, "--estimate gives only totals, so it does not go with -I");
	if (stat->by_thread && !stat->measure.regions)
		usage_error(call, "--per thread is for --regions");
	regions_check(&stat->measure, call);
	if (stat->measure.regions && (stat->interval_ns || stat->in_passes))
		usage_error(call,
			    "--regions reports whole runs, so it does not go with -I or --passes");
	if (stat->by_thread && reruns)
		usage_error(call, "each run has other threads, so -r takes --regions summed");
}

/* Of a host's ranks, only the first counts the whole machine. The others just run the command. */
static int stand_by(struct stat_run *stat)
{
	struct measure *measure = &stat->measure;

	stat->bystander = true;
	stat->interval_ns = 0;
	measure->per = HWT_PER_TOTAL;
	measure->options.backend = NULL;
	measure->options.flags = HWT_STOPPED | HWT_ALLOW_MISSING;
	hwt_metrics_free(measure->metrics);
	measure->metrics = NULL;
	if (stat->in_passes)
		return hwt_fail(-EINVAL, "bad-input", "run the whole job once for each pass",
				"--passes cannot count the whole machine inside a job");
	return hwt_set_string(&measure->events, "task-clock:u");
}

static int note_standing_by(struct hwt_result *result)
{
	hwt_figures_clear(&result->figures);
	hwt_findings_clear(&result->findings);
	if (!hwt_findings_add(&result->findings, HWT_NOTE, "counted-elsewhere", NULL,
			      "the first rank on each host counts the whole machine"))
		return -ENOMEM;
	return 0;
}

static int open_report(struct stat_run *stat, enum format format)
{
	char *path;
	int err;

	if (!stat->output)
		return report_file_borrow(&stat->report, STDERR_FILENO, format);
	err = hwt_job_expand_path(&path, stat->output);
	if (err)
		return err;
	err = report_file_open(&stat->report, path, format);
	free(path);
	return err;
}

int stat_report(struct stat_run *stat, struct hwt_result *result)
{
	int err = 0;

	if (!stat->report.out.started) {
		err = measure_describe(&stat->measure, result);
		if (!err)
			err = hwt_result_set_job(result,
						 stat->output && strstr(stat->output, "%h"));
		if (!err)
			err = report_file_begin(&stat->report);
	}
	return err ? err : output_result(&stat->report.out, result);
}

static int run_once(struct stat_run *stat, struct passes *passes, struct hwt_result **result)
{
	if (passes)
		return passes_run(passes, stat, result);
	if (stat->measure.regions)
		return regions_run(&stat->measure, stat->by_thread, result);
	return measure_run(&stat->measure, NULL, result);
}

static void note_interruption(const struct stat_run *stat, struct hwt_result *total,
			      const char *outcome)
{
	total->exit_status = EXIT_BY_SIGNAL(stat->measure.signals.received);
	need(hwt_findings_add(&total->findings, HWT_WARNING, "interrupted", NULL,
			      "stopped after %zu of %" PRIu64 " runs; %s",
			      HWT_MAX(total->elapsed_runs.count, 1), stat->repeats, outcome));
}

/* A run that a signal cut short would drag the mean down, so only whole ones are kept. */
static int run_again(struct stat_run *stat, struct passes *passes, struct hwt_result *total)
{
	struct hwt_result *run;
	int err = run_once(stat, passes, &run);

	if (err)
		return err;
	if (stat->measure.signals.received)
		note_interruption(stat, total, "the run that was cut short is left out");
	else
		err = hwt_result_add_run(total, run);
	hwt_result_free(run);
	return err;
}

static int run_all(struct stat_run *stat, struct hwt_result **total)
{
	struct passes *passes = NULL;
	int err = stat->in_passes ? passes_plan(&passes, &stat->measure) : 0;

	for (uint64_t run = 0; !err && run < stat->repeats; run++) {
		if (stat->progress && stat->repeats > 1)
			show_progress("run %" PRIu64 " of %" PRIu64, run + 1, stat->repeats);
		err = run ? run_again(stat, passes, *total) : run_once(stat, passes, total);
		if (!stat->measure.signals.received)
			continue;
		if (!err && !run && stat->repeats > 1)
			note_interruption(stat, *total, "that run was cut short");
		break;
	}
	if (stat->progress && (stat->repeats > 1 || passes))
		show_progress(NULL);
	if (!err && passes)
		passes_note_drift(passes, &(*total)->findings);
	passes_free(passes);
	return err;
}

static int count_and_report(struct stat_run *stat, struct hwt_result **total)
{
	int err = stat->interval_ns ? stat_intervals(stat, total) : run_all(stat, total);

	if (!err && stat->bystander)
		err = note_standing_by(*total);
	if (!err)
		err = measure_add_metrics(&stat->measure, *total);
	if (!err && !stat->interval_ns)
		err = stat_report(stat, *total);
	return err;
}

static enum hwt_status worst_status(const struct hwt_result *result)
{
	enum hwt_status worst = hwt_figures_status(&result->figures);

	/* A region left open is the program's mistake; a short one's metric may divide by zero. */
	for (size_t i = 0; i < result->region_count; i++) {
		const struct hwt_figures *figures = &result->regions[i]->figures;

		for (size_t j = 0; j < figures->count_count; j++)
			if (!hwt_same(figures->counts[j]->cause, "region-open"))
				worst = HWT_MAX(worst, figures->counts[j]->status);
	}
	return worst;
}

static int exit_status(const struct stat_run *stat, const struct hwt_result *total)
{
	int received = stat->measure.signals.received;
	/* Without a command, Ctrl-C is the ordinary way to end. */
	bool ordinary = !received || (received == SIGINT && !stat->measure.options.command);

	if (total->exit_status > 0)
		return total->exit_status;
	if (total->exit_status < 0 && !ordinary)
		return EXIT_BY_SIGNAL(received);
	if (stat->measure.strict && worst_status(total) >= HWT_SUSPECT)
		return EXIT_OWN_FAILURE;
	return EXIT_SUCCESS;
}

/* A program that reads CSV or JSON from standard error gets the failure in that format. */
static void print_failure(const struct stat_run *stat, struct call *call)
{
	const char *backend = stat->measure.options.backend;
	struct hwt_result *result;
	struct output out;

	if (stat->output || call->format == FORMAT_TABLE) {
		print_last_error();
		return;
	}
	result = need(hwt_result_new());
	need(hwt_findings_add_error(&result->findings, HWT_ERROR));
	result->backend = need(strdup(backend ? backend : "perf"));
	result->interval = stat->interval_ns;
	hwt_result_set_command(result, stat->measure.options.command);
	output_init(&out, stderr, call->format);
	out.started = stat->report.out.started;
	output_result(&out, result);
	hwt_result_free(result);
}

static int failure_status(int err)
{
	if (!hwt_same(hwt_last_finding()->cause, "exec-failed"))
		return EXIT_OWN_FAILURE;
	return err == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int run(struct call *call)
{
	struct stat_run stat = { .repeats = 1 };
	struct hwt_result *total = NULL;
	int err, status;

	read_options(&stat, call);
	check_options(&stat, call);
	err = measure_prepare(&stat.measure, call);
	if (!err && call->argc && counts_whole_machine(&stat.measure) && hwt_job_local_rank() > 0)
		err = stand_by(&stat);
	if (!err)
		err = open_report(&stat, call->format);
	if (!err)
		err = count_and_report(&stat, &total);
	status = err ? failure_status(err) : exit_status(&stat, total);
	if (err)
		print_failure(&stat, call);
	if (report_file_close(&stat.report) && !err) {
		print_last_error();
		status = EXIT_OWN_FAILURE;
	}
	hwt_result_free(total);
	measure_clear(&stat.measure);
	return status;
}

const struct command command_stat = {
	.name = "stat",
	.summary = "count a command, a process, CPUs or a control group",
	.help = "usage: hwtally stat [OPTIONS] [--] COMMAND [ARGUMENTS]\n"
		"       hwtally stat [OPTIONS] -p PID | -a | -C CPUS | -G NAME\n\n"
		"Counts a command with its threads and children, and reports on standard error.\n"
		"Without a command it counts until the process ends or Ctrl-C.\n\n" EVENT_HELP
			COMMAND_HELP
		"  -p, --pid PID        count every thread of a running process\n" TARGET_HELP
		"  -I, --interval MS    report every MS milliseconds\n"
		"  -r, --repeat N       run N times; report the mean and the spread\n"
		"  --regions[=thread]   also the parts that HWT_BEGIN marks; summed, or by thread\n"
		"  --passes             run as often as needed, in place of multiplexing\n"
		"  -o, --output FILE    report to FILE; %h, %r and %p are host, rank and PID\n",
	.takes = TAKES_FORMAT | TAKES_CATALOG,
	.short_options = "+" EVENT_LETTERS TARGET_LETTERS "p:I:r:o:",
	.options = options,
	.usage_status = EXIT_OWN_FAILURE,
	.uses_devices = true,
	.run = run,
};
