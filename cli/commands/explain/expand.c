// SPDX-License-Identifier: MIT
/* Quotes, variables and substitutions. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "commands/explain/shell.h"

#define BREAK "\003" /* an unquoted blank, where a word falls apart */
#define EXPANSION_MAX 65536

struct variable *find_variable(const struct shell *shell, const char *name, size_t length)
{
	for (size_t i = shell->variable_count; i-- > 0;) {
		struct variable *variable = &shell->variables[i];

		if (strncmp(variable->name, name, length) == 0 && !variable->name[length])
			return variable;
	}
	return NULL;
}

static const char *value_of(const struct shell *shell, const char *name, size_t length)
{
	const struct variable *variable = find_variable(shell, name, length);
	const struct scope *scope = &shell->scope;

	if (!variable || (variable->set_by_function && variable->calls != scope->calls) ||
	    variable < shell->variables + (variable->exported ? scope->hidden : scope->unexported))
		return UNKNOWN;
	return variable->value;
}

struct variable *set_variable(struct shell *shell, const char *name, size_t length,
			      const char *value)
{
	struct variable *variable = find_variable(shell, name, length);
	struct variable copy = variable ? *variable : (struct variable){ 0 };

	copy.value = need(strdup(value ? value : value_of(shell, name, length)));
	copy.calls = shell->scope.calls;
	if (variable && variable >= shell->variables + shell->scope.own) {
		free(variable->value);
		*variable = copy;
		return variable;
	}
	copy.name = need(strndup(name, length));
	append_item(shell->variables, shell->variable_count, copy);
	return &shell->variables[shell->variable_count - 1];
}

struct scope enter_subshell(struct shell *shell)
{
	struct scope parent = shell->scope;

	shell->scope.own = shell->variable_count;
	return parent;
}

void leave_subshell(struct shell *shell, struct scope parent)
{
	while (shell->variable_count > shell->scope.own) {
		free(shell->variables[--shell->variable_count].name);
		free(shell->variables[shell->variable_count].value);
	}
	shell->scope = parent;
	shell->exited = false;
}

void print_number(struct shell *shell, char **text, struct number number)
{
	if (is_exact(number.bits) && !number.bare_hex) {
		append(text, "%" PRId64, (int64_t)number.bits.value);
		return;
	}
	append(text, NUMBER "%zu" NUMBER, shell->number_count);
	append_item(shell->numbers, shell->number_count, number);
}

bool read_number(const struct shell *shell, const char *word, struct bits *bits)
{
	bool prefixed = strncasecmp(word, "0x", 2) == 0 || strncmp(word, "16#", 3) == 0;
	const char *digits = word + (prefixed ? 2 + (word[2] == '#') : 0);
	size_t index = SIZE_MAX;
	char *end = NULL;

	*bits = exact(0);
	if (!strpbrk(word, UNKNOWN NUMBER))
		return hwt_parse_bits(word, &bits->value) == 0;
	*bits = (struct bits){ 0 };
	if (*digits == *NUMBER)
		index = strtoul(digits + 1, &end, 10);
	if (index >= shell->number_count || strcmp(end, NUMBER) != 0)
		return true;
	if (shell->numbers[index].bare_hex && !prefixed) {
		hwt_set_error("bad-input", "write 0x before it, or read it with rdmsr -c",
			      "rdmsr printed this in hexadecimal without 0x, so it is taken for "
			      "decimal");
		return false;
	}
	if (shell->numbers[index].bare_hex == prefixed)
		*bits = shell->numbers[index].bits;
	return true;
}

static struct bits read_operand(void *context, const char *word)
{
	const struct shell *shell = context;
	struct bits bits;

	if (isalpha((unsigned char)*word) || *word == '_')
		word = value_of(shell, word, strlen(word));
	return read_number(shell, word, &bits) ? bits : (struct bits){ 0 };
}

static void expand_span(struct shell *shell, const char *at, const char *end, bool quoted,
			char **text);

static char *calculate(struct shell *shell, const char *start, const char *end)
{
	char *expression hwt_auto_free = need(strdup("")), *result = NULL;

	expand_span(shell, start, end, true, &expression);
	print_number(shell, &result, (struct number){ evaluate(expression, read_operand, shell) });
	return result;
}

static char *output_of(struct shell *shell, const char *start, const char *end)
{
	char *script hwt_auto_free = need(strndup(start, (size_t)(end - start))),
		     *output = need(strdup(""));
	char **outer = shell->output;
	size_t length;

	shell->output = &output;
	run_text(shell, script);
	shell->output = outer;
	for (length = strlen(output); length && output[length - 1] == '\n';)
		output[--length] = '\0';
	return output;
}

/* What the piece that starts with '$' or '`' and ends at `end` stands for. */
static char *substitute(struct shell *shell, const char *at, const char *end)
{
	size_t length = (size_t)(end - at);

	if (*at == '`')
		return output_of(shell, at + 1, end - 1);
	if (strncmp(at, "$((", 3) == 0 && end[-2] == ')')
		return calculate(shell, at + 3, end - 2);
	if (at[1] == '(')
		return output_of(shell, at + 2, end - 1);
	if (at[1] == '{')
		return need(strdup(value_of(shell, at + 2, length - 3)));
	return need(strdup(value_of(shell, at + 1, length - 1)));
}

static const char *expand_piece(struct shell *shell, const char *at, bool quoted, char **text)
{
	const char *end = quoted && *at == '\'' ? at + 1 : skip_piece(at);

	if (!end) {
		append(text, UNKNOWN);
		return strchr(at, '\0');
	}
	if (*at == '$' && end == at + 1)
		end += HWT_MAX(strspn(end, NAME_LETTERS), (size_t)(*end && strchr("@*?#!$", *end)));
	if (end == at + 1) {
		append(text, "%c", *at);
	} else if (*at == '\\') {
		append(text, "%.*s", at[1] != '\n', at + 1);
	} else if (*at == '\'') {
		append(text, "%.*s", (int)(end - at - 2), at + 1);
	} else if (*at == '"') {
		expand_span(shell, at + 1, end - 1, true, text);
	} else {
		char *value hwt_auto_free = substitute(shell, at, end);

		for (char *blank = value; !quoted && (blank = strpbrk(blank, " \t\n"));)
			*blank = *BREAK;
		append(text, "%s", value);
	}
	return end;
}

static void expand_span(struct shell *shell, const char *at, const char *end, bool quoted,
			char **text)
{
	while (at < end && !shell->too_long) {
		size_t plain = HWT_MIN(strcspn(at, "$`'\"\\"), (size_t)(end - at));

		append(text, "%.*s", (int)plain, at);
		at += plain;
		if (at < end)
			at = expand_piece(shell, at, quoted, text);
		shell->too_long |= strlen(*text) > EXPANSION_MAX;
	}
}

static char *expand(struct shell *shell, const char *word)
{
	char *text = need(strdup(""));

	expand_span(shell, word, strchr(word, '\0'), false, &text);
	return text;
}

char *expand_text(struct shell *shell, const char *word)
{
	char *text = expand(shell, word);

	for (char *blank = text; (blank = strchr(blank, *BREAK));)
		*blank = ' ';
	return text;
}

static void add_word(struct words *words, char *word)
{
	append_item(words->items, words->count, need(word));
}

/* Bash's {0..3}. */
static bool expand_range(const char *word, struct words *words)
{
	unsigned long first, last;
	char *end;

	if (*word != '{' || !isdigit((unsigned char)word[1]))
		return false;
	first = strtoul(word + 1, &end, 10);
	if (strncmp(end, "..", 2) != 0)
		return false;
	last = strtoul(end + 2, &end, 10);
	if (strcmp(end, "}") != 0 || first > last || last >= HWT_MAX_CPUS)
		return false;
	while (first <= last)
		add_word(words, hwt_format("%lu", first++));
	return true;
}

void expand_word(struct shell *shell, const char *word, struct words *words)
{
	char *text hwt_auto_free = NULL, *rest;

	if (expand_range(word, words))
		return;
	text = expand(shell, word);
	if (!*text && strpbrk(word, "'\""))
		add_word(words, strdup(""));
	for (char *part = strtok_r(text, BREAK, &rest); part; part = strtok_r(NULL, BREAK, &rest))
		add_word(words, strdup(part));
}

void words_clear(struct words *words)
{
	for (size_t i = 0; i < words->count; i++)
		free(words->items[i]);
	free(words->items);
}
