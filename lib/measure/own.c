// SPDX-License-Identifier: MIT
/*
 * A measurement that a marked program makes of itself, because HWTALLY_OUTPUT is set. Whatever goes
 * wrong is a finding in the result. If there can be no result, there is no caller to tell, so this
 * is the one place where the library prints.
 */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <hwtally/job.h>

#include "count/estimate/estimate.h"
#include "measure/measurement.h"
#include "os/file.h"
#include "os/process.h"
#include "region/family.h"
#include "region/own.h"

static struct {
	struct hwt_measurement *measurement;
	struct hwt_family *family;
	bool names_host;
	uint64_t error_stream; /* its identity at the start */
} own;

static const char *setting(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

static void note_failure(const char *variable)
{
	hwt_prefix_error("%s", variable);
	hwt_findings_add_error(&own.measurement->notes, HWT_ERROR);
}

/* A program that has closed its standard error may have a file of its own under that number. */
static void complain(const char *path, const char *reason)
{
	if (hwt_file_identity(STDERR_FILENO) == own.error_stream)
		dprintf(STDERR_FILENO, "hwtally: HWTALLY_OUTPUT: cannot write %s: %s\n", path,
			reason);
}

/* The path is settled now, as the program may change its folder. */
static void enter_family(const char *pattern)
{
	char *name hwt_auto_free = NULL, *folder hwt_auto_free = NULL, *path hwt_auto_free = NULL;

	own.names_host = strstr(pattern, "%h");
	if (hwt_job_expand_path(&name, pattern)) {
		note_failure("HWTALLY_OUTPUT");
		name = hwt_format("%s.%d", pattern, hwt_process_id());
	}
	if (name && *name != '/')
		hwt_real_path(&folder, ".");
	path = name ? hwt_format("%s%s%s", folder ?: "", folder ? "/" : "", name) : NULL;
	if (path)
		own.family = hwt_family_enter(own.measurement->regions, name, path);
}

static void choose_events(struct hwt_measurement *measurement)
{
	const struct hwt_measurement_options *options = &measurement->options;

	if (options->metrics && hwt_metrics_from_options(&measurement->metrics, options,
							 measurement->counting.machine)) {
		note_failure("HWTALLY_METRICS");
		hwt_metrics_free(measurement->metrics);
		measurement->metrics = NULL;
	}
	if (!measurement->metrics)
		measurement->options.flags |= HWT_MEASURE_COUNTS_ONLY;
	if (hwt_measure_choose_events(measurement) ||
	    hwt_measure_open_regions(measurement, false)) {
		note_failure("HWTALLY_EVENTS");
		hwt_regions_create(&measurement->regions, NULL, NULL, false);
	}
}

static void choose_breakdown(struct hwt_measurement *measurement)
{
	const char *per = setting("HWTALLY_PER");

	if (per && strcasecmp(per, "thread") == 0)
		measurement->options.flags |= HWT_MEASURE_BY_THREAD;
	else if (per)
		hwt_findings_add(&measurement->notes, HWT_WARNING, "bad-input", NULL,
				 "HWTALLY_PER must be 'thread' or empty, not '%s'", per);
}

static void start(void)
{
	const char *pattern = setting("HWTALLY_OUTPUT");
	struct hwt_measurement_options options = {
		.flags = HWT_MEASURE_REGIONS | HWT_ALLOW_MISSING,
		.events = setting("HWTALLY_EVENTS"),
		.metrics = setting("HWTALLY_METRICS"),
		.backend = hwt_is_simulated() ? "estimate" : NULL,
	};

	own.error_stream = hwt_file_identity(STDERR_FILENO);
	if (hwt_measure_new(&own.measurement, &options) == 0) {
		choose_events(own.measurement);
		choose_breakdown(own.measurement);
		if (own.measurement->regions)
			enter_family(pattern);
	}
	if (!own.family) {
		complain(pattern, hwt_last_error());
		hwt_own_result_end();
	}
}

struct hwt_store *hwt_own_result_start(void)
{
	if (setting("HWTALLY_OUTPUT"))
		hwt_without_write_signals(start);
	return own.family ? own.measurement->regions->store : NULL;
}

static int fill(struct hwt_result *result)
{
	struct hwt_measurement *measurement = own.measurement;
	int err = hwt_set_string(&result->backend, measurement->backend->name) ?:
			  hwt_result_set_job(result, own.names_host);

	result->elapsed_ns = hwt_now_ns() - measurement->regions->started_ns;
	if (!err)
		err = hwt_measure_collect_regions(measurement, HWT_REGIONS_TOTALS, result);
	if (!err && measurement->backend->simulated)
		err = hwt_inside_describe(result);
	if (!err)
		err = hwt_measure_complete(measurement, result, true);
	hwt_own_command(&result->command, &result->command_count);
	return err;
}

static void write_result(void)
{
	int err = hwt_family_write(own.family, own.measurement->regions->store, fill);

	if (err)
		complain(own.family->path, strerror(-err));
}

void hwt_own_result_write(void)
{
	if (own.family)
		hwt_without_write_signals(write_result);
}

bool hwt_own_result_end(void)
{
	bool started = own.family;

	hwt_measurement_close(own.measurement);
	own.measurement = NULL;
	own.family = NULL;
	return started;
}
