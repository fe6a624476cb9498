// SPDX-License-Identifier: MIT
/* hwtally validate: holds counters against workloads with known answers. */
#include <stdlib.h>

#include <hwtally/validate.h>

#include "common/measure.h"

#define OPTION_RUN 0x100

static const struct option options[] = {
	{ "events", required_argument, NULL, 'e' },
	{ "cpus", required_argument, NULL, 'C' },
	{ "backend", required_argument, NULL, OPTION_BACKEND },
	{ "estimate", no_argument, NULL, OPTION_ESTIMATE },
	{ "force", no_argument, NULL, OPTION_FORCE },
	{ "run", required_argument, NULL, OPTION_RUN },
	{ 0 },
};

static const struct column columns[] = {
	{ "cpu", COLUMN_RIGHT },
	{ "workload" },
	{ "event" },
	{ "expected", COLUMN_RIGHT },
	{ "low", COLUMN_RIGHT },
	{ "high", COLUMN_RIGHT },
	{ "measured", COLUMN_RIGHT },
	{ "status" },
	{ "verdict" },
	{ "cause", COLUMN_OPTIONAL },
	{ NULL },
};

static const struct verdict {
	const char *name;
	enum style style;
} verdicts[] = {
	[HWT_CHECK_PASS] = { "pass", STYLE_GOOD },
	[HWT_CHECK_FAIL] = { "fail", STYLE_BAD },
	[HWT_CHECK_MISSING] = { "missing", STYLE_WARNING },
	[HWT_CHECK_SKIPPED] = { "skipped", STYLE_DIM },
};

struct validation {
	struct measure measure;
	struct table *table; /* in CSV, made for the first row */
	struct output *out;
	unsigned int totals[HWT_ARRAY_SIZE(verdicts)];
	bool hardware_checked;
};

static void add_row(struct table *table, const struct hwt_check *check)
{
	table_row(table);
	table_index(table, check->cpu);
	table_text(table, check->workload);
	table_text(table, check->event);
	table_number(table, check->expected);
	table_number(table, check->low);
	table_number(table, check->high);
	if (check->status == HWT_MISSING)
		table_text(table, NULL);
	else
		table_number(table, check->measured);
	table_text(table, hwt_status_name(check->status));
	table_text(table, verdicts[check->verdict].name);
	table_style(table, verdicts[check->verdict].style);
	table_text(table, check->cause);
}

static int take_check(const struct hwt_check *check, void *context)
{
	struct validation *validation = context;

	if (signals_take(&validation->measure.signals, 0))
		return hwt_fail(-EINTR, "interrupted", NULL, "a signal ended the checks");
	show_progress("validate: CPU %d, %s done", check->cpu, check->workload);
	validation->totals[check->verdict]++;
	validation->hardware_checked |= check->hardware && check->status != HWT_MISSING;
	if (!validation->table)
		validation->table = table_new(validation->out, NULL, columns);
	add_row(validation->table, check);
	return 0;
}

/* The simulator runs this very program, to do each workload. */
static int run_checks(struct validation *validation, struct call *call,
		      struct hwt_findings *findings)
{
	struct measure *measure = &validation->measure;
	struct hwt_options asked = {
		.size = sizeof(asked),
		.flags = measure->options.flags,
		.backend = measure->options.backend,
		.cpus = measure->options.cpus,
		.catalog = call->catalog,
		.machine = call_machine(call),
	};
	char *command[] = { NULL, "validate", "--run", NULL };
	int err;

	if (hwt_same(asked.backend, "estimate")) {
		if (hwt_own_program(&command[0]))
			return hwt_fail(-ENOENT, "io-error", "mount /proc",
					"cannot find this program's own file: %m");
		asked.command = command;
	}
	err = hwt_validate(measure->event_names, &asked, take_check, validation, findings);
	show_progress(NULL);
	free(command[0]);
	return err;
}

/* Page faults alone do not show that the processor's counters work. */
static bool has_passed(const struct validation *validation)
{
	const unsigned int *totals = validation->totals;

	if (totals[HWT_CHECK_FAIL] || !totals[HWT_CHECK_PASS])
		return false;
	if (validation->measure.event_names)
		return !totals[HWT_CHECK_MISSING] && !totals[HWT_CHECK_SKIPPED];
	return validation->hardware_checked;
}

static void print_totals(const struct validation *validation, const struct hwt_findings *findings)
{
	const unsigned int *totals = validation->totals;

	output_text(validation->out, STYLE_PLAIN, "\n");
	output_findings(validation->out, findings);
	output_text(validation->out, has_passed(validation) ? STYLE_GOOD : STYLE_BAD,
		    "%s%u passed, %u failed, %u missing, %u skipped%s\n",
		    findings->count ? "\n" : "", totals[HWT_CHECK_PASS], totals[HWT_CHECK_FAIL],
		    totals[HWT_CHECK_MISSING], totals[HWT_CHECK_SKIPPED],
		    validation->hardware_checked ? "" : "; no hardware event was checked");
}

static int validate(struct validation *validation, struct call *call)
{
	const char *backend = validation->measure.options.backend;
	struct hwt_findings findings hwt_auto_clear = { 0 };
	int err;

	hwt_json_put_string(output_document(&call->out), "backend", backend ?: "perf");
	if (call->format != FORMAT_CSV)
		validation->table = table_new(&call->out, "checks", columns);
	err = signals_block(&validation->measure.signals) ?:
							    run_checks(validation, call, &findings);
	if (validation->table)
		table_finish(validation->table);
	if (!err && call->format == FORMAT_TABLE)
		print_totals(validation, &findings);
	else if (!err)
		output_finish(&call->out, &findings);
	if (err)
		return fail(call);
	return has_passed(validation) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(struct call *call)
{
	struct validation validation = { .out = &call->out };
	struct measure *measure = &validation.measure;
	const char *workload = NULL;
	int option, status;

	while ((option = next_option(call)) != -1)
		if (!measure_option(measure, call, option))
			workload = optarg;
	if (call->argc)
		usage_error(call, "name events with -e, not as '%s'", call->argv[0]);
	if (workload && (measure->event_names || measure->options.backend || measure->options.cpus))
		usage_error(call, "--run counts nothing, so it takes no events, backend or CPUs");
	if (measure_drop_privilege(measure))
		status = fail(call);
	else if (workload)
		status = hwt_validate_work(call_machine(call), workload) ? fail(call) : 0;
	else
		status = validate(&validation, call);
	measure_clear(measure);
	return status;
}

const struct command command_validate = {
	.name = "validate",
	.summary = "check the counters with workloads whose counts are known",
	.help = "usage: hwtally validate [OPTIONS]\n"
		"       hwtally validate --run WORKLOAD[:TURNS]\n\n"
		"Counts a loop, branches, pointer chases and page touches, and compares each "
		"event\n"
		"with the known answer.\n\n"
		"  -e, --events LIST    check only these, such as instructions:u@pmc2\n"
		"  -C, --cpus CPUS      check these CPUs; by default one of each core type\n"
		"  --backend NAME       perf (default); msr or kmod check each counter too\n"
		"  --estimate           check the simulator\n"
		"  --force              msr: take counters that others have enabled\n"
		"  --run WORKLOAD       only run one workload, for another tool to count\n",
	.takes = TAKES_FORMAT | TAKES_CATALOG,
	.short_options = "e:C:",
	.options = options,
	.uses_devices = true,
	.run = run,
};
