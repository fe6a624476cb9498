/* SPDX-License-Identifier: MIT */
/* Numbers of which a script knows only some bits, because the rest came from a register. */
#ifndef CLI_EXPLAIN_BITS_H
#define CLI_EXPLAIN_BITS_H

#include <stdbool.h>
#include <stdint.h>

/* A bit is known, or kept, or neither: then it depends on the register in some other way. */
struct bits {
	uint64_t value; /* 0 where it is not known */
	uint64_t known;
	uint64_t kept; /* as it was in the register `origin` before the script began */
	uint32_t origin;
};

static inline struct bits exact(uint64_t value)
{
	return (struct bits){ value, UINT64_MAX };
}

static inline bool is_exact(struct bits bits)
{
	return bits.known == UINT64_MAX;
}

/* Gives the value of a word in an expression: a number, a variable or what a read printed. */
typedef struct bits (*operand_reader)(void *context, const char *word);

/* The shell's arithmetic, without comparisons and assignments. Anything else has no known bit. */
struct bits evaluate(const char *text, operand_reader read, void *context);

#endif
