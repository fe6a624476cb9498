// SPDX-License-Identifier: MIT
/* Samples: every channel's totals at one moment. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "count/set.h"

int hwt_take_sample(struct hwt_counters *counters, struct hwt_sample **result)
{
	const struct hwt_backend *backend = counters->backend;
	struct hwt_sample *sample = *result;
	int err = backend->refresh ? backend->refresh(&counters->set) : 0;
	size_t size = counters->channel_count * sizeof(sample->readings[0]);

	if (err)
		return err;
	if (!sample || sample->count != counters->channel_count) {
		sample = realloc(sample, sizeof(*sample) + size);
		if (!sample)
			return hwt_no_memory();
		sample->count = counters->channel_count;
		*result = sample;
	}
	memset(sample->readings, 0, size);
	err = backend->read(&counters->set, sample->readings);
	counters->read_ns = hwt_now_ns();
	sample->counters = err ? NULL : counters;
	sample->time_ns = (counters->running ? counters->read_ns : counters->stopped_ns) -
			  counters->started_ns;
	return err;
}

int hwt_sample(struct hwt_counters *counters, struct hwt_sample **sample)
{
	int err;

	pthread_mutex_lock(&counters->lock);
	err = hwt_take_sample(counters, sample);
	pthread_mutex_unlock(&counters->lock);
	return err;
}

void hwt_sample_free(struct hwt_sample *sample)
{
	free(sample);
}
