// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Threads. The core runs one at a time, and each time that one leaves generated code, what it has
 * counted there moves to its record in the image.
 */
#include "sim.h"

#define SHADOW 1 /* the first shadow of the guest state */
#define FIRST_SLOTS 8

UWord recent_costs[HWT_SIM_COSTS];
bool paused;

static struct thread {
	uint32_t record;
	uint32_t pauses;
	bool started;
} * threads;

static unsigned int alive;

/*
 * The core clears 7 kB for each thread that it allows, at its start and in each fork. So it
 * allocates for the limit, but believes in few slots, and we prepare more as they are needed.
 */
static unsigned int slots;
static void *empty_slot;
static size_t slot_size;

ThreadId WRAP(VG_(scheduler_init_phase1))(void)
{
	unsigned int limit = VG_N_THREADS;
	ThreadId first;

	VG_N_THREADS = slots = VG_MIN(limit, FIRST_SLOTS);
	first = REAL(VG_(scheduler_init_phase1))();
	if (slots < limit) {
		slot_size = (char *)VG_(get_ThreadState)(2) - (char *)VG_(get_ThreadState)(1);
		empty_slot = VG_(malloc)("slot", slot_size);
		VG_(memcpy)(empty_slot, VG_(get_ThreadState)(slots - 1), slot_size);
	}
	VG_N_THREADS = limit;
	return first;
}

/* By the first system call, the core has allocated all its tables of threads. */
void threads_note_syscall(void)
{
	VG_N_THREADS = slots;
}

static bool has_free_slot(void)
{
	for (ThreadId tid = 1; tid < slots; tid++)
		if (!VG_(is_valid_tid)(tid))
			return true;
	return false;
}

ThreadId WRAP(VG_(alloc_ThreadState))(void)
{
	if (slots <= options.max_threads && !has_free_slot()) {
		ThreadId *slot = (void *)((char *)VG_(get_ThreadState)(slots - 1) + slot_size);

		VG_(memcpy)(slot, empty_slot, slot_size);
		*slot = slots;
		VG_N_THREADS = ++slots;
	}
	if (!has_free_slot())
		image_flag(HWT_SIM_TOO_MANY_THREADS);
	return REAL(VG_(alloc_ThreadState))();
}

static void enter_code(ThreadId tid, ULong blocks)
{
	paused = threads[tid].pauses;
	if (!options.profile && !requests_ignore(VG_(get_IP)(tid)))
		cache_fetch(VG_(get_IP)(tid)); /* in place of a jump */
	if (options.profile)
		profile_switch_thread(threads[tid].record);
	if (options.profile == BY_STACK)
		stacks_switch(tid);
}

static void leave_code(ThreadId tid, ULong blocks)
{
	static const uint32_t zeros[STRETCH_COSTS];
	uint64_t *costs = image_thread(threads[tid].record)->costs;
	uint32_t counts[STRETCH_COSTS];

	VG_(get_shadow_regs_area)(tid, (UChar *)counts, SHADOW, 0, sizeof(counts));
	VG_(set_shadow_regs_area)(tid, SHADOW, 0, sizeof(zeros), (const UChar *)zeros);
	for (int i = 0; i < HWT_SIM_COSTS; i++) {
		if (!paused && wanted(1U << i))
			costs[i] += recent_costs[i] + (i < STRETCH_COSTS ? counts[i] : 0);
		recent_costs[i] = 0;
	}
}

/* A signal's frame saves the shadow, and its return would bring those counts back. */
static void enter_signal(ThreadId tid, Int signal, Bool other_stack)
{
	leave_code(tid, 0);
	if (options.profile == BY_STACK)
		stacks_enter_signal(tid, other_stack);
}

/* Only a thread itself may call this. */
void threads_note_name(ThreadId tid)
{
	core_syscall(__NR_prctl, VKI_PR_GET_NAME, (UWord)image_thread(threads[tid].record)->name,
		     0);
}

static void add_record(ThreadId tid)
{
	threads[tid].record = image_add_thread();
	threads[tid].started = true;
	image_thread(threads[tid].record)->tid = VG_(gettid)();
	threads_note_name(tid);
}

static void create_thread(ThreadId parent, ThreadId tid)
{
	threads[tid] = (struct thread){ 0 };
	alive++;
	image->most_threads = VG_MAX(image->most_threads, alive);
	if (options.profile == BY_STACK)
		stacks_clear(tid);
}

static void start_thread(ThreadId tid)
{
	static const uint32_t zeros[STRETCH_COSTS];

	VG_(set_shadow_regs_area)(tid, SHADOW, 0, sizeof(zeros), (const UChar *)zeros);
	add_record(tid);
}

static void end_thread(ThreadId tid)
{
	alive--;
	if (threads[tid].started)
		threads_note_name(tid);
}

static void fork_parent(ThreadId tid)
{
	image->forks++;
}

static void fork_child(ThreadId tid)
{
	image_fork();
	profile_fork();
	image->most_threads = alive = 1;
	add_record(tid);
}

void threads_pause(ThreadId tid, int change)
{
	if (change > 0 || threads[tid].pauses)
		threads[tid].pauses += change;
}

const uint64_t *threads_costs(ThreadId tid)
{
	return image_thread(threads[tid].record)->costs;
}

/*
 * A thread that spins waits for another, which cannot run meanwhile. Returns a mask for what is
 * left of its time slice.
 */
UWord threads_spin(void)
{
	if (alive == 1)
		return ~(UWord)0;
	image->spins++;
	return 0;
}

void threads_init(void)
{
	threads = VG_(malloc)("threads", (options.max_threads + 1) * sizeof(*threads));
	VG_(track_pre_thread_ll_create)(create_thread);
	VG_(track_pre_thread_first_insn)(start_thread);
	VG_(track_pre_thread_ll_exit)(end_thread);
	VG_(track_start_client_code)(enter_code);
	VG_(track_stop_client_code)(leave_code);
	VG_(track_pre_deliver_signal)(enter_signal);
	VG_(atfork)(NULL, fork_parent, fork_child);
}
