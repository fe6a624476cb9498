// SPDX-License-Identifier: MIT
/*
 * What a core's design demands of an event code: counters, extra registers and errata. These hold
 * for raw codes and libpfm4's names too, which bring no limits of their own.
 */
#include "event/event.h"

#define BRIDGES "sandybridge ivybridge"
#define COVES "goldencove redwoodcove"
#define ATOMS "silvermont goldmont goldmontplus tremont gracemont crestmont skymont darkmont"
#define ANY_UMASK (-1)

/* Event numbers from `first` to `last`, with one unit mask or any. */
struct codes {
	const char *designs;
	uint16_t first, last;
	int umask;
};

/* The first row that fits is taken. */
static const struct limit {
	struct codes codes;
	uint16_t counters;
} limits[] = {
	{ { "core2", 0x10, 0x10, ANY_UMASK }, 0x1 },
	{ { "core2", 0x11, 0x13, ANY_UMASK }, 0x2 },
	{ { "core2", 0x14, 0x14, ANY_UMASK }, 0x1 },
	{ { "core2", 0x18, 0x18, ANY_UMASK }, 0x1 },
	{ { "core2", 0x19, 0x19, ANY_UMASK }, 0x2 },
	{ { "core2", 0xa1, 0xa1, ANY_UMASK }, 0x1 },
	{ { "core2", 0xc9, 0xc9, ANY_UMASK }, 0x1 },
	{ { "core2", 0xcb, 0xcb, ANY_UMASK }, 0x1 },
	{ { "nehalem", 0x40, 0x43, ANY_UMASK }, 0x3 },
	{ { "nehalem", 0x48, 0x48, ANY_UMASK }, 0x3 },
	{ { "nehalem", 0x4e, 0x4e, ANY_UMASK }, 0x3 },
	{ { "nehalem westmere", 0x51, 0x51, ANY_UMASK }, 0x3 },
	{ { "nehalem westmere", 0x63, 0x63, ANY_UMASK }, 0x3 },
	{ { "westmere", 0x60, 0x60, ANY_UMASK }, 0x1 },
	{ { "westmere", 0xb3, 0xb3, ANY_UMASK }, 0x1 },
	{ { "sandybridge", 0x48, 0x48, ANY_UMASK }, 0x4 },
	{ { "sandybridge", 0xa3, 0xa3, 0x02 }, 0x4 },
	{ { "sandybridge", 0xa3, 0xa3, 0x06 }, 0x4 },
	{ { "sandybridge haswell", 0xcd, 0xcd, ANY_UMASK }, 0x8 },
	{ { "ivybridge", 0x79, 0x79, 0x02 }, 0xf },
	{ { "ivybridge", 0x9c, 0x9c, 0x01 }, 0xf },
	{ { "ivybridge", 0xa3, 0xa3, 0x02 }, 0xf },
	{ { "ivybridge", 0xa3, 0xa3, 0x06 }, 0xf },
	{ { BRIDGES " haswell", 0xa3, 0xa3, 0x04 }, 0xf },
	{ { BRIDGES, 0xa3, 0xa3, 0x05 }, 0xf },
	{ { "ivybridge haswell broadwell lioncove", 0x48, 0x48, 0x01 }, 0x4 },
	{ { "ivybridge haswell broadwell lioncove", 0xa3, 0xa3, 0x08 }, 0x4 },
	{ { "ivybridge haswell broadwell lioncove", 0xa3, 0xa3, 0x0c }, 0x4 },
	{ { BRIDGES " haswell skylake", 0xc0, 0xc0, 0x01 }, 0x2 },
	{ { BRIDGES " haswell", 0xd0, 0xd3, ANY_UMASK }, 0xf },
	{ { "broadwell skylake", 0xd0, 0xd2, ANY_UMASK }, 0xf },
	{ { "broadwell skylake", 0xcd, 0xcd, ANY_UMASK }, 0xf },
	{ { "skylake", 0xc6, 0xc6, ANY_UMASK }, 0xf },
	{ { "icelake", 0x03, 0x0a, ANY_UMASK }, 0xf },
	{ { "icelake", 0x1f, 0x28, ANY_UMASK }, 0xf },
	{ { "icelake", 0x32, 0x32, ANY_UMASK }, 0xf },
	{ { "icelake", 0x48, 0x56, ANY_UMASK }, 0xf },
	{ { "icelake", 0x60, 0x8b, ANY_UMASK }, 0xf },
	{ { "icelake", 0xa3, 0xa3, 0x04 }, 0xff },
	{ { "icelake", 0xa3, 0xa3, 0x10 }, 0xff },
	{ { "icelake", 0xa3, 0xa3, 0x14 }, 0xff },
	{ { "icelake", 0xa3, 0xa3, ANY_UMASK }, 0xf },
	{ { "icelake", 0xa8, 0xb0, ANY_UMASK }, 0xf },
	{ { "icelake", 0xb7, 0xbd, ANY_UMASK }, 0xf },
	{ { "icelake", 0xd0, 0xe6, ANY_UMASK }, 0xf },
	{ { "icelake", 0xef, 0xf4, ANY_UMASK }, 0xf },
	{ { COVES, 0x2e, 0x2e, ANY_UMASK }, 0xff },
	{ { COVES, 0x3c, 0x3c, ANY_UMASK }, 0xff },
	{ { COVES, 0x01, 0x8f, ANY_UMASK }, 0xf },
	{ { COVES, 0xa3, 0xa3, 0x01 }, 0xf },
	{ { COVES, 0xa3, 0xa3, 0x02 }, 0xf },
	{ { COVES, 0xa3, 0xa3, 0x08 }, 0xf },
	{ { COVES " lioncove", 0xa4, 0xa4, 0x04 }, 0x1 },
	{ { COVES " lioncove", 0xa4, 0xa4, 0x08 }, 0x1 },
	{ { COVES, 0xcd, 0xcd, 0x02 }, 0x1 },
	{ { COVES, 0xce, 0xce, ANY_UMASK }, 0x1 },
	{ { "lioncove", 0xd0, 0xd0, 0x87 }, 0x3ff },
	{ { COVES " lioncove", 0xd0, 0xdf, ANY_UMASK }, 0xf },
	{ { "lioncove", 0x20, 0x20, ANY_UMASK }, 0xf },
	{ { "lioncove", 0x2a, 0x2b, 0x01 }, 0xf },
	{ { "lioncove", 0x75, 0x75, 0x01 }, 0x4 },
	{ { "lioncove", 0xa4, 0xa4, 0x10 }, 0x8 },
	{ { "lioncove", 0xb1, 0xb1, 0x01 }, 0x8 },
	{ { "lioncove", 0xcd, 0xcd, 0x01 }, 0x3fc },
	{ { "lioncove", 0xcd, 0xcd, 0x02 }, 0x3 },
	{ { "lioncove", 0xe0, 0xe0, 0x00 }, 0xf },
	{ { HWT_ZEN, 0x03, 0x03, ANY_UMASK }, 0x5555 },
};

static const struct hwt_extra extras[] = {
	{ "nehalem", 0x01b7, 0x1a6, .needed = true },
	{ "westmere " BRIDGES " haswell broadwell skylake icelake", 0x01b7, 0x1a6, 0x01bb, 0x1a7,
	  true },
	{ COVES " lioncove", 0x012a, 0x1a6, 0x012b, 0x1a7, true },
	{ ATOMS " knightslanding", 0x01b7, 0x1a6, 0x02b7, 0x1a7, true },
	{ "nehalem westmere", 0x100b, 0x3f6 },
	{ BRIDGES " haswell broadwell skylake icelake " COVES " lioncove", 0x01cd, 0x3f6 },
	{ "gracemont crestmont skymont", 0x05d0, 0x3f6 },
	{ "skylake icelake goldencove", 0x01c6, 0x3f7 },
	{ "redwoodcove lioncove", 0x02c6, 0x3f7 },
	{ "redwoodcove lioncove", 0x03c6, 0x3f7 },
	{ COVES " lioncove", 0x40ad, 0x3f7 },
	{ COVES " lioncove", 0x04c2, 0x3f7 },
	{ "crestmont skymont", 0x0127, 0x1328, 0x0227, 0x1329 },
};

enum effect {
	MISCOUNTS,
	LEAKS, /* with SMT only */
	PAIRED,
};

static const struct erratum {
	struct codes codes;
	const char *models; /* NULL for all */
	enum effect effect;
	const char *summary;
	const char *message;
	const char *fix;
} errata[] = {
	{ { BRIDGES " haswell", 0xd0, 0xd3, ANY_UMASK },
	  NULL,
	  LEAKS,
	  "leaks to the sibling thread",
	  "can leak into the same counter of the sibling thread (errata BJ122, BV98, HSD29)",
	  "count it through perf, which keeps the siblings apart, or on one thread of each core" },
	{ { "sandybridge", 0xd1, 0xd3, ANY_UMASK },
	  "2d",
	  MISCOUNTS,
	  "unreliable beyond L2",
	  "is unreliable for loads from the last-level cache and beyond on Sandy Bridge-EP",
	  "use llc-misses and llc-references" },
	{ { HWT_ZEN, 0x03, 0x03, ANY_UMASK }, NULL, PAIRED },
};

static bool matches(const struct codes *codes, const struct hwt_core_type *type, uint64_t config)
{
	/* AMD's event numbers go on in bits 32 to 35. */
	uint64_t high = hwt_word_in(type->design, HWT_ZEN) ? config >> 32 & 0xf : 0;
	uint64_t event = (config & 0xff) | high << 8;

	return event >= codes->first && event <= codes->last &&
	       (codes->umask == ANY_UMASK || codes->umask == (int)(config >> 8 & 0xff)) &&
	       hwt_word_in(type->design, codes->designs);
}

uint64_t hwt_counter_limit(const struct hwt_core_type *type, uint64_t config)
{
	for (size_t i = 0; i < HWT_ARRAY_SIZE(limits); i++)
		if (matches(&limits[i].codes, type, config))
			return limits[i].counters;
	return HWT_GENERAL_COUNTERS;
}

const struct hwt_extra *hwt_extra_find(const struct hwt_core_type *type, uint64_t config)
{
	uint64_t code = config & 0xffff;

	for (size_t i = 0; code && i < HWT_ARRAY_SIZE(extras); i++)
		if ((code == extras[i].code || code == extras[i].twin_code) &&
		    hwt_word_in(type->design, extras[i].designs))
			return &extras[i];
	return NULL;
}

void hwt_errata_apply(struct hwt_draft *draft)
{
	struct hwt_encoding *encoding = &draft->encoding;

	for (const struct erratum *row = errata; row < errata + HWT_ARRAY_SIZE(errata); row++) {
		if (!matches(&row->codes, encoding->core_type, encoding->config) ||
		    (row->models && !hwt_intel_model_in(draft->unit.machine, row->models)) ||
		    (row->effect == LEAKS && !encoding->core_type->smt))
			continue;
		encoding->leaks |= row->effect == LEAKS;
		encoding->paired |= row->effect == PAIRED;
		draft->erratum = row->summary ? row->summary : draft->erratum;
		if (row->message && draft->findings)
			hwt_findings_add(draft->findings, HWT_WARNING, "erratum", row->fix, "%s %s",
					 draft->name, row->message);
	}
}
