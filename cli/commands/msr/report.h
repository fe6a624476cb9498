/* SPDX-License-Identifier: MIT */
/* What `hwtally msr` has read or written. */
#ifndef CLI_MSR_REPORT_H
#define CLI_MSR_REPORT_H

#include <hwtally/check.h>
#include <hwtally/msr.h>

#include "common/cli.h"

struct accesses {
	const struct hwt_cores *registers;
	const char *catalog;
	struct hwt_msr_op *ops; /* an `error` means that there is no value */
	size_t count;
	struct hwt_msr_op *before; /* for writes: what each register held, likewise */
	struct hwt_findings findings;
};

void report_accesses(struct output *out, const struct accesses *accesses);

#endif
