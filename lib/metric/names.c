// SPDX-License-Identifier: MIT
/* What the name of a metric or a group stands for. */
#include <string.h>

#include <hwtally/util.h>

#include "metric/metrics.h"

bool hwt_metrics_hide(const struct hwt_metrics *metrics, enum hwt_recipe_source source,
		      const char *name)
{
	for (const struct hwt_recipes *recipes = metrics->sources;
	     recipes < metrics->sources + source; recipes++)
		if (hwt_recipes_find(recipes, HWT_ENTRY_GROUP, name, NULL) ||
		    hwt_recipes_find(recipes, HWT_ENTRY_METRIC, name, NULL))
			return true;
	return false;
}

const char *hwt_metrics_prefix(const struct hwt_metrics *metrics, enum hwt_recipe_source source,
			       const char *name)
{
	if (source == HWT_FROM_CATALOG && hwt_metrics_hide(metrics, source, name))
		return HWT_CATALOG_PREFIX;
	return "";
}

static int unknown_metric(const struct hwt_metrics *metrics, const char *name)
{
	const char *fix = "`hwtally list --metrics` names them; a vendor's needs --catalog";
	struct hwt_nearest nearest = { .wanted = name };

	for (enum hwt_recipe_source source = 0; source < HWT_FROM_RESULT; source++) {
		const struct hwt_recipes *recipes = &metrics->sources[source];

		hwt_for_each(entry, recipes->entries, recipes->count)
			if (entry->kind == HWT_ENTRY_METRIC || entry->kind == HWT_ENTRY_GROUP)
				hwt_nearest_offer(&nearest, entry->name);
	}
	if (!hwt_formula_is_name(name))
		fix = "write a formula as NAME=FORMULA, and a file as @FILE";
	else if (!metrics->machine)
		fix = "`hwtally list --metrics` names them; choose a vendor's when you count";
	hwt_set_error("unknown-metric", fix, "unknown metric or group '%s'", name);
	if (!strpbrk(name, "/*+("))
		hwt_nearest_suggest(&nearest);
	return -ENOENT;
}

static int find_source(struct hwt_metrics *metrics, struct hwt_metric_request *request,
		       bool prefer_group)
{
	if (strncasecmp(request->name, HWT_CATALOG_PREFIX, strlen(HWT_CATALOG_PREFIX)) == 0) {
		request->name += strlen(HWT_CATALOG_PREFIX);
		request->source = HWT_FROM_CATALOG;
	}
	for (; request->source < HWT_FROM_RESULT; request->source++) {
		const struct hwt_recipes *recipes = &metrics->sources[request->source];
		const struct hwt_entry *group, *metric;
		int err = 0;

		if (request->source == HWT_FROM_LIBRARY)
			err = hwt_metrics_read_built_in(metrics, request->name);
		else if (request->source == HWT_FROM_CATALOG)
			err = hwt_metrics_read_catalog(metrics);
		if (err)
			return err;
		group = hwt_recipes_find(recipes, HWT_ENTRY_GROUP, request->name, NULL);
		metric = hwt_recipes_find(recipes, HWT_ENTRY_METRIC, request->name, NULL);
		/* Of a catalog's group and metric, only the case may tell which is meant. */
		if (group && metric && request->source == HWT_FROM_CATALOG)
			return strcmp(metric->name, request->name) != 0 &&
			       strcmp(group->name, request->name) == 0;
		if (group || metric)
			return group && (prefer_group || !metric);
	}
	return unknown_metric(metrics, request->name);
}

/* Cuts "@efficient" and ":u" off the end of `name`, and puts them in the request. */
static int read_suffixes(const struct hwt_metrics *metrics, char *name,
			 struct hwt_metric_request *request)
{
	char *rings = strrchr(name, ':'), *core;

	if (rings && (strcasecmp(rings, ":u") == 0 || strcasecmp(rings, ":k") == 0)) {
		request->rings = strchr("uU", rings[1]) ? "u" : "k";
		*rings = '\0';
	}
	core = strrchr(name, '@');
	for (int i = 0; core && i < HWT_CORE_KINDS; i++) {
		if (strcasecmp(core + 1, hwt_core_names[i]) != 0)
			continue;
		if (metrics->machine && !metrics->hybrid)
			return hwt_fail(-EINVAL, "bad-input", "leave it out",
					"'%s' needs a processor with two core types", core);
		request->core = i;
		*core = '\0';
		break;
	}
	return 0;
}

/* The built-in name for one of perf's, such as "TopdownL1" or "tma_frontend_bound"; or NULL. */
static const char *from_perf(struct hwt_metrics *metrics, const char *name)
{
	static const char *const others[][2] = {
		{ "CPI", "cycles-per-instruction" },
		{ "TopdownL1 TmaL1 PipelineL1", "topdown-l1" },
		{ "TopdownL2 TmaL2 PipelineL2", "topdown-l2" },
		{ "insn_per_cycle", "ipc" },
	};
	const struct hwt_entry *metric = NULL;
	char ours[HWT_WORD_MAX];

	for (size_t i = 0; i < HWT_ARRAY_SIZE(others); i++)
		if (hwt_word_in(name, others[i][0]))
			return others[i][1];
	snprintf(ours, sizeof(ours), "%s", name + (strncasecmp(name, "tma_", 4) ? 0 : 4));
	for (char *at = ours; (at = strchr(at, '_'));)
		*at = '-';
	if (hwt_metrics_read_built_in(metrics, ours) == 0)
		metric = hwt_recipes_find(&metrics->sources[HWT_FROM_LIBRARY], HWT_ENTRY_METRIC,
					  ours, NULL);
	return metric ? metric->name : NULL;
}

int hwt_metrics_look_up(struct hwt_metrics *metrics, char *text, struct hwt_metric_request *request,
			bool prefer_group)
{
	const char *other;
	int err = 0;

	request->name = text;
	if (*text != '@')
		err = read_suffixes(metrics, text, request);
	err = err ?: find_source(metrics, request, prefer_group);
	other = err == -ENOENT ? hwt_likwid_group(text) ?: from_perf(metrics, text) : NULL;
	if (!other)
		return err;
	request->name = other;
	request->source = HWT_FROM_LIBRARY;
	return find_source(metrics, request, prefer_group);
}

/* The groups that are being expanded, innermost first. */
struct trail {
	const struct trail *outer;
	const struct hwt_metric_request *group;
	unsigned int depth;
	unsigned int *members; /* so far, of all these groups */
};

static int check_trail(const struct trail *trail)
{
	const struct hwt_metric_request *group = trail->group;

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
static int expand_group(struct hwt_metrics *metrics, const struct hwt_metric_request *request,
			const struct trail *outer, struct hwt_expressions *expressions);

static int expand_line(struct hwt_metrics *metrics, const struct hwt_entry *line,
		       const struct trail *trail, struct hwt_expressions *expressions)
{
	const char *list = line->value;
	char name[HWT_WORD_MAX];
	int err = 0;

	while (!err && hwt_next_word(&list, name)) {
		struct hwt_metric_request member = *trail->group;

		member.extra |= line->kind == HWT_ENTRY_EXTRAS;
		err = hwt_metrics_look_up(metrics, name, &member, false);
		if (err < 0)
			hwt_entry_prefix_error(line);
		else if (++*trail->members > HWT_METRICS_MAX)
			err = hwt_fail(-E2BIG, "bad-recipe", NULL,
				       "a group has more than %d members", HWT_METRICS_MAX);
		else if (err)
			err = expand_group(metrics, &member, trail, expressions);
		else
			err = hwt_metrics_compile(metrics, &member, expressions);
	}
	return err;
}

static int expand_group(struct hwt_metrics *metrics, const struct hwt_metric_request *request,
			const struct trail *outer, struct hwt_expressions *expressions)
{
	const struct hwt_recipes *recipes = &metrics->sources[request->source];
	unsigned int members = 0;
	struct trail trail = { outer, request, outer ? outer->depth + 1 : 0,
			       outer ? outer->members : &members };
	struct hwt_chip efficient = metrics->model;
	int err = check_trail(&trail);

	efficient.core = metrics->hybrid ? HWT_EFFICIENT : efficient.core;
	for (size_t i = 0; !err && i < recipes->count; i++) {
		const struct hwt_entry *line = recipes->entries[i];

		/* Extras, such as the kernel's share, make no sense for one ring. */
		if ((line->kind == HWT_ENTRY_GROUP ||
		     (line->kind == HWT_ENTRY_EXTRAS && !*request->rings)) &&
		    strcasecmp(line->name, request->name) == 0 &&
		    (hwt_scope_has(line->scope, &metrics->model) ||
		     hwt_scope_has(line->scope, &efficient)))
			err = expand_line(metrics, line, &trail, expressions);
	}
	return err;
}
/* NOLINTEND(misc-no-recursion) */

int hwt_metrics_expand(struct hwt_metrics *metrics, const struct hwt_metric_request *request,
		       bool group, struct hwt_expressions *expressions)
{
	return group ? expand_group(metrics, request, NULL, expressions) :
		       hwt_metrics_compile(metrics, request, expressions);
}
