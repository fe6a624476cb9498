// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Who may change a field, and how it is put back.
 *
 * A counter belongs to the first file that writes one of its fields. A register that serves several
 * counters (a filter, an off-core mask) belongs to the file that changed it, and goes back once
 * nobody depends on it. perf asks nobody, so what we wrote is always held against what is there.
 */
#include "module.h"

static u64 merge(u64 base, u64 value, u64 mask)
{
	return (base & ~mask) | (value & mask);
}

static struct record *record_of(struct pmu *pmu, const struct hwt_register *reg)
{
	return &pmu->records[pmu_register(pmu, reg->primary) - pmu->registers];
}

/* The fixed control and the core's global control have a field for each counter. */
static bool is_divided(const struct hwt_register *reg)
{
	return !reg->uncore &&
	       (reg->role == HWT_ROLE_FIXED_CONTROL || reg->role == HWT_ROLE_GLOBAL_CONTROL);
}

static u64 field_of(const struct hwt_register *reg, int counter)
{
	if (is_divided(reg))
		return hwt_register_bits(reg, HWT_FIELD_ANY, counter) & reg->valid;
	return reg->counter == counter ? U64_MAX : 0;
}

static bool holds_ours(const struct record *record, u64 now, u64 field)
{
	return record->changed & field && !((now ^ record->ours) & field);
}

/* Whether another file owns the counter, or someone other than `client` has enabled it. */
static bool is_busy(struct pmu *pmu, const struct client *client, const struct counter *counter)
{
	const struct hwt_register *control = counter->control;
	u64 now;

	if (counter->owner && counter->owner != client)
		return true;
	if (!control || rdmsrq_safe(control->address, &now) ||
	    !(now & hwt_register_enable_bits(control, counter->number)))
		return false;
	return !holds_ours(record_of(pmu, control), now, field_of(control, counter->number));
}

static bool depends_on(const struct counter *counter, const struct hwt_register *shared)
{
	const struct hwt_register *control = counter->control;
	u64 now;

	if (!control || control->role != HWT_ROLE_SELECTOR)
		return false;
	if (shared->uncore)
		return shared->box < 0 || shared->box == control->box;
	return !rdmsrq_safe(control->address, &now) && (now & shared->event_mask) == shared->event;
}

static bool others_depend_on(struct pmu *pmu, const struct client *client,
			     const struct hwt_register *shared)
{
	for (size_t i = 0; i < pmu->counter_count; i++)
		if (depends_on(&pmu->counters[i], shared) &&
		    is_busy(pmu, client, &pmu->counters[i]))
			return true;
	return false;
}

/* Notes what the register kept, which under a hypervisor need not be what was written. */
static void remember(struct pmu *pmu, const struct hwt_register *reg, u64 before, u64 field)
{
	struct record *record = record_of(pmu, reg);
	u64 now;

	if (reg->role == HWT_ROLE_COUNT || reg->role == HWT_ROLE_METRICS ||
	    rdmsrq_safe(reg->address, &now))
		return;
	if (!holds_ours(record, before, field))
		record->old = merge(record->old, before, field);
	record->ours = merge(record->ours, now, field);
	record->changed |= field;
}

static int write_counters(struct pmu *pmu, struct client *client, const struct hwt_register *reg,
			  u64 before, u64 after, bool dry)
{
	u64 touched = 0;
	int number;

	if (is_divided(reg)) {
		after = merge(before, after, reg->valid);
		for (number = 0; number < 64; number++)
			if ((before ^ after) & field_of(reg, number))
				touched |= BIT_ULL(number);
	} else {
		touched = BIT_ULL(reg->counter);
	}

	for (u64 left = touched; left; left &= left - 1) {
		number = __ffs64(left);
		if (is_busy(pmu, client, pmu_counter(pmu, reg->box, number)))
			return -EBUSY;
		/* perf leaves INT set in a counter that it has stopped. It must not run so. */
		after &= reg->counting | ~field_of(reg, number);
	}
	if (dry || !touched)
		return 0;
	if (wrmsrq_safe(reg->address, after))
		return -EIO;
	for (u64 left = touched; left; left &= left - 1) {
		number = __ffs64(left);
		pmu_counter(pmu, reg->box, number)->owner = client;
		remember(pmu, reg, before, field_of(reg, number));
	}
	return 0;
}

/* Enabling or thawing boxes takes nothing from those who count in them. */
static bool only_starts(const struct hwt_register *reg, u64 before, u64 after)
{
	u64 started = (after & hwt_register_bits(reg, HWT_FIELD_ENABLE, -1)) |
		      (before & hwt_register_bits(reg, HWT_FIELD_FREEZE, -1));

	return !((before ^ after) & ~started);
}

static int write_shared(struct pmu *pmu, struct client *client, const struct hwt_register *reg,
			u64 before, u64 after, bool dry)
{
	struct record *record = record_of(pmu, reg);
	bool taken = record->owner && record->owner != client;

	after = merge(before, after, reg->counting);
	if (after == before)
		return 0;
	if (!only_starts(reg, before, after) && (taken || others_depend_on(pmu, client, reg)))
		return -EBUSY;
	if (dry)
		return 0;
	if (wrmsrq_safe(reg->address, after))
		return -EIO;
	if (!taken)
		record->owner = client;
	remember(pmu, reg, before, reg->counting);
	return 0;
}

static u64 held_by_others(struct pmu *pmu, struct client *client, const struct hwt_register *reg)
{
	struct client *owner;
	u64 held = 0;

	if (!is_divided(reg)) {
		owner = reg->counter < 0 ? record_of(pmu, reg)->owner :
					   pmu_counter(pmu, reg->box, reg->counter)->owner;
		return owner && owner != client ? U64_MAX : 0;
	}
	for (int number = 0; number < 64; number++) {
		owner = pmu_counter(pmu, reg->box, number)->owner;
		if (owner && owner != client)
			held |= field_of(reg, number);
	}
	return held;
}

static int run_locked(struct pmu *pmu, struct client *client, const struct hwt_register *reg,
		      struct hwtally_op *op)
{
	bool dry = op->action == HWTALLY_CHECK;
	u64 before, after;

	if (rdmsrq_safe(reg->address, &before))
		return -EIO;
	op->found = before;
	op->held = held_by_others(pmu, client, reg);
	if (op->action == HWTALLY_READ)
		return 0;
	after = op->action == HWTALLY_WRITE ? op->value : merge(before, op->value, op->mask);
	if (reg->counter >= 0 || is_divided(reg))
		return write_counters(pmu, client, reg, before, after, dry);
	return write_shared(pmu, client, reg, before, after, dry);
}

/* Runs an operation that the allowlist has passed. Interrupts are off. */
int owner_run(struct pmu *pmu, struct client *client, const struct hwt_register *reg,
	      struct hwtally_op *op)
{
	int err;

	raw_spin_lock(&pmu->lock);
	err = run_locked(pmu, client, reg, op);
	raw_spin_unlock(&pmu->lock);
	return err;
}

/* Puts a field back if it still holds our value, but clears none of the bits in `keep`. */
static void restore(struct pmu *pmu, const struct hwt_register *reg, u64 field, u64 keep)
{
	struct record *record = record_of(pmu, reg);
	u64 now;

	if (record->changed & field && !rdmsrq_safe(reg->address, &now) &&
	    holds_ours(record, now, field))
		wrmsrq_safe(reg->address, merge(now, record->old, field) | (now & keep));
	record->changed &= ~field;
}

static void release_counter(struct pmu *pmu, struct counter *counter)
{
	const struct hwt_register *control = counter->control;

	counter->owner = NULL;
	if (!control)
		return;
	restore(pmu, control, field_of(control, counter->number), 0);
	/* Whoever has enabled it since then needs the global enable. */
	for (size_t i = 0; !control->uncore && i < pmu->register_count; i++) {
		const struct hwt_register *reg = &pmu->registers[i];

		if (reg->role == HWT_ROLE_GLOBAL_CONTROL)
			restore(pmu, reg, field_of(reg, counter->number),
				is_busy(pmu, NULL, counter) ? U64_MAX : 0);
	}
}

/* Whether the owner must let go: it is the client, or with NULL anyone, who will be told. */
static bool lets_go(const struct pmu *pmu, struct client *owner, const struct client *client)
{
	unsigned int cpu;

	if (client || !owner)
		return client && owner == client;
	for_each_cpu(cpu, &pmu->served)
		cpumask_set_cpu(cpu, owner->lost);
	return true;
}

/* Restores what a client changed, or with NULL what any did. */
void owner_release(struct pmu *pmu, struct client *client)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pmu->lock, flags);
	for (size_t i = 0; i < pmu->counter_count; i++)
		if (lets_go(pmu, pmu->counters[i].owner, client))
			release_counter(pmu, &pmu->counters[i]);

	/* A shared register that is still needed waits, unowned, for a later release. */
	for (size_t i = 0; i < pmu->register_count; i++) {
		const struct hwt_register *reg = &pmu->registers[i];
		struct record *record = &pmu->records[i];

		if (reg->counter >= 0 || is_divided(reg))
			continue;
		if (lets_go(pmu, record->owner, client))
			record->owner = NULL;
		if (record->changed && !record->owner && !others_depend_on(pmu, NULL, reg))
			restore(pmu, reg, reg->counting, 0);
	}
	raw_spin_unlock_irqrestore(&pmu->lock, flags);
}
