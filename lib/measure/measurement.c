// SPDX-License-Identifier: MIT
/* The life of a measurement: its options, its start and its end. */
#include <stdlib.h>

#include <hwtally/streams.h>

#include "count/options.h"
#include "event/event.h"
#include "measure/measurement.h"

#define COUNTING_FLAGS                                                               \
	(HWT_INHERIT | HWT_ALL_CPUS | HWT_ALLOW_MISSING | HWT_FORCE | HWT_CHILDREN | \
	 HWT_NO_INHERIT | HWT_PIN_THREADS | HWT_OWN_DESCRIPTORS)
#define OWN_FLAGS                                                           \
	(HWT_MEASURE_REGIONS | HWT_MEASURE_BY_THREAD | HWT_MEASURE_PASSES | \
	 HWT_MEASURE_COUNTS_ONLY | HWT_MEASURE_USER | HWT_MEASURE_KERNEL | HWT_MEASURE_DISABLED)
#define PROFILE_FLAGS (HWT_MEASURE_PROFILE | HWT_MEASURE_STACKS)

static bool counts_cpus(const struct hwt_measurement_options *options)
{
	return options->cpus || hwt_names_cgroups(options) || options->flags & HWT_ALL_CPUS;
}

static const char *regions_conflict(const struct hwt_measurement_options *options,
				    const struct hwt_backend *backend)
{
	if (hwt_need_linux("--regions"))
		return hwt_last_finding()->message;
	if (backend->direct)
		return "--regions counts threads, but the msr and kmod backends count whole CPUs";
	if (!options->command || hwt_names_tasks(options) || counts_cpus(options) ||
	    (options->per && options->per != HWT_PER_THREAD))
		return "--regions counts the threads of a command, so it needs a command and does "
		       "not go with -p, -a, -C, -G or --per";
	if (options->interval_ns || options->flags & HWT_MEASURE_PASSES)
		return "--regions reports whole runs, so it does not go with -I or --passes";
	if ((options->flags & HWT_MEASURE_BY_THREAD || options->per) && options->repeats > 1)
		return "each run has different threads, so -r does not go with --regions=thread";
	return NULL;
}

const char *hwt_measurement_conflict(const struct hwt_measurement_options *options)
{
	const struct hwt_backend *backend = hwt_find_backend(options->backend);
	bool reruns = options->repeats > 1 || options->flags & HWT_MEASURE_PASSES;

	if (!backend)
		return hwt_last_finding()->message;
	if (hwt_window_conflict(options, backend))
		return hwt_window_conflict(options, backend);
	if (hwt_profile_conflict(options, backend))
		return hwt_profile_conflict(options, backend);
	if (!options->command && (reruns || options->pin))
		return "-r, --passes and --pin need a command";
	if (options->interval_ns && reruns)
		return "-I shows one run over time, so it does not go with -r or --passes";
	if ((options->caches || options->caches_file) && !backend->simulated)
		return "--cache and --machine choose what is simulated, so they need --estimate";
	if (options->flags & HWT_MEASURE_FIXED_ENVIRONMENT && !options->command)
		return "--fixed-environment needs a command";
	if (options->interval_ns && backend->simulated)
		return "--estimate gives only totals, so it does not go with -I";
	if (options->flags & HWT_MEASURE_REGIONS)
		return regions_conflict(options, backend);
	if (hwt_per_is_task(options->per) && options->flags & HWT_MEASURE_PASSES)
		return "each pass has different tasks, so --passes does not go with --per thread "
		       "or --per process";
	return options->flags & HWT_MEASURE_BY_THREAD ? "regions by thread need --regions" : NULL;
}

/* A task moves between CPUs, so only uncore events can be broken down while a task is counted. */
static int check_breakdown(const struct hwt_measurement *measurement)
{
	const struct hwt_measurement_options *options = &measurement->options;
	const struct hwt_events *events = measurement->events;

	if (!hwt_per_name(options->per))
		return hwt_fail(-EINVAL, "bad-input", NULL, "there is no breakdown %d",
				options->per);
	if ((options->per == HWT_PER_DIE || options->per == HWT_PER_NODE) &&
	    hwt_need_linux("a breakdown by die or node"))
		return -ENOSYS;
	for (size_t i = 0; options->per && i < events->count; i++)
		if (hwt_tool_event_of(events->items[i]) > HWT_DURATION_TIME)
			return hwt_fail(-EINVAL, "bad-input", "count task-clock instead",
					"%s cannot be broken down by %s", events->items[i]->name,
					hwt_per_name(options->per));
	if (options->per == HWT_PER_CGROUP && !hwt_names_cgroups(options))
		return hwt_fail(-EINVAL, "bad-input", "name them with -G, which takes patterns",
				"only counts of cgroups can be broken down by cgroup");
	if (options->per == HWT_PER_TOTAL || hwt_per_is_task(options->per) ||
	    counts_cpus(options) || measurement->backend->direct)
		return 0;
	for (size_t i = 0; i < events->count; i++)
		if (events->items[i]->encoding_count &&
		    events->items[i]->encodings[0]->kind == HWT_PMU_UNCORE)
			return 0;
	return hwt_fail(-EINVAL, "bad-input", "add -a, or -C with --pin",
			"a program moves between CPUs, so its counts cannot be broken down by %s",
			hwt_per_name(options->per));
}

int hwt_measure_new(struct hwt_measurement **measurement,
		    const struct hwt_measurement_options *options)
{
	static const struct hwt_sized kind = {
		.size = sizeof(*options),
		.first_size = offsetof(struct hwt_measurement_options, context) + sizeof(void *),
		.flags = HWT_MEASURE_FIXED_ENVIRONMENT | COUNTING_FLAGS | OWN_FLAGS | PROFILE_FLAGS,
	};
	struct hwt_measurement *made = *measurement = calloc(1, sizeof(*made));
	int err = made ? hwt_copy_sized(&made->options, options, &kind) : hwt_no_memory();

	if (err)
		return err;
	options = &made->options;
	/* With regions, it is they that are broken down by thread, and the totals stay whole. */
	if (options->flags & HWT_MEASURE_REGIONS && options->per == HWT_PER_THREAD) {
		made->options.flags |= HWT_MEASURE_BY_THREAD;
		made->options.per = HWT_PER_TOTAL;
	}
	made->counting = (struct hwt_options){
		.size = sizeof(made->counting),
		.flags = HWT_STOPPED | (options->flags & COUNTING_FLAGS),
		.backend = options->backend,
		.cpus = options->cpus,
		.cgroup = options->cgroup,
		.catalog = options->catalog,
		.pid = options->pid,
		.processes = options->processes,
		.threads = options->threads,
		.cgroups = options->cgroups,
		.units = options->units,
		.command = options->command,
		.pin = options->pin,
		.machine = options->machine,
		.caches = options->caches,
		.caches_file = options->caches_file,
	};
	if (hwt_per_is_task(options->per))
		made->counting.flags |= HWT_BY_TASK;
	if (options->per == HWT_PER_CGROUP)
		made->counting.flags |= HWT_BY_CGROUP;
	if (options->delay_ns || options->flags & HWT_MEASURE_DISABLED)
		made->counting.flags |= HWT_LATE_START;
	made->backend = hwt_find_backend(options->backend);
	if (!made->backend)
		return -EINVAL;
	return options->machine ? 0 : hwt_machine_open(&made->counting.machine, NULL);
}

static int prepare(struct hwt_measurement *measurement)
{
	const struct hwt_measurement_options *options = &measurement->options;
	const char *conflict = hwt_measurement_conflict(options);
	int err = 0;

	if (conflict)
		return hwt_fail(-EINVAL, "bad-input", NULL, "%s", conflict);
	if (!options->interval_ns != !options->on_interval)
		return hwt_fail(-EINVAL, "bad-input", NULL,
				"interval_ns and on_interval must be set together");
	if (options->metrics || options->metrics_file_count)
		err = hwt_metrics_from_options(&measurement->metrics, options,
					       measurement->counting.machine);
	if (!err)
		err = hwt_measure_choose_events(measurement);
	return err ?: check_breakdown(measurement);
}

int hwt_measurement_open(struct hwt_measurement **measurement,
			 const struct hwt_measurement_options *options)
{
	int err = hwt_measure_new(measurement, options) ?: prepare(*measurement);

	if (err) {
		hwt_measurement_close(*measurement);
		*measurement = NULL;
	}
	return err;
}

int hwt_measurement_open_like(struct hwt_measurement **measurement,
			      const struct hwt_measurement *first, const char *cgroup)
{
	struct hwt_measurement_options options = first->options;
	int err;

	options.cgroup = cgroup;
	options.cgroups = options.units = NULL;
	err = hwt_measure_new(measurement, &options) ?:
		      hwt_events_subset(&(*measurement)->events, first->events, NULL);
	if (err) {
		hwt_measurement_close(*measurement);
		*measurement = NULL;
	}
	return err;
}

int hwt_measurement_close(struct hwt_measurement *measurement)
{
	const struct hwt_finding *unrestored;

	if (!measurement)
		return 0;
	hwt_measure_end(measurement, -ECANCELED, NULL);
	unrestored = hwt_findings_find(&measurement->notes, "restore-incomplete");
	if (unrestored)
		hwt_raise(unrestored);
	hwt_findings_clear(&measurement->notes);
	hwt_modules_clear(&measurement->modules);
	hwt_events_free(measurement->events);
	hwt_events_free(measurement->named);
	hwt_metrics_free(measurement->metrics);
	if (!measurement->options.machine)
		hwt_machine_close(measurement->counting.machine);
	free(measurement);
	return unrestored ? -EIO : 0;
}

/* Both change what a program does, so a comparison needs to know them. */
static int record_inheritance(const struct hwt_measurement_options *options,
			      struct hwt_result *result)
{
	if (!options->command)
		return 0;
	result->fixed_environment = options->flags & HWT_MEASURE_FIXED_ENVIRONMENT;
	result->environment_bytes = result->fixed_environment ? 0 : hwt_environment_bytes();
	return hwt_set_string(&result->output, hwt_output_kind());
}

int hwt_measure_complete(struct hwt_measurement *measurement, struct hwt_result *result,
			 bool describe)
{
	int err = hwt_findings_append(&result->findings, &measurement->notes);

	if (!err && measurement->metrics && !(measurement->options.flags & HWT_MEASURE_COUNTS_ONLY))
		err = hwt_result_add_metrics(result, measurement->metrics);
	if (err || !describe)
		return err;
	return hwt_result_set_command(result, measurement->options.command) ?:
		       record_inheritance(&measurement->options, result)    ?:
		       hwt_result_set_machine(result, measurement->counting.machine);
}

int hwt_measure_give(struct hwt_result **result, int err)
{
	if (err) {
		hwt_result_free(*result);
		*result = NULL;
	}
	return err;
}

int hwt_measurement_run(struct hwt_measurement *measurement, struct hwt_result **result)
{
	const struct hwt_measurement_options *options = &measurement->options;
	struct hwt_passes *passes = NULL;
	int err = hwt_measure_expect(measurement, false);

	*result = NULL;
	measurement->interrupted = false;
	if (err)
		return err;
	if (!options->command && !hwt_names_tasks(options) && !options->on_wake &&
	    !options->on_interval && !options->timeout_ns)
		return hwt_fail(-EINVAL, "bad-input", "set on_wake, or use hwt_measurement_start()",
				"without a command or a process, nothing would end the run");
	if (!options->interval_ns)
		measurement->counting.flags |=
			HWT_WHOLE_RUN | (options->timeout_ns ? HWT_TIME_LIMIT : 0);
	if (options->flags & HWT_MEASURE_PASSES)
		err = hwt_passes_plan(&passes, measurement);
	if (passes || options->repeats > 1)
		hwt_mark_input(&measurement->input);
	if (!err)
		err = hwt_measure_repeat(measurement, passes, result);
	if (hwt_release_input(&measurement->input) && !err &&
	    !hwt_findings_add(
		    &(*result)->findings, HWT_WARNING, "input-not-repeated",
		    "save the input in a file, and redirect from that",
		    "standard input is a pipe, which cannot be rewound, so each run found "
		    "only what the runs before it had left"))
		err = hwt_no_memory();
	if (!err && passes)
		hwt_passes_note_drift(passes, &(*result)->findings);
	measurement->counting.flags &= ~(uint64_t)(HWT_WHOLE_RUN | HWT_TIME_LIMIT);
	hwt_passes_free(passes);
	return hwt_measure_give(result, err ?: hwt_measure_complete(measurement, *result, true));
}
