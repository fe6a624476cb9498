/* SPDX-License-Identifier: MIT */
/* A machine is discovered part by part, when asked. This is what is known of it so far. */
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
	/* The designs of a hybrid model's efficient cores, and of any low-power ones. */
	const char *efficient;
	const char *low_power;
	unsigned int low_power_native_model;
	/* Leaf 0xA omits two general counters and a fixed one of the performance cores. */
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
	struct hwt_core_type first_type; /* not allocated, so it cannot be missing */

	struct hwt_caches caches, type_caches[HWT_MAX_CORE_TYPES];
	struct hwt_place *places; /* by CPU; valid where `cpu` equals the index */

	bool pmus_listed; /* all have been read, and sorted by name */
	size_t pmu_count;
	struct hwt_pmu **pmus;
};

/* Returns NULL for a model that is not in the table. */
const struct hwt_model *hwt_find_model(enum hwt_vendor vendor, unsigned int family,
				       unsigned int model);

/* Adds an empty core type. Returns NULL if there is no room, but never for the first type. */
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
