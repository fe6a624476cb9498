// SPDX-License-Identifier: MIT
/* --fail-above. A gate that cannot be judged fails, so CI never passes by measuring nothing. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "commands/compare/compare.h"

/* A change of exactly the limit must not fail by rounding. */
#define ROUNDING 1e-12

/* Events may hold '=' and ',' themselves, so a gate reaches to the '%' of its number. */
static const char *parse_gate(struct comparison *comparison, const char *text)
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
		append_item(comparison->gates, comparison->gate_count, gate);
		return end + (*end == ',');
	}
	return NULL;
}

void gates_parse(struct comparison *comparison, const struct call *call, const char *text)
{
	const char *rest = text;

	do
		rest = parse_gate(comparison, rest);
	while (rest && *rest);
	if (!rest)
		usage_error(call,
			    "--fail-above takes NAME=PERCENT, as in 'instructions=1%%', not '%s'",
			    text);
}

/* NAME or NAME@REGION. Loosely, "instructions" also means "instructions:u". */
static bool names_row(const char *name, const struct row *row, bool loosely)
{
	size_t length = strlen(row->name);
	const char *colon = strrchr(row->name, ':');

	if (loosely && colon && !colon[1 + strspn(colon + 1, "uk")])
		length = (size_t)(colon - row->name);
	if (strncasecmp(name, row->name, length) != 0)
		return false;
	name += length;
	return row->region ? *name == '@' && strcmp(name + 1, row->region) == 0 : !*name;
}

static bool has_row(const struct comparison *comparison, const char *name, bool loosely)
{
	hwt_for_each(row, comparison->rows, comparison->row_count)
		if (names_row(name, row, loosely))
			return true;
	return false;
}

int gates_check_names(const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->gate_count; i++) {
		const char *name = comparison->gates[i].name;
		struct hwt_nearest nearest = { .wanted = name };

		if (has_row(comparison, name, false) || has_row(comparison, name, true))
			continue;
		hwt_set_error("event-not-counted", "count it with -e, -M or --regions",
			      "--fail-above names '%s', which is neither a count nor a metric of "
			      "this comparison",
			      name);
		for (size_t j = 0; j < comparison->row_count; j++)
			if (!comparison->rows[j]->region)
				hwt_nearest_offer(&nearest, comparison->rows[j]->name);
		hwt_nearest_suggest(&nearest);
		return -ENOENT;
	}
	return 0;
}

static bool passes(struct hwt_findings *findings, const struct gate *gate, const struct row *row)
{
	/* One limit can cover several rows, such as page-faults:u and page-faults:k. */
	char *name hwt_auto_free =
		need(hwt_format("%s%s%s", row->name, row->region ? "@" : "", row->region ?: ""));

	if (row->verdict == VERDICT_NONE) {
		need(hwt_findings_add(findings, HWT_ERROR, row->cause,
				      "measure it on both sides; without a PMU, use --estimate",
				      "the limit on %s cannot be checked, because its change could "
				      "not be worked out",
				      name));
		return false;
	}
	if (row->change <= gate->limit + ROUNDING)
		return true;
	if (row->verdict == VERDICT_NO_CHANGE) {
		need(hwt_findings_add(
			findings, HWT_WARNING, "inconclusive", "add runs with -r",
			"%s rose by more than the limit of %g%%, but that may be noise", name,
			100 * gate->limit));
		return true;
	}
	if (isfinite(row->change))
		need(hwt_findings_add(findings, HWT_ERROR, "above-limit", NULL,
				      "%s rose by %.2f%%, and the limit is %g%%", name,
				      100 * row->change, 100 * gate->limit));
	else
		need(hwt_findings_add(findings, HWT_ERROR, "above-limit", NULL, "%s rose from zero",
				      name));
	return false;
}

bool gates_judge(struct comparison *comparison)
{
	bool all = true;

	hwt_for_each_struct(gate, comparison->gates, comparison->gate_count) {
		bool loosely = !has_row(comparison, gate->name, false);

		gate->passed = !comparison->run_failed;
		for (size_t j = 0; j < comparison->row_count; j++)
			if (names_row(gate->name, comparison->rows[j], loosely))
				gate->passed &=
					passes(&comparison->findings, gate, comparison->rows[j]);
		all &= gate->passed;
	}
	return all;
}
