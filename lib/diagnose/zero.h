/* SPDX-License-Identifier: MIT */
/* Counts that cannot be believed: zeros without evidence, and counts that contradict each other. */
#ifndef HWT_DIAGNOSE_ZERO_H
#define HWT_DIAGNOSE_ZERO_H

#include <hwtally.h>
#include <hwtally/event.h>

/* Why an event has never been seen to advance. From HWT_ZERO_DEAD_RING on, it cannot. */
enum hwt_zero_fault {
	HWT_ZERO_NO_TRIGGER,   /* no workload is known that must make it happen */
	HWT_ZERO_UNTRIED,      /* the workload could not be run or counted */
	HWT_ZERO_DEAD_RING,    /* the workload moves it only when both rings are counted */
	HWT_ZERO_DEAD_COUNTER, /* the workload moves it only on another counter */
	HWT_ZERO_DEAD,	       /* the workload does not move it */
};

struct hwt_zero {
	const struct hwt_event *event;
	unsigned int rings;
	int counter;
	enum hwt_zero_fault fault;
};

/* Adds the finding with the cause and the fix, and returns it; NULL without memory. */
const struct hwt_finding *hwt_rule_zero(struct hwt_machine *machine, const struct hwt_zero *zero,
					struct hwt_findings *findings);

/* The part of that rule for an event that the hypervisor does not count. */
struct hwt_finding *hwt_rule_filtered(struct hwt_machine *machine, enum hwt_severity severity,
				      struct hwt_findings *findings);

/* Two events of a list, by index, of which no processor counts just any pair of values. */
struct hwt_relation {
	size_t first, second;
	bool is_part; /* the first cannot exceed the second; else it cannot be 0 beside it */
	char *message;
};

/* Zero it before use. */
struct hwt_relations {
	struct hwt_relation *items;
	size_t count;
};

int hwt_relations_find(struct hwt_relations *relations, struct hwt_machine *machine,
		       const struct hwt_events *events);
void hwt_relations_clear(struct hwt_relations *relations);

/*
 * `values` has one value for each event, all of one target and one stretch of time. Those that
 * contradict each other become suspect, and a finding says so.
 */
void hwt_relations_check(const struct hwt_relations *relations, struct hwt_value *values,
			 struct hwt_findings *findings);

#endif
