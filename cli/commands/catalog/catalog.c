// SPDX-License-Identifier: MIT
/* hwtally catalog: add, list and remove folders of vendors' event files. */
#include <string.h>

#include <hwtally/catalog.h>

#include "common/cli.h"

enum {
	OPTION_SYSTEM = 0x100
};

static const struct column columns[] = {
	{ "folder" }, { "scope" }, { "events", COLUMN_RIGHT }, { "index" }, { 0 },
};

struct listing {
	struct table *table;
	bool any;
};

static int add_row(const struct hwt_catalog_info *info, void *context)
{
	struct listing *listing = context;

	table_add(listing->table, info->folder, info->system ? "system" : "user");
	table_number(listing->table, info->events);
	table_text(listing->table, info->index);
	listing->any = true;
	return 0;
}

/* Every action ends by showing the catalogs as they now are. */
static int show(struct call *call, struct hwt_findings *findings)
{
	struct listing listing = { table_new(&call->out, "catalogs", columns) };
	int err = hwt_catalog_each(call_machine(call), findings, add_row, &listing);

	table_finish(listing.table);
	if (!err && !listing.any && call->format == FORMAT_TABLE)
		output_text(&call->out, STYLE_PLAIN, "No catalog has been added.\n");
	if (!err)
		output_finish(&call->out, findings);
	return err;
}

static int run(struct call *call)
{
	struct hwt_findings findings hwt_auto_clear = { 0 };
	bool system = false, add, remove;
	const char *action;
	int err = 0;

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
	return err ? fail(call) : status_of_findings(&findings);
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
