// SPDX-License-Identifier: MIT
/* Gathers the results of a job's ranks, refusing those that cannot belong together. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "result/merge.h"
#include "result/profile/parts.h"
#include "result/sum.h"

#define SEE_APART "name the files of one job, or see them apart with hwtally report --each"

static int by_rank(const void *left, const void *right)
{
	const struct hwt_member *a = left, *b = right;

	return (a->rank > b->rank) - (a->rank < b->rank);
}

static int by_scope(const void *left, const void *right)
{
	const struct hwt_member *a = left, *b = right;

	return strcmp(a->scope, b->scope);
}

static int by_host(const void *left, const void *right)
{
	const struct hwt_member *a = left, *b = right;

	return strcmp(a->host, b->host);
}

static int by_parent_and_name(const void *left, const void *right)
{
	const struct hwt_merge_node *a = left, *b = right;

	if (a->parent != b->parent)
		return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
	return strcmp(a->sum.name, b->sum.name);
}

int hwt_merge_new(struct hwt_merge **merge)
{
	*merge = calloc(1, sizeof(**merge));
	return *merge ? 0 : hwt_no_memory();
}

static void clear_node(struct hwt_merge_node *node)
{
	for (size_t i = 0; i < node->column_count; i++)
		free(node->columns[i].parts);
	free(node->columns);
	free(node->times.parts);
	free(node->sum.name);
	hwt_figures_clear(&node->sum.figures);
}

static void free_node(void *node)
{
	clear_node(node);
	free(node);
}

static void keep(void *owned_elsewhere)
{
}

void hwt_merge_free(struct hwt_merge *merge)
{
	if (!merge)
		return;
	tdestroy(merge->by_rank, keep);
	tdestroy(merge->by_scope, keep);
	tdestroy(merge->by_host, keep);
	tdestroy(merge->nodes, free_node);
	clear_node(&merge->root);
	for (size_t i = 0; i < merge->member_count; i++) {
		free(merge->members[i]->source);
		free(merge->members[i]->host);
		free(merge->members[i]->scope);
		hwt_result_free(merge->members[i]->own);
		free(merge->members[i]);
	}
	free(merge->members);
	hwt_result_free(merge->whole);
	hwt_profile_free(merge->profile);
	free(merge);
}

/* What sets a result apart from the first one, or NULL. */
static const char *mismatch(const struct hwt_merge *merge, const struct hwt_result *result)
{
	if (hwt_same(result->backend, "estimate") != hwt_same(merge->whole->backend, "estimate"))
		return "one is an estimate and the other a count";
	if ((result->rank >= 0) != merge->ranked)
		return "only one of them is a job's rank";
	if (result->ranks != merge->whole->ranks)
		return "they come from jobs of different sizes";
	return NULL;
}

static int check_belongs(const struct hwt_merge *merge, const struct hwt_result *result,
			 const char *source)
{
	struct hwt_member key = { .rank = result->rank }, **twin;
	const char *why;

	if (result->merged)
		return hwt_fail(-EINVAL, "results-differ", "name the ranks' own files",
				"%s is merged already", source);
	if (!merge->member_count)
		return 0;
	why = mismatch(merge, result);
	if (why)
		return hwt_fail(-EINVAL, "results-differ", SEE_APART, "%s and %s do not merge: %s",
				merge->members[0]->source, source, why);
	twin = tfind(&key, &merge->by_rank, by_rank);
	if (twin)
		return hwt_fail(-EINVAL, "results-differ", SEE_APART, "%s and %s are both rank %d",
				(*twin)->source, source, result->rank);
	return 0;
}

static int keep_totals(struct hwt_member *member, const struct hwt_result *result)
{
	struct hwt_result *own = member->own = hwt_result_new();

	if (!own)
		return -ENOMEM;
	own->rank = member->rank;
	own->elapsed_ns = result->elapsed_ns;
	own->exit_status = result->exit_status;
	own->signal = result->signal;
	member->stands_out = result->exit_status > 0;
	if (hwt_set_string(&own->source, member->source) ||
	    hwt_set_string(&own->host, result->host))
		return -ENOMEM;
	return hwt_result_copy_origin(own, result) ?:
		       hwt_figures_sum_rows(&own->figures, &result->figures, &result->findings);
}

static struct hwt_member *add_member(struct hwt_merge *merge, const struct hwt_result *result,
				     const char *source)
{
	struct hwt_member *member = hwt_append_new(merge->members, merge->member_count);
	bool shared = merge->ranked && result->host && result->target &&
		      !hwt_same(result->target, "command") && result->figures.count_count;

	if (!member)
		return NULL;
	member->rank = merge->ranked ? result->rank : (int)merge->member_count - 1;
	if (hwt_set_string(&member->source, source) ||
	    hwt_set_string(&member->host, result->host) || keep_totals(member, result) ||
	    (shared && hwt_append_string(&member->scope, "%s of %s", result->target, result->host)))
		return NULL;
	return tsearch(member, &merge->by_rank, by_rank) ? member : NULL;
}

static bool can_add(const struct hwt_merge *merge, const struct hwt_count *a,
		    const struct hwt_count *b)
{
	if (!hwt_count_same_event(a, b, merge->likeness == HWT_SAME_MODEL))
		return false;
	/* A missing count has no rings or scale to compare. */
	return a->status == HWT_MISSING || b->status == HWT_MISSING ||
	       (a->rings == b->rings && a->scale == b->scale);
}

/* Returns the column's index. A second count of one event goes to that event's second column. */
static ssize_t add_to_sum(const struct hwt_merge *merge, struct hwt_merge_node *node,
			  const struct hwt_count *count)
{
	struct hwt_figures *sums = &node->sum.figures;

	for (size_t i = 0; i < node->column_count; i++) {
		struct hwt_count *sum = sums->counts[i];

		if (node->columns[i].visit == node->visits || !can_add(merge, sum, count))
			continue;
		node->columns[i].visit = node->visits;
		if (sum->status == HWT_MISSING) {
			sum->rings = count->rings;
			sum->scale = count->scale;
		}
		return hwt_count_add(sum, count) ? -ENOMEM : (ssize_t)i;
	}
	if (!hwt_figures_copy_count(sums, count) ||
	    hwt_append(node->columns, node->column_count,
		       (struct hwt_merge_column){ node->visits }))
		return hwt_no_memory();
	return (ssize_t)node->column_count - 1;
}

/* A member comes more than once to a region that it lists by thread. */
static int add_part(struct hwt_merge_column *column, struct hwt_member *member, uint64_t value)
{
	if (column->part_count && column->parts[column->part_count - 1].member == member) {
		column->parts[column->part_count - 1].value += value;
		return 0;
	}
	return hwt_append(column->parts, column->part_count, (struct hwt_part){ value, member });
}

/*
 * Returns 1 if an earlier rank has the count already. Ranks that chose their CPUs may or may not
 * have chosen the same sockets.
 */
static int discount_uncore(struct hwt_count *count, const struct hwt_member *member)
{
	if (!count->uncore || !member->follows || count->status == HWT_MISSING)
		return 0;
	if (member->scope)
		return hwt_count_set_status(count, HWT_SUSPECT, "counted-elsewhere");
	count->value = count->raw = count->enabled_ns = count->running_ns = 0;
	return 1;
}

static int add_counts(const struct hwt_merge *merge, struct hwt_merge_node *node,
		      struct hwt_member *member, const struct hwt_figures *figures)
{
	struct hwt_figures sums = { 0 };
	int err = hwt_figures_sum_places(&sums, figures);
	bool first_visit = node->last != member;

	node->visits++;
	node->last = member;
	node->members += first_visit && sums.count_count;
	for (size_t i = 0; !err && i < sums.count_count; i++) {
		struct hwt_count *count = sums.counts[i];
		int repeated = discount_uncore(count, member);
		ssize_t at = repeated < 0 ? repeated : add_to_sum(merge, node, count);

		if (at < 0) {
			err = (int)at;
			break;
		}
		node->columns[at].members += first_visit;
		if (count->status != HWT_MISSING && !repeated)
			err = add_part(&node->columns[at], member, count->value);
	}
	hwt_figures_clear(&sums);
	return err;
}

static struct hwt_merge_node *child_node(struct hwt_merge *merge, struct hwt_merge_node *parent,
					 const struct hwt_region *region)
{
	struct hwt_merge_node key = { .sum.name = region->name, .parent = parent }, *node;
	struct hwt_merge_node **found = tfind(&key, &merge->nodes, by_parent_and_name);

	if (found)
		return *found;
	node = calloc(1, sizeof(*node));
	if (!node)
		return NULL;
	node->parent = parent;
	node->sum.depth = region->depth;
	if (hwt_set_string(&node->sum.name, region->name) ||
	    !tsearch(node, &merge->nodes, by_parent_and_name)) {
		free_node(node);
		return NULL;
	}
	*(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = node;
	parent->last_child = node;
	return node;
}

static int add_regions(struct hwt_merge *merge, struct hwt_member *member,
		       const struct hwt_result *result)
{
	struct hwt_merge_node *node = &merge->root;
	int err = 0;

	for (size_t i = 0; !err && i < result->region_count; i++) {
		const struct hwt_region *region = result->regions[i];

		while (node->parent && node->sum.depth >= region->depth)
			node = node->parent;
		node = child_node(merge, node, region);
		if (!node)
			return hwt_no_memory();
		node->sum.calls += region->calls;
		node->sum.time_ns += region->time_ns;
		node->sum.exclusive_ns += region->exclusive_ns;
		err = add_part(&node->times, member, region->time_ns) ?:
			      add_counts(merge, node, member, &region->figures);
	}
	return err;
}

static bool has_uncore(const struct hwt_figures *figures)
{
	for (size_t i = 0; i < figures->count_count; i++)
		if (figures->counts[i]->uncore && figures->counts[i]->status != HWT_MISSING)
			return true;
	return false;
}

/* Each rank on a host sees the memory traffic and the energy of them all. */
static int claim_uncore(struct hwt_merge *merge, struct hwt_member *member,
			const struct hwt_result *result)
{
	struct hwt_member **first;

	if (!merge->ranked || !member->host || !has_uncore(&result->figures))
		return 0;
	first = tsearch(member, &merge->by_host, by_host);
	if (!first)
		return hwt_no_memory();
	member->follows = *first != member;
	if (!member->follows)
		return 0;
	return hwt_add_finding(
		&merge->whole->findings, HWT_NOTE, "counted-elsewhere", NULL,
		"uncore events count whole sockets: %s",
		member->scope ? "a socket that several ranks share is in the sums more than once" :
				"only one rank of each host is in their sums");
}

/* It follows add_counts(), which has given each of the profile's events a column. */
static int add_profile(struct hwt_merge *merge, const struct hwt_member *member,
		       const struct hwt_result *result)
{
	const struct hwt_figures *sums = &merge->root.sum.figures;
	size_t counts[HWT_PROFILE_EVENTS_MAX];
	char label[32];

	if (!result->profile)
		return 0;
	hwt_for_each_struct(event, result->profile->events, result->profile->event_count) {
		size_t at = 0, earlier = hwt_count_occurrence(&result->figures, event->count);

		while (at < sums->count_count &&
		       (!can_add(merge, sums->counts[at], result->figures.counts[event->count]) ||
			earlier--))
			at++;
		counts[event_at] = at;
	}
	snprintf(label, sizeof(label), "rank %d", member->rank);
	return (merge->profile ? 0 : hwt_profile_new(&merge->profile)) ?:
		       hwt_profile_add(merge->profile, result->profile, counts, label);
}

/* Two ranks that counted the same CPUs have counted the same work. */
static int add_totals(struct hwt_merge *merge, struct hwt_member *member,
		      const struct hwt_result *result)
{
	struct hwt_member **first =
		member->scope ? tsearch(member, &merge->by_scope, by_scope) : &member;

	if (!first)
		return hwt_no_memory();
	if (*first == member)
		return claim_uncore(merge, member, result)				      ?:
			       add_counts(merge, &merge->root, member, &member->own->figures) ?:
			       add_profile(merge, member, result);
	return hwt_add_finding(
		&merge->whole->findings, HWT_NOTE, "counted-elsewhere", NULL,
		"where ranks counted the same CPUs of a host, only one is in the sums");
}

static enum hwt_likeness likeness(const struct hwt_result *a, const struct hwt_result *b)
{
	if (!hwt_same(a->vendor, b->vendor))
		return HWT_UNLIKE;
	return a->family == b->family && a->model == b->model ? HWT_SAME_MODEL : HWT_SAME_VENDOR;
}

static int take_origin(struct hwt_merge *merge, const struct hwt_result *result)
{
	if (!merge->whole) {
		merge->whole = hwt_result_new();
		merge->ranked = result->rank >= 0;
		return merge->whole ? hwt_result_copy_origin(merge->whole, result) : -ENOMEM;
	}
	merge->likeness = HWT_MAX(merge->likeness, likeness(merge->whole, result));
	/* A rank that counted nothing does not know what the others counted, or how. */
	if (!merge->root.members && result->figures.count_count)
		return hwt_result_copy_origin(merge->whole, result);
	return 0;
}

int hwt_merge_add(struct hwt_merge *merge, const struct hwt_result *result, const char *source)
{
	int err = check_belongs(merge, result, source);
	struct hwt_member *member;

	if (!err)
		err = take_origin(merge, result);
	if (err)
		return err;
	member = add_member(merge, result, source);
	if (!member)
		return hwt_no_memory();
	merge->whole->elapsed_ns = HWT_MAX(merge->whole->elapsed_ns, result->elapsed_ns);
	err = add_part(&merge->root.times, member, result->elapsed_ns) ?:
		      add_totals(merge, member, result);
	if (!err)
		err = add_regions(merge, member, result);
	return err ? err : hwt_result_add_outcome(merge->whole, result);
}
