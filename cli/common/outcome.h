/* SPDX-License-Identifier: MIT */
/* How the commands that wrap a user's command end: where they report, and their exit status. */
#ifndef CLI_OUTCOME_H
#define CLI_OUTCOME_H

#include "common/measure.h"
#include "output/file.h"

/* As in env(1) and timeout(1), which leave the other statuses to the command. */
#define EXIT_OWN_FAILURE 125

/* Gives the path for -o, with host, rank and PID in place, unless that file must be kept. */
int choose_report_path(char **path, const char *output, const struct measure *measure,
		       const struct call *call);

/* Prints the last error on standard error, as a result in a format for programs. */
void print_failure_as_result(const struct measure *measure, enum format format, bool started);

/* Whether a count with this cause is missing because the machine has no such event. */
bool is_unsupported(const char *cause);

/* The exit status after a measurement, and after the error `err`. */
int measure_exit_status(const struct measure *measure, const struct hwt_result *total);
int measure_failure_status(int err);

#endif
