// SPDX-License-Identifier: MIT
/* hwtally encode: names to codes and counters, and codes to names. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/identity.h>

#include "common/document.h"
#include "common/measure.h"

struct report {
	struct hwt_events *events;
	struct hwt_request *requests; /* one for each event and PMU */
	char **names;		      /* of each request's code, separated by ", " */
	size_t count;
	int passes;
	struct hwt_findings findings;
};

/* The same events as stat would count. */
static int read_events(struct call *call, struct measure *asked, struct report *report)
{
	struct hwt_events *named = NULL;
	int err = measure_select_metrics(asked, call, call_machine(call));

	if (!err && asked->metrics)
		err = hwt_findings_append(&report->findings, hwt_metrics_findings(asked->metrics));
	if (!err && asked->event_names)
		err = hwt_events_parse(&named, call->machine, call->catalog, asked->event_names);
	if (!err)
		err = hwt_events_join(&report->events, named,
				      asked->metrics ? hwt_metrics_needed(asked->metrics) : NULL);
	hwt_events_free(named);
	return err;
}

static int add_requests(struct report *report)
{
	int err = hwt_findings_append(&report->findings, &report->events->findings);

	hwt_for_each(event, report->events->items, report->events->count) {
		if (event->missing)
			need(hwt_findings_add_copy(&report->findings, event->missing));
		for (size_t j = 0; j < event->encoding_count; j++)
			append_item(report->requests, report->count,
				    (struct hwt_request){ event, event->encodings[j] });
	}
	return err;
}

static void assign(struct report *report)
{
	report->passes = 1;
	if (hwt_assign(report->requests, report->count, 0) == 0)
		return;
	need(hwt_findings_add_error(&report->findings, HWT_NOTE));
	report->passes = hwt_assign_passes(report->requests, report->count, 0);
	if (report->passes >= 0)
		return;
	/* A group that cannot fit is an error, where loose events only take turns. */
	hwt_prefix_error("a group has more events than the counters can take at once");
	need(hwt_findings_add_error(&report->findings, HWT_ERROR));
	report->passes = 0;
}

static int add_name(const struct hwt_event_entry *entry, void *context)
{
	const struct report *report = context;
	int err = 0;

	for (size_t i = 0; !err && i < report->count; i++)
		if (report->requests[i].event->by_code &&
		    hwt_encoding_same(entry->encoding, report->requests[i].encoding))
			err = hwt_append_string(&report->names[i], "%s%s",
						report->names[i] ? ", " : "", entry->name);
	return err;
}

static int find_names(struct call *call, struct report *report)
{
	struct hwt_machine *machine = call_machine(call);
	bool any_code = false;
	int err;

	report->names = need(calloc(report->count + 1, sizeof(char *)));
	for (size_t i = 0; i < report->count; i++)
		any_code |= report->requests[i].event->by_code;
	err = any_code ? hwt_events_each(machine, call->catalog, add_name, report) : 0;
	for (size_t i = 0; !err && i < report->count; i++) {
		const struct hwt_encoding *encoding = report->requests[i].encoding;

		/* With more than an event and a unit mask, it may be a name with modifiers. */
		if (report->requests[i].event->by_code && !report->names[i] &&
		    encoding->core_type && encoding->config > 0xffff && !encoding->config1)
			report->names[i] = hwt_selector_names(machine, encoding->core_type,
							      call->catalog, encoding->config);
	}
	return err;
}

static uint64_t counters_of(const struct hwt_request *request)
{
	int chosen = request->event->counter;

	return request->encoding->counters &
	       (chosen == HWT_ANY_COUNTER ? UINT64_MAX : HWT_BIT(chosen));
}

/* Event 0 stands for a fixed counter, and would count nothing in a selector. */
static bool has_selector(const struct hwt_encoding *encoding)
{
	return encoding->selector &&
	       (!encoding->counters || (uint32_t)encoding->counters || encoding->config & 0xff);
}

static void put_request(struct json_object *object, const struct report *report, size_t index)
{
	const struct hwt_request *request = &report->requests[index];
	const struct hwt_encoding *encoding = request->encoding;
	char *spelling hwt_auto_free = need(hwt_encoding_spelling(request->event, encoding));

	hwt_json_put_string(object, "event", request->event->name);
	hwt_json_put_string(object, "pmu", encoding->pmu);
	hwt_json_put_hex(object, "config", encoding->config);
	hwt_json_put_hex(object, "config1", encoding->config1);
	hwt_json_put_hex(object, "config2", encoding->config2);
	put_hex_or_null(object, "selector", encoding->selector, has_selector(encoding));
	put_hex_or_null(object, "extra_register", encoding->extra_register,
			encoding->extra_register);
	put_counters(object, counters_of(request));
	hwt_json_put_bool(object, "alone", encoding->alone);
	hwt_json_put_string(object, "perf", spelling);
	if (report->passes) {
		hwt_json_put_string(object, "counter",
				    request->counter < 0 ? NULL :
							   hwt_counter_name(request->counter));
		hwt_json_put_int(object, "pass", request->pass + 1);
	}
	if (request->event->by_code) {
		struct json_object *array = hwt_json_put_array(object, "names");

		for (char *rest = report->names[index]; rest;)
			hwt_json_put_string(array, NULL, hwt_trim(strsep(&rest, ",")));
	}
}

static void add_row(struct table *table, const struct report *report, size_t index)
{
	const struct hwt_request *request = &report->requests[index];
	const struct hwt_encoding *encoding = request->encoding;
	char *spelling hwt_auto_free = need(hwt_encoding_spelling(request->event, encoding));
	char counters[HWT_COUNTERS_TEXT_MAX];

	table_add(table, request->event->name);
	table_style(table, STYLE_BOLD);
	table_text(table, encoding->pmu);
	table_format(table, "0x%" PRIx64, encoding->config);
	table_hex(table, encoding->config1, true);
	table_hex(table, encoding->selector, has_selector(encoding));
	table_format(table, "%s%s", hwt_counters_text(counters, counters_of(request)),
		     encoding->alone ? " (alone)" : "");
	if (report->passes)
		table_number(table, (uint64_t)request->pass + 1);
	else
		table_text(table, NULL);
	table_text(table, spelling);
	table_text(table, report->names[index]);
}

/* A person is shown some columns only when they hold something. */
static void print_table(struct output *out, const struct report *report)
{
	bool all = out->format == FORMAT_CSV, config1 = all, names = all;

	for (size_t i = 0; i < report->count; i++) {
		config1 |= report->requests[i].encoding->config1 != 0;
		names |= report->names[i] != NULL;
	}

	const struct column columns[] = {
		{ "event" },
		{ "pmu" },
		{ "config" },
		{ "config1", config1 ? 0 : COLUMN_HIDDEN },
		{ "selector" },
		{ "counters" },
		{ "pass", all || report->passes > 1 ? COLUMN_RIGHT : COLUMN_HIDDEN },
		{ "perf" },
		{ "names", names ? COLUMN_WRAP : COLUMN_HIDDEN },
		{ NULL },
	};
	struct table *table = table_new(out, NULL, columns);

	for (size_t i = 0; i < report->count; i++)
		add_row(table, report, i);
	table_finish(table);
}

static int encode(struct call *call, struct measure *asked, struct report *report)
{
	if (read_events(call, asked, report) || add_requests(report) || find_names(call, report))
		return fail(call);
	assign(report);
	if (call->format == FORMAT_JSON) {
		struct json_object *events =
			hwt_json_put_array(output_document(&call->out), "events");

		for (size_t i = 0; i < report->count; i++)
			put_request(hwt_json_put_object(events, NULL), report, i);
		hwt_json_put_int(output_document(&call->out), "passes", report->passes);
	} else {
		print_table(&call->out, report);
	}
	output_finish(&call->out, &report->findings);
	return status_of_findings(&report->findings);
}

static int run(struct call *call)
{
	struct measure asked = { 0 };
	struct report report = { 0 };
	int option, status;

	while ((option = next_option(call)) != -1)
		measure_option(&asked, call, option);
	for (int i = 0; i < call->argc; i++)
		append(&asked.event_names, "%s%s", asked.event_names ? "," : "", call->argv[i]);
	if (!asked.event_names && !asked.metric_names)
		usage_error(call, "name an event, a code, or with -M a metric");
	status = encode(call, &asked, &report);

	for (size_t i = 0; report.names && i < report.count; i++)
		free(report.names[i]);
	free(report.names);
	free(report.requests);
	hwt_findings_clear(&report.findings);
	hwt_events_free(report.events);
	measure_clear(&asked);
	return status;
}

const struct command command_encode = {
	.name = "encode",
	.summary = "turn events' names into codes and counters, or codes into names",
	.help = "usage: hwtally encode [OPTIONS] EVENT...\n"
		"\n"
		"EVENT is a name (llc-misses:u, MEM_LOAD_RETIRED.L3_MISS) or a code (r412e,\n"
		"0x43412e, cpu/event=0x2e,umask=0x41/). Events that do not fit on the counters\n"
		"together are split into passes.\n"
		"\n"
		"  -e, --events LIST    the same as naming them\n"
		"  -M, --metrics LIST   the events that these metrics need\n"
		"  --metrics-file FILE  your own recipes, for -M to name\n",
	.takes = TAKES_FORMAT | TAKES_MACHINE | TAKES_CATALOG,
	.short_options = "e:M:",
	.options = (const struct option[]){ { "events", required_argument, NULL, 'e' },
					    { "metrics", required_argument, NULL, 'M' },
					    { "metrics-file", required_argument, NULL,
					      OPTION_METRICS_FILE },
					    { 0 } },
	.run = run,
};
