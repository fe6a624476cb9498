/* SPDX-License-Identifier: MIT */
/* How `program` and `restore` print their counters and writes. */
#ifndef CLI_PROGRAM_REPORT_H
#define CLI_PROGRAM_REPORT_H

#include <hwtally/program.h>

#include "common/cli.h"

enum program_report {
	REPORT_STARTED, /* counters, and how to read them */
	REPORT_PLANNED, /* writes, for a person as a shell script */
	REPORT_FOUND,	/* counters, with their owners */
	REPORT_RESTORED,
};

/* Prints and flushes. */
int report_program(struct output *out, const struct hwt_program *program, enum program_report kind);

#endif
