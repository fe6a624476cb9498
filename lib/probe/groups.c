// SPDX-License-Identifier: MIT
/* Which built-in metric groups really work: each of their events must advance under its trigger. */
#include <stdlib.h>

#include <hwtally/identity.h>
#include <hwtally/util.h>

#include "count/zero.h"
#include "probe/probe.h"

struct listing {
	struct hwt_machine *machine;
	char **text;
};

/* What is worst among a group's events so far. */
struct outcome {
	enum hwt_status status;
	char *cause;
	char *events;
};

static int note(struct outcome *outcome, enum hwt_status status, const char *cause,
		const char *event)
{
	if (status < outcome->status ||
	    (status == outcome->status && hwt_is_listed(event, outcome->events)))
		return 0;
	if (status > outcome->status)
		hwt_set_string(&outcome->events, NULL);
	if (hwt_worsen_copy(&outcome->status, &outcome->cause, status, cause))
		return -ENOMEM;
	return hwt_append_string(&outcome->events, "%s%s", outcome->events ? ", " : "", event);
}

static int try_events(struct hwt_counters *counters, struct hwt_metrics *metrics,
		      struct outcome *outcome)
{
	int err = 0;

	for (size_t i = 0; !err && i < hwt_event_count(counters); i++) {
		const struct hwt_finding *why;
		enum hwt_status status = hwt_try_event(counters, i, &why);

		/* A group does without its extras, such as the kernel's share in `ipc`. */
		if (why && hwt_metrics_give_up(metrics, hwt_event_name(counters, i), why) <= 0)
			err = note(outcome, status, why->cause, hwt_event_name(counters, i));
	}
	return err;
}

static int try_group(struct hwt_machine *machine, const char *name, struct outcome *outcome)
{
	struct hwt_options options = { sizeof(options), HWT_STOPPED | HWT_ALLOW_MISSING,
				       .machine = machine };
	struct hwt_counters *counters = NULL;
	struct hwt_metrics *metrics;
	int err = hwt_metrics_new(&metrics, machine, NULL);

	if (!err)
		err = hwt_metrics_add(metrics, name);
	if (!err)
		err = hwt_open_events(&counters, hwt_metrics_needed(metrics), &options);
	if (!err)
		err = try_events(counters, metrics, outcome);
	else if (err != -ENOMEM)
		err = note(outcome, HWT_MISSING, hwt_last_finding()->cause, "");
	hwt_close(counters);
	hwt_metrics_free(metrics);
	return err;
}

static int add_group(const struct hwt_recipe *recipe, void *context)
{
	const struct listing *listing = context;
	struct outcome outcome = { HWT_COUNTED };
	int err;

	if (!recipe->members || !hwt_same(recipe->source, "built-in"))
		return 0;
	err = try_group(listing->machine, recipe->name, &outcome);
	if (!err)
		err = hwt_append_string(listing->text, "%s\t%s\t%s\t%s\n", recipe->name,
					hwt_status_name(outcome.status), outcome.cause ?: "",
					outcome.events ?: "");
	free(outcome.cause);
	free(outcome.events);
	return err;
}

int hwt_probe_groups(char **text, const void *unused)
{
	struct listing listing = { .text = text };
	struct hwt_metrics *metrics = NULL;
	/* It opens its own machine, so that a snapshot does not record the backends' reads. */
	int err = hwt_machine_open(&listing.machine, NULL);

	if (!err && hwt_machine_check_pmu(listing.machine) == 0) {
		err = hwt_metrics_new(&metrics, listing.machine, NULL);
		if (!err)
			err = hwt_metrics_list(metrics, add_group, &listing);
	}
	hwt_metrics_free(metrics);
	hwt_machine_close(listing.machine);
	return err;
}
