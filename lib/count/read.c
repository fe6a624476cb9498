// SPDX-License-Identifier: MIT
/* hwt_read(): from the mapped pages, or else with as few system calls as the set allows. */

#include <hwtally/util.h>

#include "count/set.h"

const struct hwt_fast *hwt_counters_fast(const struct hwt_counters *counters)
{
	return &counters->fast;
}

/* A migration just before the instruction would make it fault on a counter that some cores lack. */
static bool on_every_core(const struct hwt_fast *fast, uint32_t index)
{
#if defined(__x86_64__)
	const uint32_t first_fixed = (1U << 30) + 1;
#else
	const uint32_t first_fixed = 32;
#endif
	uint32_t counter = index >= first_fixed ? HWT_FIXED(index - first_fixed) : index - 1;

	return counter < 64 && fast->common_counters >> counter & 1;
}

/* Every lock only ever grows, so their sum changes whenever one does. */
static uint32_t sum_of_locks(const struct hwt_fast *fast, size_t event)
{
	uint32_t sum = 0;

	for (unsigned int type = 0; type < fast->core_types; type++)
		sum += fast->pages[type][event]->lock;
	return sum;
}

/* The page of a core type that the thread has left holds its final count and running time. */
static bool sum_core_types(const struct hwt_fast *fast, size_t event, hwt_counter_reader *reader,
			   uint64_t *value, uint64_t *lost)
{
	uint64_t enabled = 0, running = 0, counter;
	unsigned int active = 0;

	*value = 0;
	for (unsigned int type = 0; type < fast->core_types; type++) {
		hwt_page *page = fast->pages[type][event];
		uint32_t index = page->index;

		running += page->time_running;
		if (!index) {
			*value += (uint64_t)page->offset;
			continue;
		}
		if (!on_every_core(fast, index) || !reader(index, &counter))
			return false;
		*value += hwt_page_total(page, counter);
		enabled = page->time_enabled;
		active++;
	}
	*lost = 0;
	/* Time that was really lost is for the backend to account. */
	return active == 1 && enabled <= running + HWT_HYBRID_SLACK_NS;
}

bool hwt_hybrid_read(const struct hwt_fast *fast, hwt_counter_reader *reader, uint64_t *values,
		     uint64_t *lost)
{
	for (size_t event = 0; event < fast->count; event++) {
		uint32_t locks;
		bool whole;

		do {
			locks = sum_of_locks(fast, event);
			hwt_barrier();
			whole = sum_core_types(fast, event, reader, &values[event], lost);
			hwt_barrier();
		} while (sum_of_locks(fast, event) != locks);
		if (!whole)
			return false;
	}
	return true;
}

static int sum_channels(const struct hwt_counters *counters, const struct hwt_sample *sample,
			uint64_t *values, uint64_t *lost)
{
	int doubt = 0;

	*lost = 0;
	for (size_t i = 0; i < counters->set.events->count; i++) {
		values[i] =
			hwt_is_time(counters, i) ? hwt_time_between(counters, i, NULL, sample) : 0;
		doubt |= counters->states[i].lost != NULL;
	}
	for (size_t i = 0; i < sample->count; i++) {
		const struct hwt_reading *reading = &sample->readings[i];

		values[counters->channels[i].event] += reading->raw;
		if (reading->enabled_ns > reading->running_ns)
			*lost += reading->enabled_ns - reading->running_ns;
		doubt |= reading->status != HWT_COUNTED || reading->gaps;
	}
	return doubt;
}

int hwt_slow_read(struct hwt_counters *counters, uint64_t *values, uint64_t *lost)
{
	int result;

	if (counters->fast.owner->hybrid_thread == __builtin_thread_pointer() &&
	    hwt_hybrid_read(&counters->fast, hwt_read_counter, values, lost))
		return 0;
	pthread_mutex_lock(&counters->lock);
	result = hwt_take_sample(counters, &counters->scratch);
	if (result == 0 && counters->has_cpu_times)
		counters->backend->add_ring_times(&counters->set, counters->scratch);
	if (result == 0)
		result = sum_channels(counters, counters->scratch, values, lost);
	pthread_mutex_unlock(&counters->lock);
	return result;
}

/* Apart, so that hwt_read() itself needs no stack frame. */
__attribute__((noinline)) static int read_from_kernel(struct hwt_counters *counters,
						      uint64_t *values)
{
	uint64_t lost = 0;
	int result = 0;

	if (hwt_unlikely(!hwt_group_read(&counters->fast, values, &lost)))
		result = hwt_slow_read(counters, values, &lost);
	return result ? result : lost != 0;
}

int hwt_read(struct hwt_counters *counters, uint64_t *values)
{
	uint64_t lost;

	if (hwt_fast_read(&counters->fast, values, &lost))
		return lost != 0;
	return read_from_kernel(counters, values);
}
