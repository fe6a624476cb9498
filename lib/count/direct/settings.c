// SPDX-License-Identifier: MIT
/* Writing a lease's settings to the registers, and seeing whether they are still there. */
#include <inttypes.h>
#include <stdlib.h>

#include <hwtally/util.h>

#include "count/direct/lease.h"

bool hwt_lease_next_write(const struct hwt_lease *lease, size_t *next, bool probe,
			  struct hwt_msr_op *op)
{
	const struct hwt_plan *plan = &lease->plan;
	const struct hwt_counter_setting *first;
	uint64_t mask = 0, value = 0;

	if (*next == plan->setting_count)
		return false;
	first = plan->settings[*next];
	do {
		const struct hwt_counter_setting *setting = plan->settings[*next];

		mask |= setting->mask;
		value |= probe ? setting->probe : setting->value;
	} while (hwt_plan_same_register(plan, ++*next));
	/* The module clears a leftover interrupt bit itself, and lets nobody name it. */
	if (lease->direct.module && mask != UINT64_MAX)
		mask &= first->reg->counting;
	*op = hwt_field_op(first->cpu, first->reg->address, mask, value);
	op->before = first->found;
	return true;
}

enum pass {
	CHECK,
	PROBE,
	WRITE
};

static int write_all(struct hwt_lease *lease, enum pass pass)
{
	struct hwt_msr_op *ops hwt_auto_free = calloc(lease->plan.setting_count + 1, sizeof(*ops));
	size_t next = 0, count = 0;

	if (!ops)
		return hwt_no_memory();
	for (; hwt_lease_next_write(lease, &next, pass == PROBE, &ops[count]); count++)
		if (pass == CHECK)
			ops[count].action = HWT_MSR_CHECK;
	return hwt_msr_run(lease->direct.msr, ops, count, 0);
}

static int add_read(struct hwt_lease *lease, struct hwt_counter_setting *setting)
{
	const struct hwt_msr_op read = { HWT_MSR_READ, setting->cpu, setting->reg->address };

	setting->op = lease->read_count;
	return hwt_append(lease->reads, lease->read_count, read);
}

/* The counts come first and in a row, so that they cover the same time. */
static int list_reads(struct hwt_lease *lease)
{
	const struct hwt_plan *plan = &lease->plan;
	int err = 0;

	for (size_t i = 0; !err && i < plan->slot_count; i++)
		err = add_read(lease, &plan->slots[i].settings[HWT_COUNT]);
	for (size_t i = 0; !err && i < plan->setting_count; i++) {
		struct hwt_counter_setting *setting = plan->settings[i];

		if (hwt_plan_same_register(plan, i))
			setting->op = plan->settings[i - 1]->op;
		else if (setting->reg->role != HWT_ROLE_COUNT)
			err = add_read(lease, setting);
	}
	return err ? hwt_no_memory() : 0;
}

void hwt_lease_read(struct hwt_lease *lease)
{
	if (lease->read_count)
		hwt_msr_run(lease->direct.msr, lease->reads, lease->read_count, HWT_MSR_KEEP_GOING);
}

const struct hwt_counter_setting *hwt_lease_broken(const struct hwt_lease *lease,
						   const struct hwt_slot *slot)
{
	for (size_t i = 0; i < slot->setting_count; i++) {
		const struct hwt_counter_setting *setting = &slot->settings[i];
		const struct hwt_msr_op *read = &lease->reads[setting->op];

		if (read->error ||
		    (i != HWT_COUNT && (read->value & setting->mask) != setting->value))
			return setting;
	}
	return NULL;
}

const char *hwt_lease_report(struct hwt_lease *lease, const struct hwt_slot *slot,
			     const struct hwt_counter_setting *setting,
			     struct hwt_findings *findings)
{
	const struct hwt_msr_op *read = &lease->reads[setting->op];
	const char *event = lease->plan.events->items[slot->event]->name;
	struct hwt_finding *finding;

	if (read->error == -ENXIO || read->error == -ESTALE) {
		hwt_findings_add(findings, HWT_WARNING, "cpu-offline", NULL,
				 "CPU %d was offline or suspended for some of the time", read->cpu);
		return "cpu-offline";
	}
	if (read->error) {
		hwt_msr_explain(lease->direct.msr, read);
		hwt_findings_add_error(findings, HWT_ERROR);
		return "io-error";
	}
	/* One finding serves all CPUs: perf takes a counter on each of them. */
	finding = hwt_findings_add(findings, HWT_ERROR, "counter-stolen",
				   "use the perf backend, which shares the counters with perf",
				   "another program changed %s (0x%x) while it was counting %s",
				   setting->reg->name, setting->reg->address, event);
	if (finding && !finding->evidence)
		hwt_finding_set_evidence(finding,
					 "CPU %d: we set 0x%" PRIx64 ", and found 0x%" PRIx64,
					 read->cpu, setting->value, read->value & setting->mask);
	return "counter-stolen";
}

static int refuse_read_back(struct hwt_lease *lease, const struct hwt_counter_setting *setting)
{
	const struct hwt_msr_op *read = &lease->reads[setting->op];
	const uint64_t found = read->value & setting->mask;

	if (read->error)
		return hwt_msr_explain(lease->direct.msr, read);
	if (!read->value)
		hwt_direct_no_pmu(&lease->direct);
	else if (!(found & ~setting->value))
		hwt_set_error("reserved-bits", "choose an event that does without them",
			      "the processor or the hypervisor drops some bits");
	else
		hwt_set_error("counter-stolen", "try again, or use the perf backend",
			      "another program has written it");
	hwt_prefix_error("%s (0x%x) on CPU %d took 0x%" PRIx64 " and reads 0x%" PRIx64,
			 setting->reg->name, setting->reg->address, read->cpu, setting->value,
			 found);
	return -EIO;
}

static int read_back(struct hwt_lease *lease)
{
	hwt_lease_read(lease);
	for (size_t i = 0; i < lease->plan.slot_count; i++) {
		const struct hwt_counter_setting *broken =
			hwt_lease_broken(lease, &lease->plan.slots[i]);

		if (broken)
			return refuse_read_back(lease, broken);
	}
	return 0;
}

/* Only a counter that has been seen to advance can be believed when it says zero. */
static int probe(struct hwt_lease *lease)
{
	struct hwt_plan *plan = &lease->plan;
	bool needed = false;
	int err;

	for (size_t i = 0; i < plan->setting_count; i++)
		needed |= plan->settings[i]->probe != plan->settings[i]->value;
	if (!needed)
		return 0;
	err = write_all(lease, PROBE);
	if (!err)
		err = hwt_msr_run(lease->direct.msr, lease->reads, plan->slot_count, 0);
	for (size_t i = 0; !err && i < plan->slot_count; i++)
		plan->slots[i].proven =
			lease->reads[i].value > plan->slots[i].settings[HWT_COUNT].value;
	return err;
}

int hwt_lease_check_writes(struct hwt_lease *lease)
{
	return list_reads(lease) ?: write_all(lease, CHECK);
}

int hwt_lease_write(struct hwt_lease *lease)
{
	return probe(lease) ?: write_all(lease, WRITE) ?: read_back(lease);
}
