// SPDX-License-Identifier: MIT
/* The table of commands. */
#include <stdlib.h>
#include <string.h>

#include "cli.h"

#define COMMANDS(X)                                                                               \
	X(stat)                                                                                   \
	X(compare)                                                                                \
	X(watch)                                                                                  \
	X(report) X(doctor) X(info) X(list) X(encode) X(catalog) X(program) X(restore) X(explain) \
		X(msr) X(validate)
#define DECLARE(name) extern const struct command command_##name __attribute__((weak));
#define ENTRY(name) &command_##name,

COMMANDS(DECLARE)

static const struct command *const commands[] = { COMMANDS(ENTRY) };

static void print_overview(FILE *out)
{
	fputs("usage: hwtally COMMAND [OPTIONS]\n\n"
	      "Counts what the CPU does, and says why when it cannot.\n\n",
	      out);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(commands); i++)
		if (commands[i])
			fprintf(out, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\nTry:  hwtally stat -M llc -- ./app\n"
	      "More: hwtally COMMAND --help, man hwtally\n",
	      out);
}

static const struct command *find_command(const char *name)
{
	struct hwt_nearest nearest = { .wanted = name };

	for (size_t i = 0; i < HWT_ARRAY_SIZE(commands); i++)
		if (commands[i] && strcmp(commands[i]->name, name) == 0)
			return commands[i];
	for (size_t i = 0; i < HWT_ARRAY_SIZE(commands); i++)
		if (commands[i])
			hwt_nearest_offer(&nearest, commands[i]->name);
	hwt_set_error("bad-input", "see hwtally --help", "there is no command '%s'", name);
	hwt_nearest_suggest(&nearest);
	print_last_error();
	exit(EXIT_USAGE);
}

static bool asks_for_help(const char *word)
{
	return strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		print_overview(stderr);
		return EXIT_USAGE;
	}
	if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0)
		puts("hwtally " HWTALLY_VERSION);
	else if (!asks_for_help(argv[1]))
		return command_main(find_command(argv[1]), argc - 1, argv + 1);
	else if (argc > 2)
		print_help(find_command(argv[2]));
	else
		print_overview(stdout);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
