// SPDX-License-Identifier: MIT
/* A command's words. Quoting needs no shell, whose start would be counted with the command. */
#include <string.h>

#include "commands/compare/words.h"
#include "output/output.h"

#define BLANKS " \t"

/* Outside quotes, these are syntax anywhere in a word, and these only at its start. */
#define SYNTAX "|&;<>()$`*?[\n"
#define SYNTAX_AT_START "#~"

/* As a first word, these are no programs. */
#define BUILT_INS                                                                                  \
	"! { . : alias case cd command eval exec exit export for if read readonly set shift trap " \
	"type ulimit umask unset until wait while"

/* These copy what follows a quote or a backslash. They return the rest of the line, or NULL. */
static const char *copy_single_quoted(const char *in, char **out)
{
	const char *end = strchr(in, '\'');

	if (end)
		*out = mempcpy(*out, in, (size_t)(end - in));
	return end ? end + 1 : NULL;
}

static const char *copy_double_quoted(const char *in, char **out)
{
	for (; *in != '"'; in++) {
		if (!*in || strchr("$`", *in))
			return NULL;
		if (*in == '\\' && in[1] && strchr("$`\"\\\n", in[1]) && *++in == '\n')
			continue;
		*(*out)++ = *in;
	}
	return in + 1;
}

static const char *copy_escaped(const char *in, char **out)
{
	if (!*in || *in == '\n')
		return NULL;
	*(*out)++ = *in;
	return in + 1;
}

static const char *copy_word(const char *in, char **out)
{
	if (strchr(SYNTAX_AT_START, *in))
		return NULL;
	while (in && *in && !strchr(BLANKS, *in)) {
		char next = *in++;

		if (next == '\'')
			in = copy_single_quoted(in, out);
		else if (next == '"')
			in = copy_double_quoted(in, out);
		else if (next == '\\')
			in = copy_escaped(in, out);
		else if (strchr(SYNTAX, next))
			return NULL;
		else
			*(*out)++ = next;
	}
	*(*out)++ = '\0';
	return in;
}

static bool starts_with_assignment(const char *line)
{
	size_t length = strcspn(line, "=/'\"\\" BLANKS);

	return length && line[length] == '=';
}

char **split_words(const char *line)
{
	size_t length = strlen(line), most = length / 2 + 2, count = 0;
	char *copy hwt_auto_free = need(strdup(line));
	char **words = need(calloc(1, most * sizeof(*words) + length + 1));
	char *out = (char *)(words + most);

	/* A block in a CI file ends with a newline, which is no reason for a shell. */
	for (size_t end = length; end && strchr("\r\n", copy[end - 1]); end--)
		copy[end - 1] = '\0';
	line = copy + strspn(copy, BLANKS "\n");
	if (starts_with_assignment(line))
		line = NULL;
	while (line && line[strspn(line, BLANKS)]) {
		words[count++] = out;
		line = copy_word(line + strspn(line, BLANKS), &out);
	}
	if (line && count && !hwt_word_in(words[0], BUILT_INS))
		return words;
	free(words);
	return NULL;
}

bool has_pipe(const char *line)
{
	for (const char *bar = line; (bar = strchr(bar, '|')); bar += strspn(bar, "|"))
		if (bar[1] != '|')
			return true;
	return false;
}

bool is_one_pipeline(const char *line)
{
	const char *end = line + strcspn(line, ";\n");

	return has_pipe(line) && !strstr(line, "&&") && !end[strspn(end, ";\r\n" BLANKS)];
}

char *const *shell_words(bool strict, bool pipes)
{
	static char *const plain[] = { "/bin/sh", "-c", NULL };
	static char *const stopping[] = { "/bin/sh", "-e", "-c", NULL };
	static char *const pipefail[] = { "/bin/sh", "-eo", "pipefail", "-c", NULL };
	/* Debian 12's sh lacks pipefail. This Bash reads no start-up file, and has the echo of sh.
	 */
	static char *const bash[SHELL_WORDS_MAX + 1] = { "/bin/bash", "--posix",  "-O", "xpg_echo",
							 "-eo",	      "pipefail", "-c" };

	if (!strict || !pipes)
		return strict ? stopping : plain;
	return hwt_file_info(bash[0], NULL) ? pipefail : bash;
}
