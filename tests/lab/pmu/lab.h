/*
 * A PMU for QEMU's x86 emulation. All CPUs take turns on one thread, so nothing here has a lock.
 * The .c files are compiled as one, which lets the compiler inline across them.
 */
#ifndef LAB_H
#define LAB_H

#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "qemu/main-loop.h"
#include "qemu/units.h"
#include "cpu.h"
#include "exec/cpu_ldst.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "hw/i386/apic_internal.h"
#include "totals.h"

#define MAX_CPUS 16
#define MAX_GENERAL 8
#define MAX_FIXED 4
#define MAX_BOXES 4
#define MAX_PLAIN 16

#define CYCLES_PER_STEP 3

/* Counters are numbered by their bit in Intel's GLOBAL_CTRL. */
#define FIXED0 32
#define COUNTERS (FIXED0 + MAX_FIXED)

/* Bits of an event select register, the same for Intel and AMD. */
#define SELECT_USER BIT_ULL(16)
#define SELECT_KERNEL BIT_ULL(17)
#define SELECT_INTERRUPT BIT_ULL(20)
#define SELECT_ENABLE BIT_ULL(22)

/* What an event can count. quantities.c derives each from the totals. */
enum quantity {
	NOTHING,
	INSTRUCTIONS,
	CYCLES,
	REF_CYCLES,
	SLOTS,
	UOPS_RETIRED,
	BRANCHES,
	/* From here on, they need the caches or the branch predictor. */
	FIRST_DETAILED,
	MISPREDICTS = FIRST_DETAILED,
	LOADS,
	STORES,
	L1_MISSES,
	L2_MISSES,
	LLC_MISSES,
	LOAD_L1_HITS,
	LOAD_L1_MISSES,
	LOAD_L2_HITS,
	LOAD_L2_MISSES,
	LOAD_LLC_HITS,
	LOAD_LLC_MISSES,
};

/* The code is as in perf's raw events: the unit mask, then the event number. */
struct event {
	uint64_t code;
	enum quantity quantity;
};

struct geometry {
	unsigned int bytes, ways;
};

struct core_model {
	unsigned int general, fixed;
	unsigned int slots; /* for each cycle */
	struct geometry l1, l2;
	const struct event *events;
};

struct model {
	const char *name;
	unsigned int version; /* of Intel's architectural PMU */
	struct core_model core;
	struct geometry llc;
	uint32_t uncore_control; /* the client uncore's global control register, if there is one */
};

/* The cases in which a counter stands still. */
enum defect {
	DEAD_IN_KERNEL = 1,
	DEAD_IN_USER = 2,
	DEAD_IF_KERNEL_ONLY = 4,
	DEAD_IF_USER_ONLY = 8,
};

struct settings {
	const struct model *model;
	unsigned int width;
	unsigned int defects[COUNTERS];
	unsigned long zero[BITS_TO_LONGS(1 << 16)]; /* a bit for each code that stays 0 */
};

struct cache {
	uint32_t sets, ways;
	uint32_t *lines;
};

struct box {
	uint64_t select[2], count[2];
};

struct package {
	struct cache llc;
	unsigned int boxes;
	uint64_t uncore_control;
	struct box box[MAX_BOXES];
};

struct counter {
	uint64_t count, select;
	/* The rest is derived from the registers whenever one is written. */
	enum quantity quantity;
	bool kernel, user, interrupts;
	uint64_t seen; /* the quantity when the count was last brought up to date */
};

struct pmu {
	CPUX86State *env;
	const struct core_model *core;
	struct package *package;
	struct counter counter[COUNTERS];
	uint64_t running; /* a bit for each counter that has a quantity */
	uint64_t fixed_control, global_control, global_status;
	uint64_t plain[MAX_PLAIN];
	struct cache l1, l2;
	uint8_t predictor[4096];
};

/* One access to a register. A function that is offered it returns whether the register is its own.
 */
struct access {
	uint32_t msr;
	bool write, fault;
	uint64_t value;
};

#define for_each_counter(n, mask) \
	for (uint64_t left = (mask), n; n = ctz64(left), left; left &= left - 1)

static struct settings settings;

static const struct model *find_model(const char *name);
static uint64_t quantity_in(const struct pmu *pmu, enum quantity quantity, bool user);

static bool settings_access(struct access *access);

static struct pmu *pmu_of(CPUX86State *env);
static uint64_t counter_mask(void);
static uint64_t existing_counters(const struct pmu *pmu);
static void start_details(void);
static void catch_up(struct pmu *pmu);
static void reprogram(struct pmu *pmu);

static bool stored(struct access *access, uint64_t *place, uint64_t writable);
static bool constant(struct access *access, uint64_t value);

static uint64_t intel_select(const struct pmu *pmu, unsigned int n);
static bool intel_access(struct pmu *pmu, struct access *access);
static bool intel_rdpmc(struct pmu *pmu, uint32_t index, uint64_t *value);
static void intel_cpuid(const struct pmu *pmu, uint32_t leaf, uint32_t subleaf);

static bool uncore_access(struct package *package, struct access *access);
static void uncore_lookup(struct package *package, uint32_t line, bool store, bool hit);

static void cache_init(struct cache *cache, struct geometry geometry);
static void describe_cache(const struct pmu *pmu, uint32_t subleaf);

#endif
