/* SPDX-License-Identifier: MIT */
/*
 * Sampling one run. The calls come in the order of this file, and return 0 or a negative errno and
 * the last error. A thread of its own empties the kernel's buffers while the program runs.
 */
#ifndef HWT_PROFILE_SAMPLER_H
#define HWT_PROFILE_SAMPLER_H

#include <hwtally/measure.h>

#include "count/sampling.h"
#include "symbol/symbol.h"

struct hwt_sampler;

/* Makes the buffers. Free *sampler even after a failure. All arguments must outlive it. */
int hwt_sampler_new(struct hwt_sampler **sampler, const struct hwt_measurement_options *options,
		    struct hwt_machine *machine, struct hwt_modules *modules);

/* What to open the counters with. */
const struct hwt_sampling *hwt_sampler_sampling(const struct hwt_sampler *sampler);

/* Call it before the counters start. It fails if none of their events can be sampled. */
int hwt_sampler_start(struct hwt_sampler *sampler, const struct hwt_counters *counters);

/* Once the counters have stopped, it gives their result its profile. */
int hwt_sampler_finish(struct hwt_sampler *sampler, const struct hwt_counters *counters,
		       struct hwt_result *result);

/* Accepts NULL. Close the counters first. */
void hwt_sampler_free(struct hwt_sampler *sampler);

#endif
