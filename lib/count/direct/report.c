// SPDX-License-Identifier: MIT
/* The lists of counters and writes that `program` and `restore` show. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "count/direct/plan.h"
#include "count/direct/rdpmc.h"
#include "count/direct/report.h"

static const char *const purposes[] = {
	[HWT_ROLE_SELECTOR] = "selector",
	[HWT_ROLE_COUNT] = "count",
	[HWT_ROLE_FIXED_CONTROL] = "fixed counters' control",
	[HWT_ROLE_GLOBAL_CONTROL] = "global enable",
	[HWT_ROLE_EXTRA] = "event qualifier",
	[HWT_ROLE_BOX_CONTROL] = "box control",
	[HWT_ROLE_FILTER] = "filter",
};

int hwt_report_write(struct hwt_program *program, int cpu, const struct hwt_register *reg,
		     uint64_t value)
{
	struct hwt_write *write = hwt_append_new(program->writes, program->write_count);

	if (!write)
		return -ENOMEM;
	*write = (struct hwt_write){ cpu, reg->address, value, purposes[reg->role] };
	return 0;
}

static void free_running(struct hwt_running *running)
{
	free(running->event);
	free(running->counter);
	free(running->owner);
	free(running);
}

static int describe(struct hwt_running *running, struct hwt_direct *direct,
		    const struct hwt_sighting *sighting)
{
	const struct hwt_registers *table = hwt_direct_table(direct, sighting->place.cpu);
	const int box = sighting->place.box, counter = sighting->counter;
	const struct hwt_register *control = hwt_local_control(table, box, counter);
	const struct hwt_register *count = hwt_register_for(table, HWT_ROLE_COUNT, box, counter);

	running->rdpmc = hwt_rdpmc_index(direct->machine, box, counter);
	running->count_address = count->address;
	running->width = (unsigned int)__builtin_popcountll(count->valid);
	running->control = sighting->control & hwt_field_mask(control, counter);
	if (running->control & hwt_register_bits(control, HWT_FIELD_USER, counter))
		running->rings |= HWT_USER;
	if (running->control & hwt_register_bits(control, HWT_FIELD_KERNEL, counter))
		running->rings |= HWT_KERNEL;
	running->cause = sighting->cause;
	running->counter = hwt_slot_name(table, box, counter);
	if (!running->counter || hwt_set_string(&running->event, sighting->event) ||
	    hwt_set_string(&running->owner, sighting->owner))
		return hwt_no_memory();
	return 0;
}

static bool alike(const struct hwt_running *a, const struct hwt_running *b)
{
	return a->control == b->control && hwt_same(a->counter, b->counter) &&
	       hwt_same(a->event, b->event) && hwt_same(a->owner, b->owner) &&
	       hwt_same(a->cause, b->cause);
}

int hwt_report_counter(struct hwt_program *program, struct hwt_direct *direct,
		       const struct hwt_sighting *sighting)
{
	struct hwt_running *running = calloc(1, sizeof(*running));
	size_t i = 0;
	int err;

	if (!running)
		return hwt_no_memory();
	err = describe(running, direct, sighting);
	while (i < program->counter_count && !alike(program->counters[i], running))
		i++;
	if (!err && i == program->counter_count)
		err = hwt_append(program->counters, program->counter_count, running);
	if (err || program->counters[i] != running)
		free_running(running);
	if (!err)
		hwt_cpuset_add(&program->counters[i]->cpus, sighting->place.cpu);
	return err;
}

void hwt_report_clear(struct hwt_program *program)
{
	for (size_t i = 0; i < program->counter_count; i++)
		free_running(program->counters[i]);
	for (size_t i = 0; i < program->write_count; i++)
		free(program->writes[i]);
	free(program->counters);
	free(program->writes);
	hwt_findings_clear(&program->findings);
}
