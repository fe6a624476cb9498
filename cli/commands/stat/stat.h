/* SPDX-License-Identifier: MIT */
/* What the files of hwtally stat share. */
#ifndef CLI_STAT_H
#define CLI_STAT_H

#include <hwtally/control.h>

#include "common/outcome.h"

#define TIME_MAX_MS 86400000

/* The options that stat has from perf, other than those which go straight into the measurement. */
struct perf_options {
	const char *separator; /* -x */
	bool json;	       /* -j */
	const char *control;
	const char *pre;
	const char *post;
	int log_fd; /* or 0 */
	unsigned int detail;
	unsigned int topdown_level;
	bool topdown;
	bool group;
	bool null_run;
	bool sync;
	bool append;
	bool table;
	bool verbose;
	bool quiet;
	bool summary;
	bool no_csv_summary;
	bool interval_clear;
	bool metric_only;
	bool no_metric_only;
};

struct counted_cpu;

struct stat_run {
	struct measure measure; /* first, as it is the context of the callbacks */
	struct perf_options perf;
	struct hwt_measurement *measurement;
	const char *output; /* as given to -o */
	struct report_file report;
	struct hwt_findings unwritten; /* why the series could not be written */
	struct hwt_findings notes;     /* for the next result that is reported */
	uint64_t intervals;	       /* how many have been reported */
	bool default_events;	       /* neither -e nor -M was given */
	bool bystander;		       /* another rank counts this machine */
	/* steps.c */
	struct hwt_control control;
	enum hwt_action (*take_signals)(int64_t command, void *context);
	bool progress;	/* a line of progress may be shown */
	bool owes_post; /* a run has begun, and --post has not followed yet */
	bool post_failed;
	/* perf_line.c */
	struct counted_cpu *cpus;
	size_t cpu_count;
};

/* Whether the report has the columns of perf's -x or the keys of its -j. */
static inline bool has_perf_layout(const struct stat_run *stat)
{
	return stat->perf.separator || stat->perf.json;
}

/* stat.c */
int stat_main(struct call *call);
bool counts_whole_machine(const struct measure *measure);

/* options.c: exits after a mistake. */
void read_stat_options(struct stat_run *stat, struct call *call);

/* steps.c: what happens around each run and during it. It sets the measurement's callbacks. */
int open_steps(struct stat_run *stat, const struct call *call);
void finish_run(struct stat_run *stat);

/* report.c: checks and opens the report's file, and has the intervals of a series written to it. */
int open_stat_report(struct stat_run *stat, const struct call *call);
int write_stat_report(struct stat_run *stat, struct hwt_result *result);
int finish_series(struct stat_run *stat, struct hwt_result *total);

/* A program that reads CSV or JSON from standard error gets the last error in that format. */
void print_stat_failure(const struct stat_run *stat, struct call *call);

/* view.c: the part of a result that the options ask to see. It borrows from the result. */
struct result_view {
	struct hwt_result result;
	struct hwt_result own; /* what the view has added */
};

void open_view(struct result_view *view, const struct stat_run *stat,
	       const struct hwt_result *result);
void close_view(struct result_view *view);

/* perf_format.c */
void print_as_perf(struct stat_run *stat, const struct hwt_result *result);

#endif
