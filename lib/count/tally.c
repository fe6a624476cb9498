// SPDX-License-Identifier: MIT
/* The arithmetic from channels' readings to one value with its status. */
#include <hwtally/util.h>

#include "count/tally.h"

/*
 * Scaling takes an event's turns as a fair sample of the whole time. They are not, if its ring has
 * so little of the time that all its work may fall within a few turns of some milliseconds each.
 */
#define RARE_SHARE 4 /* a quarter or less */
#define MANY_TURNS_NS 100000000

/* Less than two of the scheduler's steps of 10 ms says nothing about how the time divides. */
#define TELLING_NS 20000000

static uint64_t scale(uint64_t value, uint64_t whole, uint64_t part)
{
	unsigned __int128 scaled;

	if (part >= whole)
		return value;
	scaled = ((unsigned __int128)value * whole + part / 2) / part;
	return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

static uint64_t growth(uint64_t before, uint64_t after)
{
	return after > before ? after - before : 0;
}

static void worsen(struct hwt_tally *tally, enum hwt_status status, const char *cause)
{
	hwt_worsen(&tally->status, &tally->cause, status, cause);
}

/* Each channel is scaled by its own times, because CPUs differ in both their rates and shares. */
void hwt_tally_add(struct hwt_tally *tally, const struct hwt_channel *channel,
		   const struct hwt_reading *before, const struct hwt_reading *after)
{
	uint64_t raw = growth(before->raw, after->raw);
	uint64_t enabled = growth(before->enabled_ns, after->enabled_ns);
	uint64_t running = HWT_MIN(growth(before->running_ns, after->running_ns), enabled);

	if (tally->channels++ == 0)
		tally->counter = channel->counter;
	else if (tally->counter != channel->counter)
		tally->counter = HWT_ANY_COUNTER;
	tally->rings |= channel->rings;
	tally->raw += raw;
	tally->enabled_ns += enabled;
	tally->running_ns += running;
	if (enabled && !running)
		tally->unseen_ns += enabled;
	else
		tally->scaled += scale(raw, enabled, running);
	tally->timed += enabled > 0;
	tally->offline += after->offline && !enabled;
	tally->quiet += after->quiet && !raw && !enabled && after->gaps == before->gaps;
	tally->unseen += after->unseen && enabled;
	worsen(tally, after->status, after->cause);
	if (after->late && !before->late)
		worsen(tally, HWT_SUSPECT, "tasks-unseen");
	if (after->gaps != before->gaps)
		worsen(tally, HWT_SUSPECT, "cpu-offline");
	if (after->raw < before->raw)
		worsen(tally, HWT_SUSPECT, "counter-stolen");
}

static bool is_rare(uint64_t ns, uint64_t whole_ns)
{
	return whole_ns >= TELLING_NS && ns < MANY_TURNS_NS && ns <= whole_ns / RARE_SHARE;
}

unsigned int hwt_rare_ring(const struct hwt_ring_times *before, const struct hwt_ring_times *after)
{
	uint64_t user = before ? growth(before->user_ns, after->user_ns) : 0;
	uint64_t kernel = before ? growth(before->kernel_ns, after->kernel_ns) : 0;

	/* A stretch that is too short to tell is judged by the whole time so far. */
	if (user + kernel < TELLING_NS) {
		user = after->user_ns;
		kernel = after->kernel_ns;
	}
	if (is_rare(user, user + kernel))
		return HWT_USER;
	return is_rare(kernel, user + kernel) ? HWT_KERNEL : 0;
}

/* No enabled time at all is a true zero: the task slept. */
struct hwt_value hwt_tally_value(const struct hwt_tally *tally, bool alike)
{
	struct hwt_tally sum = *tally;

	/* Where other channels have counted, the sum is short rather than absent. */
	worsen(&sum, sum.raw ? HWT_MIN(sum.zero_status, HWT_SUSPECT) : sum.zero_status,
	       sum.zero_cause);
	if (sum.unseen)
		worsen(&sum, sum.unseen == sum.channels ? HWT_MISSING : HWT_SUSPECT,
		       "tasks-unseen");
	if (sum.offline == sum.channels) {
		worsen(&sum, HWT_MISSING, "cpu-offline");
	} else if (sum.enabled_ns && !sum.running_ns) {
		worsen(&sum, HWT_MISSING, "not-scheduled");
	} else if (sum.unseen_ns && !alike) {
		worsen(&sum, HWT_SUSPECT, "not-scheduled");
	} else if (sum.running_ns < sum.enabled_ns) {
		sum.scaled = scale(sum.scaled, sum.enabled_ns, sum.enabled_ns - sum.unseen_ns);
		worsen(&sum, HWT_SCALED, NULL);
		if (sum.rare_ring && sum.rings == sum.rare_ring)
			worsen(&sum, HWT_SUSPECT, "rare-ring");
	}
	return (struct hwt_value){
		.value = sum.status == HWT_MISSING ? 0 : sum.scaled,
		.raw = sum.raw,
		.enabled_ns = sum.enabled_ns,
		.running_ns = sum.running_ns,
		.cause = sum.cause,
		.status = sum.status,
	};
}
