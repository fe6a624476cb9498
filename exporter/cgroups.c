// SPDX-License-Identifier: MIT
/* The cgroups of -G and --unit. Those of a list, a pattern or a unit come and go. */
#include <string.h>

#include "exporter.h"

static struct set_state *find_state(const struct collector *collector, const char *cgroup)
{
	hwt_for_each_struct(state, collector->states, collector->count)
		if (hwt_same(state->cgroup, cgroup))
			return state;
	return NULL;
}

int collector_start_cgroups(struct collector *collector)
{
	int err = 0;

	hwt_for_each_struct(source, collector->sources, collector->source_count) {
		struct hwt_options options = { .cgroups = source->is_unit ? NULL : source->text,
					       .units = source->is_unit ? source->text : NULL };
		const struct hwt_targets *targets = &source->targets;

		err = err ?: hwt_targets_resolve(&source->targets, &options);
		for (size_t i = 0; !err && i < targets->cgroup_count; i++)
			if (!find_state(collector, targets->cgroups[i].name))
				err = collector_add_set(collector, targets->cgroups[i].name);
	}
	return err;
}

/* One that cannot be opened may have gone again, so the next scrape tries once more. */
static int take_newcomer(struct collector *collector, const char *cgroup,
			 struct hwt_findings *findings)
{
	if (collector->follows)
		return collector_add_set(collector, cgroup) ? hwt_add_error(findings, HWT_WARNING) :
							      0;
	collector->outdated = collector->outdated ?: "cgroup-appeared";
	return hwt_add_finding(findings, HWT_WARNING, "cgroup-appeared",
			       "start the exporter with --follow or --supervised",
			       "cgroup '%s' is new, and without privilege it cannot be counted",
			       cgroup);
}

static int search(struct collector *collector, struct hwt_targets *targets,
		  struct hwt_findings *findings)
{
	int err = hwt_targets_update(targets);

	for (size_t i = 0; !err && i < targets->cgroup_count; i++) {
		struct set_state *state = find_state(collector, targets->cgroups[i].name);

		if (state)
			state->absences = 0;
		else
			err = take_newcomer(collector, targets->cgroups[i].name, findings);
	}
	return err;
}

/* A cgroup that has gone stays for one more scrape, which has its last totals. */
int collector_follow_cgroups(struct collector *collector)
{
	struct hwt_findings findings hwt_auto_clear = { 0 };
	int err = 0;

	if (!collector->source_count)
		return 0;
	hwt_for_each_struct(state, collector->states, collector->count)
		state->absences++;
	hwt_for_each_struct(source, collector->sources, collector->source_count)
		err = err ?: search(collector, &source->targets, &findings);
	for (size_t i = collector->count; !err && i-- > 0;)
		if (collector->states[i].absences > 1)
			collector_remove_set(collector, i);
	return err ?: collector_log(collector, &findings);
}
