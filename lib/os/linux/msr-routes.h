/* SPDX-License-Identifier: MIT */
/* The two devices that take a batch of register accesses. */
#ifndef HWT_OS_MSR_ROUTES_H
#define HWT_OS_MSR_ROUTES_H

#include <hwtally/msr.h>

/*
 * Each runs operations from the start of a list, sets `error` in those that it tried, and leaves
 * -ECANCELED in the others. It tries at least one.
 */
void hwt_module_run(int fd, struct hwt_msr_op **ops, size_t count);
void hwt_msr_safe_run(int fd, struct hwt_msr_op **ops, size_t count);

/* Gives the value that a write, an update or a check would leave in a register. */
static inline uint64_t hwt_op_result(const struct hwt_msr_op *op, uint64_t before)
{
	return op->action == HWT_MSR_WRITE ? op->value :
					     (before & ~op->mask) | (op->value & op->mask);
}

#endif
