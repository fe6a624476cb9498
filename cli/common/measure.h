/* SPDX-License-Identifier: MIT */
/* What the commands that count share: the options of a measurement, and its signals. */
#ifndef CLI_MEASURE_H
#define CLI_MEASURE_H

#include <hwtally/measure-private.h>

#include "common/cli.h"
#include "common/signals.h"

enum {
	OPTION_METRICS_FILE = 0x800,
	OPTION_BACKEND,
	OPTION_ESTIMATE,
	OPTION_CACHE,
	OPTION_CACHES_FILE,
	OPTION_FIXED_ENVIRONMENT,
	OPTION_PIN,
	OPTION_PIN_THREADS,
	OPTION_PER,
	OPTION_UNIT,
	OPTION_CHILDREN,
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

#define COMMAND_OPTIONS                                                       \
	{ "estimate", no_argument, NULL, OPTION_ESTIMATE },                   \
	{ "cache", required_argument, NULL, OPTION_CACHE },                   \
	{ "machine", required_argument, NULL, OPTION_CACHES_FILE },           \
	{ "fixed-environment", no_argument, NULL, OPTION_FIXED_ENVIRONMENT }, \
	{ "pin-threads", required_argument, NULL, OPTION_PIN_THREADS },       \
	{ "pin", required_argument, NULL, OPTION_PIN }
#define COMMAND_HELP                                                                         \
	"  --estimate           simulate the command, where there is no PMU\n"               \
	"  --cache LIST         simulate these caches, such as L1D=48K:12,LLC=32M:16\n"      \
	"  --machine FILE       simulate the caches of a snapshot, or of cpuid -r's output\n" \
	"  --fixed-environment  give the command the same few variables on any machine\n"    \
	"  --pin CPUS           run the command on these CPUs only\n"                    \
	"  --pin-threads CPUS   the same, and give each thread one of them, as for OpenMP\n"

#define TARGET_LETTERS "p:t:aC:G:A"
#define TARGET_OPTIONS                                      \
	{ "pid", required_argument, NULL, 'p' },            \
	{ "children", no_argument, NULL, OPTION_CHILDREN }, \
	{ "tid", required_argument, NULL, 't' },            \
	{ "all-cpus", no_argument, NULL, 'a' },             \
	{ "cpus", required_argument, NULL, 'C' },           \
	{ "cgroup", required_argument, NULL, 'G' },         \
	{ "unit", required_argument, NULL, OPTION_UNIT },   \
	{ "per", required_argument, NULL, OPTION_PER }
#define TARGETS_HELP                                                                     \
	"  -p, --pid LIST       count running processes, by ID or name: 812,'php*'\n"    \
	"  --children           with -p, also the processes that they have started\n"    \
	"  -t, --tid LIST       count running threads, by ID\n"                          \
	"  -a, --all-cpus       count whatever runs on any CPU\n"                        \
	"  -C, --cpus CPUS      count these CPUs, such as 0-3,8\n"                       \
	"  -G, --cgroup LIST    count control groups, by name or pattern; a row each\n"  \
	"  --unit LIST          count systemd's units, such as nginx\n"
#define TARGET_HELP TARGETS_HELP \
	"  --per WHAT, -A       by thread, process, cgroup, cpu (-A), core, die, socket, node, box\n"
/* clang-format on */

/* Zero it, offer it the command line's options, then prepare it. */
struct measure {
	struct hwt_measurement_options options; /* their context is this struct */
	char *event_names;			/* these own what the options point to */
	char *metric_names;
	char *processes, *threads, *cgroups, *units;
	const char **metrics_files;
	struct signals signals;
	struct hwt_metrics *metrics; /* after measure_select_metrics(); or NULL */
	bool excuses_unsupported;    /* it is strict, except about events that the machine lacks */
	bool lacks_metric;	     /* a saved result did not have the events for one */
};

/* Handles one of the options above. Returns false for any other. */
bool measure_option(struct measure *measure, struct call *call, int option);

/* Whether a process, a thread, a cgroup or CPUs were named. */
bool measure_has_target(const struct measure *measure);

/* Whether events or metrics were asked for by name, and none of them may be missing. */
bool measure_is_strict(const struct measure *measure);

int measure_drop_privilege(const struct measure *measure);

/*
 * Makes the options ready for hwt_measurement_open(), or exits if they do not go together. It also
 * gives up needless privilege and blocks signals, so call it before opening any file of the user's.
 */
int measure_prepare(struct measure *measure, struct call *call);

/* Closes a measurement. If no result has said so, it reports registers that were not restored. */
void measure_close(struct hwt_measurement *measurement, bool reported);

/* For commands that do not count. Without a machine, the metrics are for saved results. */
int measure_select_metrics(struct measure *measure, struct call *call, struct hwt_machine *machine);
int measure_add_metrics(struct measure *measure, struct hwt_result *result);

void measure_clear(struct measure *measure);

#endif
