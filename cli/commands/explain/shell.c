// SPDX-License-Identifier: MIT
/* The order in which a script's commands run. */
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "commands/explain/shell.h"

#define STEPS_MAX 20000
#define DEPTH_MAX 16
#define QUOTED_MAX 60

#define OPENERS "for while until if case { ("
#define CLOSERS "done fi esac } )"

static void not_followed(struct shell *shell, const struct statement *statement, const char *why)
{
	int length = (int)strcspn(statement->source, "\n");

	shell->trace->line = statement->line;
	shell->trace->uncertain = true;
	trace_report(shell->trace, HWT_ERROR, "not-followed",
		     "write it as plain wrmsr and rdmsr lines; variables, arithmetic and \"for\" "
		     "loops are followed too",
		     "cannot follow `%.*s%s`: %s", HWT_MIN(length, QUOTED_MAX), statement->source,
		     length > QUOTED_MAX ? "..." : "", why);
}

static bool starts_with(const struct statement *statement, const char *keywords)
{
	return statement->count && is_one_of(statement->words[0], keywords);
}

/* The length of NAME in NAME=VALUE, or 0. */
static size_t assigned_name(const char *word)
{
	size_t length = strspn(word, NAME_LETTERS);

	return word[length] == '=' ? length : 0;
}

/* Past the block that a statement opens, or past that statement alone; NULL if it never closes. */
static const struct statement *skip_block(const struct statement *at, const struct statement *end)
{
	int depth = 0, cases = 0;

	do {
		if (at == end)
			return NULL;
		cases += starts_with(at, "case") - starts_with(at, "esac");
		/* A case's patterns end in a bracket that nothing opened. */
		if (!cases || !starts_with(at, "( )"))
			depth += starts_with(at, OPENERS) - starts_with(at, CLOSERS);
		at++;
	} while (depth > 0);
	return at;
}

/* Whether a statement reaches a register by name, or through a variable that holds that name. */
static bool may_access(const struct shell *shell, const struct statement *statement)
{
	if (starts_with(statement, "echo printf") && !strpbrk(statement->source, "(`>"))
		return false;
	if (strstr(statement->source, "command -v") || strstr(statement->source, "which "))
		return false;
	for (size_t i = 0; i < shell->variable_count; i++)
		if (mentions_msr(shell->variables[i].value) &&
		    strstr(statement->source, shell->variables[i].name))
			return true;
	return mentions_msr(statement->source) || starts_with(statement, ". source eval");
}

/* Commands that may not run: what they assign is unknown, and their accesses are reported. */
static void pass_over(struct shell *shell, const struct statement *at, const struct statement *end,
		      const char *why)
{
	for (; at < end && !shell->too_long; at++) {
		if (at->broken || may_access(shell, at))
			not_followed(shell, at,
				     at->broken ? "a quote or bracket never closes" : why);
		for (size_t i = 0; i < at->count; i++)
			if (assigned_name(at->words[i]))
				set_variable(shell, at->words[i], assigned_name(at->words[i]),
					     UNKNOWN);
		shell->too_long |= ++shell->steps > STEPS_MAX;
	}
}

static void run_simple(struct shell *shell, const struct statement *statement)
{
	size_t i = starts_with(statement, "export readonly local declare"), length;
	struct words words = { 0 };

	for (; i < statement->count && (length = assigned_name(statement->words[i])); i++) {
		char *value = expand_text(shell, statement->words[i] + length + 1);

		set_variable(shell, statement->words[i], length, value);
		free(value);
	}
	for (; i < statement->count; i++)
		expand_word(shell, statement->words[i], &words);
	shell->trace->line = statement->line;
	if (starts_with(statement, "read let"))
		for (i = 1; i < words.count; i++)
			set_variable(shell, words.items[i], strspn(words.items[i], NAME_LETTERS),
				     UNKNOWN);
	if (starts_with(statement, "exit"))
		shell->exited = true;
	else if (!shell->too_long &&
		 !run_command(shell, words.items, words.count, statement->source))
		not_followed(shell, statement, "what it does is known only when it runs");
	words_clear(&words);
}

static void run_list(struct shell *shell, const struct statement *at, const struct statement *end);

static bool leaves_early(const struct statement *at, const struct statement *end)
{
	for (; at < end; at++)
		if (starts_with(at, "break continue"))
			return true;
	return false;
}

static bool run_for(struct shell *shell, const struct statement *head, const struct statement *end)
{
	bool known = head->count >= 3 && strcasecmp(head->words[2], "in") == 0;
	struct words values = { 0 };

	for (size_t i = 3; i < head->count; i++)
		expand_word(shell, head->words[i], &values);
	for (size_t i = 0; i < values.count; i++)
		known &= !strpbrk(values.items[i], UNKNOWN "*?");
	known &= !leaves_early(head, end);
	for (size_t i = 0; known && i < values.count && !shell->too_long; i++) {
		set_variable(shell, head->words[1], strlen(head->words[1]), values.items[i]);
		run_list(shell, head + 1, end - 1);
	}
	words_clear(&values);
	return known;
}

static void run_block(struct shell *shell, const struct statement *at, const struct statement *end)
{
	static const struct hwt_cpuset unplaced;

	if (starts_with(at, "{ (")) {
		run_list(shell, at + 1, end - 1);
		/* "exit" ends only a subshell. */
		shell->exited &= !starts_with(at, "(");
	} else if (!starts_with(at, "for") || !run_for(shell, at, end)) {
		if (starts_with(at, "for") && at->count > 1)
			set_variable(shell, at->words[1], strlen(at->words[1]), UNKNOWN);
		pass_over(shell, at, end, "it is in a loop or a branch that depends on the run");
		if (starts_with(at, "for while until"))
			trace_work(shell->trace, &unplaced);
	}
}

/* The body that follows NAME(), or NULL. */
static const struct statement *function_body(const struct statement *at,
					     const struct statement *end)
{
	if (end - at > 3 && starts_with(at + 1, "(") && starts_with(at + 2, ")"))
		return at + 3;
	return NULL;
}

/* Commands are taken to succeed, unless they are tests. */
static bool is_conditional(const struct statement *at, const struct statement *first)
{
	for (; at > first && at->joint != AFTER_LINE; at--)
		if (at->joint == AFTER_OR || starts_with(at - 1, "[ [[ test grep"))
			return true;
	return false;
}

static const struct statement *run_next(struct shell *shell, const struct statement *at,
					const struct statement *first, const struct statement *end)
{
	const struct statement *body = function_body(at, end), *next;
	bool keyword = starts_with(at, "function") && strchr(at->source, '{');

	next = skip_block(body ? body : at, end);
	if (keyword && !body)
		while (next && next < end && !starts_with(next - 1, "}"))
			next = skip_block(next, end);
	shell->trace->line = at->line;
	if (!next || at->broken) {
		not_followed(shell, at, "it never closes");
		return end;
	}
	if (body || keyword)
		pass_over(shell, at, next, "it is in a function");
	else if (is_conditional(at, first))
		pass_over(shell, at, next, "it runs only on a condition");
	else if (starts_with(at, OPENERS))
		run_block(shell, at, next);
	else if (starts_with(at, CLOSERS " then else elif"))
		not_followed(shell, at, "nothing opened it");
	else if (at->joint == AFTER_PIPE && at > first && mentions_msr(at[-1].source) &&
		 starts_with(at, "sh bash sudo xargs"))
		not_followed(shell, at, "its commands come from a pipe");
	else if (!starts_with(at, "do !"))
		run_simple(shell, at);
	return next;
}

static void run_list(struct shell *shell, const struct statement *at, const struct statement *end)
{
	const struct statement *first = at;

	shell->too_long |= ++shell->depth > DEPTH_MAX || ++shell->steps > STEPS_MAX;
	while (at < end && !shell->exited && !shell->too_long) {
		at = run_next(shell, at, first, end);
		shell->too_long |= ++shell->steps > STEPS_MAX || trace_is_full(shell->trace);
	}
	shell->depth--;
}

void run_text(struct shell *shell, const char *text)
{
	struct statements statements;

	split_script(&statements, text, shell->trace->line);
	if (statements.count)
		run_list(shell, statements.items, statements.items + statements.count);
	statements_clear(&statements);
	shell->exited = false;
}

int follow_script(struct trace *trace, const char *text)
{
	struct shell shell = { trace };

	trace->line = 1;
	run_text(&shell, text);
	for (size_t i = 0; i < shell.variable_count; i++) {
		free(shell.variables[i].name);
		free(shell.variables[i].value);
	}
	free(shell.variables);
	free(shell.numbers);
	if (shell.too_long)
		return hwt_fail(-E2BIG, "too-large", "explain it in parts",
				"line %d: the script is past a limit: %d commands, %d accesses, %d "
				"different selectors, %d findings, %d levels or 64 KiB in a word",
				trace->line, STEPS_MAX, ACCESSES_MAX, SELECTORS_MAX, FINDINGS_MAX,
				DEPTH_MAX);
	return 0;
}
