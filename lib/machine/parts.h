/* SPDX-License-Identifier: MIT */
/* Inside a machine: the parts that have been discovered so far. */
#ifndef HWT_MACHINE_PARTS_H
#define HWT_MACHINE_PARTS_H

#include "machine/machine.h"

/* Today's processors have at most four. */
#define HWT_MAX_CORE_TYPES 8
#define HWT_MAX_CACHES 8

#define hwt_bits(value, high, low) ((value) >> (low) & ((2U << ((high) - (low))) - 1))
#define hwt_bit(value, bit) hwt_bits(value, bit, bit)

/* A range of processor models. */
struct hwt_model {
	enum hwt_vendor vendor;
	unsigned int family;
	unsigned int first, last;
	const char *codename;
	const char *design;
	/* Hybrid parts: the efficient cores, and the older ones that some have beside those. */
	const char *efficient;
	const char *low_power;
	unsigned int low_power_native_model;
	/* Leaf 0xA tells only what all cores share; the performance cores have 2 + 1 more. */
	bool understated;
};

struct hwt_caches {
	bool known;
	size_t count;
	struct hwt_cache items[HWT_MAX_CACHES];
};

struct hwt_machine {
	struct hwt_host *host;
	struct hwt_attachment attachment;

	struct hwt_processor processor; /* known once it has a vendor */
	char vendor[13], name[49], signature[13];

	bool online_known;
	struct hwt_cpuset online;

	size_t type_count;
	struct hwt_core_type *types[HWT_MAX_CORE_TYPES];
	struct hwt_core_type first_type; /* needs no allocation, so that there always is one */

	struct hwt_caches caches, type_caches[HWT_MAX_CORE_TYPES];
	struct hwt_place *places; /* by CPU, up to the last online; known once `cpu` is right */

	bool pmus_listed; /* then they are in order of name */
	size_t pmu_count;
	struct hwt_pmu **pmus;
};

/* Or NULL for a model that is not in the table. */
const struct hwt_model *hwt_find_model(enum hwt_vendor vendor, unsigned int family,
				       unsigned int model);

/* Adds an empty core type. Returns NULL if there is no room, which never holds for the first. */
struct hwt_core_type *hwt_add_core_type(struct hwt_machine *machine);
void hwt_find_x86_types(struct hwt_machine *machine);
void hwt_find_arm_types(struct hwt_machine *machine);

/* Whether this CPU shares its core with another. */
bool hwt_has_sibling(struct hwt_machine *machine, int cpu);

static inline uint64_t hwt_low_bits(unsigned int count)
{
	return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

#endif
