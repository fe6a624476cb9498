/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What the parts of the module share: open files, PMUs, and what was done to their registers.
 *
 * The driver for Windows compiles every part but device.c, with its own platform.h. There a long
 * has 32 bits, so a register's value or a set of counters is always a u64.
 */
#ifndef HWTALLY_MODULE_H
#define HWTALLY_MODULE_H

#include <platform.h>

#include <hwtally/ioctl.h>

#include "machine/registers/table.h"

/* An open file. */
struct client {
	cpumask_var_t lost;    /* CPUs whose counters it lost to hotplug or a suspend */
	cpumask_var_t changed; /* CPUs on which it has tried to write */
};

/* What we have done to a register. Aliases share the record of the primary address. */
struct record {
	u64 changed; /* the fields for which the next two hold */
	u64 old;
	u64 ours;
	struct client *owner; /* only if the register's fields belong to no counter */
};

struct counter {
	const struct hwt_register *control; /* has its local enable; NULL if it does not exist */
	int number;
	struct client *owner;
};

/* The core counters of one CPU, or the uncore counters of one package or cache. */
struct pmu {
	struct hwt_register *registers; /* by address */
	struct record *records;
	size_t register_count;
	struct counter *counters;
	size_t counter_count;
	raw_spinlock_t lock;   /* several CPUs of a batch may reach one uncore at once */
	struct cpumask served; /* every CPU that has had it */
	unsigned int online;   /* how many have it now */
	u32 id;
	struct list_head node;
};

/* An operation that has passed the allowlist, in its CPU's queue. */
struct step {
	struct hwtally_op *op;
	struct pmu *pmu;
	const struct hwt_register *reg;
	struct step *next;
};

/* batch.c. The caller runs one batch at a time, and holds off hotplug from the check on. */
void batch_clear(struct hwtally_op *ops, u32 count);
bool batch_check(struct client *client, struct hwtally_op *ops, struct step *steps, u32 count);
void batch_run(struct client *client, struct hwtally_op *ops, struct step *steps, u32 count);
int batch_result(const struct hwtally_op *ops, u32 count);

/* pmu.c. The caller holds off hotplug. */
int pmu_cpu_online(unsigned int cpu);
int pmu_cpu_offline(unsigned int cpu);
const struct hwt_register *pmu_find(unsigned int cpu, u32 address, struct pmu **pmu);
const struct hwt_register *pmu_register(const struct pmu *pmu, u32 address);
void pmu_release_here(void *client);

static inline struct counter *pmu_counter(struct pmu *pmu, int box, int number)
{
	return &pmu->counters[max(box, 0) * HWT_BOX_COUNTERS_MAX + number];
}

/* owner.c. These run on a CPU that has the PMU. */
int owner_run(struct pmu *pmu, struct client *client, const struct hwt_register *reg,
	      struct hwtally_op *op);
void owner_release(struct pmu *pmu, struct client *client);

#endif
