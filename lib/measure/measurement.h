/* SPDX-License-Identifier: MIT */
/* The inside of a measurement. */
#ifndef HWT_MEASURE_MEASUREMENT_H
#define HWT_MEASURE_MEASUREMENT_H

#include <hwtally/identity.h>
#include <hwtally/measure-private.h>
#include <hwtally/util.h>

#include "count/backend.h"
#include "os/children.h"
#include "symbol/symbol.h"

#define HWT_BATCH_MAX 20

/* The end of an interval. */
struct hwt_tick {
	struct hwt_sample *sample;
	uint64_t time_ns; /* since the window's origin; unlike the sample's, it includes pauses */
	uint64_t missed;  /* the ticks that passed unseen before this one */
};

/* When a run counts. The times are those of hwt_now_ns(), and 0 is never. */
struct hwt_window {
	uint64_t launched_ns;
	uint64_t origin_ns; /* after the delay: intervals and the time limit are measured from here
			     */
	uint64_t enable_ns;
	uint64_t end_ns;
	bool paused; /* counting has been off for some of the run */
	bool timed_out;
	bool counted_out; /* the last of the intervals that were asked for has ended */
};

struct hwt_measurement {
	struct hwt_measurement_options options;
	struct hwt_options counting; /* the part of the options that a counter set takes */
	const struct hwt_backend *backend;
	struct hwt_events *named;    /* the options' events, or NULL */
	struct hwt_metrics *metrics; /* or NULL */
	struct hwt_events *events;   /* all that is counted */
	struct hwt_findings notes;   /* for every result */
	bool interrupted;	     /* on_wake() has asked for no further run */
	bool refused;		     /* on_run() has returned an error */
	struct hwt_input_mark input; /* where each run of the command starts to read */
	struct hwt_modules modules;  /* the files that name a profile's addresses */
	bool may_use_clock;	     /* a profile's event was not named, and is still cycles */
	/* The run in progress. */
	struct hwt_sampler *sampler;   /* or NULL */
	struct hwt_process_tree tree;  /* the command's */
	struct hwt_findings uncounted; /* about processes that the run leaves out */
	struct hwt_window window;
	uint64_t fastest_sample_ns;
	struct hwt_counters *counters;
	struct hwt_regions *regions; /* or NULL */
	bool regions_only;	     /* the counters are too few to count the whole command too */
	bool described;		     /* an interval has had the command and the machine */
	struct hwt_tick ticks[HWT_BATCH_MAX + 1]; /* the intervals begin at the first */
	size_t interval_count;
};

/* measurement.c: a measurement that has its options and its machine, but no events yet. */
int hwt_measure_new(struct hwt_measurement **measurement,
		    const struct hwt_measurement_options *options);

/* Adds the notes and the metrics; with `describe`, also the command and the machine. */
int hwt_measure_complete(struct hwt_measurement *measurement, struct hwt_result *result,
			 bool describe);

/* Returns `err`. If that is an error, it frees *result and makes it NULL. */
int hwt_measure_give(struct hwt_result **result, int err);

/* events.c: settles the events, once the options' metrics have been selected. */
int hwt_measure_choose_events(struct hwt_measurement *measurement);
int hwt_measure_parse(const struct hwt_measurement *measurement, const char *list,
		      struct hwt_events **events);

/* Returns 1 if the free counters can take all the events at once, 0 if not, or an error. */
int hwt_measure_fits(const struct hwt_measurement *measurement, const struct hwt_events *events);

/* Leaves out the optional metrics of a group if they cannot be counted. Returns 1 if it did. */
int hwt_measure_drop_extras(struct hwt_measurement *measurement);

/* open.c: opens a set for a run. `setting` is a "NAME=VALUE" for the command, or NULL. */
int hwt_measure_open_set(const struct hwt_measurement *measurement, const struct hwt_events *events,
			 const struct hwt_options *counting, char *setting,
			 struct hwt_counters **counters);

/* run.c: makes the store in which programs record their regions. */
int hwt_measure_open_regions(struct hwt_measurement *measurement, bool named);
int hwt_measure_collect_regions(const struct hwt_measurement *measurement, unsigned int flags,
				struct hwt_result *result);

/* Runs the command once, and counts a part of the events, or with NULL all of them. */
int hwt_measure_once(struct hwt_measurement *measurement, const struct hwt_events *part,
		     uint64_t run, size_t pass, size_t passes, struct hwt_result **result);

/* Fails unless a run is in progress, or with `running` false unless none is. */
int hwt_measure_expect(const struct hwt_measurement *measurement, bool running);

/* hwt_wait() that asks on_wake(). Returns 1 when the run is to end, and 0 at the deadline. */
int hwt_measure_wait(struct hwt_measurement *measurement, uint64_t deadline_ns);

/* Stops the counters, and notes whether the command has left processes behind. */
int hwt_measure_stop(struct hwt_measurement *measurement);

/* Ends the run, and returns `err` if that is an error. Otherwise it gives the run's counts. */
int hwt_measure_end(struct hwt_measurement *measurement, int err, struct hwt_result **result);

/* window.c: a sentence if the delay, the time limit or the rings do not go with the rest, or NULL.
 */
const char *hwt_window_conflict(const struct hwt_measurement_options *options,
				const struct hwt_backend *backend);

/* Runs the command, and starts the counters unless they are to wait. */
int hwt_window_open(struct hwt_measurement *measurement);

/* The earlier of a deadline, where 0 is none, and the window's next change. */
uint64_t hwt_window_deadline(const struct hwt_window *window, uint64_t deadline_ns);

/* Makes the changes that are due. Returns 1 once the time limit has passed. */
int hwt_window_advance(struct hwt_measurement *measurement);

/* Adds findings about the parts of the run that were not counted. The counters have stopped. */
int hwt_window_note(struct hwt_measurement *measurement);

/* Waits for a command that has outlived the window. Its exit status goes into the result. */
int hwt_window_close(struct hwt_measurement *measurement, struct hwt_result *result);

/* Opens all the events, or without those that only optional metrics need if that fails. */
int hwt_measure_open_all(struct hwt_measurement *measurement, const struct hwt_options *options,
			 struct hwt_counters **counters);

/* profile.c */
const char *hwt_profile_conflict(const struct hwt_measurement_options *options,
				 const struct hwt_backend *backend);

static inline bool hwt_measure_samples(const struct hwt_measurement *measurement)
{
	return measurement->options.flags & HWT_MEASURE_PROFILE && !measurement->backend->simulated;
}

/* The event for a profile that names none. */
int hwt_measure_choose_sampled(struct hwt_measurement *measurement);
int hwt_measure_open_sampled(struct hwt_measurement *measurement);

/* Gives a result that has its counts the profile, if one was asked for. */
int hwt_measure_collect_profile(struct hwt_measurement *measurement, struct hwt_result *result);

/* intervals.c: a run that gives each interval to on_interval(). */
int hwt_measure_intervals(struct hwt_measurement *measurement, struct hwt_result **total);

/* passes.c: the events are split into passes, and the command runs once for each. */
struct hwt_passes;

/* *passes is NULL if one pass is enough. Free it even after a failure. */
int hwt_passes_plan(struct hwt_passes **passes, struct hwt_measurement *measurement);
int hwt_passes_run(struct hwt_passes *passes, uint64_t run, struct hwt_result **whole);

/* Adds a finding that says how far all the passes so far have differed. */
void hwt_passes_note_drift(const struct hwt_passes *passes, struct hwt_findings *findings);
void hwt_passes_free(struct hwt_passes *passes);

/* repeats.c: all the runs of hwt_measurement_run(). `passes` may be NULL. */
int hwt_measure_repeat(struct hwt_measurement *measurement, struct hwt_passes *passes,
		       struct hwt_result **total);

/* Notes in the result of `done` runs or passes that the last error has ended the next one. */
int hwt_measure_note_failure(struct hwt_result *result, int err, const char *what, size_t done,
			     uint64_t wanted);

#endif
