/* SPDX-License-Identifier: MIT */
/* Sets of CPUs, and their spelling as lists such as "0-3,8". */
#ifndef HWTALLY_CPUSET_H
#define HWTALLY_CPUSET_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define HWT_MAX_CPUS 8192

/* A plain value: zero it for the empty set, assign it to copy. */
struct hwt_cpuset {
	uint64_t bits[HWT_MAX_CPUS / 64];
};

/* Reads "0-3,8", also with blanks or a stride ("0-7:2"). An empty list is the empty set. */
int hwt_cpuset_parse(struct hwt_cpuset *set, const char *list);

/* Returns the shortest list, to be freed, or NULL without memory. */
char *hwt_cpuset_format(const struct hwt_cpuset *set);

/* A CPU outside 0 to HWT_MAX_CPUS - 1 is in no set, and cannot be added. */
void hwt_cpuset_add(struct hwt_cpuset *set, int cpu);
void hwt_cpuset_remove(struct hwt_cpuset *set, int cpu);
bool hwt_cpuset_has(const struct hwt_cpuset *set, int cpu);
int hwt_cpuset_count(const struct hwt_cpuset *set);

/* The lowest CPU above `after`, or -1. Start with -1. */
int hwt_cpuset_next(const struct hwt_cpuset *set, int after);

/* These change `set`. */
void hwt_cpuset_intersect(struct hwt_cpuset *set, const struct hwt_cpuset *other);
void hwt_cpuset_unite(struct hwt_cpuset *set, const struct hwt_cpuset *other);
void hwt_cpuset_subtract(struct hwt_cpuset *set, const struct hwt_cpuset *other);

#define hwt_for_each_cpu(cpu, set) \
	for (int cpu = hwt_cpuset_next(set, -1); (cpu) >= 0; (cpu) = hwt_cpuset_next(set, cpu))

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
