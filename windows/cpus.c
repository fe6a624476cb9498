// SPDX-License-Identifier: MIT
/* Runs a function on a CPU of any processor group. */
#include <ntifs.h>

#include <platform.h>

unsigned int nr_cpu_ids;

unsigned int cpumask_from(unsigned int cpu, const struct cpumask *mask)
{
	while (cpu < nr_cpu_ids && !cpumask_test_cpu(cpu, mask))
		cpu++;
	return cpu;
}

unsigned int smp_processor_id(void)
{
	return KeGetCurrentProcessorNumberEx(NULL);
}

/*
 * The thread itself moves there. An interprocessor call would be quicker, but it runs above every
 * device's interrupt, which is no place for dispatching the exception of a register that faults.
 */
void on_cpu(unsigned int cpu, void (*function)(void *), void *argument)
{
	GROUP_AFFINITY there = {}, before;
	PROCESSOR_NUMBER number;
	KIRQL level;

	/* This fails only for an index that was never active. */
	KeGetProcessorNumberFromIndex(cpu, &number);
	there.Group = number.Group;
	there.Mask = BIT_ULL(number.Number);
	KeSetSystemGroupAffinityThread(&there, &before);
	/* No other thread may run between our reading a register and writing it. */
	KeRaiseIrql(DISPATCH_LEVEL, &level);
	function(argument);
	KeLowerIrql(level);
	KeRevertToUserGroupAffinityThread(&before);
}

void on_each_cpu_mask(const struct cpumask *mask, void (*function)(void *), void *argument,
		      bool wait)
{
	unsigned int cpu;

	for_each_cpu(cpu, mask)
		on_cpu(cpu, function, argument);
}
