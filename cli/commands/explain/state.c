// SPDX-License-Identifier: MIT
/* What each CPU's registers hold at a point of a script, and which counters that lets count. */
#include <stdlib.h>

#include "common/cli.h"
#include "commands/explain/state.h"

struct hwt_subject subject_of(const struct trace *trace, int cpu, const struct hwt_register *reg)
{
	return (struct hwt_subject){ trace->registers, hwt_core_of(trace->registers, cpu),
				     trace->catalog, reg };
}

/* Only AMD's addresses have the top bit set. */
static bool is_amd(const struct hwt_register *reg)
{
	return reg->address >> 31;
}

/*
 * The register that has another role for the same counter. Where the CPU has no PMU, a processor
 * that has everything stands in.
 */
static const struct hwt_register *partner(const struct trace *trace, int cpu,
					  const struct hwt_register *reg, enum hwt_role role,
					  int counter)
{
	const struct hwt_core *core = hwt_core_of(trace->registers, cpu);
	const struct hwt_register *found;

	if (reg->uncore || hwt_has_counters(core))
		return hwt_register_for(core->table, role, reg->box, counter);
	/* That table has both vendors' registers. */
	for (size_t i = 0; (found = hwt_register_nth(trace->registers->known, i)); i++)
		if (found->role == role && (found->counter < 0 || found->counter == counter) &&
		    found->primary == found->address && is_amd(found) == is_amd(reg))
			break;
	return found;
}

const struct hwt_register *global_control_of(const struct trace *trace, int cpu,
					     const struct hwt_register *control)
{
	return partner(trace, cpu, control, HWT_ROLE_GLOBAL_CONTROL, 0);
}

int owner_of(const struct trace *trace, int cpu, const struct hwt_register *reg)
{
	struct hwt_machine *machine = trace->registers->machine;
	const struct hwt_uncore *uncore =
		hwt_registers_uncore(hwt_core_of(trace->registers, cpu)->table);

	return reg->uncore ? hwt_first_to_share(machine, uncore, hwt_machine_online(machine), cpu) :
			     cpu;
}

struct cpu_state *state_of(struct trace *trace, int cpu)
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

struct bits content_of(const struct trace *trace, int cpu, const struct hwt_register *reg)
{
	const struct cell *cell = find_cell(trace->cpus[cpu], reg->primary);

	return cell ? cell->bits : (struct bits){ .kept = UINT64_MAX, .origin = reg->primary };
}

void set_content(struct cpu_state *state, uint32_t address, struct bits bits)
{
	struct cell *cell = find_cell(state, address);

	if (cell)
		cell->bits = bits;
	else
		append_item(state->cells, state->cell_count, (struct cell){ address, bits });
}

struct tracked *track_counter(struct trace *trace, int cpu, const struct hwt_register *reg,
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
	append_item(state->counters, state->counter_count, fresh);
	return &state->counters[state->counter_count - 1];
}

static enum obstacle local_obstacle(const struct tracked *tracked, struct bits control)
{
	const struct hwt_register *reg = tracked->control;
	uint64_t enables = hwt_register_enable_bits(reg, tracked->counter);
	uint64_t rings = hwt_register_bits(reg, HWT_RING_FIELDS, tracked->counter);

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
	struct bits bits;
	uint64_t enable;

	if (!global)
		return NO_OBSTACLE;
	bits = content_of(trace, cpu, global);
	enable = hwt_register_bits(global, HWT_FIELD_ENABLE, reg->uncore ? -1 : tracked->counter);
	if (bits.known & enable)
		return bits.value & enable ? NO_OBSTACLE : GLOBAL_OFF;
	/* Reset enables Intel's general counters, and nothing else. */
	return !is_amd(reg) && !reg->uncore && tracked->counter < HWT_FIXED(0) ? GLOBAL_ASSUMED :
										 GLOBAL_UNSET;
}

enum obstacle obstacle_of(const struct trace *trace, int cpu, const struct tracked *tracked)
{
	const struct hwt_subject subject = subject_of(trace, cpu, tracked->control);
	const struct hwt_register *box, *filter = NULL;
	struct bits control = content_of(trace, cpu, tracked->control);
	enum obstacle obstacle = local_obstacle(tracked, control);
	uint64_t needed;

	if (obstacle)
		return obstacle;
	if (tracked->control->role == HWT_ROLE_SELECTOR)
		filter = hwt_needed_filter(&subject, control.value, &needed);
	if (filter && !(content_of(trace, cpu, filter).value & needed))
		return FILTER_UNSET;
	box = partner(trace, cpu, tracked->control, HWT_ROLE_BOX_CONTROL, tracked->counter);
	if (box && hwt_bits_on(box, content_of(trace, cpu, box).value, HWT_FIELD_FREEZE, -1))
		return BOX_FROZEN;
	return global_obstacle(trace, cpu, tracked);
}

bool is_counting(enum obstacle obstacle)
{
	return obstacle == NO_OBSTACLE || obstacle == GLOBAL_ASSUMED;
}
