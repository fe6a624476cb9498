// SPDX-License-Identifier: MIT
/* hwtally explain: decodes and checks a register's value, or a script of wrmsr and rdmsr lines. */
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "commands/explain/trace.h"

#define SCRIPT_MAX ((size_t)256 << 10)

static void check_on_core(const struct hwt_subject *subject, uint64_t value,
			  struct hwt_findings *findings)
{
	struct hwt_findings own hwt_auto_clear = { 0 };
	char *context hwt_auto_free = need(hwt_format("on %s cores", subject->core->type->name));

	if (hwt_check_presence(subject, &own) && hwt_check_writable(subject, value, &own)) {
		hwt_check_value(subject, value, &own);
		hwt_check_final_value(subject, value, &own);
	}
	add_findings_about(findings, &own, HWT_NOTE,
			   subject->registers->core_count > 1 ? context : NULL);
}

/* A name or a number that any of the kinds of core has. */
static int find_register(const struct hwt_cores *registers, const struct hwt_core *core,
			 const char *text, const struct hwt_register **reg)
{
	uint32_t address;
	int err = hwt_parse_address(core, text, &address);

	if (err)
		return err;
	*reg = hwt_core_at(registers, core, address);
	if (*reg)
		return 0;
	hwt_set_error("unknown-register",
		      "uncore and off-core registers differ between models: name the machine with "
		      "--machine FILE",
		      "%#x is no counter register of this machine", address);
	if (*text != '0' && strspn(text, "0123456789") == strlen(text))
		hwt_set_fix("did you mean 0x%s?", text);
	return -ENOENT;
}

static int explain_value(struct call *call, const struct hwt_cores *registers, const char *list)
{
	struct hwt_findings findings hwt_auto_clear = { 0 };
	struct hwt_subject first = { registers, .catalog = call->catalog };
	struct hwt_cpuset cpus;
	uint64_t value;

	if (hwt_machine_parse_cpus(registers->machine, list ? list : "all", &cpus))
		return fail(call);
	first.core = hwt_core_of(registers, hwt_cpuset_next(&cpus, -1));
	if (find_register(registers, first.core, call->argv[0], &first.reg) ||
	    hwt_parse_bits(call->argv[1], &value))
		return fail(call);

	hwt_check_machine(registers, &findings);
	for (size_t i = 0; i < registers->core_count; i++) {
		struct hwt_subject subject = { registers, &registers->cores[i], call->catalog };
		struct hwt_cpuset chosen = subject.core->type->cpus;

		hwt_cpuset_intersect(&chosen, &cpus);
		subject.reg = hwt_core_at(registers, subject.core, first.reg->address);
		if (subject.reg && (subject.core == first.core ||
				    (hwt_cpuset_count(&chosen) && !subject.reg->uncore)))
			check_on_core(&subject, value, &findings);
	}
	return report_value(&call->out, &first, value, &findings);
}

static int explain_script(struct call *call, const struct hwt_cores *registers, const char *path)
{
	struct trace *trace hwt_auto_free = NULL;
	char *text hwt_auto_free = NULL;
	int status;

	if (hwt_read_text(path, SCRIPT_MAX, &text))
		return fail(call);
	trace = need(calloc(1, sizeof(*trace)));
	trace->registers = registers;
	trace->catalog = call->catalog;
	hwt_check_machine(registers, &trace->findings);
	if (follow_script(trace, text)) {
		status = fail(call);
	} else {
		if (!trace->accesses && !hwt_findings_have(&trace->findings, HWT_ERROR))
			hwt_findings_add(&trace->findings, HWT_ERROR, "bad-input",
					 "give a shell script, not a program's source",
					 "%s runs neither wrmsr nor rdmsr", path);
		trace_judge(trace);
		status = report_script(&call->out, trace);
	}
	trace_clear(trace);
	return status;
}

static int run(struct call *call)
{
	const char *script = NULL, *cpus = NULL;
	struct hwt_cores registers;
	int option, status;

	while ((option = next_option(call)) != -1) {
		if (option == 'C')
			cpus = optarg;
		else if (script)
			usage_error(call, "give only one script at a time");
		else
			script = optarg;
	}
	if (script ? call->argc != 0 : call->argc != 2)
		usage_error(call, "give a register and a value, or --script FILE");
	if (script && cpus)
		usage_error(call, "-C is for a value: a script names its own CPUs");

	if (hwt_cores_open(&registers, call_machine(call), true) ||
	    hwt_check_catalog(call->machine, call->catalog))
		status = fail(call);
	else if (script)
		status = explain_script(call, &registers, script);
	else
		status = explain_value(call, &registers, cpus);
	hwt_cores_close(&registers);
	return status;
}

const struct command command_explain = {
	.name = "explain",
	.summary = "decode and check a register's value, or a script of wrmsr lines",
	.help = "usage: hwtally explain [OPTIONS] REGISTER VALUE\n"
		"       hwtally explain [OPTIONS] --script FILE\n\n"
		"Decodes a counter register's value, such as 0x186 0x43412e, and checks it "
		"against\n"
		"the machine. It reads and writes no register, and runs nothing.\n\n"
		"  --script FILE        follow a shell script of wrmsr and rdmsr lines; - is "
		"stdin\n"
		"  -C, --cpus CPUS      check for these CPUs only, where cores differ\n",
	.takes = TAKES_FORMAT | TAKES_MACHINE | TAKES_CATALOG,
	.short_options = "C:",
	.options = (const struct option[]){ { "script", required_argument, NULL, 's' },
					    { "cpus", required_argument, NULL, 'C' },
					    { NULL } },
	.run = run,
};
