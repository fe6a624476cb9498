// SPDX-License-Identifier: MIT
/* Lists of events: read, put on counters, spelt, and read again from that spelling. */
#include <hwtally/event.h>

#include "fuzz.h"

static void check_spelling(struct hwt_machine *machine, const struct hwt_event *event)
{
	struct hwt_events *again;

	check(!event->missing != !event->encoding_count);
	check(hwt_events_parse(&again, machine, NULL, event->spelling) == 0);
	check(again->count == 1);
	hwt_events_free(again);
}

void fuzz(char *input, size_t size)
{
	/* The first holds a misspelt name against thousands, so it gets few of the inputs. */
	struct hwt_machine *machine = fuzz_machine(size % 32 ? 1 + size % 3 : 0);
	struct hwt_events *events;

	if (hwt_events_parse(&events, machine, NULL, input))
		return;
	for (size_t i = 0; i < events->count; i++)
		check_spelling(machine, events->items[i]);
	hwt_events_free(events);
	fuzz_run(encode, machine, fuzz_format(size), "--", input);
}
