// SPDX-License-Identifier: MIT
/*
 * The first line is what -M takes, and a formula in each vendor's language. If it has an @, the
 * other lines are a file of recipes. What is selected is worked out from made-up counts.
 */
#include <hwtally/event.h>
#include <hwtally/metric.h>

#include "fuzz.h"
#include "metric/formula.h"

static void parse_as(const char *text, enum hwt_dialect dialect)
{
	struct hwt_formula formula = { 0 };

	hwt_formula_parse(&formula, text, dialect);
	hwt_formula_clear(&formula);
}

static void add_counts(struct hwt_result *result, struct hwt_machine *machine, const char *list)
{
	struct hwt_events *events;

	if (!*list || hwt_events_parse(&events, machine, NULL, list))
		return;
	for (size_t i = 0; i < events->count; i++) {
		struct hwt_count *count =
			need(hwt_figures_add_count(&result->figures, events->items[i]->name));

		count->status = HWT_COUNTED;
		count->value = 1000 * i;
		count->rings = events->items[i]->rings;
		count->group = events->items[i]->group;
	}
	hwt_events_free(events);
}

static void work_out(struct hwt_metrics *metrics, size_t size)
{
	struct hwt_result *result = need(hwt_result_new());

	check(hwt_set_string(&result->backend, "perf") == 0);
	result->elapsed_ns = 1000;
	add_counts(result, fuzz_machine(size), hwt_metrics_events(metrics));
	if (hwt_result_add_metrics(result, metrics) == 0)
		fuzz_use_result(result, size);
	hwt_result_free(result);
}

void fuzz(char *input, size_t size)
{
	char *recipes = input, *list = strsep(&recipes, "\n"), *own = NULL;
	struct hwt_metrics *metrics;

	parse_as(list, HWT_DIALECT_PERFMON);
	parse_as(list, HWT_DIALECT_LINUX);
	/* An @ could name any file, so it is made to name ours. */
	if (strchr(list, '@')) {
		recipes = recipes ?: list;
		list = own =
			need(hwt_format("@%s", fuzz_write(FIRST_FILE, recipes, strlen(recipes))));
	}
	check(hwt_metrics_new(&metrics, fuzz_machine(size), NULL) == 0);
	if (hwt_metrics_add(metrics, list) == 0)
		work_out(metrics, size);
	hwt_metrics_free(metrics);
	free(own);
}
