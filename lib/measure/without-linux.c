// SPDX-License-Identifier: MIT
/*
 * What answers, on Windows, for the folders that only Linux builds. hwt_need_linux() refuses each
 * feature where it is first asked for, so few of these are ever called.
 */
#include "count/estimate/estimate.h"
#include "count/set.h"
#include "os/process.h"
#include "profile/sampler.h"
#include "profile/simulated.h"
#include "region/collector.h"

const struct hwt_backend hwt_perf_backend = { .name = "perf", .by_task = true };
const struct hwt_backend hwt_estimate_backend = { .name = "estimate", .simulated = true };
const struct hwt_backend hwt_inside_backend;

bool hwt_counts_inside(const struct hwt_set *set)
{
	return false;
}

/* Regions */

int hwt_regions_create(struct hwt_regions **regions, const struct hwt_counters *trial,
		       const char *catalog, bool named)
{
	return hwt_need_linux("--regions");
}

int hwt_regions_collect(const struct hwt_regions *regions, unsigned int flags,
			struct hwt_result *result)
{
	return hwt_need_linux("--regions");
}

struct hwt_options hwt_regions_trial_options(const struct hwt_options *given)
{
	return *given;
}

const char *hwt_regions_default_events(void)
{
	return "instructions";
}

const char *hwt_regions_path(const struct hwt_regions *regions)
{
	return "";
}

void hwt_regions_free(struct hwt_regions *regions)
{
}

/* Profiles */

int hwt_sampler_new(struct hwt_sampler **sampler, const struct hwt_measurement_options *options,
		    struct hwt_machine *machine, struct hwt_modules *modules)
{
	return hwt_need_linux("a profile");
}

int hwt_sampler_start(struct hwt_sampler *sampler, const struct hwt_counters *counters)
{
	return hwt_need_linux("a profile");
}

int hwt_sampler_finish(struct hwt_sampler *sampler, const struct hwt_counters *counters,
		       struct hwt_result *result)
{
	return hwt_need_linux("a profile");
}

int hwt_add_simulated_profile(const struct hwt_set *set, struct hwt_modules *modules,
			      struct hwt_result *result)
{
	return hwt_need_linux("a profile");
}

const struct hwt_sampling *hwt_sampler_sampling(const struct hwt_sampler *sampler)
{
	return NULL;
}

void hwt_sampler_free(struct hwt_sampler *sampler)
{
}

void hwt_modules_clear(struct hwt_modules *modules)
{
}
