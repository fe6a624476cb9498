// SPDX-License-Identifier: MIT
/* The table of commands. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <hwtally/privilege.h>

#include "cli.h"

#pragma weak hwt_machine_close

#define COMMANDS(X)                                                                             \
	X(stat)                                                                                 \
	X(compare)                                                                              \
	X(watch) X(report) X(doctor) X(info) X(list) X(encode) X(catalog) X(program) X(restore) \
		X(explain) X(msr) X(validate)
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

static int run_command(struct call *call)
{
	int status;

	if (!call->command->uses_devices && hwt_privilege_drop(0))
		return fail(call);
	status = call->command->run(call);
	hwt_machine_close(call->machine);
	free(call->machine_files);
	return status;
}

static int dispatch(struct call *call)
{
	const char *word = call->argv[0];

	if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0) {
		puts("hwtally " HWTALLY_VERSION);
		return EXIT_SUCCESS;
	}
	if (strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
		if (call->argc > 1)
			print_help(find_command(call->argv[1]));
		else
			print_overview(stdout);
		return EXIT_SUCCESS;
	}
	call->command = find_command(word);
	return run_command(call);
}

/* If one is closed, the next file that we open would get what is meant for that stream. */
static void fill_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_RDONLY | O_CLOEXEC) < 0)
			exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	struct call call = { .argc = argc - 1, .argv = argv + 1 };
	int status;

	if (argc < 2) {
		print_overview(stderr);
		return EXIT_USAGE;
	}
	fill_standard_streams();
	output_init(&call.out, stdout, FORMAT_TABLE);
	status = dispatch(&call);
	if (output_flush(&call.out)) {
		print_last_error();
		return status ? status : EXIT_FAILURE;
	}
	return status;
}
