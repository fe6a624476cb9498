// SPDX-License-Identifier: MIT
/* From what -M names to a selection of metrics. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "metric/metrics.h"

#define MAX_SELECTED 2000
#define ATOM_CORE_TYPE 0x20

static void look_at_machine(struct hwt_metrics *metrics)
{
	const struct hwt_processor *processor = hwt_machine_processor(metrics->machine);
	const struct hwt_core_type *type;
	bool has[HWT_CORE_KINDS] = { false };

	for (size_t i = 0; (type = hwt_machine_core_type(metrics->machine, i)); i++)
		has[type->hybrid_type == ATOM_CORE_TYPE ? HWT_EFFICIENT : HWT_PERFORMANCE] = true;
	metrics->hybrid = has[HWT_PERFORMANCE] && has[HWT_EFFICIENT];
	metrics->model =
		(struct hwt_model){ processor->kind, processor->family, processor->model,
				    has[HWT_PERFORMANCE] ? HWT_PERFORMANCE : HWT_EFFICIENT };
}

int hwt_metrics_new(struct hwt_metrics **metrics, struct hwt_machine *machine, const char *catalog)
{
	struct hwt_metrics *made = calloc(1, sizeof(*made));
	int err;

	*metrics = NULL;
	if (!made)
		return hwt_no_memory();
	made->machine = machine;
	made->books[HWT_FROM_USER].parent = &made->books[HWT_FROM_LIBRARY];
	err = hwt_set_string(&made->catalog, catalog);
	for (const struct hwt_recipe_file *file = hwt_recipe_files; !err && file->name; file++)
		err = hwt_book_read(&made->books[HWT_FROM_LIBRARY], file->name, file->text);
	if (err) {
		hwt_metrics_free(made);
		return err;
	}
	if (machine)
		look_at_machine(made);
	*metrics = made;
	return 0;
}

void hwt_metrics_free(struct hwt_metrics *metrics)
{
	if (!metrics)
		return;
	hwt_bounds_clear(&metrics->selected);
	hwt_findings_clear(&metrics->findings);
	hwt_findings_clear(&metrics->given_up);
	for (size_t i = 0; i < metrics->inputs.count; i++)
		hwt_input_free(metrics->inputs.items[i]);
	for (size_t i = 0; i < metrics->name_count; i++)
		free(metrics->names[i]);
	for (size_t i = 0; i < HWT_SOURCES; i++)
		hwt_book_clear(&metrics->books[i]);
	free(metrics->inputs.items);
	free(metrics->names);
	free(metrics->events);
	free(metrics->catalog);
	free(metrics);
}

bool hwt_metrics_hide(const struct hwt_metrics *metrics, enum hwt_source source, const char *name)
{
	for (const struct hwt_book *book = metrics->books; book < metrics->books + source; book++)
		if (hwt_book_find(book, HWT_ENTRY_GROUP, name, NULL) ||
		    hwt_book_find(book, HWT_ENTRY_METRIC, name, NULL))
			return true;
	return false;
}

const char *hwt_metrics_prefix(const struct hwt_metrics *metrics, enum hwt_source source,
			       const char *name)
{
	if (source == HWT_FROM_CATALOG && hwt_metrics_hide(metrics, source, name))
		return HWT_CATALOG_PREFIX;
	return "";
}

static int unknown_metric(const struct hwt_metrics *metrics, const char *name)
{
	struct hwt_nearest nearest = { .wanted = name };

	for (enum hwt_source source = 0; source < HWT_FROM_RESULT; source++) {
		const struct hwt_book *book = &metrics->books[source];

		for (size_t i = 0; i < book->count; i++)
			if (book->entries[i]->kind == HWT_ENTRY_METRIC ||
			    book->entries[i]->kind == HWT_ENTRY_GROUP)
				hwt_nearest_offer(&nearest, book->entries[i]->name);
	}
	hwt_set_error("unknown-metric",
		      hwt_formula_is_name(name) ?
			      "`hwtally list --metrics` names them; a vendor's needs --catalog" :
			      "write a formula as NAME=FORMULA, and a file as @FILE",
		      "unknown metric or group '%s'", name);
	hwt_nearest_suggest(&nearest);
	return -ENOENT;
}

/*
 * Finds the source of wish->name, from wish->source on. Returns 1 for a group, 0 for a metric.
 * Group `ipc` has the metric `ipc`, so which of the two is meant depends on who asks.
 */
static int look_up(struct hwt_metrics *metrics, struct hwt_wish *wish, bool prefer_group)
{
	if (strncasecmp(wish->name, HWT_CATALOG_PREFIX, strlen(HWT_CATALOG_PREFIX)) == 0) {
		wish->name += strlen(HWT_CATALOG_PREFIX);
		wish->source = HWT_FROM_CATALOG;
	}
	for (; wish->source < HWT_FROM_RESULT; wish->source++) {
		const struct hwt_book *book = &metrics->books[wish->source];
		const struct hwt_entry *group, *metric;
		int err = wish->source == HWT_FROM_CATALOG ? hwt_metrics_read_catalog(metrics) : 0;

		if (err)
			return err;
		group = hwt_book_find(book, HWT_ENTRY_GROUP, wish->name, NULL);
		metric = hwt_book_find(book, HWT_ENTRY_METRIC, wish->name, NULL);
		/* Of a catalog's group and metric, only the case may tell which is meant. */
		if (group && metric && wish->source == HWT_FROM_CATALOG)
			return strcmp(metric->name, wish->name) != 0 &&
			       strcmp(group->name, wish->name) == 0;
		if (group || metric)
			return group && (prefer_group || !metric);
	}
	return unknown_metric(metrics, wish->name);
}

/* Cuts "@efficient" and ":u" off the end of `name`, and puts them in the wish. */
static int read_suffixes(const struct hwt_metrics *metrics, char *name, struct hwt_wish *wish)
{
	char *rings = strrchr(name, ':'), *core;

	wish->name = name;
	if (rings && (strcasecmp(rings, ":u") == 0 || strcasecmp(rings, ":k") == 0)) {
		wish->rings = strchr("uU", rings[1]) ? "u" : "k";
		*rings = '\0';
	}
	core = strrchr(name, '@');
	for (int i = 0; core && i < HWT_CORE_KINDS; i++) {
		if (strcasecmp(core + 1, hwt_core_names[i]) != 0)
			continue;
		if (metrics->machine && !metrics->hybrid)
			return hwt_fail(-EINVAL, "bad-input", "leave it out",
					"'%s' needs a processor with two core types", core);
		wish->core = i;
		*core = '\0';
		break;
	}
	return 0;
}

/* The groups that are being expanded, innermost first. */
struct trail {
	const struct trail *outer;
	const struct hwt_wish *group;
	unsigned int depth;
};

static int check_trail(const struct trail *trail)
{
	const struct hwt_wish *group = trail->group;

	if (trail->depth == HWT_METRIC_MAX_DEPTH)
		return hwt_fail(-E2BIG, "bad-recipe", NULL, "groups hold groups more than %d deep",
				HWT_METRIC_MAX_DEPTH);
	while ((trail = trail->outer))
		if (trail->group->source == group->source &&
		    strcasecmp(trail->group->name, group->name) == 0)
			return hwt_fail(-ELOOP, "bad-recipe", NULL,
					"a cycle of groups: %s holds itself", group->name);
	return 0;
}

/* NOLINTBEGIN(misc-no-recursion): HWT_METRIC_MAX_DEPTH bounds it. */
static int expand_group(struct hwt_metrics *metrics, const struct hwt_wish *wish,
			const struct trail *outer, struct hwt_bounds *bounds);

static int expand_line(struct hwt_metrics *metrics, const struct hwt_entry *line,
		       const struct trail *trail, struct hwt_bounds *bounds)
{
	const char *list = line->value;
	char name[HWT_WORD_MAX];
	int err = 0;

	while (!err && hwt_next_word(&list, name)) {
		struct hwt_wish member = *trail->group;

		member.extra |= line->kind == HWT_ENTRY_EXTRAS;
		err = read_suffixes(metrics, name, &member) ?: look_up(metrics, &member, false);
		if (err < 0)
			hwt_entry_prefix_error(line);
		else if (bounds->count >= MAX_SELECTED)
			err = hwt_fail(-E2BIG, "bad-recipe", NULL, "more than %d metrics",
				       MAX_SELECTED);
		else if (err)
			err = expand_group(metrics, &member, trail, bounds);
		else
			err = hwt_metrics_bind(metrics, &member, bounds);
	}
	return err;
}

static int expand_group(struct hwt_metrics *metrics, const struct hwt_wish *wish,
			const struct trail *outer, struct hwt_bounds *bounds)
{
	const struct hwt_book *book = &metrics->books[wish->source];
	struct trail trail = { outer, wish, outer ? outer->depth + 1 : 0 };
	struct hwt_model efficient = metrics->model;
	int err = check_trail(&trail);

	efficient.core = metrics->hybrid ? HWT_EFFICIENT : efficient.core;
	for (size_t i = 0; !err && i < book->count; i++) {
		const struct hwt_entry *line = book->entries[i];

		/* Extras, such as the kernel's share, make no sense for one ring. */
		if ((line->kind == HWT_ENTRY_GROUP ||
		     (line->kind == HWT_ENTRY_EXTRAS && !*wish->rings)) &&
		    strcasecmp(line->name, wish->name) == 0 &&
		    (hwt_scope_has(line->scope, &metrics->model) ||
		     hwt_scope_has(line->scope, &efficient)))
			err = expand_line(metrics, line, &trail, bounds);
	}
	return err;
}
/* NOLINTEND(misc-no-recursion) */

int hwt_metrics_expand(struct hwt_metrics *metrics, const struct hwt_wish *wish, bool group,
		       struct hwt_bounds *bounds)
{
	return group ? expand_group(metrics, wish, NULL, bounds) :
		       hwt_metrics_bind(metrics, wish, bounds);
}

/* A group is the part of it that the machine has. If that is nothing, all of it is missing. */
static void trim_group(struct hwt_machine *machine, struct hwt_bounds *bounds)
{
	bool any = false;

	for (size_t i = 0; i < bounds->count; i++)
		any |= !bounds->items[i]->lack.count && !bounds->items[i]->extra;
	for (size_t i = bounds->count; i-- > 0;) {
		const struct hwt_bound *bound = bounds->items[i];

		if ((any && bound->lack.count) ||
		    (bound->extra && !hwt_bound_is_countable(machine, bound)))
			hwt_bounds_remove(bounds, i);
	}
}

/* Moves the metrics that are not selected yet into the selection. */
static int adopt(struct hwt_metrics *metrics, struct hwt_bounds *found)
{
	struct hwt_bounds *selected = &metrics->selected;
	size_t kept = 0;
	int err = 0;

	for (size_t i = 0; i < found->count; i++) {
		struct hwt_bound *bound = found->items[i];
		size_t same = 0;

		while (same < selected->count &&
		       strcmp(selected->items[same]->name, bound->name) != 0)
			same++;
		if (same < selected->count)
			selected->items[same]->extra &= bound->extra;
		else if (selected->count == MAX_SELECTED)
			err = hwt_fail(-E2BIG, "bad-input", NULL, "more than %d metrics",
				       MAX_SELECTED);
		else if (hwt_append(selected->items, selected->count, bound) < 0)
			err = hwt_no_memory();
		else
			continue;
		found->items[kept++] = bound;
	}
	found->count = kept;
	return err;
}

static int select_wish(struct hwt_metrics *metrics, const struct hwt_wish *wish, bool group)
{
	struct hwt_bounds found = { 0 };
	int err = hwt_metrics_expand(metrics, wish, group, &found);

	trim_group(metrics->machine, &found);
	if (!err && !found.count && metrics->machine)
		err = hwt_fail(-ENODEV, "unsupported-metric", NULL,
			       "group %s has no metrics for this processor", wish->name);
	err = err ?: adopt(metrics, &found);
	hwt_bounds_clear(&found);
	return err;
}

static int select_name(struct hwt_metrics *metrics, const char *text)
{
	struct hwt_wish wish = { .rings = "", .core = -1 };
	char *name = strdup(text);
	int found = name ? read_suffixes(metrics, name, &wish) : hwt_no_memory();

	found = found ?: look_up(metrics, &wish, true);
	if (found >= 0)
		found = select_wish(metrics, &wish, found);
	free(name);
	return found;
}

static int select_saved(struct hwt_metrics *metrics, const char *name)
{
	struct hwt_wish wish = { .source = HWT_FROM_RESULT, .name = name, .rings = "", .core = -1 };

	return select_wish(metrics, &wish, false);
}

/* Makes all that follows from the selected metrics. */
static int sum_up(struct hwt_metrics *metrics)
{
	int err = 0;

	hwt_findings_clear(&metrics->findings);
	for (size_t i = 0; !err && i < metrics->selected.count; i++) {
		const struct hwt_bound *bound = metrics->selected.items[i];

		err = hwt_findings_append(&metrics->findings, &bound->lack) ?:
			      hwt_findings_append(&metrics->findings, &bound->caveats);
	}
	return err								   ?:
		       hwt_findings_append(&metrics->findings, &metrics->given_up) ?:
		       hwt_metrics_compare_senses(metrics)			   ?:
		       hwt_metrics_group_events(metrics);
}

static int remember_name(struct hwt_metrics *metrics, const char *name)
{
	char *copy = strdup(name);

	if (copy && hwt_append(metrics->names, metrics->name_count, copy) == 0)
		return 0;
	free(copy);
	return hwt_no_memory();
}

int hwt_metrics_load(struct hwt_metrics *metrics, const char *path)
{
	char *text;
	int err = hwt_read_text(path, HWT_RECIPE_FILE_MAX, &text);

	if (err)
		return err;
	err = hwt_book_read(&metrics->books[HWT_FROM_USER], path, text);
	free(text);
	return err;
}

static int read_file_item(struct hwt_metrics *metrics, const char *path)
{
	const struct hwt_book *book = &metrics->books[HWT_FROM_USER];
	size_t first = book->count, names = metrics->name_count;
	int err = hwt_metrics_load(metrics, path);

	for (size_t i = first; !err && i < book->count; i++)
		if (book->entries[i]->kind == HWT_ENTRY_METRIC)
			err = remember_name(metrics, book->entries[i]->name);
	if (!err && metrics->name_count == names)
		return hwt_fail(-EINVAL, "bad-recipe", "add a line NAME = FORMULA",
				"%s defines no metric", path);
	return err;
}

static int read_formula_item(struct hwt_metrics *metrics, const char *item)
{
	struct hwt_book *book = &metrics->books[HWT_FROM_USER];
	char *name = hwt_book_keep(book, strdup(item)), *formula;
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
	earlier = hwt_book_find(book, HWT_ENTRY_METRIC, name, NULL);
	if (earlier && !earlier->file && strcmp(earlier->value, formula) != 0)
		return hwt_fail(-EINVAL, "bad-formula", "give each its own name",
				"two formulas are called %s", name);
	return hwt_book_add(book, &(struct hwt_entry){ .name = name, .value = formula }) ?:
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
	char *copy = strdup(list), *rest = copy;
	size_t before = metrics->name_count;
	int err = copy ? 0 : hwt_no_memory();

	while (!err && rest) {
		const char *item = cut_item(&rest);

		if (*item == '@')
			err = read_file_item(metrics, item + 1);
		else if (strchr(item, '='))
			err = read_formula_item(metrics, item);
		else if (*item)
			err = remember_name(metrics, item);
	}
	free(copy);
	if (!err && metrics->name_count == before)
		return hwt_fail(-EINVAL, "bad-input", "name one, such as llc",
				"the list of metrics is empty");
	return err;
}

int hwt_metrics_add(struct hwt_metrics *metrics, const char *list)
{
	size_t entries = metrics->books[HWT_FROM_USER].count;
	size_t names = metrics->name_count, selected = metrics->selected.count;
	int err = read_list(metrics, list);

	for (size_t i = names; !err && i < metrics->name_count; i++)
		err = select_name(metrics, metrics->names[i]);
	if (!err)
		return sum_up(metrics);
	while (metrics->selected.count > selected)
		hwt_bounds_remove(&metrics->selected, metrics->selected.count - 1);
	while (metrics->name_count > names)
		free(metrics->names[--metrics->name_count]);
	hwt_book_truncate(&metrics->books[HWT_FROM_USER], entries);
	return err;
}

static int add_saved_line(struct hwt_book *book, enum hwt_entry_kind kind, const char *name,
			  const char *value)
{
	if (!value)
		return 0;
	return hwt_book_add(book,
			    &(struct hwt_entry){ .kind = kind,
						 .name = hwt_book_keep(book, strdup(name)),
						 .value = hwt_book_keep(book, strdup(value)) });
}

static int add_saved_figures(struct hwt_metrics *metrics, const struct hwt_figures *figures)
{
	struct hwt_book *book = &metrics->books[HWT_FROM_RESULT];
	int err = 0;

	for (size_t i = 0; !err && i < figures->metric_count; i++) {
		const struct hwt_metric *metric = figures->metrics[i];
		const char *name = metric->name, *range;
		char plain[HWT_WORD_MAX];

		if (!metric->formula || hwt_book_find(book, HWT_ENTRY_METRIC, name, NULL))
			continue;
		snprintf(plain, sizeof(plain), "%.*s", (int)strcspn(name, ":@"), name);
		range = hwt_book_value(&metrics->books[HWT_FROM_LIBRARY], HWT_ENTRY_RANGE, plain,
				       NULL);
		err = add_saved_line(book, HWT_ENTRY_METRIC, name, metric->formula);
		err = err ?: add_saved_line(book, HWT_ENTRY_UNIT, name, metric->unit);
		err = err ?: add_saved_line(book, HWT_ENTRY_MEANING, name, metric->description);
		err = err ?: add_saved_line(book, HWT_ENTRY_RANGE, name, range);
		err = err ?: select_saved(metrics, name);
	}
	return err;
}

int hwt_metrics_add_saved(struct hwt_metrics *metrics, const struct hwt_result *result)
{
	size_t before = metrics->selected.count;
	int err = add_saved_figures(metrics, &result->figures);

	for (size_t i = 0; !err && i < result->region_count; i++)
		err = add_saved_figures(metrics, &result->regions[i]->figures);
	return err || metrics->selected.count == before ? err : sum_up(metrics);
}

static enum hwt_vendor vendor_of(const char *name)
{
	if (hwt_same(name, "GenuineIntel"))
		return HWT_VENDOR_INTEL;
	if (hwt_same(name, "AuthenticAMD"))
		return HWT_VENDOR_AMD;
	return hwt_same(name, "ARM") ? HWT_VENDOR_ARM : HWT_VENDOR_OTHER;
}

/* A result does not record core types, but the names of its recipes' events do. */
static bool names_core_types(const struct hwt_figures *figures)
{
	for (size_t i = 0; i < figures->count_count; i++)
		for (int core = 0; core < HWT_CORE_KINDS; core++) {
			const char *at = strchr(figures->counts[i]->event, '@');

			if (at && strstr(at, hwt_core_names[core]) == at + 1)
				return true;
		}
	return false;
}

int hwt_metrics_follow(struct hwt_metrics *metrics, const struct hwt_result *result)
{
	struct hwt_model model = { vendor_of(result->vendor), result->family, result->model };
	const struct hwt_book *saved = &metrics->books[HWT_FROM_RESULT];
	bool hybrid;
	int err = 0;

	if (metrics->machine || !result->vendor)
		return 0;
	hybrid = names_core_types(&result->figures);
	if (hybrid == metrics->hybrid && memcmp(&model, &metrics->model, sizeof(model)) == 0)
		return 0;
	metrics->model = model;
	metrics->hybrid = hybrid;
	hwt_bounds_clear(&metrics->selected);
	for (size_t i = 0; !err && i < saved->count; i++)
		if (saved->entries[i]->kind == HWT_ENTRY_METRIC)
			err = select_saved(metrics, saved->entries[i]->name);
	for (size_t i = 0; !err && i < metrics->name_count; i++)
		err = select_name(metrics, metrics->names[i]);
	return err ?: sum_up(metrics);
}

const char *hwt_metrics_events(struct hwt_metrics *metrics)
{
	return metrics->events ?: "";
}

const struct hwt_findings *hwt_metrics_findings(const struct hwt_metrics *metrics)
{
	return &metrics->findings;
}

int hwt_metrics_give_up(struct hwt_metrics *metrics, const char *event,
			const struct hwt_finding *why)
{
	struct hwt_bounds *selected = &metrics->selected;
	size_t before = selected->count;

	for (size_t i = 0; i < selected->count; i++)
		if (!selected->items[i]->extra &&
		    hwt_inputs_find(&selected->items[i]->inputs, event) >= 0)
			return 0;
	for (size_t i = selected->count; i-- > 0;) {
		if (hwt_inputs_find(&selected->items[i]->inputs, event) < 0)
			continue;
		if (!hwt_findings_add(&metrics->given_up, HWT_NOTE, why->cause, why->fix,
				      "%s is left out: %s", selected->items[i]->name, why->message))
			return hwt_no_memory();
		hwt_bounds_remove(selected, i);
	}
	return selected->count == before ? 0 : sum_up(metrics) ?: 1;
}
