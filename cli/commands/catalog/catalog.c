// SPDX-License-Identifier: MIT
/* hwtally catalog: add, list and remove folders of vendors' event files. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/catalog.h>

#include "common/document.h"
#include "common/cli.h"

enum {
	OPTION_SYSTEM = 0x100
};

static const struct column columns[] = {
	{ "folder" }, { "scope" }, { "events", COLUMN_RIGHT }, { "index" }, { 0 },
};

struct listing {
	struct output *out;
	struct json_object *array; /* with JSON */
	struct table *table;	   /* otherwise, from the first row on */
};

static int add_row(const struct hwt_catalog_info *info, void *context)
{
	const char *scope = info->system ? "system" : "user";
	struct listing *listing = context;

	if (listing->array) {
		struct json_object *object = hwt_json_put_object(listing->array, NULL);

		hwt_json_put_string(object, "folder", info->folder);
		hwt_json_put_string(object, "scope", scope);
		hwt_json_put_u64(object, "events", info->events);
		hwt_json_put_string(object, "index", info->index);
		return 0;
	}
	if (!listing->table)
		listing->table = table_new(listing->out, columns);
	table_row(listing->table);
	table_text(listing->table, info->folder);
	table_text(listing->table, scope);
	table_number(listing->table, info->events);
	table_text(listing->table, info->index);
	return 0;
}

/* Every action ends by showing the catalogs as they now are. */
static int show(struct call *call, struct hwt_findings *findings)
{
	struct json_object *root = new_document();
	struct listing listing = { &call->out };
	int err;

	if (call->format == FORMAT_JSON)
		listing.array = need(hwt_json_put_array(root, "catalogs"));
	else if (call->format == FORMAT_CSV)
		listing.table = table_new(&call->out, columns);
	err = hwt_catalog_each(call_machine(call), findings, add_row, &listing);
	hwt_json_put_findings(root, findings);
	if (listing.table)
		table_finish(listing.table);
	else if (!err && !listing.array)
		output_text(&call->out, STYLE_PLAIN, "No catalog has been added.\n");
	if (!err && listing.array)
		output_json(&call->out, json_object_get(root));
	else if (!err)
		output_findings_after(&call->out, findings);
	json_object_put(root);
	return err;
}

static int run(struct call *call)
{
	struct hwt_findings findings = { 0 };
	bool system = false, add, remove;
	const char *action;
	int err = 0, status;

	while (next_option(call) != -1)
		system = true;
	action = call->argc ? call->argv[0] : "list";
	add = strcmp(action, "add") == 0;
	remove = strcmp(action, "remove") == 0;
	if (!add && !remove && strcmp(action, "list") != 0)
		usage_error(call, "unknown action '%s': it is add, list or remove", action);
	if ((add || remove) && call->argc != 2)
		usage_error(call, "%s takes one folder", action);
	if (!add && !remove && call->argc > 1)
		usage_error(call, "list takes no folder");

	if (add)
		err = hwt_catalog_add(call_machine(call), call->argv[1], system, &findings);
	else if (remove)
		err = hwt_catalog_remove(call->argv[1], system);
	if (!err)
		err = show(call, &findings);
	status = err ? fail(call) : status_of_findings(&findings);
	hwt_findings_clear(&findings);
	return status;
}

const struct command command_catalog = {
	.name = "catalog",
	.summary = "add vendors' event files, for processors that libpfm4 does not know",
	.help = "usage: hwtally catalog add [--system] DIR\n"
		"       hwtally catalog remove [--system] DIR\n"
		"       hwtally catalog [list]\n"
		"\n"
		"DIR is a checkout of intel/perfmon, or Linux's tools/perf/pmu-events. Add it\n"
		"again after updating it.\n"
		"\n"
		"  --system             for every user, in /var/lib/hwtally\n",
	.takes = TAKES_FORMAT | TAKES_MACHINE,
	.options = (const struct option[]){ { "system", no_argument, NULL, OPTION_SYSTEM }, { 0 } },
	.run = run,
};
