/* SPDX-License-Identifier: MIT */
/* The inside of a sampler. */
#ifndef HWT_PROFILE_PARTS_H
#define HWT_PROFILE_PARTS_H

#include <pthread.h>

#include "os/ring.h"
#include "profile/costs.h"
#include "profile/sampler.h"
#include "profile/tasks.h"

/* The most frames that a sample keeps of the kernel's stack, and of the user's. */
#define FRAMES_MAX 256

struct buffer {
	int fd; /* of the event that owns the ring, or -1 */
	struct hwt_ring ring;
	uint64_t due, visible; /* how far a drain must read, and how far it may */
	uint64_t full_at;      /* the head, when a record might last not have fitted; or 0 */
	uint64_t throttled_at; /* or 0 */
};

/* The records about tasks have a buffer of their own, so that no flood of samples loses them. */
struct cpu_buffers {
	int cpu;
	struct buffer samples, tasks;
};

struct sampled_event {
	size_t index; /* among the set's events */
	uint64_t samples;
	uint64_t exact; /* those that the CPU has placed at the very instruction */
};

struct hwt_sampler {
	const struct hwt_measurement_options *options;
	struct hwt_machine *machine;
	struct hwt_sampling sampling;
	struct cpu_buffers *cpus;
	size_t cpu_count;
	int *followers; /* the events that give the records about tasks */
	size_t follower_count;
	struct hwt_ring_reader *reader;
	uint64_t wall_offset_ns;	      /* from a record's time to that since 1970 */
	pthread_mutex_t lock;		      /* around all that follows */
	struct hwt_sampled_counter *counters; /* in the order of their IDs */
	size_t counter_count;
	struct sampled_event *events; /* as the profile numbers them */
	size_t event_count;
	struct hwt_costs *costs;
	struct hwt_module *kernel, *unknown;
	uint64_t lost, throttled_ns;
	bool throttled, tasks_lost;
	int err; /* the reader's, which can only run out of memory */
	struct hwt_sampled_tasks tasks;
	uint64_t spare[2][HWT_RECORD_MAX / sizeof(uint64_t)];
};

/* sampler.c: the frequency that is wanted, or the kernel's present limit if that is lower. */
uint64_t hwt_allowed_frequency(const struct hwt_sampler *sampler);

/* buffers.c */
int hwt_open_buffers(struct hwt_sampler *sampler);
void hwt_close_buffers(struct hwt_sampler *sampler);
struct cpu_buffers *hwt_buffers_of(const struct hwt_sampler *sampler, int cpu);

/* Asks for the records about the tasks that the counters sample. */
int hwt_follow_tasks(struct hwt_sampler *sampler, const struct hwt_counters *counters);

/* records.c: takes in all that the buffers hold. `context` is the sampler. */
void hwt_drain_buffers(void *context);

/* sample.c */
uint64_t hwt_sample_time(const struct perf_event_header *record);
int hwt_take_in_sample(struct hwt_sampler *sampler, const struct perf_event_header *record);

/* account.c: explains what the samples of each event leave out of its total. */
int hwt_account_for_totals(const struct hwt_sampler *sampler, const struct hwt_counters *counters,
			   struct hwt_profile *profile, struct hwt_result *result);

#endif
