// SPDX-License-Identifier: MIT
/* Parsed lists are joined and split by what their events count. */
#include "unit.h"

#include <hwtally/identity.h>

static struct hwt_machine *machine;

static struct hwt_events *parse(const char *list)
{
	struct hwt_events *events;

	assert_int_equal(hwt_events_parse(&events, machine, NULL, list), 0);
	return events;
}

static void check_text(struct hwt_events *events, const char *expected)
{
	char *text = hwt_events_text(events);

	assert_string_equal(text, expected);
	free(text);
	hwt_events_free(events);
}

static void joining_opens_an_event_once_and_keeps_groups(void **state)
{
	static const char *const cases[][3] = {
		{ "cs, faults", "page-faults", "cs,faults" },
		{ "cs,cs", "cs", "cs,cs" },
		{ "{cs,faults}:k", "faults:k,faults", "{cs,faults}:k,faults" },
		{ "cs,cpu-clock,faults", "{faults,cs}:W", "{cs,faults}:W,cpu-clock" },
		{ "cs", "{faults,cs}:W,{cs,cpu-clock}:W", "{cs,faults}:W,{cs,cpu-clock}:W" },
		{ "{cs,cpu-clock,faults}", "{faults,cs}:W", "{cs,cpu-clock,faults}" },
		{ "{cs,cpu-clock}", "{faults,cs}:W", "{cs,cpu-clock},{faults,cs}:W" },
		{ "software/config=3,name='a,b'/", "cs", "software/config=3,name='a,b'/" },
		{ "cpu-cycles", "cycles,cycles:u", "cpu-cycles,cycles:u" },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		struct hwt_events *named = parse(cases[i][0]), *needed = parse(cases[i][1]),
				  *joined;

		assert_int_equal(hwt_events_join(&joined, named, needed), 0);
		for (size_t j = 0; j < named->count; j++)
			assert_string_equal(joined->items[j]->name, named->items[j]->name);
		hwt_events_free(named);
		hwt_events_free(needed);
		check_text(joined, cases[i][2]);
	}
}

static void a_subset_keeps_ids_and_groups(void **state)
{
	struct hwt_events *events = parse("{cs,faults}:u,{faults,cs}:u"), *subset;

	assert_int_equal(hwt_events_subset(&subset, events, (bool[]){ 0, 0, 1, 0 }), 0);
	hwt_events_free(events);
	assert_string_equal(hwt_event_id(subset->items[0]), "software/0x2:u#2");
	assert_int_equal(subset->items[0]->group, 1);
	check_text(subset, "{faults}:u");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(joining_opens_an_event_once_and_keeps_groups),
		cmocka_unit_test(a_subset_keeps_ids_and_groups),
	};
	int failed = hwt_machine_open(&machine, NULL) ?: cmocka_run_group_tests(tests, NULL, NULL);

	hwt_machine_close(machine);
	return failed;
}
