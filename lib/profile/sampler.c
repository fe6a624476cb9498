// SPDX-License-Identifier: MIT
/* The life of a sampler. */
#include <inttypes.h>
#include <string.h>

#include <hwtally/identity.h>

#include "machine/machine.h"
#include "profile/parts.h"

/* These are not round, so that sampling does not keep step with a timer of the program's. */
#define FREQUENCY 3989
#define FREQUENCY_WITH_STACKS 997

/* A file that a sample needs is opened this soon, before a script can delete it. */
#define DRAIN_EVERY_MS 50

/* A CPU that comes online during the run has no buffer, and its counts stay in the remainder. */
static int connect_counter(const struct hwt_sampled_counter *counter, void *context)
{
	struct hwt_sampler *sampler = context;
	const struct cpu_buffers *own = hwt_buffers_of(sampler, counter->cpu);
	int err;

	if (!own)
		return 0;
	pthread_mutex_lock(&sampler->lock);
	err = hwt_ring_share(counter->fd, own->samples.fd) ?:
		      hwt_append(sampler->counters, sampler->counter_count, *counter);
	pthread_mutex_unlock(&sampler->lock);
	return err;
}

/* The kernel refuses a frequency above its limit, which it lowers when sampling takes too long. */
uint64_t hwt_allowed_frequency(const struct hwt_sampler *sampler)
{
	const struct hwt_measurement_options *options = sampler->options;
	uint64_t usual = options->flags & HWT_MEASURE_STACKS ? FREQUENCY_WITH_STACKS : FREQUENCY;
	int64_t limit = INT64_MAX;

	hwt_host_read_number(hwt_machine_host(sampler->machine), &limit, HWT_SAMPLE_RATE_FILE);
	return HWT_MIN(options->frequency ?: usual, (uint64_t)HWT_MAX(limit, 1));
}

int hwt_sampler_new(struct hwt_sampler **sampler, const struct hwt_measurement_options *options,
		    struct hwt_machine *machine, struct hwt_modules *modules)
{
	struct hwt_sampler *made = *sampler = calloc(1, sizeof(*made));

	if (!made)
		return hwt_no_memory();
	pthread_mutex_init(&made->lock, NULL);
	made->options = options;
	made->machine = machine;
	made->sampling = (struct hwt_sampling){
		.period = options->period,
		.frequency = hwt_allowed_frequency(made),
		.frequency_given = options->frequency,
		.connect = connect_counter,
		.context = made,
	};
	made->wall_offset_ns = hwt_wall_ns() - hwt_now_ns();
	made->tasks.modules = modules;
	made->kernel = hwt_kernel_module(modules);
	made->unknown = hwt_unknown_module(modules);
	if (!made->kernel || !made->unknown)
		return -ENOMEM;
	return hwt_costs_new(&made->costs) ?: hwt_open_buffers(made);
}

const struct hwt_sampling *hwt_sampler_sampling(const struct hwt_sampler *sampler)
{
	return &sampler->sampling;
}

static int list_events(struct hwt_sampler *sampler, const struct hwt_counters *counters)
{
	const char *counted = NULL;

	for (size_t i = 0; i < hwt_event_count(counters); i++) {
		if (!hwt_sampled_rings(counters, i))
			counted = counted || hwt_event_missing(counters, i) ?
					  counted :
					  hwt_event_name(counters, i);
		else if (hwt_append(sampler->events, sampler->event_count,
				    (struct sampled_event){ i }))
			return -ENOMEM;
	}
	if (sampler->event_count)
		return 0;
	if (counted)
		return hwt_fail(-EOPNOTSUPP, "cannot-sample",
				"count it with hwtally stat, or profile another event, such as "
				"cpu-clock",
				"%s can be counted here, but not sampled", counted);
	hwt_raise(hwt_event_missing(counters, 0));
	return -ENOENT;
}

static int start_reader(struct hwt_sampler *sampler)
{
	int *fds hwt_auto_free = calloc(2 * sampler->cpu_count, sizeof(*fds));
	int err;

	if (!fds)
		return hwt_no_memory();
	for (size_t i = 0; i < sampler->cpu_count; i++) {
		fds[2 * i] = sampler->cpus[i].samples.fd;
		fds[2 * i + 1] = sampler->cpus[i].tasks.fd;
	}
	err = hwt_ring_reader_start(&sampler->reader, fds, 2 * sampler->cpu_count, DRAIN_EVERY_MS,
				    hwt_drain_buffers, sampler);
	return err ? hwt_fail(err, "system-error", NULL, "cannot start a thread for samples: %s",
			      strerror(-err)) :
		     0;
}

int hwt_sampler_start(struct hwt_sampler *sampler, const struct hwt_counters *counters)
{
	return list_events(sampler, counters)		   ?:
		       hwt_follow_tasks(sampler, counters) ?:
							     start_reader(sampler);
}

static int add_events(const struct hwt_sampler *sampler, const struct hwt_counters *counters,
		      struct hwt_profile *profile, const struct hwt_figures *figures)
{
	int err = 0;

	for (size_t i = 0; !err && i < sampler->event_count; i++) {
		const struct hwt_event *event =
			hwt_counters_events(counters)->items[sampler->events[i].index];
		size_t at = 0;

		while (at < figures->count_count &&
		       !hwt_same(figures->counts[at]->id, hwt_event_id(event)))
			at++;
		err = at < figures->count_count ? hwt_profile_add_event(profile, at) :
						  hwt_fail(-ENOENT, "no-samples", NULL,
							   "%s was counted nowhere", event->name);
	}
	return err;
}

static void stop_reader(struct hwt_sampler *sampler)
{
	hwt_ring_reader_stop(sampler->reader);
	sampler->reader = NULL;
}

int hwt_sampler_finish(struct hwt_sampler *sampler, const struct hwt_counters *counters,
		       struct hwt_result *result)
{
	struct hwt_profile *profile;
	int err;

	stop_reader(sampler);
	hwt_drain_buffers(sampler);
	if (sampler->err || hwt_profile_new(&profile))
		return hwt_no_memory();
	profile->has_stacks = sampler->sampling.stack_bytes;
	err = add_events(sampler, counters, profile, &result->figures) ?:
		      hwt_costs_name(sampler->costs, profile, result);
	err = err ?: hwt_account_for_totals(sampler, counters, profile, result);
	if (!err)
		return hwt_result_set_profile(result, profile);
	hwt_profile_free(profile);
	return err;
}

void hwt_sampler_free(struct hwt_sampler *sampler)
{
	if (!sampler)
		return;
	stop_reader(sampler);
	hwt_close_buffers(sampler);
	hwt_tasks_clear(&sampler->tasks);
	hwt_costs_free(sampler->costs);
	pthread_mutex_destroy(&sampler->lock);
	free(sampler->followers);
	free(sampler->cpus);
	free(sampler->counters);
	free(sampler->events);
	free(sampler);
}
