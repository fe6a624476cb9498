// SPDX-License-Identifier: MIT
/*
 * A result from environment variables alone. What goes wrong is a finding in that result. If there
 * can be none, no caller is there to be told, so this is the one place where the library prints.
 */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <hwtally/job.h>
#include <hwtally/metric.h>
#include <hwtally/util.h>

#include "os/file.h"
#include "os/process.h"
#include "region/collector.h"
#include "region/own.h"

static struct {
	struct hwt_regions *regions;
	struct hwt_options options;
	struct hwt_metrics *metrics;
	struct hwt_findings findings;
	char *path;
	bool names_host;
	unsigned int flags;
} own;

static const char *setting(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

static void note_failure(const char *variable)
{
	hwt_prefix_error("%s", variable);
	hwt_findings_add_error(&own.findings, HWT_ERROR);
}

static void complain(const char *path, const char *reason)
{
	dprintf(STDERR_FILENO, "hwtally: HWTALLY_OUTPUT: cannot write %s: %s\n", path, reason);
}

/* Now, because the program may change its folder, and so that forked children add to one file. */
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

static const char *choose_metrics(void)
{
	const char *names = setting("HWTALLY_METRICS"), *events;

	if (!names)
		return "";
	if (hwt_metrics_new(&own.metrics, own.options.machine, NULL) ||
	    hwt_metrics_add(own.metrics, names)) {
		note_failure("HWTALLY_METRICS");
		hwt_metrics_free(own.metrics);
		own.metrics = NULL;
		return "";
	}
	events = hwt_metrics_events(own.metrics);
	return events ? events : "";
}

static void choose_events(void)
{
	const char *named = setting("HWTALLY_EVENTS"), *more = choose_metrics();
	char *events;

	if (!named)
		named = *more ? "" : hwt_regions_default_events();
	events = hwt_format("%s%s%s", named, *named && *more ? "," : "", more);
	if (!events || hwt_regions_create(&own.regions, events, &own.options, false)) {
		note_failure("HWTALLY_EVENTS");
		hwt_regions_create(&own.regions, NULL, &own.options, false);
	}
	free(events);
}

static void choose_breakdown(void)
{
	const char *per = setting("HWTALLY_PER");

	own.flags = HWT_REGIONS_TOTALS;
	if (per && strcasecmp(per, "thread") == 0)
		own.flags |= HWT_REGIONS_BY_THREAD;
	else if (per)
		hwt_findings_add(&own.findings, HWT_WARNING, "bad-input", NULL,
				 "HWTALLY_PER is 'thread' or empty, not '%s'", per);
}

struct hwt_store *hwt_own_result_start(void)
{
	const char *pattern = setting("HWTALLY_OUTPUT");

	if (!pattern)
		return NULL;
	if (hwt_machine_open(&own.options.machine, NULL)) {
		complain(pattern, hwt_last_error());
		return NULL;
	}
	own.options.size = sizeof(own.options);
	own.options.flags = HWT_ALLOW_MISSING;
	choose_path(pattern);
	choose_events();
	choose_breakdown();
	if (own.path && own.regions)
		return own.regions->store;
	complain(pattern, hwt_last_error());
	return NULL;
}

static int fill(struct hwt_result *result)
{
	int err = hwt_findings_append(&result->findings, &own.findings);

	hwt_own_command(&result->command, &result->command_count);
	result->elapsed_ns = hwt_now_ns() - own.regions->started_ns;
	if (!err)
		err = hwt_set_string(&result->backend, "perf");
	if (!err)
		err = hwt_result_set_machine(result, own.options.machine);
	if (!err)
		err = hwt_result_set_job(result, own.names_host);
	if (!err)
		err = hwt_regions_collect(own.regions, own.flags, result);
	if (!err && own.metrics)
		err = hwt_result_add_metrics(result, own.metrics);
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
	if (!own.regions || !hwt_load(own.regions->store->thread_count))
		return;
	file = fopen(own.path, "ae");
	err = file ? write_to(file) : -errno;
	if (file && fclose(file) && !err)
		err = -errno;
	if (err)
		complain(own.path, strerror(-err));
}
