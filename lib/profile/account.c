// SPDX-License-Identifier: MIT
/* What the samples leave out of each total, and why they may mislead. */
#include <inttypes.h>

#include "event/event.h"
#include "profile/parts.h"

/* A finding tells of a remainder from these shares of the total on. */
#define HIDDEN_WORTH 0.02
#define UNSAMPLED_WORTH 0.1

/* A total is in doubt if its counter may have stood still for more than one part in so many. */
#define THROTTLED_PART 100

/* These name the command, because compare shows a profile's findings and lacks its options. */
#define SAMPLE_LESS "sample less often with hwtally profile -F or -c"
#define SAMPLE_MORE "run for longer, or sample more often with hwtally profile -F or -c"
#define RAISE_RATE "raise the sysctl kernel.perf_event_max_sample_rate"

/* One event's total, and the part of it that is yet to be explained. */
struct account {
	const struct hwt_sampler *sampler;
	struct hwt_profile *profile;
	struct hwt_findings *findings;
	size_t index; /* in the profile */
	const struct hwt_event *event;
	struct hwt_count *count;
	uint64_t left;
	bool is_clock;
	bool hides_kernel; /* a clock counts the kernel's time, even where that is not sampled */
};

static double share_of(const struct account *account, uint64_t value)
{
	return (double)value / (double)HWT_MAX(account->count->value, 1);
}

static int set_aside(struct account *account, const char *cause, uint64_t value)
{
	account->left -= value;
	return hwt_profile_add_remainder(account->profile, account->index, cause, value);
}

static bool has_lost_samples(const struct hwt_sampler *sampler)
{
	hwt_for_each_struct(own, sampler->cpus, sampler->cpu_count)
		if (own->samples.full_at && own->samples.full_at == own->samples.ring.tail)
			return true;
	return sampler->lost;
}

/* The kernel does not say whose samples it lost, so they are taken to be like the others. */
static uint64_t lost_value(const struct account *account)
{
	const struct hwt_sampler *sampler = account->sampler;
	uint64_t attributed = account->profile->events[account->index].attributed, samples = 1;

	if (!sampler->lost || (!account->hides_kernel && !sampler->throttled))
		return account->left;
	hwt_for_each_struct(event, sampler->events, sampler->event_count)
		samples += event->samples;
	return (uint64_t)HWT_MIN((double)attributed * (double)sampler->lost / (double)samples,
				 (double)account->left);
}

static int account_for_loss(struct account *account)
{
	uint64_t value = lost_value(account);

	if (!value || !has_lost_samples(account->sampler))
		return 0;
	return set_aside(account, "samples-lost", value) ?:
		       hwt_add_finding(account->findings, HWT_WARNING, "samples-lost",
				       SAMPLE_LESS ", or give it a larger --ring-size",
				       "samples came faster than they could be read, so the rows "
				       "lack %.1f%% of %s; its total is not affected",
				       100 * share_of(account, value), account->event->name);
}

/* The kernel stops a counter that it throttles, so the total falls short too. */
static int account_for_throttling(struct account *account)
{
	const struct hwt_sampler *sampler = account->sampler;
	struct hwt_count *count = account->count;
	uint64_t slack = count->running_ns / THROTTLED_PART;
	bool is_long = sampler->throttled_ns > slack;
	bool is_short_of_time = !account->is_clock || count->raw + slack < count->running_ns;
	uint64_t value = account->hides_kernel ? HWT_MIN(account->left, sampler->throttled_ns) :
						 account->left;

	if (!sampler->throttled)
		return 0;
	if (is_long && is_short_of_time &&
	    hwt_worsen_copy(&count->status, &count->cause, HWT_SUSPECT, "throttled"))
		return hwt_no_memory();
	if (set_aside(account, "throttled", is_long ? value : 0))
		return -ENOMEM;
	return hwt_add_finding(account->findings, is_long ? HWT_WARNING : HWT_NOTE, "throttled",
			       SAMPLE_LESS ", or " RAISE_RATE,
			       "samples came too fast, and the kernel paused them and their "
			       "counters for %.1f ms in all",
			       (double)sampler->throttled_ns / 1e6);
}

static int account_for_kernel(struct account *account)
{
	bool is_worth_it = share_of(account, account->left) >= HIDDEN_WORTH;

	if (!account->hides_kernel || !account->sampler->events[account->index].samples)
		return 0;
	if (is_worth_it && account->event->rings & HWT_KERNEL &&
	    hwt_add_finding(account->findings, HWT_NOTE, "kernel-hidden",
			    "profile as root or with CAP_PERFMON, or set the sysctl "
			    "kernel.perf_event_paranoid to 1",
			    "this user is not allowed to sample the kernel, so the rows lack its "
			    "share of %s",
			    account->event->name))
		return -ENOMEM;
	return set_aside(account, "kernel-hidden", account->left);
}

static int account_for_rest(const struct account *account)
{
	if (!account->left)
		return 0;
	if (!account->sampler->events[account->index].samples)
		return hwt_add_finding(account->findings, HWT_WARNING, "no-samples", SAMPLE_MORE,
				       "the run gave no sample of %s: it was too short, or the "
				       "event too rare",
				       account->event->name);
	if (share_of(account, account->left) < UNSAMPLED_WORTH)
		return 0;
	return hwt_add_finding(account->findings, HWT_NOTE, "not-sampled", SAMPLE_MORE,
			       "much of %s is in no row, as happens where threads end before their "
			       "next sample or interrupts come late",
			       account->event->name);
}

static int note_skid(const struct account *account)
{
	const struct sampled_event *own = &account->sampler->events[account->index];

	if (account->event->encodings[0]->kind != HWT_PMU_CORE || 2 * own->exact >= own->samples)
		return 0;
	return hwt_add_finding(account->findings, HWT_NOTE, "skid",
			       "look at the lines just before it too, or use --estimate",
			       "this CPU takes a sample some instructions after its event (skid), "
			       "so a count can land on a later line");
}

static int note_run(const struct hwt_sampler *sampler, const struct hwt_counters *counters,
		    struct hwt_findings *findings)
{
	uint64_t allowed = hwt_allowed_frequency(sampler);
	int err = 0;

	for (size_t i = 0; !err && i < hwt_event_count(counters); i++)
		if (!hwt_sampled_rings(counters, i) && !hwt_event_missing(counters, i))
			err = hwt_add_finding(findings, HWT_NOTE, "cannot-sample", NULL,
					      "%s cannot be sampled, so it has only a total",
					      hwt_event_name(counters, i));
	if (!err && sampler->options->frequency > allowed)
		err = hwt_add_finding(findings, HWT_NOTE, "throttled", RAISE_RATE,
				      "the kernel allows only %" PRIu64 " samples in a second",
				      allowed);
	if (!err && sampler->tasks_lost)
		err = hwt_add_finding(
			findings, HWT_WARNING, "no-mapping",
			"profile when the machine is less busy",
			"programs started faster than their records could be read, so "
			"some addresses have no names");
	return err;
}

static int settle(struct account *account)
{
	int err = account_for_loss(account) ?: account_for_throttling(account);

	return err				   ?:
		       account_for_kernel(account) ?:
		       account_for_rest(account)   ?:
						     note_skid(account);
}

int hwt_account_for_totals(const struct hwt_sampler *sampler, const struct hwt_counters *counters,
			   struct hwt_profile *profile, struct hwt_result *result)
{
	bool is_empty = true;
	int err = 0;

	for (size_t i = 0; !err && i < sampler->event_count; i++) {
		size_t event = sampler->events[i].index;
		struct account account = {
			sampler,
			profile,
			&result->findings,
			i,
			hwt_counters_events(counters)->items[event],
			result->figures.counts[profile->events[i].count],
		};
		uint64_t total = account.count->value;

		account.left = total - HWT_MIN(profile->events[i].attributed, total);
		account.is_clock = hwt_is_clock(account.event->encodings[0]);
		account.hides_kernel =
			account.is_clock && !(hwt_sampled_rings(counters, event) & HWT_KERNEL);
		is_empty &= !total && account.count->status != HWT_MISSING;
		err = settle(&account);
	}
	if (!err && is_empty)
		err = hwt_add_finding(&result->findings, HWT_NOTE, "no-samples",
				      "profile while the program is at work, or name another event",
				      "no event was counted, so the profile has no rows");
	return err ?: note_run(sampler, counters, &result->findings);
}
