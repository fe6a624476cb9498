// SPDX-License-Identifier: MIT
/* The functions in which a count changed, from the profiles of both sides. */
#include <math.h>
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/profile.h>

#include "commands/compare/compare.h"

#define FUNCTIONS_MAX 100

/* Among hundreds of functions, two standard errors would be passed by chance. */
#define STANDARD_ERRORS 3.5

/* A change is left out if it is below this share of the largest. */
#define SMALL_SHARE 0.001

#define UNNAMED "(code without a name)"
#define UNATTRIBUTED "(not attributed)"

/* One side's profile, and its event for the row at hand. */
struct view {
	const struct hwt_result *result;
	struct hwt_rows functions;
	struct hwt_rows modules;
	size_t event;
};

/* A compiler numbers its copies of a function, and the next build may number them differently. */
static char *plain_name(const char *function)
{
	static const char *const marks[] = { " [clone ",   ".isra.", ".constprop.", ".part.",
					     ".lto_priv.", ".llvm.", ".cold" };
	char *name = need(strdup(function));

	for (size_t i = 0; i < HWT_ARRAY_SIZE(marks); i++) {
		char *mark = strstr(name, marks[i]);
		const char *rest = mark ? mark + strlen(marks[i]) : NULL;

		if (mark && mark > name && (i == 0 || strchr(".0123456789", *rest)))
			*mark = '\0';
	}
	return name;
}

static bool has_module(const struct view *view, const char *module)
{
	hwt_for_each_struct(row, view->modules.items, view->modules.count)
		if (hwt_same(hwt_base_name(row->where.module), module))
			return true;
	return false;
}

/* A function on one side, until it has been paired. */
struct entry {
	struct function function;
	const char *shared_module; /* "" if only one side has its module, as with ./old and ./new */
	enum side side;
};

struct entries {
	struct entry *items;
	size_t count;
};

static bool is_sampled(const struct view *view)
{
	const struct hwt_profile_event *event = &view->result->profile->events[view->event];

	return !is_estimate(view->result) && event->samples < event->total;
}

static void add_entries(struct entries *entries, const struct view views[SIDES], enum side side)
{
	const struct view *view = &views[side];
	const struct hwt_profile_event *event = &view->result->profile->events[view->event];
	double scale = view->result->figures.counts[event->count]->scale;
	double period = scale * (double)(event->samples ? event->attributed : event->total) /
			(double)HWT_MAX(event->samples, 1);
	struct entry rest = { { need(strdup(UNATTRIBUTED)) }, "", side };

	hwt_for_each_struct(row, view->functions.items, view->functions.count) {
		const char *module = hwt_base_name(row->where.module);
		struct entry entry = { { plain_name(row->where.function ?: UNNAMED), module,
					 row->where.file },
				       module && has_module(&views[!side], module) ? module : "",
				       side };

		entry.function.values[side] = scale * (double)row->counts[view->event].value;
		/* Samples arrive by chance, so their number is also its own variance. */
		if (is_sampled(view))
			entry.function.variance = entry.function.values[side] * period;
		append_item(entries->items, entries->count, entry);
	}
	rest.function.values[side] = scale * (double)(event->total - event->attributed);
	if (is_sampled(view))
		rest.function.variance = fmax(rest.function.values[side], period) * period;
	append_item(entries->items, entries->count, rest);
}

static int order_keys(const struct entry *a, const struct entry *b)
{
	return strcmp(a->function.name, b->function.name) ?:
		       strcmp(a->shared_module, b->shared_module);
}

/* B comes first, so that a pair has the module and the file of the new build. */
static int order_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return order_keys(a, b) ?: (int)b->side - (int)a->side;
}

static double size_of_change(const struct function *function)
{
	return fabs(function->values[SIDE_B] - function->values[SIDE_A]);
}

static int order_changes(const void *left, const void *right)
{
	const struct function *a = left, *b = right;
	double x = size_of_change(a), y = size_of_change(b);

	return (x < y) - (x > y) ?: strcmp(a->name, b->name);
}

/* Takes the entries' names. */
static void pair_up(struct breakdown *breakdown, struct entries *entries)
{
	struct entry *end = entries->items + entries->count, *next;

	qsort(entries->items, entries->count, sizeof(*end), order_entries);
	for (struct entry *first = entries->items; first < end; first = next) {
		struct function *sum = &first->function;

		for (next = first + 1; next < end && order_keys(first, next) == 0; next++) {
			sum->values[next->side] += next->function.values[next->side];
			sum->variance += next->function.variance;
			free(next->function.name);
		}
		if (size_of_change(sum) > STANDARD_ERRORS * sqrt(sum->variance))
			append_item(breakdown->functions, breakdown->function_count, *sum);
		else
			free(sum->name);
	}
}

static void keep_largest(struct breakdown *breakdown)
{
	struct function *functions = breakdown->functions;
	size_t *count = &breakdown->function_count;

	if (*count)
		qsort(functions, *count, sizeof(*functions), order_changes);
	while (*count > FUNCTIONS_MAX ||
	       (*count &&
		size_of_change(&functions[*count - 1]) < SMALL_SHARE * size_of_change(functions)))
		free(functions[--*count].name);
}

static void add_breakdown(struct comparison *comparison, const struct row *row,
			  const struct view views[SIDES])
{
	struct breakdown breakdown = { row,
				       is_sampled(&views[SIDE_A]) || is_sampled(&views[SIDE_B]) };
	struct entries entries = { 0 };

	add_entries(&entries, views, SIDE_A);
	add_entries(&entries, views, SIDE_B);
	pair_up(&breakdown, &entries);
	free(entries.items);
	keep_largest(&breakdown);
	append_item(comparison->breakdowns, comparison->breakdown_count, breakdown);
}

static bool find_event(const struct comparison *comparison, const struct row *row,
		       struct view *view)
{
	const struct hwt_profile *profile = view->result->profile;

	for (view->event = 0; view->event < profile->event_count; view->event++)
		if (hwt_count_same_event(
			    comparison->events.counts[row->event],
			    view->result->figures.counts[profile->events[view->event].count],
			    !comparison->models_differ))
			return true;
	return false;
}

/* After a limit on a count, that count matters. After one on a metric or a time, any may. */
static bool is_wanted(const struct comparison *comparison, const struct row *wanted)
{
	bool any_failed = false;

	if (wanted->kind != KIND_COUNT || wanted->region || wanted->verdict == VERDICT_NONE)
		return false;
	hwt_for_each(row, comparison->rows, comparison->row_count) {
		if (row->outcome != OUTCOME_FAILED)
			continue;
		if (row->kind != KIND_COUNT || row->event == wanted->event)
			return true;
		any_failed = true;
	}
	return !any_failed;
}

static bool has_risen(const struct comparison *comparison)
{
	hwt_for_each(row, comparison->rows, comparison->row_count)
		if (row_has_risen(row))
			return true;
	return false;
}

static void note_absent_profile(struct comparison *comparison, const struct result_source *source)
{
	if (!source->is_command && !source->result->profile)
		need(hwt_findings_add(&comparison->findings, HWT_NOTE, "no-profile",
				      "save it with hwtally compare --profile --save",
				      "%s has no profile, so the functions that changed cannot be "
				      "named",
				      source->name));
}

void comparison_break_down(struct comparison *comparison, const struct report *report)
{
	struct view views[SIDES] = { { comparison->sources[SIDE_A]->result },
				     { comparison->sources[SIDE_B]->result } };
	bool needed = report->shows_functions || has_risen(comparison);

	for (enum side side = 0; needed && side < SIDES; side++)
		note_absent_profile(comparison, comparison->sources[side]);
	if (!views[SIDE_A].result->profile || !views[SIDE_B].result->profile ||
	    (!needed && report->gate_count))
		return;
	for (struct view *view = views; view < views + SIDES; view++)
		if (hwt_profile_group(&view->functions, view->result->profile, HWT_BY_FUNCTION) ||
		    hwt_profile_group(&view->modules, view->result->profile, HWT_BY_MODULE))
			need(NULL);
	hwt_for_each(row, comparison->rows, comparison->row_count)
		if (is_wanted(comparison, row) && find_event(comparison, row, &views[SIDE_A]) &&
		    find_event(comparison, row, &views[SIDE_B]))
			add_breakdown(comparison, row, views);
	for (struct view *view = views; view < views + SIDES; view++) {
		hwt_rows_clear(&view->functions);
		hwt_rows_clear(&view->modules);
	}
}

void breakdown_clear(struct breakdown *breakdown)
{
	hwt_for_each_struct(function, breakdown->functions, breakdown->function_count)
		free(function->name);
	free(breakdown->functions);
}
