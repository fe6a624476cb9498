// SPDX-License-Identifier: MIT
/* A comparison in each format. Programs get changes as fractions, people as percentages. */
#include <math.h>

#include "commands/compare/compare.h"
#include "output/display.h"

static const char *const kinds[] = { "count", "metric", "time", "calls" };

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

static enum hwt_status status_of(const struct values *values)
{
	return values->runs.count ? values->status : HWT_MISSING;
}

static enum hwt_status worse_status(const struct row *row)
{
	return HWT_MAX(status_of(&row->sides[SIDE_A]), status_of(&row->sides[SIDE_B]));
}

static double mean_of(const struct values *values)
{
	return status_of(values) == HWT_MISSING ? NAN : hwt_runs_mean(&values->runs);
}

static void add_mean(struct table *table, const struct row *row, enum side side)
{
	double mean = mean_of(&row->sides[side]);
	struct display display = { .value = "-" };

	if (hwt_same(row->unit, "ns"))
		mean /= 1e6;
	if (!row->unit && row->kind != KIND_METRIC && mean == floor(mean) && mean < 0x1p63)
		group_digits(display.value, (uint64_t)mean);
	else if (!isnan(mean))
		display_set_number(&display, mean);
	table_text(table, display.value);
}

/* Enough digits that a change is never shown as zero. */
static int decimals_for(double fraction)
{
	double percent = fabs(100 * fraction);

	return percent == 0 || percent >= 0.1 ? 2 : (int)fmin(ceil(-log10(percent)) + 1, 12);
}

static void add_change(struct table *table, const struct row *row)
{
	int decimals = isfinite(row->change) ? decimals_for(row->change) : 0;

	if (isfinite(row->change))
		table_format(table, "%+.*f%%", decimals, 100 * row->change);
	else
		table_text(table, isnan(row->change) ? NULL : "from zero");
	table_style(table, verdicts[row->verdict].style);
	if (isfinite(row->interval.low) && isfinite(row->interval.high))
		table_format(table, "%+.*f%% to %+.*f%%", decimals, 100 * row->interval.low,
			     decimals, 100 * row->interval.high);
	else
		table_text(table, NULL);
}

static void add_verdict(struct table *table, const struct row *row)
{
	const char *phrase = verdicts[row->verdict].phrase;

	if (!row->sides[SIDE_A].runs.count || !row->sides[SIDE_B].runs.count)
		table_format(table, "only in %c", row->sides[SIDE_A].runs.count ? 'A' : 'B');
	else if (row->cause)
		table_format(table, "%s: %s", phrase, row->cause);
	else if (worse_status(row) != HWT_COUNTED)
		table_format(table, "%s (%s)", phrase, hwt_status_name(worse_status(row)));
	else
		table_text(table, phrase);
	table_style(table, verdicts[row->verdict].style);
}

static void print_table(struct output *out, const struct comparison *comparison)
{
	static const struct column columns[] = {
		{ "region" },	       { "name" },    { "a", COLUMN_RIGHT },
		{ "b", COLUMN_RIGHT }, { "unit" },    { "change", COLUMN_RIGHT },
		{ "interval" },	       { "verdict" }, { NULL },
	};
	const char *region = NULL;
	struct table *table;

	for (enum side side = 0; side < SIDES; side++) {
		char *name hwt_auto_free = printable(comparison->names[side]);

		output_text(out, STYLE_BOLD, "%c: %s", 'A' + side, name);
		output_text(out, STYLE_DIM, " (%zu run%s)\n", comparison->runs[side],
			    comparison->runs[side] == 1 ? "" : "s");
	}
	output_text(out, STYLE_DIM, "Means, and the change from A to B with %g%% confidence.\n\n",
		    100 * comparison->confidence);
	table = table_new(out, NULL, columns);
	hwt_for_each(row, comparison->rows, comparison->row_count) {
		table_row(table);
		table_text(table, hwt_same(row->region, region) ? NULL : row->region);
		region = row->region;
		table_text(table, row->name);
		add_mean(table, row, SIDE_A);
		add_mean(table, row, SIDE_B);
		table_text(table, hwt_same(row->unit, "ns")    ? "ms" :
				  hwt_same(row->unit, "ratio") ? NULL :
								 row->unit);
		add_change(table, row);
		add_verdict(table, row);
	}
	table_finish(table);
	output_finish(out, &comparison->findings);
}

static void add_plain_number(struct table *table, double number)
{
	if (isfinite(number))
		table_format(table, "%.15g", number);
	else
		table_text(table, NULL);
}

static void print_csv(struct output *out, const struct comparison *comparison)
{
	static const struct column columns[] = {
		{ "kind" },   { "region" }, { "name" },	   { "unit" }, { "a" },
		{ "b" },      { "change" }, { "low" },	   { "high" }, { "verdict" },
		{ "status" }, { "cause" },  { "message" }, { "fix" },  { NULL },
	};
	struct table *table = table_new(out, NULL, columns);

	hwt_for_each(row, comparison->rows, comparison->row_count) {
		table_add(table, kinds[row->kind], row->region, row->name, row->unit);
		add_plain_number(table, mean_of(&row->sides[SIDE_A]));
		add_plain_number(table, mean_of(&row->sides[SIDE_B]));
		add_plain_number(table, row->change);
		add_plain_number(table, row->interval.low);
		add_plain_number(table, row->interval.high);
		table_text(table, verdicts[row->verdict].word);
		table_text(table, hwt_status_name(worse_status(row)));
		table_text(table, row->cause);
	}
	hwt_for_each(finding, comparison->findings.items, comparison->findings.count) {
		table_add(table, "finding");
		for (size_t cell = 1; !hwt_same(columns[cell].heading, "status"); cell++)
			table_text(table, NULL);
		table_text(table, hwt_severity_name(finding->severity));
		table_text(table, finding->cause);
		table_text(table, finding->message);
		table_text(table, finding->fix);
	}
	table_finish(table);
}

static void put_side(struct json_object *object, const struct values *values)
{
	bool spread = status_of(values) != HWT_MISSING && values->runs.count > 1;

	hwt_json_put_double(object, "mean", mean_of(values));
	hwt_json_put_double(object, "stddev", spread ? hwt_runs_deviation(&values->runs) : NAN);
	hwt_json_put_u64(object, "runs", values->runs.count);
	hwt_json_put_string(object, "status", hwt_status_name(status_of(values)));
}

static void put_row(struct json_object *object, const struct row *row)
{
	hwt_json_put_string(object, "kind", kinds[row->kind]);
	hwt_json_put_string(object, "region", row->region);
	hwt_json_put_string(object, "name", row->name);
	hwt_json_put_string(object, "unit", row->unit ? row->unit : "");
	put_side(hwt_json_put_object(object, "a"), &row->sides[SIDE_A]);
	put_side(hwt_json_put_object(object, "b"), &row->sides[SIDE_B]);
	hwt_json_put_double(object, "change", row->change);
	hwt_json_put_double(object, "low", row->interval.low);
	hwt_json_put_double(object, "high", row->interval.high);
	hwt_json_put_string(object, "verdict", verdicts[row->verdict].word);
	if (row->cause)
		hwt_json_put_string(object, "cause", row->cause);
}

static void print_json(struct output *out, const struct comparison *comparison)
{
	struct json_object *root = output_document(out), *list;

	hwt_json_put_string(root, "a", comparison->names[SIDE_A]);
	hwt_json_put_string(root, "b", comparison->names[SIDE_B]);
	hwt_json_put_double(root, "confidence", comparison->confidence);
	list = hwt_json_put_array(root, "changes");
	for (size_t i = 0; i < comparison->row_count; i++)
		put_row(hwt_json_put_object(list, NULL), comparison->rows[i]);
	list = hwt_json_put_array(root, "gates");
	for (size_t i = 0; i < comparison->gate_count; i++) {
		struct json_object *gate = hwt_json_put_object(list, NULL);

		hwt_json_put_string(gate, "name", comparison->gates[i].name);
		hwt_json_put_double(gate, "limit", comparison->gates[i].limit);
		hwt_json_put_bool(gate, "passed", comparison->gates[i].passed);
	}
	output_finish(out, &comparison->findings);
}

void comparison_print(struct output *out, const struct comparison *comparison)
{
	if (out->format == FORMAT_JSON)
		print_json(out, comparison);
	else if (out->format == FORMAT_CSV)
		print_csv(out, comparison);
	else
		print_table(out, comparison);
}
