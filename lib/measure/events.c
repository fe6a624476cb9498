// SPDX-License-Identifier: MIT
/* What a measurement counts: the events that were named and those of its metrics, or a default. */

#include <hwtally/region.h>

#include "event/event.h"
#include "measure/measurement.h"
#include "metric/metrics.h"

#define SOFTWARE "task-clock,context-switches,cpu-migrations,page-faults,"
#define CYCLES "{cycles,instructions}:W,"
#define BRANCHES "{branches,branch-misses}:W,"
#define LLC "{llc-references,llc-misses}:W"
#define IPC "ipc=instructions / cycles"

struct default_set {
	const char *events;
	const char *metrics;
	const char *left_out;
};

/* The first of these that fits the free counters is taken, or else the last. */
static const struct default_set perf_sets[] = {
	{ SOFTWARE CYCLES BRANCHES LLC, IPC ",branch-miss-ratio,llc-miss-ratio" },
	{ SOFTWARE CYCLES LLC, IPC ",llc-miss-ratio", "branches and branch-misses" },
	{ SOFTWARE LLC, "llc-miss-ratio", "cycles, instructions, branches and branch-misses" },
};

static const struct default_set direct_set = {
	"cycles,instructions,llc-references,llc-misses",
	IPC ",llc-miss-ratio",
};

static const struct default_set simulated_set = {
	"instructions,branches,branch-misses,llc-references,llc-misses",
	"branch-miss-ratio,llc-miss-ratio",
};

/* The rings of --all-user or --all-kernel, or 0. */
static unsigned int default_rings(const struct hwt_measurement_options *options)
{
	if (options->flags & HWT_MEASURE_USER)
		return HWT_USER;
	return options->flags & HWT_MEASURE_KERNEL ? HWT_KERNEL : 0;
}

static int new_metrics(struct hwt_metrics **metrics, const struct hwt_measurement_options *options,
		       struct hwt_machine *machine)
{
	int err = hwt_metrics_new(metrics, machine, options->catalog);

	if (!err && default_rings(options))
		(*metrics)->rings = default_rings(options) == HWT_USER ? "u" : "k";
	return err;
}

int hwt_metrics_load_options(struct hwt_metrics **metrics,
			     const struct hwt_measurement_options *options,
			     struct hwt_machine *machine)
{
	int err = new_metrics(metrics, options, machine);

	err = err ?: hwt_set_string(&(*metrics)->named, options->events);
	if (!err)
		(*metrics)->simulated = hwt_same(hwt_backend_name(options->backend), "estimate");
	for (size_t i = 0; !err && i < options->metrics_file_count; i++)
		err = hwt_metrics_load(*metrics, options->metrics_files[i]);
	return err;
}

int hwt_metrics_from_options(struct hwt_metrics **metrics,
			     const struct hwt_measurement_options *options,
			     struct hwt_machine *machine)
{
	int err = hwt_metrics_load_options(metrics, options, machine);

	if (!err && options->metrics)
		return hwt_metrics_add(*metrics, options->metrics);
	/* A file of LIKWID's is one group, so to name the file is to ask for that group. */
	if (!err && (*metrics)->likwid_group)
		return hwt_metrics_add(*metrics, (*metrics)->likwid_group);
	return err   ?:
		       hwt_fail(-EINVAL, "bad-input",
				"name them with -M, or select them all with -M @FILE",
				"a file of recipes only makes them known");
}

int hwt_measure_parse(const struct hwt_measurement *measurement, const char *list,
		      struct hwt_events **events)
{
	hwt_events_free(*events);
	*events = NULL;
	return hwt_events_parse_in(events, measurement->counting.machine,
				   measurement->options.catalog, list,
				   default_rings(&measurement->options));
}

int hwt_measure_fits(const struct hwt_measurement *measurement, const struct hwt_events *events)
{
	int passes = hwt_plan_passes_beside(events, &measurement->counting, NULL, NULL);

	return passes < 0 && passes != -ENOSPC ? passes : passes == 1;
}

static int choose_default(struct hwt_measurement *measurement)
{
	const struct hwt_backend *backend = measurement->backend;
	const struct default_set *set = backend->direct	   ? &direct_set :
					backend->simulated ? &simulated_set :
							     perf_sets;
	struct default_set for_regions = { .metrics = IPC };
	bool counts_only = measurement->options.flags & HWT_MEASURE_COUNTS_ONLY;
	size_t smaller = set == perf_sets ? HWT_ARRAY_SIZE(perf_sets) - 1 : 0;
	int err;

	measurement->counting.flags |= HWT_ALLOW_MISSING;
	if (measurement->options.flags & HWT_MEASURE_REGIONS && !backend->simulated) {
		for_regions.events = hwt_regions_default_events();
		set = &for_regions;
		smaller = 0;
	}
	err = hwt_measure_parse(measurement, set->events, &measurement->events);
	/* A ratio needs its events at the same time. Totals alone can bear to be multiplexed. */
	while (!err && !counts_only && smaller-- &&
	       !hwt_measure_fits(measurement, measurement->events))
		err = hwt_measure_parse(measurement, (++set)->events, &measurement->events);
	if (err || counts_only)
		return err;
	if (set->left_out &&
	    !hwt_findings_add(&measurement->notes, HWT_NOTE, "events-left-out", NULL,
			      "too few counters are free, so %s are left out", set->left_out))
		return hwt_no_memory();
	return new_metrics(&measurement->metrics, &measurement->options, measurement->counting.machine) ?:
		       hwt_metrics_add(measurement->metrics, set->metrics);
}

/* Appends the optional events that are not counted yet. */
static int add_optional(struct hwt_measurement *measurement)
{
	const char *list = measurement->options.optional_events;
	struct hwt_events *optional = NULL, *all = NULL;
	int err = list ? hwt_measure_parse(measurement, list, &optional) : 0;

	if (err || !list)
		return err;
	hwt_for_each(event, optional->items, optional->count)
		event->optional = true;
	err = hwt_events_join(&all, measurement->events, optional);
	hwt_events_free(optional);
	hwt_events_free(measurement->events);
	measurement->events = all;
	return err;
}

static int join_events(struct hwt_measurement *measurement)
{
	struct hwt_metrics *metrics = measurement->metrics;
	int err;

	hwt_events_free(measurement->events);
	err = hwt_events_join(&measurement->events, measurement->named,
			      metrics ? hwt_metrics_needed(metrics) : NULL);
	if (!err)
		err = add_optional(measurement);
	if (err || measurement->events->count)
		return err;
	/* No metric has an event on this machine, but the command must still run and be timed. */
	return hwt_measure_parse(measurement, "task-clock", &measurement->events);
}

static bool has_strict_metrics(const struct hwt_measurement *measurement)
{
	return measurement->metrics && !(measurement->counting.flags & HWT_ALLOW_MISSING);
}

static int refuse_missing_metric(const struct hwt_findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		if (findings->items[i]->severity == HWT_ERROR) {
			hwt_raise(findings->items[i]);
			return -ENOENT;
		}
	}
	return 0;
}

int hwt_measure_choose_events(struct hwt_measurement *measurement)
{
	const char *named = measurement->options.events;
	int err = 0;

	if (!named && !measurement->metrics && hwt_measure_samples(measurement))
		return hwt_measure_choose_sampled(measurement);
	/* A simulation has no cycles, and instructions are the nearest to them. */
	if (!named && !measurement->metrics && measurement->options.flags & HWT_MEASURE_PROFILE)
		return hwt_measure_parse(measurement, "instructions", &measurement->events);
	if (!named && !measurement->metrics)
		return choose_default(measurement) ?: add_optional(measurement);
	if (has_strict_metrics(measurement))
		err = refuse_missing_metric(hwt_metrics_findings(measurement->metrics));
	if (!err && named)
		err = hwt_measure_parse(measurement, named, &measurement->named);
	return err ?: join_events(measurement);
}

int hwt_measure_drop_extras(struct hwt_measurement *measurement)
{
	struct hwt_options lenient = measurement->counting;
	struct hwt_counters *trial;
	bool dropped = false;
	int result = 0;

	lenient.flags |= HWT_ALLOW_MISSING;
	if (!has_strict_metrics(measurement) ||
	    hwt_open_events(&trial, measurement->events, &lenient))
		return 0;
	for (size_t i = 0; result >= 0 && i < hwt_event_count(trial); i++) {
		const struct hwt_finding *why = hwt_event_missing(trial, i);

		if (why)
			result = hwt_metrics_give_up(measurement->metrics, hwt_event_name(trial, i),
						     why);
		dropped |= result > 0;
	}
	hwt_close(trial);
	if (result < 0 || !dropped)
		return result;
	return join_events(measurement) ?: 1;
}
