/* SPDX-License-Identifier: MIT */
/*
 * What a machine is: its processor, core types, topology, caches and PMUs.
 *
 * Each part is discovered when it is first asked for. What these calls return belongs to the
 * machine, and its structs may gain members in later releases. A machine serves one thread at a
 * time.
 */
#ifndef HWTALLY_MACHINE_H
#define HWTALLY_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <hwtally/cpuset.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct hwt_machine;

enum hwt_vendor {
	HWT_VENDOR_OTHER,
	HWT_VENDOR_INTEL,
	HWT_VENDOR_AMD,
	HWT_VENDOR_ARM, /* any arm64 processor */
};

struct hwt_processor {
	enum hwt_vendor kind;
	const char *vendor; /* "GenuineIntel", "AuthenticAMD", "ARM" */
	const char *name;
	unsigned int family; /* arm64: the implementer */
	unsigned int model;  /* arm64: the part number */
	unsigned int stepping;
	const char *hypervisor;		  /* "KVM", "VMware", "Hyper-V", "Xen" and so on, or NULL */
	uint64_t tsc_hz;		  /* 0 if unknown */
	const char *hypervisor_signature; /* as CPUID spells it, or NULL */
	const char *codename;		  /* "Skylake-SP", "Zen 4", or NULL */
};

enum hwt_pmu_feature {
	HWT_PMU_GLOBAL_CONTROL = 1 << 0, /* Intel from version 2; AMD PerfMonV2 */
	HWT_PMU_ANYTHREAD = 1 << 1,	 /* present and not deprecated */
	HWT_PMU_CAPABILITIES = 1 << 2,	 /* IA32_PERF_CAPABILITIES exists */
	HWT_PMU_UMASK2 = 1 << 3,
	HWT_PMU_EQ = 1 << 4,
	HWT_PMU_TSX = 1 << 5,
	HWT_PMU_TSX_FORCE_ABORT = 1 << 6, /* the register of that name exists */
	HWT_PMU_AMD_EXTENDED = 1 << 7,	  /* PerfCtrExtCore */
	HWT_PMU_AMD_L3 = 1 << 8,
	HWT_PMU_AMD_FABRIC = 1 << 9,
	HWT_PMU_ASSUMED = 1 << 10, /* arm64: the kernel would not say how many counters there are */
	HWT_PMU_TSX_ERRATUM = 1 << 11, /* transactions corrupt general counter 3 */
};

/* CPUs that have the same counters. Every machine has at least one type, even without a PMU. */
struct hwt_core_type {
	const char *name; /* "core"; on hybrid parts "performance", "efficient", "low-power" */
	const char *pmu;  /* what Linux calls or would call its PMU: "cpu", "cpu_atom" */
	/*
	 * The core's design in lower case, or "unknown": "core2", "nehalem", "westmere",
	 * "sandybridge", "ivybridge", "haswell", "broadwell", "skylake", "icelake", "goldencove",
	 * "redwoodcove", "lioncove", "gracemont", "crestmont", "skymont", "zen1" to "zen5",
	 * "neoverse-n1", "neoverse-v2", "cortex-a57" and so on.
	 */
	const char *design;
	struct hwt_cpuset cpus;
	unsigned int hybrid_type;  /* CPUID leaf 0x1A: 0x20 or 0x40, or 0 */
	unsigned int native_model; /* likewise */
	unsigned int pmu_version;
	uint64_t general; /* bit n: general counter n exists */
	uint64_t fixed;	  /* bit n: fixed counter n exists; on arm64, 0 counts cycles */
	unsigned int width;
	unsigned int fixed_width;
	uint64_t arch_events; /* bit n: Intel's architectural event n is available */
	uint64_t features;    /* enum hwt_pmu_feature */
	bool smt;
};

/* Where a CPU sits, or what a count covers. A member that does not apply is -1. */
struct hwt_place {
	int cpu;
	int core; /* unique within its socket; on arm64, its first CPU */
	int socket;
	int box; /* an uncore box; for a CPU, its last-level cache */
};

struct hwt_cache {
	unsigned int level;
	const char *type; /* "data", "instruction" or "unified" */
	uint64_t size;
	unsigned int ways;
	unsigned int line;
	unsigned int shared_by; /* CPUs */
};

enum hwt_pmu_kind {
	HWT_PMU_SOFTWARE,
	HWT_PMU_CORE,
	HWT_PMU_UNCORE, /* counts a socket or cache, not a task */
	HWT_PMU_OTHER,
};

/* A PMU that the kernel offers in sysfs. */
struct hwt_pmu {
	const char *name;
	uint32_t type; /* perf_event_attr.type */
	enum hwt_pmu_kind kind;
	struct hwt_cpuset cpus; /* core: those that it serves; uncore: those to open it on */
};

/* Opens this machine, or with `file` the one in a snapshot or in the output of `cpuid -r`. */
int hwt_machine_open(struct hwt_machine **machine, const char *file);
void hwt_machine_close(struct hwt_machine *machine);
bool hwt_machine_is_live(const struct hwt_machine *machine);

/* These two never return NULL. */
const struct hwt_processor *hwt_machine_processor(struct hwt_machine *machine);
const struct hwt_cpuset *hwt_machine_online(struct hwt_machine *machine);

/* These return NULL past the last index. */
const struct hwt_core_type *hwt_machine_core_type(struct hwt_machine *machine, size_t index);
const struct hwt_cache *hwt_machine_cache(struct hwt_machine *machine, size_t index);
const struct hwt_pmu *hwt_machine_pmu(struct hwt_machine *machine, size_t index);

/* The caches of one core type, where hwt_machine_cache() gives those of the first CPU. */
const struct hwt_cache *hwt_machine_type_cache(struct hwt_machine *machine,
					       const struct hwt_core_type *type, size_t index);

/* Or NULL. */
const struct hwt_core_type *hwt_machine_type_of(struct hwt_machine *machine, int cpu);
const struct hwt_pmu *hwt_machine_find_pmu(struct hwt_machine *machine, const char *name);

/* Fails for a CPU that is offline or absent. */
int hwt_machine_place(struct hwt_machine *machine, int cpu, struct hwt_place *place);

/* Reads a user's list of CPUs, or "all"; refuses an empty list, and offline or absent CPUs. */
int hwt_machine_parse_cpus(struct hwt_machine *machine, const char *list, struct hwt_cpuset *cpus);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
