/*
 * A PMU for QEMU's x86 emulation. All CPUs take turns on one thread, so nothing here has a lock.
 * The .c files are compiled as one, in the order of their names.
 */
#ifndef LAB_H
#define LAB_H

#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "qemu/units.h"
#include "cpu.h"
#include "exec/cpu_ldst.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "hw/i386/apic_internal.h"
#include "quantities.h"

#define MAX_CPUS 16
#define MAX_GENERAL 8
#define MAX_FIXED 4
#define MAX_BOXES 4
#define MAX_BOX_COUNTERS 6
#define MAX_METRICS 8
#define MAX_EXTRA 4

#define CYCLES_PER_STEP 3

/* Counters are numbered by their bit in Intel's GLOBAL_CTRL. */
#define FIXED0 32
#define SLOTS_COUNTER (FIXED0 + 3)
#define METRIC0 48
#define COUNTERS (METRIC0 + MAX_METRICS)

/* Bits of an event select register, the same for Intel and AMD. */
#define SELECT_USER BIT_ULL(16)
#define SELECT_KERNEL BIT_ULL(17)
#define SELECT_INTERRUPT BIT_ULL(20)
#define SELECT_ENABLE BIT_ULL(22)

#define UNCORE_ENABLE BIT(29)

struct event {
	uint64_t code; /* as in perf's raw events: the event select register without its flags */
	uint64_t quantities;
	/* A part also counts under any unit mask that includes its own. */
	enum {
		EXACT,
		PART
	} match;
};

struct geometry {
	unsigned int bytes, ways;
};

struct core_model {
	unsigned int general, fixed;
	unsigned int metrics; /* bytes of PERF_METRICS */
	unsigned int slots;   /* in each cycle */
	struct geometry l1, l2;
	const struct event *events[6];
};

/* The addresses of the client uncore's registers. */
struct uncore_model {
	uint32_t control, select0, counter0, stride;
	unsigned int extra_boxes; /* how many more CBO_CONFIG states than there are */
	bool starts_enabled;	  /* Linux never writes the control register. */
};

struct model {
	const char *name;
	const struct vendor *vendor;
	uint32_t signature;   /* family, model and stepping, as in CPUID leaf 1 */
	unsigned int version; /* of the vendor's PMU */
	unsigned int llc_bytes;
	const struct core_model *core;
	const struct uncore_model *uncore;
	const struct core_model *efficient_core; /* for the second half of a hybrid's CPUs */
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
	unsigned int width, general, fixed; /* The last two are upper limits. */
	bool no_metrics, no_extra_registers;
	unsigned int watts;
	int64_t energy; /* a value for the energy counters, or -1 to let them be */
	struct faults {
		unsigned int defects[COUNTERS];
		unsigned long zero[BITS_TO_LONGS(1 << 16)]; /* a bit for each code that stays 0 */
	} faults;
};

struct cache {
	uint32_t sets, ways;
	uint32_t *lines;
};

struct box {
	uint64_t select[MAX_BOX_COUNTERS], count[MAX_BOX_COUNTERS];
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
	uint64_t quantities;
	bool kernel, user, interrupts;
	uint64_t seen; /* their sum when the count was last brought up to date */
};

struct pmu {
	CPUX86State *env;
	struct core_model core;
	bool is_virtual, is_efficient;
	struct package *package;
	struct counter counter[COUNTERS];
	uint64_t running; /* a bit for each counter that has quantities */
	uint64_t fixed_control, global_control, global_status;
	uint64_t extra[MAX_EXTRA], debug_control;
	struct cache l1, l2, l1i, dtlb, itlb, stlb;
	bool tlbs_stale; /* CR3 has been written since the TLBs were last used */
	uint8_t predictor[4096];
};

/* One access to a register. A function that is offered it returns whether the register is its own.
 */
struct access {
	uint32_t msr;
	bool write, fault;
	uint64_t value;
};

struct energy_domain {
	uint32_t msr;
	unsigned int divisor; /* of the package's power */
};

struct vendor {
	/* What a counter is to count, in the form of an event select register. */
	uint64_t (*select)(const struct pmu *pmu, unsigned int n);
	bool (*access)(struct pmu *pmu, struct access *access);
	bool (*rdpmc)(struct pmu *pmu, uint32_t index, uint64_t *value);
	/* Amends the answer that QEMU has put in the registers. */
	void (*cpuid)(const struct pmu *pmu, uint32_t leaf, uint32_t subleaf);
	/* Tells the uncore of a request to the LLC. */
	void (*lookup)(struct package *package, uint32_t line, bool store, bool hit);
	bool masks_interrupt; /* whenever it delivers one */
	struct {
		uint32_t msr, value;
	} energy_unit;
	struct energy_domain energy[4];
};

#define for_each_one(n, mask) \
	for (uint64_t left = (mask), n; n = ctz64(left), left; left &= left - 1)

static struct settings settings;

static const struct model *find_model(const char *name);
static uint64_t selected_quantities(const struct core_model *core, uint64_t select);
static uint64_t sum_of(const uint64_t *total, unsigned int width, uint64_t quantities);
static unsigned int details_for(uint64_t quantities);

static struct pmu *pmu_of(CPUX86State *env);
static uint64_t counter_mask(void);
static uint64_t existing_counters(const struct pmu *pmu);
static void start_details(unsigned int details);
static void catch_up(struct pmu *pmu);
static void reprogram(struct pmu *pmu);

static bool stored(struct access *access, uint64_t *place, uint64_t writable);
static bool constant(struct access *access, uint64_t value);
static void extend_leaves(CPUX86State *env, uint32_t leaf, uint32_t last);

static bool settings_access(struct access *access);
static uint64_t read_metrics(const struct pmu *pmu);
static bool metrics_access(struct pmu *pmu, struct access *access);
static uint64_t resolve_offcore(const struct pmu *pmu, uint64_t quantities);
static bool uncore_access(struct package *package, struct access *access);
static void uncore_lookup(struct package *package, uint32_t line, bool store, bool hit);

static bool energy_access(const struct pmu *pmu, struct access *access);
static void update_meter(void);
static void set_meter(uint32_t value);

static void caches_init(struct pmu *pmu);
static void describe_cache(const struct pmu *pmu, uint32_t subleaf);

#endif
