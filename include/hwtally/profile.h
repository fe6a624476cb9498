/* SPDX-License-Identifier: MIT */
/*
 * A profile: where a result's events happened. It holds names and no addresses of a process, so it
 * needs neither the program nor the machine. This header is not installed; other programs read a
 * profile from the result's JSON.
 *
 * To build one: hwt_profile_new(), then events, threads, frames, stacks and costs in any order, and
 * at last hwt_result_set_profile(). The calls return 0 or a negative errno and the last error.
 */
#ifndef HWTALLY_PROFILE_H
#define HWTALLY_PROFILE_H

#include <hwtally/metric.h>
#include <hwtally/result.h>

/* In place of an index: the caller of an outermost frame, and the row of a stack without costs. */
#define HWT_NO_STACK UINT32_MAX
#define HWT_NO_ROW UINT32_MAX

/* The most frames in one stack, inlined ones included. */
#define HWT_STACK_DEPTH_MAX 2048

/* The most events in one profile. */
#define HWT_PROFILE_EVENTS_MAX 256

/* What a report has in place of a name that is not known. */
#define HWT_UNKNOWN_NAME "[unknown]"

/* A count that rests on fewer samples than this is only a rough figure. */
#define HWT_FEW_SAMPLES 30

enum hwt_by {
	HWT_BY_FUNCTION,
	HWT_BY_LINE,
	HWT_BY_FILE,
	HWT_BY_MODULE,
	HWT_BY_THREAD,
};

/*
 * A place in a program. What is not known is NULL or 0. A profile keeps each text once, so the
 * texts of its own frames are equal only if their pointers are.
 */
struct hwt_frame {
	const char *function; /* demangled */
	const char *module;   /* the path of a program or library, or a name such as "[kernel]" */
	const char *file;     /* that holds `line` */
	const char *declared_in; /* the function's own file, which tells static functions apart */
	const char *unknown;	 /* the cause of a missing function or line, such as "stripped" */
	uint64_t address; /* only without a function: where in the module it starts, if known */
	unsigned int line;
	bool inlined; /* into the frame that calls it */
};

/* A frame, and the stack that leads to it. A caller's index is below that of its callees. */
struct hwt_stack {
	uint32_t caller;
	uint32_t frame;
	uint32_t depth; /* 1 for an outermost frame */
};

struct hwt_profile_thread {
	int64_t pid;
	int64_t tid;
	const char *name; /* or NULL */
};

/* How much of one event happened in one thread, at the innermost frame of one stack. */
struct hwt_cost {
	uint32_t stack;
	uint32_t thread;
	uint32_t event;
	uint64_t value;	  /* in the ticks of the event's count: the sum of the samples' periods */
	uint64_t samples; /* 0 in a simulation */
};

/* A part of an event's total that no row holds. */
struct hwt_remainder {
	const char *cause;
	uint64_t value;
};

struct hwt_profile_event {
	size_t count; /* the index of its total among the result's counts */
	struct hwt_remainder *remainders;
	size_t remainder_count;
	/* hwt_result_set_profile() fills these. */
	uint64_t total; /* the costs and the remainders add up to this */
	uint64_t attributed;
	uint64_t samples;
};

struct hwt_source_line {
	unsigned int number;
	char *text;
};

/* The lines of a file that lie around those with costs, in order, as they were when profiling. */
struct hwt_profile_source {
	const char *file;
	const char *cause; /* "no-source", "source-changed" since the program was built, or NULL */
	struct hwt_source_line *lines;
	size_t line_count;
};

/* Read the arrays freely. Only the first three members are to be set directly. */
struct hwt_profile {
	enum hwt_by by;	 /* the rows that JSON and reports have */
	size_t lead;	 /* the event by which rows are ordered */
	bool has_stacks; /* without it, a stack is only a function and those inlined into it */
	struct hwt_profile_event *events;
	size_t event_count;
	struct hwt_profile_thread *threads;
	size_t thread_count;
	struct hwt_frame *frames;
	size_t frame_count;
	struct hwt_stack *stacks;
	size_t stack_count;
	struct hwt_cost *costs;
	size_t cost_count;
	struct hwt_profile_source *sources;
	size_t source_count;
	char **texts;
	size_t text_count;
	struct hwt_profile_indexes *indexes;
};

int hwt_profile_new(struct hwt_profile **profile);

/* Accepts NULL. */
void hwt_profile_free(struct hwt_profile *profile);

/* Events are numbered from 0 as they are added. Leave out a count that was not attributed. */
int hwt_profile_add_event(struct hwt_profile *profile, size_t count);

/* These give the index of an equal item, which they add if it is new. They copy all texts. */
int hwt_profile_add_text(struct hwt_profile *profile, const char *text, uint32_t *index);
int hwt_profile_add_frame(struct hwt_profile *profile, const struct hwt_frame *frame,
			  uint32_t *index);

/* Threads are equal if their numbers are. A name that is not NULL replaces the earlier one. */
int hwt_profile_add_thread(struct hwt_profile *profile, int64_t pid, int64_t tid, const char *name,
			   uint32_t *index);

/*
 * Makes *stack one frame deeper. Start with HWT_NO_STACK and the outermost frame. A caller's frame
 * has the line of its call, and an inlined frame follows the one that it was inlined into.
 */
int hwt_profile_push(struct hwt_profile *profile, uint32_t *stack, uint32_t frame);

/* Adds to the cost of the same stack, thread and event. */
int hwt_profile_add_cost(struct hwt_profile *profile, const struct hwt_cost *cost);

/* Explains a part of what the costs lack, with a cause such as "samples-lost". */
int hwt_profile_add_remainder(struct hwt_profile *profile, size_t event, const char *cause,
			      uint64_t value);

/*
 * Gives the profile to a result that has its counts, or frees it on failure. It makes each event
 * add up to its count: what nothing explains becomes the remainder "not-sampled". If there is too
 * much, the remainders shrink, and then the costs do, in proportion.
 */
int hwt_result_set_profile(struct hwt_result *result, struct hwt_profile *profile);

/* Whether its costs come from samples, and not from a simulation. */
bool hwt_profile_is_sampled(const struct hwt_result *result);

/* The frame of the function that holds a stack's innermost code, which may be inlined. */
const struct hwt_frame *hwt_profile_holder(const struct hwt_profile *profile, uint32_t stack);

/* Stores the source lines around the largest costs. Never call it for a profile from a file. */
int hwt_profile_read_sources(struct hwt_profile *profile);

/* These give NULL for what was not stored. `file` is one of the profile's own texts. */
const struct hwt_profile_source *hwt_profile_source(const struct hwt_profile *profile,
						    const char *file);
const char *hwt_source_text(const struct hwt_profile_source *source, unsigned int number);

/* One event in one row. */
struct hwt_row_count {
	uint64_t value;
	uint64_t samples;
	uint64_t inclusive; /* with all that the row calls */
	double share;	    /* `value` as a fraction of the event's total */
	double margin;	    /* half the width of the share's 95% interval; 0 if it is exact */
};

static inline bool hwt_row_count_is_rough(const struct hwt_row_count *count)
{
	return count->margin > 0 && count->samples < HWT_FEW_SAMPLES;
}

/*
 * A function holds the code that was inlined into it. A line is the innermost one, and its row
 * names the function that it was written in. The texts belong to the profile.
 */
struct hwt_row {
	struct hwt_frame where;			 /* only what all of the row has in common */
	const char *inlined_in;			 /* by line: the function that holds the code */
	const struct hwt_profile_thread *thread; /* by thread */
	const struct hwt_frame *hottest;	 /* the line with most of the leading event */
	struct hwt_row_count *counts;		 /* one for each of the profile's events */
	struct hwt_figures figures;		 /* only metrics */
};

/* Largest first. With stacks, there are also rows that only have inclusive counts. */
struct hwt_rows {
	enum hwt_by by;
	struct hwt_row *items;
	size_t count;
	uint32_t *of_stack; /* the row of each stack's innermost frame; NULL by thread */
};

/* Groups a profile that belongs to a result. */
int hwt_profile_group(struct hwt_rows *rows, const struct hwt_profile *profile, enum hwt_by by);

/*
 * Rows for showing source. They are by line, but a line also has the costs of the code that was
 * inlined there, so each function's lines add up to that function, and the rows overlap.
 */
int hwt_profile_lines(struct hwt_rows *rows, const struct hwt_profile *profile);

/* Gives rows those of the result's metrics that follow from the profile's events alone. */
int hwt_rows_add_metrics(struct hwt_row *rows, size_t count, const struct hwt_result *result);

/* Groups a result's profile, and adds the metrics. */
int hwt_profile_rows(struct hwt_rows *rows, const struct hwt_result *result, enum hwt_by by);
void hwt_rows_clear(struct hwt_rows *rows);

/* A row as a result's JSON has it. See hwtally/json.h. */
struct json_object *hwt_row_json(const struct hwt_row *row, enum hwt_by by,
				 const struct hwt_result *result);

/* "function", "line", "file", "module" or "thread"; NULL for any other number. */
const char *hwt_by_name(enum hwt_by by);

/* The last part of a module's or a file's path. It accepts NULL. */
const char *hwt_base_name(const char *path);

#endif
