/* SPDX-License-Identifier: MIT */
/* What the commands that count share: the options that say what to count, and one run of it. */
#ifndef CLI_MEASURE_H
#define CLI_MEASURE_H

#include <hwtally/count.h>
#include <hwtally/metric.h>

#include "common/cli.h"
#include "common/recipes.h"
#include "common/signals.h"

enum {
	OPTION_BACKEND = OPTION_METRICS_FILE + 1,
	OPTION_ESTIMATE,
	OPTION_PIN,
	OPTION_PER,
	OPTION_FORCE,
	OPTION_ALLOW_MISSING,
};

/* clang-format off */
#define EVENT_LETTERS "e:M:"
#define EVENT_OPTIONS                                                     \
	{ "events", required_argument, NULL, 'e' },                       \
	{ "metrics", required_argument, NULL, 'M' },                      \
	{ "metrics-file", required_argument, NULL, OPTION_METRICS_FILE }, \
	{ "backend", required_argument, NULL, OPTION_BACKEND },           \
	{ "force", no_argument, NULL, OPTION_FORCE },                     \
	{ "allow-missing", no_argument, NULL, OPTION_ALLOW_MISSING }
#define EVENT_HELP                                                                           \
	"  -e, --events LIST    events, such as instructions:u,llc-misses\n"                 \
	"  -M, --metrics LIST   groups, metrics and NAME=FORMULA, such as llc\n"             \
	"  --metrics-file FILE  your own recipes, for -M to name\n"                          \
	"  --backend NAME       perf (default); msr or kmod program the counters directly\n" \
	"  --force              msr: take counters that others have enabled\n"               \
	"  --allow-missing      go on without what cannot be counted\n"

#define COMMAND_OPTIONS                                     \
	{ "estimate", no_argument, NULL, OPTION_ESTIMATE }, \
	{ "pin", required_argument, NULL, OPTION_PIN }
#define COMMAND_HELP                                                               \
	"  --estimate           simulate with Valgrind, where there is no PMU\n" \
	"  --pin CPUS           run the command on these CPUs only\n"

#define TARGET_LETTERS "aC:G:A"
#define TARGET_OPTIONS                              \
	{ "all-cpus", no_argument, NULL, 'a' },     \
	{ "cpus", required_argument, NULL, 'C' },   \
	{ "cgroup", required_argument, NULL, 'G' }, \
	{ "per", required_argument, NULL, OPTION_PER }
#define TARGET_HELP                                                    \
	"  -a, --all-cpus       count whatever runs on any CPU\n"      \
	"  -C, --cpus CPUS      count these CPUs, such as 0-3,8\n"     \
	"  -G, --cgroup NAME    count a control group's tasks\n"       \
	"  --per WHAT, -A       by cpu (-A), core, socket or box\n"
/* clang-format on */

/* Zero it, offer it the options, then prepare it. */
struct measure {
	struct hwt_options options;
	enum hwt_per per;
	char *event_names;  /* as given to -e */
	char *events;	    /* once prepared: all that is to be counted */
	char *metric_names; /* as given to -M */
	struct recipe_files recipe_files;
	struct hwt_metrics *metrics; /* or NULL */
	bool allow_missing;
	bool regions;	   /* they have default events of their own */
	bool strict;	   /* once prepared: all was asked for by name, and none may be missing */
	bool lacks_metric; /* a result did not have the events for one */
	struct signals signals;
};

/* Handles one of the options above. Returns false for any other. */
bool measure_option(struct measure *measure, struct call *call, int option);

/*
 * Gives up needless privilege, blocks signals, and settles the events: a default set if none were
 * named. No file that the user names may be opened before it.
 */
int measure_prepare(struct measure *measure, struct call *call);

/* Two parts of that. Without a machine, the metrics of -M are selected for saved results. */
int measure_drop_privilege(const struct measure *measure);
int measure_select_metrics(struct measure *measure, struct call *call);

void measure_clear(struct measure *measure);

/* Whether the backend programs the counters itself, and so counts CPUs. */
bool measure_is_direct(const struct measure *measure);

/* Leaves out the extras of a group of metrics that cannot be counted. Returns 1 if it did. */
int measure_drop_extras(struct measure *measure);

/*
 * For when measure->events were refused with `err`. Returns 0 if there were extras to leave out,
 * so that another try is worthwhile; otherwise `err`, with the last error as it was.
 */
int measure_recover(struct measure *measure, int err);

int measure_parse(const struct measure *measure, const char *list, struct hwt_events **events);

/* Returns 1 if the free counters can take the whole list at once, or 0, or an error. */
int measure_fits(const struct measure *measure, const char *list);

/* Opens and starts `events`: a part of measure->events, or NULL for all of them. */
int measure_start(struct measure *measure, const char *events, struct hwt_counters **counters);

/* Closes the counters. What could not be restored is added to `findings`, or with NULL printed. */
void measure_close(struct hwt_counters *counters, struct hwt_findings *findings);

/* One whole run of `events`, as for measure_start(). The result has no metrics yet. */
int measure_run(struct measure *measure, const char *events, struct hwt_result **result);

/* Adds the command and the machine. */
int measure_describe(struct measure *measure, struct hwt_result *result);
int measure_add_metrics(struct measure *measure, struct hwt_result *result);

#endif
