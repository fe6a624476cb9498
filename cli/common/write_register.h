/* SPDX-License-Identifier: MIT */
/* Writing one register on several CPUs, and going back after a failure. */
#ifndef CLI_WRITE_REGISTER_H
#define CLI_WRITE_REGISTER_H

#include <hwtally/check.h>
#include <hwtally/msr.h>

struct write {
	struct hwt_cpuset cpus;
	uint32_t address;
	const uint64_t *values; /* each CPU gets them all, in order */
	size_t value_count;

	/* After a failure: */
	struct hwt_msr_op failed;
	struct hwt_cpuset restored; /* CPUs that were written, and have their old value again */
	struct hwt_cpuset changed;  /* CPUs that keep a new value */
};

/*
 * After a failure a counter's control gets its old value back. Any other register is left, because
 * writing it twice may do harm. The last error says which CPUs went which way.
 */
int write_register(struct hwt_msr *msr, const struct hwt_cores *registers, struct write *write);

#endif
