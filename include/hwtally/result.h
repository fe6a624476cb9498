/* SPDX-License-Identifier: MIT */
/*
 * Results: counts, metrics, regions and findings as one model, and its JSON.
 *
 * A result owns all that it points to; set its strings with hwt_set_string(). The library
 * allocates these structs, and later releases may add members.
 */
#ifndef HWTALLY_RESULT_H
#define HWTALLY_RESULT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <hwtally.h>
#include <hwtally/finding.h>
#include <hwtally/machine.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define HWT_SCHEMA 1

/* How deep the regions of a result may be nested. */
#define HWT_RESULT_DEPTH_MAX 1024

/* The place of a count or metric that is not broken down. */
#define HWT_NOWHERE ((struct hwt_place){ -1, -1, -1, -1 })

/* With one of these in its `core`, a place is the die or the NUMA node whose number is in `box`. */
#define HWT_BOX_IS_DIE (-2)
#define HWT_BOX_IS_NODE (-3)

/* How finely counts are broken down. */
enum hwt_per {
	HWT_PER_TOTAL,
	HWT_PER_CPU,
	HWT_PER_CORE,
	HWT_PER_SOCKET,
	HWT_PER_BOX,
	HWT_PER_THREAD,
	HWT_PER_PROCESS,
	HWT_PER_CGROUP,
	HWT_PER_DIE,
	HWT_PER_NODE,
};

/*
 * The thread, process or cgroup that a count or metric belongs to; all zero for the whole target.
 * A `comm` without a `pid` stands for no single task: it is "(idle)" or "(others)".
 */
struct hwt_task {
	int64_t pid;
	int64_t tid;  /* 0 for a whole process */
	char *comm;   /* its name as in /proc/PID/comm; or NULL */
	char *cgroup; /* only where several cgroups can be counted; or NULL */
};

/* The values of repeated runs. Empty for a single run. */
struct hwt_runs {
	double *values;
	size_t count;
};

/* How a merged count is shared among a job's ranks. */
struct hwt_shares {
	size_t ranks; /* that have a value; 0 unless the result is merged */
	uint64_t min;
	uint64_t median;
	uint64_t max;
	int min_rank;
	int max_rank;
};

struct hwt_ranks {
	int *items;
	size_t count;
};

struct hwt_count {
	char *event; /* as typed */
	enum hwt_status status;
	char *cause;	    /* or NULL */
	uint64_t value;	    /* in ticks; with repeated runs, the mean */
	uint64_t exclusive; /* in a region: without the regions inside it */
	uint64_t raw;
	uint64_t enabled_ns;
	uint64_t running_ns;
	unsigned int rings; /* those really counted: enum hwt_rings */
	char *unit;	    /* or NULL */
	double scale;	    /* units for each tick */
	struct hwt_place place;
	int group;     /* counts with the same number were asked for together; or -1 */
	int pass;      /* from 1, where the command ran once for each pass; else 0 */
	char *counter; /* direct backends: "pmc2"; or NULL */
	struct hwt_runs runs;
	struct hwt_shares shares;
	struct hwt_ranks outliers;
	bool uncore; /* it holds all that ran on its sockets, whatever the target */
	char *id; /* its encoding, rings and occurrence; NULL in results from before there were ids
		   */
	/*
	 * A count of CPUs in an interval: the time between its own two readings, which is the
	 * divisor for a rate. Where this is 0, the divisor is the result's `elapsed_ns`.
	 */
	uint64_t time_ns;
	struct hwt_task task;
};

struct hwt_metric {
	char *name;
	enum hwt_status status;
	char *cause;
	double value;
	char *formula;
	char *unit; /* "ratio" for a fraction of a whole; or NULL */
	char *description;
	struct hwt_place place;
	struct hwt_runs runs; /* empty also if the metric has no value in some run */
	struct hwt_task task;
};

/* What a run or a region measured. */
struct hwt_figures {
	struct hwt_count **counts;
	size_t count_count;
	struct hwt_metric **metrics;
	size_t metric_count;
};

/* Regions are listed depth first: the parent is the last one before that is less deep. */
struct hwt_region {
	char *name;
	unsigned int depth;
	int64_t pid; /* with tid: 0 where threads are summed */
	int64_t tid;
	uint64_t calls;
	uint64_t time_ns;
	uint64_t exclusive_ns;
	struct hwt_figures figures;
	struct hwt_runs calls_runs; /* of the runs that entered the region */
	struct hwt_runs time_runs;
};

/* What an estimate depends on besides the program. */
struct hwt_simulation {
	char *simulator;
	unsigned int version;  /* of its model */
	char *valgrind;	       /* the version that it was built with */
	char *caches;	       /* those simulated, as the option `caches` takes them; or NULL */
	char *hidden_features; /* those of the processor that the program cannot see; or NULL */
	uint64_t threads;      /* the most that one process had at once */
	uint64_t processes;
	bool random; /* a process asked the kernel for random bytes */
};

struct hwt_result {
	char *backend;
	char **command;
	size_t command_count;
	char *target; /* what was counted: "command", "process 7", "cpus 0-3", "cgroup NAME" */
	/* The machine; `vendor` is NULL where it is not recorded. */
	char *vendor;
	char *processor;
	unsigned int family;
	unsigned int model;
	unsigned int cpus;
	char *hypervisor;
	/* A job's member; `rank` is -1 outside a job, and `ranks` 0 if unknown. */
	char *host;
	int rank;
	int ranks;
	size_t merged; /* how many results this one is the sum of, or 0 */
	enum hwt_per per;
	uint64_t elapsed_ns;
	struct hwt_runs elapsed_runs;
	bool interval;	  /* one of a series; only the first has the command and the machine */
	uint64_t time_ns; /* an interval's end, since counting began */
	int exit_status;  /* as a shell gives it; -1 without a command or before its end */
	int signal;	  /* what killed the command, or 0 */
	struct hwt_figures figures;
	struct hwt_region **regions;
	size_t region_count;
	struct hwt_findings findings;
	bool more; /* another interval follows, so a file that ends here is cut short */
	struct hwt_profile *profile; /* where the events happened, as its JSON shows; or NULL */
	struct hwt_simulation *simulation; /* NULL except in an estimate */
	/* The CPU time of a command that was counted to its end, as time(1) gives it. */
	bool has_cpu_times;
	uint64_t user_ns;
	uint64_t system_ns;
	uint64_t late_intervals; /* in a series' sum: those that were longer than asked */
	/*
	 * In a merged result: each rank's own totals, in the order of the ranks, without regions
	 * and findings. Of a very large job, only the ranks that failed or are outliers are here.
	 */
	struct hwt_result **members;
	size_t member_count;
	char *source;	      /* a member's file, or NULL */
	bool elapsed_outlier; /* a member's time is far from the others' */
	/* What a command inherited. `output` is NULL where this is not recorded. */
	char *output; /* its standard output: "pipe", "file", "terminal" or "null" */
	bool fixed_environment;
	uint64_t environment_bytes; /* 0 for the fixed one */
};

/* These return NULL without memory. A new count or metric is missing, and has no place. */
struct hwt_result *hwt_result_new(void);
struct hwt_count *hwt_figures_add_count(struct hwt_figures *figures, const char *event);
struct hwt_count *hwt_figures_copy_count(struct hwt_figures *figures, const struct hwt_count *from);
struct hwt_metric *hwt_figures_add_metric(struct hwt_figures *figures, const char *name);
struct hwt_region *hwt_result_add_region(struct hwt_result *result, const char *name);

/* Accepts NULL. */
void hwt_result_free(struct hwt_result *result);

/* Frees the counts and metrics, and leaves the struct empty. */
void hwt_figures_clear(struct hwt_figures *figures);

/* Copies the words up to a NULL one. A NULL `argv` leaves no command. */
int hwt_result_set_command(struct hwt_result *result, char *const *argv);

/* Records the processor, the number of online CPUs and the hypervisor. */
int hwt_result_set_machine(struct hwt_result *result, struct hwt_machine *machine);

/* A region's name after those of the regions around it, as "outer/inner"; to be freed. */
char *hwt_region_path(const struct hwt_result *result, size_t index);

/* The worst status of the counts and metrics. An unused core type matters only if all are so. */
enum hwt_status hwt_figures_status(const struct hwt_figures *figures);

bool hwt_same_place(const struct hwt_place *a, const struct hwt_place *b);

/* Orders places as a report lists them; negative if `a` comes first. */
int hwt_compare_places(const struct hwt_place *a, const struct hwt_place *b);

/* "total", "cpu", "core", "socket", "box", "thread", "process" or "cgroup"; or else NULL. */
const char *hwt_per_name(enum hwt_per per);

/* "user", "kernel", "user+kernel", or "all" for a counter that knows no rings. */
const char *hwt_rings_name(unsigned int rings);

/*
 * Folds another run of the same events into `total`, whose values become means. Tasks are matched
 * by their names and their order, and one that a run lacks counts as zero there.
 */
int hwt_result_add_run(struct hwt_result *total, const struct hwt_result *run);

/*
 * Adds the counts of a series' next interval to `total`, which starts as hwt_result_new() gives it.
 * Metrics do not add up: work them out from the total.
 */
int hwt_result_add_interval(struct hwt_result *total, const struct hwt_result *interval);

/* Adds each event's sum over all places and tasks to the empty `sums`. A partial one is suspect. */
int hwt_figures_sum_places(struct hwt_figures *sums, const struct hwt_figures *figures);

/* How far the busiest rank is above the mean, as a fraction of the mean. */
double hwt_count_imbalance(const struct hwt_count *count);

/* 0 for no runs. */
double hwt_runs_mean(const struct hwt_runs *runs);

/* The sample standard deviation; 0 for fewer than two runs. */
double hwt_runs_deviation(const struct hwt_runs *runs);

/* Writes JSON, an interval on one line. The locale has no effect. */
int hwt_result_write(const struct hwt_result *result, FILE *out);

/* Writes the same, and keeps its buffer from one result to the next, as suits a series. */
struct hwt_writer;

int hwt_writer_new(struct hwt_writer **writer);
int hwt_writer_write(struct hwt_writer *writer, const struct hwt_result *result, FILE *out);

/* Accepts NULL. */
void hwt_writer_free(struct hwt_writer *writer);

/*
 * Calls `take` with each result in a file, and stops at its first error. The file is our JSON or
 * CSV, or that of `perf stat`. `take` owns the result. A series that is cut short adds a warning
 * to `findings`.
 */
int hwt_result_read(const char *path, int (*take)(struct hwt_result *result, void *context),
		    void *context, struct hwt_findings *findings);

/* Replaces *field with a copy of `text`, which may be NULL. */
int hwt_set_string(char **field, const char *text);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
