// SPDX-License-Identifier: MIT
/* stat --passes: splits events into runs that need no multiplexing. */
#include <stdlib.h>
#include <string.h>

#include "commands/stat/passes.h"

/* What placing returns for a weak group that no pass can take whole. */
#define MUST_SPLIT 1

struct planner {
	struct passes *passes;
	struct measure *measure;
};

/* Spells events that must count together. */
static char *spell(const struct hwt_events *events, size_t first, size_t count)
{
	char *list = NULL;

	if (count == 1)
		return need(strdup(events->items[first]->spelling));
	for (size_t i = 0; i < count; i++)
		append(&list, "%c%s", i ? ',' : '{', events->items[first + i]->spelling);
	append(&list, "}%s", events->items[first]->weak_group ? ":W" : "");
	return list;
}

static int fits_beside(const struct planner *planner, const char *list, const char *more)
{
	char *all = need(hwt_format("%s%s,%s", list ? list : "", more, WITNESS));
	int fit = measure_fits(planner->measure, all);

	free(all);
	return fit;
}

static int add_to_pass(struct pass *pass, const char *list, size_t first, size_t count)
{
	int err = hwt_append_string(&pass->list, "%s,", list);

	for (size_t i = 0; !err && i < count; i++)
		err = hwt_append(pass->events, pass->count, first + i);
	return err;
}

static int add_pass(struct passes *passes, bool witnessed, const char *list, size_t first,
		    size_t count)
{
	if (hwt_append(passes->items, passes->count, (struct pass){ .witnessed = witnessed }))
		return hwt_no_memory();
	return add_to_pass(&passes->items[passes->count - 1], list, first, count);
}

static int place_list(const struct planner *planner, const char *list, size_t first, size_t count)
{
	struct passes *passes = planner->passes;
	int fit;

	for (size_t i = 0; i < passes->count; i++) {
		struct pass *pass = &passes->items[i];

		fit = pass->witnessed ? fits_beside(planner, pass->list, list) : 0;
		if (fit)
			return fit < 0 ? fit : add_to_pass(pass, list, first, count);
	}
	fit = fits_beside(planner, NULL, list);
	if (fit)
		return fit < 0 ? fit : add_pass(passes, true, list, first, count);
	if (count > 1 && passes->events->items[first]->weak_group &&
	    !measure_fits(planner->measure, list))
		return MUST_SPLIT;
	/* It leaves no room for the witness; if it fits nowhere, opening it will say why. */
	return add_pass(passes, false, list, first, count);
}

static int place(const struct planner *planner, size_t first, size_t count)
{
	char *list = spell(planner->passes->events, first, count);
	int err = place_list(planner, list, first, count);

	free(list);
	return err;
}

static size_t group_length(const struct hwt_events *events, size_t first)
{
	int group = events->items[first]->group;
	size_t end = first + 1;

	while (group >= 0 && end < events->count && events->items[end]->group == group)
		end++;
	return end - first;
}

static int split(const struct planner *planner)
{
	const struct hwt_events *events = planner->passes->events;
	int err = 0;

	for (size_t first = 0, count; !err && first < events->count; first += count) {
		count = group_length(events, first);
		err = place(planner, first, count);
		if (err != MUST_SPLIT)
			continue;
		err = 0;
		for (size_t i = 0; !err && i < count; i++)
			err = place(planner, first + i, 1);
	}
	return err;
}

static int end_lists(struct passes *passes, const struct measure *measure)
{
	int err = 0;

	for (size_t i = 0; !err && i < passes->count; i++) {
		struct pass *pass = &passes->items[i];

		if (pass->witnessed)
			append(&pass->list, WITNESS);
		else
			pass->list[strlen(pass->list) - 1] = '\0';
		err = measure_parse(measure, pass->list, &pass->parsed);
	}
	return err;
}

int passes_plan(struct passes **passes, struct measure *measure)
{
	struct planner planner = { .measure = measure };
	int err = measure_drop_extras(measure);

	*passes = NULL;
	if (err >= 0)
		err = measure_fits(measure, measure->events);
	if (err)
		return err < 0 ? err : 0;
	*passes = planner.passes = need(calloc(1, sizeof(**passes)));
	err = measure_parse(measure, measure->events, &planner.passes->events);
	if (!err)
		err = split(&planner);
	return err ? err : end_lists(planner.passes, measure);
}

void passes_free(struct passes *passes)
{
	if (!passes)
		return;
	for (size_t i = 0; i < passes->count; i++) {
		free(passes->items[i].list);
		free(passes->items[i].events);
		hwt_events_free(passes->items[i].parsed);
	}
	hwt_events_free(passes->events);
	free(passes->items);
	free(passes);
}
