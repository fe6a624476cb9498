/* SPDX-License-Identifier: MIT */
/* What CPUID says of the machine. A leaf that has nothing to do with counters is zero. */
#include <string.h>

#include "model.h"

enum {
	EAX,
	EBX,
	ECX,
	EDX
};

#define HYPERVISOR_LEAF 0x40000000
#define EXTENDED_LEAF 0x80000000

const struct cache caches[4] = {
	{ 1, 1, 8, 64 },
	{ 1, 2, 8, 64 },
	{ 2, 3, 8, 512 },
	{ 3, 3, 16, 8192 },
};

const char *vendor_name(void)
{
	return has(AMD) ? "AuthenticAMD" : "GenuineIntel";
}

/* The online CPUs that share a level of cache with this one. */
uint64_t cache_cpus(const struct cpu *cpu, unsigned int level)
{
	uint64_t cpus = 0;

	for (int i = 0; i < model.cpu_count; i++) {
		const struct cpu *other = &model.cpus[i];

		if (!other->offline && other->uncore == cpu->uncore &&
		    (level == 3 || other->core == cpu->core))
			cpus |= BIT(i);
	}
	return cpus;
}

static uint32_t count_of(uint64_t mask)
{
	return (uint32_t)__builtin_popcountll(mask);
}

static bool is_hybrid(void)
{
	return model.machine.cores[1].cores > 0;
}

/* One bit for the thread, then three for the core. */
static uint32_t apic_id(const struct cpu *cpu)
{
	return (uint32_t)(cpu->socket << 4 | cpu->core << 1 | cpu->thread);
}

static uint32_t signature(void)
{
	unsigned int family = model.machine.family, number = model.machine.model;
	unsigned int base = family < 0xf ? family : 0xf;

	return (family - base) << 20 | (number >> 4) << 16 | base << 8 | (number & 0xf) << 4 | 1;
}

static uint32_t last_leaf(void)
{
	if (has(AMD))
		return 0x10;
	if (has(LEAF_23))
		return 0x23;
	return model.machine.version >= 5 ? 0x1b : 0xb;
}

static void describe_vendor(uint32_t last, uint32_t answer[4])
{
	answer[EAX] = last;
	memcpy(&answer[EBX], vendor_name(), 4);
	memcpy(&answer[EDX], vendor_name() + 4, 4);
	memcpy(&answer[ECX], vendor_name() + 8, 4);
}

static void describe_features(const struct cpu *cpu, uint32_t answer[4])
{
	answer[EAX] = signature();
	answer[EBX] = apic_id(cpu) << 24 | 16 << 16 | CACHE_LINE / 8 << 8;
	if (model.machine.version >= 2 && !model.pmu_hidden)
		answer[ECX] |= BIT(15);
	if (model.hypervisor[0])
		answer[ECX] |= BIT(31);
	answer[EDX] = BIT(4) | BIT(5) | BIT(28); /* TSC, MSRs, several threads in a package */
}

static void describe_cache(const struct cpu *cpu, uint32_t index, uint32_t answer[4])
{
	const struct cache *cache;
	uint32_t sharers;

	if (index >= ARRAY_SIZE(caches))
		return;
	cache = &caches[index];
	sharers = cache->level < 3 ? cpu->design->threads : 16;
	if (cache->level == 3 && model.machine.cores_per_cache)
		sharers = 2 * model.machine.cores_per_cache;
	answer[EAX] = (sharers - 1) << 14 | BIT(8) | cache->level << 5 | cache->type;
	answer[EBX] = (cache->ways - 1) << 22 | (CACHE_LINE - 1);
	answer[ECX] = cache->sets - 1;
}

static void describe_more_features(uint32_t subleaf, uint32_t answer[4])
{
	if (subleaf == 0) {
		answer[EAX] = 1;
		answer[EBX] = has(TSX) ? BIT(4) | BIT(11) : 0;
		answer[EDX] = (has(TSX_FORCE_ABORT) ? BIT(13) : 0) | (is_hybrid() ? BIT(15) : 0);
	} else if (subleaf == 1 && has(LEAF_23) && !model.pmu_hidden) {
		answer[EAX] = BIT(8);
	}
}

/* A hybrid part reports only what both kinds of core have. */
static void describe_pmu(uint32_t answer[4])
{
	const struct machine *machine = &model.machine;
	const struct core_design *other = &machine->cores[is_hybrid()];
	uint64_t general = machine->cores[0].general & other->general;
	uint64_t fixed = machine->cores[0].fixed & other->fixed;
	uint32_t events = fixed & BIT(3) ? 8 : 7;

	if (has(AMD) || model.pmu_hidden)
		return;
	answer[EAX] =
		events << 24 | machine->width << 16 | count_of(general) << 8 | machine->version;
	if (machine->version >= 2)
		answer[EDX] = machine->width << 5 | count_of(fixed);
	if (machine->version >= 5) {
		answer[ECX] = (uint32_t)fixed;
		answer[EDX] |= BIT(15);
	}
}

static void describe_topology(const struct cpu *cpu, uint32_t level, uint32_t answer[4])
{
	answer[ECX] = level & 0xff;
	answer[EDX] = apic_id(cpu);
	if (level > 1)
		return;
	answer[EAX] = level ? 4 : 1;
	answer[EBX] =
		level ? (uint32_t)model.cpu_count / model.machine.sockets : cpu->design->threads;
	answer[ECX] |= (level + 1) << 8;
}

static void describe_own_pmu(const struct cpu *cpu, uint32_t subleaf, uint32_t answer[4])
{
	if (subleaf == 0) {
		answer[EAX] = BIT(0) | BIT(1) | BIT(3);
		answer[EBX] = BIT(0) | BIT(1);
	} else if (subleaf == 1) {
		answer[EAX] = (uint32_t)cpu->design->general;
		answer[EBX] = (uint32_t)cpu->design->fixed;
	} else if (subleaf == 3) {
		answer[EAX] = cpu->design->fixed & BIT(3) ? 0xdff : 0xf7f;
	}
}

static void answer_basic(const struct cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t answer[4])
{
	if (leaf == 0)
		describe_vendor(last_leaf(), answer);
	else if (leaf == 1)
		describe_features(cpu, answer);
	else if (leaf == 4 && !has(AMD))
		describe_cache(cpu, subleaf, answer);
	else if (leaf == 7)
		describe_more_features(subleaf, answer);
	else if (leaf == 0xa)
		describe_pmu(answer);
	else if (leaf == 0xb)
		describe_topology(cpu, subleaf, answer);
	else if (leaf == 0x1a)
		answer[EAX] = cpu->design->hybrid;
	else if (leaf == 0x23 && !model.pmu_hidden)
		describe_own_pmu(cpu, subleaf, answer);
}

static void answer_amd(const struct cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t answer[4])
{
	if (leaf == EXTENDED_LEAF) {
		describe_vendor(EXTENDED_LEAF + (has(AMD_V2) ? 0x22 : 0x1e), answer);
	} else if (leaf == EXTENDED_LEAF + 1) {
		answer[EAX] = signature();
		if (has(AMD_EXTENDED))
			answer[ECX] = BIT(22) | (model.pmu_hidden ? 0 : BIT(23) | BIT(28));
	} else if (leaf == EXTENDED_LEAF + 0x1d) {
		describe_cache(cpu, subleaf, answer);
	} else if (leaf == EXTENDED_LEAF + 0x1e) {
		answer[EAX] = apic_id(cpu);
		answer[EBX] = (cpu->design->threads - 1) << 8 | (uint32_t)cpu->core;
		answer[ECX] = (uint32_t)cpu->socket;
	} else if (leaf == EXTENDED_LEAF + 0x22 && has(AMD_V2) && !model.pmu_hidden) {
		answer[EAX] = 1;
		answer[EBX] = count_of(cpu->design->general);
	}
}

void answer_cpuid(const struct cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t answer[4])
{
	memset(answer, 0, 4 * sizeof(*answer));
	if (leaf <= last_leaf()) {
		answer_basic(cpu, leaf, subleaf, answer);
	} else if (leaf == HYPERVISOR_LEAF && model.hypervisor[0]) {
		answer[EAX] = HYPERVISOR_LEAF + 1;
		memcpy(&answer[EBX], model.hypervisor, 12);
	} else if (leaf >= EXTENDED_LEAF + 2 && leaf <= EXTENDED_LEAF + 4) {
		char name[48] = "";

		snprintf(name, sizeof(name), "Model of %s", model.machine.name);
		memcpy(answer, name + (size_t)16 * (leaf - EXTENDED_LEAF - 2), 16);
	} else if (has(AMD)) {
		answer_amd(cpu, leaf, subleaf, answer);
	} else if (leaf == EXTENDED_LEAF) {
		answer[EAX] = EXTENDED_LEAF + 4;
	}
}
