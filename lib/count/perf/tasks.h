/* SPDX-License-Identifier: MIT */
/*
 * Telling threads apart, for HWT_BY_TASK. The kernel has no counter that does so for every target,
 * so there are three ways, which enum perf_split names.
 *
 * Where the kernel's groups count many threads together, each thread gets groups of its own that
 * have no descriptors, and is credited with its part. Only those appear in the readings.
 */
#ifndef HWT_COUNT_PERF_TASKS_H
#define HWT_COUNT_PERF_TASKS_H

#include "count/perf/perf.h"
#include "os/ring.h"

struct perf_task {
	struct hwt_thread_id id;
	size_t cgroup;	    /* an index, as in struct perf_target */
	size_t number;	    /* among the set's tasks */
	size_t first_group; /* of those that are credited, or 0 before there are any */
	uint64_t named_ns;  /* the time of the record that its name is from */
	bool of_command;    /* it is in the command's process, or in one that descends from that */
	const struct perf_task *parent; /* if it was seen to start */
	/* For exits.c. */
	size_t exit_records;
	/* For threads.c. */
	bool attached;
	bool followed, ignored; /* these are said of a process, at its first thread */
	unsigned int listed;	/* the last search that found it */
	unsigned int renames;	/* so many more searches are to read its name */
};

struct perf_ring {
	struct hwt_ring ring;
	int fd;	      /* the event that it is mapped from */
	int own_fd;   /* an event that is closed with it, or -1 */
	size_t group; /* with `member`, the counter that its records are about */
	size_t member;
	size_t cgroup;
	bool lost; /* the kernel has had no room for records */
	/* For switches.c. */
	uint64_t id;
	struct perf_task *running; /* the last that is known to have been on the CPU */
	unsigned int switches;	   /* to a task, since the last sample */
};

struct perf_renaming {
	uint64_t time_ns;
	struct perf_task *task;
	struct perf_task *parent; /* at a fork, whose name it gets; else NULL */
	char name[16];
};

struct perf_tasks {
	void *tree;
	struct perf_task **items;
	size_t count;
	size_t named; /* so many of the first have been given a name, if they have one */
	struct perf_ring *rings;
	size_t ring_count;
	struct hwt_ring_reader *reader;
	struct perf_renaming *renamings; /* from the rings that are being read */
	size_t renaming_count;
	int apart_fd;	/* see exits.c; or -1 */
	int err;	/* the first from the reader's thread */
	bool mixed;	/* some counts are with the others for lack of records or of room */
	bool has_idle;	/* the ID 0 is the idle task's */
	int *processes; /* those that are searched for new threads and children */
	size_t process_count;
	unsigned int searches;
	uint64_t unseen_ns;
	uint64_t spare[HWT_RECORD_MAX / sizeof(uint64_t)];
};

/* tasks.c. These find a task or add it. They return NULL without memory. */
struct perf_task *hwt_perf_task(struct perf *perf, struct hwt_thread_id id, size_t cgroup);
struct perf_task *hwt_perf_others(struct perf *perf, size_t cgroup);

/* These read names from /proc. A thread that is gone keeps the name that it has. */
void hwt_perf_read_name(struct perf *perf, struct perf_task *task);
void hwt_perf_name_newcomers(struct perf *perf);

/* The task's credited group for a plan. The first call for a task moves all groups. */
struct perf_group *hwt_perf_credited(struct perf *perf, struct perf_task *task,
				     const struct perf_plan *plan);

/* records.c. The ring is mapped from its `fd`, and is one of `of`, which share the memory. */
int hwt_perf_add_ring(struct perf *perf, struct perf_ring ring, size_t of);
void hwt_perf_close_ring(struct perf_ring *ring);
int hwt_perf_restart_reader(struct perf *perf);
int hwt_perf_drain(struct perf *perf);

/* Makes an event report forks and new names, in the form that hwt_perf_drain() expects. */
void hwt_perf_ask_for_names(struct perf_event_attr *attr);

/* exits.c */
bool hwt_perf_reports_exits(void);
int hwt_perf_open_exits(struct perf *perf);
int hwt_perf_take_exit(struct perf *perf, struct perf_ring *ring,
		       const struct perf_event_header *record);
int hwt_perf_settle_exits(struct perf *perf);

/* switches.c. The first gives each group a ring, also those that have been opened again. */
int hwt_perf_follow_switches(struct perf *perf);
bool hwt_perf_may_record_switches(void);
int hwt_perf_take_switch(struct perf *perf, struct perf_ring *ring,
			 const struct perf_event_header *record);
int hwt_perf_settle_switches(struct perf *perf);

/* threads.c */
int hwt_perf_open_threads(struct perf *perf);
int hwt_perf_follow_threads(struct perf *perf);
int hwt_perf_settle_threads(struct perf *perf);

#endif
