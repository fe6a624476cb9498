/* SPDX-License-Identifier: MIT */
/* CPUs and their registers, under the names by which the shared parts of kmod/ know them. */
#ifndef HWTALLY_WINDOWS_PLATFORM_H
#define HWTALLY_WINDOWS_PLATFORM_H

#include <linux/kernel.h>

/* 32 processor groups of 64. A CPU beyond them counts as absent. */
#define NR_CPUS 2048

struct cpumask {
	u64 words[NR_CPUS / 64];
};

typedef struct cpumask cpumask_var_t[1];

#define cpumask_clear(mask) (*(mask) = (struct cpumask){})
#define cpumask_test_cpu(cpu, mask) ((mask)->words[(cpu) / 64] >> (cpu) % 64 & 1)
#define cpumask_set_cpu(cpu, mask) ((mask)->words[(cpu) / 64] |= BIT_ULL((cpu) % 64))
#define __cpumask_set_cpu cpumask_set_cpu
#define __cpumask_clear_cpu(cpu, mask) ((mask)->words[(cpu) / 64] &= ~BIT_ULL((cpu) % 64))
#define cpumask_empty(mask) (cpumask_from(0, mask) == nr_cpu_ids)
#define for_each_cpu(cpu, mask)                                 \
	for ((cpu) = cpumask_from(0, mask); (cpu) < nr_cpu_ids; \
	     (cpu) = cpumask_from((cpu) + 1, mask))

#define DEFINE_PER_CPU(type, name) type name[NR_CPUS]
#define per_cpu(name, cpu) ((name)[cpu])
#define per_cpu_ptr(array, cpu) (&(*(array))[cpu])
#define this_cpu_ptr(array) per_cpu_ptr(array, smp_processor_id())
#define this_cpu_read(name) per_cpu(name, smp_processor_id())

/*
 * Under the driver's mutex, one thread visits the CPUs in turn, and can be preempted between them.
 * So there is nothing left for these to do.
 */
typedef char raw_spinlock_t;
#define raw_spin_lock_init(lock) ((void)(lock))
#define raw_spin_lock(lock) ((void)(lock))
#define raw_spin_unlock(lock) ((void)(lock))
#define raw_spin_lock_irqsave(lock, flags) ((flags) = 0)
#define raw_spin_unlock_irqrestore(lock, flags) ((void)(flags))
#define cond_resched() ((void)0)

/* cpus.c */

/* Windows adds CPUs at the end and removes none, so each one below this number is online. */
extern unsigned int nr_cpu_ids;
#define cpu_online(cpu) ((cpu) < nr_cpu_ids)

/* The fence keeps an index that has failed its check from being used in speculation. */
#define array_index_nospec(index, size)                  \
	({                                               \
		__asm__ volatile("lfence" ::: "memory"); \
		(index);                                 \
	})

/* The first CPU of the mask from this one on, or nr_cpu_ids. */
unsigned int cpumask_from(unsigned int cpu, const struct cpumask *mask);
unsigned int smp_processor_id(void);

/* These call the function at DISPATCH_LEVEL, and always wait. */
void on_cpu(unsigned int cpu, void (*function)(void *), void *argument);
void on_each_cpu_mask(const struct cpumask *mask, void (*function)(void *), void *argument,
		      bool wait);

/* instructions.S. The first two return 0, or 1 after a fault. */

int rdmsrq_safe(u32 address, u64 *value);
int write_msr(u32 address, u64 value);
void read_cpuid(u32 leaf, u32 subleaf, u32 registers[4]);

/* grant.c. The first two may be repeated, and need PASSIVE_LEVEL. */

int grant_take(void); /* 0 or a negative errno */
void grant_return(void);
int wrmsrq_safe(u32 address, u64 value);

/* identify.c */

enum vendor {
	X86_VENDOR_UNKNOWN,
	X86_VENDOR_INTEL,
	X86_VENDOR_AMD,
	X86_VENDOR_HYGON,
};

enum feature {
	X86_FEATURE_HYBRID_CPU,
	X86_FEATURE_HYPERVISOR,
	X86_FEATURE_PDCM,
	X86_FEATURE_PERFCTR_CORE,
	X86_FEATURE_PERFCTR_LLC,
};

struct cpu_data {
	enum vendor x86_vendor;
	unsigned int x86; /* the family */
	unsigned int x86_model;
};

extern struct cpu_data boot_cpu_data;

void identify_boot_cpu(void);
bool boot_cpu_has(enum feature feature);
u32 cpuid_eax(u32 leaf);
void cpuid_count(u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);

/* These must run on the CPU that they are asked about. */
u32 topology_physical_package_id(unsigned int cpu);
u32 topology_die_id(unsigned int cpu);

#endif
