// SPDX-License-Identifier: MIT
/* Pairing A with each other operand, case by case. */
#include <string.h>

#include "commands/compare/compare.h"

/* With a gate, what would otherwise be a warning is an error. */
static enum hwt_severity gravity(const struct report *report)
{
	return report->gate_count ? HWT_ERROR : HWT_WARNING;
}

static const char *how_it_ended(const struct hwt_result *result)
{
	if (hwt_findings_find(&result->findings, "interrupted"))
		return "was interrupted";
	if (result->signal > 0 || result->exit_status > 0 ||
	    hwt_findings_find(&result->findings, "run-failed"))
		return "had failed";
	return NULL;
}

/* A run that ends early counts less, which would pass for an improvement. */
static void check_endings(struct report *report)
{
	for_each_source(source, &report->operands) {
		const char *ending = source->result ? how_it_ended(source->result) : NULL;

		if (report->gate_count && source->result && source->result->exit_status < 0 &&
		    hwt_findings_find(&source->result->findings, "imported"))
			need(hwt_findings_add(&report->findings, HWT_WARNING, "imported",
					      "check the status where you save it",
					      "%s does not say whether its command succeeded",
					      source->name));
		if (!ending)
			continue;
		report->broken = true;
		need(hwt_findings_add(&report->findings, gravity(report), "command-failed",
				      "save a run that succeeds; if it may fail, add '|| true'",
				      "the command of %s %s%s", source->name, ending,
				      report->gate_count ? ", so no limit can be checked" : ""));
	}
}

static bool shares_a_count(const struct comparison *comparison)
{
	hwt_for_each(row, comparison->rows, comparison->row_count)
		if (row->kind == KIND_COUNT && row->sides[SIDE_A].runs.count &&
		    row->sides[SIDE_B].runs.count)
			return true;
	return false;
}

static int fill_and_judge(const struct report *report, struct comparison *comparison)
{
	int err = comparison_check_alike(comparison);

	if (err)
		return err;
	comparison_fill(comparison);
	if (!shares_a_count(comparison))
		return hwt_fail(-EINVAL, "not-comparable", "measure both with the same -e",
				"%s and %s have no event in common",
				comparison->sources[SIDE_A]->name,
				comparison->sources[SIDE_B]->name);
	comparison_judge(comparison, report->confidence);
	return 0;
}

/* One pair that cannot be compared is a failure, but does not hide the others. */
static int add_comparison(struct report *report, size_t operand, const struct result_source *a,
			  const struct result_source *b)
{
	struct comparison *comparison = need(calloc(1, sizeof(*comparison)));
	int err;

	*comparison = (struct comparison){ { a, b }, a->case_name ?: b->case_name, operand };
	err = fill_and_judge(report, comparison);
	if (!err) {
		append_item(report->comparisons, report->comparison_count, comparison);
		return 0;
	}
	comparison_free(comparison);
	if (!report_is_multiple(report))
		return err;
	report->incomplete = true;
	need(hwt_findings_add_error(&report->findings, HWT_ERROR));
	return 0;
}

static void add_lone_case(struct report *report, size_t operand, const char *name, bool vanished)
{
	const char *a = report->operands.items[0].name, *b = report->operands.items[operand].name;

	append_item(report->lone_cases, report->lone_case_count,
		    (struct lone_case){ name, operand, vanished });
	if (!vanished) {
		need(hwt_findings_add(&report->findings, HWT_NOTE, "case-added", NULL,
				      "the case %s is new in %s, so it has no baseline", name, b));
		return;
	}
	report->broken |= !report->allow_missing;
	need(hwt_findings_add(
		&report->findings, report->allow_missing ? HWT_WARNING : gravity(report),
		"case-vanished", "if that is meant, remove its baseline or add --allow-missing",
		"the case %s is in %s, but not in %s", name, a, b));
}

static int compare_with_first(struct report *report, size_t index)
{
	const struct operand *first = report->operands.items, *other = first + index;
	size_t before = report->comparison_count;
	int err = 0;

	hwt_for_each_struct(a, first->sources, first->source_count) {
		const struct result_source *b =
			a->case_name ? operand_source(other, a->case_name) : NULL;

		if (b)
			err = err ?: add_comparison(report, index, a, b);
		else if (a->case_name)
			add_lone_case(report, index, a->case_name, true);
	}
	hwt_for_each_struct(b, other->sources, other->source_count) {
		if (first->kind != OPERAND_FOLDER)
			err = err ?: add_comparison(report, index, first->sources, b);
		else if (b->case_name && !operand_source(first, b->case_name))
			add_lone_case(report, index, b->case_name, false);
	}
	if (err || report->comparison_count > before || other->kind != OPERAND_FOLDER)
		return err;
	report->incomplete = true;
	return hwt_add_finding(&report->findings, HWT_ERROR, "not-comparable", NULL,
			       "no case of %s could be compared with %s", other->name, first->name);
}

static void forget(struct report *report)
{
	hwt_for_each(comparison, report->comparisons, report->comparison_count)
		comparison_free(comparison);
	free(report->comparisons);
	free(report->lone_cases);
	hwt_findings_clear(&report->findings);
	report->comparisons = NULL;
	report->lone_cases = NULL;
	report->comparison_count = report->lone_case_count = 0;
	report->broken = report->incomplete = false;
}

int report_compare(struct report *report)
{
	int err = 0;

	forget(report);
	check_endings(report);
	for (size_t i = 1; !err && i < report->operands.count; i++)
		err = compare_with_first(report, i);
	return err ?: gates_judge(report);
}

/* What tells a comparison's findings from those of the others, or NULL. */
static char *context_of(const struct report *report, const struct comparison *comparison)
{
	char *context = NULL;

	if (comparison->case_name)
		append(&context, "%s", comparison->case_name);
	if (report->operands.count > SIDES)
		append(&context, "%sA to %c", context ? ", " : "",
		       operand_letter(comparison->operand));
	return context;
}

static void add_noise(struct comparison *comparison)
{
	const char names[SIDES][2] = { "A", { operand_letter(comparison->operand) } };

	/* A's runs are the same for every other operand. */
	for (enum side side = comparison->operand > 1; side < SIDES; side++)
		comparison_check_noise(comparison, side, names[side]);
}

static bool has_finding(const struct hwt_result *result, const struct hwt_finding *wanted)
{
	hwt_for_each(finding, result->findings.items, result->findings.count)
		if (hwt_same(finding->cause, wanted->cause) &&
		    hwt_same(finding->message, wanted->message))
			return true;
	return false;
}

static bool all_have(const struct report *report, const struct hwt_finding *finding)
{
	for_each_source(source, &report->operands)
		if (!has_finding(source->result, finding))
			return false;
	return true;
}

/* Lines are never shown here, and why a function has no name matters only beside functions. */
static bool is_beside_the_point(const struct report *report, const struct hwt_finding *finding)
{
	if (hwt_word_in(finding->cause, "no-debug-info skid"))
		return true;
	hwt_for_each(comparison, report->comparisons, report->comparison_count)
		if (comparison->breakdown_count)
			return false;
	return hwt_word_in(finding->cause, "stripped generated-code no-mapping no-libdw "
					   "kernel-symbols-hidden binary-deleted binary-replaced");
}

/* A warning says which result it is about, unless it is about them all. */
static void add_own_findings(struct report *report, const struct result_source *source)
{
	const struct hwt_findings *findings = &source->result->findings;

	for (size_t i = 0; i < findings->count; i++) {
		bool general = findings->items[i]->severity == HWT_NOTE ||
			       !report_is_multiple(report) || all_have(report, findings->items[i]);

		if (!is_beside_the_point(report, findings->items[i]))
			add_findings_about(&report->findings,
					   &(struct hwt_findings){ &findings->items[i], 1 },
					   HWT_NOTE, general ? NULL : source->name);
	}
}

void report_finish(struct report *report)
{
	hwt_for_each(comparison, report->comparisons, report->comparison_count) {
		char *context hwt_auto_free = context_of(report, comparison);

		comparison_break_down(comparison, report);
		add_noise(comparison);
		add_findings_about(&report->findings, &comparison->findings, HWT_NOTE, context);
	}
	add_findings_about(&report->findings, &report->notes, HWT_NOTE, NULL);
	for_each_source(source, &report->operands)
		add_own_findings(report, source);
}

void report_abort(struct report *report)
{
	forget(report);
	report->aborted = true;
	need(hwt_findings_add_error(&report->findings, HWT_ERROR));
	add_findings_about(&report->findings, &report->notes, HWT_ERROR, NULL);
	hwt_for_each_struct(gate, report->gates, report->gate_count)
		gate->outcome = OUTCOME_FAILED;
}

void report_clear(struct report *report)
{
	forget(report);
	hwt_for_each_struct(gate, report->gates, report->gate_count)
		free(gate->name);
	free(report->gates);
	hwt_findings_clear(&report->notes);
	operands_clear(&report->operands);
}
