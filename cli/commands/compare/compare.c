// SPDX-License-Identifier: MIT
/* hwtally compare: is B different from A, beyond noise? */
#include <stdlib.h>
#include <string.h>

#include <hwtally/privilege.h>

#include "commands/compare/compare.h"

#define RUNS_MAX 100000
#define RUNS 10

/* A simulation is slow, and hardly varies. */
#define ESTIMATE_RUNS 3

#define NOT_GIVEN UINT64_MAX

enum {
	OPTION_WARMUP = 0x100,
	OPTION_CONFIDENCE,
	OPTION_FAIL_ABOVE,
	OPTION_SHOW_OUTPUT,
	OPTION_REGIONS,
};

static const struct option options[] = {
	EVENT_OPTIONS,
	COMMAND_OPTIONS,
	{ "regions", no_argument, NULL, OPTION_REGIONS },
	{ "repeat", required_argument, NULL, 'r' },
	{ "warmup", required_argument, NULL, OPTION_WARMUP },
	{ "confidence", required_argument, NULL, OPTION_CONFIDENCE },
	{ "fail-above", required_argument, NULL, OPTION_FAIL_ABOVE },
	{ "show-output", no_argument, NULL, OPTION_SHOW_OUTPUT },
	{ NULL },
};

struct compare_run {
	struct comparison comparison;
	struct measure measure;
	struct schedule schedule;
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

static void read_options(struct compare_run *compare, struct call *call)
{
	int option;

	while ((option = next_option(call)) != -1) {
		if (option == 'r')
			compare->schedule.runs = number_argument(call, "-r", 1, RUNS_MAX);
		else if (option == OPTION_WARMUP)
			compare->schedule.warmup = number_argument(call, "--warmup", 0, RUNS_MAX);
		else if (option == OPTION_CONFIDENCE)
			compare->comparison.confidence = parse_confidence(call);
		else if (option == OPTION_FAIL_ABOVE)
			gates_parse(&compare->comparison, call, optarg);
		else if (option == OPTION_SHOW_OUTPUT)
			compare->schedule.show_output = true;
		else if (option == OPTION_REGIONS)
			compare->measure.options.flags |= HWT_MEASURE_REGIONS;
		else
			measure_option(&compare->measure, call, option);
	}
	if (call->argc != SIDES)
		usage_error(call, "name two commands, each in quotes, or two saved results");
	for (enum side side = 0; side < SIDES; side++) {
		compare->comparison.names[side] = call->argv[side];
		if (!call->argv[side][strspn(call->argv[side], " \t\n")])
			usage_error(call, "command %c is empty", 'A' + side);
	}
}

static int from_files(struct compare_run *compare, struct call *call)
{
	struct measure *measure = &compare->measure;
	int err;

	if (measure->event_names || measure->options.backend || measure->options.pin ||
	    call->catalog || compare->schedule.runs != NOT_GIVEN ||
	    compare->schedule.warmup != NOT_GIVEN)
		usage_error(call,
			    "saved results are compared as they are: -e, -r, --warmup, --pin, "
			    "--catalog, --backend and --estimate are for commands");
	err = hwt_privilege_drop(0);
	if (!err)
		err = measure_select_metrics(measure, call, NULL);
	return err ? err : compare_saved(&compare->comparison, measure);
}

static int from_commands(struct compare_run *compare, struct call *call)
{
	struct measure *measure = &compare->measure;
	struct schedule *schedule = &compare->schedule;
	bool estimate = hwt_same(measure->options.backend, "estimate");

	if (schedule->runs == NOT_GIVEN)
		schedule->runs = estimate ? ESTIMATE_RUNS : RUNS;
	if (schedule->warmup == NOT_GIVEN)
		schedule->warmup = !estimate;
	compare->strict = measure_is_strict(measure);
	measure->options.command = call->argv;
	return measure_prepare(measure, call) ?:
		       compare_commands(&compare->comparison, measure, schedule);
}

/*
 * As in stat, an event or metric that was asked for by name must not go missing quietly. The
 * metrics of a core type that the commands never ran on may, unless there are no others.
 */
static bool lacks_named_value(const struct compare_run *compare)
{
	bool unused = false, has_metric = false;

	for (size_t i = 0; compare->strict && i < compare->comparison.row_count; i++) {
		const struct row *row = compare->comparison.rows[i];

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

static int run(struct call *call)
{
	struct compare_run compare = {
		.comparison.confidence = 0.95,
		.schedule = { NOT_GIVEN, NOT_GIVEN },
	};
	int err, status;
	bool saved;

	read_options(&compare, call);
	saved = is_saved_result(call->argv[SIDE_A]);
	if (saved != is_saved_result(call->argv[SIDE_B]))
		usage_error(call,
			    "'%s' looks like a saved result, and '%s' like a command: name two of "
			    "a kind",
			    call->argv[!saved], call->argv[saved]);
	err = saved ? from_files(&compare, call) : from_commands(&compare, call);
	if (err) {
		status = fail(call);
	} else {
		comparison_judge(&compare.comparison);
		status = gates_judge(&compare.comparison) && !lacks_named_value(&compare) ?
				 EXIT_SUCCESS :
				 EXIT_FAILURE;
		comparison_print(&call->out, &compare.comparison);
	}
	if (saved && compare.measure.lacks_metric)
		status = EXIT_FAILURE;
	if (compare.measure.signals.received)
		status = EXIT_BY_SIGNAL(compare.measure.signals.received);
	comparison_clear(&compare.comparison);
	measure_clear(&compare.measure);
	return status;
}

const struct command command_compare = {
	.name = "compare",
	.summary = "tell whether two commands or results differ beyond noise",
	.help = "usage: hwtally compare [OPTIONS] 'COMMAND A' 'COMMAND B'\n"
		"       hwtally compare [OPTIONS] A.json B.json\n\n"
		"Runs the commands by turns, or reads two results of stat, and gives each\n"
		"figure's change from A to B with a confidence interval.\n\n" EVENT_HELP
			COMMAND_HELP "  --regions            also the parts that HWT_BEGIN marks\n"
		"  -r, --repeat N       runs of each (10; with --estimate, 3)\n"
		"  --warmup N           runs of each that are left out (1; with --estimate, 0)\n"
		"  --confidence PERCENT of the intervals (95)\n"
		"  --fail-above LIMITS  exit 1 on a rise, such as instructions=1%,time@solve=5%\n"
		"  --show-output        send the commands' output to standard error\n",
	.takes = TAKES_FORMAT | TAKES_CATALOG,
	.short_options = EVENT_LETTERS "r:",
	.options = options,
	.uses_devices = true,
	.run = run,
};
