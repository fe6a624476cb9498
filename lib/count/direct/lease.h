/* SPDX-License-Identifier: MIT */
/*
 * Leases: counters that are ours from the first write until they are given back.
 *
 * They run for all of that time, because an enabled counter is the one sign of use that every
 * other tool can see.
 */
#ifndef HWT_DIRECT_LEASE_H
#define HWT_DIRECT_LEASE_H

#include <sys/types.h>

#include "count/direct/plan.h"

/* Zero it, set up `direct` and the plan's question, and take it. */
struct hwt_lease {
	struct hwt_direct direct;
	struct hwt_plan plan;
	bool allow_rdpmc;
	pid_t holder; /* 0 until the journal is written */
	int folder;
	struct hwt_journal journal;
	/* A read of each slot's count, in the slots' order, and then of each control register. */
	struct hwt_msr_op *reads;
	size_t read_count;
};

/* lease.c */

/* Plans, journals, writes and reads back. Ending the lease undoes that, also after a failure. */
int hwt_lease_take(struct hwt_lease *lease);

/* Only plans, and writes nothing. */
int hwt_lease_rehearse(struct hwt_lease *lease);

/* Makes the registers stay as they are until someone asks for a restore. */
int hwt_lease_keep(struct hwt_lease *lease);

/* Restores the registers, unless they are kept, and frees the lease. It keeps the last error. */
void hwt_lease_end(struct hwt_lease *lease, struct hwt_findings *findings);

/* Refuses options that make no sense for whole CPUs, and warns of a command that may leave them. */
int hwt_lease_check_options(struct hwt_lease *lease, const struct hwt_options *options,
			    bool module);

/* settings.c */

/* Lists the reads, and fails if one of the plan's writes is sure to be refused. */
int hwt_lease_check_writes(struct hwt_lease *lease);

/* After that: tries whether the counters advance, makes the writes, and reads them back. */
int hwt_lease_write(struct hwt_lease *lease);

/* Does the reads, all of them whatever fails; each has its own error. */
void hwt_lease_read(struct hwt_lease *lease);

/* After that: the first of a slot's settings that could not be read or has changed, or NULL. */
const struct hwt_counter_setting *hwt_lease_broken(const struct hwt_lease *lease,
						   const struct hwt_slot *slot);

/* Adds the finding for such a setting, and returns its cause as a static string. */
const char *hwt_lease_report(struct hwt_lease *lease, const struct hwt_slot *slot,
			     const struct hwt_counter_setting *setting,
			     struct hwt_findings *findings);

/* Fills `op` from the settings of one register, starting at *next; false after the last. */
bool hwt_lease_next_write(const struct hwt_lease *lease, size_t *next, bool probe,
			  struct hwt_msr_op *op);

#endif
