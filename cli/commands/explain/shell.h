/* SPDX-License-Identifier: MIT */
/*
 * Just enough of a shell to follow a script without running it: variables, arithmetic, "for"
 * loops and the output of a few commands. What it cannot follow, it reports.
 */
#ifndef CLI_EXPLAIN_SHELL_H
#define CLI_EXPLAIN_SHELL_H

#include "commands/explain/syntax.h"
#include "commands/explain/trace.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* In expanded text, these stand for what is known only when the script runs. */
#define UNKNOWN "\001"
#define NUMBER "\002" /* an index into the shell's numbers follows, and then NUMBER again */

/* A number as a command printed it. */
struct number {
	struct bits bits;
	bool bare_hex; /* without 0x */
};

struct variable {
	char *name;
	char *value;
	bool exported;
	bool function;	      /* a function has this name */
	bool set_by_function; /* so any call of a function may change it */
	size_t calls;	      /* the scope's calls when it was set */
};

/* A subshell adds its variables after its parent's, where they hide those until it ends. */
struct scope {
	size_t own;	   /* the first variable that this subshell has set */
	size_t unexported; /* the variables before this one are known only if they are exported */
	size_t hidden;	   /* those before this one are not known at all */
	size_t calls;	   /* of functions, so far */
};

struct words {
	char **items;
	size_t count;
};

struct shell {
	struct trace *trace;
	struct variable *variables;
	size_t variable_count;
	struct scope scope;
	struct number *numbers;
	size_t number_count;
	char **output; /* takes what a command prints, inside $(...) */
	int depth;
	size_t steps;
	bool exited;
	bool racing; /* a background job has used registers, and nothing has waited for it */
	bool too_long;
};

/* shell.c: follows a script, or the text of a substitution or of "sh -c", in a subshell. */
void run_text(struct shell *shell, const char *text);

/* expand.c */
struct variable *find_variable(const struct shell *shell, const char *name, size_t length);

/* A `value` of NULL keeps the one that it has. */
struct variable *set_variable(struct shell *shell, const char *name, size_t length,
			      const char *value);

/* The first returns the parent's scope, for the second. */
struct scope enter_subshell(struct shell *shell);
void leave_subshell(struct shell *shell, struct scope parent);

/* A word's value: whole and to be freed, or split at unquoted blanks and added to `words`. */
char *expand_text(struct shell *shell, const char *word);
void expand_word(struct shell *shell, const char *word, struct words *words);
void words_clear(struct words *words);

/* Appends a number in a form that read_number() takes back, with its unknown bits. */
void print_number(struct shell *shell, char **text, struct number number);

/* False, with the last error, for a word that is no number and never will be. */
bool read_number(const struct shell *shell, const char *word, struct bits *bits);

/* commands.c */
bool mentions_msr(const char *text);

/* Whether a word, without its folder and in any letter case, is in a list with blanks. */
bool is_one_of(const char *word, const char *list);

/* Follows one command. False if it may access registers in a way that we cannot tell. */
bool run_command(struct shell *shell, char **words, size_t count, const char *source);

#endif
