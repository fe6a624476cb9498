// SPDX-License-Identifier: MIT
/* What Linux would have read from CPUID at boot: the model, some features and the topology. */
#include <string.h>

#include <platform.h>

#define LEVEL_DIE 5
#define TOPOLOGY_LEVELS 8 /* more than are defined, in case a hypervisor never ends the list */

enum {
	EAX,
	EBX,
	ECX,
	EDX
};

struct cpu_data boot_cpu_data;

static const struct {
	u32 leaf;
	u8 word;
	u8 bit;
} features[] = {
	[X86_FEATURE_HYBRID_CPU] = { 7, EDX, 15 },
	[X86_FEATURE_HYPERVISOR] = { 1, ECX, 31 },
	[X86_FEATURE_PDCM] = { 1, ECX, 15 },
	[X86_FEATURE_PERFCTR_CORE] = { 0x80000001, ECX, 23 },
	[X86_FEATURE_PERFCTR_LLC] = { 0x80000001, ECX, 28 },
};

static const char vendors[][13] = {
	[X86_VENDOR_INTEL] = "GenuineIntel",
	[X86_VENDOR_AMD] = "AuthenticAMD",
	[X86_VENDOR_HYGON] = "HygonGenuine",
};

void cpuid_count(u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	u32 words[4];

	read_cpuid(leaf, subleaf, words);
	*eax = words[EAX];
	*ebx = words[EBX];
	*ecx = words[ECX];
	*edx = words[EDX];
}

u32 cpuid_eax(u32 leaf)
{
	u32 words[4];

	read_cpuid(leaf, 0, words);
	return words[EAX];
}

/* Returns 0 for a leaf past the last, where Intel's CPUs would repeat another. */
static u32 cpuid_word(u32 leaf, u32 subleaf, int word)
{
	u32 words[4] = {};

	if (leaf <= cpuid_eax(leaf & BIT(31)))
		read_cpuid(leaf, subleaf, words);
	return words[word];
}

bool boot_cpu_has(enum feature feature)
{
	return cpuid_word(features[feature].leaf, 0, features[feature].word) &
	       BIT(features[feature].bit);
}

void identify_boot_cpu(void)
{
	u32 name[3], last, signature = cpuid_eax(1);
	struct cpu_data *data = &boot_cpu_data;

	cpuid_count(0, 0, &last, &name[0], &name[2], &name[1]);
	for (enum vendor vendor = X86_VENDOR_INTEL; vendor < ARRAY_SIZE(vendors); vendor++)
		if (memcmp(name, vendors[vendor], sizeof(name)) == 0)
			data->x86_vendor = vendor;
	data->x86 = FIELD_GET(GENMASK(11, 8), signature);
	if (data->x86 == 0xf)
		data->x86 += FIELD_GET(GENMASK(27, 20), signature);
	data->x86_model = FIELD_GET(GENMASK(7, 4), signature);
	if (data->x86 >= 6)
		data->x86_model += FIELD_GET(GENMASK(19, 16), signature) << 4;
}

/*
 * This CPU's APIC ID without the bits of the levels below a type, or of all levels if it has none
 * of that type. Only Intel's uncores ask, and each part that has one has leaf 0xB.
 */
static u32 apic_id_from(u32 wanted)
{
	u32 leaf = cpuid_word(0x1f, 0, EBX) ? 0x1f : 0xb, shift = 0;

	for (u32 level = 0; level < TOPOLOGY_LEVELS; level++) {
		u32 type = FIELD_GET(GENMASK(15, 8), cpuid_word(leaf, level, ECX));

		if (!type || type == wanted)
			break;
		shift = FIELD_GET(GENMASK(4, 0), cpuid_word(leaf, level, EAX));
	}
	return cpuid_word(leaf, 0, EDX) >> shift;
}

u32 topology_physical_package_id(unsigned int cpu)
{
	return apic_id_from(0);
}

u32 topology_die_id(unsigned int cpu)
{
	return apic_id_from(LEVEL_DIE);
}
