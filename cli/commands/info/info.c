// SPDX-License-Identifier: MIT
/* hwtally info: the processor, its topology and caches, and the counters of each core type. */
#include <json.h>
#include <stdlib.h>

#include "common/cli.h"
#include "commands/info/info.h"

static int run(struct call *call)
{
	while (next_option(call) != -1)
		;
	if (call->argc)
		usage_error(call, "this command takes no operand; to describe '%s', use --machine",
			    call->argv[0]);
	describe_machine(output_document(&call->out), call_machine(call));
	if (call->format == FORMAT_JSON)
		output_finish(&call->out, NULL);
	else
		print_machine(&call->out, call->out.document);
	return EXIT_SUCCESS;
}

const struct command command_info = {
	.name = "info",
	.summary = "describe the processor and its counters",
	.help = "usage: hwtally info [OPTIONS]\n\n"
		"Shows the processor, its topology and caches, the counters of each core type and\n"
		"how many of them are free, and the uncore units.\n\n",
	.takes = TAKES_FORMAT | TAKES_MACHINE,
	.run = run,
};
