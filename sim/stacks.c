// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each thread's calls that have not returned. A call is over once the stack pointer is back where
 * it was before the call, whether by a return, a longjmp or an exception.
 */
#include "sim.h"

struct call {
	Addr sp;     /* before it */
	Addr target; /* 0 for a signal */
	uint32_t frame;
};

struct stack {
	struct call *calls;
	size_t depth, room;
	/* While a handler runs on the alternate stack, the calls up to `floor` are on another. */
	size_t floor;
	Addr alternate, alternate_size;
};

static struct stack *stacks, *running;

static uint32_t innermost(const struct stack *stack)
{
	return stack->depth ? stack->calls[stack->depth - 1].frame : 0;
}

static void push(struct stack *stack, struct call call)
{
	if (stack->depth == stack->room) {
		stack->room = 2 * stack->room + 16;
		stack->calls = VG_(realloc)("calls", stack->calls, stack->room * sizeof(call));
	}
	stack->calls[stack->depth++] = call;
}

static void unwind(struct stack *stack, Addr sp)
{
	if (stack->floor && sp - stack->alternate > stack->alternate_size) {
		stack->depth = stack->floor - 1;
		stack->floor = 0;
	}
	while (stack->depth > stack->floor && stack->calls[stack->depth - 1].sp <= sp)
		stack->depth--;
}

/* A function that calls itself is shown twice at most, or each path through it would be a frame. */
static bool is_recursion(const struct stack *stack, Addr target)
{
	return stack->depth >= 2 && stack->calls[stack->depth - 1].target == target &&
	       stack->calls[stack->depth - 2].target == target;
}

void stacks_call(const struct place *place, Addr target, Addr sp)
{
	uint32_t frame;

	unwind(running, sp);
	frame = innermost(running);
	if (!is_recursion(running, target))
		frame = profile_frame(frame, place);
	push(running, (struct call){ sp, target, frame });
	profile_switch_frame(frame);
}

void stacks_unwind(Addr sp)
{
	unwind(running, sp);
	profile_switch_frame(innermost(running));
}

void stacks_enter_signal(ThreadId tid, bool other_stack)
{
	struct stack *stack = &stacks[tid];
	uint32_t frame = profile_frame(innermost(stack), profile_place(VG_(get_IP)(tid)));

	push(stack, (struct call){ VG_(get_SP)(tid), 0, frame });
	if (other_stack && !stack->floor) {
		stack->floor = stack->depth;
		stack->alternate = VG_(thread_get_altstack_min)(tid);
		stack->alternate_size = VG_(thread_get_altstack_size)(tid);
	}
}

static void leave_signal(ThreadId tid, Int signal)
{
	struct stack *stack = &stacks[tid];
	size_t depth = stack->depth;

	while (depth && stack->calls[depth - 1].target)
		depth--;
	if (depth)
		stack->depth = depth - 1;
	if (stack->floor > stack->depth)
		stack->floor = 0;
}

void stacks_switch(ThreadId tid)
{
	running = &stacks[tid];
	profile_switch_frame(innermost(running));
}

void stacks_clear(ThreadId tid)
{
	stacks[tid].depth = stacks[tid].floor = 0;
}

void stacks_init(void)
{
	if (options.profile != BY_STACK)
		return;
	stacks = VG_(calloc)("stacks", options.max_threads + 1, sizeof(*stacks));
	VG_(track_post_deliver_signal)(leave_signal);
}
