// SPDX-License-Identifier: MIT
/*
 * From a store's nodes to trees. Any program may have written anything there, and may still be
 * writing, so each record is copied before it is checked.
 */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "region/collector.h"

#define LEFT_OUT UINT32_MAX
#define PID_MAX (1 << 22) /* the kernel's PID_MAX_LIMIT */

struct growth {
	struct hwt_forest *forest;
	const struct hwt_regions *regions;
	bool by_thread;
	uint32_t thread_count;
	uint32_t *branch_of; /* for each node */
	uint32_t *slots;     /* branches, by parent and name */
	size_t slot_count;
};

static uint32_t add_branch(struct growth *growth, uint32_t parent, uint32_t name)
{
	struct hwt_forest *forest = growth->forest;
	uint32_t index = (uint32_t)forest->count++;
	struct hwt_branch *above = &forest->branches[parent];

	forest->branches[index] = (struct hwt_branch){
		.name = name,
		.pid = above->pid,
		.tid = above->tid,
		.parent = parent,
		.depth = above->name ? above->depth + 1 : 0,
		.sums = &forest->sums[(index - forest->root_count) *
				      (1 + growth->regions->event_count)],
	};
	if (above->last_child)
		forest->branches[above->last_child].next = index;
	else
		above->first_child = index;
	above->last_child = index;
	return index;
}

static uint32_t find_branch(struct growth *growth, uint32_t parent, uint32_t name)
{
	size_t at = (((uint64_t)parent << 32 | name) * 0x9e3779b97f4a7c15) >> 32;

	for (;; at++) {
		uint32_t *slot = &growth->slots[at % growth->slot_count];
		const struct hwt_branch *branch = &growth->forest->branches[*slot];

		if (!*slot)
			return *slot = add_branch(growth, parent, name);
		if (branch->parent == parent && branch->name == name)
			return *slot;
	}
}

static void add_node(struct growth *growth, struct hwt_branch *branch, const struct hwt_node *node)
{
	uint32_t status = growth->regions->store->threads[node->thread].status;
	size_t columns = status == HWT_MISSING ? 1 : 1 + growth->regions->event_count;

	branch->open |= node->open != 0;
	if (!node->calls)
		return;
	growth->forest->damaged |=
		__builtin_add_overflow(branch->calls, node->calls, &branch->calls);
	branch->was_off |= node->lost_ns != 0;
	branch->has_counts |= status != HWT_MISSING;
	if (status != HWT_COUNTED)
		branch->worst_thread = node->thread;
	for (size_t i = 0; i < columns; i++) {
		struct hwt_sums *sums = &branch->sums[i];

		growth->forest->damaged |= __builtin_add_overflow(
			sums->inclusive, node->sums[i].inclusive, &sums->inclusive);
		growth->forest->damaged |= __builtin_add_overflow(
			sums->exclusive, node->sums[i].exclusive, &sums->exclusive);
	}
}

/* The branch that a node belongs below, or LEFT_OUT if it makes no sense. */
static uint32_t parent_of(const struct growth *growth, const struct hwt_node *node, uint32_t number)
{
	uint32_t root = growth->by_thread ? node->thread : 0, parent;

	if (node->name > HWT_NAMES_MAX || !node->thread || node->thread > growth->thread_count ||
	    node->parent >= number)
		return LEFT_OUT;
	parent = node->parent ? growth->branch_of[node->parent] : root;
	if (parent == LEFT_OUT || growth->forest->branches[parent].depth + 1 >= HWT_DEPTH_MAX)
		return LEFT_OUT;
	return parent;
}

static void take_node(struct growth *growth, uint32_t number)
{
	size_t event_count = growth->regions->event_count;
	union {
		struct hwt_node node;
		char bytes[sizeof(struct hwt_node) + HWT_COLUMNS_MAX * sizeof(struct hwt_sums) +
			   64];
	} copy;
	uint32_t parent;

	memcpy(&copy, hwt_store_node(growth->regions->store, event_count, number),
	       hwt_node_size(event_count));
	growth->branch_of[number] = LEFT_OUT;
	if (!copy.node.name)
		return;
	parent = parent_of(growth, &copy.node, number);
	if (parent == LEFT_OUT) {
		growth->forest->damaged = true;
		return;
	}
	growth->branch_of[number] = find_branch(growth, parent, copy.node.name);
	add_node(growth, &growth->forest->branches[growth->branch_of[number]], &copy.node);
}

/*
 * The cost that is subtracted for the calls inside a region can exceed what it spent itself. What
 * was taken too much is given back to it and to all around it, so none is less than its children.
 */
static void give_back(struct hwt_forest *forest, size_t column)
{
	for (size_t i = forest->root_count; i < forest->count; i++) {
		struct hwt_branch *branch = &forest->branches[i];
		int64_t excess = branch->sums[column].exclusive;

		if (excess >= 0)
			continue;
		branch->sums[column].exclusive = 0;
		for (; branch->name && branch->calls; branch = &forest->branches[branch->parent])
			forest->damaged |=
				__builtin_sub_overflow(branch->sums[column].inclusive, excess,
						       &branch->sums[column].inclusive);
	}
}

static void name_root(struct hwt_forest *forest, const struct hwt_store *store, uint32_t thread)
{
	int pid = hwt_load(store->threads[thread].pid), tid = hwt_load(store->threads[thread].tid);

	if (pid < 0 || pid > PID_MAX || tid < 0 || tid > PID_MAX) {
		forest->damaged = true;
		return;
	}
	forest->branches[thread].pid = pid;
	forest->branches[thread].tid = tid;
}

int hwt_forest_grow(struct hwt_forest *forest, const struct hwt_regions *regions, bool by_thread)
{
	struct hwt_store *store = regions->store;
	uint32_t nodes = hwt_load(store->node_count), threads = hwt_load(store->thread_count);
	struct growth growth = { forest, regions, by_thread, threads };
	int err = 0;

	*forest = (struct hwt_forest){ 0 };
	if (store->magic != HWT_STORE_MAGIC || nodes > HWT_NODES_MAX || threads > HWT_THREADS_MAX) {
		forest->damaged = true;
		return 0;
	}
	forest->count = forest->root_count = by_thread ? 1 + threads : 1;
	forest->branches = calloc(forest->root_count + nodes, sizeof(*forest->branches));
	forest->sums = calloc((1 + nodes) * (1 + regions->event_count), sizeof(*forest->sums));
	growth.branch_of = calloc(1 + nodes, sizeof(*growth.branch_of));
	growth.slot_count = 2 * (size_t)nodes + 1;
	growth.slots = calloc(growth.slot_count, sizeof(*growth.slots));
	if (!forest->branches || !forest->sums || !growth.branch_of || !growth.slots)
		err = hwt_no_memory();
	for (uint32_t root = 1; !err && root < forest->root_count; root++)
		name_root(forest, store, root);
	for (uint32_t number = 1; !err && number <= nodes; number++)
		take_node(&growth, number);
	for (size_t column = 0; !err && column <= regions->event_count; column++)
		give_back(forest, column);
	free(growth.slots);
	free(growth.branch_of);
	return err;
}

void hwt_forest_clear(struct hwt_forest *forest)
{
	free(forest->branches);
	free(forest->sums);
}
