// SPDX-License-Identifier: MIT
/*
 * A report in Markdown, for a pull request's comment or a job's summary.
 *
 * A user's text goes into code spans. Backslashes would not do, since GitHub and GitLab find
 * mentions, references, emoji and links in the text after it has been unescaped.
 */
#include <ctype.h>
#include <string.h>

#include "commands/compare/print.h"
#include "output/profile.h"

/* With more rows than this, those that need no attention are folded away. */
#define ROWS_OPEN 20

/* GitHub refuses a comment of more than 65,536 characters. These keep a large suite below that. */
#define ROWS_SHOWN 100
#define BREAKDOWNS_SHOWN 8
#define FINDINGS_SHOWN 25
#define NAME_ROOM 100

/* In a table a '|' ends the cell, even inside a code span. */
static void put_code_in(FILE *file, const char *text, bool table)
{
	char *shown hwt_auto_free = printable(text);
	size_t fence = 1;
	const char *pad;

	if (!*shown)
		return;
	for (const char *at = shown; (at = strchr(at, '`')); at += strspn(at, "`"))
		fence = HWT_MAX(fence, strspn(at, "`") + 1);
	pad = fence > 1 ? " " : "";
	for (size_t i = 0; i < fence; i++)
		putc('`', file);
	fputs(pad, file);
	for (const char *at = shown; *at; at++) {
		if (table && *at == '\\' && at[1] == '|')
			fputs("\\x5c", file);
		else if (table && *at == '|')
			fputs("\\|", file);
		else
			putc(*at, file);
	}
	fputs(pad, file);
	for (size_t i = 0; i < fence; i++)
		putc('`', file);
}

/* Whether a word can be neither markup nor a link. A dot is harmless only in a number. */
static bool is_harmless(const char *word)
{
	for (const char *at = word; *at; at++)
		if (!(isascii(*at) && isalnum((unsigned char)*at)) && !strchr("-+,;%'()", *at) &&
		    !(*at == '.' && at > word && strchr("0123456789", at[-1]) &&
		      isdigit(at[1] & 0x7f)))
			return false;
	return true;
}

static void put_word(FILE *file, char *word, bool table)
{
	size_t length = strlen(word);
	char stop = '\0';

	if (length > 1 && strchr(".:,;", word[length - 1])) {
		stop = word[length - 1];
		word[length - 1] = '\0';
	}
	if (is_harmless(word) && strncmp(word, "--", 2) != 0)
		fputs(word, file);
	else
		put_code_in(file, word, table);
	if (stop)
		putc(stop, file);
}

/* Where a phrase in quotes or backticks that starts here ends, or NULL. */
static char *closing_quote(char *text)
{
	if (*text != '\'' && *text != '`')
		return NULL;
	for (char *end = text; (end = strchr(end + 1, *text));)
		if (end > text + 1 && strchr(" ,;", end[1]))
			return end;
	return NULL;
}

/* A sentence of ours that may quote the user. It must not start a line. */
static void put_prose(FILE *file, const char *text, bool table)
{
	char *copy hwt_auto_free = need(strdup(text)), *rest = copy;

	while (rest) {
		char *end = closing_quote(rest);

		if (end) {
			*end = '\0';
			put_code_in(file, rest + 1, table);
			rest = end + 1;
			for (; *rest == ',' || *rest == ';'; rest++)
				putc(*rest, file);
		}
		put_word(file, strsep(&rest, " "), table);
		if (rest)
			putc(' ', file);
	}
}

static void put_code_cell(FILE *file, const char *text)
{
	fputs("| ", file);
	put_code_in(file, text ?: "", true);
	putc(' ', file);
}

static void put_cell(FILE *file, const char *text, bool bold)
{
	const char *mark = bold && *text ? "**" : "";

	fprintf(file, "| %s", mark);
	put_prose(file, text, true);
	fprintf(file, "%s ", mark);
}

static void put_amount(FILE *file, const char *value, const char *unit)
{
	char *text hwt_auto_free = need(hwt_format("%s%s%s", value, *unit ? " " : "", unit));

	put_cell(file, text, false);
}

static void put_operands(FILE *file, const struct report *report)
{
	for_each_operand(operand, &report->operands) {
		char *size hwt_auto_free = operand_size(operand);

		fprintf(file, "- **%c:** ", operand_letter(operand_at));
		put_code_in(file, operand->name, false);
		fprintf(file, " (%s%s)\n", size,
			report->shell && operand->kind == OPERAND_COMMAND ? ", in a shell" : "");
	}
}

static void put_row(FILE *file, const struct report *report, const struct comparison *comparison,
		    const struct row *row)
{
	char *name hwt_auto_free = row_full_name(row);
	bool failed = row->outcome == OUTCOME_FAILED;
	struct cells cells;

	row_cells(&cells, row, operand_letter(comparison->operand));
	if (report->operands.folders)
		put_code_cell(file, comparison->case_name);
	put_code_cell(file, name);
	put_amount(file, cells.values[SIDE_A], cells.unit);
	put_amount(file, cells.values[SIDE_B], cells.unit);
	put_cell(file, cells.change, failed);
	put_cell(file, cells.interval, false);
	put_cell(file, cells.verdict, false);
	if (report->gate_count)
		put_cell(file, cells.limit, failed);
	fputs("|\n", file);
}

static void put_headings(FILE *file, const struct report *report, size_t operand)
{
	bool cases = report->operands.folders, limits = report->gate_count;

	fprintf(file, "\n%s| Name | A | %c | Change | %g%% interval | Verdict |%s\n",
		cases ? "| Case " : "", operand_letter(operand), 100 * report->confidence,
		limits ? " Limit |" : "");
	fprintf(file, "%s|---|--:|--:|--:|---|---|%s\n", cases ? "|---" : "", limits ? "---|" : "");
}

enum selection {
	ALL_ROWS,
	NOTABLE_ROWS,
	OTHER_ROWS
};

static bool is_selected(const struct report *report, const struct row *row,
			enum selection selection)
{
	bool notable = report->gate_count ? row->outcome > OUTCOME_PASSED :
					    row->verdict != VERDICT_NO_CHANGE;

	return selection == ALL_ROWS || notable == (selection == NOTABLE_ROWS);
}

/* Returns the number of the selected rows. With a NULL file, it only counts them. */
static size_t put_rows(FILE *file, const struct report *report, size_t operand,
		       enum selection selection)
{
	size_t count = 0;

	hwt_for_each(comparison, report->comparisons, report->comparison_count)
		hwt_for_each(row, comparison->rows, comparison->row_count) {
			if (comparison->operand != operand || !is_selected(report, row, selection))
				continue;
			if (file && !count)
				put_headings(file, report, operand);
			if (count++ < ROWS_SHOWN && file)
				put_row(file, report, comparison, row);
		}
	if (file && count > ROWS_SHOWN)
		fprintf(file, "\nAnother %zu rows are left out here.\n", count - ROWS_SHOWN);
	return count;
}

static void put_changes(FILE *file, const struct report *report, size_t operand)
{
	size_t others = put_rows(NULL, report, operand, OTHER_ROWS);

	if (!others || put_rows(NULL, report, operand, ALL_ROWS) <= ROWS_OPEN) {
		put_rows(file, report, operand, ALL_ROWS);
		return;
	}
	put_rows(file, report, operand, NOTABLE_ROWS);
	fprintf(file, "\n<details><summary>%zu %s %s</summary>\n", others,
		others == 1 ? "row" : "rows",
		report->gate_count ? "with no limit exceeded" : "with no detectable change");
	put_rows(file, report, operand, OTHER_ROWS);
	fputs("\n</details>\n", file);
}

static void put_breakdown(FILE *file, const struct comparison *comparison,
			  const struct breakdown *breakdown)
{
	char *title hwt_auto_free = breakdown_title(comparison, breakdown);
	struct cells cells;

	fputs("\n#### ", file);
	put_prose(file, title, false);
	putc('\n', file);
	if (breakdown->function_count)
		fprintf(file,
			"\n| Function | A | %c | Change | Of the total | In |\n"
			"|---|--:|--:|--:|--:|---|\n",
			operand_letter(comparison->operand));
	hwt_for_each_struct(function, breakdown->functions,
			    HWT_MIN(breakdown->function_count, FUNCTIONS_SHOWN)) {
		char *name hwt_auto_free = shorten_name(function->name, NAME_ROOM);

		function_cells(&cells, breakdown, function);
		put_code_cell(file, name);
		put_amount(file, cells.values[SIDE_A], cells.unit);
		put_amount(file, cells.values[SIDE_B], cells.unit);
		put_amount(file, cells.change, cells.unit);
		put_cell(file, cells.share, false);
		put_code_cell(file, function_place(function));
		fputs("|\n", file);
	}
}

static void put_finding(FILE *file, const struct hwt_finding *finding)
{
	fprintf(file, "- **%s** ", hwt_severity_name(finding->severity));
	put_code_in(file, finding->cause, false);
	fputs(": ", file);
	put_prose(file, finding->message, false);
	if (finding->fix) {
		fputs(". *Fix:* ", file);
		put_prose(file, finding->fix, false);
	}
	fputs(".\n", file);
}

static void put_findings(FILE *file, const struct hwt_findings *findings)
{
	size_t shown = 0;

	for (int severity = HWT_ERROR; severity >= HWT_NOTE; severity--)
		hwt_for_each(finding, findings->items, findings->count) {
			if ((int)finding->severity != severity || is_routine(finding))
				continue;
			if (!shown)
				fputs("\n#### Findings\n\n", file);
			if (shown++ < FINDINGS_SHOWN)
				put_finding(file, finding);
		}
	if (shown > FINDINGS_SHOWN)
		fprintf(file, "- Another %zu findings are left out here.\n",
			shown - FINDINGS_SHOWN);
}

void report_as_markdown(struct output *out, const struct report *report)
{
	size_t breakdowns = 0;

	fprintf(out->file, "### %s\n\n", report_headline(report) ?: "Comparison");
	put_operands(out->file, report);
	for (size_t operand = 1; operand < report->operands.count; operand++)
		put_changes(out->file, report, operand);
	hwt_for_each(comparison, report->comparisons, report->comparison_count)
		hwt_for_each_struct(breakdown, comparison->breakdowns, comparison->breakdown_count)
			if (breakdowns++ < BREAKDOWNS_SHOWN)
				put_breakdown(out->file, comparison, breakdown);
	if (breakdowns > BREAKDOWNS_SHOWN)
		fprintf(out->file, "\nAnother %zu lists of functions are left out here.\n",
			breakdowns - BREAKDOWNS_SHOWN);
	put_findings(out->file, &report->findings);
}
