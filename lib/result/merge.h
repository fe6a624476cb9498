/* SPDX-License-Identifier: MIT */
/* A merge, as merge.c gathers it and merge_finish.c judges it. */
#ifndef HWT_RESULT_MERGE_H
#define HWT_RESULT_MERGE_H

#include <hwtally/job.h>

/* How alike two processors are, which decides whether an event means the same on both. */
enum hwt_likeness {
	HWT_SAME_MODEL,
	HWT_SAME_VENDOR,
	HWT_UNLIKE,
};

struct hwt_member {
	int rank;
	char *source;
	char *host;   /* or NULL */
	char *scope;  /* the host and the CPUs that it counted; NULL for its own command */
	bool follows; /* an earlier member has counted the uncore of its host */
	struct hwt_result *own; /* its totals, until they pass to the merged result */
	bool stands_out;	/* it failed, or is an outlier */
};

struct hwt_part {
	uint64_t value;
	struct hwt_member *member;
};

/* One event's values, a part for each member that has one. */
struct hwt_merge_column {
	size_t visit;	/* the node's last visit that added to it */
	size_t members; /* that list the event, even as missing */
	struct hwt_part *parts;
	size_t part_count;
};

/* The whole run, or a region. */
struct hwt_merge_node {
	struct hwt_region sum;
	struct hwt_merge_column *columns; /* one for each of the sum's counts */
	size_t column_count;
	struct hwt_merge_column times;
	size_t members; /* that have counts here */
	size_t visits;	/* one for each member, or for each of its threads */
	const struct hwt_member *last;
	struct hwt_merge_node *parent;
	struct hwt_merge_node *first_child, *last_child, *next_sibling;
};

struct hwt_merge {
	struct hwt_result *whole;    /* the first member's origin, and everyone's findings */
	struct hwt_profile *profile; /* the sum of the members' profiles, or NULL */
	bool ranked;
	enum hwt_likeness likeness;
	struct hwt_member **members;
	size_t member_count;
	struct hwt_merge_node root;
	void *by_rank, *by_scope, *by_host, *nodes; /* search trees */
};

#endif
