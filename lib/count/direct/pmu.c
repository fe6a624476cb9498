// SPDX-License-Identifier: MIT
/* The counter registers of this machine, one at a time. */
#include <inttypes.h>

#include <hwtally/privilege.h>
#include <hwtally/pmu.h>
#include <hwtally/util.h>

#include "count/direct/pmu.h"
#include "diagnose/msr.h"
#include "diagnose/perf.h"
#include "machine/machine.h"

int hwt_direct_init(struct hwt_direct *direct, struct hwt_machine *machine)
{
	*direct = (struct hwt_direct){ .machine = machine };
	if (hwt_machine_processor(machine)->kind == HWT_VENDOR_ARM)
		return hwt_fail(
			-EOPNOTSUPP, "no-msr", "use the perf backend",
			"only x86 processors have counters that can be programmed directly");
	return hwt_cores_open(&direct->registers, machine, false);
}

int hwt_direct_connect(struct hwt_direct *direct, bool module)
{
	if (!hwt_machine_is_live(direct->machine))
		return hwt_fail(-EINVAL, "bad-input", "add --dry-run, or leave out --machine",
				"the registers of a stored machine cannot be reached");
	direct->module = module;
	return hwt_msr_open(&direct->msr, direct->machine, module ? HWT_MSR_MODULE : HWT_MSR_ANY);
}

void hwt_direct_close(struct hwt_direct *direct)
{
	hwt_msr_close(direct->msr);
	hwt_cores_close(&direct->registers);
	*direct = (struct hwt_direct){ 0 };
}

int hwt_direct_no_pmu(const struct hwt_direct *direct)
{
	/* The kernel may have believed in a PMU that does not work. */
	if (hwt_machine_check_pmu(direct->machine) == 0)
		hwt_set_error(hwt_no_pmu_cause(direct->machine),
			      "`hwtally doctor --probe` tells more", "there is no working PMU");
	return -ENODEV;
}

void hwt_direct_explain_device(struct hwt_machine *machine)
{
	struct hwt_findings earlier hwt_auto_clear = { 0 };
	const struct hwt_finding *no_pmu = hwt_findings_add_error(&earlier, HWT_ERROR);
	const struct hwt_finding *closed;

	if (no_pmu && !hwt_privilege_limited() &&
	    hwt_diagnose_msr_access(machine, HWT_MSR_ANY, true)) {
		closed = hwt_last_finding();
		hwt_set_error(closed->cause, closed->fix, "%s; and even then, %s (%s)",
			      closed->message, no_pmu->message, no_pmu->cause);
		if (closed->fix && no_pmu->fix)
			hwt_set_fix("%s; and %s", closed->fix, no_pmu->fix);
	}
}

int hwt_direct_check_pmu(const struct hwt_direct *direct)
{
	for (size_t i = 0; i < direct->registers.core_count; i++)
		if (!hwt_local_control(direct->registers.cores[i].table, HWT_CORE, 0))
			return hwt_direct_no_pmu(direct);
	return 0;
}

const struct hwt_registers *hwt_direct_table(const struct hwt_direct *direct, int cpu)
{
	const struct hwt_core *core = hwt_core_of(&direct->registers, cpu);

	return hwt_cpuset_has(&core->type->cpus, cpu) ? core->table : NULL;
}

/* After a reset the general counters are enabled globally; then Linux starts its watchdog. */
static uint64_t idle_value(struct hwt_direct *direct, int cpu, const struct hwt_register *reg)
{
	const unsigned int running =
		HWT_FIELD_USER | HWT_FIELD_KERNEL | HWT_FIELD_ENABLE | HWT_FIELD_INTERRUPT;
	const struct hwt_core_type *type = hwt_machine_type_of(direct->machine, cpu);
	uint64_t counters = hwt_watchdog_counters(direct->machine, type);
	uint64_t value = 0;

	if (reg->uncore)
		return 0;
	if (reg->role == HWT_ROLE_GLOBAL_CONTROL)
		counters |= type->general;
	hwt_for_each_bit(counter, counters)
		value |= hwt_register_bits(reg, running, counter);
	return value & reg->valid;
}

static int read_op(struct hwt_direct *direct, int cpu, const struct hwt_register *reg,
		   struct hwt_msr_op *op)
{
	*op = (struct hwt_msr_op){ .action = HWT_MSR_READ, .cpu = cpu, .address = reg->address };
	if (direct->msr)
		return hwt_msr_run(direct->msr, op, 1, 0);
	op->value = idle_value(direct, cpu, reg);
	return 0;
}

int hwt_direct_read(struct hwt_direct *direct, int cpu, const struct hwt_register *reg,
		    uint64_t *value)
{
	struct hwt_msr_op op;
	int err = read_op(direct, cpu, reg, &op);

	*value = op.value;
	return err;
}

struct hwt_msr_op hwt_field_op(int cpu, uint32_t address, uint64_t mask, uint64_t value)
{
	return (struct hwt_msr_op){
		.action = mask == UINT64_MAX ? HWT_MSR_WRITE : HWT_MSR_UPDATE,
		.cpu = cpu,
		.address = address,
		.value = value,
		.mask = mask,
	};
}

const struct hwt_register *hwt_local_control(const struct hwt_registers *table, int box,
					     int counter)
{
	enum hwt_role role = counter < HWT_FIXED(0) ? HWT_ROLE_SELECTOR : HWT_ROLE_FIXED_CONTROL;

	return hwt_register_for(table, role, box, counter);
}

uint64_t hwt_field_mask(const struct hwt_register *reg, int counter)
{
	switch (reg->role) {
	case HWT_ROLE_FIXED_CONTROL:
		return hwt_register_bits(reg, HWT_FIELD_ANY, counter) & reg->valid;
	case HWT_ROLE_GLOBAL_CONTROL:
		return hwt_register_bits(reg, HWT_FIELD_ENABLE, reg->uncore ? -1 : counter) &
		       reg->valid;
	case HWT_ROLE_BOX_CONTROL:
		return hwt_register_bits(reg, HWT_FIELD_FREEZE, -1);
	default:
		return UINT64_MAX;
	}
}

int hwt_counter_busy(struct hwt_direct *direct, int cpu, int box, int counter)
{
	const struct hwt_register *control =
		hwt_local_control(hwt_direct_table(direct, cpu), box, counter);
	struct hwt_msr_op op;
	int err;

	if (!control)
		return 0;
	err = read_op(direct, cpu, control, &op);
	if (err)
		return err;
	return ((op.value | op.held) & hwt_register_enable_bits(control, counter)) != 0;
}

static bool may_depend_on(const struct hwt_register *selector, const struct hwt_register *reg)
{
	return selector->role == HWT_ROLE_SELECTOR && selector->address == selector->primary &&
	       selector->uncore == reg->uncore &&
	       (reg->role == HWT_ROLE_GLOBAL_CONTROL || selector->box == reg->box);
}

static int selector_uses(struct hwt_direct *direct, int cpu, const struct hwt_register *selector,
			 const struct hwt_register *reg)
{
	uint64_t value;
	int err = hwt_direct_read(direct, cpu, selector, &value);

	/* The tables list the most boxes that a model can have. */
	if (err)
		return err == -EIO && selector->box != reg->box ? 0 : err;
	if (reg->role == HWT_ROLE_EXTRA && (value & reg->event_mask) != reg->event)
		return 0;
	return (value & hwt_register_enable_bits(selector, selector->counter)) != 0;
}

int hwt_field_in_use(struct hwt_direct *direct, int cpu, const struct hwt_register *reg,
		     uint64_t mask)
{
	const struct hwt_registers *table = hwt_direct_table(direct, cpu);
	const struct hwt_register *selector;
	int used = 0;

	if (reg->role == HWT_ROLE_GLOBAL_CONTROL && !reg->uncore)
		return hwt_counter_busy(direct, cpu, HWT_CORE, __builtin_ctzll(mask));
	for (size_t i = 0; !used && (selector = hwt_register_nth(table, i)); i++)
		if (may_depend_on(selector, reg))
			used = selector_uses(direct, cpu, selector, reg);
	return used;
}

char *hwt_counter_owner(struct hwt_direct *direct, const struct hwt_journals *journals, int cpu,
			const struct hwt_register *control, int counter, uint64_t value)
{
	const struct hwt_core_type *type = hwt_machine_type_of(direct->machine, cpu);
	const uint64_t mask = hwt_field_mask(control, counter);
	const struct hwt_change field = { cpu, control->address, mask, .after = value & mask };

	hwt_for_each_struct(journal, journals->items, journals->count) {
		if (!hwt_journal_find(journal, &field))
			continue;
		if (journal->live)
			return hwt_format("hwtally (process %" PRId64 ")", journal->pid);
		return hwt_format(journal->kept ? HWT_OWNER_KEPT : HWT_OWNER_KILLED);
	}
	/* Linux asks for an interrupt, or for a PEBS record, even when it only counts. */
	if (!(value & mask & hwt_register_bits(control, HWT_FIELD_INTERRUPT | HWT_FIELD_PEBS, -1)))
		return hwt_format("another program");
	if (!control->uncore && hwt_watchdog_counters(direct->machine, type) & HWT_BIT(counter))
		return hwt_format(HWT_OWNER_WATCHDOG);
	return hwt_format("perf");
}
