// SPDX-License-Identifier: MIT
/* hwtally list: a machine's events or metrics, searched by name and description. */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/doctor.h>
#include <hwtally/event.h>
#include <hwtally/metric.h>

#include "common/document.h"
#include "common/cli.h"
#include "common/measure.h"

struct listing {
	struct call *call;
	struct json_object *array; /* for events in JSON */
	struct table *table;	   /* otherwise */
	size_t count;
	bool vendor_names;
	struct measure asked; /* its recipe files alone */
	struct hwt_nearest nearest;
	struct hwt_findings findings;
};

static const struct column event_columns[] = {
	{ "event" }, { "pmu" }, { "code" }, { "counters" }, { "description", COLUMN_WRAP }, { 0 },
};

static const struct column event_csv_columns[] = {
	{ "event" },	  { "pmu" },	     { "config" }, { "config1" },
	{ "counters" },	  { "alone" },	     { "source" }, { "errata" },
	{ "deprecated" }, { "description" }, { 0 },
};

static const struct column metric_columns[] = {
	{ "metric" },
	{ "description", COLUMN_WRAP },
	{ 0 },
};

static bool matches(const char *pattern, const char *name, const char *description)
{
	char dotted[256];

	snprintf(dotted, sizeof(dotted), "%s", pattern);
	for (char *colon = dotted; (colon = strchr(colon, ':'));)
		*colon = '.';
	if (strpbrk(pattern, "*?["))
		return fnmatch(dotted, name, FNM_CASEFOLD) == 0;
	return strcasestr(name, dotted) || (description && strcasestr(description, pattern));
}

static bool is_wanted(struct listing *listing, const char *name, const char *description)
{
	const struct call *call = listing->call;

	for (int i = 0; i < call->argc; i++) {
		if (matches(call->argv[i], name, description))
			continue;
		if (!listing->count && call->argc == 1)
			hwt_nearest_offer(&listing->nearest, name);
		return false;
	}
	listing->count++;
	return true;
}

static void event_as_json(struct json_object *object, const struct hwt_event_entry *entry)
{
	const struct hwt_encoding *encoding = entry->encoding;

	hwt_json_put_string(object, "event", entry->name);
	hwt_json_put_string(object, "pmu", encoding->pmu);
	hwt_json_put_hex(object, "config", encoding->config);
	hwt_json_put_hex(object, "config1", encoding->config1);
	put_counters(object, encoding->counters);
	hwt_json_put_bool(object, "alone", encoding->alone);
	hwt_json_put_string(object, "source", entry->source);
	hwt_json_put_string(object, "errata", entry->errata);
	hwt_json_put_bool(object, "deprecated", entry->deprecated);
	hwt_json_put_string(object, "description", entry->description);
}

static void event_as_csv(struct table *table, const struct hwt_event_entry *entry)
{
	const struct hwt_encoding *encoding = entry->encoding;
	char counters[HWT_COUNTERS_TEXT_MAX];

	table_add(table, entry->name, encoding->pmu);
	table_format(table, "0x%" PRIx64, encoding->config);
	table_format(table, "0x%" PRIx64, encoding->config1);
	table_text(table, hwt_counters_text(counters, encoding->counters));
	table_text(table, encoding->alone ? "true" : "false");
	table_text(table, entry->source);
	table_text(table, entry->errata);
	table_text(table, entry->deprecated ? "true" : "false");
	table_text(table, entry->description);
}

static void event_as_row(struct table *table, const struct hwt_event_entry *entry)
{
	const struct hwt_encoding *encoding = entry->encoding;
	char counters[HWT_COUNTERS_TEXT_MAX];

	table_add(table, entry->name);
	table_style(table, entry->deprecated ? STYLE_DIM : STYLE_BOLD);
	table_text(table, encoding->pmu);
	if (encoding->config1)
		table_format(table, "0x%" PRIx64 " 0x%" PRIx64, encoding->config,
			     encoding->config1);
	else
		table_format(table, "0x%" PRIx64, encoding->config);
	table_format(table, "%s%s", hwt_counters_text(counters, encoding->counters),
		     encoding->alone ? " (alone)" : "");
	if (entry->errata)
		table_format(table, "%s [errata: %s]", entry->description, entry->errata);
	else
		table_text(table, entry->description);
}

static int add_event(const struct hwt_event_entry *entry, void *context)
{
	struct listing *listing = context;

	listing->vendor_names |=
		hwt_same(entry->source, "catalog") || hwt_same(entry->source, "libpfm4");
	if (!is_wanted(listing, entry->name, entry->description))
		return 0;
	if (listing->array)
		event_as_json(hwt_json_put_object(listing->array, NULL), entry);
	else if (listing->call->format == FORMAT_CSV)
		event_as_csv(listing->table, entry);
	else
		event_as_row(listing->table, entry);
	return 0;
}

static bool note_no_pmu(struct listing *listing)
{
	if (hwt_machine_check_pmu(call_machine(listing->call)) == 0)
		return false;
	hwt_findings_add_error(&listing->findings, HWT_NOTE);
	return true;
}

static int list_events(struct listing *listing)
{
	struct hwt_machine *machine = call_machine(listing->call);
	int err = hwt_events_each(machine, listing->call->catalog, add_event, listing);

	if (!note_no_pmu(listing) && !listing->vendor_names)
		hwt_findings_add(
			&listing->findings, HWT_NOTE, "catalog-lacks-cpu",
			"get intel/perfmon or Linux's pmu-events, and run `hwtally catalog "
			"add DIR`",
			"the vendor's own events are not listed: libpfm4 is not installed, or "
			"does not know this processor");
	return err;
}

static void metric_as_row(struct table *table, const struct hwt_recipe *recipe)
{
	char *text hwt_auto_free = NULL;

	if (recipe->meaning)
		append(&text, "%s ", recipe->meaning);
	if (recipe->members)
		append(&text, "[group: %s]", recipe->members);
	else
		append(&text, "[= %s]", recipe->formula);
	if (recipe->caveats)
		append(&text, " %s", recipe->caveats);
	for (char *newline = text; (newline = strchr(newline, '\n'));)
		*newline = ' ';
	table_add(table, recipe->name);
	table_style(table, STYLE_BOLD);
	table_text(table, text);
}

static int add_metric(const struct hwt_recipe *recipe, void *context)
{
	struct listing *listing = context;

	if (!is_wanted(listing, recipe->name, recipe->meaning))
		return 0;
	if (listing->call->format == FORMAT_TABLE)
		metric_as_row(listing->table, recipe);
	else
		table_add(listing->table, recipe->name, recipe->source, recipe->unit,
			  recipe->members, recipe->formula, recipe->caveats, recipe->meaning);
	return 0;
}

static int list_metrics(struct listing *listing)
{
	struct hwt_metrics *metrics;
	int err;

	listing->asked.options.catalog = listing->call->catalog;
	err = hwt_metrics_load_options(&metrics, &listing->asked.options,
				       call_machine(listing->call));
	if (!err)
		err = hwt_metrics_list(metrics, add_metric, listing);
	hwt_metrics_free(metrics);
	note_no_pmu(listing);
	return err;
}

static void start_listing(struct listing *listing, bool metrics)
{
	static struct column metric_fields[] = {
		{ "metric" },  { "source" },  { "unit" },	 { "members" },
		{ "formula" }, { "caveats" }, { "description" }, { 0 },
	};
	struct call *call = listing->call;
	bool person = call->format == FORMAT_TABLE;

	if (call->format == FORMAT_JSON)
		metric_fields[0].heading = "name";
	if (metrics)
		listing->table =
			table_new(&call->out, "metrics", person ? metric_columns : metric_fields);
	else if (call->format == FORMAT_JSON)
		listing->array = need(hwt_json_put_array(output_document(&call->out), "events"));
	else
		listing->table =
			table_new(&call->out, NULL, person ? event_columns : event_csv_columns);
}

static int run(struct call *call)
{
	struct listing listing = { .call = call };
	bool metrics = false, unmatched;
	int option, err;

	while ((option = next_option(call)) != -1) {
		if (option == OPTION_METRICS_FILE)
			measure_option(&listing.asked, call, option);
		metrics = true;
	}
	listing.nearest.wanted = call->argc ? call->argv[0] : "";
	start_listing(&listing, metrics);
	err = metrics ? list_metrics(&listing) : list_events(&listing);
	if (listing.table)
		table_finish(listing.table);
	unmatched = call->argc && !listing.count;
	if (!err && unmatched) {
		hwt_set_error(metrics ? "unknown-metric" : "unknown-event",
			      "try a shorter pattern, or none", "no %s of this machine matches",
			      metrics ? "metric" : "event");
		hwt_nearest_suggest(&listing.nearest);
		need(hwt_findings_add_error(&listing.findings, HWT_ERROR));
	}
	if (err)
		fail(call);
	else
		output_finish(&call->out, &listing.findings);
	measure_clear(&listing.asked);
	hwt_findings_clear(&listing.findings);
	return err || unmatched ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command command_list = {
	.name = "list",
	.summary = "list and search the events and metrics of a machine",
	.help = "usage: hwtally list [OPTIONS] [PATTERN...]\n"
		"\n"
		"Every PATTERN must be in the name or the description, in any letter case. One\n"
		"with * or ? must match the whole name.\n"
		"\n"
		"  -M, --metrics        list metrics and their groups instead\n"
		"  --metrics-file FILE  the same, with your own recipes\n",
	.takes = TAKES_FORMAT | TAKES_MACHINE | TAKES_CATALOG,
	.short_options = "M",
	.options = (const struct option[]){ { "metrics", no_argument, NULL, 'M' },
					    { "metrics-file", required_argument, NULL,
					      OPTION_METRICS_FILE },
					    { 0 } },
	.run = run,
};
