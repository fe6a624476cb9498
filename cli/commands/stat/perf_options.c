// SPDX-License-Identifier: MIT
/* The options of `perf stat`, in terms of a measurement. */
#include <limits.h>
#include <string.h>

#include <hwtally/identity.h>

#include "commands/stat/perf_options.h"

/* With -x and -j, scripts expect the rows that perf gives. */
#define PERF_DEFAULT_EVENTS                                                               \
	"task-clock,context-switches,cpu-migrations,page-faults,{cycles,instructions}:W," \
	"{branches,branch-misses}:W"

#define DETAILED "{L1-dcache-loads,L1-dcache-load-misses}:W,{LLC-loads,LLC-load-misses}:W"
#define MORE_DETAILED                                          \
	DETAILED ",{L1-icache-loads,L1-icache-load-misses}:W," \
		 "{dTLB-loads,dTLB-load-misses}:W,{iTLB-loads,iTLB-load-misses}:W"
#define MOST_DETAILED MORE_DETAILED ",{L1-dcache-prefetches,L1-dcache-prefetch-misses}:W"

static const char *const detailed_events[] = { NULL, DETAILED, MORE_DETAILED, MOST_DETAILED };

const struct absent_option perf_absent_options[] = {
	{ "bpf-attr-map", 0, "leave it out: hwtally counts without BPF" },
	{ "bpf-counters", 0, "leave it out: hwtally counts without BPF" },
	{ "bpf-prog", 'b', "there is no equivalent: hwtally cannot count BPF programs" },
	{ "cputype", 0, "use the PMU's name, as in -e cpu_atom/cycles/ or -M ipc@efficient" },
	{ "filter", 0, "there is no equivalent: hwtally counts every hit of a tracepoint" },
	{ "iostat", 0, "there is no equivalent, but -e takes the events of uncore_iio" },
	{ "metric-no-group", 0, "use --passes, which avoids multiplexing altogether" },
	{ "metric-no-merge", 0, "use --passes, which avoids multiplexing altogether" },
	{ "metric-no-threshold", 0, "leave it out: hwtally's metrics have no thresholds" },
	{ "no-merge", 0, "use --per box, or for a type of core its PMU, as in cpu_atom/cycles/" },
	{ "no-scale", 0, "use --format csv or json, where `raw` is the count before scaling" },
	{ "per-cache", 0, "use --per box, which for CPUs is their last-level cache" },
	{ "per-cluster", 0, "use --per core or --per box" },
	{ "percore-show-thread", 0, "use --per core" },
	{ "pfm-events", 0, "use -e, which takes libpfm4's names" },
	{ "smi-cost", 0, "use -a -e msr/smi/,msr/aperf/,cycles" },
	{ "transaction", 'T', "use -e tx-start,tx-abort,cycles-t,cycles-ct" },
	{ NULL },
};

static void set_breakdown(struct stat_run *stat, struct call *call, enum hwt_per per)
{
	set_once(call, "per", hwt_per_name(per));
	stat->measure.options.per = per;
}

/* Appends the shell's pattern that comes nearest to a regular expression. */
static void append_pattern(char **list, const struct call *call, const char *expression)
{
	const char *at = expression + (*expression == '^');

	if (strpbrk(expression, "(){}|+?"))
		usage_error(call,
			    "--for-each-cgroup: write '%s' as a list of a shell's patterns, as "
			    "in -G 'system.slice/*,user.slice'",
			    expression);
	append(list, "%s", at == expression ? "*" : "");
	for (; *at && strcmp(at, "$") != 0; at++) {
		bool any = *at == '.', many = any && at[1] == '*';

		at += many || (*at == '\\' && at[1]);
		append(list, "%c", many ? '*' : any ? '?' : *at);
	}
	if (!*at && at[-1] != '*')
		append(list, "*");
}

/* perf takes regular expressions. A '*' that follows no '.' was meant as a shell's. */
static void add_cgroups(struct stat_run *stat, struct call *call)
{
	char *copy hwt_auto_free = need(strdup(optarg)), *rest = copy, *name;
	char **list = &stat->measure.cgroups;

	while ((name = strsep(&rest, ","))) {
		append(list, "%s", *list ? "," : "");
		if (strstr(name, ".*") || strpbrk(name, "^$(){}|+"))
			append_pattern(list, call, name);
		else
			append(list, "%s", name);
	}
	stat->measure.options.cgroups = *list;
	if (!stat->measure.options.per)
		stat->measure.options.per = HWT_PER_CGROUP;
}

/* perf's lists name a cgroup once for each of its events. */
static void drop_repeated_names(char *list)
{
	char *copy hwt_auto_free = need(strdup(list)), *rest = copy, *name, *end = list;

	while ((name = strsep(&rest, ","))) {
		const char *earlier = copy;

		while (earlier < name && strcmp(earlier, name) != 0)
			earlier += strlen(earlier) + 1;
		if (earlier == name)
			end += sprintf(end, "%s%s", name == copy ? "" : ",", name);
	}
}

static void set_delay(struct hwt_measurement_options *asked, const struct call *call)
{
	bool waits = strcmp(optarg, "-1") == 0;

	asked->flags &= ~(uint64_t)HWT_MEASURE_DISABLED;
	asked->flags |= waits ? HWT_MEASURE_DISABLED : 0;
	asked->delay_ns = waits ? 0 : time_argument(call, "-D", 0, TIME_MAX_MS);
}

static const char *separator_argument(const struct call *call)
{
	if (!*optarg)
		usage_error(call, "-x needs a separator, as in -x,");
	return strcmp(optarg, "\\t") == 0 ? "\t" : optarg;
}

static bool measurement_option(struct stat_run *stat, struct call *call, int option)
{
	struct hwt_measurement_options *asked = &stat->measure.options;

	if (option == 'i')
		asked->flags |= HWT_NO_INHERIT;
	else if (option == OPTION_ALL_USER)
		asked->flags |= HWT_MEASURE_USER;
	else if (option == OPTION_ALL_KERNEL)
		asked->flags |= HWT_MEASURE_KERNEL;
	else if (option == 'D')
		set_delay(asked, call);
	else if (option == OPTION_TIMEOUT)
		asked->timeout_ns = time_argument(call, "--timeout", 1, TIME_MAX_MS);
	else if (option == OPTION_INTERVAL_COUNT)
		asked->interval_count = number_argument(call, "--interval-count", 1, INT_MAX);
	else if (option == OPTION_EACH_CGROUP)
		add_cgroups(stat, call);
	else if (option >= OPTION_BREAKDOWN && option < OPTION_ALL_USER)
		set_breakdown(stat, call, (enum hwt_per)(option - OPTION_BREAKDOWN));
	else
		return false;
	return true;
}

static bool *switch_of(struct perf_options *perf, int option)
{
	switch (option) {
	case 'g':
		return &perf->group;
	case 'j':
		return &perf->json;
	case 'n':
		return &perf->null_run;
	case 'S':
		return &perf->sync;
	case 'v':
		return &perf->verbose;
	default:
		if (option < OPTION_SWITCH || option >= OPTION_BREAKDOWN)
			return NULL;
		return (bool *)((char *)perf + option - OPTION_SWITCH);
	}
}

bool perf_option(struct stat_run *stat, struct call *call, int option)
{
	struct perf_options *perf = &stat->perf;

	if (switch_of(perf, option))
		*switch_of(perf, option) = true;
	else if (option == 'x')
		perf->separator = separator_argument(call);
	else if (option == 'd')
		perf->detail = HWT_MIN(perf->detail + 1, HWT_ARRAY_SIZE(detailed_events) - 1);
	else if (option == 'B' || option == OPTION_NO_BIG_NUM)
		use_digit_groups(option == 'B');
	else if (option == OPTION_CONTROL)
		perf->control = optarg;
	else if (option == OPTION_PRE)
		perf->pre = optarg;
	else if (option == OPTION_POST)
		perf->post = optarg;
	else if (option == OPTION_LOG_FD)
		perf->log_fd = (int)number_argument(call, "--log-fd", 1, INT_MAX);
	else if (option == OPTION_TD_LEVEL)
		perf->topdown_level = (unsigned int)number_argument(call, "--td-level", 0, 2);
	else
		return option == OPTION_ALWAYS_SO || measurement_option(stat, call, option);
	return true;
}

static const char *report_conflict(const struct stat_run *stat, enum format format)
{
	const struct hwt_measurement_options *asked = &stat->measure.options;
	const struct perf_options *perf = &stat->perf;

	if (!!perf->separator + perf->json + (format != FORMAT_TABLE) > 1)
		return "choose one of -x, -j and --format";
	if (has_perf_layout(stat) && asked->flags & HWT_MEASURE_REGIONS)
		return "perf's formats have no place for regions: use --format csv or json";
	if (perf->log_fd && stat->output)
		return "choose one of -o and --log-fd";
	if (perf->table && asked->repeats < 2)
		return "--table shows the time of each run, so it needs -r with 2 or more";
	if (perf->summary && format != FORMAT_TABLE)
		return "--summary does not go with --format: hwtally report sums a saved series";
	if (perf->metric_only && hwt_per_is_task(asked->per) && !asked->metrics && !perf->topdown)
		return "--metric-only by thread or process needs -M";
	return NULL;
}

static const char *conflict(const struct stat_run *stat, enum format format)
{
	const struct hwt_measurement_options *asked = &stat->measure.options;
	const struct perf_options *perf = &stat->perf;

	if (asked->flags & HWT_MEASURE_DISABLED && !perf->control)
		return "-D -1 waits to be enabled, so it needs --control";
	if (perf->control &&
	    (hwt_same(asked->backend, "estimate") || asked->flags & HWT_MEASURE_REGIONS))
		return "--control does not go with --estimate or --regions";
	if (perf->topdown_level && !perf->topdown)
		return "--td-level needs --topdown";
	if (perf->group && asked->events && strchr(asked->events, '{'))
		return "-g makes one group of all the events, so they cannot have groups of their "
		       "own";
	return report_conflict(stat, format);
}

static void set_list(char **list, const char **option, char *text)
{
	free(*list);
	*option = *list = need(text);
}

static void choose_events(struct stat_run *stat)
{
	struct measure *measure = &stat->measure;
	struct hwt_measurement_options *asked = &measure->options;
	struct perf_options *perf = &stat->perf;

	if (perf->topdown)
		set_list(&measure->metric_names, &asked->metrics,
			 hwt_format("%s,topdown%s", asked->metrics ?: "",
				    perf->topdown_level == 1 ? "-l1" : ""));
	if (perf->group && asked->events)
		set_list(&measure->event_names, &asked->events, hwt_format("{%s}", asked->events));
	stat->default_events = !asked->events && !asked->metrics;
	perf->null_run &= stat->default_events;
	asked->optional_events = perf->null_run ? NULL : detailed_events[perf->detail];
	if (perf->null_run)
		asked->events = "duration_time";
	else if (stat->default_events && has_perf_layout(stat) &&
		 hwt_same(hwt_backend_name(asked->backend), "perf"))
		asked->events = PERF_DEFAULT_EVENTS;
	if (stat->default_events && asked->events)
		asked->flags |= HWT_ALLOW_MISSING;
}

void finish_perf_options(struct stat_run *stat, const struct call *call)
{
	struct measure *measure = &stat->measure;
	struct perf_options *perf = &stat->perf;

	if (conflict(stat, call->format))
		usage_error(call, "%s", conflict(stat, call->format));
	choose_events(stat);
	if (measure->cgroups)
		drop_repeated_names(measure->cgroups);
	perf->metric_only = (perf->metric_only || perf->topdown) && !perf->no_metric_only;
	/* perf's parsers expect a row that says "<not supported>", and an exit status of 0. */
	if (has_perf_layout(stat) && measure_is_strict(measure)) {
		measure->excuses_unsupported = true;
		measure->options.flags |= HWT_ALLOW_MISSING;
	}
}
