// SPDX-License-Identifier: MIT
/* The ranks of a merged result as a table, for a person. */
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/util.h>

#include "output/formats.h"

/* Of a larger job, the slowest are listed. */
#define RANKS_LISTED 16

static void add_command(struct table *table, const struct hwt_result *member)
{
	char *line hwt_auto_free = NULL;

	for (size_t i = 0; i < member->command_count; i++) {
		const char *quote = strpbrk(member->command[i], " \t\n") ? "'" : "";

		if (hwt_append_string(&line, "%s%s%s%s", i ? " " : "", quote, member->command[i],
				      quote))
			need(NULL);
	}
	table_text(table, line);
}

static void add_member(struct table *table, const struct hwt_result *member)
{
	table_row(table);
	table_index(table, member->rank);
	table_text(table, member->host);
	table_text(table, member->source);
	table_format(table, "%.3f s", (double)member->elapsed_ns / 1e9);
	table_style(table, member->elapsed_outlier ? STYLE_WARNING : STYLE_PLAIN);
	if (member->signal)
		table_format(table, "signal %d", member->signal);
	else if (member->exit_status > 0)
		table_format(table, "status %d", member->exit_status);
	else
		table_text(table, NULL);
	table_style(table, STYLE_BAD);
}

static int failed_then_slowest(const void *left, const void *right)
{
	const struct hwt_result *a = *(struct hwt_result *const *)left;
	const struct hwt_result *b = *(struct hwt_result *const *)right;

	if ((a->exit_status > 0) != (b->exit_status > 0))
		return a->exit_status > 0 ? -1 : 1;
	if (a->elapsed_ns != b->elapsed_ns)
		return a->elapsed_ns > b->elapsed_ns ? -1 : 1;
	return (a->rank > b->rank) - (a->rank < b->rank);
}

void print_ranks(struct output *out, const struct hwt_result *result)
{
	static const struct column columns[] = {
		{ "rank", COLUMN_RIGHT },
		{ "host" },
		{ "file" },
		{ "elapsed", COLUMN_RIGHT },
		{ "ended" },
		{ "command", COLUMN_WRAP },
		{ NULL },
	};
	size_t count = result->member_count, listed = HWT_MIN(count, RANKS_LISTED);
	struct hwt_result **members hwt_auto_free = NULL;
	bool commands_differ = false;
	struct table *table;

	if (!count)
		return;
	members = need(calloc(count, sizeof(struct hwt_result *)));
	for (size_t i = 0; i < count; i++) {
		members[i] = result->members[i];
		commands_differ |= !hwt_same_command(members[i], result);
	}
	if (listed < count)
		qsort(members, count, sizeof(struct hwt_result *), failed_then_slowest);
	putc('\n', out->file);
	table = table_new(out, NULL, columns);
	for (size_t i = 0; i < listed; i++) {
		add_member(table, members[i]);
		if (commands_differ)
			add_command(table, members[i]);
	}
	table_finish(table);
	if (listed < result->merged)
		output_text(out, STYLE_DIM,
			    "%zu of %zu are listed; hwtally report --each shows them all\n", listed,
			    result->merged);
}
