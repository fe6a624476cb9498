/* SPDX-License-Identifier: MIT */
/*
 * perf_event by the rules of Linux 6.12, on a machine that no emulator offers: a hybrid CPU with
 * top-down events and an uncore.
 */
#ifndef HWTALLY_TESTS_KERNEL_H
#define HWTALLY_TESTS_KERNEL_H

#include <linux/perf_event.h>

#include <hwtally/machine.h>

/* The types of the core PMUs. */
#define BIG 4
#define SMALL 10

#define MS 1000000
#define EVENTS_MAX 256

struct event {
	struct perf_event_attr attr;
	int cpu;
	struct event *leader;
	bool open, on;
	uint64_t count, enabled, running;
};

struct kernel {
	unsigned int free_counters[2]; /* beside the pinned events of others */
	uint64_t rate;		       /* events a millisecond */
	uint32_t core_type;	       /* where the thread is */
	unsigned int turn;
	bool cgroup_removed;
	size_t threads; /* of the process that is attached to */
	size_t births;	/* still to come, one after each look at its threads */
};

extern struct event events[EVENTS_MAX];
extern struct kernel kernel;
extern struct hwt_machine *machine;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name */
#define for_each_event(name) for (struct event *name = events; name < events + EVENTS_MAX; name++)

/* For cmocka's set-up. The test closes the machine. */
int boot(void **state);

bool is_core(const struct event *event);

/* How many counters a group takes. */
unsigned int size_of(const struct event *leader);

/* Lets time pass, with the thread on a core of this type. */
void run_on(uint32_t core_type, unsigned int ms);

#endif
