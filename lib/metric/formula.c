// SPDX-License-Identifier: MIT
/* Works formulas out, and writes them as text. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "metric/formula.h"

#define LEVEL_CHOICE 0
#define LEVEL_OPERAND (HWT_INFIX_LEVELS + 1)

/* The levels are those of Linux's language. An operator comes before any that begins it. */
const struct hwt_infix hwt_infixes[] = {
	{ "|", HWT_OP_OR, 1 },	      { "^", HWT_OP_XOR, 2 },
	{ "&", HWT_OP_AND, 3 },	      { "<=", HWT_OP_AT_MOST, 4 },
	{ ">=", HWT_OP_AT_LEAST, 4 }, { "==", HWT_OP_EQUAL, 4 },
	{ "<", HWT_OP_LESS, 4 },      { ">", HWT_OP_GREATER, 4 },
	{ "+", HWT_OP_ADD, 5 },	      { "-", HWT_OP_SUBTRACT, 5 },
	{ "*", HWT_OP_MULTIPLY, 6 },  { "/", HWT_OP_DIVIDE, 6 },
	{ "%", HWT_OP_REMAINDER, 6 }, { NULL },
};

int hwt_formula_add(struct hwt_formula *formula, struct hwt_term term)
{
	int err = 0;

	if (formula->count == HWT_FORMULA_MAX_TERMS)
		err = hwt_fail(-E2BIG, "bad-formula", NULL, "the formula has more than %d terms",
			       HWT_FORMULA_MAX_TERMS);
	else
		err = hwt_append(formula->terms, formula->count, term);
	if (!err)
		return (int)formula->count - 1;
	free(term.name);
	return err;
}

void hwt_formula_clear(struct hwt_formula *formula)
{
	for (size_t i = 0; i < formula->count; i++)
		free(formula->terms[i].name);
	free(formula->terms);
	*formula = (struct hwt_formula){ 0 };
}

size_t hwt_op_operands(enum hwt_op op)
{
	if (op == HWT_OP_IF)
		return 3;
	return op > HWT_OP_NEGATE ? 2 : op == HWT_OP_NEGATE;
}

static double combine(enum hwt_op op, double a, double b)
{
	switch (op) {
	case HWT_OP_OR:
		return a != 0 || b != 0;
	case HWT_OP_XOR:
		return (a != 0) != (b != 0);
	case HWT_OP_AND:
		return a != 0 && b != 0;
	case HWT_OP_LESS:
		return a < b;
	case HWT_OP_GREATER:
		return a > b;
	case HWT_OP_AT_MOST:
		return a <= b;
	case HWT_OP_AT_LEAST:
		return a >= b;
	case HWT_OP_EQUAL:
		return a == b;
	case HWT_OP_ADD:
		return a + b;
	case HWT_OP_SUBTRACT:
		return a - b;
	case HWT_OP_MULTIPLY:
		return a * b;
	case HWT_OP_DIVIDE:
		return b == 0 ? NAN : a / b;
	case HWT_OP_REMAINDER:
		return fmod(trunc(a), trunc(b));
	case HWT_OP_MIN:
		return HWT_MIN(a, b);
	default:
		return HWT_MAX(a, b);
	}
}

double hwt_term_value(const struct hwt_term *term, const double *values)
{
	double first = values[term->operands[0]], second;

	if (term->op == HWT_OP_NEGATE)
		return 0 - first;
	/* No comparison, minimum or choice may turn an unknown value into a number. */
	second = values[term->operands[1]];
	if (isnan(second))
		return NAN;
	if (term->op == HWT_OP_IF)
		return second != 0 ? first : values[term->operands[2]];
	return isnan(first) ? NAN : combine(term->op, first, second);
}

double hwt_formula_value(const struct hwt_formula *formula, const double *inputs, double seconds,
			 double *values)
{
	for (size_t i = 0; i < formula->count; i++) {
		const struct hwt_term *term = &formula->terms[i];

		if (term->op == HWT_OP_NUMBER)
			values[i] = term->number;
		else if (term->op == HWT_OP_INPUT)
			values[i] = inputs[term->operands[0]];
		else if (term->op == HWT_OP_SECONDS)
			values[i] = seconds;
		else
			values[i] = hwt_term_value(term, values);
	}
	return values[formula->count - 1];
}

/* A part of a formula as text, and the precedence of its outermost operator. */
struct phrase {
	char *text;
	int level;
};

/* The shortest of two spellings that reads back the same, with a point in every locale. */
static char *number_text(double number)
{
	char text[40], *comma;

	for (int digits = 15; digits <= 17; digits += 2) {
		snprintf(text, sizeof(text), "%.*g", digits, number);
		comma = strchr(text, ',');
		if (comma)
			*comma = '.';
		if (hwt_strtod(text, NULL) == number)
			break;
	}
	return hwt_format("%s", text);
}

/* The three arguments of "%s%s%s" for an operand that needs brackets below `level`. */
#define OPERAND(phrase, lowest) \
	(phrase).level < (lowest) ? "(" : "", (phrase).text, (phrase).level < (lowest) ? ")" : ""

static struct phrase operator_phrase(enum hwt_op op, const struct phrase *parts)
{
	struct phrase phrase = { .level = LEVEL_OPERAND };
	const struct hwt_infix *infix = hwt_infixes;

	while (infix->text && infix->op != op)
		infix++;
	if (infix->text) {
		phrase.level = infix->level;
		phrase.text = hwt_format("%s%s%s %s %s%s%s", OPERAND(parts[0], infix->level),
					 infix->text, OPERAND(parts[1], infix->level + 1));
	} else if (op == HWT_OP_IF) {
		phrase.level = LEVEL_CHOICE;
		phrase.text = hwt_format("%s%s%s if %s%s%s else %s", OPERAND(parts[0], 1),
					 OPERAND(parts[1], 1), parts[2].text);
	} else if (op == HWT_OP_NEGATE) {
		phrase.text = hwt_format("-%s%s%s", OPERAND(parts[0], LEVEL_OPERAND));
	} else {
		phrase.text = hwt_format("%s(%s, %s)", op == HWT_OP_MIN ? "min" : "max",
					 parts[0].text, parts[1].text);
	}
	return phrase;
}

/* Uses up the phrases of the term's operands: each term is an operand only once. */
static struct phrase term_phrase(const struct hwt_term *term, struct phrase *phrases,
				 const char *const *input_names)
{
	struct phrase parts[3] = { 0 }, phrase = { .level = LEVEL_OPERAND };

	for (size_t i = 0; i < hwt_op_operands(term->op); i++) {
		parts[i] = phrases[term->operands[i]];
		phrases[term->operands[i]].text = NULL;
	}
	if (term->op == HWT_OP_NUMBER) {
		phrase.text = number_text(term->number);
	} else if (term->op == HWT_OP_SECONDS) {
		phrase.text = hwt_format("duration_time");
	} else if (term->op == HWT_OP_INPUT) {
		const char *name = input_names[term->operands[0]];

		phrase.text = hwt_format(hwt_formula_is_name(name) ? "%s" : "[%s]", name);
	} else {
		phrase = operator_phrase(term->op, parts);
	}
	for (size_t i = 0; i < HWT_ARRAY_SIZE(parts); i++)
		free(parts[i].text);
	return phrase;
}

char *hwt_formula_text(const struct hwt_formula *formula, const char *const *input_names)
{
	struct phrase *phrases hwt_auto_free = calloc(formula->count, sizeof(*phrases));
	char *text = NULL;

	if (!phrases)
		return NULL;
	for (size_t i = 0; i < formula->count; i++) {
		phrases[i] = term_phrase(&formula->terms[i], phrases, input_names);
		text = phrases[i].text;
		if (!text)
			break;
	}
	for (size_t i = 0; i + 1 < formula->count; i++)
		free(phrases[i].text);
	return text;
}
