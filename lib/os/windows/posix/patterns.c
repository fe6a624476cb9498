// SPDX-License-Identifier: MIT
/* A shell's patterns, and regular expressions. */
#include <ctype.h>
#include <fnmatch.h>
#include <regex.h>
#include <stdbool.h>
#include <stdint.h>

static bool in_range(unsigned char letter, unsigned char low, unsigned char high, bool fold)
{
	return (letter >= low && letter <= high) ||
	       (fold && isalpha(letter) && (letter ^ 0x20) >= low && (letter ^ 0x20) <= high);
}

/* Gives the length of a class such as "[:digit:]" at `set`, or 0. */
static size_t match_class(const char *set, unsigned char letter, bool *found)
{
	static const struct {
		const char *name;
		int (*has)(int letter);
	} classes[] = {
		{ "[:alnum:]", isalnum },
		{ "[:alpha:]", isalpha },
		{ "[:digit:]", isdigit },
		{ "[:xdigit:]", isxdigit },
	};

	for (size_t i = 0; i < sizeof(classes) / sizeof(classes[0]); i++) {
		if (strncmp(set, classes[i].name, strlen(classes[i].name)) == 0) {
			*found |= classes[i].has(letter) != 0;
			return strlen(classes[i].name);
		}
	}
	return 0;
}

/* Matches one character or one set in brackets, and returns what follows it in the pattern. */
static const char *match_one(const char *pattern, char letter, bool fold, bool *found)
{
	bool negated = *pattern == '[' && (pattern[1] == '!' || pattern[1] == '^');
	const char *first = pattern + 1 + negated, *at = first;

	*found = false;
	while (*pattern == '[' && *at && (*at != ']' || at == first)) {
		size_t length = match_class(at, letter, found);

		if (!length) {
			length = at[1] == '-' && at[2] && at[2] != ']' ? 3 : 1;
			*found |= in_range(letter, at[0], at[length - 1], fold);
		}
		at += length;
	}
	if (*pattern == '[' && *at) {
		*found ^= negated;
		return at + 1;
	}
	pattern += *pattern == '\\' && pattern[1];
	*found = in_range(letter, *pattern, *pattern, fold);
	return pattern + 1;
}

int fnmatch(const char *pattern, const char *text, int flags)
{
	const char *after_star = NULL, *star_text = NULL;

	while (*text) {
		bool found = *pattern == '?';

		if (*pattern == '*') {
			after_star = ++pattern;
			star_text = text;
			continue;
		}
		if (found)
			pattern++;
		else if (*pattern)
			pattern = match_one(pattern, *text, flags & FNM_CASEFOLD, &found);
		if (!found && !after_star)
			return FNM_NOMATCH;
		pattern = found ? pattern : after_star;
		text = found ? text + 1 : ++star_text;
	}
	return pattern[strspn(pattern, "*")] ? FNM_NOMATCH : 0;
}

/*
 * Each of these takes the positions in the text where its part of the pattern may begin, as bits,
 * gives those where it may end, and moves *pattern past that part.
 */
static uint64_t match_choice(const char **pattern, const char *text, uint64_t starts);

static uint64_t match_atom(const char **pattern, const char *text, uint64_t starts)
{
	const char *atom = (*pattern)++;
	uint64_t ends = 0;
	bool found = true;

	if (*atom == '^' || *atom == '$')
		return starts & (uint64_t)1 << (*atom == '$' ? strlen(text) : 0);
	if (*atom == '(') {
		ends = match_choice(pattern, text, starts);
		*pattern += **pattern == ')';
		return ends;
	}
	for (size_t at = 0; text[at]; at++) {
		if (*atom != '.')
			*pattern = match_one(atom, text[at], true, &found);
		if (found)
			ends |= starts & (uint64_t)1 << at;
	}
	return ends << 1;
}

static uint64_t match_repeat(const char **pattern, const char *text, uint64_t starts)
{
	const char *atom = *pattern;
	uint64_t ends = match_atom(pattern, text, starts), before = 0;
	char repeat = **pattern;

	if (!repeat || !strchr("*+?", repeat))
		return ends;
	while (repeat != '?' && ends != before) {
		before = ends;
		ends |= match_atom(&(const char *){ atom }, text, ends);
	}
	++*pattern;
	return repeat == '+' ? ends : ends | starts;
}

static uint64_t match_choice(const char **pattern, const char *text, uint64_t starts)
{
	for (uint64_t ends = 0;; ++*pattern) {
		uint64_t reached = starts;

		while (**pattern && !strchr("|)", **pattern))
			reached = match_repeat(pattern, text, reached);
		ends |= reached;
		if (**pattern != '|')
			return ends;
	}
}

int regcomp(regex_t *regex, const char *pattern, int flags)
{
	regex->pattern = pattern;
	return 0;
}

int regexec(const regex_t *regex, const char *text, size_t count, void *matches, int flags)
{
	const char *pattern = regex->pattern;

	return strlen(text) >= 64 || !match_choice(&pattern, text, 1) || *pattern;
}
