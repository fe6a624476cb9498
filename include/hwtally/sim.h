/* SPDX-License-Identifier: MIT */
/*
 * The protocol between the library and the simulator in sim/: its command line, the files that it
 * writes, and the requests that a simulated program can make. Not installed. It needs neither the
 * C library nor Valgrind's headers, and each struct has one layout in 32-bit and 64-bit programs.
 *
 *	hwtally-sim --folder=PATH [OPTION...] -- COMMAND [ARGUMENT...]
 *
 * The simulator becomes the command, and follows its children. It needs no variable and adds none
 * to the command's environment. For a 32-bit x86 program it runs hwtally-sim-x86 from its own
 * folder. What Valgrind has to say goes to HWT_SIM_LOG, not to the command's standard error.
 *
 *	--folder=PATH		an existing folder for the files below; the path is absolute
 *	--costs=MASK		the costs to simulate, in decimal: 1 << HWT_SIM_... for each
 *	--l1i=SIZE,WAYS,LINE	a cache, in bytes; also --l1d, --l2 and --llc. There may be any
 *				number of sets. LINE is a power of two from 16 on. A level that is
 *				not given is absent, so that all that reaches it misses it.
 *	--itlb=ENTRIES,WAYS,PAGE  a TLB; also --dtlb
 *	--caches=TEXT		anything, for the image's `caches`
 *	--profile=addresses	also write the costs of each instruction and thread
 *	--profile=stacks	the same, for each call stack
 *	--max-threads=N		how many threads a process may have at once; the default is
 *				HWT_SIM_MAX_THREADS
 */
#ifndef HWTALLY_SIM_H
#define HWTALLY_SIM_H

#include <stdint.h>

#define HWT_SIM_PROGRAM "hwtally-sim"
#define HWT_SIM_PROGRAM_X86 "hwtally-sim-x86"
#define HWT_SIM_MAX_THREADS 8192

/* It changes with any change to this file that an older library or simulator would misread. */
#define HWT_SIM_VERSION 1

/*
 * An access is one load or store, however many lines it spans, and misses a level at most once.
 * Code is fetched by lines. An instruction that reads and writes one place makes a load and a
 * store, and only the load can miss. Each level sees only what missed the one before. A process's
 * threads share its caches.
 */
enum hwt_sim_cost {
	HWT_SIM_INSTRUCTIONS, /* always simulated */
	HWT_SIM_BRANCHES,     /* conditional ones, jumps, calls and returns */
	HWT_SIM_LOADS,
	HWT_SIM_STORES,
	HWT_SIM_BRANCH_MISSES,
	HWT_SIM_L1_FETCH_MISSES,
	HWT_SIM_L1_LOAD_MISSES,
	HWT_SIM_L1_STORE_MISSES,
	HWT_SIM_L2_FETCH_MISSES,
	HWT_SIM_L2_LOAD_MISSES,
	HWT_SIM_L2_STORE_MISSES,
	HWT_SIM_LLC_FETCH_MISSES,
	HWT_SIM_LLC_LOAD_MISSES,
	HWT_SIM_LLC_STORE_MISSES,
	HWT_SIM_TLB_FETCH_MISSES,
	HWT_SIM_TLB_LOAD_MISSES,
	HWT_SIM_TLB_STORE_MISSES,
	HWT_SIM_COSTS,
};

#define HWT_SIM_COST(name) (1U << HWT_SIM_##name)

/*
 * The files. An image is what a process runs from its fork or exec to its next exec or its end.
 * Each image has a file "PID.N.counts", where N is the lowest number from 0 that was free, and on
 * request a "PID.N.profile". Each cost is in exactly one image.
 */
#define HWT_SIM_LOG "log" /* text, from all processes; empty if there was nothing to say */
#define HWT_SIM_COUNTS ".counts"
#define HWT_SIM_PROFILE ".profile"

enum hwt_sim_origin {
	HWT_SIM_COMMAND,
	HWT_SIM_FORK,
	HWT_SIM_EXEC,
};

enum hwt_sim_state {
	HWT_SIM_LOADING, /* once the process is gone: Valgrind could not load the program */
	HWT_SIM_RUNNING, /* once the process is gone: SIGKILL, or Valgrind failed */
	HWT_SIM_EXECED,	 /* so an image of the origin HWT_SIM_EXEC must follow */
	HWT_SIM_ENDED,	 /* by an exit or a signal */
};

enum hwt_sim_flag {
	HWT_SIM_UNKNOWN_INSTRUCTION = 1 << 0, /* the program got a SIGILL for it */
	HWT_SIM_UNKNOWN_SYSCALL = 1 << 1,     /* the program got ENOSYS for it */
	HWT_SIM_PRIVILEGED_EXEC = 1 << 2,     /* the exec of a setuid program was refused */
	HWT_SIM_FOREIGN_PROGRAM = 1 << 3,     /* no simulator is installed for its architecture */
	HWT_SIM_TOO_MANY_THREADS = 1 << 4,    /* the process ended at --max-threads */
	HWT_SIM_LOST_COUNTS = 1 << 5,	      /* a thread or a child could not write its counts */
	HWT_SIM_LOST_PROFILE = 1 << 6,	      /* the profile could not be written whole */
	HWT_SIM_CUT_STACKS = 1 << 7,	      /* past a limit, calls were charged to their caller */
	HWT_SIM_RANDOM = 1 << 8, /* the program took more random bytes than the C library does */
};

#define HWT_SIM_MAGIC 0x6d69732d747768ULL /* "hwt-sim" */

/*
 * A file of counts is this header, then `threads` of struct hwt_sim_thread, then perhaps padding.
 * The simulator updates it in place at each system call and every few milliseconds, so it shows
 * the progress of a run, and holds nearly all the costs of a process that is killed. A file that is
 * shorter than the header, or has no magic yet, is being made.
 */
struct hwt_sim_image {
	uint64_t magic;
	uint32_t version;
	uint32_t costs; /* the mask of those that are simulated; the others are 0 */
	uint32_t pid;
	uint32_t parent;
	uint32_t origin;
	uint32_t state;
	uint32_t flags;
	uint32_t threads;
	uint32_t most_threads;	  /* that were alive at once */
	uint32_t bits;		  /* 32 or 64 */
	uint32_t unknown_syscall; /* the number of the first */
	uint32_t padding;
	uint64_t unknown_instruction; /* the address of the first */
	uint64_t spins;		      /* pause or yield instructions, while several threads lived */
	uint32_t forks;		      /* so as many images of the origin HWT_SIM_FORK must follow */
	uint32_t reserved;
	char valgrind[24];	   /* its version */
	char hidden_features[408]; /* of the CPU, by /proc/cpuinfo's names, with spaces between */
	char caches[160];
	char program[512]; /* as it was given to exec; perhaps cut short */
};

struct hwt_sim_thread {
	uint32_t tid;
	uint32_t reserved;
	char name[16]; /* as the kernel would have it, with a NUL */
	uint64_t costs[HWT_SIM_COSTS];
};

/*
 * A profile is a series of records, whole once the image has the state HWT_SIM_EXECED or
 * HWT_SIM_ENDED and lacks HWT_SIM_LOST_PROFILE. Mappings and frames are each numbered from 1 in the
 * order of the file, and come before the first record that refers to them.
 */
enum hwt_sim_record_type {
	HWT_SIM_MAPPING = 1,
	HWT_SIM_FRAME,
	HWT_SIM_SAMPLE,
};

struct hwt_sim_record {
	uint32_t type;
	uint32_t size; /* of the whole record, a multiple of 8 */
};

/* Mappings overlap where addresses were used again. The file is described as it was when it ran. */
struct hwt_sim_mapping {
	struct hwt_sim_record record;
	uint64_t start, end, offset;
	uint64_t device, inode, file_size, modified_seconds, modified_nanoseconds;
	char path[]; /* with a NUL */
};

/* A call that has not returned. */
struct hwt_sim_frame {
	struct hwt_sim_record record;
	uint32_t caller;  /* the frame around this one, or 0 */
	uint32_t mapping; /* 0 for code that is in no file */
	uint64_t address; /* within the call instruction, or where a signal interrupted */
};

/* Several samples may be for the same place, and then add up. */
struct hwt_sim_sample {
	struct hwt_sim_record record;
	uint32_t thread; /* its index in the file of counts, from 0 */
	uint32_t frame;	 /* the innermost, or 0 */
	uint32_t mapping;
	uint32_t reserved;
	uint64_t address;
	uint64_t costs[]; /* one for each bit of the image's `costs`, from the lowest */
};

/*
 * Requests from the simulated program. Each gives 0 on a real CPU and under any other tool. Here
 * each gives the mask of the simulated costs, which is never 0. The marker instructions of a
 * request cost nothing, but those that set up its arguments do.
 */
enum hwt_sim_request {
	HWT_SIM_DETECT = ('H' << 24 | 'T' << 16) + (HWT_SIM_VERSION << 8),
	/*
	 * Writes a thread's costs in this image to the uint64_t[HWT_SIM_COSTS] at `a`. Its tid is
	 * `b`, or 0 for the caller. It may have ended; if the image never had it, the answer is 0.
	 */
	HWT_SIM_READ,
	/* The same, summed over all the threads that the image has had. */
	HWT_SIM_READ_PROCESS,
	/*
	 * From a pause to its resume, the calling thread has no costs and leaves the caches and the
	 * predictor as they are. Pairs nest.
	 */
	HWT_SIM_PAUSE,
	HWT_SIM_RESUME,
	/*
	 * The instructions from address `a` up to `b` never have costs, in any thread, though what
	 * they call does. This is for the functions that pause and resume, whose first and last
	 * instructions would count otherwise. It holds until that code is unmapped.
	 */
	HWT_SIM_IGNORE,
	/* Writes the image's header, a struct hwt_sim_image, to `a`. */
	HWT_SIM_DESCRIBE,
};

/* Valgrind recognises a series of rotations that leaves a register as it was. */
static inline __attribute__((always_inline)) unsigned int
hwt_sim_request(enum hwt_sim_request request, const void *a, const void *b)
{
	volatile uintptr_t words[6] = { request, (uintptr_t)a, (uintptr_t)b };
	uintptr_t answer = 0;

#if defined(__x86_64__)
	__asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n\t"
			 "xchgq %%rbx, %%rbx"
			 : "+d"(answer)
			 : "a"(words)
			 : "cc", "memory");
#elif defined(__i386__)
	__asm__ volatile("roll $3, %%edi; roll $13, %%edi; roll $29, %%edi; roll $19, %%edi\n\t"
			 "xchgl %%ebx, %%ebx"
			 : "+d"(answer)
			 : "a"(words)
			 : "cc", "memory");
#elif defined(__aarch64__)
	__asm__ volatile("mov x3, %0; mov x4, %1\n\t"
			 "ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51\n\t"
			 "ror x12, x12, #61; orr x10, x10, x10\n\t"
			 "mov %0, x3"
			 : "+r"(answer)
			 : "r"(words)
			 : "x3", "x4", "cc", "memory");
#else
	(void)words;
#endif
	return (unsigned int)answer;
}

#endif
