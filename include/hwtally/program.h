/* SPDX-License-Identifier: MIT */
/*
 * Counters that are programmed directly and left running, for a program's own RDPMC.
 *
 * The library allocates these structs, and later releases may add members.
 */
#ifndef HWTALLY_PROGRAM_H
#define HWTALLY_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

#include <hwtally.h>
#include <hwtally/cpuset.h>
#include <hwtally/finding.h>
#include <hwtally/machine.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum hwt_program_flags {
	HWT_PROGRAM_KEEP = 1 << 0,	  /* outlive this process, until hwt_restore() */
	HWT_PROGRAM_ALLOW_RDPMC = 1 << 1, /* let every process on the host use RDPMC */
	HWT_PROGRAM_DRY_RUN = 1 << 2,	  /* plan the writes and make none */
};

struct hwt_write {
	int cpu;
	uint32_t address;
	uint64_t value;	     /* the whole register */
	const char *purpose; /* "selector", "count", "global enable" and so on */
};

/* A counter that is set up alike on some CPUs. */
struct hwt_running {
	char *event;   /* as typed; when found running, its known names or its raw code */
	char *counter; /* "pmc2", "fixed0", "uncore_cha/3/pmc0" */
	struct hwt_cpuset cpus;
	int64_t rdpmc;		/* the value for ECX, or -1 where RDPMC cannot read it */
	uint32_t count_address; /* for RDMSR */
	unsigned int width;
	unsigned int rings; /* enum hwt_rings; 0 for uncore */
	uint64_t control;   /* its selector, or its part of the fixed counters' control */
	char *owner;	    /* hwt_program_show(): who seems to have set it */
	const char *cause;  /* hwt_program_show(): why it does not count, or NULL */
};

struct hwt_program {
	struct hwt_running **counters;
	size_t counter_count;
	struct hwt_write **writes; /* in order */
	size_t write_count;
	struct hwt_findings findings;
};

/*
 * Starts a list of events from zero. Of `options`, which may be NULL, it uses the backend ("msr"
 * or "kmod"), cpus, catalog, machine and HWT_FORCE. A dry run takes a stored machine too.
 */
int hwt_program_open(struct hwt_program **program, const char *events,
		     const struct hwt_options *options, unsigned int flags);

/* Decodes every enabled counter of the options' CPUs, whoever set it. It writes nothing. */
int hwt_program_show(struct hwt_program **program, const struct hwt_options *options);

/*
 * Restores the registers, unless they are to be kept, and frees the program. Accepts NULL. What was
 * stolen meanwhile or cannot be restored is added to `findings`, which may be NULL.
 */
void hwt_program_close(struct hwt_program *program, struct hwt_findings *findings);

/*
 * Undoes what kept programs and killed runs have left, and lists the writes that this took. A
 * journal that could not be undone whole is an error among the findings.
 */
int hwt_restore(struct hwt_program **program, struct hwt_machine *machine);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
