// SPDX-License-Identifier: MIT
/* Formulas and recipe files from a seeded generator, mainly for the sanitizers to watch. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "metric/metrics.h"
#include "unit.h"

static unsigned int seed = 7;

#define PICK(words) ((words)[(size_t)rand_r(&seed) % HWT_ARRAY_SIZE(words)])

/* NOLINTNEXTLINE(misc-no-recursion) */
static void write_formula(char **text, int depth)
{
	static const char *const leaves[] = { "a", "b-c", "[d/x=1,y/]", "2", "0.1", "1e-3" };
	static const char *const joints[] = { "+", "-", "*", "/", "%", "<", ">=", "&", "|", "^" };
	static const char *const shapes[] = { "_ J _", "(_ J _)", "-_", "max(_, _)",
					      "(_ if _ else _)" };

	if (!depth) {
		hwt_append_string(text, "%s", PICK(leaves));
		return;
	}
	for (const char *shape = PICK(shapes); *shape; shape++) {
		if (*shape == '_')
			write_formula(text, rand_r(&seed) % depth);
		else if (*shape == 'J')
			hwt_append_string(text, "%s", PICK(joints));
		else
			hwt_append_string(text, "%c", *shape);
	}
}

static struct hwt_result *make_result(void)
{
	static const char *const names[] = { "a", "b-c", "d/x=1,y/" };
	struct hwt_result *result = hwt_result_new();

	for (size_t i = 0; i < HWT_ARRAY_SIZE(names); i++) {
		struct hwt_count *count = hwt_figures_add_count(&result->figures, names[i]);

		count->status = HWT_COUNTED;
		count->value = (uint64_t)rand_r(&seed) % 5;
	}
	return result;
}

/* A merged job gets its metrics from the text that was saved with them. */
static void saved_text_gives_the_same_value(void **state)
{
	for (int i = 0; i < 300; i++) {
		struct hwt_result *result = make_result();
		struct hwt_metrics *first, *again;
		char *text = hwt_format("x=");
		struct hwt_metric before;

		write_formula(&text, 6);
		assert_int_equal(hwt_metrics_new(&first, NULL, NULL), 0);
		assert_int_equal(hwt_metrics_new(&again, NULL, NULL), 0);
		assert_int_equal(hwt_metrics_add(first, text), 0);
		assert_int_equal(hwt_result_add_metrics(result, first), 0);
		before = *result->figures.metrics[0];
		assert_int_equal(hwt_metrics_add_saved(again, result), 0);
		assert_int_equal(hwt_result_add_metrics(result, again), 0);
		assert_int_equal(result->figures.metric_count, 1);
		assert_int_equal(result->figures.metrics[0]->status, before.status);
		assert_true(result->figures.metrics[0]->value == before.value);
		hwt_metrics_free(first);
		hwt_metrics_free(again);
		hwt_result_free(result);
		free(text);
	}
}

static char *jumble(void)
{
	static const char *const pieces[] = {
		"a", "b",  "=",	 "(",	   ")",	     "[",	"]",	  " ",	   ",",	     "\n",
		"#", "\\", "-",	 "1",	   "/",	     "@",	":u",	  " if ",  " else ", "min(",
		".", "e",  "a=", "group ", "event ", "[intel]", "range ", "cpus ", "\xff",   "llc",
	};
	char *text = hwt_format("%s", "");

	for (int i = rand_r(&seed) % 12; i > 0; i--)
		hwt_append_string(&text, "%s", PICK(pieces));
	return text;
}

static void a_refused_list_changes_nothing(void **state)
{
	struct hwt_machine *machine;
	size_t refused = 0;

	assert_int_equal(hwt_machine_open(&machine, NULL), 0);
	for (int i = 0; i < 400; i++) {
		struct hwt_metrics *metrics;
		char *text = jumble(), *list = hwt_format("branch,x=1%s", text);

		assert_int_equal(hwt_metrics_new(&metrics, machine, NULL), 0);
		assert_int_equal(hwt_metrics_add(metrics, "faults=[page-faults]"), 0);
		if (hwt_metrics_add(metrics, list) < 0) {
			refused++;
			assert_int_equal(hwt_metrics_add(metrics, "x=2 * faults"), 0);
			assert_int_equal(metrics->selected.count, 2);
			assert_string_equal(hwt_metrics_events(metrics), "page-faults");
		}
		hwt_metrics_free(metrics);
		free(list);
		free(text);
	}
	assert_in_range(refused, 100, 399);
	hwt_machine_close(machine);
}

static void a_refused_file_names_its_line(void **state)
{
	for (int i = 0; i < 20000; i++) {
		struct hwt_recipes recipes = { 0 };
		struct hwt_formula formula;
		char *text = jumble();

		if (hwt_recipes_read(&recipes, "file", text) < 0) {
			assert_int_equal(recipes.count, 0);
			assert_memory_equal(hwt_last_finding()->message, "file:", 5);
		}
		if (hwt_formula_parse(&formula, text, (enum hwt_dialect)(i % 3)) < 0)
			assert_memory_equal(hwt_last_finding()->message, "column ", 7);
		hwt_formula_clear(&formula);
		hwt_recipes_clear(&recipes);
		free(text);
	}
}

/* A misspelt name in a section for another processor would otherwise show only there. */
static void built_in_lines_are_about_what_is_defined(void **state)
{
	struct hwt_metrics *metrics;
	const struct hwt_recipes *recipes;

	assert_int_equal(hwt_metrics_new(&metrics, NULL, NULL), 0);
	recipes = &metrics->sources[HWT_FROM_LIBRARY];
	for (size_t i = 0; i < recipes->count; i++) {
		const struct hwt_entry *entry = recipes->entries[i];
		bool defined = entry->kind == HWT_ENTRY_CPUS;
		struct hwt_formula formula;

		for (enum hwt_entry_kind kind = 0; kind <= HWT_ENTRY_GROUP; kind++)
			defined |= hwt_recipes_find(recipes, kind, entry->name, NULL) != NULL;
		if (!defined || (entry->kind == HWT_ENTRY_METRIC &&
				 !hwt_recipes_find(recipes, HWT_ENTRY_MEANING, entry->name, NULL)))
			fail_msg("%s:%u: %s", entry->file, entry->line, entry->name);
		if (entry->kind > HWT_ENTRY_LET)
			continue;
		assert_int_equal(hwt_formula_parse(&formula, entry->value, HWT_DIALECT_OURS), 0);
		hwt_formula_clear(&formula);
	}
	hwt_metrics_free(metrics);
}

static int count_recipe(const struct hwt_recipe *recipe, void *count)
{
	assert_true(!recipe->members != !recipe->formula);
	++*(size_t *)count;
	return 0;
}

static void a_hybrid_machines_catalog_is_listed(void **state)
{
	char *dump = strdup(shared_data("cpuid/alderlake.txt"));
	struct hwt_metrics *metrics;
	struct hwt_machine *machine;
	size_t count = 0;

	assert_int_equal(hwt_machine_open(&machine, dump), 0);
	assert_int_equal(hwt_metrics_new(&metrics, machine, shared_data("perfmon")), 0);
	assert_int_equal(hwt_metrics_list(metrics, count_recipe, &count), 0);
	assert_in_range(count, 250, 500);
	hwt_metrics_free(metrics);
	hwt_machine_close(machine);
	free(dump);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(saved_text_gives_the_same_value),
		cmocka_unit_test(a_refused_list_changes_nothing),
		cmocka_unit_test(a_refused_file_names_its_line),
		cmocka_unit_test(built_in_lines_are_about_what_is_defined),
		cmocka_unit_test(a_hybrid_machines_catalog_is_listed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
