/* SPDX-License-Identifier: MIT */
/* The lists of a struct hwt_program. */
#ifndef HWT_DIRECT_REPORT_H
#define HWT_DIRECT_REPORT_H

#include <hwtally/program.h>

#include "count/direct/pmu.h"

int hwt_report_write(struct hwt_program *program, int cpu, const struct hwt_register *reg,
		     uint64_t value);

/* A counter of one CPU or box, as it is to be listed. */
struct hwt_sighting {
	struct hwt_place place;
	int counter;
	uint64_t control; /* its local control register */
	const char *event;
	const char *owner; /* or NULL */
	const char *cause; /* static, or NULL */
};

/* Adds the CPU to the entry that says the same, or makes one. */
int hwt_report_counter(struct hwt_program *program, struct hwt_direct *direct,
		       const struct hwt_sighting *sighting);

/* Lists the enabled counters of these CPUs and their caches. */
int hwt_report_running(struct hwt_program *program, struct hwt_direct *direct,
		       const struct hwt_cpuset *cpus, const char *catalog);

void hwt_report_clear(struct hwt_program *program);

#endif
