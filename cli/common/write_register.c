// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include <hwtally/util.h>

#include "common/write_register.h"

/* All are read before the first write, since CPUs may share the register. */
static void save(struct hwt_msr *msr, const struct hwt_cores *registers, const struct write *write,
		 struct hwt_msr_op *undo)
{
	hwt_for_each_cpu(cpu, &write->cpus) {
		*undo = (struct hwt_msr_op){ HWT_MSR_READ, cpu, write->address, -ECANCELED };
		if (hwt_is_control(
			    hwt_core_at(registers, hwt_core_of(registers, cpu), write->address)))
			hwt_msr_run(msr, undo, 1, 0);
		undo++;
	}
}

static int write_values(struct hwt_msr *msr, struct write *write)
{
	hwt_for_each_cpu(cpu, &write->cpus) {
		for (size_t i = 0; i < write->value_count; i++) {
			struct hwt_msr_op op = { HWT_MSR_WRITE, cpu, write->address,
						 .value = write->values[i] };
			int err = hwt_msr_run(msr, &op, 1, 0);

			if (err) {
				write->failed = op;
				return err;
			}
			hwt_cpuset_add(&write->changed, cpu);
		}
	}
	return 0;
}

static void restore(struct hwt_msr *msr, struct write *write, struct hwt_msr_op *undo, size_t count)
{
	for (struct hwt_msr_op *op = undo; op < undo + count; op++) {
		op->action = HWT_MSR_WRITE;
		if (op->error || !hwt_cpuset_has(&write->changed, op->cpu) ||
		    hwt_msr_run(msr, op, 1, 0))
			continue;
		hwt_cpuset_remove(&write->changed, op->cpu);
		hwt_cpuset_add(&write->restored, op->cpu);
	}
}

static void add_to_error(const char *outcome, const struct hwt_cpuset *cpus)
{
	const struct hwt_finding *error = hwt_last_finding();
	char *list hwt_auto_free = hwt_cpuset_format(cpus);

	if (list && *list)
		hwt_set_error(error->cause, error->fix, "%s; %s CPU%s %s", error->message, outcome,
			      hwt_cpuset_count(cpus) > 1 ? "s" : "", list);
}

int write_register(struct hwt_msr *msr, const struct hwt_cores *registers, struct write *write)
{
	size_t count = (size_t)hwt_cpuset_count(&write->cpus);
	struct hwt_msr_op *undo hwt_auto_free = calloc(count, sizeof(*undo));
	int err;

	if (!undo)
		return hwt_no_memory();
	/* A signal must not leave some CPUs written and others not. */
	hwt_hold_signals(true);
	save(msr, registers, write, undo);
	err = write_values(msr, write);
	if (err) {
		restore(msr, write, undo, count);
		hwt_msr_explain(msr, &write->failed);
		add_to_error("the old value is back on", &write->restored);
		add_to_error("the new value stays on", &write->changed);
	}
	hwt_hold_signals(false);
	return err;
}
