/* SPDX-License-Identifier: MIT */
/*
 * Events: from names to encodings, and from encodings to counters.
 *
 * The library allocates these structs, and later releases may add members.
 */
#ifndef HWTALLY_EVENT_H
#define HWTALLY_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <hwtally/finding.h>
#include <hwtally/machine.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum hwt_rings {
	HWT_USER = 1 << 0,
	HWT_KERNEL = 1 << 1,
};

/* Counters are numbered as in Intel's global control: general n is n, fixed n is 32 + n. */
#define HWT_FIXED(n) (32 + (n))
#define HWT_ANY_COUNTER (-1)

/* One event on one PMU. */
struct hwt_encoding {
	const char *pmu; /* "software", "cpu", "cpu_atom"; uncore without the box: "uncore_cha" */
	enum hwt_pmu_kind kind;
	const struct hwt_core_type *core_type; /* NULL unless the kind is HWT_PMU_CORE */
	int box;			       /* uncore: one box, or -1 for all */
	/*
	 * For perf_event_attr. An uncore PMU has a type for each box: see hwt_encoding_pmu(). Where
	 * the kernel does not offer the PMU, the encoding still serves the direct backends.
	 */
	uint32_t type;
	uint64_t config;
	uint64_t config1;
	uint64_t config2;
	uint64_t selector;	 /* with rings and enable, without interrupt; 0 if unknown */
	uint64_t counters;	 /* bit n: counter n can take it; 0 if it needs none */
	uint32_t extra_register; /* takes config1, such as 0x1a6; or 0 */
	bool alone;		 /* no other event may use a general counter meanwhile */
	bool needs_slots;	 /* top-down: perf takes it only in a group that `slots` leads */
	bool paired; /* AMD: the next counter is taken too, and must count the Merge event */
	bool leaks;  /* an erratum adds its counts to the same counter of the sibling thread */
};

struct hwt_event {
	const char *name;   /* as typed, with its modifiers */
	unsigned int rings; /* enum hwt_rings */
	bool rings_given;   /* else both are meant, and may be narrowed with a finding */
	int counter;	    /* after '@', or HWT_ANY_COUNTER */
	int group;	    /* the number of its {...} in the list, or -1 */
	bool weak_group;    /* {...}:W may be split where it does not fit */
	const char *unit;   /* "ns", "Joules", or "" */
	double scale;	    /* units for each tick */
	/* One for each core type that has the event. None if `missing` is set. */
	struct hwt_encoding **encodings;
	size_t encoding_count;
	const struct hwt_finding *missing; /* why this machine lacks it, or NULL */
	const char *portable; /* its first portable or perf name, even if missing; or NULL */
	const char *spelling; /* parses to this event by itself, as `name` may not */
	bool by_code;	      /* it was given as a raw code or as terms, not by a name */
	bool host_only;	      /* :H leaves out the time in virtual machines */
	bool guest_only;      /* :G counts only that time */
	bool pinned;	      /* :D keeps its counter while other events take turns */
	bool optional;	      /* if it cannot be counted it is missing, as with HWT_ALLOW_MISSING */
};

struct hwt_events {
	struct hwt_event **items;
	size_t count;
	struct hwt_findings findings; /* errata, AnyThread and the like */
};

/*
 * Reads a list such as "instructions:u,{llc-misses,llc-references}". Bad syntax and unknown names
 * are errors; a known event that this machine lacks is returned as missing. `catalog` may be NULL.
 * The events point into the machine, which must outlive them.
 */
int hwt_events_parse(struct hwt_events **events, struct hwt_machine *machine, const char *catalog,
		     const char *list);
void hwt_events_free(struct hwt_events *events);

/* The kernel's PMUs that serve an encoding, one for each box; NULL past the last. */
const struct hwt_pmu *hwt_encoding_pmu(struct hwt_machine *machine,
				       const struct hwt_encoding *encoding, size_t index);

/* "pmc2" or "fixed0". */
const char *hwt_counter_name(int counter);

/* Several, as "pmc0-3, fixed1", in `text`. */
#define HWT_COUNTERS_TEXT_MAX 256
const char *hwt_counters_text(char text[HWT_COUNTERS_TEXT_MAX], uint64_t counters);

/* An event that wants a counter of one PMU. */
struct hwt_request {
	const struct hwt_event *event;
	const struct hwt_encoding *encoding;
	/* The answer. An off-core event may move to its other extra register and code. */
	int counter;
	int pass;
	uint64_t selector;
	uint32_t extra_register;
	uint32_t reserved[3];
};

/*
 * Gives each request a counter outside `busy`, whenever that can be done. Otherwise it returns
 * -ENOSPC, and the error names the events that collide.
 */
int hwt_assign(struct hwt_request *requests, size_t count, uint64_t busy);

/*
 * The same in the fewest passes that it can find, by the rules of Linux's scheduler. Groups stay
 * whole, except weak ones that do not fit. Returns how many passes.
 */
int hwt_assign_passes(struct hwt_request *requests, size_t count, uint64_t busy);

/* One name on one PMU. It lasts for one visit. */
struct hwt_event_entry {
	const char *name;
	/* "portable", "software", "cache", "sysfs", "catalog", "architectural" or "libpfm4" */
	const char *source;
	const char *description;
	const char *errata; /* or NULL */
	const struct hwt_encoding *encoding;
	bool deprecated;
};

/* Visits every event of a machine. A visit that does not return 0 ends the walk with that value. */
int hwt_events_each(struct hwt_machine *machine, const char *catalog,
		    int (*visit)(const struct hwt_event_entry *entry, void *context),
		    void *context);

/* Whether two encodings count the same thing, rings and boxes aside. */
bool hwt_encoding_same(const struct hwt_encoding *a, const struct hwt_encoding *b);

/* The spelling for `perf stat -e`, to be freed. */
char *hwt_encoding_spelling(const struct hwt_event *event, const struct hwt_encoding *encoding);

/*
 * The names of a core event selector, separated by ", " and to be freed, with modifiers such as
 * ":c=1" where no name has its thresholds; NULL if none is known.
 */
char *hwt_selector_names(struct hwt_machine *machine, const struct hwt_core_type *type,
			 const char *catalog, uint64_t selector);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
