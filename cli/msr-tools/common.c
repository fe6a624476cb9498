// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <hwtally/privilege.h>

#include "common.h"

void usage(const struct tool *tool, int status)
{
	fputs(tool->help, stderr);
	fputs("  -p, --processor N    this CPU (default 0)\n"
	      "  -a, --all            every CPU, in ascending order\n"
	      "  -h, --help           this text\n"
	      "  -V, --version        the version\n",
	      stderr);
	exit(status);
}

void common_option(struct tool *tool, int option)
{
	unsigned long cpu;
	char *end;

	switch (option) {
	case 'V':
		fprintf(stderr, "%s: version hwtally-" HWTALLY_VERSION "\n", tool->name);
		exit(EXIT_SUCCESS);
	case 'a':
		tool->cpu = ALL_CPUS;
		break;
	case 'p':
		cpu = strtoul(optarg, &end, 0);
		if (*end || cpu >= HWT_MAX_CPUS)
			usage(tool, EXIT_OTHER);
		tool->cpu = (int)cpu;
		break;
	default:
		usage(tool, option == 'h' ? EXIT_SUCCESS : EXIT_OTHER);
	}
}

/* Messages quote the user's words, which must not drive the terminal. */
static void print_line(const char *text)
{
	for (; *text; text++)
		fputc(isprint((unsigned char)*text) ? *text : '?', stderr);
	fputc('\n', stderr);
}

static void print_error(const struct tool *tool)
{
	const struct hwt_finding *error = hwt_last_finding();

	fprintf(stderr, "%s: %s: ", tool->name, error->cause);
	print_line(error->message);
	if (error->fix) {
		fputs("  fix: ", stderr);
		print_line(error->fix);
	}
}

void die(const struct tool *tool)
{
	print_error(tool);
	exit(EXIT_OTHER);
}

void tool_open(struct tool *tool, const char *register_text)
{
	struct hwt_machine *machine;

	if (hwt_privilege_drop(HWT_KEEP_DEVICES) || hwt_machine_open(&machine, NULL) ||
	    hwt_cores_open(&tool->registers, machine, true) ||
	    hwt_parse_address(hwt_core_of(&tool->registers, tool->cpu), register_text,
			      &tool->address) ||
	    hwt_msr_open(&tool->msr, machine, HWT_MSR_DEVICE))
		die(tool);
	if (tool->cpu == ALL_CPUS)
		tool->cpus = *hwt_machine_online(machine);
	else
		hwt_cpuset_add(&tool->cpus, tool->cpu);
}

void tool_close(struct tool *tool)
{
	hwt_msr_close(tool->msr);
	hwt_cores_close(&tool->registers);
	hwt_machine_close(tool->registers.machine);
}

static int print_failure(const char *name, const struct hwt_msr_op *op)
{
	bool opening = op->stage == HWT_MSR_OPENING, reading = op->action == HWT_MSR_READ;
	const char *transfer = reading ? "pread" : "pwrite";

	if (opening && op->error == -ENXIO) {
		fprintf(stderr, "%s: No CPU %d\n", name, op->cpu);
		return EXIT_NO_CPU;
	}
	if (op->error != -EIO) {
		fprintf(stderr, "%s: %s: %s\n", name, opening ? "open" : transfer,
			strerror(-op->error));
		return EXIT_OTHER;
	}
	if (opening) {
		fprintf(stderr, "%s: CPU %d doesn't support MSRs\n", name, op->cpu);
		return EXIT_NO_MSRS;
	}
	if (reading)
		fprintf(stderr, "%s: CPU %d cannot read MSR 0x%08" PRIx32 "\n", name, op->cpu,
			op->address);
	else
		fprintf(stderr, "%s: CPU %d cannot set MSR 0x%08" PRIx32 " to 0x%016" PRIx64 "\n",
			name, op->cpu, op->address, op->value);
	return EXIT_FAULT;
}

void access_failed(const struct tool *tool, const struct hwt_msr_op *op, bool always_explain)
{
	int status = op->error ? print_failure(tool->name, op) : EXIT_OTHER;

	if (always_explain || status == EXIT_OTHER || isatty(STDERR_FILENO))
		print_error(tool);
	exit(status);
}
