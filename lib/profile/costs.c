// SPDX-License-Identifier: MIT
/* Adding up costs. Locations are bounded by the size of the code, and the rest by limits. */
#include <string.h>

#include "profile/tables.h"

/* A recursive program has new stacks for as long as it runs, and a build has new threads. */
#define CALLS_MAX (1 << 19)
#define THREADS_MAX 4096
#define COSTS_MAX (1 << 21)

int hwt_costs_new(struct hwt_costs **costs)
{
	*costs = calloc(1, sizeof(**costs));
	return *costs ? 0 : hwt_no_memory();
}

void hwt_costs_free(struct hwt_costs *costs)
{
	if (!costs)
		return;
	hwt_index_clear(&costs->location_index);
	hwt_index_clear(&costs->call_index);
	hwt_index_clear(&costs->thread_index);
	hwt_index_clear(&costs->cost_index);
	free(costs->locations);
	free(costs->calls);
	free(costs->threads);
	free(costs->items);
	free(costs);
}

static bool is_thread(const void *items, uint32_t position, const void *key)
{
	const struct thread *a = (const struct thread *)items + position, *b = key;

	return a->pid == b->pid && a->tid == b->tid;
}

static uint64_t hash_thread(const struct thread *thread)
{
	return hwt_hash_mix(0, (uint64_t)(uint32_t)thread->pid << 32 | (uint32_t)thread->tid);
}

static int find_thread(struct hwt_costs *costs, const struct thread *thread, uint32_t *index)
{
	int added = hwt_index_find(&costs->thread_index, hash_thread(thread), is_thread,
				   costs->threads, costs->thread_count, thread, index);

	return added <= 0 ? added : hwt_append(costs->threads, costs->thread_count, *thread);
}

static int find_other_threads(struct hwt_costs *costs, uint32_t *index)
{
	static const struct thread others = { INT32_MAX, INT32_MAX, "other threads" };

	costs->too_many_threads = true;
	return find_thread(costs, &others, index);
}

int hwt_costs_thread(struct hwt_costs *costs, int pid, int tid, const char *name, uint32_t *thread)
{
	struct thread wanted = { pid, tid };
	int err;

	if (costs->thread_count >= THREADS_MAX &&
	    !hwt_index_has(&costs->thread_index, hash_thread(&wanted), is_thread, costs->threads,
			   costs->thread_count, &wanted))
		return find_other_threads(costs, thread);
	err = find_thread(costs, &wanted, thread);
	if (!err && name)
		snprintf(costs->threads[*thread].name, HWT_TASK_NAME_MAX, "%s", name);
	return err;
}

static bool is_location(const void *items, uint32_t position, const void *key)
{
	const struct hwt_location *a = (const struct hwt_location *)items + position, *b = key;

	return a->module == b->module && a->offset == b->offset;
}

static int find_location(struct hwt_costs *costs, struct hwt_location location, uint32_t *index)
{
	uint64_t hash = hwt_hash_mix(hwt_hash_mix(0, (uintptr_t)location.module), location.offset);
	int added = hwt_index_find(&costs->location_index, hash, is_location, costs->locations,
				   costs->location_count, &location, index);

	return added <= 0 ? added : hwt_append(costs->locations, costs->location_count, location);
}

static bool is_call(const void *items, uint32_t position, const void *key)
{
	const struct call_site *a = (const struct call_site *)items + position, *b = key;

	return a->caller == b->caller && a->location == b->location;
}

static uint64_t hash_call(const struct call_site *call)
{
	return hwt_hash_mix(0, (uint64_t)call->caller << 32 | call->location);
}

static int find_call(struct hwt_costs *costs, const struct call_site *call, uint32_t *index)
{
	int added = hwt_index_find(&costs->call_index, hash_call(call), is_call, costs->calls,
				   costs->call_count, call, index);

	return added <= 0 ? added : hwt_append(costs->calls, costs->call_count, *call);
}

int hwt_costs_cut_stack(struct hwt_costs *costs, uint32_t *stack)
{
	struct call_site call = { HWT_NO_STACK };

	return find_location(costs, (struct hwt_location){ 0 }, &call.location) ?:
		       find_call(costs, &call, stack);
}

/* Past the limit a new stack loses its callers, and its cost still goes to the right place. */
int hwt_costs_push(struct hwt_costs *costs, uint32_t *stack, struct hwt_location location)
{
	struct call_site call = { *stack };
	int err = find_location(costs, location, &call.location);

	if (!err && costs->call_count >= CALLS_MAX && call.caller != HWT_NO_STACK &&
	    !hwt_index_has(&costs->call_index, hash_call(&call), is_call, costs->calls,
			   costs->call_count, &call)) {
		costs->too_many_stacks = true;
		err = hwt_costs_cut_stack(costs, &call.caller);
	}
	return err ?: find_call(costs, &call, stack);
}

int hwt_costs_push_whole(struct hwt_costs *costs, uint32_t *stack, struct hwt_location location)
{
	struct call_site call = { *stack };

	return find_location(costs, location, &call.location) ?: find_call(costs, &call, stack);
}

static bool is_cost(const void *items, uint32_t position, const void *key)
{
	const struct hwt_cost *a = (const struct hwt_cost *)items + position, *b = key;

	return a->stack == b->stack && a->thread == b->thread && a->event == b->event;
}

static uint64_t hash_cost(const struct hwt_cost *cost)
{
	return hwt_hash_mix(hwt_hash_mix(0, (uint64_t)cost->stack << 32 | cost->thread),
			    cost->event);
}

int hwt_costs_add(struct hwt_costs *costs, const struct hwt_cost *cost)
{
	struct hwt_cost own = *cost;
	uint32_t index;
	int added;

	if (!own.value && !own.samples)
		return 0;
	if (costs->count >= COSTS_MAX && costs->thread_count > 1 &&
	    !hwt_index_has(&costs->cost_index, hash_cost(&own), is_cost, costs->items, costs->count,
			   &own) &&
	    find_other_threads(costs, &own.thread))
		return -ENOMEM;
	added = hwt_index_find(&costs->cost_index, hash_cost(&own), is_cost, costs->items,
			       costs->count, &own, &index);
	if (added)
		return added < 0 ? added : hwt_append(costs->items, costs->count, own);
	costs->items[index].value += own.value;
	costs->items[index].samples += own.samples;
	return 0;
}
