// SPDX-License-Identifier: MIT
/* The command line of hwtally stat. */
#include <string.h>

#include "commands/stat/perf_options.h"

#define REPEATS_MAX 100000

enum {
	OPTION_PASSES = 0x100,
	OPTION_REGIONS,
};

static const struct option options[] = {
	EVENT_OPTIONS,
	TARGET_OPTIONS,
	COMMAND_OPTIONS,
	{ "interval", required_argument, NULL, 'I' },
	{ "repeat", required_argument, NULL, 'r' },
	{ "output", required_argument, NULL, 'o' },
	{ "regions", optional_argument, NULL, OPTION_REGIONS },
	{ "passes", no_argument, NULL, OPTION_PASSES },
	PERF_OPTIONS,
	{ NULL },
};

static uint64_t regions_flags(const struct call *call)
{
	if (optarg && strcasecmp(optarg, "thread") != 0)
		usage_error(call, "write --regions or --regions=thread, not '%s'", optarg);
	return HWT_MEASURE_REGIONS | (optarg ? HWT_MEASURE_BY_THREAD : 0);
}

static uint64_t repeats_argument(const struct call *call)
{
	if (strcmp(optarg, "0") == 0)
		usage_error(call,
			    "-r takes a whole number from 1 to %d, not '0'; for perf's runs "
			    "without end, use: while hwtally stat ...; do :; done",
			    REPEATS_MAX);
	return number_argument(call, "-r", 1, REPEATS_MAX);
}

/* perf counts every CPU if it is given no target. A command that was forgotten is no such wish. */
static void choose_target(struct stat_run *stat, const struct call *call)
{
	struct hwt_measurement_options *asked = &stat->measure.options;

	if (call->argc)
		asked->command = call->argv;
	else if (measure_has_target(&stat->measure) || counts_whole_machine(&stat->measure))
		return;
	else if (asked->interval_ns || asked->timeout_ns || asked->per)
		asked->flags |= HWT_ALL_CPUS;
	else
		usage_error(call, "name a command to count, or use -p, -a, -C or -G");
}

void read_stat_options(struct stat_run *stat, struct call *call)
{
	struct hwt_measurement_options *asked = &stat->measure.options;
	int option;

	while ((option = next_option(call)) != -1) {
		if (option == 'I')
			asked->interval_ns = time_argument(call, "-I", 1, TIME_MAX_MS);
		else if (option == 'r')
			asked->repeats = repeats_argument(call);
		else if (option == 'o')
			stat->output = optarg;
		else if (option == OPTION_PASSES)
			asked->flags |= HWT_MEASURE_PASSES;
		else if (option == OPTION_REGIONS)
			asked->flags |= regions_flags(call);
		else if (!perf_option(stat, call, option))
			measure_option(&stat->measure, call, option);
	}
	choose_target(stat, call);
	finish_perf_options(stat, call);
}

const struct command command_stat = {
	.name = "stat",
	.summary = "count a command, a process, CPUs or a control group",
	.help = "usage: hwtally stat [OPTIONS] [--] COMMAND [ARGUMENTS]\n"
		"       hwtally stat [OPTIONS] -p PID | -a | -C CPUS | -G NAME\n\n"
		"Counts a command with its threads and children, and reports on standard error.\n"
		"Without a command it counts until the process ends or Ctrl-C.\n\n" EVENT_HELP
			COMMAND_HELP TARGET_HELP
		"  -I, --interval MS    report every MS milliseconds\n"
		"  -r, --repeat N       run N times; report the mean and the spread\n"
		"  --regions[=thread]   also the parts that HWT_BEGIN marks; summed, or by thread\n"
		"  --passes             run as often as needed, in place of multiplexing\n"
		"  -o, --output FILE    report to FILE; %h, %r and %p are host, rank and "
		"PID\n" PERF_HELP,
	.takes = TAKES_FORMAT | TAKES_CATALOG,
	.short_options = "+" EVENT_LETTERS TARGET_LETTERS PERF_LETTERS "I:r:o:",
	.options = options,
	.absent_options = perf_absent_options,
	.usage_status = EXIT_OWN_FAILURE,
	.uses_devices = true,
	.run = stat_main,
};
