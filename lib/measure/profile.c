// SPDX-License-Identifier: MIT
/* A measurement that also asks where its events happen. */
#include "count/set.h"
#include "measure/measurement.h"
#include "profile/sampler.h"
#include "profile/simulated.h"

#define RING_MAX ((uint64_t)1 << 30)

const char *hwt_profile_conflict(const struct hwt_measurement_options *options,
				 const struct hwt_backend *backend)
{
	bool tuned = options->period || options->frequency || options->ring_bytes;

	if (!(options->flags & HWT_MEASURE_PROFILE))
		return tuned || options->flags & HWT_MEASURE_STACKS ?
			       "-g, -c, -F and --ring-size are only for a profile" :
			       NULL;
	if (backend->direct)
		return "the msr and kmod backends cannot sample, so they give no profile";
	if (options->interval_ns || options->per ||
	    options->flags & (HWT_MEASURE_REGIONS | HWT_MEASURE_PASSES))
		return "a profile does not go with -I, --per, --regions or --passes";
	if (backend->simulated && tuned)
		return "--estimate takes no samples, so it does not go with -c, -F or --ring-size";
	if (options->period && options->frequency)
		return "give a period with -c or a frequency with -F, but not both";
	if (options->period > INT64_MAX)
		return "the period of -c must be below 2^63";
	return options->ring_bytes > RING_MAX ? "--ring-size may be at most 1 GiB" : NULL;
}

static int choose_clock(struct hwt_measurement *measurement)
{
	measurement->may_use_clock = false;
	return hwt_measure_parse(measurement, "cpu-clock", &measurement->events);
}

static int open_sampled(struct hwt_measurement *measurement)
{
	int err = hwt_sampler_new(&measurement->sampler, &measurement->options,
				  measurement->counting.machine, &measurement->modules);

	if (!err)
		err = hwt_measure_open_all(measurement, &measurement->counting,
					   &measurement->counters);
	return err ?: hwt_sampler_start(measurement->sampler, measurement->counters);
}

/* Only a try shows whether cycles can be sampled: some hypervisors count, but give no interrupt. */
int hwt_measure_open_sampled(struct hwt_measurement *measurement)
{
	int err = open_sampled(measurement);

	if (!err || !measurement->may_use_clock)
		return err;
	hwt_close(measurement->counters);
	hwt_sampler_free(measurement->sampler);
	measurement->counters = NULL;
	measurement->sampler = NULL;
	return choose_clock(measurement) ?: open_sampled(measurement);
}

int hwt_measure_choose_sampled(struct hwt_measurement *measurement)
{
	int err = hwt_measure_parse(measurement, "cycles", &measurement->events);

	measurement->may_use_clock = true;
	return err || !measurement->events->items[0]->missing ? err : choose_clock(measurement);
}

int hwt_measure_collect_profile(struct hwt_measurement *measurement, struct hwt_result *result)
{
	if (measurement->sampler)
		return hwt_sampler_finish(measurement->sampler, measurement->counters, result);
	if (measurement->options.flags & HWT_MEASURE_PROFILE)
		return hwt_add_simulated_profile(&measurement->counters->set, &measurement->modules,
						 result);
	return 0;
}
