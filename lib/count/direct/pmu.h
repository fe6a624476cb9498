/* SPDX-License-Identifier: MIT */
/* The counter registers of this machine, one at a time: what they hold, and who uses them. */
#ifndef HWT_DIRECT_PMU_H
#define HWT_DIRECT_PMU_H

#include <hwtally/check.h>
#include <hwtally/event.h>
#include <hwtally/msr.h>

#include "os/journal.h"

#define HWT_CORE (-1) /* in place of a box */

struct hwt_direct {
	struct hwt_machine *machine;
	struct hwt_msr *msr; /* NULL: nothing is read, and the counters are taken to be idle */
	bool module;
	struct hwt_cores registers;
};

/* Reads the register tables. Until hwt_direct_connect(), no register is touched. */
int hwt_direct_init(struct hwt_direct *direct, struct hwt_machine *machine);
int hwt_direct_connect(struct hwt_direct *direct, bool module);
void hwt_direct_close(struct hwt_direct *direct);

/* Makes the lack of a working PMU the last error, with the hypervisor's switch if it is known. */
int hwt_direct_no_pmu(const struct hwt_direct *direct);

/* After that error: puts a closed MSR device before it, so that one run names both. */
void hwt_direct_explain_device(struct hwt_machine *machine);

/* Fails so where CPUID shows no counters. */
int hwt_direct_check_pmu(const struct hwt_direct *direct);

/* NULL for a CPU that was not online when the machine was discovered. */
const struct hwt_registers *hwt_direct_table(const struct hwt_direct *direct, int cpu);

int hwt_direct_read(struct hwt_direct *direct, int cpu, const struct hwt_register *reg,
		    uint64_t *value);

/* An operation that sets a field, without reading first where the field is the whole register. */
struct hwt_msr_op hwt_field_op(int cpu, uint32_t address, uint64_t mask, uint64_t value);

/* The register with a counter's local enable: its selector, or the fixed counters' control. */
const struct hwt_register *hwt_local_control(const struct hwt_registers *table, int box,
					     int counter);

/* The bits of a register that we set for a counter. */
uint64_t hwt_field_mask(const struct hwt_register *reg, int counter);

/* These two return 1, 0 or a negative errno. A counter is busy while its local enable is on. */
int hwt_counter_busy(struct hwt_direct *direct, int cpu, int box, int counter);

/* Whether a busy counter depends on this field of a global, extra, filter or box register. */
int hwt_field_in_use(struct hwt_direct *direct, int cpu, const struct hwt_register *reg,
		     uint64_t mask);

#define HWT_OWNER_KEPT "hwtally program"
#define HWT_OWNER_KILLED "a killed hwtally"
#define HWT_OWNER_WATCHDOG "the NMI watchdog"

/* Who seems to have enabled a counter whose local control holds `value`; to be freed. */
char *hwt_counter_owner(struct hwt_direct *direct, const struct hwt_journals *journals, int cpu,
			const struct hwt_register *control, int counter, uint64_t value);

#endif
