// SPDX-License-Identifier: MIT
/* Samples: every channel's totals at one moment. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "count/set.h"

int hwt_take_sample(struct hwt_counters *counters, struct hwt_sample **sample)
{
	const struct hwt_backend *backend = counters->backend;
	struct hwt_sample *taken = *sample;
	int err = backend->refresh ? backend->refresh(&counters->set) : 0;
	size_t size = counters->channel_count * sizeof(taken->readings[0]);

	if (err)
		return err;
	if (!taken || taken->count != counters->channel_count) {
		taken = realloc(taken, sizeof(*taken) + size);
		if (!taken)
			return hwt_no_memory();
		taken->count = counters->channel_count;
		*sample = taken;
	}
	memset(taken->readings, 0, size);
	taken->times = (struct hwt_ring_times){ 0 };
	err = backend->read(&counters->set, taken->readings);
	counters->read_ns = hwt_now_ns();
	taken->counters = err ? NULL : counters;
	taken->time_ns = (counters->running ? counters->read_ns : counters->stopped_ns) -
			 counters->started_ns;
	return err;
}

int hwt_sample(struct hwt_counters *counters, struct hwt_sample **sample)
{
	int err;

	pthread_mutex_lock(&counters->lock);
	err = hwt_take_sample(counters, sample);
	if (!err && counters->backend->add_ring_times)
		counters->backend->add_ring_times(&counters->set, *sample);
	pthread_mutex_unlock(&counters->lock);
	return err;
}

void hwt_sample_free(struct hwt_sample *sample)
{
	free(sample);
}
