// SPDX-License-Identifier: MIT
/* The part of a run that is counted: after a delay, between pauses, and up to a time limit. */
#include <signal.h>

#include "count/set.h"
#include "measure/measurement.h"

static double in_seconds(uint64_t ns)
{
	return (double)ns / HWT_NS_PER_SECOND;
}

static bool starts_late(const struct hwt_measurement_options *options)
{
	return options->delay_ns || options->flags & HWT_MEASURE_DISABLED;
}

/* Regions and samples have counters of their own, and a simulation has its counts only at its end.
 */
static bool can_pause(const struct hwt_measurement_options *options,
		      const struct hwt_backend *backend)
{
	return !backend->simulated &&
	       !(options->flags & (HWT_MEASURE_REGIONS | HWT_MEASURE_PROFILE));
}

const char *hwt_window_conflict(const struct hwt_measurement_options *options,
				const struct hwt_backend *backend)
{
	bool some_tasks = options->flags & HWT_NO_INHERIT;

	if (options->interval_count && !options->interval_ns)
		return "--interval-count needs -I";
	if (options->delay_ns && options->flags & HWT_MEASURE_DISABLED)
		return "counting starts either after a delay or on request, not both";
	if (starts_late(options) && !can_pause(options, backend))
		return "-D and --control do not go with --estimate, --regions or a profile";
	if (some_tasks && !can_pause(options, backend))
		return "-i does not go with --estimate, --regions or a profile";
	if (options->flags & HWT_MEASURE_USER && options->flags & HWT_MEASURE_KERNEL)
		return "choose --all-user or --all-kernel; with neither, both are counted";
	return NULL;
}

int hwt_window_open(struct hwt_measurement *measurement)
{
	const struct hwt_measurement_options *options = &measurement->options;
	struct hwt_counters *counters = measurement->counters;
	struct hwt_window *window = &measurement->window;
	bool late = starts_late(options);
	int err = late ? hwt_launch(counters) : hwt_start(counters);

	*window = (struct hwt_window){ late ? hwt_now_ns() : hwt_started_ns(counters),
				       .paused = late };
	window->origin_ns = window->launched_ns + options->delay_ns;
	window->enable_ns = options->delay_ns ? window->origin_ns : 0;
	window->end_ns = options->timeout_ns ? window->origin_ns + options->timeout_ns : 0;
	if (err || !(options->flags & HWT_NO_INHERIT) || counters->set.cpu_wide)
		return err;
	return hwt_add_finding(&measurement->uncounted, HWT_NOTE, "no-inherit", NULL,
			       "the threads and children that the target starts are left out");
}

int hwt_measurement_enable(struct hwt_measurement *measurement, bool on)
{
	struct hwt_window *window = &measurement->window;
	int err = hwt_measure_expect(measurement, true);

	if (err || window->timed_out || window->counted_out)
		return err;
	if (!can_pause(&measurement->options, measurement->backend))
		return hwt_fail(-EINVAL, "bad-input", NULL,
				"an estimate, regions and a profile cannot be paused");
	window->enable_ns = 0;
	window->paused |= !on;
	return on ? hwt_resume(measurement->counters) : hwt_stop(measurement->counters);
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
	return a && b ? HWT_MIN(a, b) : a + b;
}

uint64_t hwt_window_deadline(const struct hwt_window *window, uint64_t deadline_ns)
{
	return earlier(deadline_ns, earlier(window->enable_ns, window->end_ns));
}

int hwt_window_advance(struct hwt_measurement *measurement)
{
	struct hwt_window *window = &measurement->window;

	if (window->enable_ns && hwt_now_ns() >= window->enable_ns)
		return hwt_measurement_enable(measurement, true);
	if (!window->end_ns || hwt_now_ns() < window->end_ns)
		return 0;
	window->end_ns = 0;
	window->timed_out = true;
	return 1;
}

static int note_never_started(struct hwt_measurement *measurement)
{
	uint64_t delay_ns = measurement->options.delay_ns;

	if (delay_ns)
		return hwt_add_finding(
			&measurement->uncounted, HWT_ERROR, "not-started", "shorten the delay",
			"the run ended within the delay of %g s, so nothing was counted",
			in_seconds(delay_ns));
	return hwt_add_finding(&measurement->uncounted, HWT_ERROR, "not-started",
			       "send 'enable' to the descriptor or FIFO of --control",
			       "counting was never enabled, so nothing was counted");
}

int hwt_window_note(struct hwt_measurement *measurement)
{
	const struct hwt_window *window = &measurement->window;
	struct hwt_findings *findings = &measurement->uncounted;
	int err = 0;

	if (!hwt_started_ns(measurement->counters))
		return note_never_started(measurement);
	if (window->paused)
		err = hwt_add_finding(
			findings, HWT_NOTE, "paused", NULL,
			"counting was off for a part of the run, which the counts and "
			"the elapsed time leave out");
	if (err || !window->timed_out || !hwt_command_pid(measurement->counters))
		return err;
	return hwt_add_finding(
		findings, HWT_NOTE, "timed-out", NULL,
		"the command had not ended after %g s, so counting stopped and it was "
		"sent SIGTERM",
		in_seconds(measurement->options.timeout_ns));
}

int hwt_window_close(struct hwt_measurement *measurement, struct hwt_result *result)
{
	struct hwt_window *window = &measurement->window;
	const struct hwt_command *command = &measurement->counters->command;
	int err = 0;

	if (!command->pid || !(window->timed_out || window->counted_out))
		return 0;
	if (!window->timed_out)
		err = hwt_measure_wait(measurement, 0);
	if (err >= 0 && window->timed_out && command->pid) {
		hwt_send_signal(command->pid, SIGTERM);
		err = hwt_measure_wait(measurement, 0);
	}
	/* The end that we asked for is no failure of the command's. */
	if (!window->timed_out && command->status >= 0) {
		result->exit_status = command->exit_status;
		result->signal = command->signal;
	}
	return HWT_MIN(err, 0);
}
