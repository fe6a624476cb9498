/* SPDX-License-Identifier: MIT */
/*
 * Whether a machine has a PMU. Every command takes its answer from here; hwt_machine_check_pmu()
 * adds the explanation. This header is not installed.
 */
#ifndef HWTALLY_PMU_H
#define HWTALLY_PMU_H

#include <hwtally/machine.h>

enum hwt_pmu_state {
	HWT_PMU_PRESENT,
	HWT_PMU_NO_DRIVER,   /* there are counters, but only the direct backends can use them */
	HWT_PMU_NO_EVENTS,   /* a hypervisor shows counters, and withholds every event */
	HWT_PMU_NO_COUNTERS, /* there is nothing at all */
};

enum hwt_pmu_state hwt_machine_pmu_state(struct hwt_machine *machine);

/* Whether any backend could count a hardware event. */
bool hwt_machine_can_count(struct hwt_machine *machine);

/* The cause to give where this machine has no PMU, and whether a cause is one of those. */
const char *hwt_no_pmu_cause(struct hwt_machine *machine);
bool hwt_is_no_pmu_cause(const char *cause);

/* The number of sockets, or of cores, that have an online CPU. */
size_t hwt_machine_count_places(struct hwt_machine *machine, bool by_core);

/* The length of a PMU's name without its box number: of "uncore_cha" in "uncore_cha_12". */
size_t hwt_unit_name_length(const char *name);

#endif
