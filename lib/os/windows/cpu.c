// SPDX-License-Identifier: MIT
/* CPUs: where threads may run, and CPUID. */
#include <cpuid.h>

#include "os/process.h"
#include "os/windows/driver.h"
#include "os/windows/system.h"

static int first_of_group(WORD group)
{
	int first = 0;

	for (WORD earlier = 0; earlier < group; earlier++)
		first += (int)GetActiveProcessorCount(earlier);
	return first;
}

int hwt_cpu_count(void)
{
	return first_of_group(GetActiveProcessorGroupCount());
}

int hwt_current_cpu(void)
{
	PROCESSOR_NUMBER cpu;

	GetCurrentProcessorNumberEx(&cpu);
	return first_of_group(cpu.Group) + cpu.Number;
}

/*
 * Windows gives the mask of one processor group. If that is full, nobody has confined the thread,
 * and it or a command may run in any group.
 */
int hwt_get_affinity(pid_t thread, struct hwt_cpuset *cpus)
{
	GROUP_AFFINITY affinity;

	if (thread)
		return -(errno = ENOSYS);
	if (!GetThreadGroupAffinity(GetCurrentThread(), &affinity))
		return hwt_windows_error();
	*cpus = (struct hwt_cpuset){ 0 };
	hwt_for_each_bit(bit, affinity.Mask)
		hwt_cpuset_add(cpus, first_of_group(affinity.Group) + bit);
	if (__builtin_popcountll(affinity.Mask) == (int)GetActiveProcessorCount(affinity.Group))
		for (int cpu = hwt_cpu_count(); cpu-- > 0;)
			hwt_cpuset_add(cpus, cpu);
	return 0;
}

/* A thread belongs to one processor group: that of the first of these CPUs. */
int hwt_set_affinity(pid_t thread, const struct hwt_cpuset *cpus)
{
	GROUP_AFFINITY affinity = { 0 };

	if (thread)
		return -(errno = ENOSYS);
	for (WORD group = 0; !affinity.Mask && group < GetActiveProcessorGroupCount(); group++) {
		affinity.Group = group;
		for (DWORD bit = 0; bit < GetActiveProcessorCount(group); bit++)
			if (hwt_cpuset_has(cpus, first_of_group(group) + (int)bit))
				affinity.Mask |= HWT_BIT(bit);
	}
	if (!affinity.Mask)
		return -(errno = EINVAL);
	return SetThreadGroupAffinity(GetCurrentThread(), &affinity, NULL) ? 0 :
									     hwt_windows_error();
}

int hwt_move_to_cpu(int cpu)
{
	struct hwt_cpuset only = { 0 };

	hwt_cpuset_add(&only, cpu);
	return hwt_set_affinity(0, &only);
}

/* The driver is preferred, because it reaches CPUs that we may not run on. */
int hwt_cpuid_read(struct hwt_cpuid_reader *reader, int cpu, uint32_t leaf, uint32_t subleaf,
		   struct hwt_cpuid *registers)
{
	GROUP_AFFINITY before;

	if (!reader->tried)
		*reader = (struct hwt_cpuid_reader){ true, hwt_driver_cpu_count() > 0 };
	if (reader->has_driver)
		return hwt_driver_cpuid(HWT_MAX(cpu, 0), leaf, subleaf, registers);
	if (!GetThreadGroupAffinity(GetCurrentThread(), &before))
		return hwt_windows_error();
	if (cpu >= 0 && hwt_move_to_cpu(cpu))
		return -errno;
	__cpuid_count(leaf, subleaf, registers->eax, registers->ebx, registers->ecx,
		      registers->edx);
	if (cpu >= 0)
		SetThreadGroupAffinity(GetCurrentThread(), &before, NULL);
	return 0;
}
