// SPDX-License-Identifier: MIT
/* The processors that recipes are for: "intel-6-97:efficient", "amd-17-30..ff", "skylake". */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "metric/recipes.h"

#define SCOPE_MAX 1000

const char *const hwt_core_names[HWT_CORE_KINDS] = { "performance", "efficient" };
const char *const hwt_core_pmus[HWT_CORE_KINDS] = { "cpu_core", "cpu_atom" };

static const char *const vendors[] = {
	[HWT_VENDOR_OTHER] = "any",
	[HWT_VENDOR_INTEL] = "intel",
	[HWT_VENDOR_AMD] = "amd",
	[HWT_VENDOR_ARM] = "arm",
};

const char *hwt_model_name(char name[static HWT_MODEL_NAME_MAX], const struct hwt_chip *model)
{
	snprintf(name, HWT_MODEL_NAME_MAX, "%s-%x-%x", vendors[model->vendor], model->family,
		 model->model);
	return name;
}

static int index_of(const char *const *names, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (strcasecmp(names[i], name) == 0)
			return (int)i;
	return -1;
}

/* Reads "5e" or "10..1f". NULL stands for every number. */
static bool parse_bounds(char *text, unsigned int bounds[static 2])
{
	uint64_t low = 0, high = UINT_MAX;

	if (text) {
		char *dots = strstr(text, "..");

		if (dots)
			*dots = '\0';
		if (hwt_parse_u64(text, 16, &low) < 0 ||
		    hwt_parse_u64(dots ? dots + 2 : text, 16, &high) < 0)
			return false;
	}
	bounds[0] = (unsigned int)low;
	bounds[1] = (unsigned int)high;
	return low <= high && high <= UINT_MAX;
}

static bool parse_models(const char *word, struct hwt_chips *models)
{
	char copy[HWT_WORD_MAX], *core = copy, *rest;
	int vendor, kind;

	snprintf(copy, sizeof(copy), "%s", word);
	rest = strsep(&core, ":");
	kind = core ? index_of(hwt_core_names, HWT_CORE_KINDS, core) : 0;
	vendor = index_of(vendors, HWT_ARRAY_SIZE(vendors), strsep(&rest, "-"));
	if (kind < 0 || vendor < 0)
		return false;
	models->vendor = (enum hwt_vendor)vendor;
	models->cores = core ? 1U << kind : UINT_MAX;
	return parse_bounds(strsep(&rest, "-"), models->families) &&
	       parse_bounds(rest, models->models);
}

static int add_models(struct hwt_recipe_scope *scope, const struct hwt_chips *models, size_t count)
{
	if (scope->count + count > SCOPE_MAX)
		return hwt_fail(-E2BIG, "bad-recipe", NULL, "more than %d processors in one list",
				SCOPE_MAX);
	for (size_t i = 0; i < count; i++)
		if (hwt_append(scope->items, scope->count, models[i]) < 0)
			return hwt_no_memory();
	return 0;
}

static int unknown_processor(const struct hwt_recipes *recipes, const char *word)
{
	struct hwt_nearest nearest = { .wanted = word };

	for (; recipes; recipes = recipes->parent)
		for (size_t i = 0; i < recipes->count; i++)
			if (recipes->entries[i]->kind == HWT_ENTRY_CPUS)
				hwt_nearest_offer(&nearest, recipes->entries[i]->name);
	hwt_set_error("bad-recipe", "write VENDOR-FAMILY-MODEL in hex, such as intel-6-55",
		      "unknown processor '%s'", word);
	hwt_nearest_suggest(&nearest);
	return -EINVAL;
}

static int add_word(struct hwt_recipe_scope *scope, const struct hwt_recipes *recipes,
		    const char *word)
{
	struct hwt_chips models;

	if (parse_models(word, &models))
		return add_models(scope, &models, 1);
	for (const struct hwt_recipes *in = recipes; in; in = in->parent) {
		const struct hwt_entry *set = hwt_recipes_find(in, HWT_ENTRY_CPUS, word, NULL);

		if (set)
			return add_models(scope, set->scope->items, set->scope->count);
	}
	return unknown_processor(recipes, word);
}

int hwt_scope_parse(const struct hwt_recipe_scope **scope, struct hwt_recipes *recipes,
		    const char *list)
{
	struct hwt_recipe_scope *made = hwt_append_new(recipes->scopes, recipes->scope_count);
	char word[HWT_WORD_MAX];
	int err = made ? 0 : -ENOMEM;

	while (!err && hwt_next_word(&list, word))
		err = add_word(made, recipes, word);
	if (!err && !made->count)
		return hwt_fail(-EINVAL, "bad-recipe", "write [any] for all processors",
				"the list of processors is empty");
	*scope = made;
	return err;
}

static bool within(const unsigned int bounds[static 2], unsigned int number)
{
	return number >= bounds[0] && number <= bounds[1];
}

bool hwt_scope_has(const struct hwt_recipe_scope *scope, const struct hwt_chip *model)
{
	if (!scope || !model)
		return true;
	hwt_for_each_struct(models, scope->items, scope->count)
		if ((models->vendor == HWT_VENDOR_OTHER || models->vendor == model->vendor) &&
		    within(models->families, model->family) &&
		    within(models->models, model->model) && models->cores >> model->core & 1)
			return true;
	return false;
}
