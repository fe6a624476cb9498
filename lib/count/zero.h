/* SPDX-License-Identifier: MIT */
/*
 * Evidence for a count of zero.
 *
 * A hypervisor can let an event open and never count it, and a counter that we programmed has no
 * driver to vouch for it. There, a zero is believed only once the event has been seen to advance,
 * with the same rings and on the same counter: in the measurement, or else under a trigger.
 */
#ifndef HWT_COUNT_ZERO_H
#define HWT_COUNT_ZERO_H

#include "count/backend.h"

/* What is known of the channels that share an event, a counter and a core type. */
struct hwt_evidence {
	size_t channel; /* the first of them */
	bool advanced;
	bool tried;
	bool on_dead_counter; /* the kernel gave it one, and it counts on another */
	/* If the trigger has not made it advance: what a zero is worth, and why. */
	enum hwt_status status;
	const struct hwt_finding *finding;
};

struct hwt_zeros {
	struct hwt_evidence *evidence;
	size_t evidence_count;
	size_t *evidence_of; /* an index for each channel; SIZE_MAX if its zeros need none */
	size_t channel_count;
	bool any_advanced;
	bool reassigned; /* an event has left a dead counter, so any other may have it now */
};

/* Notes which channels have advanced. It comes before hwt_zero_doubt() for that sample. */
int hwt_zeros_observe(struct hwt_counters *counters, const struct hwt_sample *sample);

/*
 * Why a channel's zero cannot be believed, or NULL if it can. The first call for a channel that has
 * never advanced runs its trigger. The caller holds the set's lock.
 */
const struct hwt_evidence *hwt_zero_doubt(struct hwt_counters *counters, size_t channel,
					  const struct hwt_reading *reading);

/* Runs the trigger of every channel that needs evidence and has not advanced yet. */
int hwt_zeros_check_all(struct hwt_counters *counters);

void hwt_zeros_clear(struct hwt_zeros *zeros);

/* Whether this event's zero would need evidence, if perf counted it. */
bool hwt_zero_needs_evidence(struct hwt_machine *machine, const struct hwt_event *event);

/*
 * Runs the trigger of one event of a set, on any machine. Returns the status that a zero deserves.
 * Unless that is HWT_COUNTED, *why is the set's finding.
 */
enum hwt_status hwt_try_event(struct hwt_counters *counters, size_t event,
			      const struct hwt_finding **why);

#endif
