/* SPDX-License-Identifier: MIT */
/* The collector's side of a store. It keeps its own copy of all that it must be able to trust. */
#ifndef HWT_REGION_COLLECTOR_H
#define HWT_REGION_COLLECTOR_H

#include <hwtally/region.h>

#include "diagnose/zero.h"
#include "region/store.h"

struct hwt_regions {
	struct hwt_store *store;
	size_t size;
	int fd, mailbox;			/* or -1 */
	uint64_t fd_identity, mailbox_identity; /* as the program may close them */
	char *path;
	/* A count for each event that was asked for. Those that are not missing have a column. */
	struct hwt_result *asked;
	enum hwt_status status; /* of those, and of each thread that counts as it should */
	size_t event_count;
	char *list;		 /* the columns' events, as the programs open them */
	char *catalog;		 /* or NULL */
	uint64_t needs_evidence; /* a bit for each column whose zero does */
	struct hwt_relations relations;
	uint64_t started_ns;
	uint64_t started_ticks;
};

/* The options for a trial, which is a counter set that shows what a thread can count. */
struct hwt_options hwt_regions_trial_options(const struct hwt_options *given);

/*
 * Makes a store for the events of the trial. Without a trial, only time is measured. Only forked
 * children reach a store that is not `named`.
 */
int hwt_regions_create(struct hwt_regions **regions, const struct hwt_counters *trial,
		       const char *catalog, bool named);

/* Takes one message of a process that could not attach, if there is any. */
bool hwt_regions_next_absence(const struct hwt_regions *regions, struct hwt_absence *absence);

/* One region of the result: a node, or the sum of the nodes at one place in the threads' trees. */
struct hwt_branch {
	uint32_t name; /* 0 for a root */
	int pid;       /* with tid: 0 where threads are summed */
	int tid;
	uint32_t parent;
	uint32_t first_child;
	uint32_t last_child;
	uint32_t next;
	unsigned int depth;
	bool open;
	bool others_ran;       /* other threads did while it was open */
	bool has_team;	       /* it holds the regions of an OpenMP team's other threads */
	bool split;	       /* it is a team's, and their first thread has it in several places */
	bool has_counts;       /* from at least one thread */
	bool was_off;	       /* the counters were off the PMU */
	uint32_t worst_thread; /* a thread whose counts are missing or suspect, or 0 */
	uint64_t calls;
	struct hwt_sums *sums;
};

_Static_assert(HWT_DEPTH_MAX <= HWT_RESULT_DEPTH_MAX, "a result must hold the deepest tree");

/* A region that the first thread of an OpenMP team began directly in a parallel section. */
struct hwt_entry_node {
	int pid;
	uint32_t name;
	uint32_t parent; /* the node that was open when the section started, or 0 */
};

struct hwt_teams {
	struct hwt_entry_node *entries;
	size_t count;
};

/* Looks among so many of the store's nodes. Free the entries even after a failure. */
int hwt_teams_find(struct hwt_teams *teams, const struct hwt_regions *regions, uint32_t nodes);

/* Returns how many entries a process has with this name. They follow *first. */
size_t hwt_teams_entries(const struct hwt_teams *teams, int pid, uint32_t name,
			 const struct hwt_entry_node **first);

/* The trees of regions that the result will show. */
struct hwt_summary {
	struct hwt_branch *branches; /* the roots come first */
	size_t root_count;
	size_t count;
	struct hwt_sums *sums;
	bool damaged;
};

/* A store that makes no sense is no failure: what cannot be used is left out, as damage. */
int hwt_summary_build(struct hwt_summary *summary, const struct hwt_regions *regions,
		      bool by_thread);
void hwt_summary_clear(struct hwt_summary *summary);

/* Marks the counts that cannot be believed. With `totals`, the result's own are the regions' too.
 */
int hwt_regions_check(const struct hwt_regions *regions, struct hwt_result *result, bool totals);

#endif
