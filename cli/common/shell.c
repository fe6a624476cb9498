// SPDX-License-Identifier: MIT
/* Shell commands that run uncounted, before or after a measured run. */
#include <hwtally/util.h>

#include "common/shell.h"

static bool pass_signals_on(void *signals, int64_t shell)
{
	return signals_take(signals, shell);
}

int run_shell_step(struct signals *signals, const char *option, const char *line)
{
	char *const words[] = { "/bin/sh", "-c", (char *)line, NULL };
	int status = line ? hwt_run_program(words, signals->fd, pass_signals_on, signals) : 0;

	if (status <= 0)
		return status;
	return hwt_fail(-ECANCELED, "step-failed", "if that is no mistake, add '|| true' to it",
			"the command of %s ended with status %d: %s", option, status, line);
}
