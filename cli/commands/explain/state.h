/* SPDX-License-Identifier: MIT */
/* What each CPU's registers hold at a point of a script, and which counters that lets count. */
#ifndef CLI_EXPLAIN_STATE_H
#define CLI_EXPLAIN_STATE_H

#include "commands/explain/trace.h"

struct hwt_subject subject_of(const struct trace *trace, int cpu, const struct hwt_register *reg);

/* The CPU that keeps a register's state: for an uncore register, the first that shares it. */
int owner_of(const struct trace *trace, int cpu, const struct hwt_register *reg);

/* These two make what is not there yet. A counter moves when its CPU gets another. */
struct cpu_state *state_of(struct trace *trace, int cpu);
struct tracked *track_counter(struct trace *trace, int cpu, const struct hwt_register *reg,
			      int counter);

struct bits content_of(const struct trace *trace, int cpu, const struct hwt_register *reg);
void set_content(struct cpu_state *state, uint32_t address, struct bits bits);

/* The global control over a selector or the fixed control; NULL where the CPU has none. */
const struct hwt_register *global_control_of(const struct trace *trace, int cpu,
					     const struct hwt_register *control);

/* What keeps a counter from counting now. */
enum obstacle obstacle_of(const struct trace *trace, int cpu, const struct tracked *tracked);
bool is_counting(enum obstacle obstacle);

#endif
