// SPDX-License-Identifier: MIT
/*
 * Shows what a selection of metrics does on a stored machine, as lines of tab-separated fields.
 *
 *   metric-tool plan MACHINE METRICS BUSY       each group's events, on counters outside BUSY
 *   metric-tool values MACHINE METRICS CATALOG SEED    random counts, and the metrics from them
 */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/event.h>
#include <hwtally/metric.h>

#define MAX_REQUESTS 128

static void must(int err)
{
	if (err < 0)
		errx(1, "%s", hwt_last_error());
}

static void plan_group(struct hwt_event **events, size_t count, uint64_t busy, size_t number)
{
	struct hwt_request requests[MAX_REQUESTS] = { 0 };
	size_t used = 0;

	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < events[i]->encoding_count && used < MAX_REQUESTS; j++)
			requests[used++] =
				(struct hwt_request){ events[i], events[i]->encodings[j] };
	if (used && requests[0].encoding->kind != HWT_PMU_CORE)
		busy = 0;
	must(hwt_assign(requests, used, busy));
	for (size_t i = 0; i < used; i++)
		printf("%zu\t%s\t%s\t%016" PRIx64 "\t%d\n", number, requests[i].encoding->pmu,
		       requests[i].event->name, requests[i].encoding->config, requests[i].counter);
}

static void plan(struct hwt_machine *machine, const struct hwt_events *events, uint64_t busy)
{
	for (size_t first = 0, end; first < events->count; first = end) {
		int group = events->items[first]->group;

		end = first + 1;
		while (group >= 0 && end < events->count && events->items[end]->group == group)
			end++;
		plan_group(events->items + first, end - first, busy, first);
	}
}

static uint64_t mix(uint64_t state, uint64_t more)
{
	state = (state ^ more) * UINT64_C(0x9e3779b97f4a7c15);
	return state ^ state >> 29;
}

/* The count follows from what would be programmed, so two spellings of one event agree. */
static uint64_t random_count(const struct hwt_event *event, uint64_t seed)
{
	const struct hwt_encoding *code = event->encoding_count ? event->encodings[0] : NULL;
	uint64_t state = mix(seed, event->rings);

	for (const char *c = code ? code->pmu : event->name; *c; c++)
		state = mix(state, (unsigned char)*c);
	if (code)
		state = mix(mix(mix(state, code->config), code->config1), (uint64_t)code->box);
	return 1000000 + mix(state, 1) % 1000000000;
}

struct listed {
	const struct hwt_events *events;
	uint64_t seed;
};

/* Two names of one event share a count, and the list has only one of them. This prints them all. */
static int print_other_name(const struct hwt_event_entry *entry, void *context)
{
	const struct listed *listed = context;

	for (size_t i = 0; i < listed->events->count; i++) {
		const struct hwt_event *event = listed->events->items[i];

		if (event->encoding_count && event->encodings[0]->box < 0 &&
		    hwt_encoding_same(event->encodings[0], entry->encoding))
			printf("count\t%s%s\t%" PRIu64 "\n", entry->name,
			       event->rings == HWT_KERNEL ? ":k" :
			       event->rings == HWT_USER	  ? ":u" :
							    "",
			       random_count(event, listed->seed));
	}
	return 0;
}

static void values(struct hwt_metrics *metrics, const struct hwt_events *events, uint64_t seed)
{
	struct hwt_result *result = hwt_result_new();

	if (!result)
		errx(1, "out of memory");
	result->elapsed_ns = 2500000000;
	for (size_t i = 0; i < events->count; i++) {
		struct hwt_count *count =
			hwt_figures_add_count(&result->figures, events->items[i]->name);

		must(count ? 0 : -1);
		count->status = HWT_COUNTED;
		count->group = events->items[i]->group;
		count->value = random_count(events->items[i], seed);
		printf("count\t%s\t%" PRIu64 "\n", count->event, count->value);
	}
	must(hwt_result_add_metrics(result, metrics));
	for (size_t i = 0; i < result->figures.metric_count; i++) {
		const struct hwt_metric *metric = result->figures.metrics[i];

		if (metric->status != HWT_MISSING)
			printf("value\t%s\t%.17g\n", metric->name, metric->value);
	}
	for (size_t i = 0; i < result->findings.count; i++)
		printf("%s\t%s\n", result->findings.items[i]->cause,
		       result->findings.items[i]->message);
	hwt_result_free(result);
}

int main(int argc, char **argv)
{
	bool planning = argc == 5 && strcmp(argv[1], "plan") == 0;
	struct hwt_machine *machine;
	struct hwt_metrics *metrics;
	struct hwt_events *events;
	const char *catalog;

	if (!planning && (argc != 6 || strcmp(argv[1], "values") != 0))
		errx(2, "usage: plan MACHINE METRICS BUSY | values MACHINE METRICS CATALOG SEED");
	catalog = planning || !*argv[4] ? NULL : argv[4];
	must(hwt_machine_open(&machine, argv[2]));
	must(hwt_metrics_new(&metrics, machine, catalog));
	must(hwt_metrics_add(metrics, argv[3]));
	must(hwt_events_parse(&events, machine, catalog, hwt_metrics_events(metrics)));
	if (planning)
		plan(machine, events, strtoull(argv[4], NULL, 0));
	else
		values(metrics, events, strtoull(argv[5], NULL, 0));
	if (catalog)
		must(hwt_events_each(machine, catalog, print_other_name,
				     &(struct listed){ events, strtoull(argv[5], NULL, 0) }));
	hwt_events_free(events);
	hwt_metrics_free(metrics);
	hwt_machine_close(machine);
	return 0;
}
