// SPDX-License-Identifier: MIT
/* The arithmetic from channels' readings to one value with its status. */
#include <hwtally/util.h>

#include "count/tally.h"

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
	if (status > tally->status) {
		tally->status = status;
		tally->cause = cause;
	}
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
	tally->offline += after->offline && !enabled;
	worsen(tally, after->status, after->cause);
	if (after->gaps != before->gaps)
		worsen(tally, HWT_SUSPECT, "cpu-offline");
	if (after->raw < before->raw)
		worsen(tally, HWT_SUSPECT, "counter-stolen");
}

void hwt_tally_doubt_zero(struct hwt_tally *tally, enum hwt_status status, const char *cause)
{
	if (status > tally->zero_status) {
		tally->zero_status = status;
		tally->zero_cause = cause;
	}
}

/* No enabled time at all is a true zero: the task slept. */
struct hwt_value hwt_tally_value(const struct hwt_tally *tally, bool alike)
{
	struct hwt_tally sum = *tally;

	/* Where other channels have counted, the sum is short rather than absent. */
	worsen(&sum, sum.raw ? HWT_MIN(sum.zero_status, HWT_SUSPECT) : sum.zero_status,
	       sum.zero_cause);
	if (sum.offline == sum.channels) {
		worsen(&sum, HWT_MISSING, "cpu-offline");
	} else if (sum.enabled_ns && !sum.running_ns) {
		worsen(&sum, HWT_MISSING, "not-scheduled");
	} else if (sum.unseen_ns && !alike) {
		worsen(&sum, HWT_SUSPECT, "not-scheduled");
	} else if (sum.running_ns < sum.enabled_ns) {
		sum.scaled = scale(sum.scaled, sum.enabled_ns, sum.enabled_ns - sum.unseen_ns);
		worsen(&sum, HWT_SCALED, NULL);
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
