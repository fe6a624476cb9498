// SPDX-License-Identifier: MIT
/* One run of a measurement, from opening the counters to closing them. */
#include <stdlib.h>
#include <string.h>

#include "count/set.h"
#include "measure/measurement.h"
#include "os/process.h"
#include "profile/sampler.h"
#include "region/collector.h"

/* A finding names this many of the processes that are left out. */
#define NAMED_CHILDREN_MAX 8

#define REGIONS_PATH_LENGTH 24

/* This event needs no counter, and no privilege that the regions do not need. */
#define CLOCK_ONLY "task-clock:u"

int hwt_measure_open_all(struct hwt_measurement *measurement, const struct hwt_options *options,
			 struct hwt_counters **counters)
{
	struct hwt_findings kept = { 0 };
	int err = hwt_measure_open_set(measurement, measurement->events, options, NULL, counters);
	const struct hwt_finding *refusal = err ? hwt_findings_add_error(&kept, HWT_ERROR) : NULL;

	if (refusal && hwt_measure_drop_extras(measurement) > 0)
		err = hwt_measure_open_set(measurement, measurement->events, options, NULL,
					   counters);
	else if (refusal)
		hwt_raise(refusal);
	hwt_findings_clear(&kept);
	return err;
}

int hwt_measure_open_regions(struct hwt_measurement *measurement, bool named)
{
	/* Only the simulator's own backend knows what it can estimate, and that needs the command.
	 */
	struct hwt_options options = measurement->backend->simulated ?
					     measurement->counting :
					     hwt_regions_trial_options(&measurement->counting);
	struct hwt_counters *trial;
	int err = hwt_measure_open_all(measurement, &options, &trial);

	if (!err)
		err = hwt_regions_create(&measurement->regions, trial, options.catalog, named);
	hwt_close(trial);
	return err;
}

/* Each thread opens counters for its regions on top of those that it inherits from us. */
static bool fits_twice(const struct hwt_measurement *measurement)
{
	const struct hwt_events *events = measurement->events;
	struct hwt_events *twice;
	int err = hwt_events_subset(&twice, events, NULL);
	bool fits;

	for (size_t i = 0; !err && i < events->count; i++)
		err = hwt_events_add(twice, events->items[i], -1, false);
	fits = !err && hwt_measure_fits(measurement, twice) > 0;
	hwt_events_free(twice);
	return fits;
}

/* The path holds a process ID. Slashes make up for its digits, as the length moves an estimate. */
static char *regions_setting(const struct hwt_measurement *measurement)
{
	const char *path = hwt_regions_path(measurement->regions);
	int padding = measurement->backend->simulated ? REGIONS_PATH_LENGTH - (int)strlen(path) : 0;

	return hwt_format(HWT_REGIONS_VARIABLE "=%.*s%s", HWT_MAX(padding, 0), "////////////////",
			  path);
}

static int open_with_regions(struct hwt_measurement *measurement)
{
	struct hwt_events *clock = NULL;
	char *setting hwt_auto_free = NULL;
	int err = hwt_measure_open_regions(measurement, true);

	if (err)
		return err;
	measurement->regions_only = !fits_twice(measurement);
	setting = regions_setting(measurement);
	if (!setting)
		err = hwt_no_memory();
	else if (measurement->regions_only)
		err = hwt_measure_parse(measurement, CLOCK_ONLY, &clock);
	if (!err)
		err = hwt_measure_open_set(measurement, clock ?: measurement->events,
					   &measurement->counting, setting, &measurement->counters);
	hwt_events_free(clock);
	return err;
}

int hwt_measure_collect_regions(const struct hwt_measurement *measurement, unsigned int flags,
				struct hwt_result *result)
{
	if (measurement->options.flags & HWT_MEASURE_BY_THREAD)
		flags |= HWT_REGIONS_BY_THREAD;
	if (measurement->regions_only) {
		flags |= HWT_REGIONS_TOTALS;
		hwt_findings_clear(&result->findings);
		if (!hwt_findings_add(
			    &result->findings, HWT_NOTE, "region-totals",
			    "count fewer events, or run once more without --regions",
			    "there are too few counters for both the whole program and its "
			    "regions, so the totals cover only the regions"))
			return hwt_no_memory();
	}
	return hwt_regions_collect(measurement->regions, flags, result);
}

static bool is_target(const struct hwt_targets *targets, int pid)
{
	for (size_t i = 0; i < targets->process_count; i++)
		if (targets->processes[i] == pid)
			return true;
	return false;
}

/* Only the children that a process starts from now on inherit its counters. */
static int note_earlier_children(struct hwt_measurement *measurement, int pid)
{
	char *list = NULL, *cgroup, *fix;
	int *pids hwt_auto_free = NULL, err = 0;
	size_t found = 0, count = 0;

	hwt_list_descendants(pid, &pids, &found);
	for (size_t i = 0; i < found; i++)
		if (!is_target(&measurement->counters->set.targets, pids[i]))
			pids[count++] = pids[i];
	if (!count)
		return 0;
	for (size_t i = 0; !err && i < HWT_MIN(count, NAMED_CHILDREN_MAX); i++)
		err = hwt_append_string(&list, "%s%d", i ? ", " : "", pids[i]);
	cgroup = hwt_cgroup_of(pids[0]);
	fix = hwt_format("add --children, or count their whole control group with -G %s",
			 cgroup ?: "NAME");
	if (err || !fix ||
	    !hwt_findings_add(
		    &measurement->uncounted, HWT_WARNING, "children-not-counted", fix,
		    "process %d had already started %zu other process%s, which the counts "
		    "leave out: %s%s",
		    pid, count, count == 1 ? "" : "es", list,
		    count > NAMED_CHILDREN_MAX ? " and others" : ""))
		err = hwt_no_memory();
	free(fix);
	free(cgroup);
	free(list);
	return err;
}

static int look_for_children(struct hwt_measurement *measurement)
{
	const struct hwt_counters *counters = measurement->counters;
	const struct hwt_targets *targets = &counters->set.targets;
	int err = 0;

	if (counters->set.cpu_wide || measurement->backend != &hwt_perf_backend ||
	    measurement->options.flags & HWT_NO_INHERIT)
		return 0;
	for (size_t i = 0; !err && !targets->children && i < targets->process_count; i++)
		err = note_earlier_children(measurement, targets->processes[i]);
	if (measurement->options.command && !counters->set.options.pid)
		hwt_follow_tree(&measurement->tree, counters->command.pid);
	return err;
}

int hwt_measure_stop(struct hwt_measurement *measurement)
{
	int err = hwt_stop(measurement->counters) ?: hwt_window_note(measurement);

	if (hwt_release_tree(&measurement->tree) && !hwt_command_pid(measurement->counters) &&
	    !hwt_findings_add(
		    &measurement->uncounted, HWT_WARNING, "children-running",
		    "make the command wait for them, or count their control group with -G",
		    "the command has ended, but processes that it started are still "
		    "running, and the rest of their work is not counted"))
		return hwt_no_memory();
	return err;
}

/* Starts a run that counts a part of the events, or with NULL all of them. */
static int begin(struct hwt_measurement *measurement, const struct hwt_events *part)
{
	int err;

	if (part)
		err = hwt_measure_open_set(measurement, part, &measurement->counting, NULL,
					   &measurement->counters);
	else if (measurement->options.flags & HWT_MEASURE_REGIONS)
		err = open_with_regions(measurement);
	else if (hwt_measure_samples(measurement))
		err = hwt_measure_open_sampled(measurement);
	else
		err = hwt_measure_open_all(measurement, &measurement->counting,
					   &measurement->counters);
	if (!err && !measurement->options.per && !measurement->sampler &&
	    measurement->counters->set.targets.several_cgroups)
		measurement->options.per = HWT_PER_CGROUP;
	if (!err)
		err = look_for_children(measurement);
	return err ?: hwt_window_open(measurement);
}

static int wait_and_ask(struct hwt_measurement *measurement, uint64_t deadline_ns)
{
	const struct hwt_measurement_options *options = &measurement->options;
	int wake_fd = options->on_wake && options->wake_fd ? options->wake_fd : -1;
	int64_t command = hwt_command_pid(measurement->counters);

	for (;;) {
		int ended = hwt_wait(measurement->counters, deadline_ns, wake_fd);
		enum hwt_action action = HWT_CONTINUE;

		if (ended <= 0 && ended != -EINTR)
			return ended;
		/* Ctrl-C reaches the caller and the command together, and either may be seen first.
		 */
		if (options->on_wake)
			action = options->on_wake(command && ended > 0 ? -1 : command,
						  options->context);
		measurement->interrupted |= action != HWT_CONTINUE;
		if (ended > 0 || action == HWT_STOP || (action == HWT_FINISH && !command))
			return 1;
	}
}

int hwt_measure_wait(struct hwt_measurement *measurement, uint64_t deadline_ns)
{
	int ended;

	do
		ended = wait_and_ask(measurement, hwt_window_deadline(&measurement->window, deadline_ns)) ?:
				hwt_window_advance(measurement);
	while (!ended && (!deadline_ns || hwt_now_ns() < deadline_ns));
	return ended;
}

static int collect(struct hwt_measurement *measurement, struct hwt_result **result)
{
	struct hwt_counters *counters = measurement->counters;
	struct hwt_sample *end = NULL;
	int err = hwt_measure_stop(measurement) ?: hwt_sample(counters, &end);

	if (!err)
		err = hwt_collect(counters, NULL, end, measurement->options.per, result);
	hwt_sample_free(end);
	if (!err && measurement->regions)
		err = hwt_measure_collect_regions(measurement, 0, *result);
	if (!err)
		err = hwt_measure_collect_profile(measurement, *result);
	if (!err)
		err = hwt_findings_append(&(*result)->findings, &measurement->uncounted);
	return hwt_measure_give(result, err ?: hwt_window_close(measurement, *result));
}

/* hwt_close() tells of a failure only by the last error, and our caller may have one there too. */
static void close_direct(struct hwt_measurement *measurement)
{
	struct hwt_findings kept = { 0 };
	const struct hwt_finding *earlier = hwt_findings_add_error(&kept, HWT_ERROR);

	if (hwt_same(hwt_last_finding()->cause, "restore-incomplete"))
		hwt_raise(&(struct hwt_finding){ "", HWT_NOTE, "" });
	hwt_close(measurement->counters);
	if (hwt_same(hwt_last_finding()->cause, "restore-incomplete"))
		hwt_findings_add_error(&measurement->notes, HWT_WARNING);
	if (earlier)
		hwt_raise(earlier);
	hwt_findings_clear(&kept);
}

int hwt_measure_end(struct hwt_measurement *measurement, int err, struct hwt_result **result)
{
	if (err >= 0)
		err = collect(measurement, result);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(measurement->ticks); i++) {
		hwt_sample_free(measurement->ticks[i].sample);
		measurement->ticks[i].sample = NULL;
	}
	if (measurement->counters && measurement->backend->direct)
		close_direct(measurement);
	else
		hwt_close(measurement->counters);
	hwt_release_tree(&measurement->tree);
	hwt_findings_clear(&measurement->uncounted);
	hwt_regions_free(measurement->regions);
	hwt_sampler_free(measurement->sampler);
	measurement->sampler = NULL;
	measurement->counters = NULL;
	measurement->regions = NULL;
	measurement->interval_count = 0;
	measurement->described = false;
	return err;
}

int hwt_measure_once(struct hwt_measurement *measurement, const struct hwt_events *part,
		     uint64_t run, size_t pass, size_t passes, struct hwt_result **result)
{
	const struct hwt_measurement_options *options = &measurement->options;
	int err = options->on_run ? options->on_run(run, pass, passes, options->context) : 0;

	measurement->refused = err < 0;
	hwt_rewind_input(&measurement->input);
	if (err >= 0)
		err = begin(measurement, part);
	if (!err && options->interval_ns)
		return hwt_measure_intervals(measurement, result);
	return hwt_measure_end(measurement, err ?: hwt_measure_wait(measurement, 0), result);
}

int hwt_measure_expect(const struct hwt_measurement *measurement, bool running)
{
	if (!measurement->counters != running)
		return 0;
	return hwt_fail(running ? -EINVAL : -EALREADY, "bad-input", NULL,
			"the measurement is %s running", running ? "not" : "already");
}

int hwt_measurement_start(struct hwt_measurement *measurement)
{
	const struct hwt_measurement_options *options = &measurement->options;
	int err = hwt_measure_expect(measurement, false);

	if (err)
		return err;
	if (options->repeats > 1 || options->interval_ns || options->flags & HWT_MEASURE_PASSES ||
	    options->delay_ns || options->timeout_ns)
		return hwt_fail(-EINVAL, "bad-input", NULL,
				"repeats, passes, intervals, a delay and a time limit need "
				"hwt_measurement_run()");
	err = begin(measurement, NULL);
	return err ? hwt_measure_end(measurement, err, NULL) : 0;
}

int hwt_measurement_wait(struct hwt_measurement *measurement, uint64_t deadline_ns, int wake_fd)
{
	return hwt_measure_expect(measurement, true) ?:
		       hwt_wait(measurement->counters, deadline_ns, wake_fd);
}

int hwt_measurement_stop(struct hwt_measurement *measurement, struct hwt_result **result)
{
	int err;

	*result = NULL;
	err = hwt_measure_end(measurement, hwt_measure_expect(measurement, true), result);
	return hwt_measure_give(result, err ?: hwt_measure_complete(measurement, *result, true));
}
