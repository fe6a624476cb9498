/* SPDX-License-Identifier: MIT */
/* What the files behind diagnose/msr.h share. Each call sets the last error. */
#ifndef HWT_DIAGNOSE_MSR_PARTS_H
#define HWT_DIAGNOSE_MSR_PARTS_H

#include "diagnose/msr.h"
#include "diagnose/rules.h"
#include "os/msr.h"

void hwt_no_msrs(void);
void hwt_msr_failed(const char *what, int err);

void hwt_device_not_opened(struct hwt_machine *machine, const struct hwt_msr_op *op);
void hwt_module_not_opened(struct hwt_machine *machine, int err);
void hwt_writes_refused(struct hwt_machine *machine);

void hwt_msr_safe_not_opened(int err);
/* `mask` is the write mask that would have let the operation pass. */
void hwt_msr_safe_refused(struct hwt_machine *machine, const struct hwt_msr_op *op,
			  const char *name, uint64_t mask);
/* Fails if the allowlist can be read, and lacks what core counting needs. */
int hwt_check_msr_safe_allowlist(struct hwt_machine *machine, bool write);

#endif
