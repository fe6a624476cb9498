/* SPDX-License-Identifier: MIT */
/*
 * The inside of the perf backend.
 *
 * A plan says which events go together on one PMU. It is opened as a group on each of its targets:
 * a thread, a CPU, or a box of a socket. On a hybrid CPU a thread has a group for each core type,
 * and they feed the same channels.
 */
#ifndef HWT_COUNT_PERF_PERF_H
#define HWT_COUNT_PERF_PERF_H

#include <string.h>

#include "count/set.h"
#include "event/event.h"
#include "os/perf.h"

/* In place of an event's index, for a member that the kernel needs and nobody asked for. */
#define PERF_HIDDEN (-1)

/* In place of an error: an event had to be given up, and the plans are to be made again. */
#define PERF_AGAIN 1

static inline bool perf_is_energy(const struct hwt_encoding *encoding)
{
	return encoding->pmu && strncmp(encoding->pmu, "power", strlen("power")) == 0;
}

/* How threads are told apart; see tasks.h. */
enum perf_split {
	PERF_TOGETHER,
	PERF_OWN_GROUPS,  /* running processes, and a command that is read as it runs: threads.c */
	PERF_AT_EXITS,	  /* a command's whole run: exits.c */
	PERF_AT_SWITCHES, /* CPUs and cgroups, and a command where exits are not reported:
			     switches.c */
};

struct perf_member {
	int event;
	const struct hwt_encoding *encoding;
};

struct perf_plan {
	struct perf_member members[HWT_GROUP_MAX];
	size_t count;
	bool time_only; /* it only tells how long a thread ran, in all or on this core type */
};

struct perf_target {
	uint32_t type; /* of the PMU */
	int pid;
	int cpu;
	unsigned long flags;
	int thread; /* its index, or -1 for a CPU */
	struct hwt_place place;
	size_t cgroup; /* with PERF_FLAG_PID_CGROUP, its index */
	size_t task;   /* as in struct hwt_channel */
	bool late;     /* it is a thread that was found after the start */
};

struct perf_cgroup {
	char *name;
	char *folder;
	int fd; /* -1 once it has been removed */
	uint64_t identity;
	size_t task;
};

struct perf_counter {
	int fd;
	int channel;  /* or -1 */
	uint64_t id;  /* tells our event from whatever else gets its descriptor's number */
	bool trusted; /* nothing else can, so it has no `id` */
	uint64_t raw;
	uint64_t earlier; /* what it had counted when its CPU last went offline */
	uint64_t seen;	  /* how much of `raw` tasks have been credited with */
};

struct perf_group {
	const struct perf_plan *plan;
	struct perf_target target;
	struct perf_counter *counters;
	size_t count;
	uint64_t enabled_ns, earlier_enabled_ns;
	uint64_t running_ns, earlier_running_ns;
	uint64_t seen_enabled_ns, seen_running_ns;
	unsigned int gaps;
	bool credited; /* it never had descriptors, and holds a task's part of other groups */
	bool recorded; /* it has a ring for its context switches */
	bool offline;
	bool ended;   /* it has no descriptors, as its thread or cgroup is gone */
	bool evicted; /* it is pinned, and the kernel has found no counters for it */
	bool taken;   /* the program has closed one of its descriptors */
};

struct perf_event {
	unsigned int rings; /* those to ask for */
	bool steady;	    /* it advances whenever the CPU runs */
	bool partial;	    /* some core types of a hybrid CPU lack it */
	bool sampled;
	uint64_t refused; /* bit n: the kernel does not offer its encoding n */
};

struct perf_channel {
	unsigned int groups;
	uint64_t highest_energy; /* the highest total so far, if this is an energy counter */
	bool lost_energy;
	/* On a hybrid CPU: the time off the PMU so far, and the times at the last read. */
	uint64_t lost_ns;
	uint64_t enabled_ns;
	uint64_t running_ns;
};

struct perf {
	struct hwt_set *set;
	struct perf_event *events;
	struct hwt_events *cycles; /* for the groups that only tell the time */
	struct hwt_encoding slots;
	struct hwt_encoding own_clock; /* see timekeeper.c */
	struct perf_plan *plans;
	size_t plan_count;
	struct perf_group *groups;
	size_t group_count;
	struct perf_channel *channels;
	size_t channel_count;
	struct hwt_thread_id *threads; /* the caller has the ID 0 */
	size_t thread_count;
	struct perf_cgroup *cgroups;
	size_t cgroup_count;
	enum perf_split split;
	struct perf_tasks *tasks;
	bool own_thread; /* the target is the thread that opened the set */
	bool inherit;
	bool on_exec;		/* the target is the command */
	bool enable_on_exec;	/* the kernel starts its counters, at its exec */
	bool leaves_out;	/* it is not meant to count all of the command's work */
	bool time_only_refused; /* the kernel has refused one */
	bool takes_turns;	/* some core type has several plans */
	size_t timekeepers;	/* so many of the first groups are, in the order of their threads */
	bool stopped_early;	/* before the command's end */
	/* CPUs and cgroups that come and go. */
	struct hwt_cpuset followed; /* those that have groups, working or not */
	uint64_t looked_ns;
	bool settled; /* the set has stopped, and has been read since */
	bool cgroup_replaced;
	uint64_t next_search_ns; /* for new cgroups or threads */
	int last_task_id;	 /* just before the threads were last listed; 0 if unknown */
	size_t listed_threads;	 /* how many there were then */
	int opener;		 /* the ID of the thread that opened the set */
	struct {
		struct hwt_ring_times first, highest;
		uint64_t read_ns; /* 0 before the first read */
		bool stopped;
	} rings;
	/* For user-space reads. */
	struct hwt_owner *owner;
	const void *owner_thread;
};

/* Whether all CPUs are counted for the sake of the command's threads alone. */
static inline bool perf_picks_command(const struct perf *perf)
{
	return perf->split == PERF_AT_SWITCHES && !perf->set->cpu_wide;
}

static inline bool perf_counts_partial_event(const struct perf *perf)
{
	for (size_t i = 0; i < perf->set->events->count; i++)
		if (perf->events[i].partial && !hwt_set_has_lost(perf->set, i))
			return true;
	return false;
}

static inline const struct hwt_event *perf_event_of(const struct perf *perf, int event)
{
	return perf->set->events->items[event];
}

/* An event's encodings, without those that the kernel does not offer. NULL past the last. */
static inline const struct hwt_encoding *perf_encoding(const struct perf *perf, int event,
						       size_t index)
{
	for (size_t i = 0; i < perf_event_of(perf, event)->encoding_count; i++)
		if (!(perf->events[event].refused >> i & 1) && index-- == 0)
			return perf_event_of(perf, event)->encodings[i];
	return NULL;
}

static inline const struct hwt_encoding *perf_lead(const struct perf_plan *plan)
{
	return plan->members[0].encoding;
}

/* Whether a member has :D. Only events that need a counter can lose it. */
static inline bool perf_is_pinned(const struct perf *perf, const struct perf_plan *plan)
{
	hwt_for_each_struct(member, plan->members, plan->count)
		if (member->event != PERF_HIDDEN && member->encoding->kind != HWT_PMU_SOFTWARE &&
		    perf_event_of(perf, member->event)->pinned)
			return true;
	return false;
}

/* event.c */

/*
 * Goes on without one core type's encoding of an event. Returns false, and changes nothing, if the
 * event could then be counted nowhere.
 */
bool hwt_perf_drop_encoding(struct perf *perf, int event, const struct hwt_encoding *encoding);

/* Before opening: loses the events that cannot be counted as asked. */
int hwt_perf_vet_events(struct perf *perf);

/* After opening: adds a finding for each event that counts something else than was asked for. */
int hwt_perf_note_events(struct perf *perf);

/* plan.c. It may return PERF_AGAIN. */
int hwt_perf_make_plans(struct perf *perf);

/* cgroups.c */
int hwt_perf_open_cgroups(struct perf *perf);

/* Fails if the kernel refuses the cgroup whatever the event. */
int hwt_perf_check_cgroup(const struct perf *perf, const struct perf_cgroup *cgroup);
int hwt_perf_follow_cgroups(struct perf *perf);
void hwt_perf_close_cgroups(struct perf *perf);

/* target.c */

/* Gives a new array. */
int hwt_perf_list_targets(const struct perf *perf, const struct perf_plan *plan,
			  struct perf_target **targets, size_t *count);

/* Whether a plan can be opened on a CPU, and how. `machine` may be newer than the set's. */
bool hwt_perf_serves(struct hwt_machine *machine, const struct perf_plan *plan, int cpu);

/* `cgroup` is an index, and 0 where there are no cgroups. */
struct perf_target hwt_perf_cpu_target(const struct perf *perf, struct hwt_machine *machine,
				       const struct perf_plan *plan, int cpu, size_t cgroup);

/* timekeeper.c */
int hwt_perf_plan_timekeeper(struct perf *perf);
void hwt_perf_count_timekeepers(struct perf *perf);
void hwt_perf_mend_enabled(const struct perf *perf, struct perf_group *group);

/* Works out how long a credited group was enabled from running times alone. */
void hwt_perf_time_credited(const struct perf *perf, struct perf_group *group);

/* group.c. These leave the last error alone. */
extern const struct hwt_encoding hwt_perf_dummy;

static inline bool perf_is_timekeeper(const struct perf_plan *plan)
{
	return perf_lead(plan) == &hwt_perf_dummy;
}

/* Whether user mode alone is tried for an event, if the kernel's mode is refused. */
bool hwt_perf_may_narrow(const struct hwt_event *event, const struct hwt_encoding *encoding);

enum perf_fit {
	PERF_FITS,
	PERF_FULL,
	PERF_UNKNOWN,
};

enum perf_fit hwt_perf_try_plan(struct perf *perf, const struct perf_plan *plan);

/* For struct hwt_backend. */
int hwt_perf_try_trigger(struct hwt_set *set, size_t channel, const struct hwt_encoding *encoding,
			 unsigned int rings, unsigned int trigger);

int hwt_perf_allocate_counters(struct perf_group *group, size_t count);

/* Opens one member, in user mode alone if the kernel allows no more. Returns its descriptor. */
int hwt_perf_open_member(struct perf *perf, const struct perf_plan *plan, size_t index,
			 struct perf_event_attr *attr, const struct perf_target *target,
			 int leader);

/* After a failure the group is closed, and *refused is the index of the member that failed. */
int hwt_perf_open_group(struct perf *perf, struct perf_group *group, size_t *refused);

/* Whether the leader's descriptor is still ours to use. If not, it sets `taken`. */
bool hwt_perf_holds_group(struct perf_group *group);

/* Brings the group's totals up to date, and closes it if its CPU has gone offline. */
int hwt_perf_read_group(struct perf_group *group);

/* Reads the group for the last time, and closes it. */
void hwt_perf_end_group(struct perf_group *group);
void hwt_perf_free_group(struct perf_group *group);

/* open.c */
int hwt_perf_open_groups(struct perf *perf);

/* Whether no task has started since the threads were listed, and none of these processes' has
 * ended. */
bool hwt_perf_has_same_threads(const struct perf *perf, const int *pids, size_t count);

/* Opens a group after the start, and lets it count. It leaves the last error alone. */
int hwt_perf_add_late_group(struct perf *perf, const struct perf_plan *plan,
			    const struct perf_target *target);

/* Frees the groups from this one on, which must have no channels yet. */
void hwt_perf_drop_groups(struct perf *perf, size_t first_group);
int hwt_perf_add_channels(struct perf *perf, size_t first_group);
void hwt_perf_close_groups(struct perf *perf);

/* tasks.c. The last four do nothing where threads are not told apart. */
int hwt_perf_choose_split(struct perf *perf);

/* Returns true if the plans call for another way, and so are to be made again. */
bool hwt_perf_reconsider_split(struct perf *perf);

/* Whether the group counts many threads, which are then credited with their parts. */
bool hwt_perf_is_shared(const struct perf *perf, const struct perf_group *group);
int hwt_perf_hide_shared(const struct perf *perf, struct hwt_reading *readings);

/* Sets the task of a group that is about to get its channels. */
int hwt_perf_find_task(struct perf *perf, struct perf_group *group);
int hwt_perf_open_tasks(struct perf *perf);
int hwt_perf_follow_tasks(struct perf *perf); /* before the groups are read, and at each poll */
int hwt_perf_settle_tasks(struct perf *perf); /* after they have been read */
void hwt_perf_close_tasks(struct perf *perf);

/* switches.c: makes a group's last member record the others at each context switch. */
void hwt_perf_describe_switches(struct perf_event_attr *attr);

/* sampling.c. The second is hwt_perf_open_member() for such a plan, and the third adds targets. */
bool hwt_perf_may_sample(const struct perf *perf, const struct perf_plan *plan);
int hwt_perf_open_sampling(struct perf *perf, const struct perf_group *group, size_t index,
			   struct perf_event_attr *attr, bool trial);
int hwt_perf_list_sampled(const struct perf *perf, const struct perf_plan *plan,
			  struct perf_target **targets, size_t *count);

/* readings.c */
bool hwt_perf_stands_still(const struct perf *perf, int event, const struct hwt_reading *reading);
int hwt_perf_read(struct hwt_set *set, struct hwt_reading *readings);

/* rings.c */
void hwt_perf_start_ring_times(struct perf *perf);
void hwt_perf_stop_ring_times(struct perf *perf);
void hwt_perf_poll_ring_times(struct perf *perf);
void hwt_perf_add_ring_times(struct hwt_set *set, struct hwt_sample *sample);

/* backend.c: sets when to search again, so that a search that began then takes little CPU time. */
void hwt_perf_pace_search(struct perf *perf, uint64_t began_ns, uint64_t shortest_ns);

/* hotplug.c. With `lost_one`, a group has just been found to be offline. */
int hwt_perf_follow_cpus(struct perf *perf, bool lost_one);

/* shortcut.c. The short ways are enabled at the start, if the counters are seen to work. */
void hwt_perf_open_shortcuts(struct perf *perf);
void hwt_perf_enable_shortcuts(struct perf *perf);
void hwt_perf_disable_shortcuts(struct perf *perf);
void hwt_perf_close_shortcuts(struct perf *perf);

#endif
