// SPDX-License-Identifier: MIT
/*
 * A result in the columns of perf's -x or the keys of its -j, as Linux 6.1 has them. Neither has a
 * place for a status, so a doubt is written after the metric's unit, which comes last.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include <hwtally/doctor.h>
#include <hwtally/identity.h>

#include "commands/stat/perf_line.h"
#include "output/rates.h"

/* Warnings that a row shows in its own way, or that are about a metric. */
#define SHOWN_OTHERWISE "missed-tick multiplexed division-by-zero out-of-range llc-senses"

/* "CPUs utilized (suspect: not-advancing)", or without a unit just "suspect: not-advancing". */
static void put_unit(struct line *line, const char *unit, enum hwt_status status, const char *cause)
{
	char *words hwt_auto_free = NULL, *text hwt_auto_free = NULL;

	if (status > HWT_SCALED && !(status == HWT_MISSING && !*unit && is_unsupported(cause)))
		append(&words, "%s%s%s", hwt_status_name(status), cause ? ": " : "", cause ?: "");
	else if (line->doubt && status != HWT_MISSING)
		append(&words, "warning: %s", line->doubt->cause);
	if (words && *unit)
		append(&text, "%s (%s)", unit, words);
	put_name(line, "metric-unit", text ?: words ?: unit);
}

static void put_value(struct line *line, const struct hwt_count *count)
{
	bool clock = is_clock(count), no_time = !line->result->elapsed_ns;
	char text[64];

	if (count->status == HWT_MISSING || no_time)
		strcpy(text, is_unsupported(count->cause) ? "<not supported>" : "<not counted>");
	else if (clock || count->scale != 1)
		snprintf(text, sizeof(text), line->json ? "%f" : "%.2f",
			 (double)count->value * (clock ? 1e-6 : count->scale));
	else
		snprintf(text, sizeof(text), "%" PRIu64 "%s", count->value,
			 line->json ? ".000000" : "");
	put_text(line, "counter-value", text);
	put_text(line, "unit", clock ? "msec" : count->unit ?: "");
}

/* Like perf, it adds ":u" where the kernel has let it count no more than that. */
static void put_event(struct line *line, const struct hwt_count *count)
{
	bool narrowed = count->rings == HWT_USER && count->id && strstr(count->id, ":uk") &&
			count->status != HWT_ESTIMATED;
	bool slashed = count->event[strlen(count->event) - 1] == '/';
	char *name hwt_auto_free = need(hwt_format("%s%s", count->event,
						   !narrowed ? "" :
						   slashed   ? "u" :
							       ":u"));

	put_text(line, "event", name);
	put_cgroup(line, &count->task);
}

/* perf's "variance" is the standard error of the mean, as a percentage of the mean. */
static void put_times(struct line *line, const struct hwt_count *count)
{
	const struct hwt_runs *runs = &count->runs;
	double mean = count->status == HWT_MISSING ? 0 : hwt_runs_mean(runs);

	if (line->stat->measure.options.repeats > 1)
		put_number(line, "variance", line->json ? "%.2f" : "%.2f%%",
			   mean > 0 ? 100 * hwt_runs_deviation(runs) / sqrt((double)runs->count) /
					      mean :
				      0);
	put_number(line, "event-runtime", "%" PRIu64, count->running_ns);
	/* Rounded down, so that a scaled count never shows 100. */
	put_number(line, "pcnt-running", "%.2f",
		   count->running_ns < count->enabled_ns ?
			   floor(1e4 * (double)count->running_ns / (double)count->enabled_ns) /
				   100 :
			   100);
}

static void put_count(struct line *line, const struct hwt_figures *row,
		      const struct hwt_count *count)
{
	struct rate rate = find_rate(line->result, row, count);
	bool has_rate = rate.name && rate.status < HWT_SUSPECT;

	start_line(line, &count->place, &count->task);
	put_value(line, count);
	put_event(line, count);
	put_times(line, count);
	if (has_rate || line->json)
		put_number(line, "metric-value", "%.*f", line->json ? 6 : rate.decimals,
			   has_rate ? rate.value : 0);
	else
		skip_fields(line, 1);
	put_unit(line, has_rate ? rate.name : "", count->status, count->cause);
	end_line(line);
}

/* perf lists CPUs and threads event by event, and the other breakdowns place by place. */
static void put_counts(struct line *line)
{
	const struct hwt_figures *figures = &line->result->figures;
	bool by_event = line->result->per == HWT_PER_CPU || hwt_per_is_task(line->result->per);
	struct hwt_figures row;
	size_t longest = 1;

	for (size_t turn = 0; turn < longest; turn++) {
		for (size_t first = 0; first < figures->count_count; first += row.count_count) {
			row = hwt_figures_row(figures, first);
			longest = by_event ? HWT_MAX(longest, row.count_count) : 1;
			for (size_t i = 0; i < row.count_count; i++)
				if (!by_event || i == turn)
					put_count(line, &row, row.counts[i]);
		}
	}
}

/* This is perf's line for a further metric, in which the count's fields are empty. */
static void put_metric(struct line *line, const struct hwt_metric *metric)
{
	start_line(line, &metric->place, &metric->task);
	skip_fields(line, 3);
	put_cgroup(line, &metric->task);
	skip_fields(line, 2 + (line->stat->measure.options.repeats > 1));
	if (metric->status == HWT_MISSING)
		put_number(line, "metric-value", "%s", line->json ? "null" : "");
	else
		put_number(line, "metric-value", "%f", metric->value);
	put_unit(line, metric->name, metric->status, metric->cause);
	end_line(line);
}

static void put_metric_cell(struct line *line, const char *name, const struct hwt_metric *metric)
{
	char *text hwt_auto_free = NULL;

	if (!metric || metric->status == HWT_MISSING)
		append(&text, "<not %s>",
		       metric && is_unsupported(metric->cause) ? "supported" : "counted");
	else if (metric->status > HWT_SCALED)
		append(&text, "%f (%s)", metric->value, hwt_status_name(metric->status));
	else if (line->doubt)
		append(&text, "%f (warning: %s)", metric->value, line->doubt->cause);
	else
		append(&text, "%f", metric->value);
	put_text(line, name, text);
}

static const struct hwt_metric *find_metric(struct hwt_metric *const *metrics, size_t count,
					    const char *name)
{
	hwt_for_each(metric, metrics, count)
		if (strcmp(metric->name, name) == 0)
			return metric;
	return NULL;
}

static void put_metric_header(struct line *line, const struct hwt_figures *columns)
{
	start_header(line, &columns->metrics[0]->task);
	hwt_for_each(metric, columns->metrics, columns->metric_count)
		put_name(line, NULL, metric->name);
	end_line(line);
}

/* --metric-only: a line for each place, with a column for each metric. */
static void put_metric_table(struct line *line, const struct hwt_figures *all)
{
	struct hwt_figures columns = { 0 };

	hwt_for_each(metric, all->metrics, all->metric_count)
		if (!find_metric(columns.metrics, columns.metric_count, metric->name))
			append_item(columns.metrics, columns.metric_count, metric);
	if (columns.metric_count && !line->json && !line->stat->report.out.started)
		put_metric_header(line, &columns);
	for (size_t first = 0, end = 0; first < all->metric_count; first = end) {
		const struct hwt_metric *head = all->metrics[first];

		while (end < all->metric_count && hwt_same_row(head, all->metrics[end]))
			end++;
		start_line(line, &head->place, &head->task);
		put_cgroup(line, &head->task);
		hwt_for_each(column, columns.metrics, columns.metric_count)
			put_metric_cell(
				line, column->name,
				find_metric(all->metrics + first, end - first, column->name));
		end_line(line);
	}
	free(columns.metrics);
}

/* A warning about permission says that only user mode is counted, which ":u" shows. */
static bool is_about_permission(const char *word)
{
	const struct hwt_cause *cause;

	for (size_t i = 0; (cause = hwt_cause(i)); i++)
		if (strcmp(cause->word, word) == 0)
			return strncmp(cause->topic, "Permission", strlen("Permission")) == 0;
	return false;
}

static bool has_cause(const struct hwt_figures *figures, const char *cause)
{
	hwt_for_each(count, figures->counts, figures->count_count)
		if (hwt_same(count->cause, cause))
			return true;
	hwt_for_each(metric, figures->metrics, figures->metric_count)
		if (hwt_same(metric->cause, cause))
			return true;
	return false;
}

/* The first warning that no row would show, such as that children are still running. */
static const struct hwt_finding *find_doubt(const struct hwt_result *result)
{
	hwt_for_each(finding, result->findings.items, result->findings.count)
		if (finding->severity != HWT_NOTE &&
		    !hwt_word_in(finding->cause, SHOWN_OTHERWISE) &&
		    !is_unsupported(finding->cause) && !is_about_permission(finding->cause) &&
		    !has_cause(&result->figures, finding->cause) &&
		    (finding->severity == HWT_WARNING ||
		     hwt_word_in(finding->cause, "run-failed step-failed")))
			return finding;
	return NULL;
}

void print_as_perf(struct stat_run *stat, const struct hwt_result *result)
{
	struct line line = { stat, result, find_doubt(result), stat->report.out.file,
			     stat->perf.json };
	time_t now = hwt_calendar_time();
	char date[32];

	if (stat->report.path && !stat->report.out.started)
		fprintf(line.file, "# started on %s\n", ctime_r(&now, date));
	if (stat->perf.metric_only) {
		put_metric_table(&line, &result->figures);
		return;
	}
	put_counts(&line);
	/* The default metrics of other backends are the rates that the counts' lines have. */
	for (size_t i = 0; !stat->default_events && i < result->figures.metric_count; i++)
		put_metric(&line, result->figures.metrics[i]);
}
