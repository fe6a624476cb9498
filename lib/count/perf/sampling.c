// SPDX-License-Identifier: MIT
/* What makes a counter sample too. */
#include <time.h>

#include <hwtally/util.h>

#include "count/perf/perf.h"
#include "count/sampling.h"
#include "machine/machine.h"

#define BEST_PRECISION 3

/* The kernel's timer fires no sooner than this, whatever period the samples claim. */
#define CLOCK_PERIOD_MIN 10000

/* Top-down events are fractions, and Linux refuses them in a group whose slots sample. */
bool hwt_perf_may_sample(const struct perf *perf, const struct perf_plan *plan)
{
	if (!perf->set->sampling || plan->time_only || perf_lead(plan)->kind == HWT_PMU_UNCORE)
		return false;
	hwt_for_each_struct(member, plan->members, plan->count)
		if (member->encoding->needs_slots)
			return false;
	return true;
}

/* A program can fault faster than its stacks can be unwound. */
#define FAULTS_FOR_A_STACK 17

/* Software events come in bursts, which the kernel's search for a frequency follows badly. */
static uint64_t period_of(const struct hwt_sampling *sampling, const struct hwt_encoding *encoding)
{
	bool is_fault = encoding->type == PERF_TYPE_SOFTWARE &&
			(encoding->config == PERF_COUNT_SW_PAGE_FAULTS ||
			 encoding->config == PERF_COUNT_SW_PAGE_FAULTS_MIN);

	if (hwt_is_clock(encoding))
		return sampling->period ? HWT_MAX(sampling->period, CLOCK_PERIOD_MIN) : 0;
	if (sampling->period || sampling->frequency_given || encoding->kind == HWT_PMU_CORE ||
	    encoding->type >= PERF_TYPE_MAX)
		return sampling->period;
	return sampling->stack_bytes && is_fault ? FAULTS_FOR_A_STACK : 1;
}

/* Asked for a fixed period and for each sample's too, Linux samples every software event. */
static void ask_for_samples(struct perf_event_attr *attr, const struct hwt_sampling *sampling,
			    uint64_t period)
{
	attr->sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			    PERF_SAMPLE_TIME | (period ? 0 : PERF_SAMPLE_PERIOD);
	attr->freq = !period;
	attr->sample_period = period ?: sampling->frequency;
	if (!sampling->stack_bytes)
		return;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->exclude_callchain_user = 1;
	attr->sample_regs_user = HWT_SAMPLED_REGISTERS;
	attr->sample_stack_user = sampling->stack_bytes;
}

/* On AMD a precise event moves to another PMU, which would break its group. Arm has none. */
static unsigned int best_precision(const struct perf *perf, const struct perf_plan *plan)
{
	enum hwt_vendor vendor = hwt_machine_processor(perf->set->machine)->kind;

	if (perf_lead(plan)->kind != HWT_PMU_CORE)
		return 0;
	return vendor == HWT_VENDOR_INTEL || (vendor == HWT_VENDOR_AMD && plan->count == 1) ?
		       BEST_PRECISION :
		       0;
}

static bool is_unsupported(int err)
{
	return err == -EOPNOTSUPP || err == -EINVAL;
}

/* The kernel lowers its limit whenever samples take too long, as even those of a trial may. */
static bool lower_frequency(const struct perf *perf, struct perf_event_attr *attr)
{
	int64_t limit;

	if (!attr->freq ||
	    hwt_host_read_number(hwt_machine_host(perf->set->machine), &limit,
				 HWT_SAMPLE_RATE_FILE) ||
	    limit < 1 || (uint64_t)limit >= attr->sample_freq)
		return false;
	attr->sample_freq = (uint64_t)limit;
	return true;
}

/* Returns the descriptor, or with 0 that the event can at most be counted. */
static int open_sampled(struct perf *perf, const struct perf_plan *plan, size_t index,
			struct perf_event_attr attr, const struct perf_target *target, int leader)
{
	const struct hwt_sampling *sampling = perf->set->sampling;
	int fd;

	ask_for_samples(&attr, sampling, period_of(sampling, plan->members[index].encoding));
	attr.precise_ip = best_precision(perf, plan);
	while ((fd = hwt_perf_open_member(perf, plan, index, &attr, target, leader)) < 0) {
		if (fd == -EINVAL && lower_frequency(perf, &attr))
			continue;
		if (!attr.precise_ip)
			break;
		attr.precise_ip--;
	}
	return is_unsupported(fd) ? 0 : fd;
}

int hwt_perf_open_sampling(struct perf *perf, const struct perf_group *group, size_t index,
			   struct perf_event_attr *attr, bool trial)
{
	const struct hwt_sampling *sampling = perf->set->sampling;
	const struct perf_plan *plan = group->plan;
	int leader = index ? group->counters[0].fd : -1, fd = 0, err;
	int event = index < plan->count ? plan->members[index].event : PERF_HIDDEN;

	/* A group has one clock. */
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	if (event != PERF_HIDDEN)
		fd = open_sampled(perf, plan, index, *attr, &group->target, leader);
	if (!fd)
		return hwt_perf_open_member(perf, plan, index, attr, &group->target, leader);
	if (fd < 0 || trial)
		return fd;
	err = sampling->connect(
		&(struct hwt_sampled_counter){ fd, hwt_perf_id(fd), group->target.cpu,
					       (size_t)event,
					       period_of(sampling, plan->members[index].encoding) },
		sampling->context);
	if (err)
		hwt_close_fd(fd);
	perf->events[event].sampled |= !err;
	return err ?: fd;
}

/* The kernel gives a ring buffer to an event that children inherit only if it is for one CPU. */
int hwt_perf_list_sampled(const struct perf *perf, const struct perf_plan *plan,
			  struct perf_target **targets, size_t *count)
{
	for (size_t i = 0; i < perf->thread_count; i++) {
		hwt_for_each_cpu(cpu, &perf->set->sampling->cpus) {
			struct perf_target target = { perf_lead(plan)->type,
						      perf->threads[i].tid,
						      cpu,
						      0,
						      (int)i,
						      HWT_NOWHERE };

			if (hwt_perf_serves(perf->set->machine, plan, cpu) &&
			    hwt_append(*targets, *count, target))
				return -ENOMEM;
		}
	}
	return 0;
}

unsigned int hwt_sampled_rings(const struct hwt_counters *counters, size_t event)
{
	const struct perf *perf = counters->set.backend_data;

	return perf->events[event].sampled && !hwt_set_has_lost(&counters->set, event) ?
		       perf->events[event].rings :
		       0;
}

size_t hwt_sampled_threads(const struct hwt_counters *counters,
			   const struct hwt_thread_id **threads, bool *inherit)
{
	const struct perf *perf = counters->set.backend_data;

	*threads = perf->threads;
	*inherit = perf->inherit;
	return counters->set.cpu_wide ? 0 : perf->thread_count;
}
