// SPDX-License-Identifier: MIT
/* What to count, from the options; and one run of it. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/privilege.h>
#include <hwtally/region.h>

#include "common/event_list.h"
#include "common/measure.h"

#define SOFTWARE_EVENTS "task-clock,context-switches,cpu-migrations,page-faults,"
#define CORE_EVENTS \
	"{cycles,instructions}:W,{branches,branch-misses}:W,{llc-references,llc-misses}:W"
#define DIRECT_EVENTS "cycles,instructions,llc-references,llc-misses"
#define IPC "ipc=instructions / cycles"
#define MISS_RATIOS "branch-miss-ratio,llc-miss-ratio"

/* What is counted when nothing is named. The direct backends cannot multiplex, so take less. */
static const struct backend {
	const char *name;
	bool direct;
	const char *events;
	const char *metrics;
} backends[] = {
	{ "perf", false, SOFTWARE_EVENTS CORE_EVENTS, IPC "," MISS_RATIOS },
	{ "msr", true, DIRECT_EVENTS, IPC ",llc-miss-ratio" },
	{ "kmod", true, DIRECT_EVENTS, IPC ",llc-miss-ratio" },
	{ "estimate", false, "instructions,branches,branch-misses,llc-references,llc-misses",
	  MISS_RATIOS },
};

/* NULL is the default. */
static const struct backend *find_backend(const char *name)
{
	for (size_t i = 0; i < HWT_ARRAY_SIZE(backends); i++)
		if (!name || strcasecmp(name, backends[i].name) == 0)
			return &backends[i];
	return NULL;
}

static void set_backend(struct measure *measure, struct call *call, const char *name)
{
	const struct backend *backend = find_backend(name);

	if (!backend)
		usage_error(call, "--backend is perf, msr or kmod, not '%s'", name);
	if (measure->options.backend && measure->options.backend != backend->name)
		usage_error(call, "choose one backend, not both %s and %s",
			    measure->options.backend, backend->name);
	measure->options.backend = backend->name;
}

static enum hwt_per parse_per(struct call *call)
{
	for (enum hwt_per per = HWT_PER_TOTAL; hwt_per_name(per); per++)
		if (strcasecmp(optarg, hwt_per_name(per)) == 0)
			return per;
	usage_error(call, "--per is cpu, core, socket or box, not '%s'", optarg);
}

bool measure_option(struct measure *measure, struct call *call, int option)
{
	switch (option) {
	case 'e':
		join_argument(&measure->event_names);
		break;
	case 'M':
		join_argument(&measure->metric_names);
		break;
	case OPTION_METRICS_FILE:
		recipe_files_add(&measure->recipe_files);
		break;
	case OPTION_BACKEND:
	case OPTION_ESTIMATE:
		set_backend(measure, call, option == OPTION_BACKEND ? optarg : "estimate");
		break;
	case OPTION_FORCE:
		measure->options.flags |= HWT_FORCE;
		break;
	case OPTION_ALLOW_MISSING:
		measure->allow_missing = true;
		break;
	case OPTION_PIN:
		measure->options.pin = optarg;
		break;
	case 'a':
		measure->options.flags |= HWT_ALL_CPUS;
		break;
	case 'C':
		measure->options.cpus = optarg;
		break;
	case 'G':
		measure->options.cgroup = optarg;
		break;
	case 'A':
		measure->per = HWT_PER_CPU;
		break;
	case OPTION_PER:
		measure->per = parse_per(call);
		break;
	default:
		return false;
	}
	return true;
}

bool measure_is_direct(const struct measure *measure)
{
	return find_backend(measure->options.backend)->direct;
}

static int select_metrics(struct measure *measure, const char *names)
{
	int err = recipe_files_read(&measure->recipe_files, measure->options.machine,
				    measure->options.catalog, &measure->metrics);

	return err ? err : hwt_metrics_add(measure->metrics, names);
}

int measure_select_metrics(struct measure *measure, struct call *call)
{
	recipe_files_check(&measure->recipe_files, call, measure->metric_names);
	return measure->metric_names ? select_metrics(measure, measure->metric_names) : 0;
}

static int refuse_missing_metric(struct measure *measure)
{
	const struct hwt_findings *findings = hwt_metrics_findings(measure->metrics);

	for (size_t i = 0; i < findings->count; i++) {
		if (findings->items[i]->severity == HWT_ERROR) {
			hwt_raise(findings->items[i]);
			return -ENOENT;
		}
	}
	return 0;
}

static void list_events(struct measure *measure)
{
	const char *named = measure->event_names;
	const char *more = measure->metrics ? hwt_metrics_events(measure->metrics) : "";

	/* No metric has an event here, but the command must still run and be timed. */
	if (!named && !*more)
		more = "task-clock";
	free(measure->events);
	measure->events =
		named && *more ? event_list_join(named, more) : need(strdup(named ? named : more));
}

static int choose_events(struct measure *measure)
{
	const struct backend *backend = find_backend(measure->options.backend);
	bool named = measure->event_names || measure->metric_names;
	int err;

	measure->strict = named && !measure->allow_missing;
	if (!measure->strict)
		measure->options.flags |= HWT_ALLOW_MISSING;
	if (named) {
		list_events(measure);
		return measure->metrics && measure->strict ? refuse_missing_metric(measure) : 0;
	}
	err = hwt_set_string(&measure->events,
			     measure->regions ? hwt_regions_default_events() : backend->events);
	return err ? err : select_metrics(measure, measure->regions ? IPC : backend->metrics);
}

/* A task moves between CPUs, so its count has no place. Uncore events keep theirs. */
static int check_breakdown(const struct measure *measure)
{
	const struct hwt_options *asked = &measure->options;
	struct hwt_events *events;
	bool uncore = false;
	int err;

	if (measure->per == HWT_PER_TOTAL || (!asked->command && !asked->pid) || asked->cpus ||
	    asked->cgroup || (asked->flags & HWT_ALL_CPUS) || measure_is_direct(measure))
		return 0;
	err = measure_parse(measure, measure->events, &events);
	if (err)
		return err;
	for (size_t i = 0; i < events->count; i++)
		uncore |= events->items[i]->encoding_count &&
			  events->items[i]->encodings[0]->kind == HWT_PMU_UNCORE;
	hwt_events_free(events);
	if (uncore)
		return 0;
	return hwt_fail(-EINVAL, "bad-input", "add -a, or -C with --pin",
			"a program's own counts cannot be broken down by %s",
			hwt_per_name(measure->per));
}

int measure_drop_privilege(const struct measure *measure)
{
	bool needs_devices = hwt_same(measure->options.backend, "msr");

	return hwt_privilege_drop(needs_devices ? HWT_KEEP_DEVICES : HWT_KEEP_PERFMON);
}

int measure_prepare(struct measure *measure, struct call *call)
{
	int err = measure_drop_privilege(measure);

	if (!err)
		err = signals_block(&measure->signals);
	if (!err)
		err = hwt_machine_open(&call->machine, NULL);
	if (err)
		return err;
	measure->options.size = sizeof(measure->options);
	measure->options.flags |= HWT_STOPPED;
	measure->options.catalog = call->catalog;
	measure->options.machine = call->machine;
	err = measure_select_metrics(measure, call);
	if (!err)
		err = choose_events(measure);
	return err ? err : check_breakdown(measure);
}

void measure_clear(struct measure *measure)
{
	hwt_metrics_free(measure->metrics);
	free(measure->events);
	free(measure->event_names);
	free(measure->metric_names);
	free(measure->recipe_files.paths);
}

int measure_drop_extras(struct measure *measure)
{
	struct hwt_options lenient = measure->options;
	struct hwt_counters *trial;
	int result = 0;
	bool dropped = false;

	lenient.flags |= HWT_ALLOW_MISSING;
	if (!measure->metrics || !measure->strict || hwt_open(&trial, measure->events, &lenient))
		return 0;
	for (size_t i = 0; result >= 0 && i < hwt_event_count(trial); i++) {
		const struct hwt_finding *why = hwt_event_missing(trial, i);

		result =
			why ? hwt_metrics_give_up(measure->metrics, hwt_event_name(trial, i), why) :
			      0;
		dropped |= result > 0;
	}
	hwt_close(trial);
	list_events(measure);
	return result < 0 ? result : dropped;
}

int measure_recover(struct measure *measure, int err)
{
	struct hwt_findings kept = { 0 };
	const struct hwt_finding *refusal = need(hwt_findings_add_error(&kept, HWT_ERROR));
	bool dropped = measure_drop_extras(measure) > 0;

	if (!dropped)
		hwt_raise(refusal);
	hwt_findings_clear(&kept);
	return dropped ? 0 : err;
}

int measure_parse(const struct measure *measure, const char *list, struct hwt_events **events)
{
	return hwt_events_parse(events, measure->options.machine, measure->options.catalog, list);
}

int measure_fits(const struct measure *measure, const char *list)
{
	struct hwt_events *events;
	int *passes, count, err = measure_parse(measure, list, &events);

	if (err)
		return err;
	passes = need(calloc(events->count, sizeof(*passes)));
	count = hwt_plan_passes(events, &measure->options, passes);
	free(passes);
	hwt_events_free(events);
	if (count == -ENOSPC)
		return 0;
	return count < 0 ? count : count <= 1;
}

int measure_start(struct measure *measure, const char *events, struct hwt_counters **counters)
{
	int err = hwt_open(counters, events ? events : measure->events, &measure->options);

	if (err && !events && !measure_recover(measure, err))
		err = hwt_open(counters, measure->events, &measure->options);
	if (err)
		return err;
	err = hwt_start(*counters);
	if (err)
		measure_close(*counters, NULL);
	return err;
}

/* hwt_close() tells of a failure only by the last error, where our caller may have one too. */
void measure_close(struct hwt_counters *counters, struct hwt_findings *findings)
{
	struct hwt_findings kept = { 0 };
	const struct hwt_finding *earlier = need(hwt_findings_add_error(&kept, HWT_ERROR));

	hwt_close(counters);
	if (hwt_same(hwt_last_finding()->cause, "restore-incomplete") &&
	    !hwt_same(hwt_last_finding()->message, earlier->message)) {
		if (findings)
			need(hwt_findings_add_error(findings, HWT_WARNING));
		else
			print_last_error();
	}
	hwt_raise(earlier);
	hwt_findings_clear(&kept);
}

int measure_run(struct measure *measure, const char *events, struct hwt_result **result)
{
	struct hwt_counters *counters;
	struct hwt_sample *end = NULL;
	int err = measure_start(measure, events, &counters);

	if (err)
		return err;
	err = signals_wait(&measure->signals, counters, 0);
	if (err >= 0)
		err = hwt_stop(counters);
	if (!err)
		err = hwt_sample(counters, &end);
	if (!err)
		err = hwt_collect(counters, NULL, end, measure->per, result);
	hwt_sample_free(end);
	measure_close(counters, err ? NULL : &(*result)->findings);
	return err;
}

int measure_describe(struct measure *measure, struct hwt_result *result)
{
	int err = hwt_result_set_command(result, measure->options.command);

	return err ? err : hwt_result_set_machine(result, measure->options.machine);
}

int measure_add_metrics(struct measure *measure, struct hwt_result *result)
{
	size_t known = result->findings.count;
	int err = measure->metrics ? hwt_result_add_metrics(result, measure->metrics) : 0;

	for (size_t i = known; i < result->findings.count; i++)
		measure->lacks_metric |= result->findings.items[i]->severity == HWT_ERROR;
	return err;
}
