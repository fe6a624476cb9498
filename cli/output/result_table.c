// SPDX-License-Identifier: MIT
/* A result as aligned tables, for a person. */
#include <inttypes.h>
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/series.h>
#include <hwtally/util.h>

#include "output/display.h"
#include "output/formats.h"
#include "output/rates.h"

static void print_title(struct output *out, const struct hwt_result *result)
{
	bool command_only = result->command_count && hwt_same(result->target, "command");

	output_text(out, STYLE_BOLD, "\n");
	if (result->target && !command_only)
		output_text(out, STYLE_BOLD, "%s%s", result->target,
			    result->command_count ? ", during " : "");
	for (size_t i = 0; i < result->command_count; i++) {
		const char *quote = strpbrk(result->command[i], " \t\n") ? "'" : "";
		char *word hwt_auto_free = printable(result->command[i]);

		output_text(out, STYLE_BOLD, "%s%s%s%s", i ? " " : "", quote, word, quote);
	}
	output_text(out, STYLE_DIM, " (%s", result->backend ? result->backend : "unknown");
	if (result->elapsed_runs.count)
		output_text(out, STYLE_DIM, "; mean of %zu runs, +- one standard deviation",
			    result->elapsed_runs.count);
	if (result->merged)
		output_text(out, STYLE_DIM, "; sum of %zu results", result->merged);
	else if (result->rank >= 0)
		output_text(out, STYLE_DIM, "; rank %d", result->rank);
	output_text(out, STYLE_DIM, ")\n\n");
}

static void add_display(struct table *table, const struct display *display, const char *formula)
{
	table_add(table, display->place);
	table_format(table, "%15s", display->value);
	table_style(table, STYLE_BOLD);
	table_text(table, display->unit);
	table_text(table, display->name);
	table_text(table, display->spread);
	table_text(table, display->status);
	table_style(table, display->style);
	table_text(table, formula);
	table_style(table, STYLE_DIM);
}

static void add_counts(struct table *table, const struct hwt_result *result,
		       const struct hwt_figures *row)
{
	hwt_for_each(count, row->counts, row->count_count) {
		struct rate rate = find_rate(result, row, count);
		struct display display;
		char text[96] = "";

		if (rate.name && rate.status < HWT_SUSPECT)
			snprintf(text, sizeof(text), "%.*f%s %s", rate.decimals, rate.value,
				 rate.percent ? "%" : "",
				 is_clock(count) ? "CPUs used" : rate.name);
		display_count(&display, count);
		add_display(table, &display, *text ? text : NULL);
	}
}

static void print_figures(struct output *out, const struct hwt_result *result)
{
	static const struct column columns[] = {
		{ "place" },  { "value", COLUMN_RIGHT },  { "unit" }, { "name" }, { "spread" },
		{ "status" }, { "formula", COLUMN_WRAP }, { NULL },
	};
	const struct hwt_figures *figures = &result->figures;
	struct table *table = table_new(out, NULL, columns);
	struct hwt_figures row;
	struct display display;

	table_hide_headings(table);
	for (size_t i = 0; i < figures->count_count; i += row.count_count) {
		row = hwt_figures_row(figures, i);
		add_counts(table, result, &row);
	}
	if (figures->count_count && figures->metric_count)
		table_row(table);
	for (size_t i = 0; i < figures->metric_count; i++) {
		display_metric(&display, figures->metrics[i]);
		add_display(table, &display, figures->metrics[i]->formula);
	}
	table_finish(table);
}

static bool is_by_task(enum hwt_per per)
{
	return hwt_per_is_task(per) || per == HWT_PER_CGROUP;
}

/* Tasks are followed by their sums, unless one cgroup is inside another. */
static void print_rows(struct output *out, const struct hwt_result *result)
{
	struct hwt_result whole = *result;
	struct hwt_figures *rest = &whole.figures;
	bool sums = !hwt_findings_find(&result->findings, "cgroups-overlap");

	if (!is_by_task(result->per) || !print_task_lines(out, &result->figures)) {
		print_figures(out, result);
		return;
	}
	*rest = (struct hwt_figures){ 0 };
	if (sums && hwt_figures_sum_places(rest, &result->figures))
		need(NULL);
	hwt_for_each(count, result->figures.counts, result->figures.count_count)
		if (!sums && !hwt_has_task(&count->task))
			need(hwt_figures_copy_count(rest, count));
	hwt_for_each(metric, result->figures.metrics, result->figures.metric_count)
		if (!hwt_has_task(&metric->task) &&
		    hwt_append(rest->metrics, rest->metric_count, metric))
			need(NULL);
	putc('\n', out->file);
	print_figures(out, &whole);
	/* The metrics are only borrowed. */
	rest->metric_count = 0;
	hwt_figures_clear(rest);
}

static void add_region_display(struct table *table, const struct display *display, const char *self)
{
	table_text(table, display->name);
	table_text(table, display->value);
	table_text(table, self);
	table_text(table, display->unit);
	table_text(table, display->spread);
	table_text(table, display->status);
	table_style(table, display->style);
}

static void add_region(struct table *table, const struct hwt_region *region)
{
	struct display display = { .name = "time", .unit = "ms" }, self;

	table_row(table);
	table_format(table, "%*s%s", 2 * (int)HWT_MIN(region->depth, 32), "", region->name);
	table_style(table, STYLE_BOLD);
	if (region->tid)
		table_format(table, "%" PRId64, region->tid);
	else
		table_text(table, NULL);
	table_number(table, region->calls);
	display_set_number(&display, (double)region->time_ns / 1e6);
	display_set_number(&self, (double)region->exclusive_ns / 1e6);
	add_region_display(table, &display, self.value);
	hwt_for_each(count, region->figures.counts, region->figures.count_count) {
		display_count(&display, count);
		self = display;
		display_set_ticks(&self, count, count->exclusive);
		table_add(table, NULL, NULL, NULL);
		add_region_display(table, &display, self.value);
	}
	for (size_t i = 0; i < region->figures.metric_count; i++) {
		display_metric(&display, region->figures.metrics[i]);
		table_add(table, NULL, NULL, NULL);
		add_region_display(table, &display, NULL);
	}
}

static void print_regions(struct output *out, const struct hwt_result *result)
{
	static const struct column columns[] = {
		{ "region" },
		{ "thread", COLUMN_RIGHT },
		{ "calls", COLUMN_RIGHT },
		{ "name" },
		{ "inclusive", COLUMN_RIGHT },
		{ "exclusive", COLUMN_RIGHT },
		{ "unit" },
		{ "spread" },
		{ "status" },
		{ NULL },
	};
	struct table *table;

	if (!result->region_count)
		return;
	putc('\n', out->file);
	table = table_new(out, NULL, columns);
	for (size_t i = 0; i < result->region_count; i++)
		add_region(table, result->regions[i]);
	table_finish(table);
}

static void add_share(struct table *table, const struct hwt_count *count, uint64_t ticks)
{
	struct display display;

	display_set_ticks(&display, count, ticks);
	table_text(table, display.value);
}

static void add_shares(struct table *table, const struct hwt_figures *figures, const char *region)
{
	hwt_for_each(count, figures->counts, figures->count_count) {
		struct display display;

		if (!count->shares.ranks || count->status == HWT_MISSING)
			continue;
		display_count(&display, count);
		table_add(table, region, count->event);
		table_number(table, count->shares.ranks);
		add_share(table, count, count->shares.min);
		add_share(table, count, count->shares.median);
		add_share(table, count, count->shares.max);
		table_text(table, display.unit);
		table_format(table, "%.1f%%", 100 * hwt_count_imbalance(count));
		table_style(table, count->outliers.count ? STYLE_WARNING : STYLE_PLAIN);
		table_format(table, "%d", count->shares.max_rank);
	}
}

static void print_shares(struct output *out, const struct hwt_result *result)
{
	static const struct column columns[] = {
		{ "region" },
		{ "event" },
		{ "ranks", COLUMN_RIGHT },
		{ "min", COLUMN_RIGHT },
		{ "median", COLUMN_RIGHT },
		{ "max", COLUMN_RIGHT },
		{ "unit" },
		{ "imbalance", COLUMN_RIGHT },
		{ "max_rank", COLUMN_RIGHT },
		{ NULL },
	};
	struct table *table;

	if (!result->merged)
		return;
	putc('\n', out->file);
	table = table_new(out, NULL, columns);
	add_shares(table, &result->figures, NULL);
	for (size_t i = 0; i < result->region_count; i++) {
		char *path hwt_auto_free = need(hwt_region_path(result, i));

		add_shares(table, &result->regions[i]->figures, path);
	}
	table_finish(table);
}

static void print_ending(struct output *out, const struct hwt_result *result)
{
	const struct hwt_runs *runs = &result->elapsed_runs;

	/* Files from perf do not record it. */
	if (!result->elapsed_ns)
		return;
	output_text(out, STYLE_PLAIN, "\n%15.6f  s elapsed", (double)result->elapsed_ns / 1e9);
	if (runs->count && result->elapsed_ns)
		output_text(out, STYLE_PLAIN, "  +-%.2f%%",
			    100 * hwt_runs_deviation(runs) / hwt_runs_mean(runs));
	if (result->signal)
		output_text(out, STYLE_BAD, "; killed by signal %d (%s)", result->signal,
			    strsignal(result->signal));
	else if (result->exit_status > 0)
		output_text(out, STYLE_WARNING, "; exit status %d", result->exit_status);
	putc('\n', out->file);
	if (result->has_cpu_times)
		output_text(out, STYLE_PLAIN, "%15.6f  s user\n%15.6f  s system\n",
			    (double)result->user_ns / 1e9, (double)result->system_ns / 1e9);
}

static int place_width(const struct hwt_result *result)
{
	if (is_by_task(result->per))
		return 32;
	return result->per ? 18 : 0;
}

/* A series is printed as it comes, so its columns cannot wait for the widest value. */
static void print_series_line(struct output *out, const char *time, const struct hwt_result *result,
			      const struct display *display)
{
	fprintf(out->file, "%s  %-*s%19s  ", time, place_width(result), display->place,
		display->value);
	output_padded(out, STYLE_PLAIN, display->unit, 7);
	output_padded(out, STYLE_PLAIN, display->name, 26);
	output_padded(out, display->style, display->status, 0);
	if (hwt_interval_is_late(result))
		output_text(out, STYLE_WARNING, ", late");
	putc('\n', out->file);
}

static void print_interval(struct output *out, const struct hwt_result *result)
{
	uint64_t us = result->time_ns / 1000;
	struct display display;
	char time[32];

	snprintf(time, sizeof(time), "%6" PRIu64 ".%06" PRIu64, us / 1000000, us % 1000000);
	if (!out->started)
		output_text(out, STYLE_BOLD, "%13s  %-*s%19s  %-6s %-24s  %s\n", "TIME (s)",
			    place_width(result), result->per ? "PLACE" : "", "VALUE", "UNIT",
			    "NAME", "STATUS");
	for (size_t i = 0; i < result->figures.count_count; i++) {
		display_count(&display, result->figures.counts[i]);
		print_series_line(out, time, result, &display);
	}
	for (size_t i = 0; i < result->figures.metric_count; i++) {
		display_metric(&display, result->figures.metrics[i]);
		print_series_line(out, time, result, &display);
	}
}

/* The part that a profile starts with. */
void result_totals_as_table(struct output *out, const struct hwt_result *result)
{
	print_title(out, result);
	print_figures(out, result);
	print_ending(out, result);
}

void result_as_table(struct output *out, const struct hwt_result *result)
{
	if (!result->interval || !out->started)
		print_title(out, result);
	if (result->interval) {
		print_interval(out, result);
	} else {
		print_rows(out, result);
		print_ending(out, result);
	}
	print_regions(out, result);
	print_shares(out, result);
	print_ranks(out, result);
	if (result->findings.count && !result->interval)
		putc('\n', out->file);
	print_result_findings(out, result);
}
