/* SPDX-License-Identifier: MIT */
/*
 * A model of x86 performance counters. It follows the vendors' register layouts and Linux's
 * drivers, and shares no code or table with hwtally, so that a mistake in one shows against the
 * other.
 */
#ifndef MODEL_H
#define MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#define BIT(n) (UINT64_C(1) << (n))
#define BITS(high, low) ((UINT64_MAX >> (63 - (high))) & (UINT64_MAX << (low)))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(string, first) __attribute__((format(printf, string, first)))

/* Sets of CPUs, boxes and counters are bit masks. */
#define EVERY UINT64_MAX
#define MAX_CPUS 64
#define MAX_BOXES 40
#define MAX_UNCORES 4
#define FIXED(n) (32 + (n)) /* a counter's number is its bit in the global control */

#define MODEL_FOLDER "/run/pmu-model"
#define EXIT_SKIP 77
#define EXIT_BROKEN 99

/* machines.c: what a machine is */

enum feature {
	AMD = 1 << 0,
	FULL_WIDTH = 1 << 1,
	TSX = 1 << 2,
	TSX_FORCE_ABORT = 1 << 3,
	LEAF_23 = 1 << 4,
	AMD_EXTENDED = 1 << 5,
	AMD_V2 = 1 << 6,
	LOAD_BYPASS = 1 << 7, /* Sandy Bridge-EP's register 0x39c */
};

struct core_design {
	unsigned int cores; /* in a socket */
	unsigned int threads;
	uint64_t general;
	uint64_t fixed;
	uint64_t offcore_bits;
	unsigned int offcore_events[2];
	uint32_t hybrid; /* CPUID leaf 0x1a */
};

/* Addresses are those of box 0, or 0 for a register that is absent. */
struct uncore_design {
	unsigned int counters;
	unsigned int width;
	uint32_t select;
	uint32_t count;
	uint32_t step; /* between a box's counters, if it is not 1 */
	uint32_t stride;
	int (*offset)(int box); /* in place of a stride */
	uint64_t select_bits;
	bool always_enabled; /* the enable bit means nothing */
	uint64_t required;   /* AMD: the masks that select every slice and thread */
	uint32_t filters[2];
	uint32_t box_control;
	uint64_t reset_selects;
	uint64_t reset_counts;
	uint64_t freeze; /* it takes all of these bits */
	uint32_t global_control;
};

struct machine {
	const char *name;
	unsigned int family;
	unsigned int model;
	unsigned int version;
	unsigned int width;
	unsigned int features;
	unsigned int sockets;
	struct core_design cores[2];
	unsigned int cores_per_cache; /* where a socket has several last-level caches */
	const struct uncore_design *uncore;
	int boxes;
	uint32_t boxes_register;
};

const struct machine *find_machine(const char *name);
void list_machines(void);

/* registers.c: the state of the one machine that a process models */

enum register_kind {
	CONTROL,
	COUNT,
	SHORT_COUNT, /* a write keeps 32 bits and extends their sign */
	READ_ONLY,
	CLEARS, /* writing 1 clears that bit of another register */
	SETS,
};

struct box;

struct reg {
	uint32_t address;
	enum register_kind kind;
	uint64_t *value; /* aliases share it */
	uint64_t bits;	 /* the others are reserved */
	/* An uncore register's side effects, and what they act on. */
	void (*written)(struct box *box);
	struct box *box;
};

struct bank {
	struct reg *registers;
	size_t count;
};

enum ring {
	USER = 1 << 0,
	KERNEL = 1 << 1,
};

struct counter {
	uint64_t select;
	uint64_t count;
	double factor;
	unsigned int dead_rings;
	unsigned int dead_setting; /* it stands still while exactly these rings are selected */
};

struct box {
	uint64_t control;
	uint64_t filters[2];
	struct counter counters[6];
};

/* What a last-level cache's CPUs share. */
struct uncore {
	struct bank bank;
	int socket;
	uint64_t global_control;
	struct box boxes[MAX_BOXES];
};

struct cpu {
	const struct core_design *design;
	int socket;
	int core;
	int thread;
	struct uncore *uncore;
	bool offline;
	struct bank bank;
	struct counter counters[FIXED(7)];
	uint64_t fixed_control;
	uint64_t global_control;
	uint64_t global_status;
	uint64_t in_use;
	uint64_t offcore[2];
	uint64_t force_abort;
};

enum driver {
	DRIVER_MSR = 1 << 0,
	DRIVER_MSR_SAFE = 1 << 1,
};

struct model {
	struct machine machine;
	struct cpu cpus[MAX_CPUS];
	int cpu_count;
	struct uncore uncores[MAX_UNCORES];
	int uncore_count;

	char hypervisor[13];
	bool reads_zero;
	bool pmu_hidden;
	bool watchdog;
	bool lockdown;
	bool writes_off;
	bool lacks_msrs;
	unsigned int drivers;
	bool follows;

	uint64_t reads;
	uint64_t writes;
	uint64_t first_failure; /* these three are numbers of writes, or 0 */
	uint64_t last_failure;
	uint64_t signal_write;
	int signal;
	FILE *log;
	char *log_text;
	size_t log_size;
};

extern struct model model;

void *need(void *allocated) __attribute__((returns_nonnull));
void model_build(void);
void model_lock(void);
void model_unlock(void);
bool has(unsigned int features);
struct reg *add_register(struct bank *bank, uint32_t address, enum register_kind kind,
			 uint64_t *value, uint64_t bits);
void add_plain(struct bank *bank, uint32_t address, enum register_kind kind, uint64_t value,
	       uint64_t bits);
struct reg *find_register(struct cpu *cpu, uint32_t address);
void print_controls(FILE *out);

/* What the instructions do; 0 or a negative errno. `writer` is the process that asked. */
int read_msr(struct cpu *cpu, uint32_t address, uint64_t *value);
int write_msr(struct cpu *cpu, uint32_t address, uint64_t value, pid_t writer);

/* core.c and uncore.c: counting */

/* A register must hold `value` in the bits of `mask`. */
struct condition {
	uint64_t value;
	uint64_t mask;
};

struct work {
	uint64_t event; /* a selector without its enable, ring, interrupt and AnyThread bits */
	uint64_t count;
	enum ring ring;
	struct condition filters[2]; /* for a core, the first is the off-core response register */
};

void core_build(struct cpu *cpu);
void core_update(struct cpu *cpu);
bool core_event(const char *name, uint64_t *event);
void core_work(struct cpu *cpu, const struct work *work);
void core_execute(struct cpu *cpu, enum ring ring, uint64_t instructions, uint64_t branches);
bool core_has_counter(const struct cpu *cpu, int counter);
void core_take(struct cpu *cpu, int counter);
void core_release(struct cpu *cpu, int counter);

void uncore_build(struct uncore *uncore);
void uncore_work(struct uncore *uncore, struct box *box, const struct work *work);

static inline bool holds(const struct condition *condition, uint64_t value)
{
	return (value & condition->mask) == condition->value;
}

/* cpuid.c */

struct cache {
	unsigned int level;
	unsigned int type; /* 1 data, 2 instruction, 3 unified */
	unsigned int ways;
	unsigned int sets;
};

#define CACHE_LINE 64
extern const struct cache caches[4];

const char *vendor_name(void);
uint64_t cache_cpus(const struct cpu *cpu, unsigned int level);
void answer_cpuid(const struct cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t answer[4]);

/* control.c: runs lines of commands; false after a mistake, which it reports. */
bool run_commands(char *text);

/* msr_safe.c */

void allow_register(uint32_t address, uint64_t write_mask);
void allow_everything(void);
void print_allowlist(FILE *out);
int read_msr_safe(struct cpu *cpu, uint32_t address, uint64_t *value);
int write_msr_safe(struct cpu *cpu, uint32_t address, uint64_t value, pid_t writer);
int run_batch(unsigned int request, const void *argument, pid_t caller);

/* sandbox.c: returns the descriptor of the mounted FUSE connection, or skips. */
int enter_sandbox(void);
_Noreturn void skip(const char *what);
void put_file(const char *folder, const char *name, const char *format, ...) PRINTF(3, 4);

/* sysfs.c */
void describe_machine(void);

/* device.c: serves the files from a thread. */
void serve_files(int connection);

/* follow.c: the child calls the first before exec; the second returns its wait status. */
void be_followed(void);
int follow(pid_t child);

#endif
