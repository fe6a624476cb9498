// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include <hwtally/util.h>

#include "commands/explain/bits.h"

#define BLANKS " \t\n"
#define BITS_NESTING_MAX 64

static const struct bits unknown;

/* From the loosest to the tightest; '<' and '>' are doubled. */
static const char *const operators[] = { "|", "^", "&", "<>", "+-", "*/%" };

struct expression {
	const char *at;
	operand_reader read;
	void *context;
	int depth;
	bool bad;
};

/* Where `mask` is known to be `neutral`, a bit of `other` comes through. */
static struct bits through(struct bits other, struct bits mask, uint64_t neutral)
{
	uint64_t passes = mask.known & ~(mask.value ^ neutral);

	return (struct bits){ .kept = other.kept & passes, .origin = other.origin };
}

static struct bits combine_bits(char sign, struct bits a, struct bits b)
{
	uint64_t neutral = sign == '&' ? UINT64_MAX : 0;
	struct bits result = a.kept ? through(a, b, neutral) : through(b, a, neutral);

	result.known = a.known & b.known;
	if (sign == '^') {
		result.value = (a.value ^ b.value) & result.known;
		return result;
	}
	/* One 0 decides an AND, and one 1 an OR. */
	result.known |= (a.known & (a.value ^ neutral)) | (b.known & (b.value ^ neutral));
	result.value = sign == '&' ? a.value & b.value : a.value | b.value;
	return result;
}

static struct bits combine(char sign, struct bits a, struct bits b)
{
	int64_t left = (int64_t)a.value, right = (int64_t)b.value;

	if (strchr("|^&", sign))
		return combine_bits(sign, a, b);
	if (!is_exact(a) || !is_exact(b))
		return unknown;
	switch (sign) {
	case '+':
		return exact(a.value + b.value);
	case '-':
		return exact(a.value - b.value);
	case '*':
		return exact(a.value * b.value);
	case '<':
		return b.value < 64 ? exact(a.value << b.value) : unknown;
	case '>':
		return b.value < 64 ? exact((uint64_t)(left >> b.value)) : unknown;
	default:
		if (right <= 0)
			return unknown;
		return exact((uint64_t)(sign == '/' ? left / right : left % right));
	}
}

static bool take(struct expression *expression, char wanted)
{
	expression->at += strspn(expression->at, BLANKS);
	if (*expression->at != wanted)
		return false;
	expression->at++;
	return true;
}

static struct bits parse_level(struct expression *expression, size_t level);

static struct bits parse_word(struct expression *expression)
{
	size_t length = strcspn(expression->at, BLANKS "|^&<>+-*/%~()");
	char word[128];

	snprintf(word, sizeof(word), "%.*s", (int)HWT_MIN(length, sizeof(word)), expression->at);
	expression->at += length;
	expression->bad |= !length || length >= sizeof(word);
	return expression->read(expression->context, word);
}

static struct bits parse_operand(struct expression *expression)
{
	struct bits result = unknown;

	if (++expression->depth > BITS_NESTING_MAX) {
		expression->bad = true;
	} else if (take(expression, '(')) {
		result = parse_level(expression, 0);
		expression->bad |= !take(expression, ')');
	} else if (take(expression, '~')) {
		result = combine('^', parse_operand(expression), exact(UINT64_MAX));
	} else if (take(expression, '-')) {
		result = combine('-', exact(0), parse_operand(expression));
	} else {
		result = parse_word(expression);
	}
	expression->depth--;
	return result;
}

static struct bits parse_level(struct expression *expression, size_t level)
{
	struct bits result;

	if (level == HWT_ARRAY_SIZE(operators))
		return parse_operand(expression);
	result = parse_level(expression, level + 1);
	for (const char *sign = operators[level]; *sign && !expression->bad;) {
		if (!take(expression, *sign)) {
			sign++;
			continue;
		}
		if (strchr("<>", *sign))
			expression->bad = !take(expression, *sign);
		result = combine(*sign, result, parse_level(expression, level + 1));
		sign = operators[level];
	}
	return result;
}

struct bits evaluate(const char *text, operand_reader read, void *context)
{
	struct expression expression = { text, read, context };
	struct bits result = parse_level(&expression, 0);

	return expression.bad || expression.at[strspn(expression.at, BLANKS)] ? unknown : result;
}
