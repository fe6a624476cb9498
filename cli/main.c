// SPDX-License-Identifier: MIT
/* The table of commands. */
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"

extern const struct command command_stat;
extern const struct command command_profile;
extern const struct command command_compare;
extern const struct command command_watch;
extern const struct command command_report;
extern const struct command command_doctor;
extern const struct command command_info;
extern const struct command command_list;
extern const struct command command_encode;
extern const struct command command_catalog;
extern const struct command command_program;
extern const struct command command_restore;
extern const struct command command_explain;
extern const struct command command_msr;
extern const struct command command_validate;

static const struct command *const commands[] = {
	&command_stat,	  &command_profile, &command_compare, &command_watch,  &command_report,
	&command_doctor,  &command_info,    &command_list,    &command_encode, &command_catalog,
	&command_program, &command_restore, &command_explain, &command_msr,    &command_validate,
};

static void print_overview(FILE *out)
{
	fputs("usage: hwtally COMMAND [OPTIONS]\n\n"
	      "Counts what the CPU does, and says why when it cannot.\n\n",
	      out);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\nTry:  hwtally stat -M llc -- ./app\n"
	      "More: hwtally COMMAND --help, man hwtally\n",
	      out);
}

static const struct command *find_command(const char *name)
{
	struct hwt_nearest nearest = { .wanted = name };

	for (size_t i = 0; i < HWT_ARRAY_SIZE(commands); i++)
		if (strcmp(commands[i]->name, name) == 0)
			return commands[i];
	for (size_t i = 0; i < HWT_ARRAY_SIZE(commands); i++)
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
