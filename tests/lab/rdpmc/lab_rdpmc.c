// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * In Bochs, RDPMC gives 0 for a general counter and faults for a fixed one. This module answers
 * the kernel's RDPMC from the counter's register, so that perf sees what a test has put there.
 */
#include <linux/bits.h>
#include <linux/device.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <asm/msr.h>
#include <asm/perf_event.h>

static u32 register_of(u32 selector)
{
	u32 counter = selector & GENMASK(7, 0);

	if (selector & INTEL_PMC_FIXED_RDPMC_METRICS)
		return MSR_PERF_METRICS;
	if (selector & INTEL_PMC_FIXED_RDPMC_BASE)
		return MSR_CORE_PERF_FIXED_CTR0 + counter;
	return MSR_ARCH_PERFMON_PERFCTR0 + counter;
}

/* Runs at the function's first instruction, and returns to its caller in its place. */
static int answer(struct kprobe *probe, struct pt_regs *regs)
{
	u64 count;

	if (rdmsrl_safe(register_of(regs_get_kernel_argument(regs, 0)), &count))
		count = 0;
	regs_set_return_value(regs, count);
	instruction_pointer_set(regs, *(unsigned long *)regs->sp);
	regs->sp += sizeof(unsigned long);
	return 1;
}

static struct kprobe rdpmc = { .symbol_name = "native_read_pmc", .pre_handler = answer };

module_driver(rdpmc, register_kprobe, unregister_kprobe);
MODULE_DESCRIPTION("RDPMC from the counter registers, for Bochs");
MODULE_LICENSE("Dual MIT/GPL");
