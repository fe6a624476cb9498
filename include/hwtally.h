/* SPDX-License-Identifier: MIT */
/*
 * hwtally: count what the CPU does.
 *
 * Calls return 0 or a negative errno, and hwt_last_error() then gives the cause and the fix. The
 * library never prints, exits or installs a signal handler.
 */
#ifndef HWTALLY_H
#define HWTALLY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* How a number was obtained, from best to worst. */
enum hwt_status {
	HWT_COUNTED,   /* counted for the whole time */
	HWT_SCALED,    /* multiplexed and extrapolated */
	HWT_ESTIMATED, /* from a simulation */
	HWT_SUSPECT,   /* read, but there is evidence that it is wrong */
	HWT_MISSING,   /* no value */
};

enum hwt_flags {
	HWT_INHERIT = 1 << 0,	    /* children too; every read is then a system call */
	HWT_ALL_CPUS = 1 << 1,	    /* whatever runs on any online CPU */
	HWT_ALLOW_MISSING = 1 << 2, /* an event that cannot be counted is missing, not an error */
	HWT_FORCE = 1 << 3,	    /* direct backends: take counters that others have enabled */
	HWT_STOPPED = 1 << 4,	    /* wait for hwt_start() */
};

struct hwt_machine;

/* Zero means the default in every member: the calling thread, through perf. */
struct hwt_options {
	size_t size;	     /* sizeof(struct hwt_options) */
	uint64_t flags;	     /* enum hwt_flags */
	const char *backend; /* "perf", "msr", "kmod", or with a command "estimate" */
	const char *cpus;    /* count these CPUs, such as "0-3,8", instead of a task */
	const char *cgroup;  /* count this control group's tasks */
	const char *catalog; /* a folder of vendor event files */
	int64_t pid;	     /* count every thread of this process */
	/* A command for hwt_start() to run. It is what is counted, unless another target is set. */
	char *const *command;
	const char *pin;	     /* the CPUs that the command may run on */
	struct hwt_machine *machine; /* borrowed, to save discovering it again */
};

struct hwt_counters;
struct hwt_sample;

/* One event's full answer. */
struct hwt_value {
	uint64_t value; /* scaled where the status says so; meaningless when missing */
	uint64_t raw;
	uint64_t enabled_ns;
	uint64_t running_ns;
	const char *cause; /* a stable word, or NULL; valid until hwt_close() */
	enum hwt_status status;
	uint32_t reserved[3];
};

/* Opens a comma-separated list of events and starts counting. `options` may be NULL. */
int hwt_open(struct hwt_counters **counters, const char *events, const struct hwt_options *options);

/* Stops counting and restores what was changed. Accepts NULL. */
void hwt_close(struct hwt_counters *counters);

size_t hwt_event_count(const struct hwt_counters *counters);

/* The event as it was typed. */
const char *hwt_event_name(const struct hwt_counters *counters, size_t index);

/*
 * The fast call: fills hwt_event_count() raw values, with no system call where the kernel allows.
 * Returns 0 for whole counts, a positive value when an event is missing, suspect or has been off
 * the PMU for some of the time, or a negative errno.
 */
int hwt_read(struct hwt_counters *counters, uint64_t *values);

/* Takes a sample for hwt_delta(). It is allocated if *sample is NULL, and reused otherwise. */
int hwt_sample(struct hwt_counters *counters, struct hwt_sample **sample);
void hwt_sample_free(struct hwt_sample *sample);

/* Fills hwt_event_count() values for the time between two samples. NULL `before` is the start. */
int hwt_delta(struct hwt_counters *counters, const struct hwt_sample *before,
	      const struct hwt_sample *after, struct hwt_value *values);

const char *hwt_status_name(enum hwt_status status);

/* The cause and the fix of this thread's last error. Valid until its next one. */
const char *hwt_last_error(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
