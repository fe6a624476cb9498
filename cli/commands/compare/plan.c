// SPDX-License-Identifier: MIT
/* What the commands count, and under which conditions, where the options do not say. */
#include <string.h>
#include <strings.h>

#include <hwtally/identity.h>

#include "commands/compare/plan.h"

#define RUNS 10

const char *const step_options[STEPS] = { "--setup", "--prepare", "--cleanup" };

static const struct result_source *first_saved(const struct operands *operands)
{
	for_each_source(source, operands)
		if (!source->is_command)
			return source;
	return NULL;
}

static int follow_conditions(const struct result_source *saved,
			     struct hwt_measurement_options *options)
{
	const struct hwt_result *result = saved->result;

	if (!options->backend && is_estimate(result))
		options->backend = hwt_backend_name("estimate");
	if (hwt_same(options->backend, "estimate") != is_estimate(result))
		return hwt_fail(-EINVAL, "not-comparable",
				"leave out --estimate and --backend, or save it again with them",
				"%s is %s, so the commands must be %s too", saved->name,
				is_estimate(result) ? "an estimate" : "not an estimate",
				is_estimate(result) ? "simulated" : "counted");
	if (result->simulation && !options->caches && !options->caches_file)
		options->caches = result->simulation->caches;
	if (result->fixed_environment)
		options->flags |= HWT_MEASURE_FIXED_ENVIRONMENT;
	if (result->region_count)
		options->flags |= HWT_MEASURE_REGIONS;
	return 0;
}

/* Adds a name to a list with commas, unless it is there already. */
static void add_once(char **list, const char *name)
{
	char *all hwt_auto_free = need(hwt_format(",%s,", *list ?: ""));
	char *item hwt_auto_free = need(hwt_format(",%s,", name));

	if (!strcasestr(all, item))
		append(list, "%s%s", *list ? "," : "", name);
}

static char *spell(const struct hwt_count *count)
{
	return need(hwt_format("%s%s", count->event, hwt_count_unnamed_rings(count)));
}

/* A ratio's events must stay in one group, so that they are counted at the same time. */
static void add_group(char **list, const struct hwt_figures *row, int group)
{
	char *members hwt_auto_free = NULL, *braced hwt_auto_free = NULL;

	hwt_for_each(count, row->counts, row->count_count) {
		char *name hwt_auto_free = spell(count);

		if (count->group == group)
			add_once(group < 0 ? list : &members, name);
	}
	if (!members)
		return;
	braced = need(hwt_format("{%s}:W", members));
	add_once(list, braced);
}

static int follow_events(struct plan *plan, const struct hwt_result *saved, struct measure *measure)
{
	struct hwt_figures row = { 0 };

	if (saved->figures.count_count)
		row = hwt_figures_row(&saved->figures, 0);
	free(measure->event_names);
	measure->event_names = NULL;
	hwt_for_each(count, row.counts, row.count_count)
		add_group(&measure->event_names, &row, count->group);
	return hwt_metrics_new(&plan->metrics, NULL, measure->options.catalog) ?:
		       hwt_metrics_add_saved(plan->metrics, saved);
}

/* Whether a gate is on this name, in the whole run or in any region. */
static bool is_on(const struct gate *gate, const char *name)
{
	for (const char *at = strchr(gate->name, '@'); at; at = strchr(at + 1, '@'))
		if (gate_names(gate, name, at + 1, false) || gate_names(gate, name, at + 1, true))
			return true;
	return gate_names(gate, name, NULL, false) || gate_names(gate, name, NULL, true);
}

/* Returns false if some gate is on more than counts, or on nothing that the result has. */
static bool take_saved_counts(const struct report *report, const struct hwt_figures *saved,
			      struct measure *measure)
{
	hwt_for_each_struct(gate, report->gates, report->gate_count) {
		bool found = is_on(gate, "elapsed") || is_on(gate, "time") || is_on(gate, "calls");

		hwt_for_each(count, saved->counts, saved->count_count) {
			char *name hwt_auto_free = spell(count);

			if (is_on(gate, name)) {
				add_once(&measure->event_names, name);
				found = true;
			}
		}
		if (!found)
			return false;
	}
	return measure->event_names;
}

/* Adds a name to the events or to the metrics. The last error is that of the event. */
static int take_name(const char *name, struct measure *measure)
{
	const struct hwt_measurement_options *options = &measure->options;
	struct hwt_findings refusal hwt_auto_clear = { 0 };
	struct hwt_metrics *metrics = NULL;
	struct hwt_events *events = NULL;
	int err;

	if (hwt_word_in(name, "elapsed time calls"))
		return 0;
	err = hwt_events_parse(&events, options->machine, options->catalog, name);
	hwt_events_free(events);
	if (!err) {
		add_once(&measure->event_names, name);
		return 0;
	}
	need(hwt_findings_add_error(&refusal, HWT_ERROR));
	if (!hwt_metrics_new(&metrics, options->machine, options->catalog) &&
	    !hwt_metrics_add(metrics, name)) {
		add_once(&measure->metric_names, name);
		err = 0;
	}
	hwt_metrics_free(metrics);
	hwt_raise(refusal.items[0]);
	return err;
}

/* An event may have an '@' of its own, so the name is cut shorter only while it is unknown. */
static int take_gate(const struct gate *gate, struct measure *measure)
{
	char *name hwt_auto_free = need(strdup(gate->name)), *at;
	int err;

	while ((err = take_name(name, measure)) && (at = strrchr(name, '@'))) {
		*at = '\0';
		measure->options.flags |= HWT_MEASURE_REGIONS;
	}
	if (err)
		hwt_prefix_error("--fail-above");
	return err;
}

static int take_gates(const struct report *report, struct measure *measure)
{
	const char *backend = measure->options.backend;
	int err = 0;

	hwt_for_each_struct(gate, report->gates, report->gate_count)
		err = err ?: take_gate(gate, measure);
	/* Times need no counter, but a measurement needs an event. */
	if (!measure->event_names && !measure->metric_names)
		add_once(&measure->event_names,
			 !backend || hwt_same(backend, "perf") ? "task-clock" : "instructions");
	return err;
}

static int choose_events(struct plan *plan, const struct report *report,
			 const struct result_source *saved, struct measure *measure)
{
	int err = 0;

	if (!saved)
		err = take_gates(report, measure);
	else if (!take_saved_counts(report, &saved->result->figures, measure))
		err = follow_events(plan, saved->result, measure);
	measure->options.events = measure->event_names;
	measure->options.metrics = measure->metric_names;
	/* What is missing then fails its own gate, and the report still has the rest. */
	measure->options.flags |= HWT_ALLOW_MISSING;
	return err;
}

int plan_complete(struct plan *plan, const struct report *report, struct measure *measure)
{
	const struct result_source *saved = first_saved(&report->operands);
	int err = saved ? follow_conditions(saved, &measure->options) : 0;
	bool estimate = hwt_same(measure->options.backend, "estimate");

	if (plan->runs == NOT_GIVEN && !estimate)
		plan->runs = RUNS;
	if (plan->warmup == NOT_GIVEN)
		plan->warmup = !estimate;
	plan->profile |= (plan->saving && estimate) ||
			 (saved && saved->result->profile && !report->gate_count);
	if (err || measure->event_names || measure->metric_names || !(saved || report->gate_count))
		return err;
	return choose_events(plan, report, saved, measure);
}

void plan_clear(struct plan *plan)
{
	for (enum shell_step step = 0; step < STEPS; step++)
		free(plan->steps[step].lines);
	hwt_metrics_free(plan->metrics);
}
