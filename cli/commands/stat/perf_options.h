/* SPDX-License-Identifier: MIT */
/* The options of `perf stat`. Each means here what it means there. */
#ifndef CLI_PERF_OPTIONS_H
#define CLI_PERF_OPTIONS_H

#include "commands/stat/stat.h"

enum {
	/* These set the member of struct perf_options that is so many bytes from its start. */
	OPTION_SWITCH = 0x200,
	/* These are --per with this enum hwt_per. */
	OPTION_BREAKDOWN = 0x300,
	OPTION_ALL_USER = 0x400,
	OPTION_ALL_KERNEL,
	OPTION_ALWAYS_SO,
	OPTION_CONTROL,
	OPTION_EACH_CGROUP,
	OPTION_INTERVAL_COUNT,
	OPTION_LOG_FD,
	OPTION_NO_BIG_NUM,
	OPTION_POST,
	OPTION_PRE,
	OPTION_TD_LEVEL,
	OPTION_TIMEOUT,
};

/* clang-format off */
#define SWITCH(name, member) \
	{ name, no_argument, NULL, OPTION_SWITCH + (int)offsetof(struct perf_options, member) }
#define BREAKDOWN(name, per) { name, no_argument, NULL, OPTION_BREAKDOWN + (per) }

#define PERF_LETTERS "BD:dgijnSvx:"
#define PERF_OPTIONS                                                          \
	{ "all-kernel", no_argument, NULL, OPTION_ALL_KERNEL },               \
	{ "all-user", no_argument, NULL, OPTION_ALL_USER },                   \
	{ "big-num", no_argument, NULL, 'B' },                                \
	{ "control", required_argument, NULL, OPTION_CONTROL },               \
	{ "cpu", required_argument, NULL, 'C' },                              \
	{ "delay", required_argument, NULL, 'D' },                            \
	{ "detailed", no_argument, NULL, 'd' },                               \
	{ "event", required_argument, NULL, 'e' },                            \
	{ "field-separator", required_argument, NULL, 'x' },                  \
	{ "for-each-cgroup", required_argument, NULL, OPTION_EACH_CGROUP },   \
	{ "group", no_argument, NULL, 'g' },                                  \
	{ "hybrid-merge", no_argument, NULL, OPTION_ALWAYS_SO },              \
	{ "interval-count", required_argument, NULL, OPTION_INTERVAL_COUNT }, \
	{ "interval-print", required_argument, NULL, 'I' },                   \
	{ "json-output", no_argument, NULL, 'j' },                            \
	{ "log-fd", required_argument, NULL, OPTION_LOG_FD },                 \
	{ "no-aggr", no_argument, NULL, 'A' },                                \
	{ "no-big-num", no_argument, NULL, OPTION_NO_BIG_NUM },               \
	{ "no-inherit", no_argument, NULL, 'i' },                             \
	{ "null", no_argument, NULL, 'n' },                                   \
	{ "post", required_argument, NULL, OPTION_POST },                     \
	{ "pre", required_argument, NULL, OPTION_PRE },                       \
	{ "scale", no_argument, NULL, OPTION_ALWAYS_SO },                     \
	{ "sync", no_argument, NULL, 'S' },                                   \
	{ "td-level", required_argument, NULL, OPTION_TD_LEVEL },             \
	{ "timeout", required_argument, NULL, OPTION_TIMEOUT },               \
	{ "verbose", no_argument, NULL, 'v' },                                \
	BREAKDOWN("per-core", HWT_PER_CORE),                                  \
	BREAKDOWN("per-die", HWT_PER_DIE),                                    \
	BREAKDOWN("per-node", HWT_PER_NODE),                                  \
	BREAKDOWN("per-socket", HWT_PER_SOCKET),                              \
	BREAKDOWN("per-thread", HWT_PER_THREAD),                              \
	SWITCH("append", append),                                             \
	SWITCH("interval-clear", interval_clear),                             \
	SWITCH("metric-only", metric_only),                                   \
	SWITCH("no-csv-summary", no_csv_summary),                             \
	SWITCH("no-metric-only", no_metric_only),                             \
	SWITCH("quiet", quiet),                                               \
	SWITCH("summary", summary),                                           \
	SWITCH("table", table),                                               \
	SWITCH("topdown", topdown)

#define PERF_HELP                                                                              \
	"\nAs in perf stat, whose other names, such as --event and --cpu, work too:\n"         \
	"  -d, --detailed       also cache events; twice, TLB events; three times, prefetches\n" \
	"  --topdown            the metrics of top-down analysis\n"                            \
	"  --td-level N         only down to level N of them\n"                                \
	"  -g, --group          count the events of -e as one group\n"                         \
	"  -n, --null           count nothing, and only take the time\n"                       \
	"  --all-user           count in user mode only\n"                                     \
	"  --all-kernel         count in the kernel only\n"                                    \
	"  -i, --no-inherit     leave out the threads and children that the target starts\n"   \
	"  --per-thread         --per thread\n"                                                \
	"  --per-core           --per core\n"                                                  \
	"  --per-die            --per die\n"                                                   \
	"  --per-socket         --per socket\n"                                                \
	"  --per-node           --per node\n"                                                  \
	"  --for-each-cgroup LIST  -G with --per cgroup\n"                                     \
	"  -D, --delay MS       start counting late; with -1, when --control says so\n"        \
	"  --control CHANNEL    take enable and disable from fifo:IN[,OUT] or fd:IN[,OUT]\n"   \
	"  --timeout MS         stop counting after this long, and end the command\n"          \
	"  --interval-count N   stop counting after N intervals\n"                             \
	"  --pre COMMAND        run this before each run, uncounted\n"                         \
	"  --post COMMAND       run this after each run, uncounted\n"                          \
	"  -S, --sync           flush the file systems before each run\n"                      \
	"  -x, --field-separator SEP  report in perf's columns\n"                              \
	"  -j, --json-output    report in perf's JSON\n"                                       \
	"  --append             add to the file of -o\n"                                       \
	"  --log-fd N           report to this descriptor\n"                                   \
	"  --metric-only        report the metrics without the counts\n"                       \
	"  --summary            with -I, also report the total\n"                              \
	"  --interval-clear     with -I, clear the terminal before each interval\n"            \
	"  --table              with -r, also report the time of each run\n"                   \
	"  --no-big-num         no commas in large numbers\n"                                  \
	"  -v, --verbose        report every missing count and every finding\n"                \
	"  --quiet              report nothing\n\n"
/* clang-format on */

/* The options of perf's that stat lacks, each with what to do instead. */
extern const struct absent_option perf_absent_options[];

/* Handles one of the options above. Returns false for any other. */
bool perf_option(struct stat_run *stat, struct call *call, int option);

/* Refuses those that do not go with the rest, and settles the events and metrics that they imply.
 */
void finish_perf_options(struct stat_run *stat, const struct call *call);

#endif
