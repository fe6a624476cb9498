// SPDX-License-Identifier: MIT
/* Gives the planner of passes a list's events, and the counters that a backend finds free. */

#include <hwtally/util.h>

#include "count/backend.h"
#include "count/options.h"
#include "event/assign.h"

static struct hwt_rules rules_of(const struct hwt_backend *backend, struct hwt_machine *machine)
{
	struct hwt_rules rules = { .by_linux = !backend->direct };
	const struct hwt_core_type *type;

	for (size_t i = 0; backend->busy && (type = hwt_machine_core_type(machine, i)); i++) {
		rules.cores[i].type = type;
		rules.cores[i].busy = backend->busy(machine, type);
	}
	return rules;
}

/* Takes the highest counter that the event can use: a fixed one, or the least sought general one.
 */
static struct hwt_rules reserve_for(struct hwt_rules rules, const struct hwt_event *event)
{
	for (size_t i = 0; i < event->encoding_count; i++) {
		struct hwt_request request = { event, event->encodings[i] };
		uint64_t usable = hwt_request_counters(&rules, &request);

		for (size_t j = 0; usable && j < HWT_MAX_CORE_TYPES; j++)
			if (rules.cores[j].type == request.encoding->core_type)
				rules.cores[j].busy |= HWT_BIT(63 - __builtin_clzll(usable));
	}
	return rules;
}

/* An event that needs no counter goes with its group, or else in the first pass. */
static int pass_of(const struct hwt_event *event, const struct hwt_request *requests, size_t count)
{
	int pass = 0;

	for (size_t i = count; i-- > 0;) {
		if (requests[i].event == event)
			return requests[i].pass;
		if (event->group >= 0 && requests[i].event->group == event->group)
			pass = requests[i].pass;
	}
	return pass;
}

int hwt_plan_passes_beside(const struct hwt_events *events, const struct hwt_options *options,
			   const struct hwt_event *common, int *passes)
{
	const struct hwt_backend *backend = hwt_find_backend(options->backend);
	struct hwt_request *requests hwt_auto_free = NULL;
	size_t count = 0;
	int made = backend ? 1 : -EINVAL;

	for (size_t i = 0; made > 0 && !backend->simulated && i < events->count; i++) {
		const struct hwt_event *event = events->items[i];

		hwt_for_each(encoding, event->encodings, event->encoding_count)
			if (encoding->counters &&
			    hwt_append(requests, count, (struct hwt_request){ event, encoding }))
				made = hwt_no_memory();
	}
	if (made > 0 && count) {
		struct hwt_rules rules = rules_of(backend, options->machine);
		struct hwt_rules sharing = common ? reserve_for(rules, common) : rules;

		made = hwt_pack(&rules, common ? &sharing : NULL, requests, count);
	}
	for (size_t i = 0; passes && i < events->count; i++)
		passes[i] = pass_of(events->items[i], requests, count);
	return made;
}

int hwt_plan_passes(const struct hwt_events *events, const struct hwt_options *options, int *passes)
{
	struct hwt_options copy;
	int err = hwt_copy_options(&copy, options);

	if (!err && !copy.machine)
		return hwt_fail(-EINVAL, "bad-input", "set the options' machine",
				"passes are planned for the machine that the events were read for");
	return err ?: hwt_plan_passes_beside(events, &copy, NULL, passes);
}
