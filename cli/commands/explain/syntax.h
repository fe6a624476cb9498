/* SPDX-License-Identifier: MIT */
/* A shell script, cut into simple commands. Words keep their quotes and substitutions. */
#ifndef CLI_EXPLAIN_SYNTAX_H
#define CLI_EXPLAIN_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>

enum joint {
	AFTER_LINE, /* or ';' or '&' */
	AFTER_AND,
	AFTER_OR,
	AFTER_PIPE,
	AFTER_NOT,
};

/*
 * "(", ")", "{" and "}" are commands of their own, as are "do", "then", "else", "!" and
 * "function NAME".
 */
struct statement {
	int line;
	enum joint joint; /* to the one before */
	char **words;
	size_t count;
	char *source;	 /* as written, with redirections and here-documents */
	bool background; /* '&' follows it */
	bool broken;	 /* a quote or a bracket in it never closes */
};

struct statements {
	struct statement *items;
	size_t count;
};

void split_script(struct statements *statements, const char *text, int first_line);
void statements_clear(struct statements *statements);

/* Past the quote, escape or substitution that starts at `text`, or one character; NULL if open. */
const char *skip_piece(const char *text);

#endif
