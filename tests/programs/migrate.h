/* SPDX-License-Identifier: MIT */
/* Work of a known length on two CPUs. */
#ifndef HWTALLY_TESTS_MIGRATE_H
#define HWTALLY_TESTS_MIGRATE_H

#include <err.h>
#include <sched.h>

#include "spin.h"

static inline void move_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot move to CPU %d", cpu);
}

/* For each turn, two instructions on CPU 0 and then four on CPU 1. */
static inline void spin_on_both(uint64_t turns)
{
	move_to_cpu(0);
	spin(turns);
	move_to_cpu(1);
	spin(2 * turns);
}

#endif
