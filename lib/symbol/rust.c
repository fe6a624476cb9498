// SPDX-License-Identifier: MIT
/*
 * Rust's symbols, in the format "v0" of the rustc book and in the one before it. Hashes and
 * lifetimes are left out, since they tell a reader nothing and change with each build.
 */
#include <ctype.h>
#include <inttypes.h>

#include "symbol/parts.h"

#define DEMANGLED_MAX 4096
#define GRAMMAR_DEPTH_MAX 200
#define TAGS_MAX 100000
#define HASH_LENGTH (sizeof("::h0123456789abcdef") - 1)

/* NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and the depth has a limit */

struct parser {
	const char *start, *at; /* `start` follows "_R" */
	char name[DEMANGLED_MAX];
	size_t length;
	int depth, steps;
	int muted; /* what is parsed is not shown */
	bool failed;
};

struct identifier {
	uint64_t number; /* tells apart those with the same text */
	const char *text;
	size_t length;
};

static const char *const basic_types[26] = {
	"i8",	 "bool", "char", "f64", "str",	"f32",	NULL,  "u8", "isize",
	"usize", NULL,	 "i32",	 "u32", "i128", "u128", "_",   NULL, NULL,
	"i16",	 "u16",	 "()",	 "...", NULL,	"i64",	"u64", "!",
};

static void parse_path(struct parser *parser, bool in_value);
static void parse_type(struct parser *parser, bool unused);

static void put_some(struct parser *parser, const char *text, size_t length)
{
	if (parser->muted)
		return;
	length = HWT_MIN(length, sizeof(parser->name) - parser->length);
	memcpy(parser->name + parser->length, text, length);
	parser->length += length;
}

static void put(struct parser *parser, const char *text)
{
	put_some(parser, text, strlen(text));
}

static void put_number(struct parser *parser, uint64_t number)
{
	char digits[HWT_DIGITS_MAX];

	put(parser, hwt_spell_number(digits, number, false));
}

static bool take(struct parser *parser, char wanted)
{
	bool found = *parser->at == wanted;

	parser->at += found;
	return found;
}

static char next(struct parser *parser)
{
	parser->failed |=
		!*parser->at || ++parser->steps > TAGS_MAX || parser->depth > GRAMMAR_DEPTH_MAX;
	if (parser->failed)
		return '\0';
	return *parser->at++;
}

/* Digits up to a "_". Without any the number is 0, and with them it is one more than they say. */
static uint64_t parse_base62(struct parser *parser)
{
	static const char digits[] =
		"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
	uint64_t number = 0;

	if (take(parser, '_'))
		return 0;
	while (!parser->failed && !take(parser, '_')) {
		const char *digit = strchr(digits, next(parser));

		parser->failed |= !digit;
		number = number * 62 + (digit ? (uint64_t)(digit - digits) : 0);
	}
	return number + 1;
}

static uint64_t parse_tagged(struct parser *parser, char tag)
{
	return take(parser, tag) ? parse_base62(parser) + 1 : 0;
}

/* One with letters beyond ASCII is shown in Punycode, as the symbol has it. */
static struct identifier parse_identifier(struct parser *parser)
{
	struct identifier identifier = { parse_tagged(parser, 's'), "" };
	size_t length = 0;

	take(parser, 'u');
	parser->failed |= !isdigit((unsigned char)*parser->at);
	if (!take(parser, '0'))
		while (isdigit((unsigned char)*parser->at) && length < DEMANGLED_MAX)
			length = length * 10 + (size_t)(*parser->at++ - '0');
	take(parser, '_');
	parser->failed |= strnlen(parser->at, length) < length;
	if (!parser->failed) {
		identifier.text = parser->at;
		identifier.length = length;
		parser->at += length;
	}
	return identifier;
}

static void put_identifier(struct parser *parser)
{
	struct identifier identifier = parse_identifier(parser);

	put_some(parser, identifier.text, identifier.length);
}

typedef void parse_fn(struct parser *parser, bool in_value);

static void parse_earlier(struct parser *parser, parse_fn *parse, bool in_value)
{
	size_t own = (size_t)(parser->at - 1 - parser->start);
	uint64_t position = parse_base62(parser);
	const char *after = parser->at;

	parser->failed |= position >= own;
	if (parser->failed || parser->muted)
		return;
	parser->at = parser->start + position;
	parse(parser, in_value);
	parser->at = after;
}

/* Returns the number of items up to the "E". */
static size_t parse_list(struct parser *parser, parse_fn *parse, const char *separator)
{
	size_t count = 0;

	for (; !parser->failed && !take(parser, 'E'); count++) {
		put(parser, count ? separator : "");
		parse(parser, false);
	}
	return count;
}

static void parse_constant(struct parser *parser, bool unused)
{
	char type = next(parser), *end;
	uint64_t value;

	parser->depth++;
	if (type == 'B') {
		parse_earlier(parser, parse_constant, false);
	} else if (type == 'p') {
		put(parser, "_");
	} else {
		put(parser, take(parser, 'n') ? "-" : "");
		value = strtoull(parser->at, &end, 16);
		parser->at = end;
		parser->failed |= !islower((unsigned char)type) || !take(parser, '_');
		if (type == 'b')
			put(parser, value ? "true" : "false");
		else
			put_number(parser, value);
	}
	parser->depth--;
}

static void parse_argument(struct parser *parser, bool unused)
{
	if (parse_tagged(parser, 'L'))
		put(parser, "'_");
	else if (take(parser, 'K'))
		parse_constant(parser, false);
	else
		parse_type(parser, false);
}

/* A capital namespace holds what has no name in the source, such as closures. */
static void parse_nested(struct parser *parser, bool in_value)
{
	char space = next(parser);
	struct identifier identifier;

	parse_path(parser, in_value);
	identifier = parse_identifier(parser);
	if (!isupper((unsigned char)space)) {
		put(parser, identifier.length ? "::" : "");
		put_some(parser, identifier.text, identifier.length);
		return;
	}
	put(parser, space == 'C' ? "::{closure" : "::{shim");
	put(parser, identifier.length ? ":" : "");
	put_some(parser, identifier.text, identifier.length);
	put(parser, "#");
	put_number(parser, identifier.number);
	put(parser, "}");
}

/* "M" is a type's own implementation, "X" one of a trait, and "Y" the trait's default. */
static void parse_implementation(struct parser *parser, char tag)
{
	if (tag != 'Y') {
		parse_tagged(parser, 's');
		parser->muted++;
		parse_path(parser, false);
		parser->muted--;
	}
	put(parser, "<");
	parse_type(parser, false);
	if (tag != 'M') {
		put(parser, " as ");
		parse_path(parser, false);
	}
	put(parser, ">");
}

static void parse_path(struct parser *parser, bool in_value)
{
	char tag = next(parser);

	parser->depth++;
	if (tag == 'C') {
		put_identifier(parser);
	} else if (tag == 'N') {
		parse_nested(parser, in_value);
	} else if (tag == 'M' || tag == 'X' || tag == 'Y') {
		parse_implementation(parser, tag);
	} else if (tag == 'I') {
		parse_path(parser, in_value);
		put(parser, in_value ? "::<" : "<");
		parse_list(parser, parse_argument, ", ");
		put(parser, ">");
	} else if (tag == 'B') {
		parse_earlier(parser, parse_path, in_value);
	} else {
		parser->failed = true;
	}
	parser->depth--;
}

static void parse_signature(struct parser *parser)
{
	parse_tagged(parser, 'G');
	put(parser, take(parser, 'U') ? "unsafe " : "");
	if (take(parser, 'K')) {
		put(parser, "extern \"");
		if (take(parser, 'C'))
			put(parser, "C");
		else
			put_identifier(parser);
		put(parser, "\" ");
	}
	put(parser, "fn(");
	parse_list(parser, parse_type, ", ");
	put(parser, ")");
	if (!take(parser, 'u')) {
		put(parser, " -> ");
		parse_type(parser, false);
	}
}

/* A trait's associated types join its other arguments, within one pair of brackets. */
static void parse_trait(struct parser *parser, bool unused)
{
	parse_path(parser, false);
	while (!parser->failed && take(parser, 'p')) {
		bool open =
			!parser->muted && parser->length && parser->name[parser->length - 1] == '>';

		parser->length -= open;
		put(parser, open ? ", " : "<");
		put_identifier(parser);
		put(parser, " = ");
		parse_type(parser, false);
		put(parser, ">");
	}
}

static void parse_compound(struct parser *parser, char tag)
{
	if (tag == 'R' || tag == 'Q' || tag == 'P' || tag == 'O') {
		parse_tagged(parser, 'L');
		put(parser, tag == 'R' ? "&" :
			    tag == 'Q' ? "&mut " :
			    tag == 'P' ? "*const " :
					 "*mut ");
		parse_type(parser, false);
	} else if (tag == 'A' || tag == 'S') {
		put(parser, "[");
		parse_type(parser, false);
		if (tag == 'A') {
			put(parser, "; ");
			parse_constant(parser, false);
		}
		put(parser, "]");
	} else if (tag == 'T') {
		put(parser, "(");
		put(parser, parse_list(parser, parse_type, ", ") == 1 ? ",)" : ")");
	} else if (tag == 'F') {
		parse_signature(parser);
	} else if (tag == 'D') {
		parse_tagged(parser, 'G');
		put(parser, "dyn ");
		parse_list(parser, parse_trait, " + ");
		parse_tagged(parser, 'L');
	} else if (tag == 'B') {
		parse_earlier(parser, parse_type, false);
	} else if (tag) {
		parser->at--;
		parse_path(parser, false);
	}
}

static void parse_type(struct parser *parser, bool unused)
{
	char tag = next(parser);

	parser->depth++;
	if (tag >= 'a' && tag <= 'z' && basic_types[tag - 'a'])
		put(parser, basic_types[tag - 'a']);
	else
		parse_compound(parser, tag);
	parser->depth--;
}

/* NOLINTEND(misc-no-recursion) */

char *hwt_demangle_rust(const char *symbol)
{
	struct parser parser = { symbol + 2, symbol + 2 };

	parse_path(&parser, true);
	if (parser.failed || !parser.length || parser.length == sizeof(parser.name))
		return NULL;
	return strndup(parser.name, parser.length);
}

/* Gives the character that an escape such as "$LT$" or "$u20$" stands for, or 0. */
static char unescape(const char *text, size_t *length)
{
	static const char *const escapes[] = { "@$SP$", "*$BP$", "&$RF$", "<$LT$",
					       ">$GT$", "($LP$", ")$RP$", ",$C$" };
	unsigned long code;
	char *end;

	hwt_for_each(escape, escapes, HWT_ARRAY_SIZE(escapes)) {
		*length = strlen(escape + 1);
		if (strncmp(text, escape + 1, *length) == 0)
			return *escape;
	}
	if (strncmp(text, "$u", 2) != 0)
		return 0;
	code = strtoul(text + 2, &end, 16);
	*length = (size_t)(end + 1 - text);
	return (char)(*end == '$' && code >= ' ' && code <= '~' ? code : 0);
}

void hwt_mend_rust_name(char *name)
{
	size_t length = strlen(name);
	char *hash = length > HASH_LENGTH ? name + length - HASH_LENGTH : NULL, *to = name;
	char before = ':';

	if (!hash || strncmp(hash, "::h", 3) != 0 || hash[3 + strspn(hash + 3, "0123456789abcdef")])
		return;
	*hash = '\0';
	for (const char *from = name; *from; from += length) {
		char plain = unescape(from, &length), own = *from;

		if (plain) {
			*to++ = plain;
		} else if (strncmp(from, "..", 2) == 0) {
			*to++ = ':';
			*to++ = ':';
			length = 2;
		} else {
			/* A part of a path may not begin with an escape, and so has a "_" first. */
			if (before != ':' || strncmp(from, "_$", 2) != 0)
				*to++ = own;
			length = 1;
		}
		before = own;
	}
	*to = '\0';
}
