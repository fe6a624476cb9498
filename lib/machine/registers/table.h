/* SPDX-License-Identifier: MIT */
/*
 * The register tables. The library and the kernel module both compile this folder, so it uses
 * nothing that either lacks.
 */
#ifndef HWT_MACHINE_REGISTERS_TABLE_H
#define HWT_MACHINE_REGISTERS_TABLE_H

#ifdef __KERNEL__
#include <linux/kernel.h>
#else
#include <stdio.h>
#endif

#include <hwtally/regtable.h>

#define HWT_BIT(n) ((uint64_t)1 << (n))
#define HWT_LOW_BITS(n) ((n) >= 64 ? ~(uint64_t)0 : HWT_BIT(n) - 1)

#define HWT_FIRST_FIXED 32
#define HWT_BOX_COUNTERS_MAX 8

/* What a register or a field needs in order to exist. */
enum hwt_has {
	HWT_HAS_GLOBAL = 1 << 0, /* Intel from version 2; AMD PerfMonV2 */
	HWT_HAS_ANYTHREAD = 1 << 1,
	HWT_HAS_CAPABILITIES = 1 << 2,
	HWT_HAS_UMASK2 = 1 << 3,
	HWT_HAS_EQ = 1 << 4,
	HWT_HAS_TSX = 1 << 5,
	HWT_HAS_FORCE_ABORT = 1 << 6,
	HWT_HAS_EXTENDED = 1 << 7,
	HWT_HAS_L3 = 1 << 8,
	/* The tables derive the rest from the other facts. */
	HWT_HAS_V4 = 1 << 16,
	HWT_HAS_V5 = 1 << 17,
	HWT_HAS_V6 = 1 << 18,
	HWT_HAS_METRICS = 1 << 19,
	HWT_HAS_TSX_CHECKPOINT = 1 << 20,
};

/* What CPUID says of one CPU. Any other vendor has no registers. */
struct hwt_cpu_facts {
	bool intel;
	bool amd;
	bool efficient; /* the small core of a hybrid part */
	unsigned int family;
	unsigned int model;
	unsigned int version;
	uint32_t general; /* bit n: counter n exists */
	uint32_t fixed;
	unsigned int width;
	unsigned int fixed_width;
	unsigned int has;
};

/* A field, or a run of like fields with one for each counter. Lists end with an empty row. */
struct hwt_field_row {
	const char *name; /* in a run, %u is the place in it */
	enum hwt_field_kind kind;
	uint8_t low;
	uint8_t width;
	const char *meaning;
	unsigned int needs;
	uint8_t run;	 /* how many, or 0 for a single field of the register's own counter */
	uint8_t step;	 /* bits from one to the next */
	uint8_t counter; /* of the first */
};

/* Counts the registers that are added, and keeps those that it has room for. */
struct hwt_register_list {
	struct hwt_register *items;
	size_t room;
	size_t count;
};

void hwt_list_core_registers(struct hwt_register_list *list, const struct hwt_cpu_facts *cpu);

/* NULL for a model without a row. */
const struct hwt_uncore *hwt_find_uncore(const struct hwt_cpu_facts *cpu);

/* Lists at most `boxes` boxes. */
void hwt_list_uncore_registers(struct hwt_register_list *list, const struct hwt_cpu_facts *cpu,
			       unsigned int boxes);

/* For qsort() and bsearch(). */
int hwt_compare_registers(const void *a, const void *b);

/* The rest of this header is used only by the tables. */

extern const struct hwt_field_row hwt_count_fields[];

static inline unsigned int hwt_row_length(const struct hwt_field_row *row)
{
	return row->run ? row->run : 1;
}

static inline uint64_t hwt_row_mask(const struct hwt_field_row *row, unsigned int place)
{
	return HWT_LOW_BITS(row->width) << (row->low + place * row->step);
}

static inline int hwt_row_counter(const struct hwt_register *reg, const struct hwt_field_row *row,
				  unsigned int place)
{
	return row->run ? (int)(row->counter + place) : reg->counter;
}

/* The bits of the fields that exist, given these features and counters. */
uint64_t hwt_existing_bits(const struct hwt_field_row *rows, unsigned int has, uint64_t counters);

/* Adds a register, and derives its allowed bits from its role, fields and valid bits. */
void hwt_add_register(struct hwt_register_list *list, struct hwt_register *reg);

#endif
