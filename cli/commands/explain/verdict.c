// SPDX-License-Identifier: MIT
/* What is wrong with a script's reads, and with the state that it leaves. */
#include <stdlib.h>

#include "common/cli.h"
#include "commands/explain/state.h"

enum verdict {
	/* The obstacles come first. */
	OTHER_CPU = NOT_PROGRAMMED + 1,
	NO_BASELINE,
	STOPPED_ELSEWHERE,
	LEFT_RUNNING,
};

static const struct {
	enum hwt_severity severity;
	const char *cause;
	const char *text; /* follows the counter and its CPUs */
	const char *fix;
} verdicts[] = {
	[GLOBAL_ASSUMED] = { HWT_WARNING, "global-enable-off",
			     "counts only if its bit in 0x38f is set, which the script does not "
			     "do there; it normally is, but other tools clear it",
			     "set it on that CPU: wrmsr 0x38f $(($(rdmsr -c 0x38f) | 1 << N)) for "
			     "pmcN" },
	[GLOBAL_UNSET] = { HWT_ERROR, "global-enable-off",
			   "lacks its global enable, which the script does not set there and which "
			   "starts clear" },
	[GLOBAL_OFF] = { HWT_ERROR, "global-enable-off",
			 "is switched off in the global control register" },
	[BOX_FROZEN] = { HWT_ERROR, "box-frozen", "is in a box that is frozen",
			 "clear the freeze bit of the box's control" },
	[FILTER_UNSET] = { HWT_ERROR, "empty-filter",
			   "has an event that needs a filter, which the script does not set",
			   "`hwtally explain` on the selector names that register" },
	[LOCAL_OFF] = { HWT_ERROR, "local-enable-off",
			"is switched off in its own control register" },
	[NO_RING] = { HWT_ERROR, "no-ring", "counts neither user mode nor the kernel",
		      "set bit 16 (USR) or 17 (OS)" },
	[NOT_PROGRAMMED] = { HWT_ERROR, "local-enable-off",
			     "is read, but the script has not enabled it" },
	[OTHER_CPU] = { HWT_ERROR, "wrong-cpu", "is read, but is programmed only on another CPU",
			"give every wrmsr and rdmsr the same -p, or -a; without either they use "
			"CPU 0, wherever they run" },
	[NO_BASELINE] = { HWT_WARNING, "no-baseline",
			  "is neither zeroed nor read beforehand, so its count includes earlier "
			  "runs",
			  "write 0 to the count first, or read it twice and subtract" },
	[STOPPED_ELSEWHERE] = { HWT_WARNING, "wrong-cpu",
				"is switched off, but it was started on another CPU and runs on",
				"clean up with the same -p" },
	[LEFT_RUNNING] = { HWT_NOTE, "left-running", "is still counting when the script ends",
			   "put the old values back when you are done" },
};

/* One verdict on one line, for all the CPUs that it holds for. */
struct judgement {
	int verdict;
	int line;
	const struct hwt_register *control;
	int counter;
	bool mild; /* a warning at most */
	struct hwt_cpuset cpus;
};

struct judgements {
	struct judgement *items;
	size_t count;
};

static void judge(struct judgements *list, struct judgement judgement, int cpu)
{
	size_t i = list->count;

	while (i-- > 0) {
		struct judgement *other = &list->items[i];

		if (other->verdict == judgement.verdict && other->line == judgement.line &&
		    other->control->address == judgement.control->address &&
		    other->counter == judgement.counter) {
			hwt_cpuset_add(&other->cpus, cpu);
			return;
		}
	}
	hwt_cpuset_add(&judgement.cpus, cpu);
	append_item(list->items, list->count, judgement);
}

/* The same counter on some CPU where the script gave it something to count. */
static const struct tracked *programmed(const struct trace *trace, int cpu,
					const struct hwt_register *control, int counter)
{
	const struct cpu_state *state = trace->cpus[cpu];

	hwt_for_each_struct(tracked, state->counters, state ? state->counter_count : 0)
		if (tracked->line && tracked->control->address == control->address &&
		    tracked->counter == counter)
			return tracked;
	return NULL;
}

/* With `running`, it must still count at the end. */
static bool programmed_elsewhere(const struct trace *trace, int cpu,
				 const struct hwt_register *control, int counter, bool running)
{
	if (programmed(trace, cpu, control, counter))
		return false;
	hwt_for_each_cpu(other, &trace->touched) {
		const struct tracked *tracked = programmed(trace, other, control, counter);

		if (tracked && (!running || is_counting(obstacle_of(trace, other, tracked))))
			return true;
	}
	return false;
}

static void judge_read(const struct trace *trace, const struct read *read, struct judgements *list)
{
	struct judgement judgement = { read->obstacle, read->line, read->control, read->counter,
				       .mild = !trace->programs };

	if ((read->obstacle == NOT_PROGRAMMED ||
	     (read->obstacle == LOCAL_OFF && !read->control->uncore)) &&
	    programmed_elsewhere(trace, read->cpu, read->control, read->counter, false))
		judgement.verdict = OTHER_CPU;
	if (judgement.verdict)
		judge(list, judgement, read->cpu);
	judgement.verdict = NO_BASELINE;
	if (read->no_baseline)
		judge(list, judgement, read->cpu);
}

/* A counter that is set up in vain matters less where the script gets its counts from others. */
static void judge_end(const struct trace *trace, int cpu, const struct tracked *tracked,
		      bool has_counts, struct judgements *list)
{
	enum obstacle obstacle = obstacle_of(trace, cpu, tracked);
	struct judgement judgement = { obstacle, tracked->line, tracked->control, tracked->counter,
				       has_counts };

	if (!tracked->line) {
		judgement.verdict = STOPPED_ELSEWHERE;
		judgement.line = tracked->stop_line;
		if (tracked->stop_line && !tracked->was_read &&
		    programmed_elsewhere(trace, cpu, tracked->control, tracked->counter, true))
			judge(list, judgement, cpu);
		return;
	}
	if (!tracked->worked && tracked->missed)
		judgement.verdict = tracked->missed;
	else if (!tracked->worked && obstacle == NOT_PROGRAMMED)
		judgement.verdict = LOCAL_OFF;
	if (!tracked->was_read && (!tracked->worked || obstacle == GLOBAL_ASSUMED))
		judge(list, judgement, cpu);
	judgement.verdict = LEFT_RUNNING;
	if (is_counting(obstacle))
		judge(list, judgement, cpu);
}

static char *enable_fix(const struct trace *trace, const struct judgement *judgement)
{
	const struct hwt_register *reg = judgement->control;
	int counter = judgement->counter;
	uint64_t bits = hwt_register_enable_bits(reg, counter);

	if (judgement->verdict == GLOBAL_UNSET || judgement->verdict == GLOBAL_OFF) {
		reg = global_control_of(trace, hwt_cpuset_next(&judgement->cpus, -1), reg);
		bits = hwt_register_bits(reg, HWT_FIELD_ENABLE, reg->uncore ? -1 : counter);
	}
	return need(hwt_format("set %s of %#x on that CPU, before the work that is to be counted",
			       hwt_list_bits(bits), reg->address));
}

static void report(struct trace *trace, const struct judgement *judgement)
{
	const struct hwt_register *control = judgement->control;
	enum hwt_severity severity = verdicts[judgement->verdict].severity;
	const char *fix = verdicts[judgement->verdict].fix;
	char *made hwt_auto_free = fix ? NULL : enable_fix(trace, judgement),
		   *cpus hwt_auto_free = list_cpus(&judgement->cpus);

	/* A line that was not followed may have put it right. */
	if (judgement->mild || trace->uncertain)
		severity = HWT_MIN(severity, HWT_WARNING);
	trace->line = judgement->line;
	trace_report(trace, severity, verdicts[judgement->verdict].cause, fix ? fix : made,
		     "%s%s on %s %s", control->uncore ? "the counter of " : "",
		     control->uncore ? control->name : hwt_counter_name(judgement->counter), cpus,
		     verdicts[judgement->verdict].text);
}

void trace_judge(struct trace *trace)
{
	struct judgements list = { 0 };
	bool has_counts = false;

	hwt_for_each_struct(read, trace->reads, trace->read_count) {
		if (read->control) {
			judge_read(trace, read, &list);
			has_counts |= is_counting(read->obstacle);
		}
	}
	hwt_for_each_cpu(cpu, &trace->touched)
		for (size_t i = 0; i < trace->cpus[cpu]->counter_count; i++)
			judge_end(trace, cpu, &trace->cpus[cpu]->counters[i], has_counts, &list);
	for (size_t i = 0; i < list.count; i++)
		report(trace, &list.items[i]);
	free(list.items);

	if (trace->llc == (LLC_MISSES | LLC_LOAD_HITS))
		hwt_findings_add(&trace->findings, HWT_WARNING, "mixed-senses",
				 "divide 0x43412e by 0x434f2e, or use `hwtally stat -M llc`",
				 "the misses (0x412e) include speculation, stores and fetches, but "
				 "the hits are retired loads alone: a ratio of them is too high");
}
