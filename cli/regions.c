// SPDX-License-Identifier: MIT
/* --regions: a run in which the command counts its own regions too. */
#include <stdlib.h>
#include <strings.h>

#include <hwtally/region.h>

#include "regions.h"

/* It needs no counter, and no privilege that the regions do not need. */
#define CLOCK_ONLY "task-clock:u"

void regions_option(struct measure *measure, struct call *call)
{
	if (optarg && strcasecmp(optarg, "thread") != 0)
		usage_error(call, "it is --regions or --regions=thread, not '%s'", optarg);
	measure->regions = true;
	measure->by_thread |= optarg != NULL;
}

void regions_check(const struct measure *measure, const struct call *call)
{
	const struct hwt_options *asked = &measure->options;

	if (measure->by_thread && !measure->regions)
		usage_error(call, "--per thread is for --regions");
	if (!measure->regions)
		return;
	if (hwt_same(asked->backend, "estimate"))
		usage_error(call, "--estimate gives only totals, so it does not go with --regions");
	if (measure_is_direct(measure))
		usage_error(call, "--regions counts threads, and the %s backend counts whole CPUs",
			    asked->backend);
	if (!asked->command || asked->pid || asked->cpus || asked->cgroup ||
	    (asked->flags & HWT_ALL_CPUS) || measure->per != HWT_PER_TOTAL)
		usage_error(call, "--regions needs a command, and counts its threads: it does not "
				  "go with -p, -a, -C, -G or a breakdown by place");
}

static int open_store(struct measure *measure, struct hwt_regions **regions)
{
	int err = hwt_regions_new(regions, measure->events, &measure->options);

	if (!err || !measure->metrics)
		return err;
	err = measure_drop_extras(measure);
	return err < 0 ? err : hwt_regions_new(regions, measure->events, &measure->options);
}

/* Each thread's counters come on top of those that it inherits from us. */
static bool fits_twice(const struct measure *measure)
{
	char *list = need(hwt_format("%s,%s", measure->events, measure->events));
	struct hwt_events *events;
	bool fits = false;

	if (!hwt_events_parse(&events, measure->options.machine, measure->options.catalog, list)) {
		int *passes = need(calloc(events->count, sizeof(*passes)));
		int count = hwt_plan_passes(events, &measure->options, passes);

		fits = count == 0 || count == 1;
		free(passes);
		hwt_events_free(events);
	}
	free(list);
	return fits;
}

static int collect(const struct measure *measure, const struct hwt_regions *regions, bool whole,
		   struct hwt_result *result)
{
	unsigned int flags = measure->by_thread ? HWT_REGIONS_BY_THREAD : 0;

	if (whole)
		return hwt_regions_collect(regions, flags, result);
	hwt_findings_clear(&result->findings);
	need(hwt_findings_add(
		&result->findings, HWT_NOTE, "region-totals",
		"count fewer events, or run once more without --regions",
		"the counters are too few for both the whole program and its regions, "
		"so the totals are those of the regions"));
	return hwt_regions_collect(regions, flags | HWT_REGIONS_TOTALS, result);
}

int regions_run(struct measure *measure, struct hwt_result **result)
{
	struct hwt_regions *regions;
	int err = open_store(measure, &regions);
	bool whole;

	if (err)
		return err;
	whole = fits_twice(measure);
	if (setenv(HWT_REGIONS_VARIABLE, hwt_regions_path(regions), 1))
		need(NULL);
	err = measure_run_plain(measure, whole ? NULL : CLOCK_ONLY, result);
	if (!err) {
		err = collect(measure, regions, whole, *result);
		if (err) {
			hwt_result_free(*result);
			*result = NULL;
		}
	}
	hwt_regions_free(regions);
	return err;
}
