// SPDX-License-Identifier: MIT
/* A report for the terminal, and as CSV. */
#include <math.h>
#include <string.h>

#include "commands/compare/print.h"
#include "output/profile.h"

#define NAME_ROOM 60

static const enum style outcome_styles[] = { STYLE_PLAIN, STYLE_GOOD, STYLE_WARNING, STYLE_BAD };

static void print_operands(struct output *out, const struct report *report)
{
	for_each_operand(operand, &report->operands) {
		char *name hwt_auto_free = printable(operand->name);
		char *size hwt_auto_free = operand_size(operand);

		output_text(out, STYLE_BOLD, "%c: %s", operand_letter(operand_at), name);
		output_text(out, STYLE_DIM, " (%s%s)\n", size,
			    report->shell && operand->kind == OPERAND_COMMAND ? ", in a shell" :
										"");
	}
}

static void add_rows(struct table *table, const struct comparison *comparison)
{
	const char *region = NULL;
	struct cells cells;

	hwt_for_each(row, comparison->rows, comparison->row_count) {
		row_cells(&cells, row, operand_letter(comparison->operand));
		table_add(table, row_at ? NULL : comparison->case_name,
			  hwt_same(row->region, region) ? NULL : row->region, row->name,
			  cells.values[SIDE_A], cells.values[SIDE_B], cells.unit, cells.change);
		table_style(table, cells.style);
		table_text(table, cells.interval);
		table_text(table, cells.verdict);
		table_style(table, cells.style);
		table_text(table, cells.limit);
		table_style(table, outcome_styles[row->outcome]);
		region = row->region;
	}
}

static void print_changes(struct output *out, const struct report *report, size_t operand)
{
	const char letter[] = { operand_letter(operand), '\0' };
	const struct column columns[] = {
		{ "case" },
		{ "region" },
		{ "name" },
		{ "a", COLUMN_RIGHT },
		{ letter, COLUMN_RIGHT },
		{ "unit" },
		{ "change", COLUMN_RIGHT },
		{ "interval" },
		{ "verdict" },
		{ "limit" },
		{ NULL },
	};
	struct table *table;

	output_text(out, STYLE_DIM,
		    "%sMeans, and the change from A to %s with %g%% confidence.\n\n",
		    operand > 1 ? "\n" : "", letter, 100 * report->confidence);
	table = table_new(out, NULL, columns);
	hwt_for_each(comparison, report->comparisons, report->comparison_count)
		if (comparison->operand == operand)
			add_rows(table, comparison);
	table_finish(table);
}

static void print_breakdown(struct output *out, const struct comparison *comparison,
			    const struct breakdown *breakdown)
{
	const char letter[] = { operand_letter(comparison->operand), '\0' };
	const struct column columns[] = {
		{ "function" },
		{ "a", COLUMN_RIGHT },
		{ letter, COLUMN_RIGHT },
		{ "unit" },
		{ "change", COLUMN_RIGHT },
		{ "of_total", COLUMN_RIGHT },
		{ "in" },
		{ NULL },
	};
	char *title hwt_auto_free = breakdown_title(comparison, breakdown);
	char *shown hwt_auto_free = printable(title);
	struct table *table;
	struct cells cells;

	output_text(out, STYLE_BOLD, "\n%s\n%s", shown, breakdown->function_count ? "\n" : "");
	table = table_new(out, NULL, columns);
	hwt_for_each_struct(function, breakdown->functions,
			    HWT_MIN(breakdown->function_count, FUNCTIONS_SHOWN)) {
		char *name hwt_auto_free = shorten_name(function->name, NAME_ROOM);

		function_cells(&cells, breakdown, function);
		table_add(table, name, cells.values[SIDE_A], cells.values[SIDE_B], cells.unit,
			  cells.change, cells.share, function_place(function));
	}
	table_finish(table);
}

void report_as_table(struct output *out, const struct report *report)
{
	const char *headline = report->gate_count ? report_headline(report) : NULL;

	print_operands(out, report);
	for (size_t operand = 1; report->comparison_count && operand < report->operands.count;
	     operand++)
		print_changes(out, report, operand);
	hwt_for_each(comparison, report->comparisons, report->comparison_count)
		hwt_for_each_struct(breakdown, comparison->breakdowns, comparison->breakdown_count)
			print_breakdown(out, comparison, breakdown);
	output_finish(out, &report->findings);
	if (headline)
		output_text(out, report->passed ? STYLE_GOOD : STYLE_BAD, "\n%s.\n", headline);
}

static void add_plain_number(struct table *table, double number)
{
	if (isfinite(number))
		table_format(table, "%.15g", number);
	else
		table_text(table, NULL);
}

static void skip_cells(struct table *table, int count)
{
	while (count--)
		table_text(table, NULL);
}

static void add_origin(struct table *table, const struct comparison *comparison)
{
	table_text(table, comparison->case_name);
	table_format(table, "%c", operand_letter(comparison->operand));
}

static void add_csv_row(struct table *table, const struct comparison *comparison,
			const struct row *row)
{
	table_add(table, kind_word(row->kind), row->region, row->name, row->unit);
	add_plain_number(table, values_mean(&row->sides[SIDE_A]));
	add_plain_number(table, values_mean(&row->sides[SIDE_B]));
	add_plain_number(table, row->change);
	add_plain_number(table, row->interval.low);
	add_plain_number(table, row->interval.high);
	table_text(table, verdict_word(row->verdict));
	table_text(table, hwt_status_name(row_status(row)));
	table_text(table, row->cause);
	skip_cells(table, 2);
	add_origin(table, comparison);
	add_plain_number(table, row->outcome == OUTCOME_NO_LIMIT ? NAN : row->limit);
	table_text(table, outcome_word(row->outcome));
}

static void add_csv_functions(struct table *table, const struct comparison *comparison,
			      const struct breakdown *breakdown)
{
	hwt_for_each_struct(function, breakdown->functions, breakdown->function_count) {
		const double *values = function->values;

		table_add(table, "function", NULL, function->name, breakdown->row->unit);
		add_plain_number(table, values[SIDE_A]);
		add_plain_number(table, values[SIDE_B]);
		add_plain_number(table,
				 fraction_of(values[SIDE_B] - values[SIDE_A], values[SIDE_A]));
		skip_cells(table, 7);
		add_origin(table, comparison);
		skip_cells(table, 2);
		table_text(table, breakdown->row->name);
		table_text(table, function->module);
	}
}

void report_as_csv(struct output *out, const struct report *report)
{
	static const struct column columns[] = {
		{ "kind" },    { "region" }, { "name" }, { "unit" },	{ "a" },      { "b" },
		{ "change" },  { "low" },    { "high" }, { "verdict" }, { "status" }, { "cause" },
		{ "message" }, { "fix" },    { "case" }, { "operand" }, { "limit" },  { "outcome" },
		{ "event" },   { "module" }, { NULL },
	};
	struct table *table = table_new(out, NULL, columns);

	hwt_for_each(comparison, report->comparisons, report->comparison_count) {
		hwt_for_each(row, comparison->rows, comparison->row_count)
			add_csv_row(table, comparison, row);
		hwt_for_each_struct(breakdown, comparison->breakdowns, comparison->breakdown_count)
			add_csv_functions(table, comparison, breakdown);
	}
	hwt_for_each(finding, report->findings.items, report->findings.count) {
		table_add(table, "finding");
		skip_cells(table, 9);
		table_text(table, hwt_severity_name(finding->severity));
		table_text(table, finding->cause);
		table_text(table, finding->message);
		table_text(table, finding->fix);
	}
	table_finish(table);
}
