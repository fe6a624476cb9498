// SPDX-License-Identifier: MIT
/* What a caller's options mean for counters that belong to whole CPUs. */

#include <hwtally/privilege.h>
#include <hwtally/util.h>

#include "count/direct/lease.h"
#include "machine/machine.h"

static void warn_of_other_cpus(struct hwt_lease *lease, const struct hwt_options *options)
{
	struct hwt_machine *machine = lease->direct.machine;
	struct hwt_cpuset outside = { 0 };
	char *counted hwt_auto_free = NULL, *others hwt_auto_free = NULL;

	if (options->pin)
		hwt_machine_parse_cpus(machine, options->pin, &outside);
	else if (!hwt_machine_allowed(machine, &outside))
		outside = *hwt_machine_online(machine);
	hwt_cpuset_intersect(&outside, hwt_machine_online(machine));
	hwt_cpuset_subtract(&outside, &lease->plan.cpus);
	if (!hwt_cpuset_count(&outside))
		return;
	counted = hwt_cpuset_format(&lease->plan.cpus);
	others = hwt_cpuset_format(&outside);
	if (counted && others)
		hwt_finding_set_fix(hwt_findings_add(lease->plan.findings, HWT_WARNING, "wrong-cpu",
						     NULL,
						     "the counters are on CPU %s, but the command "
						     "may also run on CPU %s",
						     counted, others),
				    "add --pin %s", counted);
}

int hwt_lease_check_options(struct hwt_lease *lease, const struct hwt_options *options, bool module)
{
	if (options->pid || options->cgroup)
		return hwt_fail(-EINVAL, "bad-input", "use the perf backend",
				"the %s backend counts whole CPUs, not a %s",
				module ? "kmod" : "msr",
				options->pid ? "process" : "control group");
	lease->plan.force = options->flags & HWT_FORCE;
	if (lease->plan.force && (module || hwt_privilege_limited()))
		return hwt_fail(-EPERM, "force-refused", "run as root, with the msr backend",
				"%s cannot take counters that others use",
				module ? "the module" : "a program with a file capability");
	if (options->command && options->cpus)
		warn_of_other_cpus(lease, options);
	return 0;
}
