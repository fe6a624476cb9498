/* SPDX-License-Identifier: MIT */
/* Which registers `hwtally msr dump` reads. */
#ifndef CLI_MSR_DUMP_H
#define CLI_MSR_DUMP_H

#include "commands/msr/report.h"

void add_read(struct accesses *accesses, int cpu, uint32_t address);

/* Adds each CPU's counter registers, and if asked those of each package or cache, once. */
void list_counter_registers(struct accesses *accesses, struct hwt_msr *msr,
			    const struct hwt_cpuset *cpus, bool with_uncore);

#endif
