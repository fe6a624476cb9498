// SPDX-License-Identifier: MIT
/* --fail-above. A gate that cannot be judged fails, so CI never passes by measuring nothing. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "commands/compare/cells.h"

/* A change of exactly the limit must not fail by rounding. */
#define ROUNDING 1e-12

/* A fall beyond this is as likely to be work that was skipped as work that was saved. */
#define LARGE_FALL (-0.5)

/* Events may hold '=' and ',' themselves, so a gate reaches to the '%' of its number. */
static const char *parse_gate(struct report *report, const char *text)
{
	for (const char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '=')) {
		char *end, *name hwt_auto_free = NULL;
		struct gate gate = { .limit = hwt_strtod(equals + 1, &end) / 100 };

		if (end == equals + 1 || end[strspn(end, " ")] != '%')
			continue;
		end += strspn(end, " ") + 1;
		end += strspn(end, " ");
		if (equals == text || (*end && *end != ',') || !isfinite(gate.limit) ||
		    gate.limit < 0)
			return NULL;
		name = need(strndup(text, (size_t)(equals - text)));
		gate.name = need(strdup(hwt_trim(name)));
		append_item(report->gates, report->gate_count, gate);
		return end + (*end == ',');
	}
	return NULL;
}

void gates_parse(struct report *report, const struct call *call, const char *text)
{
	const char *rest = text;

	do
		rest = parse_gate(report, rest);
	while (rest && *rest);
	if (!rest)
		usage_error(call,
			    "--fail-above takes NAME=PERCENT, as in 'instructions=1%%', not '%s'",
			    text);
}

bool gate_names(const struct gate *gate, const char *name, const char *region, bool loosely)
{
	const char *colon = strrchr(name, ':'), *rest;
	size_t length = strlen(name);

	if (loosely && colon && !colon[1 + strspn(colon + 1, "uk")])
		length = (size_t)(colon - name);
	if (strncasecmp(gate->name, name, length) != 0)
		return false;
	rest = gate->name + length;
	return region ? *rest == '@' && strcmp(rest + 1, region) == 0 : !*rest;
}

static bool has_row(const struct comparison *comparison, const struct gate *gate, bool loosely)
{
	hwt_for_each(row, comparison->rows, comparison->row_count)
		if (gate_names(gate, row->name, row->region, loosely))
			return true;
	return false;
}

static int refuse_name(const struct comparison *comparison, const struct gate *gate)
{
	struct hwt_nearest nearest = { .wanted = gate->name };

	hwt_set_error("event-not-counted", "count it on both sides, with -e, -M or --regions",
		      "--fail-above names '%s', which is neither a count nor a metric of both %s "
		      "and %s",
		      gate->name, comparison->sources[SIDE_A]->name,
		      comparison->sources[SIDE_B]->name);
	hwt_for_each(row, comparison->rows, comparison->row_count) {
		char *name hwt_auto_free = row_full_name(row);

		hwt_nearest_offer(&nearest, name);
	}
	hwt_nearest_suggest(&nearest);
	return -ENOENT;
}

/*
 * One very slow run widens the interval until it includes zero. The rise is beyond doubt all the
 * same if B's lowest run exceeds A's highest by more than the limit, and chance would rarely sort
 * them so.
 */
static bool all_runs_exceed(const struct row *row, double limit, double confidence)
{
	const struct hwt_runs *a = &row->sides[SIDE_A].runs, *b = &row->sides[SIDE_B].runs;
	double highest = -INFINITY, chance = 1;

	for (size_t i = 0; i < a->count; i++)
		highest = fmax(highest, a->values[i]);
	for (size_t i = 0; i < b->count; i++) {
		if (fraction_of(b->values[i] - highest, highest) <= limit + ROUNDING)
			return false;
		chance *= (double)(i + 1) / (double)(a->count + i + 1);
	}
	return chance <= 1 - confidence + ROUNDING;
}

static enum outcome judge_row(struct hwt_findings *findings, const struct gate *gate,
			      const struct row *row, double confidence)
{
	/* One limit can cover several rows, such as page-faults:u and page-faults:k. */
	char *name hwt_auto_free = row_full_name(row);

	if (row->verdict == VERDICT_NONE) {
		need(hwt_findings_add(findings, HWT_ERROR, row->cause,
				      "measure it on both sides; without a PMU, use --estimate",
				      "the limit on %s cannot be checked, because its change could "
				      "not be worked out",
				      name));
		return OUTCOME_FAILED;
	}
	if (row->change < LARGE_FALL && row->verdict != VERDICT_NO_CHANGE)
		need(hwt_findings_add(findings, HWT_WARNING, "large-fall",
				      "check that the command still does all of its work",
				      "%s fell by %.2f%%", name, -100 * row->change));
	if (row->change <= gate->limit + ROUNDING)
		return OUTCOME_PASSED;
	if (row->verdict == VERDICT_NO_CHANGE && !all_runs_exceed(row, gate->limit, confidence)) {
		need(hwt_findings_add(
			findings, HWT_WARNING, "inconclusive", "add runs with -r",
			"%s rose by more than the limit of %g%%, but that may be noise", name,
			100 * gate->limit));
		return OUTCOME_INCONCLUSIVE;
	}
	if (row->verdict == VERDICT_NO_CHANGE)
		need(hwt_findings_add(
			findings, HWT_ERROR, "above-limit", NULL,
			"%s varies widely, but rose by more than the limit of %g%% in "
			"every run",
			name, 100 * gate->limit));
	else if (isfinite(row->change))
		need(hwt_findings_add(findings, HWT_ERROR, "above-limit", NULL,
				      "%s rose by %.*f%%, and the limit is %g%%", name,
				      decimals_for(row->change), 100 * row->change,
				      100 * gate->limit));
	else
		need(hwt_findings_add(findings, HWT_ERROR, "above-limit", NULL, "%s rose from zero",
				      name));
	return OUTCOME_FAILED;
}

/* Returns the worst outcome of the rows that the gate names. */
static enum outcome judge_rows(struct comparison *comparison, const struct gate *gate,
			       double confidence)
{
	bool loosely = !has_row(comparison, gate, false);
	enum outcome worst = OUTCOME_NO_LIMIT;

	hwt_for_each(row, comparison->rows, comparison->row_count) {
		enum outcome outcome;

		if (!gate_names(gate, row->name, row->region, loosely))
			continue;
		outcome = judge_row(&comparison->findings, gate, row, confidence);
		row->limit = row->outcome ? fmin(row->limit, gate->limit) : gate->limit;
		row->outcome = HWT_MAX(row->outcome, outcome);
		worst = HWT_MAX(worst, outcome);
	}
	return worst;
}

/* In a suite, a limit on a region is for the cases that have that region. */
static bool is_for_other_cases(const struct comparison *comparison, const struct gate *gate)
{
	const char *at = strchr(gate->name, '@');

	hwt_for_each(row, comparison->rows, comparison->row_count)
		if (at && hwt_same(at + 1, row->region))
			return false;
	return at && comparison->case_name;
}

static int judge_gate(struct report *report, struct gate *gate)
{
	bool found = false;

	gate->outcome = report->broken || report->incomplete ? OUTCOME_FAILED : OUTCOME_PASSED;
	hwt_for_each(comparison, report->comparisons, report->comparison_count) {
		enum outcome outcome = judge_rows(comparison, gate, report->confidence);

		found |= outcome != OUTCOME_NO_LIMIT;
		if (outcome == OUTCOME_NO_LIMIT && !is_for_other_cases(comparison, gate)) {
			refuse_name(comparison, gate);
			need(hwt_findings_add_error(&comparison->findings, HWT_ERROR));
			outcome = OUTCOME_FAILED;
		}
		gate->outcome = HWT_MAX(gate->outcome, outcome);
	}
	return found || !report->comparison_count ? 0 : refuse_name(report->comparisons[0], gate);
}

int gates_judge(struct report *report)
{
	int err = 0;

	hwt_for_each_struct(gate, report->gates, report->gate_count)
		err = err ?: judge_gate(report, gate);
	return err;
}

bool gates_passed(const struct report *report)
{
	hwt_for_each_struct(gate, report->gates, report->gate_count)
		if (gate->outcome == OUTCOME_FAILED)
			return false;
	return true;
}
