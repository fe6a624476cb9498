// SPDX-License-Identifier: MIT
/* Where threads may run. A set of ours is laid out as the kernel's, and is larger than libc's. */
#include <sched.h>
#include <stdlib.h>

#include <hwtally/util.h>

int hwt_get_affinity(pid_t thread, struct hwt_cpuset *cpus)
{
	return sched_getaffinity(thread, sizeof(cpus->bits), (cpu_set_t *)cpus->bits) ? -errno : 0;
}

int hwt_set_affinity(pid_t thread, const struct hwt_cpuset *cpus)
{
	const cpu_set_t *set = (const cpu_set_t *)cpus->bits;

	return sched_setaffinity(thread, sizeof(cpus->bits), set) ? -errno : 0;
}

int hwt_move_to_cpu(int cpu)
{
	struct hwt_cpuset only = { 0 };

	hwt_cpuset_add(&only, cpu);
	return hwt_set_affinity(0, &only);
}

int hwt_pin(pid_t thread, const struct hwt_cpuset *cpus, struct hwt_findings *findings)
{
	static const char fix[] = "choose CPUs from Cpus_allowed_list in /proc/self/status";
	struct hwt_cpuset granted = { 0 }, refused = *cpus;
	char *list;
	int err = 0;

	/* The kernel quietly leaves out the CPUs that the cpuset forbids, unless that is all. */
	if (hwt_set_affinity(thread, cpus) == 0)
		hwt_get_affinity(thread, &granted);
	hwt_cpuset_subtract(&refused, &granted);
	if (!hwt_cpuset_count(&refused))
		return 0;
	list = hwt_cpuset_format(&refused);
	if (!list)
		return hwt_no_memory();
	hwt_set_error("cpuset", fix, "the command is not allowed to run on CPU %s", list);
	free(list);
	if (!hwt_cpuset_count(&granted))
		err = -EINVAL;
	else if (!hwt_findings_add_error(findings, HWT_WARNING))
		err = hwt_no_memory();
	return err;
}
