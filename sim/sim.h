/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the simulator's files share. README.md tells how they work together. */
#ifndef SIM_SIM_H
#define SIM_SIM_H

#include <hwtally/sim.h>

#include "core.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL /* a multiplier that mixes bits upwards */

/* options.c */

enum cache_name {
	L1I,
	L1D,
	L2,
	LLC,
	ITLB,
	DTLB,
	CACHES
};
enum profile_kind {
	NO_PROFILE,
	BY_ADDRESS,
	BY_STACK
};

struct geometry {
	UWord sets, ways, line; /* no ways if the cache is absent */
};

extern struct options {
	const char *folder;
	unsigned int costs;
	struct geometry caches[CACHES];
	const char *description; /* of the caches */
	enum profile_kind profile;
	unsigned int max_threads;
	const char *exec_name; /* argv[0], if a simulated process has made an exec */
	char **words;	       /* the options that hold for the next image too */
	int word_count;
} options;

/* Returns the command. */
char **options_parse(char **argv);

static inline bool wanted(unsigned int costs)
{
	return options.costs & costs;
}

/* launch.c */

void launch_hand_over_log(void);
void launch_finish(void);
size_t count_words(char *const *words);

/* exec.c */

#define OWN_FILE "/proc/self/exe" /* to the kernel, that is the simulator */

enum elf_machine {
	NOT_ELF,
	EM_386 = 3,
	EM_X86_64 = 62,
	EM_AARCH64 = 183
};

/* What the kernel would load for a command: for a script, that is its interpreter. */
struct program {
	const char *path;
	char **argv;
	enum elf_machine machine;
};

/* The arguments of a thread's last exec. */
struct exec {
	char **argv, **envp;
	int fd; /* the program, if it was given as a descriptor; or -1 */
};

struct program program_find(const char *path, const char *name, char **arguments);
void exec_note(ThreadId tid, struct exec exec);
const struct exec *exec_current(void);
const char *exec_path(const char *path);
void exec_pass_limits(void);

/* proc.c */

void proc_note_open(const char *path, int fd);

/* image.c */

extern struct hwt_sim_image *image;

bool image_start(enum hwt_sim_origin origin, const char *program);
void image_fork(void);
void image_flag(enum hwt_sim_flag flag);
void image_note_refusal(UInt syscall);
uint32_t image_add_thread(void);
struct hwt_sim_thread *image_thread(uint32_t index);	 /* until the next thread is added */
bool write_whole(int fd, const void *data, size_t size); /* at the end of the file */
bool image_append(const char *suffix, const void *data, size_t size);

/* threads.c */

/* The running thread's costs since it last left generated code, other than those of stretches. */
extern UWord recent_costs[HWT_SIM_COSTS];
extern bool paused;

void threads_init(void);
void threads_note_syscall(void);
void threads_note_name(ThreadId tid);
void threads_pause(ThreadId tid, int change);
const uint64_t *threads_costs(ThreadId tid);
UWord threads_spin(void);

/* requests.c */

Bool requests_handle(ThreadId tid, UWord *words, UWord *answer);
bool requests_ignore(Addr address);
void requests_unmap(Addr start, SizeT size);

/* features.c */

void features_note_cpuid(UWord leaf, UWord subleaf, UWord eax, UWord ebx, UWord ecx, UWord edx);
void features_compare(const UWord *real_auxv, const UWord *simulated_auxv);

/* decode.c */

enum instruction_kind {
	PLAIN,
	REPEATED,  /* a string instruction with a rep prefix */
	REGISTERS, /* Valgrind uses memory for it, and the CPU does not */
	SPIN,	   /* the hint that a thread is waiting in a loop */
	CPUID,
	UNDEFINED,    /* meant to raise SIGILL */
	REQUEST,      /* the marker of a request to Valgrind */
	CALL_AND_POP, /* how 32-bit code finds its address; Valgrind takes the two as one */
	CONDITIONAL,  /* this and those below are branches */
	JUMP,
	CALL,
	INDIRECT_JUMP,
	INDIRECT_CALL,
	RETURN,
};

enum instruction_kind decode(const uint8_t *code, unsigned int length);

/* instrument.c */

/* Generated code keeps its counts in the shadow of the guest state, two to a 64-bit word. */
#define STRETCH_COSTS (HWT_SIM_STORES + 1)

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
		 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
		 IRType host_word);

/* profile.c */

/* An instruction. Outside profiles, a pointer to one is NULL. */
struct place;

/* What one instruction adds each time that a stretch runs. */
struct step {
	const struct place *place;
	int16_t costs[STRETCH_COSTS];
};

/* Code that is always run from its start to its end. */
struct stretch {
	struct stretch *next; /* these two are for the core's hash table */
	UWord key;
	uint64_t context; /* in which it has made `runs` */
	uint64_t runs;
	size_t length;
	struct step steps[];
};

/* The running thread and its innermost frame, or 0 in a pause. */
extern uint64_t profile_context;

void profile_init(void);
const struct place *profile_place(Addr address);
struct stretch *profile_stretch(const struct step *steps, size_t length);
uint32_t profile_frame(uint32_t caller, const struct place *call);
void profile_switch_thread(uint32_t index);
void profile_switch_frame(uint32_t frame);
void profile_enter(struct stretch *stretch);
void profile_charge(const struct place *place, enum hwt_sim_cost cost);
void profile_fork(void);
void profile_finish(void);

static inline void charge(const struct place *place, enum hwt_sim_cost cost)
{
	recent_costs[cost]++;
	if (place)
		profile_charge(place, cost);
}

/* mappings.c */

uint32_t mappings_find(Addr address);
const struct hwt_sim_mapping *mappings_get(uint32_t number); /* NULL past the last */
void mappings_unmap(Addr start, SizeT size);

/* stacks.c */

void stacks_init(void);
void stacks_switch(ThreadId tid);
void stacks_clear(ThreadId tid);
void stacks_call(const struct place *place, Addr target, Addr sp);
void stacks_unwind(Addr sp);
void stacks_enter_signal(ThreadId tid, bool other_stack);

/* cache.c */

enum access {
	FETCH,
	LOAD,
	STORE
};

#define USUAL_LINE 64

/*
 * In a first level the position of a hit is hard for the CPU to predict, so a set is not searched.
 * A hash table finds a line's way, and the ways of a set form a ring in the order of their use.
 */
struct way {
	Addr start; /* of its line */
	struct way *older, *newer, *chain;
};

/*
 * A slot's `start` is that of a line which is the most recently used of its set. To use that again
 * changes nothing, so generated code need not call the model. A line's slot is its number modulo
 * `slots`. A slot is as large as the usual line, which saves that code a shift.
 */
struct slot {
	_Alignas(USUAL_LINE) struct way head;
};

struct cache {
	bool simulated;
	UWord sets, ways, line, shift;
	/* In an outer level: each set's line numbers plus 1, the most recently used first. */
	UWord *tags;
	/* In a first level. */
	struct slot *newest;
	UWord slots, slot_mask; /* the mask is for an offset in bytes */
	struct slot *rings;	/* each set's head: the slots again, if there is one for each set */
	struct way **chains;	/* a hash table of the ways that are in use */
};

extern struct cache caches[CACHES];

typedef void access_function(Addr address, UWord size, const struct place *place);
typedef void short_access_function(Addr address);

void cache_init(void);
/* Outside profiles, the function ignores `place`. */
access_function *cache_function(enum cache_name first, enum access access);
/* The same with fewer arguments to set up, or NULL if there is none for this case. */
short_access_function *cache_short_function(enum cache_name first, enum access access, UWord size);
void cache_fetch(Addr address);
void cache_count_and_access(Addr address, UWord size, const struct place *place, UWord access);

/* predictor.c */

void predict_direction(Addr address, UWord taken, const struct place *place);
void predict_target(Addr address, Addr target, const struct place *place);
void predict_return(Addr target, const struct place *place);
void predictor_push(Addr return_address);
Addr predictor_pop(void);

#endif
