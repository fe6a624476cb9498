/* SPDX-License-Identifier: MIT */
/* What the rest of the library may know of a machine, beyond the public interface. */
#ifndef HWT_MACHINE_MACHINE_H
#define HWT_MACHINE_MACHINE_H

#include <hwtally/machine.h>

#include "host/host.h"

/* A core type's `hybrid_type`. */
#define HWT_HYBRID_EFFICIENT 0x20
#define HWT_HYBRID_PERFORMANCE 0x40

/* The code by which perf knows Intel's fixed counter 3. */
#define HWT_SLOTS_CONFIG 0x400

/* Finds a vendor by the name that CPUID gives, which is also the name that results record. */
enum hwt_vendor hwt_vendor_named(const char *name);

struct hwt_host *hwt_machine_host(struct hwt_machine *machine);

/* A later layer can attach data that is released with the machine. The event catalogs do. */
struct hwt_attachment {
	void *data;
	void (*release)(void *data);
};

struct hwt_attachment *hwt_machine_attachment(struct hwt_machine *machine);

/* CPUID, with zeros for a leaf that the CPU or the dump lacks. `cpu` may be -1 for any. */
struct hwt_cpuid hwt_machine_cpuid(struct hwt_machine *machine, int cpu, uint32_t leaf,
				   uint32_t subleaf);

/* An arm64 CPU's main ID register, or 0. */
uint32_t hwt_arm_id(struct hwt_machine *machine, int cpu);

/* The CPUs that this thread may run on. Returns false where that is unknown. */
bool hwt_machine_allowed(struct hwt_machine *machine, struct hwt_cpuset *cpus);

/* A CPU's die within its socket, and its NUMA node. Both are 0 where the kernel does not say. */
int hwt_machine_die(struct hwt_machine *machine, int cpu);
int hwt_machine_node(struct hwt_machine *machine, int cpu);

/* Sets the last error for a CPU that is offline or absent, and returns -ENXIO. */
int hwt_not_online(struct hwt_machine *machine, int cpu);

/* Reads a list of CPUs in LIKWID's spelling, such as "S0:0-3". */
int hwt_parse_domains(struct hwt_machine *machine, const char *list, struct hwt_cpuset *cpus);

/* The counters of this type that the NMI watchdog is expected to hold, as a mask. */
uint64_t hwt_watchdog_counters(struct hwt_machine *machine, const struct hwt_core_type *type);

#endif
