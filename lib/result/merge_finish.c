// SPDX-License-Identifier: MIT
/* Turns what a merge has gathered into one result: sums, shares, outliers and absent ranks. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/profile.h>
#include <hwtally/util.h>

#include "result/merge.h"
#include "result/sum.h"

/*
 * An outlier is far from the median by three measures at once: by the others' scatter (3.5 standard
 * deviations, estimated from the median deviation), by a quarter, and by what chance does to a
 * small count.
 */
#define SCATTER_FACTOR (3.5 * 1.4826)
#define LEAST_FRACTION 0.25
#define CHANCE(median) (20 + 5 * sqrt(median))

/* For a time, chance is what a scheduler does; in a region, also a small part of the whole job. */
#define CHANCE_NS 20e6
#define LEAST_OF_JOB 0.05

#define RANKS_NAMED_MAX 8

/* The members' counts that a result lists. With more, its JSON could be too large to read back. */
#define MEMBER_COUNTS_MAX 40000

double hwt_count_imbalance(const struct hwt_count *count)
{
	if (!count->value || !count->shares.ranks)
		return 0;
	return (double)count->shares.max * (double)count->shares.ranks / (double)count->value - 1;
}

static int by_value(const void *left, const void *right)
{
	const struct hwt_part *a = left, *b = right;

	if (a->value != b->value)
		return a->value < b->value ? -1 : 1;
	return (a->member->rank > b->member->rank) - (a->member->rank < b->member->rank);
}

static struct hwt_shares shares_of(struct hwt_merge_column *column)
{
	const struct hwt_part *parts = column->parts;
	size_t count = column->part_count;
	uint64_t low, high;

	qsort(column->parts, count, sizeof(*parts), by_value);
	low = parts[(count - 1) / 2].value;
	high = parts[count / 2].value;
	return (struct hwt_shares){ .ranks = count,
				    .min = parts[0].value,
				    .median = low + (high - low) / 2,
				    .max = parts[count - 1].value,
				    .min_rank = parts[0].member->rank,
				    .max_rank = parts[count - 1].member->rank };
}

static double distance(const struct hwt_part *part, uint64_t median)
{
	return fabs((double)part->value - (double)median);
}

/* The parts are sorted, so the farthest is always at one end. Takes it off the range. */
static const struct hwt_part *take_farthest(const struct hwt_part **low,
					    const struct hwt_part **high, uint64_t median)
{
	return distance(*low, median) > distance(*high, median) ? (*low)++ : (*high)--;
}

static double outlier_distance(const struct hwt_merge_column *column, uint64_t median)
{
	const struct hwt_part *low = column->parts, *high = low + column->part_count - 1;
	double typical = 0;

	for (size_t i = 0; i < (column->part_count + 1) / 2; i++)
		typical = distance(take_farthest(&low, &high, median), median);
	if (column->part_count % 2 == 0)
		typical = (typical + distance(take_farthest(&low, &high, median), median)) / 2;
	return fmax(SCATTER_FACTOR * typical, LEAST_FRACTION * (double)median);
}

static int name_outlier(char **text, const struct hwt_merge *merge, const struct hwt_part *part,
			uint64_t median)
{
	const struct hwt_member *member = part->member;
	const char *separator = *text ? "; " : "";
	int err = merge->ranked ?
			  hwt_append_string(text, "%srank %d on %s", separator, member->rank,
					    member->host ?: "an unknown host") :
			  hwt_append_string(text, "%s%s", separator, member->source);

	if (err || !median)
		return err ? err : hwt_append_string(text, " has some, and most have none");
	return hwt_append_string(text, " has %.2f times the median",
				 (double)part->value / (double)median);
}

/* It takes three ranks to tell which one is the outlier. *text names the first few. */
static int find_outliers(const struct hwt_merge *merge, const struct hwt_merge_column *column,
			 uint64_t median, double chance, struct hwt_ranks *outliers, char **text)
{
	const struct hwt_part *low = column->parts, *high = low + column->part_count - 1;
	double limit =
		column->part_count < 3 ? INFINITY : fmax(outlier_distance(column, median), chance);
	int err = 0;

	while (!err && low < high) {
		const struct hwt_part *part = take_farthest(&low, &high, median);

		if (distance(part, median) <= limit)
			break;
		part->member->stands_out = true;
		if (column == &merge->root.times && part->member->own)
			part->member->own->elapsed_outlier = true;
		err = hwt_append(outliers->items, outliers->count, part->member->rank);
		if (!err && outliers->count <= RANKS_NAMED_MAX)
			err = name_outlier(text, merge, part, median);
	}
	if (!err && outliers->count > RANKS_NAMED_MAX)
		err = hwt_append_string(text, "; and %zu more", outliers->count - RANKS_NAMED_MAX);
	return err;
}

/* A rank that waits or sleeps may count no more than the others. `region` may be NULL. */
static int judge_times(const struct hwt_merge *merge, struct hwt_merge_column *times,
		       const char *region, struct hwt_result *result)
{
	double chance = fmax(CHANCE_NS, region ? LEAST_OF_JOB * (double)result->elapsed_ns : 0);
	uint64_t median = shares_of(times).median;
	struct hwt_ranks outliers = { 0 };
	char *text hwt_auto_free = NULL;
	int err = find_outliers(merge, times, median, chance, &outliers, &text);

	free(outliers.items);
	if (err || !text)
		return err;
	return hwt_add_finding(&result->findings, HWT_WARNING, "rank-outlier", NULL,
			       "%s%s (median %.3f s): %s", region ? "time in " : "elapsed time",
			       region ?: "", (double)median / 1e9, text);
}

/* How unlike processors may be before an event stops meaning the same on them. */
static enum hwt_likeness likeness_needed(const char *event)
{
	static const char *const kernel_words[] = { "clock", "faults", "switches", "migrations" };
	size_t length = strcspn(event, ":@");
	bool raw = event[0] == 'r' && strspn(event + 1, "abcdef") == length - 1;

	if (raw || strspn(event, "abcdefghijklmnopqrstuvwxyz-") != length)
		return HWT_SAME_MODEL;
	for (size_t i = 0; i < HWT_ARRAY_SIZE(kernel_words); i++)
		if (strstr(event, kernel_words[i]))
			return HWT_UNLIKE;
	return HWT_SAME_VENDOR;
}

static int mark_differing(struct hwt_count *count, enum hwt_status status,
			  struct hwt_result *result, const char *why)
{
	return hwt_count_set_status(count, HWT_MAX(count->status, status), "results-differ") ?:
		       hwt_add_finding(&result->findings, HWT_WARNING, "results-differ", NULL,
				       "%s: %s", count->event, why);
}

static int judge(const struct hwt_merge *merge, const struct hwt_merge_node *node,
		 struct hwt_merge_column *column, struct hwt_count *count,
		 struct hwt_result *result)
{
	char *text hwt_auto_free = NULL;
	int err = 0;

	free(count->runs.values);
	count->runs = (struct hwt_runs){ 0 };
	if (!column->part_count)
		return 0;
	if (likeness_needed(count->event) < merge->likeness)
		return mark_differing(
			count, HWT_MISSING, result,
			"it does not count the same thing on these processors, so it has no sum");
	if (column->members < node->members)
		err = mark_differing(
			count, HWT_SUSPECT, result,
			"only some of the results count it, or count it in these rings");
	count->shares = shares_of(column);
	if (!err)
		err = find_outliers(merge, column, count->shares.median,
				    CHANCE((double)count->shares.median), &count->outliers, &text);
	if (err || !text || node->parent)
		return err;
	return hwt_add_finding(&result->findings, HWT_WARNING, "rank-outlier", NULL, "%s: %s",
			       count->event, text);
}

static int add_sums(const struct hwt_merge *merge, const struct hwt_merge_node *node,
		    struct hwt_figures *figures, struct hwt_result *result)
{
	int err = 0;

	for (size_t i = 0; !err && i < node->column_count; i++) {
		struct hwt_count *count =
			hwt_figures_copy_count(figures, node->sum.figures.counts[i]);

		err = count ? judge(merge, node, &node->columns[i], count, result) : -ENOMEM;
	}
	return err;
}

static struct hwt_merge_node *next_node(const struct hwt_merge_node *node)
{
	if (node->first_child)
		return node->first_child;
	while (node && !node->next_sibling)
		node = node->parent;
	return node ? node->next_sibling : NULL;
}

/* The node is that of the result's last region. */
static int judge_region_times(const struct hwt_merge *merge, struct hwt_merge_node *node,
			      struct hwt_result *result)
{
	char *path hwt_auto_free = NULL;

	if ((double)node->sum.time_ns <= CHANCE_NS)
		return 0;
	path = hwt_region_path(result, result->region_count - 1);
	return path ? judge_times(merge, &node->times, path, result) : -ENOMEM;
}

static int add_regions(const struct hwt_merge *merge, struct hwt_result *result)
{
	size_t findings_max = result->findings.count + RANKS_NAMED_MAX;
	int err = 0;

	for (struct hwt_merge_node *node = next_node(&merge->root); !err && node;
	     node = next_node(node)) {
		struct hwt_region *region = hwt_result_add_region(result, node->sum.name);

		if (!region)
			return -ENOMEM;
		region->depth = node->sum.depth;
		region->calls = node->sum.calls;
		region->time_ns = node->sum.time_ns;
		region->exclusive_ns = node->sum.exclusive_ns;
		err = add_sums(merge, node, &region->figures, result);
		if (!err && result->findings.count < findings_max)
			err = judge_region_times(merge, node, result);
	}
	return err;
}

static int by_rank(const void *left, const void *right)
{
	const struct hwt_member *const *a = left, *const *b = right;

	return ((*a)->rank > (*b)->rank) - ((*a)->rank < (*b)->rank);
}

static int name_gap(char **text, size_t gap, int first, int last)
{
	if (gap >= 4 * (size_t)RANKS_NAMED_MAX)
		return gap == 4 * (size_t)RANKS_NAMED_MAX ? hwt_append_string(text, ", ...") : 0;
	return hwt_append_string(text, first == last ? "%s%d" : "%s%d-%d", gap ? ", " : "", first,
				 last);
}

static int note_absent(struct hwt_merge *merge, struct hwt_result *result)
{
	size_t count = merge->member_count, gaps = 0, absent = 0;
	char *text hwt_auto_free = NULL;
	int err = 0;

	qsort(merge->members, count, sizeof(struct hwt_member *), by_rank);
	for (size_t i = 0; !err && i <= count; i++) {
		int first = i ? merge->members[i - 1]->rank + 1 : 0;
		int end = i < count ? merge->members[i]->rank : result->ranks;

		if (first >= end)
			continue;
		absent += (size_t)(end - first);
		err = name_gap(&text, gaps++, first, end - 1);
	}
	if (err || !absent)
		return err;
	return hwt_add_finding(
		&result->findings, HWT_WARNING, "rank-absent", NULL,
		"there is no result for rank%s %s, so the sums cover %zu of %zu ranks",
		absent > 1 ? "s" : "", text, count, count + absent);
}

static bool have_common_event(const struct hwt_merge_node *root)
{
	for (size_t i = 0; i < root->column_count; i++)
		if (root->columns[i].members == root->members)
			return true;
	return !root->column_count;
}

static int add_members(struct hwt_merge *merge, struct hwt_result *result)
{
	size_t most = MEMBER_COUNTS_MAX / (merge->root.column_count + 1);

	hwt_for_each(member, merge->members, merge->member_count) {
		if (!member->own || result->member_count == most ||
		    (merge->member_count > most && !member->stands_out))
			continue;
		if (hwt_append(result->members, result->member_count, member->own))
			return hwt_no_memory();
		member->own = NULL;
	}
	return 0;
}

static int fill(struct hwt_merge *merge, struct hwt_result *result)
{
	int err = hwt_result_copy_origin(result, merge->whole);

	result->merged = merge->member_count;
	result->elapsed_ns = merge->whole->elapsed_ns;
	if (!err)
		err = note_absent(merge, result);
	if (!err && merge->likeness != HWT_SAME_MODEL)
		err = hwt_add_finding(
			&result->findings, HWT_WARNING, "results-differ", NULL,
			"the results come from different processors; the first one is shown");
	if (!err)
		err = hwt_result_add_outcome(result, merge->whole);
	if (!err)
		err = judge_times(merge, &merge->root.times, NULL, result);
	if (!err)
		err = add_sums(merge, &merge->root, &result->figures, result);
	return err ?: add_regions(merge, result) ?: add_members(merge, result);
}

int hwt_merge_finish(struct hwt_merge *merge, struct hwt_result **result)
{
	struct hwt_result *made;
	int err;

	if (!merge->member_count)
		return hwt_fail(-EINVAL, "bad-input", NULL, "there are no results to merge");
	if (!have_common_event(&merge->root))
		return hwt_fail(
			-EINVAL, "results-differ", "see them apart with hwtally report --each",
			"the results do not merge: no event is counted alike in all of them");
	made = hwt_result_new();
	err = made ? fill(merge, made) : -ENOMEM;
	if (!err && merge->profile) {
		err = hwt_result_set_profile(made, merge->profile);
		merge->profile = NULL;
	}
	if (err)
		hwt_result_free(made);
	else
		*result = made;
	return err;
}
