/* SPDX-License-Identifier: MIT */
/* Triggers: short workloads that make an event happen, to show that its counter can advance. */
#ifndef HWT_WORKLOAD_TRIGGER_H
#define HWT_WORKLOAD_TRIGGER_H

#include <hwtally/event.h>

enum hwt_trigger {
	HWT_TRIGGER_BRANCHES = 1 << 0,	 /* arithmetic, random branches and system calls */
	HWT_TRIGGER_MEMORY = 1 << 1,	 /* new pages, and lines that are in no cache */
	HWT_TRIGGER_FLOAT = 1 << 2,	 /* scalar and 128-bit arithmetic */
	HWT_TRIGGER_FLOAT_256 = 1 << 3,	 /* needs AVX */
	HWT_TRIGGER_FLOAT_512 = 1 << 4,	 /* needs AVX-512 */
	HWT_TRIGGER_CACHE_HITS = 1 << 5, /* walks that fit in the L2, and then in the LLC */
};

/* For an event that no trigger is known for. AVX-512 is left out, as it can lower the clock. */
#define HWT_TRIGGER_ANY                                                                          \
	(HWT_TRIGGER_BRANCHES | HWT_TRIGGER_MEMORY | HWT_TRIGGER_FLOAT | HWT_TRIGGER_FLOAT_256 | \
	 HWT_TRIGGER_CACHE_HITS)

/* The trigger that must make this encoding of the event advance in these rings, or else 0. */
unsigned int hwt_known_trigger(struct hwt_machine *machine, const struct hwt_event *event,
			       const struct hwt_encoding *encoding, unsigned int rings);

/* The triggers whose instructions this processor has. */
unsigned int hwt_possible_triggers(void);

/* Runs one possible trigger. It fails only without memory. */
int hwt_run_trigger(enum hwt_trigger trigger);

#endif
