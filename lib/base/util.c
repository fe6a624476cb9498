// SPDX-License-Identifier: MIT
/* Arrays, strings and numbers. */
#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

void *hwt_grow(void *items, size_t count, size_t item_size)
{
	void *grown;

	/* The capacity is the next power of two, so the array is full only at one of those. */
	if (count & (count - 1))
		return items;
	grown = reallocarray(items, count ? 2 * count : 1, item_size);
	if (!grown)
		(void)hwt_no_memory();
	return grown;
}

char *hwt_vformat(const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) >= 0)
		return text;
	(void)hwt_no_memory();
	return NULL;
}

char *hwt_format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = hwt_vformat(format, args);
	va_end(args);
	return text;
}

int hwt_set_string(char **field, const char *text)
{
	char *copy = text ? strdup(text) : NULL;

	if (text && !copy)
		return hwt_no_memory();
	free(*field);
	*field = copy;
	return 0;
}

int hwt_append_string(char **text, const char *format, ...)
{
	size_t length = *text ? strlen(*text) : 0, extra;
	char *more hwt_auto_free = NULL, *joined;
	va_list args;

	va_start(args, format);
	more = hwt_vformat(format, args);
	va_end(args);
	if (!more)
		return -ENOMEM;
	extra = strlen(more) + 1;
	joined = realloc(*text, length + extra);
	if (joined) {
		memcpy(joined + length, more, extra);
		*text = joined;
	}
	return joined ? 0 : hwt_no_memory();
}

bool hwt_same(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

bool hwt_word_in(const char *word, const char *words)
{
	size_t length = strlen(word);

	while (*words) {
		size_t span = strcspn(words, " ");

		if (span == length && strncasecmp(word, words, length) == 0)
			return true;
		words += span + (words[span] == ' ');
	}
	return false;
}

char *hwt_trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

int hwt_parse_u64(const char *text, int base, uint64_t *value)
{
	uint64_t number;
	char *end;

	if (!isxdigit((unsigned char)*text))
		return -EINVAL;
	errno = 0;
	number = strtoull(text, &end, base);
	if (*end)
		return -EINVAL;
	if (errno)
		return -ERANGE;
	*value = number;
	return 0;
}

/* Without printf(), which would take a third of the time for a short interval. */
const char *hwt_spell_number(char buffer[static HWT_DIGITS_MAX], uint64_t number, bool grouped)
{
	char *at = buffer + HWT_DIGITS_MAX - 1;
	int digits = 0;

	*at = '\0';
	do {
		if (grouped && digits && digits % 3 == 0)
			*--at = ',';
		*--at = (char)('0' + number % 10);
		digits++;
		number /= 10;
	} while (number);
	return at;
}

size_t hwt_utf8_length(const char *text)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t code = bytes[0] & (0x7fU >> length);

	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

double hwt_strtod(const char *text, char **end)
{
	/* The C locale is built in: this neither allocates nor fails. */
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	double number = strtod_l(text, end, plain);

	freelocale(plain);
	return number;
}

/* Terminals also obey the controls U+0080 to U+009F, which JSON does not escape. */
char *hwt_replace_controls(char *text, const char *kept)
{
	for (unsigned char *at = (unsigned char *)text; *at; at++) {
		if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f)
			at[0] = at[1] = '?';
		else if ((*at < ' ' || *at == 0x7f) && !strchr(kept, *at))
			*at = '?';
	}
	return text;
}
