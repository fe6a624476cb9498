// SPDX-License-Identifier: MIT
/* hwtally restore: undo what `program` and killed runs have left in the registers. */

#include <hwtally/privilege.h>

#include "common/program_report.h"
#include "common/signals.h"

static int run(struct call *call)
{
	struct hwt_program *program;
	struct signals signals;
	int status;

	if (next_option(call) != -1 || call->argc)
		usage_error(call, "this command takes no operands");
	if (hwt_privilege_drop(HWT_KEEP_DEVICES) || signals_block(&signals) ||
	    hwt_restore(&program, call_machine(call)))
		return fail(call);
	if (report_program(&call->out, program, REPORT_RESTORED))
		status = fail(call);
	else
		status = status_of_findings(&program->findings);
	hwt_program_close(program, NULL);
	return status;
}

const struct command command_restore = {
	.name = "restore",
	.summary = "undo what 'program' or a killed run has left in the registers",
	.help = "usage: hwtally restore [OPTIONS]\n"
		"\n"
		"Puts back each field that still holds hwtally's value, and lists the writes.\n"
		"\n",
	.takes = TAKES_FORMAT,
	.uses_devices = true,
	.run = run,
};
