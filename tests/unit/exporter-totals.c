// SPDX-License-Identifier: MIT
/* The exporter's totals and their text, for what software events cannot show. */
/* build: output src:exporter/cgroups.c src:exporter/collector.c */
#include <stdlib.h>
#include <string.h>

#include "../../exporter/exporter.h"
#include "unit.h"

static void a_second_scrape_does_not_starve_events_that_take_turns(void **state)
{
	struct collector collector = { .options.events = "task-clock:u" };
	struct hwt_count *total;
	uint64_t before;

	if (collector_start(&collector)) {
		collector_stop(&collector);
		skip_because("this process may not count itself");
	}
	assert_int_equal(collector_update(&collector), 0);
	total = collector.sets[0].totals.counts[0];
	before = total->value;
	assert_int_equal(collector.next_read_ns, 0);

	total->enabled_ns += 1000;
	assert_int_equal(collector_update(&collector), 0);
	assert_true(total->value > before && collector.next_read_ns);

	/* However long this test is kept from running. */
	collector.next_read_ns = UINT64_MAX;
	before = total->value;
	assert_int_equal(collector_update(&collector), 0);
	assert_int_equal(total->value, before);
	collector_stop(&collector);
}

static void add(struct exposed *set, const char *event, const char *unit, double scale)
{
	struct hwt_count *count = hwt_figures_add_count(&set->totals, event);

	count->status = HWT_COUNTED;
	count->value = 6;
	count->scale = scale;
	count->place.socket = 1;
	hwt_set_string(&count->unit, unit);
}

static void units_are_base_units_and_labels_stay_text(void **state)
{
	struct exposed set = { .cgroup = "a\"b\n" };
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	add(&set, "energy", "Joules", 0.25);
	add(&set, "reads", "MiB", 64.0 / (1 << 20));
	output_openmetrics(out, "perf", &set, 1);
	assert_int_equal(fclose(out), 0);
	assert_non_null(strstr(text, "\nhwtally_energy_joules_total{event=\"energy\","
				     "cgroup=\"a\\\"b\\\\x0a\",socket=\"1\",rings=\"all\"} 1.5\n"));
	assert_non_null(strstr(text, "\nhwtally_transferred_bytes_total{event=\"reads\","));
	assert_non_null(strstr(text, "} 384\n"));
	hwt_figures_clear(&set.totals);
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_second_scrape_does_not_starve_events_that_take_turns),
		cmocka_unit_test(units_are_base_units_and_labels_stay_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
