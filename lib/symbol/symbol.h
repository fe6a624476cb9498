/* SPDX-License-Identifier: MIT */
/*
 * From addresses to functions, inlined frames and lines.
 *
 * A module is a program, a library, the kernel, or the code that one process has generated. Its
 * file is read only as far as a question needs, and only if it is still the file that ran. One
 * thread at a time may use a table of modules.
 */
#ifndef HWT_SYMBOL_SYMBOL_H
#define HWT_SYMBOL_SYMBOL_H

#include <hwtally/profile.h>

#include "os/code.h"

struct hwt_module;

/* Zero it for an empty table. */
struct hwt_modules {
	struct hwt_module **items;
	size_t count;
};

/* A place in code, whichever process runs it. In a file, `offset` counts from the file's start. */
struct hwt_location {
	struct hwt_module *module;
	uint64_t offset;
};

/*
 * These give a module of the table, which they add if it is new, or NULL without memory. A mapping
 * without a path is generated code, which /tmp/perf-PID.map may name. The last is for an address
 * that is in no known mapping.
 */
struct hwt_module *hwt_module_of(struct hwt_modules *modules, const struct hwt_mapping *mapping);
struct hwt_module *hwt_kernel_module(struct hwt_modules *modules);
struct hwt_module *hwt_unknown_module(struct hwt_modules *modules);

void hwt_modules_clear(struct hwt_modules *modules);

/* Where an address is, in a mapping of this module that has this start and offset. */
struct hwt_location hwt_locate(struct hwt_module *module, uint64_t start, uint64_t offset,
			       uint64_t address);

/*
 * Opens the module's file through a process that has it mapped from `start` to `end`. That finds a
 * file in a container too, and keeps one that is deleted later. Without this call, the file is
 * looked for when a name is needed.
 */
void hwt_module_hold(struct hwt_module *module, int pid, uint64_t start, uint64_t end);

#define HWT_INLINED_MAX 64

/*
 * Fills the frames at a location, from the function to the innermost that was inlined into it.
 * Returns their number, at least 1, or -ENOMEM. The texts last as long as the module.
 */
int hwt_name_location(struct hwt_location location, struct hwt_frame frames[HWT_INLINED_MAX]);

/* Adds the finding behind the `unknown` of a frame in this module, if it has one. */
int hwt_module_explain(const struct hwt_module *module, const char *cause,
		       struct hwt_findings *findings);

/* Gives a C++ or Rust symbol as its source spells it, or any other as it is; NULL without memory.
 */
char *hwt_demangle(const char *symbol);

/* A thread's registers, by DWARF's numbers, and a copy of its stack from the stack pointer on. */
#define HWT_UNWIND_REGISTERS 33
#if defined(__aarch64__)
#define HWT_STACK_POINTER 31
#define HWT_PROGRAM_COUNTER 32
#else
#define HWT_STACK_POINTER 7
#define HWT_PROGRAM_COUNTER 16
#endif

struct hwt_unwinding {
	uint64_t registers[HWT_UNWIND_REGISTERS];
	const unsigned char *stack;
	uint64_t stack_start;
	size_t stack_size;
	uint64_t address; /* within the instruction at which the frame stands */
};

enum hwt_step {
	HWT_STEP_CALLER,    /* the state is now the caller's */
	HWT_STEP_OUTERMOST, /* there is no caller */
	HWT_STEP_CUT,	    /* the caller cannot be found */
};

/* Goes one frame outwards. `location` is that of the state's address. */
enum hwt_step hwt_unwind_step(struct hwt_unwinding *state, struct hwt_location location);

#endif
