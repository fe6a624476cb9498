// SPDX-License-Identifier: MIT
/* hwtally program: leave counters running for a program's own RDPMC. */
#include <stdlib.h>

#include <hwtally/privilege.h>

#include "common/program_report.h"
#include "common/signals.h"

enum {
	OPTION_ALLOW_RDPMC = 0x100,
	OPTION_BACKEND,
	OPTION_DRY_RUN,
	OPTION_FORCE,
	OPTION_PIN,
	OPTION_SHOW,
};

struct request {
	char *events;
	struct hwt_options options;
	unsigned int flags;
	bool show;
};

/* Sets our own affinity, which the command inherits. */
static int pin_to(struct hwt_machine *machine, const char *list)
{
	struct hwt_findings findings hwt_auto_clear = { 0 };
	struct hwt_cpuset cpus;
	int err = hwt_machine_parse_cpus(machine, list, &cpus) ?: hwt_pin(0, &cpus, &findings);

	print_findings(&findings);
	return err;
}

static bool take_signals(void *signals, int64_t command)
{
	return signals_take(signals, command);
}

/* Passes signals on meanwhile. Returns the command's status as a shell gives it. */
static int run_to_end(char *const *argv, struct signals *signals)
{
	int status;

	if (signals_take(signals, 0))
		return EXIT_BY_SIGNAL(signals->received);
	status = hwt_run_program(argv, signals->fd, take_signals, signals);
	if (status >= 0)
		return status;
	print_last_error();
	return status == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static void parse(struct call *call, struct request *request)
{
	struct hwt_options *options = &request->options;
	int option;

	while ((option = next_option(call)) != -1) {
		if (option == 'e')
			join_argument(&request->events);
		else if (option == 'C')
			options->cpus = optarg;
		else if (option == OPTION_ALLOW_RDPMC)
			request->flags |= HWT_PROGRAM_ALLOW_RDPMC;
		else if (option == OPTION_BACKEND)
			options->backend = optarg;
		else if (option == OPTION_DRY_RUN)
			request->flags |= HWT_PROGRAM_DRY_RUN;
		else if (option == OPTION_FORCE)
			options->flags |= HWT_FORCE;
		else if (option == OPTION_PIN)
			options->pin = optarg;
		else
			request->show = true;
	}
	if (request->show && (request->events || request->flags || options->flags || call->argc ||
			      options->pin || call->machine_count))
		usage_error(call, "--show goes only with -C, --backend, --catalog and --format");
	if (!request->show && !request->events)
		usage_error(call, "name the events with -e, or ask for --show");
	if (options->backend && !hwt_same(options->backend, "msr") &&
	    !hwt_same(options->backend, "kmod"))
		usage_error(call, "--backend is msr or kmod, not '%s'", options->backend);
	if (call->machine_count && !(request->flags & HWT_PROGRAM_DRY_RUN))
		usage_error(call, "--machine needs --dry-run");
	if (options->pin && !call->argc)
		usage_error(call, "--pin needs a command");
	options->catalog = call->catalog;
	options->command = call->argc ? call->argv : NULL;
	if (!call->argc)
		request->flags |= HWT_PROGRAM_KEEP;
}

static int program_counters(struct call *call, const struct request *request)
{
	const bool dry = request->flags & HWT_PROGRAM_DRY_RUN;
	const struct hwt_options *options = &request->options;
	struct hwt_findings findings hwt_auto_clear = { 0 };
	struct hwt_program *program;
	struct signals signals;
	int status = EXIT_SUCCESS;

	if ((options->pin && !dry && pin_to(options->machine, options->pin)) ||
	    (!dry && signals_block(&signals)) ||
	    hwt_program_open(&program, request->events, options, request->flags))
		return fail(call);
	if (report_program(&call->out, program, dry ? REPORT_PLANNED : REPORT_STARTED)) {
		if (!options->command && !dry)
			hwt_set_fix("the counters run all the same: `hwtally restore` stops them");
		status = fail(call);
	} else if (options->command && !dry) {
		status = run_to_end(options->command, &signals);
	}
	hwt_program_close(program, &findings);
	print_findings(&findings);
	if (status == EXIT_SUCCESS && findings.count)
		status = EXIT_FAILURE;
	return status;
}

static int show_counters(struct call *call, const struct request *request)
{
	struct hwt_program *program;
	int status = EXIT_SUCCESS;

	if (hwt_program_show(&program, &request->options))
		return fail(call);
	if (report_program(&call->out, program, REPORT_FOUND))
		status = fail(call);
	hwt_program_close(program, NULL);
	return status;
}

static int run(struct call *call)
{
	struct request request = { .options.size = sizeof(request.options) };
	int status;

	parse(call, &request);
	if (hwt_privilege_drop(hwt_same(request.options.backend, "kmod") ? HWT_KEEP_PERFMON :
									   HWT_KEEP_DEVICES)) {
		status = fail(call);
	} else {
		request.options.machine = call_machine(call);
		status = request.show ? show_counters(call, &request) :
					program_counters(call, &request);
	}
	free(request.events);
	return status;
}

static const struct option options[] = {
	{ "events", required_argument, NULL, 'e' },
	{ "cpus", required_argument, NULL, 'C' },
	{ "allow-rdpmc", no_argument, NULL, OPTION_ALLOW_RDPMC },
	{ "backend", required_argument, NULL, OPTION_BACKEND },
	{ "dry-run", no_argument, NULL, OPTION_DRY_RUN },
	{ "force", no_argument, NULL, OPTION_FORCE },
	{ "pin", required_argument, NULL, OPTION_PIN },
	{ "show", no_argument, NULL, OPTION_SHOW },
	{ NULL },
};

const struct command command_program = {
	.name = "program",
	.summary = "leave counters running for your own RDPMC, or show those that run",
	.help = "usage: hwtally program -e EVENTS [OPTIONS] [-- COMMAND [ARGUMENTS]]\n"
		"       hwtally program --show [-C CPUS]\n"
		"\n"
		"Starts the events on free counters. They run until COMMAND ends, or without one\n"
		"until 'hwtally restore'.\n"
		"\n"
		"  -e, --events LIST    such as instructions:u,llc-misses@pmc2\n"
		"  -C, --cpus CPUS      such as 0-3,8; by default all online CPUs\n"
		"  --pin CPUS           run COMMAND only on these CPUs\n"
		"  --allow-rdpmc        let every process on the host use RDPMC meanwhile\n"
		"  --backend NAME       msr (default), or with a command kmod\n"
		"  --force              take counters that others have enabled\n"
		"  --dry-run            print the writes as a wrmsr script, and make none\n"
		"  --show               decode the counters that run now, whoever set them\n",
	.takes = TAKES_FORMAT | TAKES_MACHINE | TAKES_CATALOG,
	.short_options = "+e:C:",
	.options = options,
	.uses_devices = true,
	.run = run,
};
