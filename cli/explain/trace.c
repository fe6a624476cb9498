// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "explain/trace.h"

#define RINGS (HWT_FIELD_USER | HWT_FIELD_KERNEL)
#define TSX_FORCE_ABORT 0x10f /* hwtally only reads it, but it can be written */

struct hwt_finding *trace_report(struct trace *trace, enum hwt_severity severity, const char *cause,
				 const char *fix, const char *format, ...)
{
	struct hwt_finding *finding;
	va_list args;
	char *message;

	va_start(args, format);
	message = need(hwt_vformat(format, args));
	va_end(args);
	finding = need(hwt_findings_add(&trace->findings, severity, cause, fix, "line %d: %s",
					trace->line, message));
	free(message);
	return finding;
}

struct subject subject_of(const struct trace *trace, int cpu, const struct hwt_register *reg)
{
	return (struct subject){ trace->registers, core_of(trace->registers, cpu), trace->catalog,
				 reg };
}

/* Where the CPU has no PMU, a processor that has everything stands in. */
static const struct hwt_register *partner(const struct trace *trace, int cpu,
					  const struct hwt_register *reg, enum hwt_role role,
					  int counter)
{
	const struct core *core = core_of(trace->registers, cpu);
	const struct hwt_register *found;

	if (reg->uncore || has_counters(core))
		return hwt_register_for(core->table, role, reg->box, counter);
	/* That table has both vendors' registers, and only AMD's have the top bit set. */
	for (size_t i = 0; (found = hwt_register_nth(trace->registers->known, i)); i++)
		if (found->role == role && (found->counter < 0 || found->counter == counter) &&
		    found->primary == found->address && found->address >> 31 == reg->address >> 31)
			break;
	return found;
}

const struct hwt_register *global_control_of(const struct trace *trace, int cpu,
					     const struct hwt_register *control)
{
	return partner(trace, cpu, control, HWT_ROLE_GLOBAL_CONTROL, 0);
}

/* An uncore register's state is kept with the first CPU that shares it. */
static int owner_of(const struct trace *trace, int cpu, const struct hwt_register *reg)
{
	struct hwt_machine *machine = trace->registers->machine;
	const struct hwt_uncore *uncore =
		hwt_registers_uncore(core_of(trace->registers, cpu)->table);
	struct hwt_place ours, theirs;

	if (!reg->uncore || hwt_machine_place(machine, cpu, &ours))
		return cpu;
	hwt_for_each_cpu(other, hwt_machine_online(machine))
		if (hwt_machine_place(machine, other, &theirs) == 0 &&
		    theirs.socket == ours.socket && (!uncore->per_cache || theirs.box == ours.box))
			return other;
	return cpu;
}

static struct cpu_state *state_of(struct trace *trace, int cpu)
{
	if (!trace->cpus[cpu])
		trace->cpus[cpu] = need(calloc(1, sizeof(struct cpu_state)));
	hwt_cpuset_add(&trace->touched, cpu);
	return trace->cpus[cpu];
}

static struct cell *find_cell(const struct cpu_state *state, uint32_t address)
{
	for (size_t i = 0; state && i < state->cell_count; i++)
		if (state->cells[i].address == address)
			return &state->cells[i];
	return NULL;
}

static struct bits content(const struct trace *trace, int cpu, const struct hwt_register *reg)
{
	const struct cell *cell = find_cell(trace->cpus[cpu], reg->primary);

	return cell ? cell->bits : (struct bits){ .kept = UINT64_MAX, .origin = reg->primary };
}

static void store(struct cpu_state *state, uint32_t address, struct bits bits)
{
	struct cell *cell = find_cell(state, address);

	if (cell)
		cell->bits = bits;
	else if (hwt_append(state->cells, state->cell_count, (struct cell){ address, bits }))
		need(NULL);
}

static struct tracked *track(struct trace *trace, int cpu, const struct hwt_register *reg,
			     int counter)
{
	bool fixed = counter >= HWT_FIXED(0);
	struct tracked fresh = {
		partner(trace, cpu, reg, fixed ? HWT_ROLE_FIXED_CONTROL : HWT_ROLE_SELECTOR,
			counter),
		counter,
	};
	struct cpu_state *state = state_of(trace, cpu);

	for (size_t i = 0; i < state->counter_count; i++)
		if (state->counters[i].control == fresh.control &&
		    state->counters[i].counter == counter)
			return &state->counters[i];
	if (hwt_append(state->counters, state->counter_count, fresh))
		need(NULL);
	return &state->counters[state->counter_count - 1];
}

static enum obstacle local_obstacle(const struct tracked *tracked, struct bits control)
{
	const struct hwt_register *reg = tracked->control;
	uint64_t enables = hwt_register_enable_bits(reg, tracked->counter);
	uint64_t rings = hwt_register_bits(reg, RINGS, tracked->counter);

	if (!(control.value & enables))
		return (control.known & enables) == enables ? LOCAL_OFF : NOT_PROGRAMMED;
	return rings && (control.known & rings) == rings && !(control.value & rings) ? NO_RING :
										       NO_OBSTACLE;
}

static enum obstacle global_obstacle(const struct trace *trace, int cpu,
				     const struct tracked *tracked)
{
	const struct hwt_register *reg = tracked->control;
	const struct hwt_register *global = global_control_of(trace, cpu, reg);
	bool intel = reg->address >> 31 == 0;
	struct bits bits;
	uint64_t enable;

	if (!global)
		return NO_OBSTACLE;
	bits = content(trace, cpu, global);
	enable = hwt_register_bits(global, HWT_FIELD_ENABLE, reg->uncore ? -1 : tracked->counter);
	if (bits.known & enable)
		return bits.value & enable ? NO_OBSTACLE : GLOBAL_OFF;
	/* Reset enables Intel's general counters, and nothing else. */
	return intel && !reg->uncore && tracked->counter < HWT_FIXED(0) ? GLOBAL_ASSUMED :
									  GLOBAL_UNSET;
}

enum obstacle obstacle_of(const struct trace *trace, int cpu, const struct tracked *tracked)
{
	const struct subject subject = subject_of(trace, cpu, tracked->control);
	const struct hwt_register *box, *filter = NULL;
	struct bits control = content(trace, cpu, tracked->control);
	enum obstacle obstacle = local_obstacle(tracked, control);
	uint64_t needed;

	if (obstacle)
		return obstacle;
	if (tracked->control->role == HWT_ROLE_SELECTOR)
		filter = needed_filter(&subject, control.value, &needed);
	if (filter && !(content(trace, cpu, filter).value & needed))
		return FILTER_UNSET;
	box = partner(trace, cpu, tracked->control, HWT_ROLE_BOX_CONTROL, tracked->counter);
	if (box && set_bits(box, content(trace, cpu, box).value, HWT_FIELD_FREEZE, -1))
		return BOX_FROZEN;
	return global_obstacle(trace, cpu, tracked);
}

bool is_counting(enum obstacle obstacle)
{
	return obstacle == NO_OBSTACLE || obstacle == GLOBAL_ASSUMED;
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
	hwt_for_each_bit(counter, counters_with(reg, reg->valid & bits.known, HWT_FIELD_COUNTING)) {
		struct tracked *tracked = track(trace, cpu, reg, counter);

		if (set_bits(reg, bits.value, HWT_FIELD_COUNTING, counter)) {
			tracked->line = trace->line;
			tracked->setting = bits.value;
		} else if (!tracked->line) {
			tracked->stop_line = trace->line;
		}
		if (set_bits(reg, bits.value, HWT_FIELD_RESET, counter))
			restart(tracked);
	}
	if (reg->role == HWT_ROLE_SELECTOR && !reg->uncore)
		note_llc_event(trace, bits.value);
}

static void reset_box(struct trace *trace, int cpu, const struct hwt_register *reg, uint64_t value)
{
	int counters = (int)hwt_registers_uncore(core_of(trace->registers, cpu)->table)->counters;
	struct hwt_field field;

	for (size_t i = 0; hwt_register_field(reg, value, i, &field); i++)
		for (int counter = 0; field.value && counter < counters; counter++) {
			if (strcmp(field.name, "RESET_COUNTS") == 0)
				restart(track(trace, cpu, reg, counter));
			else if (strcmp(field.name, "RESET_CONTROLS") == 0)
				store(state_of(trace, cpu),
				      track(trace, cpu, reg, counter)->control->primary, exact(0));
		}
}

static void apply_write(struct trace *trace, int cpu, const struct hwt_register *reg,
			struct bits bits)
{
	struct cpu_state *state = state_of(trace, cpu);

	store(state, reg->primary, bits);
	if (reg->role == HWT_ROLE_COUNT)
		restart(track(trace, cpu, reg, reg->counter));
	else if (reg->role == HWT_ROLE_SELECTOR || reg->role == HWT_ROLE_FIXED_CONTROL)
		write_control(trace, cpu, reg, bits);
	else if (reg->role == HWT_ROLE_BOX_CONTROL)
		reset_box(trace, cpu, reg, bits.value);
	for (size_t i = 0; i < state->counter_count; i++) {
		struct tracked *tracked = &state->counters[i];

		if (obstacle_of(trace, cpu, tracked) == NO_OBSTACLE)
			tracked->enabled = tracked->worked = true;
	}
}

static void check_blanket(const struct hwt_register *reg, struct bits bits,
			  struct hwt_findings *findings)
{
	bool shared = reg->role == HWT_ROLE_FIXED_CONTROL || reg->role == HWT_ROLE_GLOBAL_CONTROL;

	if (shared && !reg->uncore && is_exact(bits))
		hwt_finding_set_fix(
			hwt_findings_add(
				findings, HWT_WARNING, "blanket-write", NULL,
				"this overwrites all of %s, which perf and the NMI watchdog "
				"use too",
				reg->name),
			"change only your bits, and put the old value back: old=$(rdmsr -c %#x); "
			"wrmsr %#x $((old & ~MINE | BITS)). `hwtally program` does that for you",
			reg->address, reg->address);
}

static void note_selector(struct trace *trace, uint64_t value)
{
	for (size_t i = 0; i < trace->selector_count; i++)
		if (trace->selectors[i] == value)
			return;
	if (hwt_append(trace->selectors, trace->selector_count, value))
		need(NULL);
}

static bool check_write(struct trace *trace, const struct subject *subject, struct bits bits,
			struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;

	if (reg->role == HWT_ROLE_STATUS ||
	    (reg->role == HWT_ROLE_INFO && reg->address != TSX_FORCE_ABORT)) {
		hwt_findings_add(findings, HWT_ERROR, "read-only-register", NULL,
				 "%s cannot be written", reg->name);
		return false;
	}
	if (!is_exact(bits) && reg->role != HWT_ROLE_COUNT &&
	    ((bits.known | bits.kept) != UINT64_MAX || bits.origin != reg->primary)) {
		hwt_findings_add(findings, HWT_ERROR, "not-followed",
				 "check it with `hwtally explain REGISTER VALUE`",
				 "the value for %s is known only when the script runs", reg->name);
		trace->uncertain = true;
		return false;
	}
	if (!check_writable(subject, bits.value, findings))
		return false;
	if (reg->role == HWT_ROLE_SELECTOR)
		note_selector(trace, bits.value);
	if (is_exact(bits) || reg->role != HWT_ROLE_SELECTOR)
		check_value(subject, bits.value, findings);
	check_blanket(reg, bits, findings);
	return true;
}

/* The register as these CPUs have it, or NULL. With `written`, NULL also if the write is refused.
 */
static const struct hwt_register *check_access(struct trace *trace, const struct core *core,
					       uint32_t address, const struct bits *written)
{
	const struct registers *registers = trace->registers;
	struct subject subject = { registers, core, trace->catalog,
				   register_at(registers, core, address) };
	struct hwt_findings findings = { 0 };
	char context[64];
	bool fine = false;

	if (!subject.reg)
		hwt_findings_add(
			&findings, written ? HWT_ERROR : HWT_WARNING, "unknown-register",
			"check the number; other registers are beyond this command",
			"%#x is no counter register of this CPU, so this line is not checked",
			address);
	else if (check_presence(&subject, &findings))
		fine = !written || check_write(trace, &subject, *written, &findings);

	snprintf(context, sizeof(context),
		 registers->core_count > 1 ? "line %d, %s cores" : "line %d", trace->line,
		 core->type->name);
	move_findings(&trace->findings, &findings, context);
	return fine ? subject.reg : NULL;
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
	struct tracked *tracked = track(trace, cpu, read->reg, read->reg->counter);
	const struct subject subject = subject_of(trace, cpu, tracked->control);
	struct read *baseline = tracked->last_read ? &trace->reads[tracked->last_read - 1] : NULL;
	char *counting;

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
	counting = describe_counting(&subject, tracked->setting, tracked->counter);
	append(&read->says, "%s", counting);
	free(counting);
	if (baseline && !is_counting(baseline->obstacle)) {
		baseline->obstacle = NO_OBSTACLE;
		hwt_set_string(&baseline->says, "a baseline");
	}
	if (baseline)
		baseline->no_baseline = false;
}

static struct bits apply_read(struct trace *trace, int cpu, const struct hwt_register *reg)
{
	struct read read = { trace->line, cpu, reg };
	int owner = owner_of(trace, cpu, reg);
	struct bits bits = content(trace, owner, reg);

	if (reg->role == HWT_ROLE_COUNT)
		read_count(trace, owner, &read);
	else if (is_control(reg) && is_exact(bits))
		append(&read.says, "the setting %#" PRIx64 ", which is no proof of counting",
		       bits.value);
	else
		append(&read.says, "the register's content, not a count");
	if (hwt_append(trace->reads, trace->read_count, read))
		need(NULL);
	return is_control(reg) ? bits : (struct bits){ .kept = UINT64_MAX, .origin = reg->primary };
}

/* A value is checked once for each kind of core. */
static struct bits access_all(struct trace *trace, const struct hwt_cpuset *cpus, uint32_t address,
			      const struct bits *written)
{
	const struct registers *registers = trace->registers;
	struct bits last = { 0 };

	for (size_t i = 0; i < registers->core_count; i++) {
		const struct hwt_register *reg = NULL;
		bool checked = false;

		hwt_for_each_cpu(cpu, cpus) {
			if (core_of(registers, cpu) != &registers->cores[i])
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

void trace_write(struct trace *trace, const struct hwt_cpuset *cpus, uint32_t address,
		 struct bits value)
{
	access_all(trace, cpus, address, &value);
}

struct bits trace_read(struct trace *trace, const struct hwt_cpuset *cpus, uint32_t address)
{
	return access_all(trace, cpus, address, NULL);
}

static void check_placement(struct trace *trace, const struct hwt_cpuset *counting,
			    const struct hwt_cpuset *pinned)
{
	struct hwt_cpuset uncounted =
		pinned ? *pinned : *hwt_machine_online(trace->registers->machine);
	char *ours, *theirs;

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
	free(ours);
	free(theirs);
}

void trace_work(struct trace *trace, const struct hwt_cpuset *cpus)
{
	struct hwt_cpuset counting = { 0 };

	hwt_for_each_cpu(cpu, &trace->touched) {
		trace->accesses++;
		for (size_t i = 0; i < trace->cpus[cpu]->counter_count; i++) {
			struct tracked *tracked = &trace->cpus[cpu]->counters[i];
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
