/* SPDX-License-Identifier: MIT */
/* What a script's accesses would do to the counters, worked out without making them. */
#ifndef CLI_EXPLAIN_TRACE_H
#define CLI_EXPLAIN_TRACE_H

#include <hwtally/check.h>

#include "commands/explain/bits.h"

#define ACCESSES_MAX 100000
#define SELECTORS_MAX 200
#define FINDINGS_MAX 1000

/* Why a counter stands still, or is in doubt. */
enum obstacle {
	NO_OBSTACLE,
	GLOBAL_ASSUMED, /* it counts if the global enable is as reset left it */
	GLOBAL_UNSET,
	GLOBAL_OFF,
	BOX_FROZEN,
	FILTER_UNSET,
	LOCAL_OFF,
	NO_RING,
	NOT_PROGRAMMED,
};

/* A register that the script has written. */
struct cell {
	uint32_t address;
	struct bits bits;
};

/* A counter that the script has to do with. */
struct tracked {
	const struct hwt_register *control; /* its selector, or the fixed control */
	int counter;
	int line;	  /* where it was last given something to count, or 0 */
	int stop_line;	  /* where it was last switched off without having been on, or 0 */
	uint64_t setting; /* the control's value at `line` */
	bool worked;	  /* it has counted at some time */
	bool was_read;

	/* Since its count was last written: */
	bool zeroed;
	bool enabled;	      /* every enable has been on */
	bool saw_work;	      /* a command ran while it counted */
	bool assumed;	      /* ...as far as the global enable goes by default */
	enum obstacle missed; /* what kept it from counting a command */
	size_t last_read;     /* an index into the reads, plus 1 */
};

struct cpu_state {
	struct cell *cells;
	size_t cell_count;
	struct tracked *counters;
	size_t counter_count;
};

struct read {
	int line;
	int cpu;
	const struct hwt_register *reg;
	char *says;
	/* Of a count; a later read of the same counter clears them, by making this a baseline. */
	enum obstacle obstacle;
	bool no_baseline;
	int counter;
	const struct hwt_register *control;
};

struct trace {
	const struct hwt_cores *registers;
	const char *catalog;
	struct hwt_findings findings;
	int line;	     /* of the command in hand */
	bool uncertain;	     /* a line could not be followed */
	bool programs;	     /* some control has been written */
	size_t accesses;     /* one for each CPU of each read and write */
	unsigned int llc;    /* enum llc_event: those that have been selected */
	uint64_t *selectors; /* the different values, each of which takes a search for its name */
	size_t selector_count;
	struct cpu_state *cpus[HWT_MAX_CPUS];
	struct hwt_cpuset touched; /* the CPUs that have a state */
	struct read *reads;
	size_t read_count;
};

enum llc_event {
	LLC_MISSES = 1 << 0,
	LLC_REFERENCES = 1 << 1,
	LLC_LOAD_HITS = 1 << 2,
};

/* trace.c */

/* Writes a value or, with NULL, reads. A read returns what the last CPU's register holds. */
struct bits trace_access(struct trace *trace, const struct hwt_cpuset *cpus, uint32_t address,
			 const struct bits *written);

/* Some other command runs: on these CPUs, with NULL on any, or with none it only waits. */
void trace_work(struct trace *trace, const struct hwt_cpuset *cpus);

/* Adds a finding about the line in hand. */
struct hwt_finding *trace_report(struct trace *trace, enum hwt_severity severity, const char *cause,
				 const char *fix, const char *format, ...) HWT_PRINTF(5, 6);

/* Whether the script is past one of the limits above. */
bool trace_is_full(const struct trace *trace);
void trace_clear(struct trace *trace);

/* verdict.c: judges the reads and the state that the script leaves. */
void trace_judge(struct trace *trace);

/* report.c: the two reports. Each returns the exit status. */
struct output;
int report_value(struct output *out, const struct hwt_subject *subject, uint64_t value,
		 const struct hwt_findings *findings);
int report_script(struct output *out, const struct trace *trace);

/* shell.c: follows a script. It fails only for one that is past a limit. */
int follow_script(struct trace *trace, const char *text);

#endif
