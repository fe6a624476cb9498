// SPDX-License-Identifier: MIT
#include "commands/msr/dump.h"

void add_read(struct accesses *accesses, int cpu, uint32_t address)
{
	append_item(accesses->ops, accesses->count,
		    (struct hwt_msr_op){ HWT_MSR_READ, cpu, address });
}

static int count_boxes(struct hwt_machine *machine, struct hwt_msr *msr,
		       const struct hwt_uncore *uncore, int cpu)
{
	struct hwt_msr_op op = { HWT_MSR_READ, cpu, uncore->count_register };
	struct hwt_cpuset cores = { 0 };
	struct hwt_place place;

	if (op.address && !hwt_msr_run(msr, &op, 1, 0) && (op.value & uncore->count_mask))
		return (int)HWT_MIN(op.value & uncore->count_mask, uncore->boxes);
	hwt_for_each_cpu(other, hwt_machine_online(machine))
		if (hwt_share_uncore(machine, uncore, cpu, other) &&
		    !hwt_machine_place(machine, other, &place))
			hwt_cpuset_add(&cores, place.core);
	return hwt_cpuset_count(&cores);
}

void list_counter_registers(struct accesses *accesses, struct hwt_msr *msr,
			    const struct hwt_cpuset *cpus, bool with_uncore)
{
	struct hwt_machine *machine = accesses->registers->machine;

	hwt_for_each_cpu(cpu, cpus) {
		const struct hwt_registers *table = hwt_core_of(accesses->registers, cpu)->table;
		const struct hwt_uncore *uncore = with_uncore ? hwt_registers_uncore(table) : NULL;
		int boxes = 0;

		if (uncore && hwt_first_to_share(machine, uncore, cpus, cpu) == cpu)
			boxes = count_boxes(machine, msr, uncore, cpu);
		hwt_for_each_of(reg, hwt_register_nth, table)
			if (reg->allowed && reg->primary == reg->address &&
			    (!reg->uncore || (boxes && reg->box < boxes)))
				add_read(accesses, cpu, reg->address);
	}
}
