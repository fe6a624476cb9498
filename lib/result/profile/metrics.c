// SPDX-License-Identifier: MIT
/* The metrics of a profile's rows, from the formulas that its result holds. */
#include "metric/metrics.h"
#include "result/profile/parts.h"
#include "result/sum.h"

/* A row has no time of its own, so it has no rates. */
static bool suits_rows(const struct hwt_expression *expression)
{
	hwt_for_each_struct(term, expression->formula.terms, expression->formula.count)
		if (term->op == HWT_OP_SECONDS)
			return false;
	return expression->inputs.count;
}

/* A result that has the profile's events alone, and stands in for each row in turn. */
static int make_stand_in(struct hwt_result *stand_in, const struct hwt_result *result)
{
	const struct hwt_profile *profile = result->profile;
	int err = hwt_result_copy_origin(stand_in, result);

	for (size_t i = 0; !err && i < profile->event_count; i++) {
		struct hwt_count *count = hwt_figures_copy_count(
			&stand_in->figures, result->figures.counts[profile->events[i].count]);

		if (!count)
			return hwt_no_memory();
		count->runs.count = 0;
	}
	return err;
}

/*
 * Rows that lack much of one event would give wrong ratios to another. What the kernel hides is
 * not among that, as it belongs to no row that is there.
 */
static const char *shortfall_of(const struct hwt_profile_event *event)
{
	hwt_for_each_struct(part, event->remainders, event->remainder_count)
		if (part->value > event->total / 10 && !hwt_same(part->cause, "kernel-hidden"))
			return part->cause;
	return NULL;
}

static int set_counts(struct hwt_result *stand_in, const struct hwt_result *result,
		      const struct hwt_row *row)
{
	const struct hwt_profile *profile = result->profile;
	int err = 0;

	for (size_t i = 0; !err && i < profile->event_count; i++) {
		const struct hwt_count *total = result->figures.counts[profile->events[i].count];
		struct hwt_count *count = stand_in->figures.counts[i];
		const char *doubt = hwt_row_count_is_rough(&row->counts[i]) ?
					    "few-samples" :
					    shortfall_of(&profile->events[i]);

		count->value = row->counts[i].value;
		if (profile->events[i].total && !profile->events[i].attributed)
			err = hwt_count_set_status(count, HWT_MISSING, "not-sampled");
		else if (total->status < HWT_SUSPECT && doubt)
			err = hwt_count_set_status(count, HWT_SUSPECT, doubt);
		else
			err = hwt_count_set_status(count, total->status, total->cause);
	}
	return err;
}

static int take_metrics(struct hwt_row *row, struct hwt_result *stand_in,
			const struct hwt_metrics *metrics)
{
	struct hwt_figures *made = &stand_in->figures, dropped = { 0 };
	int err = 0;

	hwt_for_each(metric, made->metrics, made->metric_count) {
		const struct hwt_expression *expression =
			hwt_expressions_find(&metrics->selected, metric->name);
		bool wanted = expression && suits_rows(expression) &&
			      !hwt_same(metric->cause, "event-not-counted");
		struct hwt_figures *to = wanted ? &row->figures : &dropped;

		if (hwt_append(to->metrics, to->metric_count, metric))
			err = hwt_no_memory();
	}
	made->metric_count = 0;
	hwt_figures_clear(&dropped);
	hwt_findings_clear(&stand_in->findings);
	return err;
}

int hwt_rows_add_metrics(struct hwt_row *rows, size_t count, const struct hwt_result *result)
{
	struct hwt_metrics *metrics = NULL;
	struct hwt_result *stand_in;
	int err;

	if (!result->figures.metric_count)
		return 0;
	stand_in = hwt_result_new();
	err = stand_in ? make_stand_in(stand_in, result) : -ENOMEM;
	err = err					    ?:
		      hwt_metrics_new(&metrics, NULL, NULL) ?:
							      hwt_metrics_add_saved(metrics, result);
	for (size_t i = 0; !err && i < count; i++)
		err = set_counts(stand_in, result, &rows[i])		?:
			      hwt_result_add_metrics(stand_in, metrics) ?:
			      take_metrics(&rows[i], stand_in, metrics);
	hwt_metrics_free(metrics);
	hwt_result_free(stand_in);
	/* A formula that this version cannot read must not cost the rows their counts. */
	return err == -ENOMEM ? err : 0;
}
