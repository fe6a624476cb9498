// SPDX-License-Identifier: MIT
/*
 * From a store's nodes to trees. Any program may have written anything there, and may still be
 * writing, so each record is copied before it is checked.
 */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "os/openmp.h"
#include "region/collector.h"

#define LEFT_OUT UINT32_MAX
#define PID_MAX (1 << 22) /* the kernel's PID_MAX_LIMIT */

struct builder {
	struct hwt_summary *summary;
	const struct hwt_regions *regions;
	bool by_thread;
	uint32_t thread_count;
	uint32_t *branch_of; /* for each node */
	uint32_t *slots;     /* branches, by parent and name */
	size_t slot_count;
	struct hwt_teams teams;
};

static uint32_t add_branch(struct builder *builder, uint32_t parent, uint32_t name)
{
	struct hwt_summary *summary = builder->summary;
	uint32_t index = (uint32_t)summary->count++;
	struct hwt_branch *above = &summary->branches[parent];

	summary->branches[index] = (struct hwt_branch){
		.name = name,
		.pid = above->pid,
		.tid = above->tid,
		.parent = parent,
		.depth = above->name ? above->depth + 1 : 0,
		.sums = &summary->sums[(index - summary->root_count) *
				       (1 + builder->regions->event_count)],
	};
	if (above->last_child)
		summary->branches[above->last_child].next = index;
	else
		above->first_child = index;
	above->last_child = index;
	return index;
}

static uint32_t find_branch(struct builder *builder, uint32_t parent, uint32_t name)
{
	size_t at = (((uint64_t)parent << 32 | name) * 0x9e3779b97f4a7c15) >> 32;

	for (;; at++) {
		uint32_t *slot = &builder->slots[at % builder->slot_count];
		const struct hwt_branch *branch = &builder->summary->branches[*slot];

		if (!*slot)
			return *slot = add_branch(builder, parent, name);
		if (branch->parent == parent && branch->name == name)
			return *slot;
	}
}

/* For a branch around the node's own, only the inclusive sums grow. */
static void add_sums(struct builder *builder, struct hwt_branch *branch,
		     const struct hwt_node *node, bool is_own)
{
	uint32_t status = builder->regions->store->threads[node->thread].status;
	size_t columns = status == HWT_MISSING ? 1 : 1 + builder->regions->event_count;

	branch->was_off |= node->lost_ns != 0;
	branch->has_counts |= status != HWT_MISSING;
	if (status != builder->regions->status)
		branch->worst_thread = node->thread;
	for (size_t i = 0; i < columns; i++) {
		struct hwt_sums *sums = &branch->sums[i];

		builder->summary->damaged |= __builtin_add_overflow(
			sums->inclusive, node->sums[i].inclusive, &sums->inclusive);
		builder->summary->damaged |= __builtin_add_overflow(
			sums->exclusive, is_own ? node->sums[i].exclusive : 0, &sums->exclusive);
	}
}

static void add_node(struct builder *builder, struct hwt_branch *branch,
		     const struct hwt_node *node)
{
	struct hwt_branch *branches = builder->summary->branches;

	branch->open |= node->open != 0;
	if (!node->calls)
		return;
	builder->summary->damaged |=
		__builtin_add_overflow(branch->calls, node->calls, &branch->calls);
	branch->others_ran |= node->others_ran && !builder->by_thread;
	add_sums(builder, branch, node, true);
	/* A worker's region that has joined its team's is no part of any sum around it yet. */
	for (branch = &branches[branch->parent]; !node->parent && branch->name;
	     branch = &branches[branch->parent]) {
		branch->has_team = true;
		add_sums(builder, branch, node, false);
	}
}

/*
 * The branch in which the first thread of a worker's team has the same region, or 0. A worker has
 * one node for all sections, so that is given up as *split if the first thread has several.
 */
static uint32_t branch_of_team(const struct builder *builder, const struct hwt_node *node,
			       uint32_t number, bool *split)
{
	const struct hwt_entry_node *entries;
	int pid = builder->regions->store->threads[node->thread].pid;
	size_t count = hwt_teams_entries(&builder->teams, pid, node->name, &entries);
	uint32_t found = 0;

	hwt_for_each_struct(entry, entries, count) {
		uint32_t branch =
			entry->parent < number ? builder->branch_of[entry->parent] : LEFT_OUT;

		*split |= branch == LEFT_OUT || (entry != entries && branch != found);
		found = branch;
	}
	return *split ? 0 : found;
}

/* The branch that a node belongs below, or LEFT_OUT if it makes no sense. */
static uint32_t parent_of(const struct builder *builder, const struct hwt_node *node,
			  uint32_t number, bool *split)
{
	uint32_t root = builder->by_thread ? node->thread : 0, parent;

	if (node->name > HWT_NAMES_MAX || !node->thread || node->thread > builder->thread_count ||
	    node->parent >= number)
		return LEFT_OUT;
	if (!node->parent && node->role == HWT_WORKER && !builder->by_thread)
		root = branch_of_team(builder, node, number, split);
	parent = node->parent ? builder->branch_of[node->parent] : root;
	if (parent == LEFT_OUT || builder->summary->branches[parent].depth + 1 >= HWT_DEPTH_MAX)
		return LEFT_OUT;
	return parent;
}

static void take_node(struct builder *builder, uint32_t number)
{
	size_t event_count = builder->regions->event_count;
	union {
		struct hwt_node node;
		char bytes[sizeof(struct hwt_node) + HWT_COLUMNS_MAX * sizeof(struct hwt_sums) +
			   64];
	} copy;
	bool split = false;
	uint32_t parent;

	memcpy(&copy, hwt_store_node(builder->regions->store, event_count, number),
	       hwt_node_size(event_count));
	builder->branch_of[number] = LEFT_OUT;
	if (!copy.node.name)
		return;
	parent = parent_of(builder, &copy.node, number, &split);
	if (parent == LEFT_OUT) {
		builder->summary->damaged = true;
		return;
	}
	builder->branch_of[number] = find_branch(builder, parent, copy.node.name);
	builder->summary->branches[builder->branch_of[number]].split |= split;
	add_node(builder, &builder->summary->branches[builder->branch_of[number]], &copy.node);
}

/*
 * The cost that is subtracted for the calls inside a region can exceed what it spent itself. What
 * was taken too much is given back to it and to all around it, so none is less than its children.
 */
static void give_back(struct hwt_summary *summary, size_t column)
{
	for (size_t i = summary->root_count; i < summary->count; i++) {
		struct hwt_branch *branch = &summary->branches[i];
		int64_t excess = branch->sums[column].exclusive;

		if (excess >= 0)
			continue;
		branch->sums[column].exclusive = 0;
		for (; branch->name && branch->calls; branch = &summary->branches[branch->parent])
			summary->damaged |=
				__builtin_sub_overflow(branch->sums[column].inclusive, excess,
						       &branch->sums[column].inclusive);
	}
}

static void name_root(struct hwt_summary *summary, const struct hwt_store *store, uint32_t thread)
{
	int pid = hwt_load(store->threads[thread].pid), tid = hwt_load(store->threads[thread].tid);

	if (pid < 0 || pid > PID_MAX || tid < 0 || tid > PID_MAX) {
		summary->damaged = true;
		return;
	}
	summary->branches[thread].pid = pid;
	summary->branches[thread].tid = tid;
}

int hwt_summary_build(struct hwt_summary *summary, const struct hwt_regions *regions,
		      bool by_thread)
{
	struct hwt_store *store = regions->store;
	uint32_t nodes = hwt_load(store->node_count), threads = hwt_load(store->thread_count);
	struct builder builder = { summary, regions, by_thread, threads };
	int err = 0;

	*summary = (struct hwt_summary){ 0 };
	if (store->magic != HWT_STORE_MAGIC || nodes > HWT_NODES_MAX || threads > HWT_THREADS_MAX) {
		summary->damaged = true;
		return 0;
	}
	summary->count = summary->root_count = by_thread ? 1 + threads : 1;
	summary->branches = calloc(summary->root_count + nodes, sizeof(*summary->branches));
	summary->sums = calloc((1 + nodes) * (1 + regions->event_count), sizeof(*summary->sums));
	builder.branch_of = calloc(1 + nodes, sizeof(*builder.branch_of));
	builder.slot_count = 2 * (size_t)nodes + 1;
	builder.slots = calloc(builder.slot_count, sizeof(*builder.slots));
	if (!summary->branches || !summary->sums || !builder.branch_of || !builder.slots)
		err = hwt_no_memory();
	if (!err)
		err = hwt_teams_find(&builder.teams, regions, nodes);
	for (uint32_t root = 1; !err && root < summary->root_count; root++)
		name_root(summary, store, root);
	for (uint32_t number = 1; !err && number <= nodes; number++)
		take_node(&builder, number);
	for (size_t column = 0; !err && column <= regions->event_count; column++)
		give_back(summary, column);
	free(builder.teams.entries);
	free(builder.slots);
	free(builder.branch_of);
	return err;
}

void hwt_summary_clear(struct hwt_summary *summary)
{
	free(summary->branches);
	free(summary->sums);
}
