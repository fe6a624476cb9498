// SPDX-License-Identifier: MIT
/* The command line of hwtally stat. */
#include <string.h>

#include "commands/stat/stat.h"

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
	{ "interval", required_argument, NULL, 'I' },
	{ "repeat", required_argument, NULL, 'r' },
	{ "output", required_argument, NULL, 'o' },
	{ "regions", optional_argument, NULL, OPTION_REGIONS },
	{ "passes", no_argument, NULL, OPTION_PASSES },
	{ NULL },
};

static uint64_t regions_flags(const struct call *call)
{
	if (optarg && strcasecmp(optarg, "thread") != 0)
		usage_error(call, "write --regions or --regions=thread, not '%s'", optarg);
	return HWT_MEASURE_REGIONS | (optarg ? HWT_MEASURE_BY_THREAD : 0);
}

void read_stat_options(struct stat_run *stat, struct call *call)
{
	struct hwt_measurement_options *asked = &stat->measure.options;
	int option;

	while ((option = next_option(call)) != -1) {
		if (option == 'I')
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
		else
			measure_option(&stat->measure, call, option);
	}
	if (call->argc)
		asked->command = call->argv;
	else if (!measure_has_target(&stat->measure) && !counts_whole_machine(&stat->measure))
		usage_error(call, "name a command to count, or use -p, -a, -C or -G");
}

const struct command command_stat = {
	.name = "stat",
	.summary = "count a command, a process, CPUs or a control group",
	.help = "usage: hwtally stat [OPTIONS] [--] COMMAND [ARGUMENTS]\n"
		"       hwtally stat [OPTIONS] -p PID | -a | -C CPUS | -G NAME\n\n"
		"Counts a command with its threads and children, and reports on standard error.\n"
		"Without a command it counts until the process ends or Ctrl-C.\n\n" EVENT_HELP
			COMMAND_HELP
		TARGET_HELP
		"  -I, --interval MS    report every MS milliseconds\n"
		"  -r, --repeat N       run N times; report the mean and the spread\n"
		"  --regions[=thread]   also the parts that HWT_BEGIN marks; summed, or by thread\n"
		"  --passes             run as often as needed, in place of multiplexing\n"
		"  -o, --output FILE    report to FILE; %h, %r and %p are host, rank and PID\n",
	.takes = TAKES_FORMAT | TAKES_CATALOG,
	.short_options = "+" EVENT_LETTERS TARGET_LETTERS "I:r:o:",
	.options = options,
	.usage_status = EXIT_OWN_FAILURE,
	.uses_devices = true,
	.run = stat_main,
};
