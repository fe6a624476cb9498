// SPDX-License-Identifier: MIT
/* What differs between two results besides the program. */
#include <inttypes.h>
#include <string.h>

#include <hwtally/conditions.h>

#include "commands/compare/compare.h"

#define warn(comparison, ...) \
	need(hwt_findings_add(&(comparison)->findings, HWT_WARNING, "results-differ", __VA_ARGS__))

struct named {
	const struct hwt_result *result;
	char name[2];
};

static void check_environments(struct comparison *comparison, struct named a, struct named b)
{
	const struct hwt_result *x = a.result, *y = b.result;

	if (!x->output || !y->output)
		return;
	if (x->fixed_environment != y->fixed_environment)
		warn(comparison, "measure both with --fixed-environment",
		     "the environments differ: only %s had the fixed one",
		     x->fixed_environment ? a.name : b.name);
	else if (x->environment_bytes != y->environment_bytes)
		warn(comparison, "measure both with --fixed-environment",
		     "the environments differ: %s had %" PRIu64 " bytes, and %s had %" PRIu64
		     "; a program spends some hundred instructions on each variable when it starts",
		     a.name, x->environment_bytes, b.name, y->environment_bytes);
}

static const char *output_phrase(const struct hwt_result *result)
{
	if (hwt_same(result->output, "null"))
		return "the null device";
	if (hwt_same(result->output, "pipe"))
		return "a pipe";
	return hwt_same(result->output, "file") ? "a file" : "a terminal";
}

static void check_outputs(struct comparison *comparison, struct named a, struct named b)
{
	if (a.result->output && b.result->output && !hwt_same(a.result->output, b.result->output))
		warn(comparison, "save results with hwtally compare --save",
		     "the outputs differ: %s wrote to %s, and %s to %s, which can change how much "
		     "work a program does",
		     a.name, output_phrase(a.result), b.name, output_phrase(b.result));
}

/* The shell that a result's command ran in, or NULL. */
static const char *shell_of(const struct hwt_result *result)
{
	for (size_t i = 1; i < result->command_count; i++)
		if (hwt_same(result->command[i], "-c") &&
		    hwt_word_in(result->command[0], "sh /bin/sh bash /bin/bash"))
			return strstr(result->command[0], "bash") ? "Bash" : "sh";
	return NULL;
}

/* Two commands that run side by side both get a shell, or neither does. */
static void check_shells(struct comparison *comparison, struct named a, struct named b)
{
	const char *x = shell_of(a.result), *y = shell_of(b.result);

	if (!a.result->command_count || !b.result->command_count || hwt_same(x, y) ||
	    (comparison->sources[SIDE_A]->is_command && comparison->sources[SIDE_B]->is_command))
		return;
	if (x && y)
		warn(comparison, "save results with hwtally compare --save",
		     "the shells differ: %s ran in %s, and %s in %s, whose work is counted too",
		     a.name, x, b.name, y);
	else if (x || y)
		warn(comparison, "write both commands in the same way",
		     "only %s ran in a shell, whose work is counted too", x ? a.name : b.name);
}

/* A file of perf's or a CSV file does not say what was counted. */
static bool knows_target(const struct hwt_result *result)
{
	return result->target && !hwt_findings_find(&result->findings, "imported");
}

int comparison_check_alike(struct comparison *comparison)
{
	const struct result_source *const *sources = comparison->sources;
	const struct hwt_result *x = sources[SIDE_A]->result, *y = sources[SIDE_B]->result;
	struct named a = { x, "A" }, b = { y, { operand_letter(comparison->operand) } };

	if (is_estimate(x) != is_estimate(y))
		return hwt_fail(-EINVAL, "not-comparable", "save both with --estimate, or neither",
				"%s is an estimate, and cannot be compared with the counts of %s",
				sources[is_estimate(y)]->name, sources[is_estimate(x)]->name);
	if (hwt_same(x->target, "regions") != hwt_same(y->target, "regions"))
		return hwt_fail(-EINVAL, "not-comparable", "save both in the same way",
				"the totals of %s cover its regions only",
				sources[hwt_same(y->target, "regions")]->name);
	comparison->models_differ =
		x->vendor && y->vendor &&
		(!hwt_same(x->vendor, y->vendor) || x->family != y->family || x->model != y->model);
	if (comparison->models_differ)
		warn(comparison, "measure both on one machine",
		     "the results come from different processors");
	if (knows_target(x) && knows_target(y) &&
	    hwt_same(x->target, "command") != hwt_same(y->target, "command"))
		warn(comparison, "measure both in the same way",
		     "the targets differ: %s counted '%s', and %s counted '%s'", a.name, x->target,
		     b.name, y->target);
	check_environments(comparison, a, b);
	check_outputs(comparison, a, b);
	check_shells(comparison, a, b);
	return hwt_compare_conditions(x, a.name, y, b.name, &comparison->findings) < 0 ? -ENOMEM :
											 0;
}
