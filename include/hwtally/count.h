/* SPDX-License-Identifier: MIT */
/* Counter sets beyond the basics: commands, breakdowns and whole results. */
#ifndef HWTALLY_COUNT_H
#define HWTALLY_COUNT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <hwtally.h>
#include <hwtally/event.h>
#include <hwtally/result.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/*
 * Starts a set that was opened with a command or with HWT_STOPPED, and runs the command. When that
 * cannot be executed, the cause is "exec-failed" and the errno is that of exec.
 */
int hwt_start(struct hwt_counters *counters);

/* Stops counting; samples then give the final values. */
int hwt_stop(struct hwt_counters *counters);

/*
 * Waits for the command or process to end, and returns 1 once it has, or 0 at `deadline_ns` on
 * CLOCK_MONOTONIC (0: never). It returns -EINTR when `wake_fd` (or -1) is readable or a signal was
 * handled. Meanwhile it reads the counters as often as they need to survive wrapping around.
 */
int hwt_wait(struct hwt_counters *counters, uint64_t deadline_ns, int wake_fd);

/* The origin of a result's time_ns, on CLOCK_MONOTONIC; 0 before the start. */
uint64_t hwt_started_ns(const struct hwt_counters *counters);

/* The command's process; 0 without one or after its end. hwt_close() kills one that runs. */
int64_t hwt_command_pid(const struct hwt_counters *counters);

/* As waitpid() gave it, or -1 before the command's end. */
int hwt_command_status(const struct hwt_counters *counters);

/* What this call and the next two give belongs to the set. */
const struct hwt_events *hwt_counters_events(const struct hwt_counters *counters);

/* Why an event cannot be counted, or NULL. */
const struct hwt_finding *hwt_event_missing(const struct hwt_counters *counters, size_t index);

/* What the set has noticed so far. */
const struct hwt_findings *hwt_counters_findings(const struct hwt_counters *counters);

/*
 * Makes the result for the time between two samples (NULL `before`: the start): backend, target,
 * times, exit status, counts by place and then in the events' order, and the findings behind them.
 * Free it with hwt_result_free().
 */
int hwt_collect(struct hwt_counters *counters, const struct hwt_sample *before,
		const struct hwt_sample *after, enum hwt_per per, struct hwt_result **result);

/*
 * Splits a list of events into the fewest passes that need no multiplexing with these options,
 * whose machine must be the one that the events were read for.
 * Fills a pass, from 0, for each event of the list, and returns how many passes there are.
 */
int hwt_plan_passes(const struct hwt_events *events, const struct hwt_options *options,
		    int *passes);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
