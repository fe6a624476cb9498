// SPDX-License-Identifier: MIT
/* What each read, write and other command of a script does to the counters. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "commands/explain/state.h"

struct hwt_finding *trace_report(struct trace *trace, enum hwt_severity severity, const char *cause,
				 const char *fix, const char *format, ...)
{
	va_list args;
	char *message hwt_auto_free = NULL;

	va_start(args, format);
	message = need(hwt_vformat(format, args));
	va_end(args);
	return need(hwt_findings_add(&trace->findings, severity, cause, fix, "line %d: %s",
				     trace->line, message));
}

static void restart(struct tracked *tracked)
{
	tracked->zeroed = true;
	tracked->enabled = tracked->saw_work = tracked->assumed = false;
	tracked->missed = NO_OBSTACLE;
	tracked->last_read = 0;
}

static void note_llc_event(struct trace *trace, uint64_t selector)
{
	if ((selector & 0xffff) == 0x412e)
		trace->llc |= LLC_MISSES;
	else if ((selector & 0xffff) == 0x4f2e)
		trace->llc |= LLC_REFERENCES;
	else if ((selector & 0xff) == 0xd2 || (selector & 0xffff) == 0x04d1)
		trace->llc |= LLC_LOAD_HITS;
}

static void write_control(struct trace *trace, int cpu, const struct hwt_register *reg,
			  struct bits bits)
{
	trace->programs = true;
	hwt_for_each_bit(counter,
			 hwt_counters_with(reg, reg->valid & bits.known, HWT_FIELD_COUNTING)) {
		struct tracked *tracked = track_counter(trace, cpu, reg, counter);

		if (hwt_bits_on(reg, bits.value, HWT_FIELD_COUNTING, counter)) {
			tracked->line = trace->line;
			tracked->setting = bits.value;
		} else if (!tracked->line) {
			tracked->stop_line = trace->line;
		}
		if (hwt_bits_on(reg, bits.value, HWT_FIELD_RESET, counter))
			restart(tracked);
	}
	if (reg->role == HWT_ROLE_SELECTOR && !reg->uncore)
		note_llc_event(trace, bits.value);
}

static void reset_box(struct trace *trace, int cpu, const struct hwt_register *reg, uint64_t value)
{
	int counters =
		(int)hwt_registers_uncore(hwt_core_of(trace->registers, cpu)->table)->counters;
	struct hwt_field field;

	for (size_t i = 0; hwt_register_field(reg, value, i, &field); i++)
		for (int counter = 0; field.value && counter < counters; counter++) {
			if (strcmp(field.name, "RESET_COUNTS") == 0)
				restart(track_counter(trace, cpu, reg, counter));
			else if (strcmp(field.name, "RESET_CONTROLS") == 0)
				set_content(
					state_of(trace, cpu),
					track_counter(trace, cpu, reg, counter)->control->primary,
					exact(0));
		}
}

static void apply_write(struct trace *trace, int cpu, const struct hwt_register *reg,
			struct bits bits)
{
	struct cpu_state *state = state_of(trace, cpu);

	set_content(state, reg->primary, bits);
	if (reg->role == HWT_ROLE_COUNT)
		restart(track_counter(trace, cpu, reg, reg->counter));
	else if (reg->role == HWT_ROLE_SELECTOR || reg->role == HWT_ROLE_FIXED_CONTROL)
		write_control(trace, cpu, reg, bits);
	else if (reg->role == HWT_ROLE_BOX_CONTROL)
		reset_box(trace, cpu, reg, bits.value);
	hwt_for_each_struct(tracked, state->counters, state->counter_count)
		if (obstacle_of(trace, cpu, tracked) == NO_OBSTACLE)
			tracked->enabled = tracked->worked = true;
}

/* What kept a counter from counting what this read is after, or NO_OBSTACLE. */
static enum obstacle obstacle_of_read(const struct tracked *tracked, enum obstacle now)
{
	if (tracked->saw_work)
		return tracked->assumed ? GLOBAL_ASSUMED : NO_OBSTACLE;
	if (tracked->missed)
		return tracked->missed;
	return tracked->enabled ? NO_OBSTACLE : now;
}

static void read_count(struct trace *trace, int cpu, struct read *read)
{
	struct tracked *tracked = track_counter(trace, cpu, read->reg, read->reg->counter);
	const struct hwt_subject subject = subject_of(trace, cpu, tracked->control);
	struct read *baseline = tracked->last_read ? &trace->reads[tracked->last_read - 1] : NULL;

	read->counter = tracked->counter;
	read->control = tracked->control;
	read->obstacle = obstacle_of_read(tracked, obstacle_of(trace, cpu, tracked));
	tracked->was_read = true;
	tracked->last_read = trace->read_count + 1;
	if (!is_counting(read->obstacle)) {
		append(&read->says, read->obstacle == NOT_PROGRAMMED ?
					    "nothing that the script has set up" :
					    "nothing: the counter stands still");
		return;
	}
	tracked->worked = true;
	read->no_baseline = !tracked->zeroed && !baseline;
	read->says = need(hwt_describe_counting(&subject, tracked->setting, tracked->counter));
	if (baseline && !is_counting(baseline->obstacle)) {
		baseline->obstacle = NO_OBSTACLE;
		free(baseline->says);
		baseline->says = need(strdup("a baseline"));
	}
	if (baseline)
		baseline->no_baseline = false;
}

static struct bits apply_read(struct trace *trace, int cpu, const struct hwt_register *reg)
{
	struct read read = { trace->line, cpu, reg };
	int owner = owner_of(trace, cpu, reg);
	struct bits bits = content_of(trace, owner, reg);

	if (reg->role == HWT_ROLE_COUNT)
		read_count(trace, owner, &read);
	else if (hwt_is_control(reg) && is_exact(bits))
		append(&read.says, "the setting %#" PRIx64 ", which is no proof of counting",
		       bits.value);
	else
		append(&read.says, "the register's content, not a count");
	append_item(trace->reads, trace->read_count, read);
	return hwt_is_control(reg) ? bits :
				     (struct bits){ .kept = UINT64_MAX, .origin = reg->primary };
}

static void note_selector(struct trace *trace, uint64_t value)
{
	for (size_t i = 0; i < trace->selector_count; i++)
		if (trace->selectors[i] == value)
			return;
	append_item(trace->selectors, trace->selector_count, value);
}

static bool check_write(struct trace *trace, const struct hwt_subject *subject, struct bits bits,
			struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;

	if (!hwt_check_read_only(reg, findings))
		return false;
	if (!is_exact(bits) && reg->role != HWT_ROLE_COUNT &&
	    ((bits.known | bits.kept) != UINT64_MAX || bits.origin != reg->primary)) {
		hwt_findings_add(findings, HWT_ERROR, "not-followed",
				 "check it with `hwtally explain REGISTER VALUE`",
				 "the value for %s is known only when the script runs", reg->name);
		trace->uncertain = true;
		return false;
	}
	if (!hwt_check_writable(subject, bits.value, findings))
		return false;
	if (reg->role == HWT_ROLE_SELECTOR)
		note_selector(trace, bits.value);
	if (is_exact(bits) || reg->role != HWT_ROLE_SELECTOR)
		hwt_check_value(subject, bits.value, findings);
	if (is_exact(bits))
		hwt_check_blanket(reg, findings);
	return true;
}

/* Gives the register as this kind of core has it, or NULL if it is absent or refuses the write. */
static const struct hwt_register *check_access(struct trace *trace, const struct hwt_core *core,
					       uint32_t address, const struct bits *written)
{
	const struct hwt_cores *registers = trace->registers;
	struct hwt_subject subject = { registers, core, trace->catalog,
				       hwt_core_at(registers, core, address) };
	struct hwt_findings findings hwt_auto_clear = { 0 };
	char context[64];
	bool fine = false;

	if (!subject.reg)
		hwt_findings_add(
			&findings, written ? HWT_ERROR : HWT_WARNING, "unknown-register",
			"check the number; this command knows only the registers of the counters",
			"%#x is no counter register of this CPU, so this line is not checked",
			address);
	else if (hwt_check_presence(&subject, &findings))
		fine = !written || check_write(trace, &subject, *written, &findings);

	snprintf(context, sizeof(context),
		 registers->core_count > 1 ? "line %d, %s cores" : "line %d", trace->line,
		 core->type->name);
	add_findings_about(&trace->findings, &findings, HWT_NOTE, context);
	return fine ? subject.reg : NULL;
}

/* A value is checked once for each kind of core. */
struct bits trace_access(struct trace *trace, const struct hwt_cpuset *cpus, uint32_t address,
			 const struct bits *written)
{
	const struct hwt_cores *registers = trace->registers;
	struct bits last = { 0 };

	for (size_t i = 0; i < registers->core_count; i++) {
		const struct hwt_register *reg = NULL;
		bool checked = false;

		hwt_for_each_cpu(cpu, cpus) {
			if (hwt_core_of(registers, cpu) != &registers->cores[i])
				continue;
			if (!checked)
				reg = check_access(trace, &registers->cores[i], address, written);
			checked = true;
			trace->accesses++;
			if (reg && written)
				apply_write(trace, owner_of(trace, cpu, reg), reg, *written);
			else if (reg)
				last = apply_read(trace, cpu, reg);
		}
	}
	return last;
}

static void check_placement(struct trace *trace, const struct hwt_cpuset *counting,
			    const struct hwt_cpuset *pinned)
{
	struct hwt_cpuset uncounted =
		pinned ? *pinned : *hwt_machine_online(trace->registers->machine);
	char *ours hwt_auto_free = NULL, *theirs hwt_auto_free = NULL;

	if (!hwt_cpuset_count(counting))
		return;
	ours = list_cpus(counting);
	theirs = list_cpus(&uncounted);
	if (pinned) {
		hwt_cpuset_intersect(&uncounted, counting);
		if (!hwt_cpuset_count(&uncounted))
			trace_report(trace, HWT_ERROR, "wrong-cpu", "name one CPU for both",
				     "the command runs on %s, but the counters count on %s", theirs,
				     ours);
	} else {
		hwt_cpuset_subtract(&uncounted, counting);
		if (hwt_cpuset_count(&uncounted))
			trace_report(
				trace, HWT_NOTE, "cpu-wide",
				"pin it with taskset -c, or program every CPU with -a",
				"the command may run on any CPU, but the counters count only on "
				"%s",
				ours);
	}
}

void trace_work(struct trace *trace, const struct hwt_cpuset *cpus)
{
	struct hwt_cpuset counting = { 0 };

	hwt_for_each_cpu(cpu, &trace->touched) {
		trace->accesses++;
		hwt_for_each_struct(tracked, trace->cpus[cpu]->counters,
				    trace->cpus[cpu]->counter_count) {
			enum obstacle obstacle = obstacle_of(trace, cpu, tracked);

			if (is_counting(obstacle)) {
				tracked->saw_work = tracked->worked = true;
				tracked->assumed = obstacle == GLOBAL_ASSUMED;
				if (!tracked->control->uncore)
					hwt_cpuset_add(&counting, cpu);
			} else if (tracked->line) {
				tracked->missed = obstacle;
			}
		}
	}
	if (!cpus || hwt_cpuset_count(cpus))
		check_placement(trace, &counting, cpus);
}

bool trace_is_full(const struct trace *trace)
{
	return trace->accesses > ACCESSES_MAX || trace->selector_count > SELECTORS_MAX ||
	       trace->findings.count > FINDINGS_MAX;
}

void trace_clear(struct trace *trace)
{
	hwt_for_each_cpu(cpu, &trace->touched) {
		free(trace->cpus[cpu]->cells);
		free(trace->cpus[cpu]->counters);
		free(trace->cpus[cpu]);
	}
	for (size_t i = 0; i < trace->read_count; i++)
		free(trace->reads[i].says);
	free(trace->reads);
	free(trace->selectors);
	hwt_findings_clear(&trace->findings);
}
