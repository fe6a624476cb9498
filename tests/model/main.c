/* SPDX-License-Identifier: MIT */
/* pmu-model: runs a command on a modelled machine. README.md is its manual. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model.h"

#define MAX_SETUPS 64

static volatile pid_t child;

static _Noreturn void usage(void)
{
	errx(EXIT_BROKEN, "usage: pmu-model MACHINE [-c COMMANDS]... [--width BITS] [--follow] -- "
			  "CMD...\n       pmu-model --list");
}

static void pass_on(int signal)
{
	kill(child, signal);
}

static _Noreturn void execute(char **argv)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (model.follows)
		be_followed();
	execvp(argv[0], argv);
	err(127, "%s", argv[0]);
}

static int run(char **argv, int connection)
{
	const struct sigaction action = { .sa_handler = pass_on, .sa_flags = SA_RESTART };
	int status;

	child = fork();
	if (child < 0)
		err(EXIT_BROKEN, "fork");
	if (child == 0)
		execute(argv);
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGHUP, &action, NULL);
	serve_files(connection);
	if (model.follows)
		status = follow(child);
	else if (waitpid(child, &status, 0) < 0)
		err(EXIT_BROKEN, "waitpid");
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "follow", no_argument, NULL, 'f' },
		{ "list", no_argument, NULL, 'l' },
		{ "width", required_argument, NULL, 'w' },
		{ 0 },
	};
	const struct machine *machine;
	char *setups[MAX_SETUPS];
	int option, connection, setup_count = 0;
	unsigned long width = 0;

	while ((option = getopt_long(argc, argv, "c:", options, NULL)) != -1) {
		if (option == 'l') {
			list_machines();
			return 0;
		}
		if (option == 'c' && setup_count < MAX_SETUPS)
			setups[setup_count++] = optarg;
		else if (option == 'w')
			width = strtoul(optarg, NULL, 10);
		else if (option == 'f')
			model.follows = true;
		else
			usage();
	}
	if (argc - optind < 2 || width > 64)
		usage();
	machine = find_machine(argv[optind]);
	if (!machine)
		errx(EXIT_BROKEN, "no machine is called %s: see --list", argv[optind]);
	model.machine = *machine;
	if (width)
		model.machine.width = (unsigned int)width;
	model_build();

	umask(022);
	connection = enter_sandbox();
	describe_machine();
	for (int i = 0; i < setup_count; i++)
		if (!run_commands(setups[i]))
			return EXIT_BROKEN;
	return run(argv + optind + 1, connection);
}
