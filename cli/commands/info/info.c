// SPDX-License-Identifier: MIT
/* hwtally info: the processor, its topology and caches, and the counters of each core type. */
#include <inttypes.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "commands/info/info.h"

/* The table, and the CSV of section, item and value, are read from the JSON. */
struct sheet {
	struct output *out;
	struct table *table;
	char *section;
};

static struct json_object *member(struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

static uint64_t number(struct json_object *object, const char *key)
{
	return json_object_get_uint64(member(object, key));
}

static bool truth(struct json_object *object, const char *key)
{
	return json_object_get_boolean(member(object, key));
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* Takes over `title`; NULL ends the last section. CSV stays one table. */
static void section(struct sheet *sheet, char *title)
{
	static const struct column csv[] = { { "section" }, { "item" }, { "value" }, { NULL } };
	static const struct column aligned[] = { { "item" }, { "value", COLUMN_WRAP }, { NULL } };
	bool is_csv = sheet->out->format == FORMAT_CSV;

	if (sheet->table && (!is_csv || !title))
		table_finish(sheet->table);
	if (title && !is_csv) {
		output_text(sheet->out, STYLE_BOLD, "%s%s\n", sheet->table ? "\n" : "", title);
		sheet->table = table_new(sheet->out, NULL, aligned);
		table_hide_headings(sheet->table);
	} else if (title && !sheet->table) {
		sheet->table = table_new(sheet->out, NULL, csv);
	}
	free(sheet->section);
	sheet->section = title;
}

/* Starts a row, and returns the table for its value. */
static struct table *item(struct sheet *sheet, const char *name)
{
	table_row(sheet->table);
	if (sheet->out->format == FORMAT_CSV) {
		table_text(sheet->table, sheet->section);
		table_text(sheet->table, name);
	} else {
		table_format(sheet->table, "  %-17s", name);
	}
	return sheet->table;
}

static void print_list(struct sheet *sheet, const char *name, struct json_object *array)
{
	char *list hwt_auto_free = NULL;

	for (size_t i = 0; i < json_object_array_length(array); i++)
		append(&list, "%s%s", i ? ", " : "",
		       json_object_get_string(json_object_array_get_idx(array, i)));
	if (list)
		table_text(item(sheet, name), list);
}

static void print_processor(struct sheet *sheet, struct json_object *root)
{
	const char *codename = hwt_json_string(root, "codename");
	const char *hypervisor = hwt_json_string(root, "hypervisor");
	bool arm = hwt_same(hwt_json_string(root, "vendor"), "ARM");
	uint64_t sockets = number(root, "sockets"), cores = number(root, "cores");
	uint64_t threads = number(root, "threads");

	section(sheet, need(strdup("Processor")));
	table_text(item(sheet, "Name"), hwt_json_string(root, "name"));
	table_format(item(sheet, "Model"),
		     arm ? "%s, implementer %#" PRIx64 ", part %#" PRIx64 ", revision %" PRIu64
			   " (%s)" :
			   "%s, family %#" PRIx64 ", model %#" PRIx64 ", stepping %" PRIu64 " (%s)",
		     hwt_json_string(root, "vendor"), number(root, "family"), number(root, "model"),
		     number(root, "stepping"), codename ? codename : "not a known model");
	table_text(item(sheet, "Hypervisor"), hypervisor ? hypervisor : "none");
	table_format(item(sheet, "Topology"),
		     "%" PRIu64 " socket%s, %" PRIu64 " core%s, %" PRIu64 " CPU%s (%s), SMT %s",
		     sockets, plural(sockets), cores, plural(cores), threads, plural(threads),
		     hwt_json_string(root, "cpus"), truth(root, "smt") ? "on" : "off");
	if (number(root, "tsc_hz"))
		table_format(item(sheet, "TSC"), "%" PRIu64 " MHz",
			     number(root, "tsc_hz") / 1000000);
}

static void print_cache(struct sheet *sheet, struct json_object *cache)
{
	const char *type = hwt_json_string(cache, "type");
	uint64_t size = number(cache, "size") >> 10, sharing = number(cache, "shared_by");
	bool large = size >= 1024 && size % 1024 == 0;
	char name[48];

	snprintf(name, sizeof(name), "L%" PRIu64 " %s", number(cache, "level"),
		 hwt_same(type, "unified") ? "cache" : type);
	if (!size) {
		table_text(item(sheet, name), "size unknown");
		return;
	}
	table_format(item(sheet, name),
		     "%" PRIu64 " %s, %" PRIu64 " ways, %" PRIu64 "-byte lines, for %" PRIu64
		     " CPU%s",
		     large ? size >> 10 : size, large ? "MiB" : "KiB", number(cache, "ways"),
		     number(cache, "line"), sharing, plural(sharing));
}

static void print_counters(struct sheet *sheet, struct json_object *type)
{
	struct json_object *usage = member(type, "free");
	const char *why = hwt_json_string(usage, "why");

	table_format(item(sheet, "PMU"), "%s, version %" PRIu64, hwt_json_string(type, "pmu"),
		     number(type, "pmu_version"));
	table_format(item(sheet, "General counters"), "%" PRIu64 " of %" PRIu64 " bits%s",
		     number(type, "general_counters"), number(type, "width"),
		     truth(type, "assumed") ?
			     " (assumed: the kernel tells only those who may count)" :
			     "");
	if (number(type, "fixed_counters"))
		table_format(item(sheet, "Fixed counters"), "%" PRIu64 " of %" PRIu64 " bits",
			     number(type, "fixed_counters"), number(type, "fixed_width"));
	else
		table_text(item(sheet, "Fixed counters"), "none");
	/* Every PMU that hwtally knows belongs to one logical CPU. */
	table_format(item(sheet, "Sharing"), "each %s has its own set of these counters",
		     truth(type, "smt") ? "SMT thread" : "core");
	table_format(item(sheet, "Free now"), "%s%" PRIu64 " general and %" PRIu64 " fixed%s%s%s",
		     truth(usage, "exact") ? "" : "at most ", number(usage, "general"),
		     number(usage, "fixed"), why ? ": " : "", why ? why : "",
		     truth(usage, "exact") ? "" : " (other users cannot be seen from here)");
	print_list(sheet, "Architectural", member(type, "architectural_events"));
	print_list(sheet, "Features", member(type, "features"));
}

static void print_core_type(struct sheet *sheet, struct json_object *type, bool only)
{
	struct json_object *caches = member(type, "caches");

	section(sheet, need(only ? strdup("Cores") :
				   hwt_format("Cores: %s", hwt_json_string(type, "name"))));
	table_text(item(sheet, "Design"), hwt_json_string(type, "design"));
	if (!only)
		table_format(item(sheet, "CPUs"), "%s, SMT %s", hwt_json_string(type, "cpus"),
			     truth(type, "smt") ? "on" : "off");
	if (number(type, "general_counters"))
		print_counters(sheet, type);
	else
		table_text(item(sheet, "PMU"), "none");
	for (size_t i = 0; i < json_object_array_length(caches); i++)
		print_cache(sheet, json_object_array_get_idx(caches, i));
}

static void print_uncore(struct sheet *sheet, struct json_object *units)
{
	for (size_t i = 0; i < json_object_array_length(units); i++) {
		struct json_object *unit = json_object_array_get_idx(units, i);
		const char *cpus = hwt_json_string(unit, "cpus");
		uint64_t boxes = number(unit, "boxes");

		if (!i)
			section(sheet, need(strdup("Uncore")));
		table_format(item(sheet, hwt_json_string(unit, "name")),
			     "%s%" PRIu64 " box%s, %s%s", cpus || boxes == 1 ? "" : "up to ", boxes,
			     boxes == 1 ? "" : "es",
			     cpus ? "read on CPU " : "judging by the processor's model",
			     cpus ? cpus : "");
	}
}

static void print_machine(struct output *out, struct json_object *description)
{
	struct json_object *types = member(description, "core_types");
	struct json_object *findings = member(description, "findings");
	struct sheet sheet = { out };

	print_processor(&sheet, description);
	for (size_t i = 0; i < json_object_array_length(types); i++)
		print_core_type(&sheet, json_object_array_get_idx(types, i),
				json_object_array_length(types) == 1);
	print_uncore(&sheet, member(description, "uncore"));
	for (size_t i = 0; i < json_object_array_length(findings); i++) {
		struct json_object *finding = json_object_array_get_idx(findings, i);

		section(&sheet, need(hwt_format("Warning: %s", hwt_json_string(finding, "cause"))));
		table_text(item(&sheet, "Why"), hwt_json_string(finding, "message"));
		table_text(item(&sheet, "Fix"), hwt_json_string(finding, "fix"));
	}
	section(&sheet, NULL);
}

static int run(struct call *call)
{
	while (next_option(call) != -1)
		;
	if (call->argc)
		usage_error(call, "this command takes no operand; to describe '%s', use --machine",
			    call->argv[0]);
	describe_machine(output_document(&call->out), call_machine(call));
	if (call->format == FORMAT_JSON)
		output_finish(&call->out, NULL);
	else
		print_machine(&call->out, call->out.document);
	return EXIT_SUCCESS;
}

const struct command command_info = {
	.name = "info",
	.summary = "describe the processor and its counters",
	.help = "usage: hwtally info [OPTIONS]\n\n"
		"Shows the processor, its topology and caches, the counters of each core type and\n"
		"how many of them are free, and the uncore units.\n\n",
	.takes = TAKES_FORMAT | TAKES_MACHINE,
	.run = run,
};
