// SPDX-License-Identifier: MIT
/* --regions: a run in which the command counts its own regions too. */
#include <stdlib.h>

#include <hwtally/region.h>

#include "common/regions.h"

/* It needs no counter, and no privilege that the regions do not need. */
#define CLOCK_ONLY "task-clock:u"

void regions_check(const struct measure *measure, const struct call *call)
{
	const struct hwt_options *asked = &measure->options;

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

	if (err && !measure_recover(measure, err))
		err = hwt_regions_new(regions, measure->events, &measure->options);
	return err;
}

/* Each thread's counters come on top of those that it inherits from us. */
static bool fits_twice(const struct measure *measure)
{
	char *list = need(hwt_format("%s,%s", measure->events, measure->events));
	bool fits = measure_fits(measure, list) > 0;

	free(list);
	return fits;
}

static int collect(const struct hwt_regions *regions, unsigned int flags, bool whole,
		   struct hwt_result *result)
{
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

int regions_run(struct measure *measure, bool by_thread, struct hwt_result **result)
{
	struct hwt_regions *regions;
	int err = open_store(measure, &regions);
	bool whole;

	if (err)
		return err;
	whole = fits_twice(measure);
	if (setenv(HWT_REGIONS_VARIABLE, hwt_regions_path(regions), 1))
		need(NULL);
	err = measure_run(measure, whole ? NULL : CLOCK_ONLY, result);
	if (!err) {
		err = collect(regions, by_thread ? HWT_REGIONS_BY_THREAD : 0, whole, *result);
		if (err) {
			hwt_result_free(*result);
			*result = NULL;
		}
	}
	hwt_regions_free(regions);
	return err;
}
