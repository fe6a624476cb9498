/* SPDX-License-Identifier: MIT */
/* The parts of `hwtally stat`. */
#ifndef CLI_STAT_STAT_H
#define CLI_STAT_STAT_H

#include "common/measure.h"
#include "output/file.h"

struct stat_run {
	struct measure measure;
	const char *output; /* as given to -o */
	struct report_file report;
	uint64_t interval_ns;
	uint64_t repeats;
	bool in_passes;
	bool by_thread; /* of regions */
	bool bystander; /* another rank counts this machine */
	bool progress;	/* standard error is not a stream for programs */
};

/* Writes a result; the first also gets what was measured, and where. */
int stat_report(struct stat_run *stat, struct hwt_result *result);

/* Reports each interval. *total is the whole run's result, which is not reported. */
int stat_intervals(struct stat_run *stat, struct hwt_result **total);

/* Events split into runs of the command that need no multiplexing. */
struct passes;

/* *passes is NULL where one run is enough. */
int passes_plan(struct passes **passes, struct measure *measure);

/* Runs the command once for each pass, and joins the counts in the order of the events. */
int passes_run(struct passes *passes, struct stat_run *stat, struct hwt_result **result);

/* Says how far all those runs differed. */
void passes_note_drift(const struct passes *passes, struct hwt_findings *findings);
void passes_free(struct passes *passes);

#endif
