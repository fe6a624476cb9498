// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Counts the whole machine's last-level cache misses from load to unload, on Intel processors.
 *
 *	make -C /lib/modules/$(uname -r)/build M=$PWD
 *	sudo insmod llc_misses.ko; sleep 1; sudo rmmod llc_misses; sudo dmesg | tail
 *
 * Every CPU has its own registers, and init and exit run wherever the scheduler likes. So the work
 * is in hotplug callbacks, which run on each CPU in turn, also on one that comes or goes meanwhile.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpuhotplug.h>
#include <linux/module.h>
#ifdef HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif
#include <asm/msr.h>
#include <asm/perf_event.h>

/* Event 0x2e with unit mask 0x41, in both rings, enabled, and without an interrupt. */
#define SELECTOR                                                         \
	(0x412e | ARCH_PERFMON_EVENTSEL_USR | ARCH_PERFMON_EVENTSEL_OS | \
	 ARCH_PERFMON_EVENTSEL_ENABLE)

struct claim {
	unsigned int counter;
	u64 count_mask;
	u64 start, old_selector, old_global;
};

static DEFINE_PER_CPU(struct claim, claims);
static enum cpuhp_state state;
static u64 total; /* the callbacks never overlap */
static bool stolen;

static int start_counting(unsigned int cpu)
{
	struct claim *claim = per_cpu_ptr(&claims, cpu);
	union cpuid10_eax pmu = { .full = cpuid_eax(0xa) };
	union cpuid10_ebx lacks = { .full = cpuid_ebx(0xa) };
	int err = -EBUSY;

	/* Many virtual machines accept the writes and read zero. CPUID tells. */
	if (pmu.split.version_id < 2 || pmu.split.mask_length < 5 || lacks.split.no_llc_misses)
		return -ENODEV;
	claim->count_mask = GENMASK_ULL(pmu.split.bit_width - 1, 0);

	/* Take a free counter, from the top: perf fills them from 0, and in interrupts. */
	local_irq_disable();
	for (int n = min_t(int, pmu.split.num_counters, 8) - 1; n >= 0 && err; n--) {
		/* On some parts transactions corrupt counter 3, unless they always abort. */
		if (n == 3 && boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT) &&
		    !boot_cpu_has(X86_FEATURE_RTM_ALWAYS_ABORT))
			continue;
		if (rdmsrq_safe(MSR_ARCH_PERFMON_EVENTSEL0 + n, &claim->old_selector) ||
		    claim->old_selector & ARCH_PERFMON_EVENTSEL_ENABLE)
			continue;
		claim->counter = n;
		/* A counter holds whatever its last user left: measure from there. */
		rdmsrq(MSR_ARCH_PERFMON_PERFCTR0 + n, claim->start);
		wrmsrq(MSR_ARCH_PERFMON_EVENTSEL0 + n, SELECTOR);
		/* It needs its global enable too. The other bits are other people's. */
		rdmsrq(MSR_CORE_PERF_GLOBAL_CTRL, claim->old_global);
		wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, claim->old_global | BIT_ULL(n));
		err = 0;
	}
	local_irq_enable();
	return err;
}

static int stop_counting(unsigned int cpu)
{
	const struct claim *claim = per_cpu_ptr(&claims, cpu);
	unsigned int n = claim->counter;
	u64 selector, global, count;

	local_irq_disable();
	rdmsrq(MSR_ARCH_PERFMON_PERFCTR0 + n, count);
	rdmsrq(MSR_ARCH_PERFMON_EVENTSEL0 + n, selector);
	rdmsrq(MSR_CORE_PERF_GLOBAL_CTRL, global);
	/* perf takes a counter without asking. Then it is no longer ours to restore. */
	if (selector == SELECTOR) {
		wrmsrq(MSR_ARCH_PERFMON_EVENTSEL0 + n, claim->old_selector);
		wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, global & (claim->old_global | ~BIT_ULL(n)));
	}
	local_irq_enable();

	if (selector != SELECTOR || !(global & BIT_ULL(n))) {
		pr_warn("CPU %u: someone else changed counter %u\n", cpu, n);
		stolen = true;
		return 0;
	}
	/* The counter is narrower than 64 bits, and may have wrapped around. */
	count = (count - claim->start) & claim->count_mask;
	pr_info("CPU %u: %llu\n", cpu, count);
	total += count;
	return 0;
}

static int __init llc_misses_init(void)
{
	if (!boot_cpu_has(X86_FEATURE_ARCH_PERFMON))
		return -ENODEV;
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "llc_misses:online", start_counting,
				  stop_counting);
	return state < 0 ? state : 0;
}

static void __exit llc_misses_exit(void)
{
	cpuhp_remove_state(state);
	pr_info("%s%llu LLC misses\n", stolen ? "incomplete: at least " : "", total);
}

module_init(llc_misses_init);
module_exit(llc_misses_exit);
MODULE_DESCRIPTION("Counts last-level cache misses from load to unload");
MODULE_LICENSE("Dual MIT/GPL");
