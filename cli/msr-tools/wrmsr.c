// SPDX-License-Identifier: MIT
/* wrmsr: writes a register, as the program of msr-tools does. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "common.h"
#include "common/write_register.h"

static const char help[] =
	"usage: wrmsr [OPTIONS] REGISTER VALUE...\n\n"
	"REGISTER is a number, or a name such as IA32_PERFEVTSEL0. It gets each\n"
	"VALUE in turn. Hexadecimal needs its 0x.\n\n";

static const struct option options[] = {
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	COMMON_OPTIONS,
	{ NULL },
};

static uint64_t *parse_values(const struct tool *tool, char **words, size_t count)
{
	uint64_t *values = calloc(count, sizeof(*values));

	if (!values) {
		(void)hwt_no_memory();
		die(tool);
	}
	for (size_t i = 0; i < count; i++)
		if (hwt_parse_bits(words[i], &values[i]))
			die(tool);
	return values;
}

int main(int argc, char **argv)
{
	struct tool tool = { "wrmsr", help };
	struct write write;
	uint64_t *values hwt_auto_free = NULL;
	size_t count;
	int option;

	while ((option = getopt_long(argc, argv, COMMON_LETTERS, options, NULL)) != -1)
		common_option(&tool, option);
	if (argc - optind < 2)
		usage(&tool, EXIT_OTHER);
	count = (size_t)(argc - optind - 1);
	values = parse_values(&tool, argv + optind + 1, count);

	tool_open(&tool, argv[optind]);
	write = (struct write){ tool.cpus, tool.address, values, count };
	if (write_register(tool.msr, &tool.registers, &write))
		access_failed(&tool, &write.failed,
			      hwt_cpuset_count(&write.changed) ||
				      hwt_cpuset_count(&write.restored));
	tool_close(&tool);
	return EXIT_SUCCESS;
}
