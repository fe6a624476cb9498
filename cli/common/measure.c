// SPDX-License-Identifier: MIT
/* From a command line to the options of a measurement. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/privilege.h>

#include "common/measure.h"

static void set_backend(struct measure *measure, struct call *call, const char *name)
{
	const char *earlier = measure->options.backend, *backend = hwt_backend_name(name);

	if (!backend)
		usage_error(call, "--backend is perf, msr or kmod, not '%s'", name);
	if (earlier && earlier != backend)
		usage_error(call, "choose one backend, not both %s and %s", earlier, backend);
	measure->options.backend = backend;
}

static void set_pin(struct measure *measure, struct call *call, bool each_thread)
{
	struct hwt_measurement_options *options = &measure->options;

	if (options->pin && !(options->flags & HWT_PIN_THREADS) == each_thread)
		usage_error(call, "choose --pin or --pin-threads, not both");
	options->pin = optarg;
	options->flags |= each_thread ? HWT_PIN_THREADS : 0;
}

static enum hwt_per parse_per(struct call *call)
{
	for (enum hwt_per per = HWT_PER_TOTAL; hwt_per_name(per); per++)
		if (strcasecmp(optarg, hwt_per_name(per)) == 0)
			return per;
	usage_error(
		call,
		"--per is thread, process, cgroup, cpu, core, die, socket, node or box, not '%s'",
		optarg);
}

bool measure_option(struct measure *measure, struct call *call, int option)
{
	switch (option) {
	case 'e':
		join_argument(&measure->event_names);
		measure->options.events = measure->event_names;
		break;
	case 'M':
		join_argument(&measure->metric_names);
		measure->options.metrics = measure->metric_names;
		break;
	case OPTION_METRICS_FILE:
		append_item(measure->metrics_files, measure->options.metrics_file_count, optarg);
		measure->options.metrics_files = measure->metrics_files;
		break;
	case OPTION_BACKEND:
	case OPTION_ESTIMATE:
		set_backend(measure, call, option == OPTION_BACKEND ? optarg : "estimate");
		break;
	case OPTION_CACHE:
		measure->options.caches = optarg;
		break;
	case OPTION_CACHES_FILE:
		measure->options.caches_file = optarg;
		break;
	case OPTION_FIXED_ENVIRONMENT:
		measure->options.flags |= HWT_MEASURE_FIXED_ENVIRONMENT;
		break;
	case OPTION_FORCE:
		measure->options.flags |= HWT_FORCE;
		break;
	case OPTION_ALLOW_MISSING:
		measure->options.flags |= HWT_ALLOW_MISSING;
		break;
	case OPTION_PIN:
	case OPTION_PIN_THREADS:
		set_pin(measure, call, option == OPTION_PIN_THREADS);
		break;
	case 'a':
		measure->options.flags |= HWT_ALL_CPUS;
		break;
	case 'C':
		measure->options.cpus = optarg;
		break;
	case 'G':
		join_argument(&measure->cgroups);
		measure->options.cgroups = measure->cgroups;
		break;
	case OPTION_UNIT:
		join_argument(&measure->units);
		measure->options.units = measure->units;
		break;
	case 'p':
		join_argument(&measure->processes);
		measure->options.processes = measure->processes;
		break;
	case 't':
		join_argument(&measure->threads);
		measure->options.threads = measure->threads;
		break;
	case OPTION_CHILDREN:
		measure->options.flags |= HWT_CHILDREN;
		break;
	case 'A':
		measure->options.per = HWT_PER_CPU;
		break;
	case OPTION_PER:
		measure->options.per = parse_per(call);
		break;
	default:
		return false;
	}
	return true;
}

bool measure_has_target(const struct measure *measure)
{
	const struct hwt_measurement_options *options = &measure->options;

	return options->cpus || hwt_names_tasks(options) || hwt_names_cgroups(options);
}

bool measure_is_strict(const struct measure *measure)
{
	const struct hwt_measurement_options *options = &measure->options;

	return (options->events || options->metrics) &&
	       (!(options->flags & HWT_ALLOW_MISSING) || measure->excuses_unsupported);
}

int measure_drop_privilege(const struct measure *measure)
{
	bool needs_devices = hwt_same(measure->options.backend, "msr");

	return hwt_privilege_drop(needs_devices ? HWT_KEEP_DEVICES : HWT_KEEP_PERFMON);
}

static void finish_options(struct measure *measure, const struct call *call)
{
	measure->options.size = sizeof(measure->options);
	measure->options.catalog = call->catalog;
}

static enum hwt_action take_signals(int64_t command, void *context)
{
	struct signals *signals = &((struct measure *)context)->signals;

	if (signals_take(signals, command))
		return HWT_STOP;
	return signals->received ? HWT_FINISH : HWT_CONTINUE;
}

static void show_simulated(uint64_t instructions, void *context)
{
	char digits[HWT_DIGITS_MAX];

	if (instructions)
		show_progress("simulated %s million instructions",
			      hwt_spell_number(digits, instructions / 1000000, true));
	else
		show_progress(NULL);
}

int measure_prepare(struct measure *measure, struct call *call)
{
	const char *conflict = hwt_measurement_conflict(&measure->options);
	int err;

	if (conflict)
		usage_error(call, "%s", conflict);
	finish_options(measure, call);
	err = measure_drop_privilege(measure) ?: signals_block(&measure->signals);
	if (!err)
		err = hwt_machine_open(&call->machine, NULL);
	measure->options.flags |= HWT_OWN_DESCRIPTORS;
	measure->options.machine = call->machine;
	measure->options.wake_fd = measure->signals.fd;
	measure->options.on_wake = take_signals;
	if (hwt_terminal_width(stderr) >= 0)
		measure->options.on_progress = show_simulated;
	measure->options.context = measure;
	return err;
}

void measure_close(struct hwt_measurement *measurement, bool reported)
{
	if (hwt_measurement_close(measurement) && !reported)
		print_last_error();
}

int measure_select_metrics(struct measure *measure, struct call *call, struct hwt_machine *machine)
{
	finish_options(measure, call);
	return measure->metric_names || measure->options.metrics_file_count ?
		       hwt_metrics_from_options(&measure->metrics, &measure->options, machine) :
		       0;
}

int measure_add_metrics(struct measure *measure, struct hwt_result *result)
{
	size_t known = result->findings.count;
	int err = measure->metrics ? hwt_result_add_metrics(result, measure->metrics) : 0;

	for (size_t i = known; i < result->findings.count; i++)
		measure->lacks_metric |= result->findings.items[i]->severity == HWT_ERROR;
	return err;
}

void measure_clear(struct measure *measure)
{
	hwt_metrics_free(measure->metrics);
	free(measure->event_names);
	free(measure->metric_names);
	free(measure->processes);
	free(measure->threads);
	free(measure->cgroups);
	free(measure->units);
	free(measure->metrics_files);
}
