// SPDX-License-Identifier: MIT
/* A report as JSON, and the page that draws the same JSON. */
#include <json.h>
#include <math.h>

#include "commands/compare/print.h"
#include "output/page.h"

#define PAGE_FILES "compare.css compare.js"

/* The page draws a dot for each run. Of more runs than this, it gets an even selection. */
#define RUNS_DRAWN 200

static void put_side(struct json_object *object, const struct values *values, bool for_page)
{
	const struct hwt_runs *runs = &values->runs;
	size_t dots = values_status(values) == HWT_MISSING ? 0 : HWT_MIN(runs->count, RUNS_DRAWN);
	struct json_object *list;

	hwt_json_put_double(object, "mean", values_mean(values));
	hwt_json_put_double(object, "stddev", dots > 1 ? hwt_runs_deviation(runs) : NAN);
	hwt_json_put_u64(object, "runs", runs->count);
	hwt_json_put_string(object, "status", hwt_status_name(values_status(values)));
	if (!for_page)
		return;
	list = hwt_json_put_array(object, "values");
	for (size_t i = 0; i < dots; i++)
		hwt_json_put_double(list, NULL, runs->values[i * runs->count / dots]);
}

static void put_origin(struct json_object *object, const char *case_name, size_t operand)
{
	hwt_json_put_string(object, "case", case_name);
	hwt_json_put_string(object, "operand", (char[]){ operand_letter(operand), '\0' });
}

/* The page shows the terminal's texts, so that the two never differ in a digit. */
static void put_cells(struct json_object *parent, const struct cells *cells)
{
	struct json_object *object = hwt_json_put_object(parent, "cells");

	hwt_json_put_string(object, "a", cells->values[SIDE_A]);
	hwt_json_put_string(object, "b", cells->values[SIDE_B]);
	hwt_json_put_string(object, "unit", cells->unit);
	hwt_json_put_string(object, "change", cells->change);
	hwt_json_put_string(object, "interval", cells->interval);
	hwt_json_put_string(object, "verdict", cells->verdict);
	hwt_json_put_string(object, "limit", cells->limit);
	hwt_json_put_string(object, "share", cells->share);
}

static void put_row(struct json_object *object, const struct comparison *comparison,
		    const struct row *row, bool for_page)
{
	struct cells cells;

	put_origin(object, comparison->case_name, comparison->operand);
	hwt_json_put_string(object, "kind", kind_word(row->kind));
	hwt_json_put_string(object, "region", row->region);
	hwt_json_put_string(object, "name", row->name);
	hwt_json_put_string(object, "unit", row->unit ?: "");
	put_side(hwt_json_put_object(object, "a"), &row->sides[SIDE_A], for_page);
	put_side(hwt_json_put_object(object, "b"), &row->sides[SIDE_B], for_page);
	hwt_json_put_double(object, "change", row->change);
	hwt_json_put_double(object, "low", row->interval.low);
	hwt_json_put_double(object, "high", row->interval.high);
	hwt_json_put_string(object, "verdict", verdict_word(row->verdict));
	if (row->cause)
		hwt_json_put_string(object, "cause", row->cause);
	if (row->outcome != OUTCOME_NO_LIMIT) {
		hwt_json_put_double(object, "limit", row->limit);
		hwt_json_put_string(object, "outcome", outcome_word(row->outcome));
	}
	if (for_page) {
		row_cells(&cells, row, operand_letter(comparison->operand));
		put_cells(object, &cells);
	}
}

static void put_breakdown(struct json_object *object, const struct comparison *comparison,
			  const struct breakdown *breakdown, bool for_page)
{
	char *title hwt_auto_free = breakdown_title(comparison, breakdown);
	struct json_object *list;
	struct cells cells;

	put_origin(object, comparison->case_name, comparison->operand);
	hwt_json_put_string(object, "event", breakdown->row->name);
	hwt_json_put_bool(object, "sampled", breakdown->sampled);
	if (for_page)
		hwt_json_put_string(object, "title", title);
	list = hwt_json_put_array(object, "functions");
	hwt_for_each_struct(function, breakdown->functions, breakdown->function_count) {
		struct json_object *item = hwt_json_put_object(list, NULL);

		hwt_json_put_string(item, "function", function->name);
		hwt_json_put_string(item, "module", function->module);
		hwt_json_put_string(item, "file", function->file);
		hwt_json_put_double(item, "a", function->values[SIDE_A]);
		hwt_json_put_double(item, "b", function->values[SIDE_B]);
		hwt_json_put_double(item, "share", function_share(breakdown, function));
		if (for_page) {
			function_cells(&cells, breakdown, function);
			put_cells(item, &cells);
		}
	}
}

static void put_operands(struct json_object *root, const struct report *report)
{
	static const char *const kinds[] = { "command", "result", "folder" };
	struct json_object *list = hwt_json_put_array(root, "operands");

	for_each_operand(operand, &report->operands) {
		struct json_object *object = hwt_json_put_object(list, NULL);
		bool folder = operand->kind == OPERAND_FOLDER;

		hwt_json_put_string(object, "name", operand->name);
		hwt_json_put_string(object, "kind", kinds[operand->kind]);
		hwt_json_put_u64(object, folder ? "cases" : "runs",
				 folder ? operand->source_count :
					  runs_in(operand->sources->result));
	}
}

static void put_lone_cases(struct json_object *list, const struct report *report, bool vanished)
{
	hwt_for_each_struct(lone, report->lone_cases, report->lone_case_count)
		if (lone->vanished == vanished)
			put_origin(hwt_json_put_object(list, NULL), lone->name, lone->operand);
}

static void put_gates(struct json_object *list, const struct report *report)
{
	hwt_for_each_struct(gate, report->gates, report->gate_count) {
		struct json_object *object = hwt_json_put_object(list, NULL);

		hwt_json_put_string(object, "name", gate->name);
		hwt_json_put_double(object, "limit", gate->limit);
		hwt_json_put_bool(object, "passed", gate->outcome != OUTCOME_FAILED);
	}
}

static void put_report(struct json_object *root, const struct report *report, bool for_page)
{
	struct json_object *changes, *profiles;

	hwt_json_put_string(root, "a", report->operands.items[0].name);
	hwt_json_put_string(root, "b", report->operands.items[1].name);
	put_operands(root, report);
	hwt_json_put_bool(root, "shell", report->shell);
	hwt_json_put_double(root, "confidence", report->confidence);
	hwt_json_put_bool(root, "passed", report->passed);
	changes = hwt_json_put_array(root, "changes");
	profiles = hwt_json_put_array(root, "profiles");
	hwt_for_each(comparison, report->comparisons, report->comparison_count) {
		hwt_for_each(row, comparison->rows, comparison->row_count)
			put_row(hwt_json_put_object(changes, NULL), comparison, row, for_page);
		hwt_for_each_struct(breakdown, comparison->breakdowns, comparison->breakdown_count)
			put_breakdown(hwt_json_put_object(profiles, NULL), comparison, breakdown,
				      for_page);
	}
	put_lone_cases(hwt_json_put_array(root, "added"), report, false);
	put_lone_cases(hwt_json_put_array(root, "vanished"), report, true);
	put_gates(hwt_json_put_array(root, "gates"), report);
}

void report_as_json(struct output *out, const struct report *report)
{
	put_report(output_document(out), report, false);
	output_finish(out, &report->findings);
}

int report_as_page(struct output *out, const struct report *report)
{
	struct json_object *root = need(json_object_new_object());

	put_report(root, report, true);
	hwt_json_put_string(root, "headline", report_headline(report));
	hwt_json_put_findings(root, &report->findings);
	page_begin(out, PAGE_FILES);
	return page_put_data(out, "comparison", root) ?: page_end(out, PAGE_FILES);
}
