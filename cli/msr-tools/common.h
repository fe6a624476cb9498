/* SPDX-License-Identifier: MIT */
/* What rdmsr and wrmsr share: the options, messages and exit statuses of msr-tools 1.3. */
#ifndef CLI_MSR_TOOLS_COMMON_H
#define CLI_MSR_TOOLS_COMMON_H

#include <getopt.h>

#include <hwtally/check.h>
#include <hwtally/msr.h>

enum {
	EXIT_NO_CPU = 2,
	EXIT_NO_MSRS = 3,
	EXIT_FAULT = 4,
	EXIT_OTHER = 127,
};

/* clang-format off */
#define COMMON_LETTERS "hVap:"
#define COMMON_OPTIONS \
	{ "all", no_argument, NULL, 'a' }, \
	{ "processor", required_argument, NULL, 'p' }, \
	{ "cpu", required_argument, NULL, 'p' }
/* clang-format on */

#define ALL_CPUS (-1)

struct tool {
	const char *name;
	const char *help;
	int cpu; /* or ALL_CPUS */

	/* From tool_open(): */
	struct hwt_cpuset cpus;
	uint32_t address;
	struct hwt_cores registers;
	struct hwt_msr *msr;
};

/* Handles -h, -V, -a and -p; anything else is a mistake. */
void common_option(struct tool *tool, int option);
_Noreturn void usage(const struct tool *tool, int status);

/* Exits if the register has no address, or the CPUs cannot be told. */
void tool_open(struct tool *tool, const char *register_text);
void tool_close(struct tool *tool);

/* Prints the last error, and exits. */
_Noreturn void die(const struct tool *tool);

/*
 * Reports a failed access in the words of msr-tools, and exits with its status. The last error
 * follows where those words name no cause, on a terminal, and with `always_explain`.
 */
_Noreturn void access_failed(const struct tool *tool, const struct hwt_msr_op *op,
			     bool always_explain);

#endif
