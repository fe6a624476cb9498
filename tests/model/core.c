/* SPDX-License-Identifier: MIT */
/* A CPU's own counters, Intel's and AMD's: their registers, and when they count. */
#include <string.h>

#include "model.h"

#define SELECT_USER BIT(16)
#define SELECT_KERNEL BIT(17)
#define SELECT_INTERRUPT BIT(20)
#define SELECT_ANYTHREAD BIT(21)
#define SELECT_ENABLE BIT(22)
/* The bits that say how to count rather than what; 19 is pin control. */
#define SELECT_MODE (BITS(17, 16) | BITS(22, 19))

#define FIXED_KERNEL 1
#define FIXED_USER 2
#define FIXED_ANYTHREAD 4
#define FIXED_INTERRUPT 8

#define NO_EVENT UINT64_MAX

static const struct {
	const char *name;
	uint64_t intel;
	uint64_t amd;
} named_events[] = {
	{ "instructions", 0x00c0, 0x00c0 }, { "cycles", 0x003c, 0x0076 },
	{ "branches", 0x00c4, 0x00c2 },	    { "branch-misses", 0x00c5, 0x00c3 },
	{ "ref-cycles", 0x0300, NO_EVENT }, { "bus-cycles", 0x013c, NO_EVENT },
	{ "slots", 0x0400, NO_EVENT },	    { "llc-references", 0x4f2e, NO_EVENT },
	{ "llc-misses", 0x412e, NO_EVENT },
};

/* What each fixed counter counts, in the codes that Linux gives them. */
static const uint64_t fixed_events[] = { 0x00c0, 0x003c, 0x0300, 0x0400, 0x0073, 0x019c, 0x02c2 };

bool core_event(const char *name, uint64_t *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(named_events); i++)
		if (strcmp(named_events[i].name, name) == 0) {
			*event = has(AMD) ? named_events[i].amd : named_events[i].intel;
			return *event != NO_EVENT;
		}
	return false;
}

static uint64_t all_counters(const struct cpu *cpu)
{
	return cpu->design->general | cpu->design->fixed << 32;
}

bool core_has_counter(const struct cpu *cpu, int counter)
{
	return (all_counters(cpu) & BIT(counter)) != 0;
}

static uint64_t count_bits(void)
{
	return BITS(model.machine.width - 1, 0);
}

static bool has_global_control(void)
{
	return model.machine.version >= 2 || has(AMD_V2);
}

/* Version 5 deprecates AnyThread, and KVM refuses it. */
static bool has_anythread(void)
{
	return model.machine.version == 3 || model.machine.version == 4;
}

static uint64_t intel_select_bits(unsigned int counter)
{
	uint64_t bits = BITS(31, 0);

	if (!has_anythread())
		bits &= ~SELECT_ANYTHREAD;
	if (has(TSX))
		bits |= counter == 2 ? BITS(33, 32) : BIT(32);
	if (model.machine.version >= 5)
		bits |= BIT(34);
	if (has(LEAF_23))
		bits |= BIT(36) | BITS(47, 40);
	return bits;
}

static void add_intel_general(struct cpu *cpu, unsigned int n)
{
	struct counter *counter = &cpu->counters[n];
	struct bank *bank = &cpu->bank;

	add_register(bank, 0x186 + n, CONTROL, &counter->select, intel_select_bits(n));
	add_register(bank, 0xc1 + n, SHORT_COUNT, &counter->count, count_bits());
	if (has(FULL_WIDTH))
		add_register(bank, 0x4c1 + n, COUNT, &counter->count, count_bits());
	if (model.machine.version >= 6) {
		add_register(bank, 0x1900 + 4 * n, COUNT, &counter->count, count_bits());
		add_register(bank, 0x1901 + 4 * n, CONTROL, &counter->select, intel_select_bits(n));
	}
}

static void add_intel_fixed(struct cpu *cpu)
{
	uint64_t control_bits = 0;

	for (unsigned int n = 0; n < ARRAY_SIZE(fixed_events); n++) {
		uint64_t *count = &cpu->counters[FIXED(n)].count;

		if (!(cpu->design->fixed & BIT(n)))
			continue;
		add_register(&cpu->bank, 0x309 + n, COUNT, count, count_bits());
		if (model.machine.version >= 6)
			add_register(&cpu->bank, 0x1980 + 4 * n, COUNT, count, count_bits());
		control_bits |= (uint64_t)(has_anythread() ? 0xf : 0xb) << 4 * n;
		if (model.machine.version >= 5)
			control_bits |= BIT(32 + 4 * n);
	}
	add_register(&cpu->bank, 0x38d, CONTROL, &cpu->fixed_control, control_bits);
}

static void add_intel_globals(struct cpu *cpu)
{
	bool metrics = cpu->design->fixed & BIT(3);
	uint64_t counters = all_counters(cpu) | (metrics ? BIT(48) : 0);
	uint64_t status = counters | BIT(55) | BITS(63, 58);
	struct bank *bank = &cpu->bank;

	add_register(bank, 0x38e, READ_ONLY, &cpu->global_status, 0);
	add_register(bank, 0x38f, CONTROL, &cpu->global_control, counters);
	add_register(bank, 0x390, CLEARS, &cpu->global_status, status);
	if (model.machine.version >= 4) {
		add_register(bank, 0x391, SETS, &cpu->global_status, status);
		add_register(bank, 0x392, READ_ONLY, &cpu->in_use, 0);
	}
	add_plain(bank, 0x345, READ_ONLY, (has(FULL_WIDTH) ? BIT(13) : 0) | (metrics ? BIT(15) : 0),
		  0);
	if (metrics)
		add_plain(bank, 0x329, COUNT, 0, EVERY);
	cpu->global_control = cpu->design->general;
}

static void build_intel(struct cpu *cpu)
{
	bool efficient = cpu->design->hybrid >> 24 == 0x20;
	struct bank *bank = &cpu->bank;

	for (unsigned int n = 0; cpu->design->general & BIT(n); n++)
		add_intel_general(cpu, n);
	if (has_global_control()) {
		add_intel_fixed(cpu);
		add_intel_globals(cpu);
	}
	for (unsigned int n = 0; n < 2 && cpu->design->offcore_bits; n++)
		add_register(bank, 0x1a6 + n, CONTROL, &cpu->offcore[n], cpu->design->offcore_bits);
	if (model.machine.version >= 4 && !efficient) /* PEBS_FRONTEND */
		add_plain(bank, 0x3f7, CONTROL, 0,
			  cpu->design->offcore_events[0] == 0x12a ? 0x7fff1f : 0x7fff17);
	for (unsigned int n = 0; n < 2 && efficient && has(LEAF_23); n++) /* SNOOP_RSP */
		add_plain(bank, 0x1328 + n, CONTROL, 0, EVERY);
	if (has(TSX_FORCE_ABORT))
		add_register(bank, 0x10f, CONTROL, &cpu->force_abort, BIT(0));
	if (has(LOAD_BYPASS))
		add_plain(bank, 0x39c, CONTROL, 0, BIT(0));

	/* Registers near the counters that a tool has no business changing. */
	add_plain(bank, 0x1a0, CONTROL, BIT(7) | BIT(0), EVERY); /* MISC_ENABLE */
	add_plain(bank, 0x1d9, CONTROL, 0, BITS(15, 0));	 /* DEBUGCTL */
	add_plain(bank, 0x3f1, CONTROL, 0, EVERY);		 /* PEBS_ENABLE */
	add_plain(bank, 0x600, CONTROL, 0, EVERY);		 /* DS_AREA */
}

static void build_amd(struct cpu *cpu)
{
	const uint64_t select_bits = (BITS(35, 0) & ~(BIT(19) | SELECT_ANYTHREAD)) | BITS(41, 40);
	struct bank *bank = &cpu->bank;

	for (unsigned int n = 0; cpu->design->general & BIT(n); n++) {
		struct counter *counter = &cpu->counters[n];

		if (n < 4) {
			add_register(bank, 0xc0010000 + n, CONTROL, &counter->select, select_bits);
			add_register(bank, 0xc0010004 + n, COUNT, &counter->count, count_bits());
		}
		if (has(AMD_EXTENDED)) {
			add_register(bank, 0xc0010200 + 2 * n, CONTROL, &counter->select,
				     select_bits);
			add_register(bank, 0xc0010201 + 2 * n, COUNT, &counter->count,
				     count_bits());
		}
	}
	if (has(AMD_V2)) {
		/* Linux zeroes the control when it brings a CPU up. */
		add_register(bank, 0xc0000300, READ_ONLY, &cpu->global_status, 0);
		add_register(bank, 0xc0000301, CONTROL, &cpu->global_control, all_counters(cpu));
		add_register(bank, 0xc0000302, CLEARS, &cpu->global_status, all_counters(cpu));
		add_register(bank, 0xc0000303, SETS, &cpu->global_status, all_counters(cpu));
	}
}

void core_build(struct cpu *cpu)
{
	for (size_t i = 0; i < ARRAY_SIZE(cpu->counters); i++)
		cpu->counters[i].factor = 1;
	add_plain(&cpu->bank, 0x10, COUNT, 0, EVERY);	 /* the time-stamp counter */
	add_plain(&cpu->bank, 0x402, CONTROL, 0, EVERY); /* MC0_ADDR, which keeps every bit */
	if (has(AMD))
		build_amd(cpu);
	else
		build_intel(cpu);
}

/* A counter's setting as a general counter's selector would spell it. */
static uint64_t selector_of(const struct cpu *cpu, int counter)
{
	uint64_t nibble;

	if (counter < FIXED(0))
		return cpu->counters[counter].select;
	nibble = cpu->fixed_control >> 4 * (counter - FIXED(0));
	return fixed_events[counter - FIXED(0)] | SELECT_ENABLE |
	       (nibble & FIXED_KERNEL ? SELECT_KERNEL : 0) |
	       (nibble & FIXED_USER ? SELECT_USER : 0) |
	       (nibble & FIXED_ANYTHREAD ? SELECT_ANYTHREAD : 0) |
	       (nibble & FIXED_INTERRUPT ? SELECT_INTERRUPT : 0);
}

static unsigned int rings_of(uint64_t selector)
{
	return (selector & SELECT_USER ? USER : 0) | (selector & SELECT_KERNEL ? KERNEL : 0);
}

/* Works out GLOBAL_INUSE. */
void core_update(struct cpu *cpu)
{
	cpu->in_use = 0;
	for (int n = 0; n < (int)ARRAY_SIZE(cpu->counters); n++) {
		uint64_t selector = selector_of(cpu, n);

		if (n < FIXED(0) ? selector & 0xff : rings_of(selector))
			cpu->in_use |= BIT(n);
		if (selector & SELECT_INTERRUPT)
			cpu->in_use |= BIT(63);
	}
}

/* Either off-core code counts an off-core event, each with its own response register. */
static bool selects(const struct cpu *cpu, uint64_t selector, const struct work *work)
{
	const unsigned int *offcore = cpu->design->offcore_events;
	uint64_t event = selector & ~SELECT_MODE;

	/* AMD's host-only bit changes nothing outside a guest. */
	if (has(AMD))
		event &= ~BIT(41);
	if (!offcore[0] || (work->event != offcore[0] && work->event != offcore[1]))
		return event == work->event;
	for (int i = 0; i < 2; i++)
		if (event == offcore[i])
			return cpu->offcore[i] && holds(&work->filters[0], cpu->offcore[i]);
	return false;
}

static bool counts(const struct cpu *cpu, int n, const struct work *work)
{
	const struct counter *counter = &cpu->counters[n];
	uint64_t selector = selector_of(cpu, n);
	unsigned int rings = rings_of(selector);

	if (has_global_control() && !(cpu->global_control & BIT(n)))
		return false;
	if (!(selector & SELECT_ENABLE) || !(rings & work->ring & ~counter->dead_rings))
		return false;
	/* The codes with event 0 are names for fixed counters, and select nothing. */
	if (n < FIXED(0) && !has(AMD) && !(selector & 0xff))
		return false;
	/* The microcode uses this counter for transactions, unless those are made to abort. */
	if (n == 3 && has(TSX_FORCE_ABORT) && !cpu->force_abort)
		return false;
	return rings != counter->dead_setting && selects(cpu, selector, work);
}

static void advance(struct cpu *cpu, int n, uint64_t amount)
{
	struct counter *counter = &cpu->counters[n];

	if (counter->factor != 1)
		amount = (uint64_t)((double)amount * counter->factor);
	if (amount > count_bits() - counter->count)
		cpu->global_status |= BIT(n);
	counter->count = (counter->count + amount) & count_bits();
}

void core_work(struct cpu *cpu, const struct work *work)
{
	if (cpu->offline)
		return;
	for (struct cpu *seer = model.cpus; seer < model.cpus + model.cpu_count; seer++) {
		if (seer->socket != cpu->socket || seer->core != cpu->core)
			continue;
		for (int n = 0; n < (int)ARRAY_SIZE(seer->counters); n++)
			if (core_has_counter(seer, n) && counts(seer, n, work) &&
			    (seer == cpu || (selector_of(seer, n) & SELECT_ANYTHREAD)))
				advance(seer, n, work->count);
	}
}

static void named_work(struct cpu *cpu, const char *name, enum ring ring, uint64_t count)
{
	struct work work = { .count = count, .ring = ring };

	if (core_event(name, &work.event))
		core_work(cpu, &work);
}

/* Code that runs at two instructions a cycle, on a core four slots wide, and never misses. */
void core_execute(struct cpu *cpu, enum ring ring, uint64_t instructions, uint64_t branches)
{
	uint64_t cycles = instructions / 2;

	named_work(cpu, "instructions", ring, instructions);
	named_work(cpu, "branches", ring, branches);
	named_work(cpu, "cycles", ring, cycles);
	named_work(cpu, "ref-cycles", ring, cycles);
	named_work(cpu, "bus-cycles", ring, cycles / 2);
	named_work(cpu, "slots", ring, cycles * 4);
}

/* Starts a counter as Linux does: without asking whether it is free, and enabling all others. */
void core_take(struct cpu *cpu, int counter)
{
	uint64_t period = (has(FULL_WIDTH | AMD) ? count_bits() >> 1 : BITS(30, 0));

	cpu->counters[counter].count = -period & count_bits();
	if (counter >= FIXED(0)) {
		int shift = 4 * (counter - FIXED(0));

		cpu->fixed_control &= ~(UINT64_C(0xf) << shift);
		cpu->fixed_control |= (uint64_t)(FIXED_KERNEL | FIXED_USER | FIXED_INTERRUPT)
				      << shift;
	} else {
		core_event("cycles", &cpu->counters[counter].select);
		cpu->counters[counter].select |=
			SELECT_USER | SELECT_KERNEL | SELECT_INTERRUPT | SELECT_ENABLE;
	}
	cpu->global_control = all_counters(cpu);
}

/* Linux leaves the event code and the count behind. */
void core_release(struct cpu *cpu, int counter)
{
	if (counter >= FIXED(0))
		cpu->fixed_control &= ~(UINT64_C(0xf) << 4 * (counter - FIXED(0)));
	else
		cpu->counters[counter].select &= ~SELECT_ENABLE;
}
