// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "commands/explain/syntax.h"

#define NESTING_MAX 32

struct scanner {
	const char *at;
	const char *counted; /* the lines before this are in `line` */
	int line;
	struct statements *statements;
	struct statement current;
	const char *start;  /* of the current statement, or NULL */
	char *document_end; /* the word that ends a pending here-document */
	size_t document_owner;
};

/* The character that closes what opens at `text`, inside `outer`; or 0. */
static char closer_of(const char *text, char outer)
{
	if (outer == '\'' || outer == '`')
		return 0;
	if (text[0] == '$' && (text[1] == '(' || text[1] == '{'))
		return text[1] == '(' ? ')' : '}';
	if (*text == '(' && (outer == ')' || !outer))
		return ')';
	if (*text == '`' || *text == '"' || (*text == '\'' && outer != '"'))
		return *text;
	return 0;
}

const char *skip_piece(const char *text)
{
	char closers[NESTING_MAX + 1] = "";
	int depth = 0;

	do {
		char closer = closer_of(text, closers[depth]);

		if (!*text || (closer && depth == NESTING_MAX))
			return NULL;
		if (*text == closers[depth]) {
			depth--;
		} else if (*text == '\\' && closers[depth] != '\'' && text[1]) {
			text++;
		} else if (closer) {
			closers[++depth] = closer;
			text += *text == '$';
		}
		text++;
	} while (depth);
	return text;
}

static void begin_statement(struct scanner *scanner)
{
	if (scanner->start)
		return;
	for (; scanner->counted < scanner->at; scanner->counted++)
		scanner->line += *scanner->counted == '\n';
	scanner->current.line = scanner->line;
	scanner->start = scanner->at;
}

/* A line may end after && and the like, so an empty statement keeps its joint. */
static void end_statement(struct scanner *scanner)
{
	struct statements *list = scanner->statements;

	if (!scanner->start)
		return;
	scanner->current.source =
		need(strndup(scanner->start, (size_t)(scanner->at - scanner->start)));
	append_item(list->items, list->count, scanner->current);
	scanner->current = (struct statement){ 0 };
	scanner->start = NULL;
}

static char *take_word(struct scanner *scanner)
{
	const char *start = scanner->at;

	while (!strchr(" \t\n;&|<>()", *scanner->at) || strncmp(scanner->at, "((", 2) == 0) {
		const char *next = skip_piece(scanner->at);

		scanner->current.broken |= !next;
		scanner->at = next ? next : strchr(scanner->at, '\0');
	}
	return need(strndup(start, (size_t)(scanner->at - start)));
}

static void add_word(struct scanner *scanner, char *word)
{
	struct statement *current = &scanner->current;

	append_item(current->words, current->count, word);
	if (current->count == 1 ? hwt_word_in(word, "( ) { } do then else !") :
				  strcmp(current->words[0], "function") == 0) {
		end_statement(scanner);
		current->joint = *word == '!' ? AFTER_NOT : AFTER_LINE;
	}
}

static void take_redirection(struct scanner *scanner)
{
	size_t length = strspn(scanner->at, "<>&");
	bool document = length == 2 && strncmp(scanner->at, "<<", 2) == 0;
	char *target hwt_auto_free = NULL;

	scanner->at += length;
	scanner->at += document && *scanner->at == '-';
	scanner->at += strspn(scanner->at, " \t");
	target = take_word(scanner);
	if (document) {
		const char *name = target + strspn(target, "'\"\\");

		free(scanner->document_end);
		scanner->document_end = need(strndup(name, strcspn(name, "'\"")));
		scanner->document_owner = scanner->statements->count;
	}
}

static void take_document(struct scanner *scanner)
{
	struct statement *owner = &scanner->statements->items[scanner->document_owner];
	const char *start = scanner->at;
	bool closed = false;

	while (*scanner->at && !closed) {
		const char *line = scanner->at + strspn(scanner->at, "\t");
		size_t length = strcspn(line, "\n");

		closed = length == strlen(scanner->document_end) &&
			 strncmp(line, scanner->document_end, length) == 0;
		scanner->at = line + length + (line[length] != '\0');
	}
	owner->broken |= !closed;
	append(&owner->source, "\n%.*s", (int)(scanner->at - start), start);
	free(scanner->document_end);
	scanner->document_end = NULL;
}

static void take_separator(struct scanner *scanner)
{
	char first = *scanner->at;
	bool doubled = first != '\n' && scanner->at[1] == first;

	end_statement(scanner);
	scanner->at += 1 + doubled;
	if (first == '|')
		scanner->current.joint = doubled ? AFTER_OR : AFTER_PIPE;
	else if (first == '&' && doubled)
		scanner->current.joint = AFTER_AND;
	else if (first == '&' && scanner->statements->count)
		scanner->statements->items[scanner->statements->count - 1].background = true;
	else if (first == '\n' && scanner->document_end)
		take_document(scanner);
}

static void take_token(struct scanner *scanner)
{
	const char *at = scanner->at, *after_number = at + strspn(at, "0123456789");

	if (*at == ' ' || *at == '\t' || strncmp(at, "\\\n", 2) == 0) {
		scanner->at += *at == '\\' ? 2 : 1;
	} else if (*at == '#') {
		end_statement(scanner);
		scanner->at += strcspn(at, "\n");
	} else if (*after_number == '<' || *after_number == '>' || strncmp(at, "&>", 2) == 0) {
		begin_statement(scanner);
		scanner->at = after_number;
		take_redirection(scanner);
	} else if (strchr("\n;&|", *at)) {
		take_separator(scanner);
	} else if ((*at == '(' && at[1] != '(') || *at == ')') {
		end_statement(scanner);
		begin_statement(scanner);
		add_word(scanner, need(strndup(scanner->at++, 1)));
	} else {
		begin_statement(scanner);
		add_word(scanner, take_word(scanner));
	}
}

void split_script(struct statements *statements, const char *text, int first_line)
{
	struct scanner scanner = { text, text, first_line, statements };

	*statements = (struct statements){ 0 };
	while (*scanner.at)
		take_token(&scanner);
	end_statement(&scanner);
	free(scanner.document_end);
}

void statements_clear(struct statements *statements)
{
	hwt_for_each_struct(statement, statements->items, statements->count) {
		for (size_t j = 0; j < statement->count; j++)
			free(statement->words[j]);
		free(statement->words);
		free(statement->source);
	}
	free(statements->items);
}
