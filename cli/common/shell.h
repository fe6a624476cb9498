/* SPDX-License-Identifier: MIT */
/* Shell commands that run uncounted, before or after a measured run. */
#ifndef CLI_SHELL_H
#define CLI_SHELL_H

#include "common/signals.h"

/*
 * Runs the value of an option such as "--pre" with /bin/sh, and passes signals on to it. A NULL
 * `line` does nothing. Any exit status but 0 is the error "step-failed", which names the option.
 */
int run_shell_step(struct signals *signals, const char *option, const char *line);

#endif
