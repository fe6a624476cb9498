/* SPDX-License-Identifier: MIT */
/*
 * What a backend does for a counter set.
 *
 * A backend turns each event into channels, one for each place where it is counted, and reads them.
 * The set does the rest: differences, sums, scaling and results.
 */
#ifndef HWT_COUNT_BACKEND_H
#define HWT_COUNT_BACKEND_H

#include <hwtally/count.h>
#include <hwtally/targets.h>

#define HWT_BOTH_RINGS (HWT_USER | HWT_KERNEL)

/* Flags beside those of enum hwt_flags, which only a measurement sets. */
enum {
	HWT_BY_CGROUP = 1 << 7,	  /* rows name their cgroup, even if there is only one */
	HWT_LATE_START = 1 << 9,  /* the command runs for a while before it is counted */
	HWT_WHOLE_RUN = 1 << 12,  /* nothing is read before the command has ended */
	HWT_TIME_LIMIT = 1 << 15, /* but counting may stop while the command's threads still run */
};

/* The part of a counter set that its backend works with. */
struct hwt_set {
	struct hwt_machine *machine;
	struct hwt_events *events;
	struct hwt_options options; /* its strings are the caller's, and valid only in open() */
	/* Once there are targets, the options' `pid` or `cgroup` is set, to the first of them. */
	struct hwt_targets targets;
	bool cpu_wide; /* set by the options; a backend that counts only CPUs sets it too */
	struct hwt_cpuset cpus; /* those asked for, or else all online ones */
	struct hwt_findings findings;
	uint64_t poll_ns; /* how soon after a refresh() the backend wants another, or 0 */
	const struct hwt_sampling *sampling; /* or NULL */
	void *backend_data;
};

struct hwt_channel {
	size_t event;
	struct hwt_place place; /* `box` only for an uncore box */
	unsigned int rings;	/* those really counted */
	int counter;		/* HWT_ANY_COUNTER unless the backend chose it */
	size_t task;		/* a number from hwt_set_add_task(), or 0 for the whole target */
};

/* A channel's totals since the start, free of wrap-around. */
struct hwt_reading {
	uint64_t raw;
	uint64_t enabled_ns;
	uint64_t running_ns;
	enum hwt_status status; /* HWT_COUNTED also when multiplexed: the times tell that */
	const char *cause;	/* a static string; the backend adds the finding */
	unsigned int gaps;	/* how often its CPU has been online for a while without it */
	bool offline;		/* its CPU is, so the totals stand still */
	bool quiet;		/* a stretch in which it has not run needs no row for it */
	bool late;		/* its thread was running before it had a counter */
	bool unseen;		/* its times are those of tasks that had no counter for the event */
};

#define HWT_NO_CHANNEL SIZE_MAX

struct hwt_backend {
	const char *name;
	bool direct; /* it programs the registers itself, so it counts CPUs and chooses counters */
	bool simulated; /* it owes nothing to this machine's PMU */
	bool by_task;	/* it honours HWT_BY_TASK */
	/*
	 * Adds the channels, except for events that hwt_set_has_lost(). Nothing counts yet.
	 */
	int (*open)(struct hwt_set *set);
	int (*start)(struct hwt_set *set);
	int (*stop)(struct hwt_set *set);
	/* Fills a reading for each channel, also after stop(). */
	int (*read)(struct hwt_set *set, struct hwt_reading *readings);
	/* Called whenever `backend_data` is set, also after a failure. */
	void (*close)(struct hwt_set *set);
	/* Optional: the command to run in place of the user's. It is called before open(). */
	int (*wrap)(struct hwt_set *set, char *const **command);
	/* Optional: fetches the totals, before each read() and at each poll. It may add channels.
	 */
	int (*refresh)(struct hwt_set *set);
	/* Optional: what to do at each poll, if that is less than refresh(). */
	int (*poll)(struct hwt_set *set);
	/*
	 * Optional: runs a trigger (workload/trigger.h) while the channel's event is counted in
	 * these rings. It is called in a thread of its own, which it may move. Returns 1 if the
	 * event advanced, 0 if not, or a negative errno if it could not be tried. A backend that
	 * is not direct also takes HWT_NO_CHANNEL, and then tries the event on any counter.
	 */
	int (*try_trigger)(struct hwt_set *set, size_t channel, const struct hwt_encoding *encoding,
			   unsigned int rings, unsigned int trigger);
	/* Optional: fills in a sample's `times`. hwt_read() never waits for this. */
	void (*add_ring_times)(struct hwt_set *set, struct hwt_sample *sample);
	/* Optional: adds to a result what only the backend knows. */
	int (*describe)(struct hwt_set *set, struct hwt_result *result);
	/* Optional: the counters of this type that others hold now, as a mask. */
	uint64_t (*busy)(struct hwt_machine *machine, const struct hwt_core_type *type);
};

extern const struct hwt_backend hwt_perf_backend;
extern const struct hwt_backend hwt_msr_backend;
extern const struct hwt_backend hwt_kmod_backend;
extern const struct hwt_backend hwt_estimate_backend;
extern const struct hwt_backend hwt_inside_backend; /* replaces others in a simulated program */

/*
 * With HWT_BY_TASK, a backend adds each thread, and gives its channels the number that this
 * returns. A process is named after its thread whose `tid` is its `pid`, which need have no
 * channel.
 */
int hwt_set_add_task(struct hwt_set *set, const struct hwt_task *task);

/* The set's copy, which may be renamed. It moves when another task is added. */
struct hwt_task *hwt_set_task(struct hwt_set *set, size_t number);

/* Returns the channel's index. */
int hwt_set_add_channel(struct hwt_set *set, const struct hwt_channel *channel);

/*
 * Marks an event as missing because of the last error. Returns 0 if the options allow that, and
 * otherwise `err`, for open() to return.
 */
int hwt_set_lose_event(struct hwt_set *set, size_t event, int err);

/*
 * Whether the backend is to leave an event out. Those that the machine lacks are lost before open()
 * is called, and the times that the set takes itself are none of the backend's business.
 */
bool hwt_set_has_lost(const struct hwt_set *set, size_t event);

/*
 * hwt_plan_passes(), which leaves a counter free for the event `common` (or NULL) in each pass
 * unless a single group needs them all. A group that fits nowhere then gets a pass of its own.
 * `passes` may be NULL.
 */
int hwt_plan_passes_beside(const struct hwt_events *events, const struct hwt_options *options,
			   const struct hwt_event *common, int *passes);

/* The backend with this name; NULL is perf. Returns NULL and sets the last error for any other. */
const struct hwt_backend *hwt_find_backend(const char *name);

#endif
