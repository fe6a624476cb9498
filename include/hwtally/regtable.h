/* SPDX-License-Identifier: MIT */
/* The entries of the register tables, which the kernel module shares. See hwtally/register.h. */
#ifndef HWTALLY_REGTABLE_H
#define HWTALLY_REGTABLE_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum hwt_role {
	HWT_ROLE_OTHER,		 /* known by name only: DEBUGCTL, PEBS, clearing a status */
	HWT_ROLE_INFO,		 /* only read: capabilities, the number of boxes */
	HWT_ROLE_STATUS,	 /* only read: overflows, counters in use */
	HWT_ROLE_SELECTOR,	 /* one general counter's event and local enable */
	HWT_ROLE_COUNT,		 /* general or fixed */
	HWT_ROLE_FIXED_CONTROL,	 /* the local enables of all fixed counters */
	HWT_ROLE_GLOBAL_CONTROL, /* core: a bit for each counter; uncore: one for all */
	HWT_ROLE_EXTRA,		 /* qualifies certain events: off-core response, front end */
	HWT_ROLE_METRICS,	 /* top-down fractions of fixed counter 3 */
	HWT_ROLE_BOX_CONTROL,
	HWT_ROLE_FILTER, /* of a box: 0 takes the low half of perf's config1, 1 the high half */
};

/* Bits, so that they can be combined in a query. */
enum hwt_field_kind {
	HWT_FIELD_EVENT = 1 << 0,
	HWT_FIELD_UMASK = 1 << 1,
	HWT_FIELD_USER = 1 << 2,
	HWT_FIELD_KERNEL = 1 << 3,
	HWT_FIELD_ENABLE = 1 << 4,
	HWT_FIELD_ANYTHREAD = 1 << 5,
	HWT_FIELD_QUALIFIER = 1 << 6, /* any other choice of what is counted */
	HWT_FIELD_COUNT = 1 << 7,
	HWT_FIELD_FREEZE = 1 << 8,
	HWT_FIELD_METRICS = 1 << 9, /* enables PERF_METRICS */
	/* The rest do more than count, and are on no allowlist. */
	HWT_FIELD_INTERRUPT = 1 << 16,
	HWT_FIELD_PIN = 1 << 17,
	HWT_FIELD_PEBS = 1 << 18,
	HWT_FIELD_RESET = 1 << 19,
	HWT_FIELD_OTHER = 1 << 20,

	HWT_FIELD_COUNTING = 0xffff,
	HWT_FIELD_ANY = 0x7fffffff,
};

struct hwt_field_row;

/* One register of one CPU. Allocated by the library, so later releases may add members. */
struct hwt_register {
	char name[32]; /* "IA32_PERFEVTSEL0", "PERF_CTL2", "CHA3_CTL0" */
	uint32_t address;
	uint32_t primary; /* for an alias, the address to prefer; otherwise the same */
	enum hwt_role role;
	bool uncore;	     /* a package or a cache has one, not each CPU */
	bool allowed;	     /* the allowlist lets it be read */
	bool narrow_writes;  /* a write keeps 32 bits and extends their sign */
	int box;	     /* or -1. AMD's L3 counters are box 0 of each cache. */
	int counter;	     /* general n is n, fixed n is 32 + n; -1 if several share it */
	int index;	     /* which filter or extra register of its kind */
	uint16_t event;	     /* extra: the events that use it, as a selector's low bits... */
	uint16_t event_mask; /* ...under this mask */
	uint64_t valid;	     /* the bits that exist on this CPU; the others are reserved */
	uint64_t counting;   /* the bits that the allowlist lets be set; 0: never written */
	const struct hwt_field_row *rows; /* private */
};

/* The boxes of last-level cache counters that MSRs reach. */
struct hwt_uncore {
	const char *pmu;	 /* as Linux calls it: "uncore_cbox", "uncore_cha", "amd_l3" */
	bool per_cache;		 /* each last-level cache has its own; otherwise each package */
	unsigned int boxes;	 /* at most */
	unsigned int counters;	 /* in each box */
	unsigned int width;	 /* of a count */
	uint32_t count_register; /* tells how many boxes there are; 0: as many as cores */
	uint64_t count_mask;
	uint64_t select_all; /* selector bits that mean every slice, core and thread */
};

#pragma GCC visibility push(default)

/*
 * The bits of the fields of these kinds (enum hwt_field_kind) that belong to a counter, or with -1
 * to any or none. That includes bits that this CPU lacks: mask them with reg->valid.
 */
uint64_t hwt_register_bits(const struct hwt_register *reg, unsigned int kinds, int counter);

/* The bits of a selector or of the fixed control of which any one makes the counter busy. */
uint64_t hwt_register_enable_bits(const struct hwt_register *reg, int counter);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
