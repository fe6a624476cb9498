// SPDX-License-Identifier: MIT
/* hwtally profile: which functions and lines cause the events. */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include <hwtally/job.h>

#include "common/outcome.h"
#include "common/view.h"

#define RING_BYTES_MAX (1 << 30)

/* A row with this share would be quoted, so a finding says if it rests on few samples. */
#define NOTABLE_SHARE 0.1

enum {
	OPTION_RING_SIZE = 0x100,
	OPTION_NO_SOURCE,
};

static const struct option options[] = {
	EVENT_OPTIONS,
	COMMAND_OPTIONS,
	VIEW_OPTIONS,
	TARGET_OPTIONS,
	{ "stacks", no_argument, NULL, 'g' },
	{ "period", required_argument, NULL, 'c' },
	{ "frequency", required_argument, NULL, 'F' },
	{ "ring-size", required_argument, NULL, OPTION_RING_SIZE },
	{ "no-source", no_argument, NULL, OPTION_NO_SOURCE },
	{ "output", required_argument, NULL, 'o' },
	{ NULL },
};

struct profile_run {
	struct measure measure;
	struct profile_view view;
	const char *output; /* as given to -o */
	struct report_file report;
	bool no_source;
};

static uint64_t size_argument(const struct call *call)
{
	size_t digits = strspn(optarg, "0123456789");
	char *number hwt_auto_free = need(strndup(optarg, digits));
	const char *unit = optarg + digits;
	unsigned int shift = hwt_word_in(unit, "k kb kib") ? 10 :
			     hwt_word_in(unit, "m mb mib") ? 20 :
							     0;
	uint64_t size;

	if ((*unit && !shift) || hwt_parse_u64(number, 10, &size) || !size ||
	    size > (uint64_t)RING_BYTES_MAX >> shift)
		usage_error(call, "--ring-size takes a size such as 512K, up to 1024M, not '%s'",
			    optarg);
	return size << shift;
}

static bool was_given(const struct call *call, const char *option)
{
	for (const struct given_option *given = call->given; given->name; given++)
		if (strcmp(given->name, option) == 0)
			return true;
	return false;
}

/* Only JSON can be opened again, so a table in a file that is named otherwise would lose the run.
 */
static void choose_format(struct call *call, const char *ending)
{
	if (hwt_word_in(ending, ".html .htm"))
		usage_error(call, "for a page, save the profile with -o FILE.json, and then run "
				  "hwtally report FILE.json --html PAGE");
	if (hwt_word_in(ending, ".json"))
		call->format = FORMAT_JSON;
}

static void read_options(struct profile_run *run, struct call *call)
{
	struct hwt_measurement_options *asked = &run->measure.options;
	int option;

	asked->flags = HWT_MEASURE_PROFILE;
	while ((option = next_option(call)) != -1) {
		if (option == OPTION_PER || option == 'A')
			usage_error(call, "--per is for stat; a profile has --by thread");
		else if (option == 'g')
			asked->flags |= HWT_MEASURE_STACKS;
		else if (option == 'c')
			asked->period = number_argument(call, "-c", 1, INT64_MAX);
		else if (option == 'F')
			asked->frequency = number_argument(call, "-F", 1, INT_MAX);
		else if (option == OPTION_RING_SIZE)
			asked->ring_bytes = size_argument(call);
		else if (option == OPTION_NO_SOURCE)
			run->no_source = true;
		else if (option == 'o')
			run->output = optarg;
		else if (!view_option(&run->view, call, option))
			measure_option(&run->measure, call, option);
	}
	if (call->argc)
		asked->command = call->argv;
	else if (!measure_has_target(&run->measure) && !(asked->flags & HWT_ALL_CPUS))
		usage_error(call, "name a command to profile, or use -p, -a, -C or -G");
	if (run->output && !was_given(call, "format"))
		choose_format(call, strrchr(run->output, '.') ?: "");
	check_view(&run->view, call);
}

static int open_report(struct profile_run *run, const struct call *call)
{
	char *path hwt_auto_free = NULL;

	if (!run->output)
		return report_file_borrow(&run->report, STDERR_FILENO, call->format);
	return choose_report_path(&path, run->output, &run->measure, call) ?:
		       report_file_open(&run->report, path, call->format);
}

/* Of the events that metrics have brought, misses say most about where to look, and then time. */
static void choose_lead(struct hwt_result *result)
{
	static const char *const words[] = { "miss", "cycles", "clock" };

	hwt_for_each(word, words, HWT_ARRAY_SIZE(words))
		for (size_t i = 0; i < result->profile->event_count; i++)
			if (strcasestr(profile_total(result, i)->event, word)) {
				result->profile->lead = i;
				return;
			}
}

static int note_few_samples(struct hwt_result *result)
{
	size_t lead = result->profile->lead, rough = 0;
	struct hwt_rows rows;
	int err;

	if (hwt_findings_find(&result->findings, "few-samples"))
		return 0;
	err = hwt_profile_group(&rows, result->profile, result->profile->by);
	hwt_for_each_struct(row, rows.items, rows.count)
		rough += row->counts[lead].samples && hwt_row_count_is_rough(&row->counts[lead]) &&
			 (!row_at || row->counts[lead].share >= NOTABLE_SHARE);
	hwt_rows_clear(&rows);
	if (err || !rough)
		return err;
	return hwt_add_finding(
		&result->findings, HWT_WARNING, "few-samples",
		"run for longer, or sample more often with hwtally profile -F or -c",
		"by %s, %zu of the largest shares of %s rest%s on fewer than %d samples",
		hwt_by_name(result->profile->by), rough, profile_total(result, lead)->event,
		rough > 1 ? "" : "s", HWT_FEW_SAMPLES);
}

/* A view that the profile lacks must not cost the run, so the rows are shown in its place. */
static int finish_profile(struct profile_run *run, struct hwt_result *result, bool *refused)
{
	int err = run->no_source ? 0 : hwt_profile_read_sources(result->profile);

	if (!run->measure.options.events)
		choose_lead(result);
	*refused = !err && profile_view_apply(&run->view, run->report.out.format, result);
	if (*refused) {
		run->view.annotate = NULL;
		err = hwt_add_error(&result->findings, HWT_ERROR);
	}
	return err ?: note_few_samples(result);
}

static int profile_and_report(struct profile_run *run, struct hwt_measurement *measurement,
			      struct hwt_result **result, bool *refused)
{
	int err = hwt_measurement_run(measurement, result),
	    received = run->measure.signals.received;

	if (err)
		return err;
	if (received && hwt_findings_find(&(*result)->findings, "interrupted"))
		(*result)->exit_status = EXIT_BY_SIGNAL(received);
	run->report.out.view = &run->view;
	return ((*result)->profile ? finish_profile(run, *result, refused) : 0)		     ?:
		       hwt_result_set_job(*result, run->output && strstr(run->output, "%h")) ?:
		       output_result(&run->report.out, *result)				     ?:
		       report_file_commit(&run->report);
}

static int profile_main(struct call *call)
{
	struct profile_run run = { 0 };
	struct hwt_measurement *measurement = NULL;
	struct hwt_result *result = NULL;
	bool refused = false;
	int err, status;

	read_options(&run, call);
	err = measure_prepare(&run.measure, call) ?: open_report(&run, call);
	err = err ?: hwt_measurement_open(&measurement, &run.measure.options);
	err = err ?: profile_and_report(&run, measurement, &result, &refused);
	status = err ? measure_failure_status(err) : measure_exit_status(&run.measure, result);
	if (err && !run.output && (call->format == FORMAT_JSON || call->format == FORMAT_CSV))
		print_failure_as_result(&run.measure, call->format, false);
	else if (err)
		print_last_error();
	measure_close(measurement, !err);
	if (report_file_close(&run.report) && !err) {
		print_last_error();
		status = EXIT_OWN_FAILURE;
	}
	hwt_result_free(result);
	measure_clear(&run.measure);
	return refused && !status ? EXIT_OWN_FAILURE : status;
}

const struct command command_profile = {
	.name = "profile",
	.summary = "find the functions and lines that cause the events",
	.help = "usage: hwtally profile [OPTIONS] [--] COMMAND [ARGUMENTS]\n"
		"       hwtally profile [OPTIONS] -p PID | -a | -C CPUS | -G NAME\n\n"
		"Samples a command with its threads and children, and reports on standard error\n"
		"where the events happen. The default event is cycles, or else cpu-clock.\n"
		"Save the profile with -o FILE.json, and hwtally report shows every other "
		"view.\n\n"
		"  -e, --events LIST    events, such as llc-misses,page-faults\n"
		"  -M, --metrics LIST   groups and metrics, such as llc; each row gets its own\n"
		"  --metrics-file FILE  your own recipes, for -M to name\n"
		"  --allow-missing      go on without what cannot be counted\n" COMMAND_HELP
			TARGETS_HELP
		"  -g, --stacks         also record the calls that led to each event\n"
		"  -c, --period N       take a sample after every N events\n"
		"  -F, --frequency HZ   take about HZ samples of each event in a second\n"
		"  --ring-size SIZE     each CPU's buffer for samples, such as 4M\n"
		"  --no-source          keep no source lines in the profile\n" VIEW_HELP
		"  -o, --output FILE    report to FILE; %h, %r and %p are host, rank and PID\n",
	.takes = TAKES_FORMAT | TAKES_PROFILE_FORMATS | TAKES_CATALOG,
	.short_options = "+" EVENT_LETTERS TARGET_LETTERS "gc:F:o:",
	.options = options,
	.usage_status = EXIT_OWN_FAILURE,
	.run = profile_main,
};
