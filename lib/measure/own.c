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

#include "measure/measurement.h"
#include "os/file.h"
#include "os/process.h"
#include "region/collector.h"
#include "region/own.h"

static struct {
	struct hwt_measurement *measurement;
	char *path;
	bool names_host;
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

static void complain(const char *path, const char *reason)
{
	dprintf(STDERR_FILENO, "hwtally: HWTALLY_OUTPUT: cannot write %s: %s\n", path, reason);
}

/* The path is settled now, as the program may change its folder, and its children share the file.
 */
static void choose_path(const char *pattern)
{
	char *path, *folder = NULL;

	own.names_host = strstr(pattern, "%h");
	if (hwt_job_expand_path(&path, pattern)) {
		note_failure("HWTALLY_OUTPUT");
		path = hwt_format("%s.%d", pattern, hwt_process_id());
	}
	if (path && *path != '/')
		hwt_real_path(&folder, ".");
	if (path)
		own.path = folder ? hwt_format("%s/%s", folder, path) : strdup(path);
	free(folder);
	free(path);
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

struct hwt_store *hwt_own_result_start(void)
{
	const char *pattern = setting("HWTALLY_OUTPUT");
	struct hwt_measurement_options options = {
		.flags = HWT_MEASURE_REGIONS | HWT_ALLOW_MISSING,
	};

	if (!pattern)
		return NULL;
	options.events = setting("HWTALLY_EVENTS");
	options.metrics = setting("HWTALLY_METRICS");
	if (hwt_measure_new(&own.measurement, &options) == 0) {
		choose_path(pattern);
		choose_events(own.measurement);
		choose_breakdown(own.measurement);
		if (own.path && own.measurement->regions)
			return own.measurement->regions->store;
	}
	complain(pattern, hwt_last_error());
	return NULL;
}

static int fill(struct hwt_result *result)
{
	struct hwt_measurement *measurement = own.measurement;
	int err = hwt_set_string(&result->backend, "perf") ?:
			  hwt_result_set_job(result, own.names_host);

	result->elapsed_ns = hwt_now_ns() - measurement->regions->started_ns;
	if (!err)
		err = hwt_measure_collect_regions(measurement, HWT_REGIONS_TOTALS, result);
	if (!err)
		err = hwt_measure_complete(measurement, result, true);
	hwt_own_command(&result->command, &result->command_count);
	return err;
}

/* Each process of a family writes all that is known when it ends, so the last one has it all. */
static int write_to(FILE *file)
{
	struct hwt_result *result = hwt_result_new();
	int err;

	if (!result)
		return -ENOMEM;
	hwt_lock_file(file);
	if (fill(result))
		hwt_findings_add_error(&result->findings, HWT_ERROR);
	err = hwt_empty_file(file) ?: hwt_result_write(result, file);
	hwt_result_free(result);
	return err;
}

void hwt_own_result_write(void)
{
	FILE *file;
	int err;

	/* A program without regions, such as the launcher, must not replace the result. */
	if (!own.measurement || !hwt_load(own.measurement->regions->store->thread_count))
		return;
	file = fopen(own.path, "ae");
	err = file ? write_to(file) : -errno;
	if (file && fclose(file) && !err)
		err = -errno;
	if (err)
		complain(own.path, strerror(-err));
}
