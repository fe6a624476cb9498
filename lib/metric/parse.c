// SPDX-License-Identifier: MIT
/* Reads formulas. The three languages share one grammar, and differ in how they spell names. */
#include <math.h>
#include <string.h>

#include <hwtally/util.h>

#include "metric/formula.h"

#define DIGITS "0123456789"
#define BLANKS " \t\r\n"
#define EXCERPT_REACH 36

struct parser {
	const char *text;
	const char *at;
	enum hwt_dialect dialect;
	unsigned int depth;
	struct hwt_formula *formula;
};

static const struct function {
	const char *name;
	enum hwt_op op;
} functions[] = {
	{ "min", HWT_OP_MIN },
	{ "max", HWT_OP_MAX },
	{ "d_ratio", HWT_OP_DIVIDE },
	{ "has_event", HWT_OP_HAS_EVENT },
	{ "source_count", HWT_OP_SOURCE_COUNT },
	{ "strcmp_cpuid_str", HWT_OP_IS_CPU },
};

void hwt_formula_point(const char *text, size_t offset)
{
	const struct hwt_finding *error = hwt_last_finding();
	size_t start = offset > EXCERPT_REACH ? offset - EXCERPT_REACH : 0;
	char excerpt[2 * EXCERPT_REACH + 1] = "";

	/* One column for each byte keeps the mark in its place. */
	for (size_t i = 0; i + 1 < sizeof(excerpt) && text[start + i]; i++) {
		unsigned char c = (unsigned char)text[start + i];

		excerpt[i] = (char)(c < ' ' ? ' ' : c > '~' ? '?' : c);
	}
	hwt_set_error(error->cause, error->fix, "column %zu: %s\n    %s\n    %*s", offset + 1,
		      error->message, excerpt, (int)(offset - start + 1), "^");
}

static int refuse(const struct parser *parser, const char *fix, const char *message)
{
	hwt_set_error("bad-formula", fix, "%s", message);
	hwt_formula_point(parser->text, (size_t)(parser->at - parser->text));
	return -EINVAL;
}

static bool is_word_character(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c && strchr(DIGITS "_.:@", c));
}

static size_t name_length(const char *text, enum hwt_dialect dialect)
{
	size_t length = 0;

	for (;;) {
		const char *at = text + length;

		if (is_word_character(at[0]))
			length++;
		else if ((dialect == HWT_DIALECT_OURS && length && at[0] == '-' &&
			  is_word_character(at[1])) ||
			 (dialect == HWT_DIALECT_LINUX && at[0] == '\\' && at[1]))
			length += 2;
		else
			return length;
	}
}

/* The length of the number at `text`; 0 for a name, even for one such as 4k_aliasing. */
static size_t number_length(const char *text, double *number)
{
	char *end;

	if (!strspn(text, DIGITS "."))
		return 0;
	*number = hwt_strtod(text, &end);
	return is_word_character(*end) ? 0 : (size_t)(end - text);
}

bool hwt_formula_is_name(const char *text)
{
	double number;

	return *text && !text[name_length(text, HWT_DIALECT_OURS)] &&
	       !number_length(text, &number) && strcmp(text, "if") != 0 &&
	       strcmp(text, "else") != 0;
}

static void skip_blanks(struct parser *parser)
{
	parser->at += strspn(parser->at, BLANKS);
}

/* Steps over `symbol`. Blanks may stand inside it, as in intel/perfmon's "> =". */
static bool take(struct parser *parser, const char *symbol)
{
	const char *at = parser->at;

	for (; *symbol; symbol++) {
		if (*at != *symbol)
			return false;
		at += 1 + strspn(at + 1, BLANKS);
	}
	parser->at = at;
	return true;
}

static bool take_word(struct parser *parser, const char *word)
{
	size_t length = strlen(word);

	if (strncasecmp(parser->at, word, length) != 0 || is_word_character(parser->at[length]))
		return false;
	parser->at += length;
	skip_blanks(parser);
	return true;
}

/* From here on, a call returns the index of the term that it has read, or a negative errno. */
static int add_operator(struct parser *parser, enum hwt_op op, int first, int second, int third)
{
	if (second < 0 || third < 0)
		return HWT_MIN(second, third);
	if (first < 0)
		return first;
	return hwt_formula_add(parser->formula,
			       (struct hwt_term){ .op = op, .operands = { first, second, third } });
}

/* Reads a name of `length` bytes. */
static int add_name(struct parser *parser, enum hwt_op op, size_t length)
{
	struct hwt_term term = { .op = op, .offset = (unsigned int)(parser->at - parser->text) };

	if (!length)
		return refuse(parser, NULL, "expected a name");
	while (length > 1 && strchr(BLANKS, parser->at[length - 1]))
		length--;
	term.name = strndup(parser->at, length);
	if (!term.name)
		return hwt_no_memory();
	parser->at += length;
	skip_blanks(parser);
	return hwt_formula_add(parser->formula, term);
}

/* Reads a name, or an event in brackets. */
static int parse_name(struct parser *parser, enum hwt_op op)
{
	int term;

	if (!take(parser, "["))
		return add_name(parser, op, name_length(parser->at, parser->dialect));
	term = add_name(parser, op, strcspn(parser->at, "]"));
	if (term >= 0 && !take(parser, "]"))
		return refuse(parser, NULL, "expected ']'");
	return term;
}

static int parse_choice(struct parser *parser);

static int close_bracket(struct parser *parser, int term)
{
	if (term >= 0 && !take(parser, ")"))
		return refuse(parser, NULL, "expected an operator or ')'");
	return term;
}

/* NOLINTBEGIN(misc-no-recursion): HWT_FORMULA_MAX_DEPTH bounds it. */
static int parse_arguments(struct parser *parser, enum hwt_op op)
{
	int term;

	if (!hwt_op_operands(op))
		return close_bracket(parser, parse_name(parser, op));
	term = parse_choice(parser);
	if (term >= 0 && *parser->at != ',')
		return refuse(parser, NULL, "expected ',' and a second argument");
	while (term >= 0 && take(parser, ","))
		term = add_operator(parser, op, term, parse_choice(parser), 0);
	return close_bracket(parser, term);
}

static int parse_call(struct parser *parser)
{
	for (size_t i = 0; i < HWT_ARRAY_SIZE(functions); i++)
		if (take_word(parser, functions[i].name) && take(parser, "("))
			return parse_arguments(parser, functions[i].op);
	return refuse(parser,
		      "the functions are min, max, d_ratio, has_event, source_count and "
		      "strcmp_cpuid_str",
		      "unknown function");
}

static int parse_number(struct parser *parser, double number, size_t length)
{
	if (parser->dialect == HWT_DIALECT_OURS && strncasecmp(parser->at, "0x", 2) == 0)
		return refuse(parser,
			      "put an event's code in brackets, as in [0x43412e], and write a "
			      "number in decimal",
			      "this could be a number or an event");
	if (!isfinite(number))
		return refuse(parser, NULL, "the number is too large");
	parser->at += length;
	skip_blanks(parser);
	return hwt_formula_add(parser->formula,
			       (struct hwt_term){ .op = HWT_OP_NUMBER, .number = number });
}

static int parse_operand(struct parser *parser)
{
	double number = 0;
	size_t length = number_length(parser->at, &number);

	if (length)
		return parse_number(parser, number, length);
	if (take(parser, "("))
		return close_bracket(parser, parse_choice(parser));
	if (take(parser, "#"))
		return parse_name(parser, HWT_OP_CONSTANT);
	if (*parser->at == '[')
		return parse_name(parser, HWT_OP_EVENT);
	length = name_length(parser->at, parser->dialect);
	if (!length)
		return refuse(parser, NULL, "expected a number, a name or '('");
	if (parser->at[length + strspn(parser->at + length, BLANKS)] == '(')
		return parse_call(parser);
	return parse_name(parser, HWT_OP_NAME);
}

static int parse_signed(struct parser *parser)
{
	bool negative = false;
	int term;

	while (take(parser, "-"))
		negative = !negative;
	term = parse_operand(parser);
	return negative ? add_operator(parser, HWT_OP_NEGATE, term, 0, 0) : term;
}

static const struct hwt_infix *take_infix(struct parser *parser, int lowest)
{
	for (const struct hwt_infix *infix = hwt_infixes; infix->text; infix++)
		if (infix->level >= lowest && take(parser, infix->text))
			return infix;
	return NULL;
}

/* Reads operands that are joined by operators of level `lowest` and above. */
static int parse_chain(struct parser *parser, int lowest)
{
	const struct hwt_infix *infix;
	int term = parse_signed(parser);

	while (term >= 0 && (infix = take_infix(parser, lowest)))
		term = add_operator(parser, infix->op, term, parse_chain(parser, infix->level + 1),
				    0);
	return term;
}

static int parse_alternative(struct parser *parser, int first)
{
	int condition = parse_chain(parser, 1);

	if (condition < 0)
		return condition;
	if (!take_word(parser, "else"))
		return refuse(parser, NULL, "expected an operator or 'else'");
	return add_operator(parser, HWT_OP_IF, first, condition, parse_choice(parser));
}

static int parse_choice(struct parser *parser)
{
	int term;

	if (parser->depth > HWT_FORMULA_MAX_DEPTH) {
		hwt_set_error("bad-formula", NULL, "nested more than %d deep",
			      HWT_FORMULA_MAX_DEPTH);
		hwt_formula_point(parser->text, (size_t)(parser->at - parser->text));
		return -E2BIG;
	}
	parser->depth++;
	term = parse_chain(parser, 1);
	if (term >= 0 && take_word(parser, "if"))
		term = parse_alternative(parser, term);
	parser->depth--;
	return term;
}
/* NOLINTEND(misc-no-recursion) */

int hwt_formula_parse(struct hwt_formula *formula, const char *text, enum hwt_dialect dialect)
{
	struct parser parser = { .text = text, .at = text, .dialect = dialect, .formula = formula };
	int term;

	*formula = (struct hwt_formula){ 0 };
	skip_blanks(&parser);
	term = parse_choice(&parser);
	if (term >= 0 && *parser.at == ')')
		term = refuse(&parser, NULL, "this ')' closes nothing");
	else if (term >= 0 && *parser.at == '=')
		term = refuse(&parser, "put an event with terms in brackets: [cpu/event=0x2e/]",
			      "expected an operator");
	else if (term >= 0 && *parser.at)
		term = refuse(&parser, NULL, "expected an operator");
	if (term >= 0)
		return 0;
	hwt_formula_clear(formula);
	return term;
}
