// SPDX-License-Identifier: MIT
/* From one sample to a cost. Its copy of the stack is unwound at once, and only frames are kept. */
#include "profile/parts.h"

/* DWARF's number for each register of a sample, in the order in which they come. */
#if defined(__aarch64__)
static const unsigned char register_numbers[] = { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
						  11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
						  22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 };
#else
static const unsigned char register_numbers[] = { 0, 3, 2,  1,	4,  5,	6,  7, 16,
						  8, 9, 10, 11, 12, 13, 14, 15 };
#endif

struct sample {
	struct perf_event_header header;
	uint64_t id;
	uint64_t address;
	int32_t pid, tid;
	uint64_t time_ns;
	uint64_t rest[];
};

/* A sample's frames, from the innermost on. */
struct frames {
	struct hwt_location items[2 * FRAMES_MAX];
	size_t count;
	bool cut;
};

uint64_t hwt_sample_time(const struct perf_event_header *record)
{
	return ((const struct sample *)(const void *)record)->time_ns;
}

static int by_id(const void *id, const void *counter)
{
	uint64_t a = *(const uint64_t *)id, b = ((const struct hwt_sampled_counter *)counter)->id;

	return (a > b) - (a < b);
}

static unsigned int mode_of(const struct sample *sample)
{
	return sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

static int locate_sample(struct hwt_sampler *sampler, struct hwt_sampled_task *task,
			 const struct sample *sample, struct hwt_location *location)
{
	int err = 0;

	*location = (struct hwt_location){ 0 };
	if (mode_of(sample) == PERF_RECORD_MISC_KERNEL)
		*location = hwt_locate(sampler->kernel, 0, 0, sample->address);
	else if (mode_of(sample) == PERF_RECORD_MISC_USER)
		err = hwt_tasks_locate(&sampler->tasks, task, sample->address, location);
	location->module = location->module ?: sampler->unknown;
	return err;
}

/* The list has marks among its addresses, and begins with that of the sample itself. */
static void add_kernel_callers(const struct hwt_sampler *sampler, const uint64_t *list,
			       uint64_t count, struct frames *frames)
{
	size_t seen = 0;

	for (uint64_t i = 0; i < count && frames->count < FRAMES_MAX; i++)
		if (list[i] < PERF_CONTEXT_MAX && seen++)
			frames->items[frames->count++] =
				hwt_locate(sampler->kernel, 0, 0, list[i] - 1);
}

/* `at` points to the registers, which the size of the stack's room and that room follow. */
static void read_state(struct hwt_unwinding *state, const uint64_t *at)
{
	uint64_t room;

	*state = (struct hwt_unwinding){ 0 };
	for (size_t i = 0; i < HWT_ARRAY_SIZE(register_numbers); i++)
		state->registers[register_numbers[i]] = *at++;
	room = *at++;
	state->stack = (const unsigned char *)at;
	state->stack_size = room ? HWT_MIN(at[room / sizeof(*at)], room) : 0;
	state->stack_start = state->registers[HWT_STACK_POINTER];
	state->address = state->registers[HWT_PROGRAM_COUNTER];
}

/* A sample in user mode already has its first frame. */
static int add_user_frames(struct hwt_sampler *sampler, struct hwt_sampled_task *task,
			   struct hwt_unwinding *state, bool has_first, struct frames *frames)
{
	enum hwt_step step = HWT_STEP_CALLER;

	for (size_t depth = 0; step == HWT_STEP_CALLER && depth < FRAMES_MAX; depth++) {
		struct hwt_location location;

		if (hwt_tasks_locate(&sampler->tasks, task, state->address, &location))
			return -ENOMEM;
		if (!location.module)
			break;
		if (depth || !has_first)
			frames->items[frames->count++] = location;
		step = hwt_unwind_step(state, location);
	}
	frames->cut = step != HWT_STEP_OUTERMOST;
	return 0;
}

/* A thread of the kernel has no user's registers, and those of a 32-bit program are of no use. */
static int add_callers(struct hwt_sampler *sampler, struct hwt_sampled_task *task,
		       const struct sample *sample, const uint64_t *at, struct frames *frames)
{
	bool in_kernel = mode_of(sample) == PERF_RECORD_MISC_KERNEL;
	struct hwt_unwinding state;
	uint64_t count = *at++, abi;

	if (in_kernel)
		add_kernel_callers(sampler, at, count, frames);
	else if (mode_of(sample) != PERF_RECORD_MISC_USER)
		return 0;
	at += count;
	abi = *at++;
	frames->cut = abi == PERF_SAMPLE_REGS_ABI_32;
	if (abi != PERF_SAMPLE_REGS_ABI_64)
		return 0;
	read_state(&state, at);
	return add_user_frames(sampler, task, &state, !in_kernel, frames);
}

static int add_cost(struct hwt_sampler *sampler, struct hwt_sampled_task *task,
		    const struct frames *frames, struct hwt_cost *cost)
{
	int err = frames->cut ? hwt_costs_cut_stack(sampler->costs, &cost->stack) : 0;

	for (size_t i = frames->count; !err && i-- > 0;)
		err = hwt_costs_push(sampler->costs, &cost->stack, frames->items[i]);
	if (!err && task->thread == HWT_NO_THREAD)
		err = hwt_costs_thread(sampler->costs, task->pid, task->tid,
				       *task->name ? task->name : NULL, &task->thread);
	cost->thread = task->thread;
	return err ?: hwt_costs_add(sampler->costs, cost);
}

int hwt_take_in_sample(struct hwt_sampler *sampler, const struct perf_event_header *record)
{
	const struct sample *sample = (const void *)record;
	const struct hwt_sampled_counter *counter = bsearch(
		&sample->id, sampler->counters, sampler->counter_count, sizeof(*counter), by_id);
	struct hwt_sampled_task *task = hwt_tasks_find(&sampler->tasks, sample->pid, sample->tid);
	struct hwt_cost cost = { HWT_NO_STACK, .samples = 1 };
	const uint64_t *at = sample->rest;
	struct frames frames;
	int err;

	while (counter && cost.event < sampler->event_count &&
	       sampler->events[cost.event].index != counter->event)
		cost.event++;
	if (!task || !counter || cost.event == sampler->event_count)
		return task ? 0 : -ENOMEM;
	sampler->events[cost.event].samples++;
	sampler->events[cost.event].exact += !!(record->misc & PERF_RECORD_MISC_EXACT_IP);
	cost.value = counter->period ?: *at++;
	frames.count = 1;
	frames.cut = false;
	err = locate_sample(sampler, task, sample, frames.items);
	if (!err && sampler->sampling.stack_bytes)
		err = add_callers(sampler, task, sample, at, &frames);
	return err ?: add_cost(sampler, task, &frames, &cost);
}
