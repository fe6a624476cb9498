// SPDX-License-Identifier: MIT
/*
 * Puts the events of a selection in groups. The kernel runs a group's events at the same time, so
 * a ratio within one is true even when the counters are shared out in turns.
 */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "machine/machine.h"
#include "metric/metrics.h"

#define MAX_GROUP 64

struct group {
	struct hwt_input *inputs[MAX_GROUP];
	size_t count;
	bool closed; /* it is a lone event, or too large: nothing may join it */
};

struct plan {
	struct hwt_machine *machine;
	struct group *groups;
	size_t count;
};

static bool can_be_grouped(const struct hwt_input *input)
{
	const struct hwt_encoding *encoding = hwt_input_encoding(input);

	return encoding && (encoding->kind == HWT_PMU_CORE || encoding->kind == HWT_PMU_UNCORE);
}

static bool same_pmus(const struct hwt_input *first, const struct hwt_input *second)
{
	const struct hwt_event *a = first->parsed->items[0], *b = second->parsed->items[0];

	if (a->encoding_count != b->encoding_count)
		return false;
	for (size_t i = 0; i < a->encoding_count; i++)
		if (strcmp(a->encodings[i]->pmu, b->encodings[i]->pmu) != 0 ||
		    a->encodings[i]->box != b->encodings[i]->box)
			return false;
	return true;
}

static bool is_planned(const struct plan *plan, const struct hwt_input *input)
{
	for (size_t i = 0; i < plan->count; i++)
		if (hwt_input_index(input, plan->groups[i].inputs, plan->groups[i].count) >= 0)
			return true;
	return false;
}

/* Whether the group gets its counters on every core type, beside the watchdog. */
static bool fits(struct hwt_machine *machine, const struct group *group)
{
	const struct hwt_event *first = group->inputs[0]->parsed->items[0];

	for (size_t i = 0; i < first->encoding_count; i++) {
		const struct hwt_core_type *type = first->encodings[i]->core_type;
		struct hwt_request requests[MAX_GROUP] = { 0 };

		for (size_t j = 0; j < group->count; j++) {
			requests[j].event = group->inputs[j]->parsed->items[0];
			requests[j].encoding = requests[j].event->encodings[i];
		}
		if (hwt_assign(requests, group->count,
			       type ? hwt_watchdog_counters(machine, type) : 0) < 0)
			return false;
	}
	return true;
}

static bool unite(struct group *group, const struct group *more)
{
	for (size_t i = 0; i < more->count; i++) {
		if (hwt_input_index(more->inputs[i], group->inputs, group->count) >= 0)
			continue;
		if (group->count == MAX_GROUP)
			return false;
		group->inputs[group->count++] = more->inputs[i];
	}
	return true;
}

/* Joins the group that grows least by it, or starts a new one. */
static int place_together(struct plan *plan, const struct group *wanted)
{
	struct group *best = NULL;
	size_t least = SIZE_MAX;

	for (size_t i = 0; i < plan->count && least; i++) {
		struct group joined = plan->groups[i];
		size_t growth;

		if (joined.closed || !same_pmus(joined.inputs[0], wanted->inputs[0]) ||
		    !unite(&joined, wanted))
			continue;
		growth = joined.count - plan->groups[i].count;
		if (growth < least && (!growth || fits(plan->machine, &joined))) {
			best = &plan->groups[i];
			least = growth;
		}
	}
	if (!best)
		return hwt_append(plan->groups, plan->count, *wanted);
	unite(best, wanted);
	return 0;
}

/* A metric's events on the PMUs of its event `first`; nothing if an earlier one is there too. */
static struct group gather(const struct hwt_inputs *inputs, size_t first)
{
	struct group group = { 0 };

	for (size_t i = 0; can_be_grouped(inputs->items[first]) && i < inputs->count; i++) {
		struct hwt_input *input = inputs->items[i];

		if (!can_be_grouped(input) || !same_pmus(input, inputs->items[first]))
			continue;
		if (i < first || group.count == MAX_GROUP)
			break;
		group.inputs[group.count++] = input;
	}
	return group;
}

static int place_what_fits(struct plan *plan, const struct hwt_inputs *inputs)
{
	int err = 0;

	for (size_t i = 0; !err && i < inputs->count; i++) {
		struct group group = gather(inputs, i);

		if (group.count && fits(plan->machine, &group))
			err = place_together(plan, &group);
	}
	return err;
}

/* The events of a formula that is too large for one group take any free place. */
static int place_the_rest(struct plan *plan, const struct hwt_inputs *inputs)
{
	int err = 0;

	for (size_t i = 0; !err && i < inputs->count; i++) {
		struct group group = { .inputs = { inputs->items[i] }, .count = 1 };

		if (is_planned(plan, inputs->items[i]))
			continue;
		group.closed = !can_be_grouped(inputs->items[i]) || !fits(plan->machine, &group);
		err = group.closed ? hwt_append(plan->groups, plan->count, group) :
				     place_together(plan, &group);
	}
	return err;
}

/* Linux takes Intel's top-down events only in a group that `slots` leads. */
static int add_slots(struct hwt_metrics *metrics, const struct group *group, int number,
		     const struct hwt_input **leader)
{
	struct hwt_input *slots = NULL;
	const char *pmu = NULL;
	char spec[80];
	int err = 0;

	for (size_t i = 0; i < group->count; i++) {
		const struct hwt_encoding *encoding = hwt_input_encoding(group->inputs[i]);

		if (encoding && encoding->needs_slots)
			pmu = encoding->pmu;
		else if (encoding && encoding->kind == HWT_PMU_CORE &&
			 encoding->config == HWT_SLOTS_CONFIG)
			slots = group->inputs[i];
	}
	if (!pmu)
		return 0;
	snprintf(spec, sizeof(spec), "%s/slots/", pmu);
	if (!slots)
		err = hwt_input_get(metrics, spec, NULL,
				    &(struct hwt_metric_request){ .rings = "", .core = -1 },
				    &slots);
	*leader = slots;
	return err ?: hwt_events_add(metrics->needed, slots->parsed->items[0], number, true);
}

static int add_events(struct hwt_metrics *metrics, const struct group *group, int *groups)
{
	const struct hwt_input *leader = NULL;
	int err = add_slots(metrics, group, *groups, &leader);
	int number = leader || group->count > 1 ? (*groups)++ : -1;

	for (size_t i = 0; !err && i < group->count; i++)
		if (group->inputs[i] != leader)
			err = hwt_events_add(metrics->needed, group->inputs[i]->parsed->items[0],
					     number, true);
	return err;
}

static int note_listed_name(struct hwt_input *input, const struct hwt_events *needed)
{
	for (size_t i = 0; i < needed->count; i++)
		if (hwt_id_same_event(input->id, hwt_event_id(needed->items[i])))
			return hwt_set_string(&input->listed, needed->items[i]->name);
	return 0;
}

static int list_events(struct hwt_metrics *metrics, const struct plan *plan)
{
	int groups = 0, err = hwt_events_subset(&metrics->needed, NULL, NULL);

	for (size_t i = 0; !err && i < plan->count; i++) {
		/* Without a machine, nothing is parsed and no event has a group. */
		if (metrics->machine)
			err = add_events(metrics, &plan->groups[i], &groups);
		else
			err = hwt_append_string(&metrics->needed_text, "%s%s", i ? "," : "",
						plan->groups[i].inputs[0]->spec);
	}
	for (size_t i = 0; !err && metrics->machine && i < metrics->inputs.count; i++)
		err = note_listed_name(metrics->inputs.items[i], metrics->needed);
	if (err || !metrics->machine)
		return err;
	metrics->needed_text = hwt_events_text(metrics->needed);
	return metrics->needed_text ? 0 : -ENOMEM;
}

int hwt_metrics_group_events(struct hwt_metrics *metrics)
{
	const struct hwt_expressions *selected = &metrics->selected;
	struct plan plan = { .machine = metrics->machine };
	int err = hwt_set_string(&metrics->needed_text, NULL);

	hwt_events_free(metrics->needed);
	metrics->needed = NULL;
	for (size_t i = 0; !err && i < selected->count; i++)
		err = place_what_fits(&plan, &selected->items[i]->inputs);
	for (size_t i = 0; !err && i < selected->count; i++)
		err = place_the_rest(&plan, &selected->items[i]->inputs);
	err = err ?: list_events(metrics, &plan);
	free(plan.groups);
	return err;
}
