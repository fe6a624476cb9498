// SPDX-License-Identifier: MIT
/* hwtally stat: count a command, a process, CPUs or a control group. */
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <hwtally/job.h>

#include "common/measure.h"
#include "output/file.h"

/* As in env(1) and timeout(1), which leave the other statuses to the command. */
#define EXIT_OWN_FAILURE 125

#define INTERVAL_MAX_MS 86400000
#define REPEATS_MAX 100000

/*
 * After each sleep the caches are cold, and formatting an interval costs several times what reading
 * it does. Nobody waits for a file's next line, so the intervals of this long are formatted
 * together.
 */
#define FILE_DELAY_NS 20000000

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

struct stat_run {
	struct measure measure; /* first, as it is the context of the callbacks */
	const char *output;	/* as given to -o */
	struct report_file report;
	struct hwt_findings unwritten; /* why the series could not be written */
	uint64_t intervals;	       /* how many have been reported */
	bool bystander;		       /* another rank counts this machine */
	bool progress;		       /* a line of progress has been shown */
};

static uint64_t regions_flags(const struct call *call)
{
	if (optarg && strcasecmp(optarg, "thread") != 0)
		usage_error(call, "write --regions or --regions=thread, not '%s'", optarg);
	return HWT_MEASURE_REGIONS | (optarg ? HWT_MEASURE_BY_THREAD : 0);
}

static bool counts_whole_machine(const struct measure *measure)
{
	const struct hwt_measurement_options *asked = &measure->options;

	return !asked->cpus && !asked->cgroup && !asked->pid &&
	       ((asked->flags & HWT_ALL_CPUS) || hwt_backend_is_direct(asked->backend));
}

static void read_options(struct stat_run *stat, struct call *call)
{
	struct hwt_measurement_options *asked = &stat->measure.options;
	int option;

	while ((option = next_option(call)) != -1) {
		if (option == 'p')
			asked->pid = (int64_t)number_argument(call, "-p", 1, INT_MAX);
		else if (option == 'I')
			asked->interval_ns =
				number_argument(call, "-I", 1, INTERVAL_MAX_MS) * 1000000;
		else if (option == 'r')
			asked->repeats = number_argument(call, "-r", 1, REPEATS_MAX);
		else if (option == 'o')
			stat->output = optarg;
		else if (option == OPTION_PASSES)
			asked->flags |= HWT_MEASURE_PASSES;
		else if (option == OPTION_REGIONS)
			asked->flags |= regions_flags(call);
		else if (option == OPTION_PER && strcasecmp(optarg, "thread") == 0)
			asked->flags |= HWT_MEASURE_BY_THREAD;
		else
			measure_option(&stat->measure, call, option);
	}
	if (call->argc)
		asked->command = call->argv;
	else if (!asked->cpus && !asked->cgroup && !asked->pid &&
		 !counts_whole_machine(&stat->measure))
		usage_error(call, "name a command to count, or use -p, -a, -C or -G");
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

/*
 * Scripts reuse a report's name, which may also be a word of the command, as in "-o all make all".
 * So an earlier report is kept only from another format, and only if its name promises JSON.
 */
static int check_output(const char *path, const struct stat_run *stat, const struct call *call)
{
	enum saved_kind kind = call->format == FORMAT_JSON ? SAVED_RESULT : SAVED_OTHER;
	const char *extension = strrchr(path, '.');

	if (!holds_report(path))
		return refuse_replacing_input(path, (const char **)call->argv, (size_t)call->argc) ?:
			       refuse_replacing_recipes(path, &stat->measure.options) ?:
			       refuse_replacing_saved(path, kind);
	if (extension && hwt_word_in(extension, ".json .jsonl"))
		return refuse_replacing_saved(path, kind);
	return 0;
}

static int open_report(struct stat_run *stat, const struct call *call)
{
	char *path hwt_auto_free = NULL;
	int err;

	if (!stat->output)
		return report_file_borrow(&stat->report, STDERR_FILENO, call->format);
	err = hwt_job_expand_path(&path, stat->output) ?: check_output(path, stat, call);
	return err ?: report_file_open(&stat->report, path, call->format);
}

static int report(struct stat_run *stat, struct hwt_result *result)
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
	err = report(stat, interval);
	if (err && stat->measure.options.command &&
	    hwt_findings_add_error(&stat->unwritten, HWT_ERROR))
		return 0;
	return err;
}

static int finish_series(struct stat_run *stat)
{
	if (!stat->unwritten.count)
		return report_file_commit(&stat->report);
	hwt_raise(stat->unwritten.items[0]);
	return -EIO;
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

static void set_callbacks(struct stat_run *stat, enum format format)
{
	struct hwt_measurement_options *asked = &stat->measure.options;

	/* Progress would spoil a report for programs on standard error. */
	if (stat->output || format == FORMAT_TABLE)
		asked->on_run = show_run;
	if (!asked->interval_ns)
		return;
	asked->on_interval = report_interval;
	asked->interval_batch =
		HWT_MAX(stat->report.regular ? FILE_DELAY_NS / asked->interval_ns : 0, 1);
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
	return err ?: report(stat, *total);
}

/* An unproven zero is only a warning, and a region left open is the program's own mistake. */
static bool is_failure(enum hwt_status status, const char *cause)
{
	return status >= HWT_SUSPECT &&
	       !hwt_word_in(cause ?: "-", "zero-unproven region-open core-type-unused");
}

static bool has_failed_count(const struct hwt_figures *figures)
{
	for (size_t i = 0; i < figures->count_count; i++)
		if (is_failure(figures->counts[i]->status, figures->counts[i]->cause))
			return true;
	return false;
}

/* A short region's metric may divide by zero, so only the regions' counts are looked at. */
static bool has_failure(const struct hwt_result *result)
{
	const struct hwt_figures *figures = &result->figures;
	size_t unused = 0;
	bool failed = has_failed_count(figures);

	for (size_t i = 0; i < figures->metric_count; i++) {
		failed |= is_failure(figures->metrics[i]->status, figures->metrics[i]->cause);
		unused += hwt_same(figures->metrics[i]->cause, "core-type-unused");
	}
	for (size_t i = 0; i < result->region_count; i++)
		failed |= has_failed_count(&result->regions[i]->figures);
	return failed || (unused && unused == figures->metric_count);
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
	if (hwt_findings_find(&total->findings, "run-failed") ||
	    (measure_is_strict(&stat->measure) && has_failure(total)))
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
	result->interval = stat->measure.options.interval_ns;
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
	struct stat_run stat = { 0 };
	struct hwt_measurement *measurement = NULL;
	struct hwt_result *total = NULL;
	int err, status;

	read_options(&stat, call);
	err = measure_prepare(&stat.measure, call);
	if (!err && call->argc && counts_whole_machine(&stat.measure) && hwt_job_local_rank() > 0)
		err = stand_by(&stat);
	if (!err)
		err = open_report(&stat, call);
	set_callbacks(&stat, call->format);
	if (!err)
		err = hwt_measurement_open(&measurement, &stat.measure.options);
	if (!err)
		err = count_and_report(&stat, measurement, &total);
	status = err ? failure_status(err) : exit_status(&stat, total);
	if (err)
		print_failure(&stat, call);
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
