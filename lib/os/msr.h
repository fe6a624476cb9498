/* SPDX-License-Identifier: MIT */
/*
 * All access to the registers: through the MSR device, msr-safe or our module.
 *
 * These calls leave the last error alone. Most code wants hwt_msr_run(), which adds the allowlist
 * and the diagnosis.
 */
#ifndef HWT_OS_MSR_H
#define HWT_OS_MSR_H

#include <hwtally/msr.h>

#include "os/paths.h"

/* Opens a CPU's MSR device, or copies what hwt_privilege_drop() kept. Returns the descriptor. */
int hwt_open_msr_device(int cpu, bool write);

/* What HWT_MSR_ANY stands for: itself, or the only route that the system has. */
extern const enum hwt_msr_route hwt_usual_route;

struct hwt_msr_files;

/* Whether a register may go from `before` to `after`. */
typedef bool hwt_msr_files_guard(void *context, const struct hwt_msr_op *op, uint64_t before,
				 uint64_t after);

/* `guard` may be NULL. It judges each write to the MSR device: the others have their own lists. */
int hwt_msr_files_open(struct hwt_msr_files **opened, enum hwt_msr_route route,
		       hwt_msr_files_guard *guard, void *context);
void hwt_msr_files_close(struct hwt_msr_files *files);

/*
 * As hwt_msr_run(), for the operations whose error is -ECANCELED; their CPUs must be below
 * HWT_MAX_CPUS. Returns the first that failed, or NULL.
 */
const struct hwt_msr_op *hwt_msr_files_run(struct hwt_msr_files *files, struct hwt_msr_op *ops,
					   size_t count, unsigned int flags);

#endif
