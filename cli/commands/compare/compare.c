// SPDX-License-Identifier: MIT
/* hwtally compare: is B different from A, beyond noise? */
#include <string.h>

#include <hwtally/privilege.h>

#include "commands/compare/plan.h"
#include "commands/compare/print.h"

#define RUNS_MAX 100000

enum {
	/* Those before OPTION_CONFIDENCE are only for commands. */
	OPTION_STEP = 0x100, /* one for each of enum shell_step */
	OPTION_WARMUP = OPTION_STEP + STEPS,
	OPTION_INPUT,
	OPTION_SAVE,
	OPTION_CONFIDENCE,
	OPTION_FAIL_ABOVE,
	OPTION_SHOW_OUTPUT,
	OPTION_REGIONS,
	OPTION_PROFILE,
	OPTION_HTML,
};

static const struct option options[] = {
	EVENT_OPTIONS,
	COMMAND_OPTIONS,
	{ "regions", no_argument, NULL, OPTION_REGIONS },
	{ "profile", no_argument, NULL, OPTION_PROFILE },
	{ "repeat", required_argument, NULL, 'r' },
	{ "warmup", required_argument, NULL, OPTION_WARMUP },
	{ "setup", required_argument, NULL, OPTION_STEP + STEP_SETUP },
	{ "prepare", required_argument, NULL, OPTION_STEP + STEP_PREPARE },
	{ "cleanup", required_argument, NULL, OPTION_STEP + STEP_CLEANUP },
	{ "input", required_argument, NULL, OPTION_INPUT },
	{ "show-output", no_argument, NULL, OPTION_SHOW_OUTPUT },
	{ "confidence", required_argument, NULL, OPTION_CONFIDENCE },
	{ "fail-above", required_argument, NULL, OPTION_FAIL_ABOVE },
	{ "save", required_argument, NULL, OPTION_SAVE },
	{ "output", required_argument, NULL, 'o' },
	{ "html", required_argument, NULL, OPTION_HTML },
	{ NULL },
};

struct compare_run {
	struct report report;
	struct measure measure;
	struct plan plan;
	struct files files;
	const char *command_option; /* one that was given, and is only for commands */
	bool strict; /* the commands were run for events or metrics that must not be missing */
};

static double parse_confidence(const struct call *call)
{
	char *end;
	double percent = hwt_strtod(optarg, &end);

	if (end[*end == '%'] || !(percent >= 50 && percent <= 99.99))
		usage_error(call, "--confidence is a percentage from 50 to 99.99, not '%s'",
			    optarg);
	return percent / 100;
}

static bool is_for_commands(int option)
{
	static const int shared[] = { 'e',
				      'r',
				      OPTION_BACKEND,
				      OPTION_ESTIMATE,
				      OPTION_PIN,
				      OPTION_CACHE,
				      OPTION_CACHES_FILE,
				      OPTION_FIXED_ENVIRONMENT,
				      OPTION_PIN_THREADS };

	for (size_t i = 0; i < HWT_ARRAY_SIZE(shared); i++)
		if (option == shared[i])
			return true;
	return option >= OPTION_STEP && option < OPTION_CONFIDENCE;
}

static const char *file_argument(const struct call *call)
{
	if (!*optarg)
		usage_error(call, "a file's name is empty");
	return optarg;
}

static bool plan_option(struct plan *plan, const struct call *call, int option)
{
	int step = option - OPTION_STEP;

	if (step >= 0 && step < STEPS)
		append_item(plan->steps[step].lines, plan->steps[step].count, optarg);
	else if (option == 'r')
		plan->runs = number_argument(call, "-r", 1, RUNS_MAX);
	else if (option == OPTION_WARMUP)
		plan->warmup = number_argument(call, "--warmup", 0, RUNS_MAX);
	else if (option == OPTION_INPUT)
		plan->input = file_argument(call);
	else if (option == OPTION_SHOW_OUTPUT)
		plan->show_output = true;
	else if (option == OPTION_PROFILE)
		plan->profile = true;
	else
		return false;
	return true;
}

static void read_options(struct compare_run *compare, struct call *call)
{
	const char **paths = compare->files.paths;
	int option;

	while ((option = next_option(call)) != -1) {
		for (const struct option *known = options; known->name; known++)
			if (known->val == option && is_for_commands(option))
				compare->command_option = known->name;
		if (option == OPTION_CONFIDENCE)
			compare->report.confidence = parse_confidence(call);
		else if (option == OPTION_FAIL_ABOVE)
			gates_parse(&compare->report, call, optarg);
		else if (option == OPTION_REGIONS)
			compare->measure.options.flags |= HWT_MEASURE_REGIONS;
		else if (option == 'o')
			paths[TO_REPORT] = file_argument(call);
		else if (option == OPTION_HTML)
			paths[TO_PAGE] = file_argument(call);
		else if (option == OPTION_SAVE)
			paths[TO_RESULT] = file_argument(call);
		else if (!plan_option(&compare->plan, call, option))
			measure_option(&compare->measure, call, option);
	}
	if (call->catalog)
		compare->command_option = "catalog";
	compare->plan.saving = paths[TO_RESULT];
	compare->report.shows_functions = compare->plan.profile;
	compare->report.allow_missing = compare->measure.options.flags & HWT_ALLOW_MISSING;
}

static void check_operands(const struct compare_run *compare, const struct call *call)
{
	const struct operands *operands = &compare->report.operands;

	if (operands->count < (compare->plan.saving ? 1 : SIDES))
		usage_error(call, "name two or more commands, each in quotes, saved results or "
				  "folders of them; or one command and --save");
	if (!operands->commands && compare->command_option)
		usage_error(call,
			    "saved results are compared as they are, and --%s is for commands",
			    compare->command_option);
	if (compare->plan.saving && operands->items[operands->count - 1].kind != OPERAND_COMMAND)
		usage_error(call,
			    "--save keeps the result of the last operand, which is no command");
	if (operands->count == 1 && (compare->report.gate_count || compare->files.paths[TO_PAGE] ||
				     call->format == FORMAT_MARKDOWN))
		usage_error(call,
			    "--fail-above, --html and Markdown need something to compare with");
	for (enum shell_step step = 0; step < STEPS; step++)
		if (compare->plan.steps[step].count > 1 &&
		    compare->plan.steps[step].count != operands->commands)
			usage_error(call, "give %s once, or once for each command",
				    step_options[step]);
}

static void check_paths(const struct files *files, const struct call *call)
{
	for (enum destination to = 0; to < DESTINATIONS; to++) {
		const char *path = files->paths[to] ?: to == TO_REPORT ? "-" : NULL;

		for (enum destination other = to + 1; path && other < DESTINATIONS; other++)
			if (hwt_same(path, files->paths[other]))
				usage_error(call, "the report, --html and --save each need a file "
						  "of their own");
	}
}

/* Privilege goes before any file of the user's is opened. */
static int prepare(struct compare_run *compare, struct call *call)
{
	struct measure *measure = &compare->measure;
	const struct operands *operands = &compare->report.operands;
	int err;

	compare->strict = operands->commands && measure_is_strict(measure);
	if (compare->plan.profile && hwt_backend_is_direct(measure->options.backend))
		usage_error(call, "the msr and kmod backends cannot sample, as --profile needs");
	measure->options.command = call->argv;
	err = operands->commands ? measure_prepare(measure, call) : hwt_privilege_drop(0);
	if (!err && operands->commands < operands->count)
		err = measure_select_metrics(measure, call, NULL);
	return err;
}

/* The files are opened even if the operands cannot be read, so that the report says why. */
static int load_and_open(struct compare_run *compare, const struct call *call)
{
	struct hwt_findings failure hwt_auto_clear = { 0 };
	struct report *report = &compare->report;
	int err = operands_load(&report->operands, &compare->measure, &report->notes), refused;

	if (err)
		need(hwt_findings_add_error(&failure, HWT_ERROR));
	refused = files_open(&compare->files, call, report, &compare->measure, compare->plan.input);
	if (refused)
		files_close(&compare->files);
	if (err)
		hwt_raise(failure.items[0]);
	return err ?: refused;
}

/*
 * As in stat, an event or metric that was asked for by name must not go missing quietly. The
 * metrics of a core type that the commands never ran on may, unless there are no others.
 */
static bool lacks_named_value(const struct comparison *comparison)
{
	bool unused = false, has_metric = false;

	hwt_for_each(row, comparison->rows, comparison->row_count) {
		if (row->region)
			continue;
		if (hwt_same(row->cause, "core-type-unused"))
			unused = true;
		else if (row->verdict == VERDICT_NONE)
			return true;
		else if (row->kind == KIND_METRIC)
			has_metric = true;
	}
	return unused && !has_metric;
}

/* What a command takes over from a saved result is as good as named. */
static bool lacks_saved_count(const struct comparison *comparison)
{
	for (enum side side = 0; side < SIDES; side++)
		hwt_for_each(row, comparison->rows, comparison->row_count)
			if (comparison->sources[side]->is_command &&
			    !comparison->sources[!side]->is_command && row->kind == KIND_COUNT &&
			    !row->region && values_status(&row->sides[side]) == HWT_MISSING &&
			    values_status(&row->sides[!side]) < HWT_SUSPECT)
				return true;
	return false;
}

static bool has_passed(const struct compare_run *compare)
{
	const struct report *report = &compare->report;

	hwt_for_each(comparison, report->comparisons, report->comparison_count)
		if ((compare->strict && lacks_named_value(comparison)) ||
		    (!report->allow_missing && lacks_saved_count(comparison)))
			return false;
	return gates_passed(report) && !report->incomplete && !compare->measure.lacks_metric &&
	       !compare->measure.signals.received && !hwt_findings_have(&report->notes, HWT_ERROR);
}

static struct hwt_result *last_result(const struct compare_run *compare)
{
	const struct operands *operands = &compare->report.operands;

	return operands->items[operands->count - 1].sources->result;
}

/* A baseline is never replaced by one that no gate could pass on. */
static int save(struct compare_run *compare)
{
	struct hwt_result *result = last_result(compare);

	if (compare->measure.signals.received)
		return hwt_fail(-EINTR, "interrupted", NULL, "stopped early, so nothing is saved");
	if (compare->strict && hwt_figures_status(&result->figures) >= HWT_SUSPECT) {
		print_findings(&result->findings);
		return hwt_fail(-ENODATA, "event-not-counted",
				"add --allow-missing to save the rest",
				"a count or metric is missing or suspect, so nothing is saved");
	}
	return files_save(&compare->files, result);
}

static int work(struct compare_run *compare, struct call *call)
{
	struct report *report = &compare->report;
	int err = prepare(compare, call) ?: load_and_open(compare, call);

	if (!err && report->operands.commands)
		err = plan_complete(&compare->plan, report, &compare->measure) ?:
			      run_commands(&compare->plan, report, &compare->measure);
	if (!err && compare->plan.saving)
		err = save(compare);
	return err ?: report_compare(report);
}

static int finish(struct compare_run *compare, struct call *call, int err)
{
	struct report *report = &compare->report;

	if (err) {
		print_last_error();
		report_abort(report);
	} else {
		report_finish(report);
		report->passed = has_passed(compare);
	}
	if (err || report->operands.count > 1)
		return files_write_report(&compare->files, call, report);
	add_findings_about(&last_result(compare)->findings, &report->notes, HWT_NOTE, NULL);
	return files_write_result(&compare->files, call, last_result(compare));
}

static int run(struct call *call)
{
	struct compare_run compare = {
		.report.confidence = 0.95,
		.plan = { NOT_GIVEN, NOT_GIVEN },
	};
	int err, status;

	read_options(&compare, call);
	operands_classify(&compare.report.operands, call);
	check_operands(&compare, call);
	check_paths(&compare.files, call);
	err = finish(&compare, call, work(&compare, call));
	err = files_close(&compare.files) ?: err;
	if (err)
		print_last_error();
	status = !err && compare.report.passed ? EXIT_SUCCESS : EXIT_FAILURE;
	if (compare.measure.signals.received)
		status = EXIT_BY_SIGNAL(compare.measure.signals.received);
	report_clear(&compare.report);
	plan_clear(&compare.plan);
	measure_clear(&compare.measure);
	return status;
}

const struct command command_compare = {
	.name = "compare",
	.summary = "tell whether commands or results differ beyond noise",
	.help = "usage: hwtally compare [OPTIONS] A B [C...]\n"
		"       hwtally compare [OPTIONS] --save FILE 'COMMAND'\n\n"
		"Gives the change from A to each of the others, with a confidence interval. Each\n"
		"is a command in quotes, a saved result, or a folder of saved "
		"results.\n\n" EVENT_HELP COMMAND_HELP
		"  --regions            also the parts that HWT_BEGIN marks\n"
		"  --profile            also name the functions that changed\n"
		"  -r, --repeat N       runs of each (10; with --estimate, 1 to 3)\n"
		"  --warmup N           runs of each that are left out (1; with --estimate, 0)\n"
		"  --setup COMMAND      run this first, uncounted\n"
		"  --prepare COMMAND    run this before each run, uncounted\n"
		"  --cleanup COMMAND    run this last, uncounted\n"
		"  --input FILE         give each run this file as its standard input\n"
		"  --show-output        send the commands' output to standard error\n"
		"  --confidence PERCENT of the intervals (95)\n"
		"  --fail-above LIMITS  exit 1 on a rise, such as instructions=1%,time@solve=5%\n"
		"  --save FILE          keep the last command's result, as a baseline\n"
		"  -o, --output FILE    report to FILE\n"
		"  --html PAGE          also write a page that needs no network\n",
	.takes = TAKES_FORMAT | TAKES_MARKDOWN | TAKES_CATALOG,
	.short_options = EVENT_LETTERS "r:o:",
	.options = options,
	.uses_devices = true,
	.run = run,
};
