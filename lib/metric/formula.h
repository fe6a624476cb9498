/* SPDX-License-Identifier: MIT */
/* Formulas: read from three languages, worked out, and written in ours. */
#ifndef HWT_METRIC_FORMULA_H
#define HWT_METRIC_FORMULA_H

#include <stdbool.h>
#include <stddef.h>

#define HWT_FORMULA_MAX_DEPTH 100
#define HWT_FORMULA_MAX_TERMS 50000

enum hwt_dialect {
	HWT_DIALECT_OURS,    /* a-b is a name; [any event] */
	HWT_DIALECT_PERFMON, /* aliases; ">=" may have a blank in it */
	HWT_DIALECT_LINUX,   /* pmu@event\,term\=1@ */
};

enum hwt_op {
	HWT_OP_NUMBER,
	/* These have a name, and compiling replaces them. */
	HWT_OP_NAME,
	HWT_OP_EVENT,
	HWT_OP_CONSTANT,
	HWT_OP_HAS_EVENT,
	HWT_OP_SOURCE_COUNT,
	HWT_OP_IS_CPU,
	/* What a measurement supplies. */
	HWT_OP_INPUT,
	HWT_OP_SECONDS,
	/* One operand. */
	HWT_OP_NEGATE,
	/* Two. */
	HWT_OP_OR,
	HWT_OP_XOR,
	HWT_OP_AND,
	HWT_OP_LESS,
	HWT_OP_GREATER,
	HWT_OP_AT_MOST,
	HWT_OP_AT_LEAST,
	HWT_OP_EQUAL,
	HWT_OP_ADD,
	HWT_OP_SUBTRACT,
	HWT_OP_MULTIPLY,
	HWT_OP_DIVIDE,
	HWT_OP_REMAINDER,
	HWT_OP_MIN,
	HWT_OP_MAX,
	/* Three: the first if the second, else the third. */
	HWT_OP_IF,
};

struct hwt_term {
	enum hwt_op op;
	unsigned int offset;	  /* in the text */
	unsigned int operands[3]; /* earlier terms; for an input, the first is its number */
	double number;		  /* for seconds that are not compiled yet: a factor, or 0 */
	char *name;
};

/* Operands come before their operator and the whole comes last, so no walk needs recursion. */
struct hwt_formula {
	struct hwt_term *terms;
	size_t count;
};

/* How an operator between two operands is written. A higher level has precedence. */
struct hwt_infix {
	const char *text;
	enum hwt_op op;
	int level;
};

#define HWT_INFIX_LEVELS 6

/* Ends with an empty row. */
extern const struct hwt_infix hwt_infixes[];

int hwt_formula_parse(struct hwt_formula *formula, const char *text, enum hwt_dialect dialect);
void hwt_formula_clear(struct hwt_formula *formula);

/* Adds the column of `offset`, and the text with a mark under it, to the last error. */
void hwt_formula_point(const char *text, size_t offset);

/* Whether our language reads all of `text` as one name. */
bool hwt_formula_is_name(const char *text);

/* Takes over the term's name, and returns its index. */
int hwt_formula_add(struct hwt_formula *formula, struct hwt_term term);

size_t hwt_op_operands(enum hwt_op op);

/* An operator's value, from those of the earlier terms. Division by zero gives NaN. */
double hwt_term_value(const struct hwt_term *term, const double *values);

/* The value of a compiled formula. `values` has room for a number for each term. */
double hwt_formula_value(const struct hwt_formula *formula, const double *inputs, double seconds,
			 double *values);

/* A compiled formula in our language, to be freed; or NULL. */
char *hwt_formula_text(const struct hwt_formula *formula, const char *const *input_names);

#endif
