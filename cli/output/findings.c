// SPDX-License-Identifier: MIT
/* Findings as paragraphs for a person, or at the end of a report in any format. */
#include <json.h>
#include <string.h>

#include <hwtally/series.h>
#include <hwtally/pmu.h>
#include <hwtally/util.h>

#include "output/formats.h"

#define INDENT 2

/* From this number on, findings that differ only in their numbers are shown as one. */
#define LIKE_FINDINGS 4

/* Folds only on a terminal, so that a file keeps a sentence on one line for grep. */
static void print_folded(struct output *out, int margin, const char *text)
{
	for (int indent = 0; *text; indent = margin) {
		int length = line_length(text, out->width - margin - 1);

		output_text(out, STYLE_PLAIN, "%*s%.*s\n", indent, "", length, text);
		text += length + (text[length] != '\0');
	}
}

static void print_paragraph(struct output *out, const char *label, const char *text)
{
	int margin = INDENT + (int)strlen(label);

	output_text(out, STYLE_BOLD, "%*s", margin, label);
	print_folded(out, margin, text);
}

bool is_routine(const struct hwt_finding *finding)
{
	if (finding->severity == HWT_NOTE && !finding->fix && hwt_is_no_pmu_cause(finding->cause))
		return true;
	return finding->severity == HWT_NOTE &&
	       hwt_word_in(finding->cause, "simulated hidden-features "
					   "multiplexed passes region-cost cpu-wide "
					   "both-rings zero-checked events-left-out source-stored "
					   "scheduler-times paused no-inherit timed-out");
}

/* A routine note takes one line, once for its cause. JSON has the details. */
static void print_routine_notes(struct output *out, const struct hwt_findings *findings, bool gap)
{
	for (size_t i = 0; i < findings->count; i++) {
		const struct hwt_finding *finding = findings->items[i];
		bool wanted = is_routine(finding);

		for (size_t j = 0; wanted && j < i; j++)
			wanted = !is_routine(findings->items[j]) ||
				 !hwt_same(findings->items[j]->cause, finding->cause);
		if (!wanted)
			continue;
		output_text(out, STYLE_BOLD, "%snote: %s: ", gap ? "\n" : "", finding->cause);
		print_folded(out, (int)(strlen("note: : ") + strlen(finding->cause)),
			     finding->message);
		gap = false;
	}
}

static bool same_but_for_numbers(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, "0123456789,.");
		b += strspn(b, "0123456789,.");
		if (*a != *b || !*a)
			return *a == *b;
	}
}

/* The number of findings that are like this one, itself too. Only the first of them is `first`. */
static size_t count_like(const struct hwt_findings *findings, size_t index, bool *first)
{
	const struct hwt_finding *finding = findings->items[index];
	size_t like = 0;

	for (size_t i = 0; i < findings->count; i++) {
		const struct hwt_finding *other = findings->items[i];

		if (i == index)
			*first = !like;
		like += other->severity == finding->severity &&
			hwt_same(other->cause, finding->cause) &&
			hwt_same(other->fix, finding->fix) &&
			same_but_for_numbers(other->message, finding->message);
	}
	return like;
}

void output_findings(struct output *out, const struct hwt_findings *findings)
{
	static const enum style styles[] = { STYLE_BOLD, STYLE_WARNING, STYLE_BAD };
	bool gap = false;

	hwt_for_each(finding, findings->items, findings->count) {
		bool first = true;
		size_t like = count_like(findings, finding_at, &first);

		if (is_routine(finding) || (like >= LIKE_FINDINGS && !first))
			continue;
		output_text(out, styles[finding->severity], "%s%s: %s\n", gap ? "\n" : "",
			    hwt_severity_name(finding->severity), finding->cause);
		print_paragraph(out, "", finding->message);
		if (finding->evidence)
			print_paragraph(out, "evidence: ", finding->evidence);
		if (like >= LIKE_FINDINGS)
			output_text(out, STYLE_DIM,
				    "%*sand %zu more like it, which --format json lists\n", INDENT,
				    "", like - 1);
		if (finding->fix)
			print_paragraph(out, "fix: ", finding->fix);
		gap = true;
	}
	print_routine_notes(out, findings, gap);
}

void fold_late_findings(struct output *out, const struct hwt_result *result,
			struct hwt_findings *shown)
{
	hwt_for_each(finding, result->findings.items, result->findings.count)
		if (!result->interval || !hwt_same(finding->cause, HWT_LATE_CAUSE))
			need(hwt_findings_add_copy(shown, finding));
	out->late_intervals += hwt_interval_is_late(result);
	if (!out->late_intervals || result->more)
		return;
	if (hwt_findings_set_late(shown, out->late_intervals))
		need(NULL);
	out->late_intervals = 0;
}

void print_result_findings(struct output *out, const struct hwt_result *result)
{
	struct hwt_findings shown hwt_auto_clear = { 0 };

	fold_late_findings(out, result, &shown);
	output_findings(out, &shown);
}

void print_findings(const struct hwt_findings *findings)
{
	struct output errors;

	output_init(&errors, stderr, FORMAT_TABLE);
	output_findings(&errors, findings);
}

void output_finish(struct output *out, const struct hwt_findings *findings)
{
	if (out->format == FORMAT_JSON) {
		if (findings)
			hwt_json_put_findings(output_document(out), findings);
		out->error = -hwt_json_write(output_document(out), out->file, false) ?: out->error;
	} else if (findings && out->format == FORMAT_CSV) {
		print_findings(findings);
	} else if (findings && findings->count) {
		output_text(out, STYLE_PLAIN, "\n");
		output_findings(out, findings);
	}
}

void print_last_error(void)
{
	const struct hwt_finding *error = hwt_last_finding();
	struct output out;

	output_init(&out, stderr, FORMAT_TABLE);
	output_text(&out, STYLE_BAD, "hwtally: %s: ", error->cause);
	output_text(&out, STYLE_PLAIN, "%s\n", error->message);
	if (error->fix)
		output_text(&out, STYLE_PLAIN, "  fix: %s\n", error->fix);
}
