// SPDX-License-Identifier: MIT
/* hwtally doctor: what works here, why not the rest, and the fix. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/privilege.h>

#include "commands/doctor/doctor.h"
#include "output/file.h"

enum {
	OPTION_PROBE = 0x100,
	OPTION_SNAPSHOT,
	OPTION_CAUSES
};

struct request {
	unsigned int flags;
	const char *snapshot;
	bool causes;
};

static unsigned int probe_flags(struct call *call)
{
	if (!optarg)
		return HWT_PROBE_PERF | HWT_PROBE_DIRECT;
	if (strcasecmp(optarg, "perf") == 0)
		return HWT_PROBE_PERF;
	if (strcasecmp(optarg, "direct") == 0)
		return HWT_PROBE_DIRECT;
	usage_error(call, "--probe takes perf or direct, not '%s'", optarg);
}

static void read_options(struct call *call, struct request *request)
{
	for (int option; (option = next_option(call)) != -1;) {
		if (option == OPTION_PROBE)
			request->flags |= probe_flags(call);
		else if (option == OPTION_SNAPSHOT)
			request->snapshot = optarg;
		else if (option == OPTION_CAUSES)
			request->causes = true;
	}
	if (call->argc)
		usage_error(call, "this command takes no operand; to examine '%s', use --machine",
			    call->argv[0]);
	if (request->snapshot && call->machine_count)
		usage_error(call,
			    "--snapshot saves this machine, so it does not go with --machine");
}

static int examine_one(struct call *call, const struct request *request)
{
	struct hwt_machine *machine = call_machine(call);
	struct hwt_diagnosis *diagnosis;
	int status, err;

	/* A probe takes a moment. A signal waits for its end, when every register is restored. */
	if (request->flags)
		hwt_hold_signals(true);
	err = hwt_doctor(&diagnosis, machine, request->flags);
	if (request->flags)
		hwt_hold_signals(false);
	if (err)
		return fail(call);
	if (request->flags && call->machine_count && !diagnosis->row_count)
		hwt_findings_add(&diagnosis->findings, HWT_NOTE, "not-probed",
				 "run `hwtally doctor --probe --snapshot FILE` on that machine",
				 "the snapshot was taken without --probe");
	else if (request->flags && !diagnosis->row_count)
		hwt_findings_add(&diagnosis->findings, HWT_NOTE, "not-probed", "use --probe=perf",
				 "no counter could be probed directly");
	if (request->snapshot && hwt_machine_save(machine, request->snapshot)) {
		status = fail(call);
	} else {
		report_diagnosis(&call->out, diagnosis);
		status = status_of_findings(&diagnosis->findings);
	}
	hwt_diagnosis_free(diagnosis);
	return status;
}

static int examine_several(struct call *call)
{
	struct examined *machines hwt_auto_free =
		need(calloc(call->machine_count, sizeof(*machines)));
	int status = EXIT_SUCCESS, err = 0;

	for (size_t i = 0; !err && i < call->machine_count; i++) {
		struct hwt_machine *machine = NULL;

		machines[i].file = call->machine_files[i];
		err = hwt_machine_open(&machine, machines[i].file);
		if (!err)
			err = hwt_doctor(&machines[i].diagnosis, machine, 0);
		if (!err)
			status |= status_of_findings(&machines[i].diagnosis->findings);
		hwt_machine_close(machine);
	}
	if (err)
		status = fail(call);
	else
		report_side_by_side(&call->out, machines, call->machine_count);
	for (size_t i = 0; i < call->machine_count; i++)
		hwt_diagnosis_free(machines[i].diagnosis);
	return status;
}

static int run(struct call *call)
{
	struct request request = { 0 };

	if (hwt_privilege_drop(HWT_KEEP_DEVICES | HWT_KEEP_PERFMON))
		return fail(call);
	read_options(call, &request);
	if (request.causes) {
		report_causes(&call->out);
		return EXIT_SUCCESS;
	}
	if (request.snapshot && refuse_replacing_saved(request.snapshot, SAVED_SNAPSHOT))
		return fail(call);
	return call->machine_count > 1 ? examine_several(call) : examine_one(call, &request);
}

const struct command command_doctor = {
	.name = "doctor",
	.summary = "say what can be counted here, why not the rest, and the fix",
	.help = "usage: hwtally doctor [--probe] [--snapshot FILE]\n"
		"       hwtally doctor --machine FILE [--machine FILE]...\n\n"
		"Says what can be counted, and gives each obstacle with its evidence and its fix.\n"
		"Several machines are shown side by side. The status is 1 if there is an error.\n\n"
		"  --probe[=perf|direct]\n"
		"                       run a loop of known length on each event and free counter\n"
		"  --snapshot FILE      save the facts, for --machine elsewhere\n"
		"  --causes             list every cause that hwtally can name\n",
	.takes = TAKES_FORMAT | TAKES_MACHINE | TAKES_MACHINES,
	.options =
		(const struct option[]){ { "probe", optional_argument, NULL, OPTION_PROBE },
					 { "snapshot", required_argument, NULL, OPTION_SNAPSHOT },
					 { "causes", no_argument, NULL, OPTION_CAUSES },
					 { NULL } },
	.uses_devices = true,
	.run = run,
};
