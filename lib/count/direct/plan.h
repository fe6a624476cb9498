/* SPDX-License-Identifier: MIT */
/* Plans: which counter counts which event, and the fields that this takes. Planning only reads. */
#ifndef HWT_DIRECT_PLAN_H
#define HWT_DIRECT_PLAN_H

#include "count/backend.h"
#include "count/direct/pmu.h"

/* One field that a counter needs. */
struct hwt_counter_setting {
	int cpu;
	const struct hwt_register *reg;
	uint64_t mask;
	uint64_t value;
	uint64_t probe; /* a value under which a counter that works is sure to advance */
	uint64_t found; /* the whole register, when it was planned */
	size_t op;	/* the read that watches its register */
};

enum {
	HWT_LOCAL,	      /* the selector, or the counter's part of the fixed control */
	HWT_COUNT,	      /* the count itself */
	HWT_SETTINGS_MAX = 6, /* those, two filters, the box's control and the global one */
};

/* One hardware counter. */
struct hwt_slot {
	size_t event;
	struct hwt_place place; /* `box` is HWT_CORE for a core counter */
	int counter;
	unsigned int width;
	bool steady; /* its event happens whenever the CPU runs */
	bool forced; /* taken from someone else */
	bool proven; /* it advanced under the probe */
	bool leaks;  /* a sibling thread may add to it */
	struct hwt_counter_setting settings[HWT_SETTINGS_MAX];
	size_t setting_count;
};

struct hwt_plan {
	/* The question. */
	struct hwt_direct *direct;
	const struct hwt_events *events;
	struct hwt_cpuset cpus;
	bool force;
	bool for_rdpmc; /* counts start at zero, and CPUs of one type use the same counters */
	struct hwt_findings *findings;
	const struct hwt_journals *others;
	struct hwt_set *set; /* decides whether to go on without an event; or NULL */

	/* The answer. */
	struct hwt_slot *slots;
	size_t slot_count;
	struct hwt_counter_setting **settings; /* of all slots, in the order of writing */
	size_t setting_count;

	size_t culprit; /* the event that a failure is about, or SIZE_MAX */
};

int hwt_plan_make(struct hwt_plan *plan);
void hwt_plan_free(struct hwt_plan *plan);

/* Whether there is a setting with this index, in the same register as the one before it. */
bool hwt_plan_same_register(const struct hwt_plan *plan, size_t index);

/* "pmc2" or "uncore_cha/3/pmc0"; to be freed. */
char *hwt_slot_name(const struct hwt_registers *table, int box, int counter);

/* The rest is for the planners of the core and the uncore. */

/* Events that want counters in places that are programmed alike. */
struct hwt_schedule {
	const struct hwt_registers *table;
	struct hwt_place *places;
	size_t place_count;
	uint64_t counters; /* those that exist */
	uint64_t busy;	   /* in any of the places */
	struct hwt_request *requests;
	size_t *events; /* the index of each request's event */
	size_t count;
};

/* Makes a request for each event that has an encoding for this core type, or else the uncore. */
int hwt_schedule_collect(struct hwt_plan *plan, struct hwt_schedule *schedule,
			 const struct hwt_core_type *type);

/* Finds the busy counters, and gives each request a counter. */
int hwt_schedule_assign(struct hwt_plan *plan, struct hwt_schedule *schedule);
void hwt_schedule_free(struct hwt_schedule *schedule);

/* Adds a slot with its local control and its count. *slot is valid until the next one is added. */
int hwt_plan_add_slot(struct hwt_plan *plan, struct hwt_slot **slot, const struct hwt_slot *fresh,
		      uint64_t control, uint64_t probe);

/* Adds a counter's field to a slot; a NULL register is one that this CPU does not need. */
int hwt_slot_set(struct hwt_plan *plan, struct hwt_slot *slot, const struct hwt_register *reg,
		 int counter, uint64_t value);

/* Whether a busy counter needs a value other than this in an extra register or a filter. */
int hwt_plan_conflicts(struct hwt_plan *plan, int cpu, const struct hwt_register *reg,
		       uint64_t value);

bool hwt_plan_has_lost(const struct hwt_plan *plan, size_t event);

/* Makes the last error one about this event, and returns `err`. */
int hwt_plan_blame(struct hwt_plan *plan, size_t event, int err);

int hwt_plan_core(struct hwt_plan *plan);
int hwt_plan_uncore(struct hwt_plan *plan);

/* The boxes of the packages or caches that hold these CPUs, each with the CPU to reach it from. */
int hwt_uncore_boxes(struct hwt_direct *direct, const struct hwt_cpuset *cpus,
		     struct hwt_place **places, size_t *count, struct hwt_findings *findings);

#endif
