// SPDX-License-Identifier: MIT
/* Signs that runs are not alike, as an interval assumes: outliers, drift and a cold first run. */
#include <math.h>
#include <string.h>

#include "commands/compare/compare.h"

#define RUNS_MIN 4

/* An outlier is this many median deviations from the median, and this share of it. */
#define OUTLIER_DEVIATIONS 15
#define OUTLIER_SHARE 0.1

/* A trend needs this many runs and this confidence, and must move them by this share. */
#define DRIFT_RUNS_MIN 6
#define DRIFT_CONFIDENCE 0.999
#define DRIFT_SHARE 0.02

/* Among counts as small as those of context switches, 1 beside 0 means nothing. */
#define SMALL_COUNT 50

enum sign {
	SIGN_COLD,
	SIGN_OUTLIERS,
	SIGN_DRIFT,
	SIGNS
};

/* The row that shows a sign most. */
struct evidence {
	const struct row *row;
	double size; /* as a fraction of the median */
	size_t run;  /* the furthest outlier */
	size_t outliers;
};

static int order_values(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static double *sorted_copy(const double *values, size_t count)
{
	double *sorted =
		memcpy(need(calloc(count, sizeof(*sorted))), values, count * sizeof(*sorted));

	qsort(sorted, count, sizeof(*sorted), order_values);
	return sorted;
}

static double median_of(const double *values, size_t count)
{
	double *sorted hwt_auto_free = sorted_copy(values, count);

	return (sorted[count / 2] + sorted[(count - 1) / 2]) / 2;
}

static struct evidence find_outliers(const struct hwt_runs *runs, double median, double least)
{
	double *distances hwt_auto_free = need(calloc(runs->count, sizeof(*distances)));
	struct evidence found = { 0 };

	for (size_t i = 0; i < runs->count; i++)
		distances[i] = fabs(runs->values[i] - median);
	least = fmax(least, OUTLIER_DEVIATIONS * median_of(distances, runs->count));
	for (size_t i = 0; i < runs->count; i++) {
		found.outliers += distances[i] > least;
		if (distances[i] > distances[found.run])
			found.run = i;
	}
	found.size = found.outliers ? (runs->values[found.run] - median) / median : 0;
	return found;
}

/* How many of the sorted values are below this one, or with `equal` not above it. */
static size_t count_below(const double *sorted, size_t count, double value, bool equal)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = (low + count) / 2;

		if (sorted[middle] < value || (equal && sorted[middle] == value))
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* Spearman's test of the values against their order. Being of ranks, it ignores outliers. */
static bool has_trend(const struct hwt_runs *runs)
{
	double *sorted hwt_auto_free = sorted_copy(runs->values, runs->count);
	double n = (double)runs->count, products = 0, squares = 0, explained;

	for (size_t i = 0; i < runs->count; i++) {
		double rank = (double)(count_below(sorted, runs->count, runs->values[i], false) +
				       count_below(sorted, runs->count, runs->values[i], true));

		products += (rank - n) / 2 * ((double)i - (n - 1) / 2);
		squares += pow((rank - n) / 2, 2);
	}
	explained = products * products / (squares * n * (n * n - 1) / 12);
	return explained * (n - 2) >
	       (1 - explained) * pow(student_bound(DRIFT_CONFIDENCE, n - 2), 2);
}

static struct evidence find_drift(const struct hwt_runs *runs, double median, double least)
{
	size_t third = runs->count / 3;
	double move;

	if (runs->count < DRIFT_RUNS_MIN)
		return (struct evidence){ 0 };
	move = median_of(runs->values + runs->count - third, third) -
	       median_of(runs->values, third);
	return (struct evidence){ .size = fabs(move) > least && has_trend(runs) ? move / median :
										  0 };
}

static void keep_larger(struct evidence *kept, struct evidence found, const struct row *row)
{
	found.row = row;
	if (fabs(found.size) > fabs(kept->size))
		*kept = found;
}

static void examine(const struct row *row, enum side side, struct evidence signs[SIGNS])
{
	const struct hwt_runs *runs = &row->sides[side].runs;
	double median = median_of(runs->values, runs->count);
	double small = row->kind == KIND_METRIC || row->unit ? 0 : SMALL_COUNT;
	struct evidence outliers;

	if (median <= 0)
		return;
	outliers = find_outliers(runs, median, fmax(small, OUTLIER_SHARE * median));
	keep_larger(&signs[!outliers.run && outliers.size > 0 ? SIGN_COLD : SIGN_OUTLIERS],
		    outliers, row);
	keep_larger(&signs[SIGN_DRIFT], find_drift(runs, median, fmax(small, DRIFT_SHARE * median)),
		    row);
}

static void describe(struct hwt_findings *findings, enum sign sign, const struct evidence *found,
		     enum side side, const char *name)
{
	char *row hwt_auto_free = row_full_name(found->row);
	double percent = 100 * fabs(found->size);

	if (sign == SIGN_COLD)
		need(hwt_findings_add(findings, HWT_WARNING, "cold-start",
				      "add runs to --warmup, or make every run cold with --prepare",
				      "in the first run of %s, %s was %.0f%% above the median",
				      name, row, percent));
	else if (sign == SIGN_OUTLIERS)
		need(hwt_findings_add(findings, HWT_WARNING, "outliers",
				      "measure on a quieter machine, or add runs with -r",
				      "%zu of the %zu runs of %s %s far from the others, which "
				      "widens the interval: "
				      "in run %zu, %s was %.0f%% %s the median",
				      found->outliers, found->row->sides[side].runs.count, name,
				      found->outliers == 1 ? "is" : "are", found->run + 1, row,
				      percent, found->size > 0 ? "above" : "below"));
	else
		need(hwt_findings_add(
			findings, HWT_WARNING, "drift",
			"if each run leaves something behind, undo that with "
			"--prepare; otherwise add runs to --warmup",
			"over the runs of %s, %s %s steadily, by %.0f%% from the first "
			"third to the last",
			name, row, found->size > 0 ? "rose" : "fell", percent));
}

/* With limits, only their rows matter. Without, the whole run's rows stand for all. */
void comparison_check_noise(struct comparison *comparison, enum side side, const char *name)
{
	struct evidence signs[SIGNS] = { 0 };
	bool gated = false;

	hwt_for_each(row, comparison->rows, comparison->row_count)
		gated |= row->outcome != OUTCOME_NO_LIMIT;
	hwt_for_each(row, comparison->rows, comparison->row_count)
		if ((gated ? row->outcome != OUTCOME_NO_LIMIT : !row->region) &&
		    row->verdict != VERDICT_NONE && row->sides[side].runs.count >= RUNS_MIN)
			examine(row, side, signs);
	for (enum sign sign = 0; sign < SIGNS; sign++)
		if (signs[sign].row)
			describe(&comparison->findings, sign, &signs[sign], side, name);
}
