/* SPDX-License-Identifier: MIT */
/* What the files of hwtally stat share. */
#ifndef CLI_STAT_H
#define CLI_STAT_H

#include "common/outcome.h"

struct stat_run {
	struct measure measure; /* first, as it is the context of the callbacks */
	const char *output;	/* as given to -o */
	struct report_file report;
	struct hwt_findings unwritten; /* why the series could not be written */
	uint64_t intervals;	       /* how many have been reported */
	bool bystander;		       /* another rank counts this machine */
	bool progress;		       /* a line of progress has been shown */
};

/* stat.c */
int stat_main(struct call *call);
bool counts_whole_machine(const struct measure *measure);

/* options.c: exits after a mistake. */
void read_stat_options(struct stat_run *stat, struct call *call);

/* report.c: checks and opens the report's file, and has the intervals of a series written to it. */
int open_stat_report(struct stat_run *stat, const struct call *call);
int write_stat_report(struct stat_run *stat, struct hwt_result *result);
int finish_series(struct stat_run *stat);

/* A program that reads CSV or JSON from standard error gets the last error in that format. */
void print_stat_failure(const struct stat_run *stat, struct call *call);

#endif
