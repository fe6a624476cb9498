// SPDX-License-Identifier: MIT
/* Works out a selection's metrics from the counts of a result. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/util.h>

#include "machine/machine.h"
#include "metric/metrics.h"

/* Counters are read a moment apart, which can carry a ratio just past its limit. */
#define RANGE_SLACK 1e-4

struct ordered_count {
	const struct hwt_count *count;
	size_t index;
};

/* The counts of one place. */
struct counts_at {
	const struct ordered_count *items;
	size_t count;
};

/* What the metrics of one run or region are made from. */
struct worksheet {
	struct hwt_result *result;
	struct hwt_figures *figures;
	double seconds;
	const struct hwt_runs *times_ns; /* of each run */
	bool same_model;		 /* the selection's machine is of the model that counted */
	const struct hwt_count **chosen; /* for each input of a metric */
	double *inputs;
	double *values;
	bool *found; /* for each metric: some place has its counts */
};

static int compare_places(const void *left, const void *right)
{
	const struct ordered_count *a = left, *b = right;
	int order = hwt_compare_rows(a->count, b->count);

	if (order)
		return order;
	return a->index < b->index ? -1 : 1;
}

/* In an interval, the chosen counts may know their own time. */
static double seconds_of(const struct worksheet *sheet, const struct hwt_expression *expression)
{
	if (sheet->result->interval && expression->inputs.count && sheet->chosen[0]->time_ns)
		return (double)sheet->chosen[0]->time_ns / 1e9;
	return sheet->seconds;
}

enum match {
	NO_MATCH,
	LIKELY, /* the count does not tell its rings or its encoding for certain */
	EXACT
};

static enum match match(const struct worksheet *sheet, const struct hwt_input *input,
			const struct hwt_count *count)
{
	struct hwt_count wanted = { .event = input->name, .id = (char *)input->id };
	bool maybe_narrowed = !count->id && count->rings == HWT_USER && !strchr(input->name, ':');

	if (hwt_count_same_event(&wanted, count, sheet->same_model))
		return maybe_narrowed ? LIKELY : EXACT;
	/* A program may make counts itself, with the names that hwt_metrics_events() gave it. */
	if (!count->id && hwt_same(input->listed, count->event))
		return LIKELY;
	/* In a saved result, a label stands for its event together with that event's own rings. */
	if (!input->id && count->group < 0 && strcasecmp(input->name, count->event) == 0)
		return LIKELY;
	return NO_MATCH;
}

/* Finds the input's best count at this place that is in `group`; -1 takes any. */
static enum match find_count(const struct worksheet *sheet, const struct counts_at *here,
			     const struct hwt_input *input, int group,
			     const struct hwt_count **found)
{
	enum match best = NO_MATCH;

	for (size_t i = 0; i < here->count && best != EXACT; i++) {
		const struct hwt_count *count = here->items[i].count;
		enum match quality =
			group < 0 || count->group == group ? match(sheet, input, count) : NO_MATCH;

		if (quality > best) {
			best = quality;
			*found = count;
		}
	}
	return best;
}

/* An event may be in several groups. This is the one that has most of a metric's events. */
static int best_group(const struct worksheet *sheet, const struct counts_at *here,
		      const struct hwt_inputs *inputs)
{
	const struct hwt_count *count;
	int best = -1, tried = -1;
	size_t most = 0;

	for (size_t i = 0; i < here->count && most < EXACT * inputs->count; i++) {
		int group = here->items[i].count->group;
		size_t found = 0;

		if (group < 0 || group == tried)
			continue;
		tried = group;
		for (size_t j = 0; j < inputs->count; j++)
			found += find_count(sheet, here, inputs->items[j], group, &count);
		if (found > most) {
			most = found;
			best = group;
		}
	}
	return best;
}

/* Returns the first input that has no count at this place, or NULL. */
static const struct hwt_input *choose_counts(struct worksheet *sheet, const struct counts_at *here,
					     const struct hwt_inputs *inputs)
{
	int group = best_group(sheet, here, inputs);

	for (size_t i = 0; i < inputs->count; i++) {
		const struct hwt_count *grouped = NULL;
		enum match best = find_count(sheet, here, inputs->items[i], -1, &sheet->chosen[i]);

		if (group >= 0 &&
		    find_count(sheet, here, inputs->items[i], group, &grouped) == best)
			sheet->chosen[i] = grouped;
		if (best == NO_MATCH)
			return inputs->items[i];
	}
	return NULL;
}

static struct hwt_metric *add_metric(struct worksheet *sheet,
				     const struct hwt_expression *expression)
{
	struct hwt_metric *metric = hwt_figures_add_metric(sheet->figures, expression->name);

	if (!metric || hwt_set_string(&metric->formula, expression->text) < 0 ||
	    hwt_set_string(&metric->unit, expression->unit) < 0 ||
	    hwt_set_string(&metric->description, expression->meaning) < 0)
		return NULL;
	return metric;
}

/* A saved formula must name the counts that its result has, which may go by other names. */
static int name_counts(const struct worksheet *sheet, const struct hwt_expression *expression,
		       struct hwt_metric *metric)
{
	const size_t count = expression->inputs.count;
	char **names = NULL;
	bool failed = false;

	for (size_t i = 0; i < count && !failed; i++) {
		const struct hwt_count *chosen = sheet->chosen[i];

		if (hwt_same_name(expression->inputs.items[i]->name, chosen->event))
			continue;
		names = names ?: calloc(count, sizeof(*names));
		if (names)
			names[i] =
				hwt_format("%s%s", chosen->event, hwt_count_unnamed_rings(chosen));
		failed = !names || !names[i];
	}
	if (names && !failed) {
		free(metric->formula);
		metric->formula = hwt_expression_text(expression, names);
		failed = !metric->formula;
	}
	for (size_t i = 0; names && i < count; i++)
		free(names[i]);
	free(names);
	return failed ? hwt_no_memory() : 0;
}

static int set_verdict(struct hwt_metric *metric, enum hwt_status status,
		       const struct hwt_finding *finding)
{
	metric->status = status;
	return finding ? hwt_set_string(&metric->cause, finding->cause) : hwt_no_memory();
}

/* Whether a metric has counts that were scaled from different times. */
static bool ran_apart(const struct worksheet *sheet, const struct hwt_expression *expression)
{
	const struct hwt_count *first = NULL;

	hwt_for_each(count, sheet->chosen, expression->inputs.count) {
		if (count->status != HWT_SCALED)
			continue;
		first = first ?: count;
		if (count->running_ns != first->running_ns)
			return true;
	}
	return false;
}

/* Whether this is the metric's part for a core type on which the program spent no time. */
static bool is_unused(const struct worksheet *sheet, const struct hwt_expression *expression)
{
	for (size_t i = 0; i < expression->inputs.count; i++)
		if (sheet->chosen[i]->enabled_ns || sheet->chosen[i]->value)
			return false;
	return expression->split;
}

static int judge(struct worksheet *sheet, const struct hwt_expression *expression,
		 struct hwt_metric *metric, double value)
{
	struct hwt_findings *findings = &sheet->result->findings;
	double low = expression->range[0];

	if (!isfinite(value) && is_unused(sheet, expression))
		return set_verdict(metric, HWT_MISSING,
				   hwt_findings_add(findings, HWT_NOTE, "core-type-unused", NULL,
						    "a metric has no value for a type of core on "
						    "which the program did not run"));
	if (!isfinite(value))
		return set_verdict(metric, HWT_MISSING,
				   hwt_findings_add(findings, HWT_WARNING, "division-by-zero",
						    "count for longer, or count more",
						    "%s has no value where its divisor is zero",
						    expression->name));
	metric->value = value;
	if (ran_apart(sheet, expression)) {
		if (!hwt_findings_add(findings, HWT_WARNING, "multiplexed",
				      "count its events in one group, or with --passes",
				      "%s combines counts that ran at different times",
				      expression->name))
			return hwt_no_memory();
		/* Then a negative difference is more likely the scaling's than the program's. */
		low = isinf(low) ? 0 : low;
	}
	if (metric->status == HWT_SUSPECT ||
	    (value >= low - RANGE_SLACK && value <= expression->range[1] + RANGE_SLACK))
		return 0;
	return set_verdict(metric, HWT_SUSPECT,
			   hwt_findings_add(findings, HWT_WARNING, "out-of-range",
					    "count for longer or with --passes, and check the "
					    "events with `hwtally validate`",
					    "%s is %s than it can be, so its counts do not agree",
					    expression->name, value < low ? "lower" : "higher"));
}

/* The metric goes in the row of `beside`, or with NULL in none. */
static double in_units(const struct hwt_count *count, double ticks)
{
	return ticks * (count->scale != 0 ? count->scale : 1);
}

/* Gives a metric its value in each run, if each of its counts has one and all are finite. */
static int work_out_runs(struct worksheet *sheet, const struct hwt_expression *expression,
			 struct hwt_runs *runs)
{
	const struct hwt_runs *times = sheet->times_ns;
	size_t inputs = expression->inputs.count;
	size_t count = inputs ? sheet->chosen[0]->runs.count : times->count;

	hwt_for_each(input, sheet->chosen, inputs)
		if (input->runs.count != count)
			return 0;
	for (size_t run = 0; run < count; run++) {
		/* Older files lack a region's times. A formula that needs them then has no runs. */
		double seconds = times->count == count ? times->values[run] / 1e9 : NAN, value;

		for (size_t i = 0; i < inputs; i++)
			sheet->inputs[i] =
				in_units(sheet->chosen[i], sheet->chosen[i]->runs.values[run]);
		value = hwt_formula_value(&expression->formula, sheet->inputs, seconds,
					  sheet->values);
		if (!isfinite(value)) {
			free(runs->values);
			*runs = (struct hwt_runs){ 0 };
			return 0;
		}
		if (hwt_append(runs->values, runs->count, value))
			return hwt_no_memory();
	}
	return 0;
}

static int work_out(struct worksheet *sheet, const struct hwt_expression *expression,
		    const struct hwt_count *beside)
{
	struct hwt_metric *metric = add_metric(sheet, expression);
	const char *cause = NULL;
	int err;

	if (!metric || (beside && hwt_task_copy(&metric->task, &beside->task)))
		return hwt_no_memory();
	if (beside)
		metric->place = beside->place;
	metric->status = HWT_COUNTED;
	for (size_t i = 0; i < expression->inputs.count; i++) {
		const struct hwt_count *count = sheet->chosen[i];
		/* A mean of small counts has a fraction, which `value` has lost. */
		double ticks =
			count->runs.count ? hwt_runs_mean(&count->runs) : (double)count->value;

		sheet->inputs[i] = in_units(count, ticks);
		hwt_worsen(&metric->status, &cause, count->status, count->cause);
	}
	err = name_counts(sheet, expression, metric) ?: hwt_set_string(&metric->cause, cause);
	if (err || metric->status == HWT_MISSING)
		return err;
	err = judge(sheet, expression, metric,
		    hwt_formula_value(&expression->formula, sheet->inputs,
				      seconds_of(sheet, expression), sheet->values));
	return err ?: work_out_runs(sheet, expression, &metric->runs);
}

static const struct hwt_finding *not_counted(struct worksheet *sheet,
					     const struct hwt_expression *expression,
					     const struct hwt_input *absent)
{
	struct hwt_findings *findings = &sheet->result->findings;
	struct hwt_nearest nearest = { .wanted = absent ? absent->name : "" };
	struct hwt_finding *finding;

	if (!absent)
		return hwt_findings_add(findings, HWT_ERROR, "event-not-counted",
					"count without --per, or with --per socket",
					"%s cannot be worked out, because its events are not all "
					"counted for the same CPU, core, socket or task",
					expression->name);
	finding = hwt_findings_add(
		findings, HWT_ERROR, "event-not-counted", "count again with this metric in -M",
		"%s needs %s, which was not counted", expression->name, absent->name);
	for (size_t i = 0; i < sheet->figures->count_count; i++)
		hwt_nearest_offer(&nearest, sheet->figures->counts[i]->event);
	hwt_for_each(count, sheet->figures->counts, sheet->figures->count_count)
		if (nearest.count && hwt_same(count->event, nearest.names[0]))
			hwt_finding_set_evidence(finding, "the nearest count is %s%s", count->event,
						 hwt_count_unnamed_rings(count));
	return finding;
}

/* A metric that no place has: it is listed once, and says why. */
static int add_placeless(struct worksheet *sheet, const struct hwt_expression *expression,
			 const struct counts_at *all)
{
	const struct hwt_input *absent = choose_counts(sheet, all, &expression->inputs);
	struct hwt_metric *metric;

	if (!expression->missing.count && !expression->inputs.count)
		return work_out(sheet, expression, NULL);
	if (expression->extra)
		return 0;
	/* An event that is missing everywhere may have no place, and its cause is the true one. */
	for (size_t i = 0; !absent && i < expression->inputs.count; i++)
		if (sheet->chosen[i]->status == HWT_MISSING)
			return work_out(sheet, expression, NULL);
	metric = add_metric(sheet, expression);
	if (!metric)
		return hwt_no_memory();
	return set_verdict(metric, HWT_MISSING,
			   expression->missing.count ? expression->missing.items[0] :
						       not_counted(sheet, expression, absent));
}

static int fill_places(struct worksheet *sheet, const struct hwt_expressions *expressions,
		       const struct counts_at *all)
{
	struct counts_at here;
	int err = 0;

	for (size_t start = 0; !err && start < all->count; start += here.count) {
		const struct hwt_count *first = all->items[start].count;

		here = (struct counts_at){ all->items + start, 1 };
		while (start + here.count < all->count &&
		       hwt_same_row(first, here.items[here.count].count))
			here.count++;
		for (size_t i = 0; !err && i < expressions->count; i++) {
			const struct hwt_expression *expression = expressions->items[i];

			if (!expression->inputs.count ||
			    choose_counts(sheet, &here, &expression->inputs))
				continue;
			sheet->found[i] = true;
			err = work_out(sheet, expression, first);
		}
	}
	return err;
}

/* Drops the metrics that are about to be made again. */
static int drop_selected(struct hwt_figures *figures, const struct hwt_expressions *expressions)
{
	struct hwt_figures dropped = { 0 };
	size_t kept = 0;
	int err = 0;

	hwt_for_each(metric, figures->metrics, figures->metric_count) {
		bool selected = hwt_expressions_find(expressions, metric->name);

		if (selected && !err)
			err = hwt_append(dropped.metrics, dropped.metric_count, metric);
		if (!selected || err)
			figures->metrics[kept++] = metric;
	}
	figures->metric_count = kept;
	hwt_figures_clear(&dropped);
	return err;
}

static int fill_metrics(struct worksheet *sheet, const struct hwt_expressions *expressions,
			struct hwt_figures *figures, uint64_t time_ns,
			const struct hwt_runs *times_ns)
{
	struct ordered_count *ordered hwt_auto_free =
		calloc(figures->count_count + 1, sizeof(*ordered));
	struct counts_at all = { ordered, figures->count_count };
	int err;

	if (!ordered)
		return hwt_no_memory();
	for (size_t i = 0; i < figures->count_count; i++)
		ordered[i] = (struct ordered_count){ figures->counts[i], i };
	qsort(ordered, all.count, sizeof(*ordered), compare_places);
	sheet->figures = figures;
	sheet->seconds = (double)time_ns / 1e9;
	sheet->times_ns = times_ns;
	memset(sheet->found, 0, expressions->count * sizeof(*sheet->found));
	err = drop_selected(figures, expressions) ?: fill_places(sheet, expressions, &all);
	for (size_t i = 0; !err && i < expressions->count; i++)
		if (!sheet->found[i])
			err = add_placeless(sheet, expressions->items[i], &all);
	return err;
}

/* A processor's caveats and errata say nothing about a simulation, or about no value at all. */
static int add_findings(struct hwt_result *result, const struct hwt_findings *findings)
{
	bool measured = false;

	for (size_t i = 0; !measured && i < result->figures.metric_count; i++)
		measured = result->figures.metrics[i]->status != HWT_MISSING &&
			   result->figures.metrics[i]->status != HWT_ESTIMATED;
	hwt_for_each(finding, findings->items, findings->count) {
		if (!measured &&
		    (hwt_same(finding->cause, "caveat") || hwt_same(finding->cause, "erratum")))
			continue;
		if (!hwt_findings_add_copy(&result->findings, finding))
			return hwt_no_memory();
	}
	return 0;
}

int hwt_result_add_metrics(struct hwt_result *result, struct hwt_metrics *metrics)
{
	const struct hwt_expressions *expressions = &metrics->selected;
	struct worksheet sheet = { .result = result };
	size_t terms = 1;
	int err = hwt_metrics_follow(metrics, result);

	if (err || !expressions->count)
		return err;
	sheet.same_model =
		!result->vendor ||
		(hwt_vendor_named(result->vendor) == metrics->model.vendor &&
		 result->family == metrics->model.family && result->model == metrics->model.model);
	/* No formula has more inputs than terms. */
	for (size_t i = 0; i < expressions->count; i++)
		terms = HWT_MAX(terms, expressions->items[i]->formula.count);
	sheet.chosen = calloc(terms, sizeof(const struct hwt_count *));
	sheet.inputs = calloc(terms, sizeof(*sheet.inputs));
	sheet.values = calloc(terms, sizeof(*sheet.values));
	sheet.found = calloc(expressions->count, sizeof(*sheet.found));
	if (sheet.chosen && sheet.inputs && sheet.values && sheet.found)
		err = fill_metrics(&sheet, expressions, &result->figures, result->elapsed_ns,
				   &result->elapsed_runs);
	else
		err = hwt_no_memory();
	for (size_t i = 0; !err && i < result->region_count; i++)
		err = fill_metrics(&sheet, expressions, &result->regions[i]->figures,
				   result->regions[i]->time_ns, &result->regions[i]->time_runs);
	free(sheet.chosen);
	free(sheet.inputs);
	free(sheet.values);
	free(sheet.found);
	return err ?: add_findings(result, &metrics->findings);
}
