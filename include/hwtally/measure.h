/* SPDX-License-Identifier: MIT */
/*
 * A measurement does what `hwtally stat` does, for any program. The options say what to count and
 * where, and results come out. One thread at a time may use a measurement.
 */
#ifndef HWTALLY_MEASURE_H
#define HWTALLY_MEASURE_H

#include <hwtally.h>
#include <hwtally/result.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* These can be combined with those of enum hwt_flags. */
enum hwt_measure_flags {
	HWT_MEASURE_REGIONS = 1 << 16,	   /* also the parts that the command marks */
	HWT_MEASURE_BY_THREAD = 1 << 17,   /* each thread's regions apart */
	HWT_MEASURE_PASSES = 1 << 18,	   /* run the command more often instead of multiplexing */
	HWT_MEASURE_COUNTS_ONLY = 1 << 19, /* count the metrics' events, but give no metrics */
	HWT_MEASURE_PROFILE = 1 << 24,	   /* also where in the program the events happen */
	HWT_MEASURE_STACKS = 1 << 25,	   /* in a profile, also the calls that led there */
	HWT_MEASURE_FIXED_ENVIRONMENT =
		1 << 28,		/* the command gets the same few variables anywhere */
	HWT_MEASURE_USER = 1 << 21,	/* :u for each event and metric that names no ring */
	HWT_MEASURE_KERNEL = 1 << 22,	/* likewise :k */
	HWT_MEASURE_DISABLED = 1 << 23, /* count nothing until hwt_measurement_enable() */
};

/* The answers of the callback `on_wake`. */
enum hwt_action {
	HWT_CONTINUE,
	HWT_FINISH, /* wait for the command to end, and start no further run */
	HWT_STOP,   /* stop counting now, and kill the command */
};

/*
 * Zero means the default in every member: one run that counts the default events of the calling
 * thread. All that the members point to must last until the measurement is closed.
 */
struct hwt_measurement_options {
	size_t size;			  /* sizeof(struct hwt_measurement_options) */
	uint64_t flags;			  /* enum hwt_flags and enum hwt_measure_flags */
	const char *events;		  /* as for -e, such as "instructions:u,llc-misses" */
	const char *metrics;		  /* as for -M, such as "llc" */
	const char *const *metrics_files; /* recipes that `metrics` may name */
	size_t metrics_file_count;
	/* These seven are as in struct hwt_options. The command's words are read at each run. */
	char *const *command;
	const char *pin;
	int64_t pid;
	const char *cpus;
	const char *cgroup;
	const char *backend;
	const char *catalog;
	struct hwt_machine *machine; /* borrowed, to save discovering it again */
	enum hwt_per per;	     /* how finely the counts are broken down */
	/* The rest is for hwt_measurement_run(). A callback that returns an error ends that call.
	 */
	int wake_fd;	       /* on_wake() is called when this is readable; 0 is no descriptor */
	uint64_t repeats;      /* the result has the means of this many runs of the command */
	uint64_t interval_ns;  /* on_interval() gets a result this often */
	size_t interval_batch; /* it gets this many in a row, up to 20, which saves CPU time */
	int (*on_interval)(struct hwt_result *interval, void *context); /* it borrows the result */
	/* Called before the command runs. `run` and `pass` count from 0. */
	int (*on_run)(uint64_t run, size_t pass, size_t passes, void *context);
	/*
	 * Also called after a signal handler, and when a run has ended. `command` is the process of
	 * the command, 0 if there is no command, or -1 if it has just ended.
	 */
	enum hwt_action (*on_wake)(int64_t command, void *context);
	void *context;
	/* For a profile that is sampled. Set at most one of the first two. */
	uint64_t period;     /* take a sample after this many events */
	uint64_t frequency;  /* take about this many samples of each event in a second */
	uint64_t ring_bytes; /* the size of each CPU's buffer for samples */
	/* For an estimate. The first two are as in struct hwt_options. */
	const char *caches;
	const char *caches_file;
	/* Called now and then with the instructions simulated so far, and with 0 at the run's end.
	 */
	void (*on_progress)(uint64_t instructions, void *context);
	/* As in struct hwt_options. Several cgroups have a row each, even if `per` is zero. */
	const char *processes;
	const char *threads;
	const char *cgroups;
	const char *units;
	const char *optional_events; /* counted after the others, or missing where they cannot be */
	/* These three are for hwt_measurement_run(). */
	uint64_t delay_ns;	 /* start counting this long after the command */
	uint64_t timeout_ns;	 /* end a run this long after that, and send the command SIGTERM */
	uint64_t interval_count; /* stop counting after this many intervals */
};

struct hwt_measurement;

/*
 * Checks the options, and reads the events and metrics. Nothing counts yet. After a failure
 * *measurement is NULL.
 */
int hwt_measurement_open(struct hwt_measurement **measurement,
			 const struct hwt_measurement_options *options);

/*
 * Counts until the command or the process ends, or until on_wake() says so. It may be called again.
 * Free this result, and those of the calls below, with hwt_result_free(). They are NULL on failure.
 */
int hwt_measurement_run(struct hwt_measurement *measurement, struct hwt_result **result);

/* In place of that call, these four leave it to the caller how long one run lasts. */
int hwt_measurement_start(struct hwt_measurement *measurement);

/* As hwt_wait(): 1 when the command or process has ended, 0 at the deadline, or -EINTR. */
int hwt_measurement_wait(struct hwt_measurement *measurement, uint64_t deadline_ns, int wake_fd);

/* Gives the interval since the last read, or since the start. Counting goes on. */
int hwt_measurement_read(struct hwt_measurement *measurement, struct hwt_result **interval);

/* Ends the run, and gives the result for all of it. */
int hwt_measurement_stop(struct hwt_measurement *measurement, struct hwt_result **result);

/*
 * Pauses the counting of the run in progress, or goes on with it. on_wake() may call this. The
 * command runs meanwhile, and a pause is no part of a result's elapsed time.
 */
int hwt_measurement_enable(struct hwt_measurement *measurement, bool on);

/* Frees the measurement, and fails if any run could not restore the registers. Accepts NULL. */
int hwt_measurement_close(struct hwt_measurement *measurement);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
