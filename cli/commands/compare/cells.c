// SPDX-License-Identifier: MIT
/* The texts of a comparison's cells. Programs get changes as fractions, people as percentages. */
#include <math.h>
#include <string.h>

#include <hwtally/profile.h>

#include "commands/compare/cells.h"
#include "output/display.h"

#define set_cell(cell, ...) snprintf(cell, CELL_MAX, __VA_ARGS__)

/* An end of an interval beyond this says only that there is no useful bound. */
#define FRACTION_MAX 1e6

static const struct {
	const char *word;
	const char *phrase;
	enum style style;
} verdicts[] = {
	[VERDICT_NO_CHANGE] = { "no-detectable-change", "no detectable change", STYLE_DIM },
	[VERDICT_HIGHER] = { "higher", "higher", STYLE_BOLD },
	[VERDICT_LOWER] = { "lower", "lower", STYLE_BOLD },
	[VERDICT_ONE_RUN] = { "one-run", "one run, so no interval", STYLE_WARNING },
	[VERDICT_NONE] = { "not-compared", "not compared", STYLE_BAD },
};

const char *kind_word(enum kind kind)
{
	static const char *const words[] = { "count", "metric", "time", "calls" };

	return words[kind];
}

const char *verdict_word(enum verdict verdict)
{
	return verdicts[verdict].word;
}

const char *outcome_word(enum outcome outcome)
{
	static const char *const words[] = { NULL, "passed", "inconclusive", "failed" };

	return words[outcome];
}

enum hwt_status values_status(const struct values *values)
{
	return values->runs.count ? values->status : HWT_MISSING;
}

double values_mean(const struct values *values)
{
	return values_status(values) == HWT_MISSING ? NAN : hwt_runs_mean(&values->runs);
}

enum hwt_status row_status(const struct row *row)
{
	return HWT_MAX(values_status(&row->sides[SIDE_A]), values_status(&row->sides[SIDE_B]));
}

double function_share(const struct breakdown *breakdown, const struct function *function)
{
	return fraction_of(function->values[SIDE_B] - function->values[SIDE_A],
			   values_mean(&breakdown->row->sides[SIDE_A]));
}

const char *function_place(const struct function *function)
{
	return function->file ? hwt_base_name(function->file) : function->module;
}

int decimals_for(double fraction)
{
	double percent = fabs(100 * fraction);

	return percent == 0 || percent >= 0.1 ? 2 : (int)fmin(ceil(-log10(percent)) + 1, 12);
}

static void set_value(char *cell, const struct row *row, const char *sign, double value)
{
	struct display display = { .value = "-" };

	if (hwt_same(row->unit, "ns"))
		value /= 1e6;
	if (!(row->unit && *row->unit) && row->kind != KIND_METRIC && value == floor(value) &&
	    value < 0x1p63)
		group_digits(display.value, (uint64_t)value);
	else if (!isnan(value))
		display_set_number(&display, value);
	set_cell(cell, "%s%s", sign, display.value);
}

static void set_percent(char *cell, double fraction)
{
	if (isfinite(fraction))
		set_cell(cell, "%+.*f%%", decimals_for(fraction), 100 * fraction);
	else if (!isnan(fraction))
		set_cell(cell, "from zero");
}

static void set_interval(char *cell, const struct row *row)
{
	struct interval interval = row->interval;
	int decimals;

	if (!isfinite(row->change) || !isfinite(interval.low))
		return;
	decimals = decimals_for(fmax(fabs(row->change), interval.high - interval.low));
	if (interval.low == interval.high)
		set_cell(cell, "%s", row_status(row) == HWT_ESTIMATED ? "exact" : "no spread");
	else if (interval.high < FRACTION_MAX)
		set_cell(cell, "%+.*f%% to %+.*f%%", decimals, 100 * interval.low, decimals,
			 100 * interval.high);
	else if (interval.low <= -1)
		set_cell(cell, "unbounded");
	else
		set_cell(cell, "above %+.2f%%", 100 * interval.low);
}

static void set_verdict(char *cell, const struct row *row, char letter)
{
	bool equal = row->interval.low == 0 && row->interval.high == 0;
	const char *phrase = equal ? "no change" : verdicts[row->verdict].phrase;

	if (!row->sides[SIDE_A].runs.count || !row->sides[SIDE_B].runs.count)
		set_cell(cell, "only in %c", row->sides[SIDE_A].runs.count ? 'A' : letter);
	else if (row->cause)
		set_cell(cell, "%s: %s", phrase, row->cause);
	else if (row_status(row) != HWT_COUNTED)
		set_cell(cell, "%s (%s)", phrase, hwt_status_name(row_status(row)));
	else
		set_cell(cell, "%s", phrase);
}

static const char *shown_unit(const struct row *row)
{
	if (hwt_same(row->unit, "ns"))
		return "ms";
	return !row->unit || hwt_same(row->unit, "ratio") ? "" : row->unit;
}

void row_cells(struct cells *cells, const struct row *row, char letter)
{
	*cells = (struct cells){ .unit = shown_unit(row), .style = verdicts[row->verdict].style };
	for (enum side side = 0; side < SIDES; side++)
		set_value(cells->values[side], row, "", values_mean(&row->sides[side]));
	set_percent(cells->change, row->change);
	set_interval(cells->interval, row);
	set_verdict(cells->verdict, row, letter);
	if (row->outcome != OUTCOME_NO_LIMIT)
		set_cell(cells->limit, "%g%%: %s", 100 * row->limit, outcome_word(row->outcome));
}

void function_cells(struct cells *cells, const struct breakdown *breakdown,
		    const struct function *function)
{
	double change = function->values[SIDE_B] - function->values[SIDE_A];

	*cells = (struct cells){ .unit = shown_unit(breakdown->row) };
	for (enum side side = 0; side < SIDES; side++)
		set_value(cells->values[side], breakdown->row, "", function->values[side]);
	set_value(cells->change, breakdown->row, change < 0 ? "-" : "+", fabs(change));
	set_percent(cells->share, function_share(breakdown, function));
}

char *breakdown_title(const struct comparison *comparison, const struct breakdown *breakdown)
{
	char *title = NULL;

	append(&title, "%s in which %s changed%s from A to %c",
	       breakdown->function_count ? "Functions" : "There is no function",
	       breakdown->row->name, breakdown->sampled ? " beyond sampling error" : "",
	       operand_letter(comparison->operand));
	if (comparison->case_name)
		append(&title, ", in the case %s", comparison->case_name);
	return title;
}

char *operand_size(const struct operand *operand)
{
	bool folder = operand->kind == OPERAND_FOLDER;
	size_t count = folder ? operand->source_count : runs_in(operand->sources->result);

	return need(hwt_format("%zu %s%s", count, folder ? "case" : "run", count == 1 ? "" : "s"));
}

const char *report_headline(const struct report *report)
{
	enum outcome worst = OUTCOME_NO_LIMIT;

	hwt_for_each_struct(gate, report->gates, report->gate_count)
		worst = HWT_MAX(worst, gate->outcome);
	if (worst == OUTCOME_FAILED)
		hwt_for_each(comparison, report->comparisons, report->comparison_count)
			hwt_for_each(row, comparison->rows, comparison->row_count)
				if (row_has_risen(row))
					return "Failed: a limit is exceeded";
	if (worst == OUTCOME_FAILED)
		return "Failed: the limits could not all be checked";
	if (!report->passed)
		return "Failed: the comparison is not complete";
	if (worst == OUTCOME_INCONCLUSIVE)
		return "Passed, but a rise above a limit may be noise";
	if (worst == OUTCOME_NO_LIMIT)
		return NULL;
	if (hwt_findings_find(&report->findings, "results-differ"))
		return "Passed, but the sides were measured under different conditions";
	if (hwt_findings_find(&report->findings, "large-fall"))
		return "Passed, but a value fell by more than half";
	return "Passed: all limits hold";
}
