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
#define DECLARERS "export readonly local declare typeset"
#define SETTERS "read let unset for select getopts mapfile readarray"

static const char in_function[] = "it is in a function";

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
	hwt_for_each_struct(variable, shell->variables, shell->variable_count)
		if (mentions_msr(variable->value) && strstr(statement->source, variable->name))
			return true;
	return mentions_msr(statement->source) || starts_with(statement, ". source eval");
}

/* Whether an operator changes the name from `name` to `end`, as in V=1, V += 1, --V or V[0]=1. */
static bool is_assigned(const char *word, const char *name, const char *end)
{
	const char *after = end + strspn(end, " "), *sign = after + strspn(after, "+-*/%&|^<>:");

	if (*sign == '=' && sign[1] != '=')
		return sign != after + 1 || !strchr("<>", *after);
	return *after == '[' || strncmp(after, "++", 2) == 0 || strncmp(after, "--", 2) == 0 ||
	       (name - word >= 2 && name[-1] == name[-2] && strchr("+-", name[-1]));
}

/* Makes unknown whatever the words from `first` on may set. */
static void forget_assigned(struct shell *shell, const struct statement *statement, size_t first,
			    bool for_calls)
{
	const char *command = "";

	for (size_t i = 0; i < statement->count; i++) {
		const char *word = statement->words[i], *arithmetic = strstr(word, "((");
		bool assigns = i >= first && (!*command || is_one_of(command, DECLARERS));
		bool named =
			is_one_of(command, SETTERS) || (is_one_of(command, "printf") &&
							strcmp(statement->words[i - 1], "-v") == 0);

		for (const char *name = word, *end; *name; name = end + (*end != '\0')) {
			end = name + strspn(name, NAME_LETTERS);
			if (end == name || (name > word && name[-1] == '$'))
				continue;
			if (name > word)
				assigns = name[-1] == '{' || (arithmetic && name > arithmetic);
			if (named || (assigns && is_assigned(word, name, end)))
				set_variable(shell, name, (size_t)(end - name), UNKNOWN)
					->set_by_function |=
					for_calls && !is_one_of(command, "local");
		}
		if (!*command && !assigned_name(word) && !is_one_of(word, "if elif while until"))
			command = word;
	}
}

static bool is_function(const struct shell *shell, const char *word)
{
	const struct variable *variable = find_variable(shell, word, strlen(word));

	return variable && variable->function;
}

/* For commands that may not run, this reports their accesses and forgets what they set. */
static void pass_over(struct shell *shell, const struct statement *at, const struct statement *end,
		      const char *why)
{
	for (; at < end && !shell->too_long; at++) {
		if (at->broken || may_access(shell, at))
			not_followed(shell, at,
				     at->broken ? "a quote or bracket never closes" : why);
		forget_assigned(shell, at, 0, why == in_function);
		for (size_t i = 0; i < at->count; i++)
			shell->scope.calls += is_function(shell, at->words[i]);
		shell->too_long |= ++shell->steps > STEPS_MAX;
	}
	if (shell->output)
		append(shell->output, UNKNOWN);
}

static void run_words(struct shell *shell, const struct statement *statement, struct words *words)
{
	shell->trace->line = statement->line;
	if (!is_one_of(words->items[0], "echo printf")) {
		if (shell->racing && !is_one_of(words->items[0], "wait"))
			not_followed(shell, statement,
				     "a background job may still be using registers");
		shell->racing = false;
	}
	if (!shell->too_long && !run_command(shell, words->items, words->count, statement->source))
		not_followed(shell, statement, "what it does is known only when it runs");
}

static void run_simple(struct shell *shell, const struct statement *statement)
{
	size_t first = starts_with(statement, DECLARERS), last = first;
	bool exports = starts_with(statement, "export");
	struct scope parent = shell->scope;
	struct words words = { 0 };

	while (last < statement->count && assigned_name(statement->words[last]))
		last++;
	forget_assigned(shell, statement, last, false);
	for (size_t i = last; i < statement->count; i++) {
		const char *word = statement->words[i];

		if (exports)
			set_variable(shell, word, strspn(word, NAME_LETTERS), NULL)->exported =
				true;
		expand_word(shell, word, &words);
	}
	/* Assignments before a command are for that command alone. */
	if (words.count && !first)
		enter_subshell(shell);
	for (size_t i = first; i < last; i++) {
		size_t length = assigned_name(statement->words[i]);
		char *value hwt_auto_free = expand_text(shell, statement->words[i] + length + 1);

		set_variable(shell, statement->words[i], length, value)->exported |=
			exports || words.count;
	}
	if (words.count && !first) {
		if (!starts_with(statement, "exit"))
			run_words(shell, statement, &words);
		leave_subshell(shell, parent);
		shell->scope.calls += is_function(shell, words.items[0]);
	}
	shell->exited |= starts_with(statement, "exit");
	words_clear(&words);
}

static void run_list(struct shell *shell, const struct statement *at, const struct statement *end);

static bool run_for(struct shell *shell, const struct statement *head, const struct statement *end)
{
	bool known = head->count >= 3 && strcasecmp(head->words[2], "in") == 0;
	struct words values = { 0 };

	for (size_t i = 3; i < head->count; i++)
		expand_word(shell, head->words[i], &values);
	for (size_t i = 0; i < values.count; i++)
		known &= !strpbrk(values.items[i], UNKNOWN "*?");
	for (const struct statement *at = head; at < end; at++)
		known &= !starts_with(at, "break continue");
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
	} else if (!starts_with(at, "for") || !run_for(shell, at, end)) {
		pass_over(shell, at, end, "it is in a loop or a branch that depends on the run");
		if (starts_with(at, "for while until"))
			trace_work(shell->trace, &unplaced);
	}
}

/* The body that follows "NAME()" or "function NAME", or NULL. */
static const struct statement *function_body(const struct statement *at,
					     const struct statement *end)
{
	if (at->count && end - at > 3 && starts_with(at + 1, "(") && starts_with(at + 2, ")"))
		return at + 3;
	return starts_with(at, "function") ? at + 1 : NULL;
}

static const struct statement *skip_command(const struct statement *at, const struct statement *end)
{
	const struct statement *body = function_body(at, end);

	return skip_block(body ? body : at, end);
}

/* Commands are taken to succeed, unless they are tests. A block ends as its last command does. */
static bool may_fail(const struct shell *shell, const struct statement *at,
		     const struct statement *first)
{
	while (at > first && starts_with(at, CLOSERS))
		at--;
	return at->joint == AFTER_NOT || starts_with(at, "[ [[ test grep cmp diff false") ||
	       (at->count && (*at->words[0] == '(' || is_function(shell, at->words[0])));
}

static void run_one(struct shell *shell, const struct statement *at, const struct statement *next,
		    bool conditional)
{
	if (function_body(at, next)) {
		const char *name = at->words[at->count - 1];

		pass_over(shell, at, next, in_function);
		set_variable(shell, name, strlen(name), NULL)->function = true;
	} else if (conditional) {
		pass_over(shell, at, next, "it runs only on a condition");
	} else if (starts_with(at, OPENERS)) {
		run_block(shell, at, next);
	} else if (starts_with(at, CLOSERS " then else elif")) {
		not_followed(shell, at, "nothing opened it");
	} else if (!starts_with(at, "do !")) {
		run_simple(shell, at);
	}
}

/* Runs commands that are joined by &&, || and pipes. */
static void run_joined(struct shell *shell, const struct statement *first,
		       const struct statement *end)
{
	bool conditional = false;

	for (const struct statement *at = first, *next;
	     at < end && !shell->exited && !shell->too_long; at = next) {
		bool piped = at > first && at->joint == AFTER_PIPE, subshell;
		struct scope parent = shell->scope;

		next = skip_command(at, end);
		subshell =
			piped || starts_with(at, "(") || (next < end && next->joint == AFTER_PIPE);
		conditional |=
			at > first && (at->joint == AFTER_OR ||
				       (at->joint == AFTER_AND && may_fail(shell, at - 1, first)));
		shell->trace->line = at->line;
		if (subshell)
			enter_subshell(shell);
		if (piped && mentions_msr(at[-1].source) && starts_with(at, "sh bash sudo xargs"))
			not_followed(shell, at, "its commands come from a pipe");
		else
			run_one(shell, at, next, conditional);
		if (subshell)
			leave_subshell(shell, parent);
		shell->too_long |= ++shell->steps > STEPS_MAX || trace_is_full(shell->trace);
	}
}

static void run_in_background(struct shell *shell, const struct statement *at,
			      const struct statement *end)
{
	struct scope parent = enter_subshell(shell);
	size_t accesses = shell->trace->accesses;
	bool racing = shell->racing;

	shell->racing = false;
	run_joined(shell, at, end);
	shell->racing = racing || shell->trace->accesses != accesses;
	leave_subshell(shell, parent);
}

static void run_list(struct shell *shell, const struct statement *at, const struct statement *end)
{
	shell->too_long |= ++shell->depth > DEPTH_MAX || ++shell->steps > STEPS_MAX;
	while (at < end && !shell->exited && !shell->too_long) {
		const struct statement *next = at, *last;

		do
			next = skip_command(last = next, end);
		while (next && next < end && next->joint != AFTER_LINE && !last->broken);
		if (!next || last->broken) {
			not_followed(shell, last, "it never closes");
			break;
		}
		if (next[-1].background)
			run_in_background(shell, at, next);
		else
			run_joined(shell, at, next);
		at = next;
	}
	shell->depth--;
}

void run_text(struct shell *shell, const char *text)
{
	struct scope parent = enter_subshell(shell);
	struct statements statements;

	split_script(&statements, text, shell->trace->line);
	if (statements.count)
		run_list(shell, statements.items, statements.items + statements.count);
	statements_clear(&statements);
	leave_subshell(shell, parent);
}

int follow_script(struct trace *trace, const char *text)
{
	struct shell shell = { trace };

	trace->line = 1;
	run_text(&shell, text);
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
