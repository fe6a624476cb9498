// SPDX-License-Identifier: MIT
/* Where threads may run. A set of ours is laid out as the kernel's, and is larger than libc's. */
#include <sched.h>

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
