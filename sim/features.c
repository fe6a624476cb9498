// SPDX-License-Identifier: GPL-2.0-or-later
/* The CPU's features that Valgrind hides, so that a program may choose other code than it would. */
#include "sim.h"

static void note_hidden(const char *name)
{
	char *list = image->hidden_features;
	size_t length = VG_(strlen)(name), used = VG_(strlen)(list);

	for (const char *at = list; (at = VG_(strstr)(at, name)); at++)
		if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
			return;
	VG_(snprintf)
	(list + used, sizeof(image->hidden_features) - used, "%s%s", used ? " " : "", name);
}

#if defined(VGA_arm64)

#include <asm/hwcap.h>
#include <linux/auxvec.h>

static const struct {
	const char *name;
	UWord type, bit;
} features[] = {
	{ "atomics", AT_HWCAP, HWCAP_ATOMICS },	  { "asimdhp", AT_HWCAP, HWCAP_ASIMDHP },
	{ "asimdrdm", AT_HWCAP, HWCAP_ASIMDRDM }, { "asimddp", AT_HWCAP, HWCAP_ASIMDDP },
	{ "sha3", AT_HWCAP, HWCAP_SHA3 },	  { "sha512", AT_HWCAP, HWCAP_SHA512 },
	{ "sve", AT_HWCAP, HWCAP_SVE },		  { "sve2", AT_HWCAP2, HWCAP2_SVE2 },
	{ "i8mm", AT_HWCAP2, HWCAP2_I8MM },	  { "bf16", AT_HWCAP2, HWCAP2_BF16 },
};

static UWord auxv_value(const UWord *auxv, UWord type)
{
	while (auxv[0] && auxv[0] != type)
		auxv += 2;
	return auxv[0] ? auxv[1] : 0;
}

void features_compare(const UWord *real_auxv, const UWord *simulated_auxv)
{
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		if (auxv_value(real_auxv, features[i].type) & features[i].bit &
		    ~auxv_value(simulated_auxv, features[i].type))
			note_hidden(features[i].name);
}

#else

#include <cpuid.h>

enum {
	EAX,
	EBX,
	ECX,
	EDX
};

#define EXTENDED_FEATURES 7

static const struct {
	const char *name;
	unsigned int leaf, subleaf, reg, bit;
} features[] = {
	{ "ssse3", 1, 0, ECX, bit_SSSE3 },
	{ "sse4_1", 1, 0, ECX, bit_SSE4_1 },
	{ "sse4_2", 1, 0, ECX, bit_SSE4_2 },
	{ "popcnt", 1, 0, ECX, bit_POPCNT },
	{ "aes", 1, 0, ECX, bit_AES },
	{ "avx", 1, 0, ECX, bit_AVX },
	{ "fma", 1, 0, ECX, bit_FMA },
	{ "avx2", 7, 0, EBX, bit_AVX2 },
	{ "bmi2", 7, 0, EBX, bit_BMI2 },
	{ "avx512f", 7, 0, EBX, bit_AVX512F },
	{ "adx", 7, 0, EBX, bit_ADX },
	{ "sha_ni", 7, 0, EBX, bit_SHA },
	{ "gfni", 7, 0, ECX, bit_GFNI },
	{ "vaes", 7, 0, ECX, bit_VAES },
	{ "vpclmulqdq", 7, 0, ECX, bit_VPCLMULQDQ },
	{ "amx_tile", 7, 0, EDX, 1 << 24 }, /* compilers name this bit differently */
	{ "avx_vnni", 7, 1, EAX, bit_AVXVNNI },
};

static void compare_leaf(unsigned int leaf, unsigned int subleaf, const UWord *simulated)
{
	unsigned int real[4];

	if (!__get_cpuid_count(leaf, subleaf, &real[EAX], &real[EBX], &real[ECX], &real[EDX]))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		if (features[i].leaf == leaf && features[i].subleaf == subleaf &&
		    real[features[i].reg] & ~simulated[features[i].reg] & features[i].bit)
			note_hidden(features[i].name);
}

/* The program has asked, and had this answer. To be told that a leaf is absent hides it all. */
void features_note_cpuid(UWord leaf, UWord subleaf, UWord eax, UWord ebx, UWord ecx, UWord edx)
{
	static const UWord nothing[4];
	static unsigned int compared; /* a bit for each leaf: CPUID is slow in a virtual machine */
	const UWord answer[] = { eax, ebx, ecx, edx };

	if (leaf > EXTENDED_FEATURES || (leaf == EXTENDED_FEATURES && subleaf) ||
	    compared >> leaf & 1)
		return;
	compared |= 1U << leaf;
	if (leaf == 1 || leaf == EXTENDED_FEATURES)
		compare_leaf(leaf, 0, answer);
	if (leaf == 0 && eax < EXTENDED_FEATURES)
		compare_leaf(EXTENDED_FEATURES, 0, nothing);
	if (leaf == EXTENDED_FEATURES && eax == 0)
		compare_leaf(EXTENDED_FEATURES, 1, nothing);
}

/* On x86 a program learns of features from CPUID alone. */
void features_compare(const UWord *real_auxv, const UWord *simulated_auxv)
{
}

#endif
