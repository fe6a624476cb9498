// SPDX-License-Identifier: MIT
/* The names of functions and lines, as a person reads and types them. */
#include <inttypes.h>
#include <string.h>

#include "output/profile.h"

#define ELLIPSIS "..."
#define TAB_STOP 4

char *frame_name(const struct hwt_frame *frame)
{
	const char *module = hwt_base_name(frame->module);

	if (frame->function)
		return need(strdup(frame->function));
	if (module && frame->address)
		return need(hwt_format("%s+0x%" PRIx64, module, frame->address));
	if (!module || hwt_same(module, HWT_UNKNOWN_NAME))
		return need(hwt_format("[%s]", frame->unknown ?: "unknown"));
	if (*module == '[' && module[strlen(module) - 1] == ']')
		return need(hwt_format("[unknown in %s", module + 1));
	return need(hwt_format("[unknown in %s]", module));
}

char *frame_place(const struct hwt_frame *frame)
{
	if (frame->line)
		return need(hwt_format("%s:%u", hwt_base_name(frame->file), frame->line));
	return need(strdup(hwt_base_name(frame->module) ?: ""));
}

/* The length of "operator<<" or the like, whose signs are not brackets; or 0. */
static size_t operator_length(const char *text)
{
	size_t word = strlen("operator");

	if (strncmp(text, "operator", word) != 0)
		return 0;
	return word + (strncmp(text + word, "()", 2) == 0 ? 2 : strspn(text + word, "<>=-"));
}

/* The length of the bracket at `text` with all that it holds, or 0 if it is not closed. */
static size_t bracket_length(const char *text, const char *pair)
{
	size_t depth = 0;

	for (const char *at = text; *at; at += HWT_MAX(operator_length(at), 1)) {
		if (*at == pair[0])
			depth++;
		else if (*at == pair[1] && at[-1] != '-' && !--depth)
			return (size_t)(at + 1 - text);
	}
	return 0;
}

/*
 * Puts `instead` in place of each bracket that follows a name, where that is shorter. Others are
 * part of the name: "(anonymous namespace)", and Rust's "<T as Trait>".
 */
static void collapse(char *name, const char *pair, const char *instead)
{
	const char *from = name;
	char *to = name, before = ' ';

	while (*from) {
		bool opens = *from == pair[0] && !strchr(" :.", before);
		size_t length = opens ? bracket_length(from, pair) : operator_length(from);
		const char *text = opens && length > strlen(instead) ? instead : from;
		size_t kept;

		length = length ?: opens ? strlen(from) : 1;
		kept = text == instead ? strlen(instead) : length;
		before = from[length - 1];
		to = (char *)memmove(to, text, kept) + kept;
		from += length;
	}
	*to = '\0';
}

/* The end of a scoped name or of a path says more than its start. Not so for a name in C. */
static void cut(char *text, size_t room)
{
	size_t kept = room - strlen(ELLIPSIS);
	char *tail = text + strlen(text) - kept, *scope = strstr(tail, "::");

	if (!strpbrk(text, ":/+")) {
		while (kept && (text[kept] & 0xc0) == 0x80)
			kept--;
		strcpy(text + kept, ELLIPSIS);
		return;
	}
	tail = scope ? scope + 2 : tail;
	while ((*tail & 0xc0) == 0x80)
		tail++;
	memmove(mempcpy(text, ELLIPSIS, strlen(ELLIPSIS)), tail, strlen(tail) + 1);
}

char *shorten_name(const char *name, size_t room)
{
	static const char *const steps[][2] = {
		{ "<>", "<" ELLIPSIS ">" }, { "()", "(" ELLIPSIS ")" }, { "()", "" }, { "<>", "" }
	};
	char *text = need(strdup(name));

	for (size_t i = 0; i < HWT_ARRAY_SIZE(steps) && strlen(text) > room; i++)
		collapse(text, steps[i][0], steps[i][1]);
	if (strlen(text) > room && room > strlen(ELLIPSIS))
		cut(text, room);
	return text;
}

static bool ends_in_name(const char *name, const char *wanted)
{
	size_t length = strlen(name), size = strlen(wanted);

	return size <= length && strcmp(name + length - size, wanted) == 0 &&
	       (size == length || strchr(" :./", name[length - size - 1]));
}

bool names_function(const char *wanted, const struct hwt_frame *frame)
{
	static const char *const suffixes[] = { " [clone ", " const", ".constprop.", ".isra.",
						".part.",   ".cold",  ".lto_priv.",  "@" };
	char *name hwt_auto_free = frame_name(frame), *suffix;

	if (ends_in_name(name, wanted))
		return true;
	collapse(name, "()", "");
	if (ends_in_name(name, wanted))
		return true;
	collapse(name, "<>", "");
	hwt_for_each(text, suffixes, HWT_ARRAY_SIZE(suffixes))
		if ((suffix = strstr(name, text)))
			*suffix = '\0';
	return ends_in_name(name, wanted);
}

char *expand_tabs(const char *text)
{
	char *expanded = need(reallocarray(NULL, strlen(text) + 1, TAB_STOP)), *end = expanded;

	for (; *text; text++)
		do
			*end++ = (char)(*text == '\t' ? ' ' : *text);
		while (*text == '\t' && (end - expanded) % TAB_STOP);
	*end = '\0';
	return expanded;
}
