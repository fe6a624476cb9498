/* SPDX-License-Identifier: MIT */
/*
 * What can be counted on a machine, why not the rest, and how to fix that.
 *
 * The library allocates these structs, and later releases may add members.
 */
#ifndef HWTALLY_DOCTOR_H
#define HWTALLY_DOCTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <hwtally/finding.h>
#include <hwtally/machine.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum hwt_verdict {
	HWT_UNKNOWN,
	HWT_NO,
	HWT_YES,
};

struct hwt_answer {
	/*
	 * In this order: "program", "kernel", "machine", "uncore", "rdpmc", "msr-read" and
	 * "msr-write".
	 */
	const char *key;
	const char *question;
	enum hwt_verdict verdict;
	char *causes; /* of a no: the findings' words, separated by ", "; or NULL */
	char *detail; /* or NULL */
};

/* A setting that bears on counting, for people to read and to compare. */
struct hwt_setting {
	const char *name;
	char *value; /* NULL if unknown */
};

enum hwt_outcome {
	HWT_PROBE_OK,	     /* the known count */
	HWT_PROBE_ADVANCING, /* no count is known, and it moves */
	HWT_PROBE_QUIET,     /* zero, which may be right for this event */
	HWT_PROBE_UNTRIED,
	HWT_PROBE_DENIED,
	HWT_PROBE_ABSENT,
	HWT_PROBE_BUSY,
	HWT_PROBE_FROZEN, /* zero in every ring */
	HWT_PROBE_DEAD,	  /* zero here, and counts in another ring */
	HWT_PROBE_WRONG,
	HWT_PROBE_FILTERED, /* the hypervisor lets the event open, and does not count it */
};

struct hwt_cell {
	enum hwt_outcome outcome;
	uint64_t count;
	uint64_t expected; /* 0 if none is known */
	const char *cause; /* why there is no count, or NULL */
};

/* One event through perf, or one counter through a direct backend. */
struct hwt_probe_row {
	const char *backend;
	const char *core_type;
	const char *event;
	const char *counter; /* NULL where the kernel chooses */
	int cpu;
	struct hwt_cell *cells[3]; /* user mode, the kernel, both */
};

/* Whether a built-in metric group works. It is unknown if one of its events cannot be tried. */
struct hwt_probe_group {
	const char *name;
	enum hwt_verdict verdict;
	const char *cause;  /* NULL for a yes */
	const char *events; /* those with that cause, separated by ", "; or NULL */
};

struct hwt_diagnosis {
	struct hwt_answer **answers;
	size_t answer_count;
	struct hwt_setting **settings;
	size_t setting_count;
	struct hwt_probe_row **rows;
	size_t row_count;
	struct hwt_findings findings; /* the gravest first */
	struct hwt_probe_group **groups;
	size_t group_count;
};

enum hwt_doctor_flags {
	HWT_PROBE_PERF = 1 << 0,   /* run a loop of known length on each event, and try RDPMC */
	HWT_PROBE_DIRECT = 1 << 1, /* and on each free counter, which is restored afterwards */
};

/*
 * Examines a machine. Without flags it changes nothing. A stored machine gives the probes that it
 * holds, whatever the flags. A live machine keeps what it answered: open another to ask again.
 */
int hwt_doctor(struct hwt_diagnosis **diagnosis, struct hwt_machine *machine, unsigned int flags);
void hwt_diagnosis_free(struct hwt_diagnosis *diagnosis);

/* Saves a snapshot for hwt_machine_open(), with whatever hwt_doctor() has learned. */
int hwt_machine_save(struct hwt_machine *machine, const char *file);

/* Stable words, such as "yes" and "frozen". */
const char *hwt_verdict_name(enum hwt_verdict verdict);
const char *hwt_outcome_name(enum hwt_outcome outcome);

/* Fails where there is no PMU, with the platform and its switch in the last error. */
int hwt_machine_check_pmu(struct hwt_machine *machine);

/* The counters of one core type that are free on all of its CPUs. */
struct hwt_usage {
	unsigned int free_general;
	unsigned int free_fixed;
	bool exact; /* else others may hold more than can be seen from here */
	char *why;  /* who holds the rest, or NULL */
};

/* Changes no register. Release *usage with hwt_usage_free(), which accepts NULL. */
int hwt_machine_usage(struct hwt_usage **usage, struct hwt_machine *machine,
		      const struct hwt_core_type *type);
void hwt_usage_free(struct hwt_usage *usage);

struct hwt_cause {
	const char *word;
	const char *topic;
	const char *meaning;
	const char *remedy; /* in general; a finding's fix is for the case in hand */
};

/* Every cause that hwtally can name, by topic. NULL past the last. */
const struct hwt_cause *hwt_cause(size_t index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
