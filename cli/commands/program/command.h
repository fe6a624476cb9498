/* SPDX-License-Identifier: MIT */
/* The command that runs while `program` holds the counters. */
#ifndef CLI_PROGRAM_COMMAND_H
#define CLI_PROGRAM_COMMAND_H

#include <hwtally/machine.h>

#include "common/signals.h"

/* Sets our own affinity, which the command inherits. */
int pin_to(struct hwt_machine *machine, const char *list);

/* Passes signals on meanwhile. Returns the command's status as a shell gives it. */
int run_to_end(char *const *argv, struct signals *signals);

#endif
