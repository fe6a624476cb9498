/* SPDX-License-Identifier: MIT */
/* The inside of a counter set. */
#ifndef HWT_COUNT_SET_H
#define HWT_COUNT_SET_H

#include <pthread.h>

#include "count/backend.h"
#include "count/estimate/estimate.h"
#include "os/command.h"
#include "count/fast.h"
#include "count/zero.h"
#include "diagnose/zero.h"

struct hwt_sample {
	const struct hwt_counters *counters;
	uint64_t time_ns;	     /* since the start */
	struct hwt_ring_times times; /* likewise; 0 unless an event needs them */
	size_t count;
	struct hwt_reading readings[];
};

struct hwt_event_state {
	const struct hwt_finding *lost;	       /* why it cannot be counted at all */
	const struct hwt_finding *unscheduled; /* diagnosed when it first went without a counter */
};

struct hwt_layout_row {
	struct hwt_place place;
	struct hwt_task task; /* it borrows the cgroup, and has a name only if it has no ID */
	size_t named_after;   /* the number of a task, or 0 */
};

/* Which row each channel counts towards. It is kept, because intervals ask again and again. */
struct hwt_layout {
	enum hwt_per per;
	size_t channel_count;
	size_t *channel_rows;
	struct hwt_layout_row *rows;
	size_t row_count;
	size_t times_row;	   /* as in perf the first, unless that is a task's */
	struct hwt_tally *tallies; /* by row, then by event */
	struct hwt_value *values;  /* of one row */
};

/* How a measurement wants its command to be run, beyond what the options of a set can say. */
struct hwt_command_setup {
	char *const *environment; /* or NULL for ours; valid only while opening */
	struct hwt_estimate_request estimate;
};

struct hwt_counters {
	struct hwt_fast fast;
	struct hwt_set set;
	const struct hwt_backend *backend;
	bool owns_machine;
	char *target;
	struct hwt_event_state *states;
	struct hwt_channel *channels;
	size_t channel_count;
	struct hwt_task *tasks; /* the first has the number 1 */
	size_t task_count;
	struct hwt_command command;
	struct hwt_pinning *pinning; /* with HWT_PIN_THREADS */
	struct hwt_command_setup setup;
	int process;		/* a descriptor that tells when one process ends, or -1 */
	size_t ended_processes; /* so many of the targets' first ones are known to have */
	uint64_t process_identity;
	bool running;
	bool launched;	     /* the command has been told to run */
	bool has_cpu_times;  /* user_time or system_time is among the events */
	uint64_t started_ns; /* 0 before the first start */
	uint64_t stopped_ns;
	bool paused; /* the command has run while the set stood still */
	uint64_t read_ns;
	pthread_mutex_t lock; /* around the backend's calls, as any thread may ask for a read */
	struct hwt_sample *scratch;
	struct hwt_layout layout;
	struct hwt_zeros zeros;
	struct hwt_relations relations;
};

static inline struct hwt_counters *hwt_counters_of(const struct hwt_set *set)
{
	return (struct hwt_counters *)((char *)set - offsetof(struct hwt_counters, set));
}

/* Opens `events` or `parsed`. The last two may be NULL, and `sampling` must outlive the set. */
int hwt_open_set(struct hwt_counters **counters, const char *events,
		 const struct hwt_events *parsed, const struct hwt_options *options,
		 const struct hwt_command_setup *setup, const struct hwt_sampling *sampling);

/* Refuses options that contradict each other or the machine, and works out the set's target. */
int hwt_choose_target(struct hwt_counters *counters);

/* pin.c. The first replaces the command's environment, and the second follows its pinning. */
int hwt_pinning_open(struct hwt_counters *counters, const struct hwt_cpuset *cpus,
		     char *const **environment);
void hwt_pinning_start(struct hwt_counters *counters);

/* Pins the threads that are new, if it is time to. Returns the next such time. */
uint64_t hwt_pinning_poll(struct hwt_counters *counters, uint64_t now);
void hwt_pinning_close(struct hwt_pinning *pinning);

/* Watches the first of the targets' processes that is not known to have ended. */
void hwt_watch_targets(struct hwt_counters *counters);

/*
 * The two halves of hwt_start(). The first starts the counters, or starts them again after
 * hwt_stop(). The second runs the command, if there is one; it comes first with HWT_LATE_START.
 */
int hwt_resume(struct hwt_counters *counters);
int hwt_launch(struct hwt_counters *counters);

/* times.c: duration_time, user_time and system_time, which come from samples and have no channel.
 */
bool hwt_is_time(const struct hwt_counters *counters, size_t event);
int hwt_times_open(struct hwt_counters *counters);

/* The time between two samples. NULL `before` is the start. */
uint64_t hwt_time_between(const struct hwt_counters *counters, size_t event,
			  const struct hwt_sample *before, const struct hwt_sample *after);

/* Adds the command's user and system time, if the result covers all of its run. */
void hwt_add_command_times(const struct hwt_counters *counters, struct hwt_result *result);

/* hwt_sample(), for a caller that holds the lock. */
int hwt_take_sample(struct hwt_counters *counters, struct hwt_sample **sample);

/* Makes the layout fit the first `channel_count` channels and this breakdown. */
int hwt_lay_out(struct hwt_counters *counters, size_t channel_count, enum hwt_per per);
void hwt_layout_clear(struct hwt_layout *layout);

#endif
