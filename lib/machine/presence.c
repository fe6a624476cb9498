// SPDX-License-Identifier: MIT
/* Whether a machine has a PMU, going by CPUID and by the kernel. */
#include <hwtally/pmu.h>
#include <hwtally/util.h>

#include "host/trial.h"
#include "machine/machine.h"

/* Where sysfs is hidden, only a refused event shows that there is no PMU. */
static bool kernel_lacks_pmu(struct hwt_machine *machine, const struct hwt_core_type *type)
{
	struct hwt_host *host = hwt_machine_host(machine);
	int err;

	hwt_for_each_core_type(listed, machine)
		if (hwt_machine_find_pmu(machine, listed->pmu))
			return false;
	if (hwt_machine_find_pmu(machine, "software"))
		return true;
	err = hwt_try_perf_event(host, HWT_SCOPE_USER, -1, PERF_TYPE_HARDWARE,
				 PERF_COUNT_HW_INSTRUCTIONS);
	if (!err || err == -ENOENT)
		return err;
	return !type->general && hwt_machine_processor(machine)->kind != HWT_VENDOR_ARM;
}

enum hwt_pmu_state hwt_machine_pmu_state(struct hwt_machine *machine)
{
	const struct hwt_processor *processor = hwt_machine_processor(machine);
	const struct hwt_core_type *type = hwt_machine_core_type(machine, 0);

	if (processor->kind == HWT_VENDOR_INTEL && processor->hypervisor && !type->arch_events)
		return type->general ? HWT_PMU_NO_EVENTS : HWT_PMU_NO_COUNTERS;
	if (!kernel_lacks_pmu(machine, type))
		return HWT_PMU_PRESENT;
	return type->general ? HWT_PMU_NO_DRIVER : HWT_PMU_NO_COUNTERS;
}

bool hwt_machine_can_count(struct hwt_machine *machine)
{
	return hwt_machine_pmu_state(machine) <= HWT_PMU_NO_DRIVER;
}

const char *hwt_no_pmu_cause(struct hwt_machine *machine)
{
	const char *hypervisor = hwt_machine_processor(machine)->hypervisor;

	if (!hypervisor)
		return "no-pmu";
	return hwt_same(hypervisor, "QEMU TCG") ? "emulated-cpu" : "no-pmu-hypervisor";
}

bool hwt_is_no_pmu_cause(const char *cause)
{
	return cause && hwt_word_in(cause, "no-pmu no-pmu-hypervisor emulated-cpu");
}
