/* SPDX-License-Identifier: MIT */
/* Why a register cannot be read or written. */
#ifndef HWT_DIAGNOSE_MSR_H
#define HWT_DIAGNOSE_MSR_H

#include <hwtally/finding.h>
#include <hwtally/machine.h>
#include <hwtally/msr.h>

/* Sets the last error to the cause and the fix of a failed operation, and returns its error. */
int hwt_diagnose_msr(struct hwt_machine *machine, const struct hwt_msr_op *op);

/*
 * Whether reading, or writing too, would work by this route; nothing is written to find out.
 * Returns 0, or the error that it would meet, with the cause and the fix. It asks only the host, so
 * it answers for a snapshot too; -ENODATA where that lacks the facts.
 */
int hwt_diagnose_msr_access(struct hwt_machine *machine, enum hwt_msr_route route, bool write);

/* Adds a warning for every gate that is closed to writes, also for one that another hides. */
void hwt_diagnose_msr_gates(struct hwt_machine *machine, struct hwt_findings *findings);

#endif
