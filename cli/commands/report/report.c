// SPDX-License-Identifier: MIT
/* hwtally report: saved results as tables, CSV, JSON or a page; a job's results as one. */
#include <hwtally/job.h>
#include <hwtally/series.h>

#include "output/file.h"
#include "common/measure.h"
#include "common/view.h"
#include "plots.h"
#include "window.h"

enum {
	OPTION_HTML = 0x100,
	OPTION_EACH,
	OPTION_TOTAL,
	OPTION_FROM,
	OPTION_TO,
};

static const struct option options[] = {
	{ "metrics", required_argument, NULL, 'M' },
	{ "metrics-file", required_argument, NULL, OPTION_METRICS_FILE },
	{ "html", required_argument, NULL, OPTION_HTML },
	{ "each", no_argument, NULL, OPTION_EACH },
	{ "total", no_argument, NULL, OPTION_TOTAL },
	{ "from", required_argument, NULL, OPTION_FROM },
	{ "to", required_argument, NULL, OPTION_TO },
	VIEW_OPTIONS,
	{ NULL },
};

struct report {
	struct call *call;
	struct measure asked;	   /* its metrics alone */
	struct hwt_metrics *saved; /* the files' own metrics, to work out again for a sum */
	struct profile_view view;
	const char *html;
	bool each;
	bool sums_series;
	struct report_file page;
	struct page_extras extras;
	struct window window;
	struct hwt_merge *merge;  /* or NULL */
	struct hwt_result *shown; /* what the page will show */
	const char *path;	  /* the file in hand */
	struct hwt_result *held;  /* its latest interval, or the sum of those so far */
	struct hwt_findings reported;
	struct hwt_findings warnings;
	int unfinished; /* files that the merge has left out */
	const char *first_unfinished;
	int outside; /* files that have no interval in the window */
};

/* Metrics do not add up, so a sum gets them from its own counts. */
static int add_all_metrics(struct report *report, struct hwt_result *sum)
{
	int err = report->saved ? hwt_result_add_metrics(sum, report->saved) : 0;

	return err ? err : measure_add_metrics(&report->asked, sum);
}

/* One rank, or one interval of it, may lack events that the whole has. */
static int add_metrics_to_part(struct report *report, struct hwt_result *part)
{
	bool lacked = report->asked.lacks_metric;
	int err = part->figures.count_count ? add_all_metrics(report, part) : 0;

	report->asked.lacks_metric = lacked;
	return err;
}

/* The ranks of a job may have different metrics, and some have them only in regions. */
static int remember_metrics(struct report *report, const struct hwt_result *result)
{
	int err = report->saved ? 0 : hwt_metrics_new(&report->saved, NULL, NULL);

	return err ? err : hwt_metrics_add_saved(report->saved, result);
}

/* Takes the result. */
static int show(struct report *report, struct hwt_result *result)
{
	struct output *out = &report->call->out;
	int err = profile_view_apply(&report->view, out->format, result);

	out->view = &report->view;
	if (!err && report->html && !report->shown) {
		report->shown = result;
		return 0;
	}
	if (!err && report->html)
		err = hwt_fail(-EINVAL, "bad-input", "give each result a page of its own",
			       "%s holds more than one result", report->path);
	if (!err && result->interval)
		err = hwt_findings_drop_repeated(&result->findings, &report->reported);
	if (out->format == FORMAT_TABLE && result->vendor)
		out->started = false;
	if (!err)
		err = output_result(out, result);
	hwt_result_free(result);
	return err;
}

/* Takes a whole run's result. */
static int take_run(struct report *report, struct hwt_result *result, bool is_sum)
{
	int err;

	if (report->merge)
		err = hwt_merge_add(report->merge, result, report->path);
	else
		err = is_sum ? add_all_metrics(report, result) :
			       measure_add_metrics(&report->asked, result);
	if (!err && !report->merge)
		return show(report, result);
	hwt_result_free(result);
	return err;
}

static int release_held(struct report *report, bool more)
{
	struct hwt_result *held = report->held;

	report->held = NULL;
	if (!held)
		return 0;
	/* A table sums up its late intervals where the series ends, whatever the file says of that.
	 */
	if (report->call->out.format == FORMAT_TABLE)
		held->more = more;
	if (hwt_findings_append(&held->findings, &report->warnings))
		need(NULL);
	hwt_findings_clear(&report->warnings);
	return held->interval ? show(report, held) : take_run(report, held, true);
}

/* Gives the sum over a result's places and tasks. A result that has none leaves *sum alone. */
static int sum_rows(struct report *report, const struct hwt_result *result, struct hwt_result **sum)
{
	/* A series has a finding only once, so it is looked for in the sum so far. */
	const struct hwt_result *whole = result->interval ? report->held : result;

	if (result->per == HWT_PER_TOTAL)
		return 0;
	*sum = need(hwt_result_new());
	(*sum)->interval = result->interval;
	(*sum)->elapsed_ns = result->elapsed_ns;
	return hwt_figures_sum_rows(&(*sum)->figures, &result->figures, &whole->findings) ?:
		       add_metrics_to_part(report, *sum);
}

/* The charts show sums over all places, and the heat map each place. */
static int plot(struct report *report, struct hwt_result *interval)
{
	struct hwt_result *sum = NULL;
	bool lacked = report->asked.lacks_metric;
	int err = measure_add_metrics(&report->asked, interval) ?:
			  sum_rows(report, interval, &sum)	?:
			  plots_add(&report->extras, interval, sum);

	report->asked.lacks_metric = lacked;
	hwt_result_free(sum);
	return err;
}

static int sum_interval(struct report *report, struct hwt_result *interval)
{
	int err;

	if (!report->held && report->html)
		plots_start(&report->extras, interval, report->path, report->call->argc);
	if (!report->held)
		report->held = need(hwt_result_new());
	err = hwt_result_add_interval(report->held, interval);
	if (!err && report->html)
		err = plot(report, interval);
	hwt_result_free(interval);
	return err;
}

/* An interval is shown when the next arrives, so that the last can carry the file's warnings. */
static int hold_interval(struct report *report, struct hwt_result *interval)
{
	int err = release_held(report, true);

	report->held = interval;
	return err ? err : measure_add_metrics(&report->asked, interval);
}

static int take(struct hwt_result *result, void *context)
{
	struct report *report = context;
	bool starts = !result->interval || result->vendor || !report->held;
	int err = starts ? release_held(report, false) : 0;

	if (starts && !report->merge) {
		hwt_metrics_free(report->saved);
		report->saved = NULL;
		hwt_findings_clear(&report->reported);
	}
	if (!err && (report->merge || (result->interval && report->sums_series) ||
		     (report->html && result->per != HWT_PER_TOTAL)))
		err = remember_metrics(report, result);
	if (err) {
		hwt_result_free(result);
		return err;
	}
	if (!result->interval)
		return take_run(report, result, false);
	return report->sums_series ? sum_interval(report, result) : hold_interval(report, result);
}

static int show_merged(struct report *report)
{
	struct hwt_result *merged = NULL;
	int err = hwt_merge_finish(report->merge, &merged);

	hwt_merge_free(report->merge);
	report->merge = NULL;
	if (!err && report->unfinished)
		need(hwt_findings_add(
			&merged->findings, HWT_WARNING, "file-cut", NULL,
			"%d of %d files are empty or cut short, and left out; the first is %s",
			report->unfinished, report->call->argc, report->first_unfinished));
	if (!err && report->outside)
		need(hwt_findings_add(
			&merged->findings, HWT_WARNING, "part-of-series", NULL,
			"%d of %d files have no interval in that time, and are left out",
			report->outside, report->call->argc));
	for (size_t i = 0; !err && i < merged->member_count; i++)
		err = add_metrics_to_part(report, merged->members[i]);
	if (!err)
		return take_run(report, merged, true);
	hwt_result_free(merged);
	return err;
}

/* A rank that was killed leaves an empty file, which must not hide the rest of its job. */
static int read_file(struct report *report, const char *path)
{
	int err;

	report->path = path;
	err = window_read(&report->window, path, take, report, &report->warnings);
	if ((err != -ENODATA && err != -ERANGE) || !report->merge)
		return err ? err : release_held(report, false);
	if (err == -ERANGE)
		report->outside++;
	else if (!report->unfinished++)
		report->first_unfinished = path;
	return report->unfinished + report->outside == report->call->argc ? err : 0;
}

static int read_files(struct report *report)
{
	const struct call *call = report->call;
	int err = call->argc > 1 && !report->each ? hwt_merge_new(&report->merge) : 0;

	report->sums_series |= report->merge || report->html;
	for (int i = 0; !err && i < call->argc; i++)
		err = read_file(report, call->argv[i]);
	return err || !report->merge ? err : show_merged(report);
}

static int open_page(struct report *report)
{
	const struct hwt_measurement_options *asked = &report->asked.options;
	const struct call *call = report->call;
	const char *path = report->html;
	int err = refuse_replacing_saved(path, SAVED_OTHER);

	if (!err)
		err = refuse_replacing_input(path, (const char **)call->argv, (size_t)call->argc);
	if (!err)
		err = refuse_replacing_recipes(path, asked);
	return err ?: report_file_open(&report->page, path, FORMAT_JSON);
}

static int write_page(struct report *report)
{
	int err = sum_rows(report, report->shown, &report->extras.sum) ?:
			  output_html(&report->page.out, report->shown, &report->extras);

	return err ?: report_file_commit(&report->page) ?: report_file_close(&report->page);
}

static void read_options(struct report *report, struct call *call)
{
	int option;

	while ((option = next_option(call)) != -1) {
		if (option == OPTION_HTML)
			report->html = optarg;
		else if (option == OPTION_EACH)
			report->each = true;
		else if (option == OPTION_TOTAL)
			report->sums_series = true;
		else if (option == OPTION_FROM)
			report->window.from_ns = window_argument(call, "--from");
		else if (option == OPTION_TO)
			report->window.to_ns = window_argument(call, "--to");
		else if (!view_option(&report->view, call, option))
			measure_option(&report->asked, call, option);
		report->window.given |= option == OPTION_FROM || option == OPTION_TO;
	}
	check_view(&report->view, call);
	if (report->window.from_ns >= report->window.to_ns)
		usage_error(call, "--to must be later than --from");
	if (!call->argc)
		usage_error(call, "name a result%s",
			    report->html ? "; the word after --html is the page to write" : "");
	if (report->html && report->each && call->argc > 1)
		usage_error(call, "a page shows one result, so --html does not go with --each");
}

static int run(struct call *call)
{
	struct report report = { .call = call, .window = WHOLE_SERIES };
	int status;

	read_options(&report, call);
	if (measure_select_metrics(&report.asked, call, NULL) ||
	    (report.html && open_page(&report)) || read_files(&report) ||
	    (report.html && write_page(&report)))
		status = fail(call);
	else
		status = report.asked.lacks_metric;
	report_file_close(&report.page);
	plots_clear(&report.extras);
	hwt_result_free(report.extras.sum);
	hwt_merge_free(report.merge);
	hwt_result_free(report.shown);
	hwt_result_free(report.held);
	hwt_findings_clear(&report.reported);
	hwt_findings_clear(&report.warnings);
	hwt_metrics_free(report.saved);
	measure_clear(&report.asked);
	return status;
}

const struct command command_report = {
	.name = "report",
	.summary = "show saved results; merge a job's ranks; draw a page",
	.help = "usage: hwtally report [OPTIONS] FILE...\n\n"
		"Shows results that were saved with --format json. Several files are merged into\n"
		"sums, with each count's minimum, median, maximum and imbalance.\n\n"
		"  -M, --metrics LIST   work out more metrics from the saved counts\n"
		"  --metrics-file FILE  your own recipes, for -M to name\n"
		"  --html PAGE          write a page that needs no network\n"
		"  --each               show the files one after another, not merged\n"
		"  --total              show a series' sum, not its intervals\n"
		"  --from TIME          only the intervals after this time: seconds, or as 200ms\n"
		"  --to TIME            only those before this time\n" VIEW_HELP,
	.takes = TAKES_FORMAT | TAKES_PROFILE_FORMATS,
	.short_options = "M:",
	.options = options,
	.run = run,
};
