// SPDX-License-Identifier: MIT
/* The part of a result that stat shows: -n, --metric-only, and one line for an absent PMU. */
#include <hwtally/identity.h>
#include <hwtally/pmu.h>

#include "commands/stat/stat.h"
#include "output/rates.h"

static bool lacks_pmu(const char *cause)
{
	return cause && hwt_is_no_pmu_cause(cause);
}

/* Programs get every count, so that they need not ask why a key is absent. */
static bool is_brief(const struct stat_run *stat, const struct hwt_result *result)
{
	return stat->default_events && !stat->perf.verbose && !result->region_count &&
	       stat->report.out.format == FORMAT_TABLE;
}

static void add_rates(struct hwt_figures *rates, const struct hwt_result *result)
{
	struct hwt_figures row;

	for (size_t i = 0; i < result->figures.count_count; i += row.count_count) {
		row = hwt_figures_row(&result->figures, i);
		hwt_for_each(count, row.counts, row.count_count) {
			struct rate rate = find_rate(result, &row, count);
			struct hwt_metric *metric;

			if (!rate.name || rate.per_second)
				continue;
			metric = need(hwt_figures_add_metric(rates, rate.name));
			metric->place = count->place;
			metric->value = rate.value;
			metric->status = rate.status;
			if (hwt_task_copy(&metric->task, &count->task) ||
			    hwt_set_string(&metric->cause, rate.cause) ||
			    hwt_set_string(&metric->unit, rate.percent ? "percent" : NULL))
				need(NULL);
		}
	}
}

static void choose_findings(struct result_view *view, const struct hwt_findings *all, bool brief)
{
	const struct hwt_finding *no_pmu = NULL;
	struct hwt_findings *shown = &view->own.findings;

	hwt_for_each(finding, all->items, all->count)
		if (brief && lacks_pmu(finding->cause))
			no_pmu = finding;
	if (!no_pmu)
		return;
	hwt_for_each(finding, all->items, all->count)
		if (!lacks_pmu(finding->cause) &&
		    !hwt_word_in(finding->cause, "caveat erratum events-left-out"))
			need(hwt_findings_add_copy(shown, finding));
	need(hwt_findings_add(
		shown, HWT_NOTE, no_pmu->cause, NULL,
		"%s, so hardware events are left out; try --estimate, or -v for the fix",
		no_pmu->message));
	view->result.findings = *shown;
}

/* perf's "-e cs,cs -G a,b" means one count for each cgroup, and a reader may add up the rows. */
static bool repeats_event(const struct hwt_figures *shown, const struct hwt_count *count)
{
	for (size_t i = shown->count_count; count->task.cgroup && i--;) {
		if (!hwt_same_row(shown->counts[i], count))
			break;
		if (hwt_same(shown->counts[i]->event, count->event) &&
		    hwt_id_same_event(shown->counts[i]->id ?: "", count->id ?: "") &&
		    shown->counts[i]->group == count->group)
			return true;
	}
	return false;
}

void open_view(struct result_view *view, const struct stat_run *stat,
	       const struct hwt_result *result)
{
	const struct hwt_figures *metrics = &result->figures;
	struct hwt_figures *shown = &view->result.figures;
	bool brief = is_brief(stat, result);

	*view = (struct result_view){ .result = *result };
	*shown = (struct hwt_figures){ 0 };
	choose_findings(view, &result->findings, brief);
	/* perf's formats have a row for each event, with "<not supported>" where it is. */
	brief &= !has_perf_layout(stat);
	if (stat->perf.metric_only && !stat->measure.options.metrics) {
		add_rates(&view->own.figures, result);
		metrics = &view->own.figures;
	}
	hwt_for_each(count, result->figures.counts, result->figures.count_count)
		if (!stat->perf.null_run && !stat->perf.metric_only &&
		    !(brief && lacks_pmu(count->cause)) && !repeats_event(shown, count))
			append_item(shown->counts, shown->count_count, count);
	hwt_for_each(metric, metrics->metrics, metrics->metric_count)
		if (!(brief && lacks_pmu(metric->cause)))
			append_item(shown->metrics, shown->metric_count, metric);
}

void close_view(struct result_view *view)
{
	free(view->result.figures.counts);
	free(view->result.figures.metrics);
	hwt_figures_clear(&view->own.figures);
	hwt_findings_clear(&view->own.findings);
}
