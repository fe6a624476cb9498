// SPDX-License-Identifier: MIT
/* Reads what -M is given: names, formulas and files. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "metric/metrics.h"

static int remember_name(struct hwt_metrics *metrics, const char *name)
{
	return hwt_append_owned(metrics->names, metrics->name_count, strdup(name));
}

int hwt_metrics_load(struct hwt_metrics *metrics, const char *path)
{
	char *text hwt_auto_free = NULL;
	int err = hwt_read_text(path, HWT_RECIPE_FILE_MAX, &text);

	if (!err && hwt_is_likwid_file(text))
		return hwt_metrics_read_likwid(metrics, path, text);
	return err ?: hwt_recipes_read(&metrics->sources[HWT_FROM_USER], path, text);
}

/* "@FILE" becomes a group of the file's metrics, so those for other processors are left out. */
static int read_file_item(struct hwt_metrics *metrics, const char *item)
{
	struct hwt_recipes *recipes = &metrics->sources[HWT_FROM_USER];
	struct hwt_entry line = { HWT_ENTRY_GROUP, hwt_recipes_keep(recipes, strdup(item)) };
	size_t first = recipes->count;
	int err = hwt_metrics_load(metrics, item + 1);

	for (size_t i = first; !err && i < recipes->count; i++) {
		if (recipes->entries[i]->kind != HWT_ENTRY_METRIC)
			continue;
		line.value = recipes->entries[i]->name;
		err = hwt_recipes_add(recipes, &line);
	}
	if (!err && !line.value)
		return hwt_fail(-EINVAL, "bad-recipe", "add a line NAME = FORMULA",
				"%s defines no metric", item + 1);
	return err ?: remember_name(metrics, item);
}

static int read_formula_item(struct hwt_metrics *metrics, const char *item)
{
	struct hwt_recipes *recipes = &metrics->sources[HWT_FROM_USER];
	char *name = hwt_recipes_keep(recipes, hwt_copy_with_plain_blanks(item)), *formula;
	const struct hwt_entry *earlier;

	if (!name)
		return hwt_no_memory();
	formula = strchr(name, '=');
	*formula++ = '\0';
	name = hwt_trim(name);
	formula = hwt_trim(formula);
	if (!hwt_formula_is_name(name) || strpbrk(name, ":@"))
		return hwt_fail(-EINVAL, "bad-formula", "write NAME=FORMULA",
				"'%.140s' cannot be a metric's name", name);
	earlier = hwt_recipes_find(recipes, HWT_ENTRY_METRIC, name, NULL);
	if (earlier && !earlier->file && strcmp(earlier->value, formula) != 0)
		return hwt_fail(-EINVAL, "bad-formula", "give each its own name",
				"two formulas are called %s", name);
	return hwt_recipes_add(recipes, &(struct hwt_entry){ .name = name, .value = formula }) ?:
		       remember_name(metrics, name);
}

/* Cuts the next item off a list, at a comma outside all brackets. */
static char *cut_item(char **list)
{
	char *item = *list, *end = item;
	int depth = 0;

	for (; *end && (*end != ',' || depth > 0); end++)
		depth += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');
	*list = *end ? end + 1 : NULL;
	*end = '\0';
	return hwt_trim(item);
}

/* Definitions are all read before any name is selected, so their order does not matter. */
static int read_list(struct hwt_metrics *metrics, const char *list)
{
	char *copy hwt_auto_free = strdup(list), *rest = copy;
	size_t before = metrics->name_count;
	int err = copy ? 0 : hwt_no_memory();

	while (!err && rest) {
		const char *item = cut_item(&rest);

		if (*item == '@')
			err = read_file_item(metrics, item);
		else if (strchr(item, '='))
			err = read_formula_item(metrics, item);
		else if (*item)
			err = remember_name(metrics, item);
	}
	if (!err && metrics->name_count == before)
		return hwt_fail(-EINVAL, "bad-input", "name one, such as llc",
				"the list of metrics is empty");
	return err;
}

int hwt_metrics_add(struct hwt_metrics *metrics, const char *list)
{
	size_t entries = metrics->sources[HWT_FROM_USER].count;
	size_t names = metrics->name_count, selected = metrics->selected.count;
	int err = read_list(metrics, list);

	for (size_t i = names; !err && i < metrics->name_count; i++)
		err = hwt_metrics_select(metrics, metrics->names[i]);
	if (!err)
		return hwt_metrics_sum_up(metrics);
	while (metrics->selected.count > selected)
		hwt_expressions_remove(&metrics->selected, metrics->selected.count - 1);
	while (metrics->name_count > names)
		free(metrics->names[--metrics->name_count]);
	hwt_recipes_truncate(&metrics->sources[HWT_FROM_USER], entries);
	return err;
}
