/* SPDX-License-Identifier: MIT */
/* What the commands share: their table, their common options and their messages. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <getopt.h>
#include <stdbool.h>

#include <hwtally.h>
#include <hwtally/machine.h>
#include <hwtally/util.h>

#include "output/output.h"

#define EXIT_USAGE 2
#define OPTIONS_MAX 128

/* As a shell gives them for a command. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_BY_SIGNAL(number) (128 + (number))

/* The options that several commands take. */
enum common_option {
	TAKES_FORMAT = 1 << 0,		/* --format */
	TAKES_MACHINE = 1 << 1,		/* --machine */
	TAKES_CATALOG = 1 << 2,		/* --catalog */
	TAKES_MACHINES = 1 << 3,	/* --machine may be repeated */
	TAKES_PROFILE_FORMATS = 1 << 8, /* --format is also folded or callgrind */
	TAKES_MARKDOWN = 1 << 9,	/* --format is also markdown */
};

struct call;

/* An option that users know from another program, and what they can do instead. NULL ends a list.
 */
struct absent_option {
	const char *name;
	char letter; /* or 0 */
	const char *answer;
};

struct command {
	const char *name;
	const char *summary;
	const char *help;	   /* the usage lines, then its own options */
	unsigned int takes;	   /* enum common_option */
	const char *short_options; /* for getopt; a leading '+' ends options at the first operand */
	const struct option *options;		    /* its own; values below 0x1000 */
	const struct absent_option *absent_options; /* or NULL */
	int usage_status;			    /* EXIT_USAGE if 0 */
	/*
	 * Whether it can work with CAP_SYS_RAWIO as a file capability, which it must then drop
	 * itself. For every other command, command_main() drops it first.
	 */
	bool uses_devices;
	int (*run)(struct call *call);
};

struct given_option {
	const char *name;
	const char *value;
};

/* One run of a command. */
struct call {
	const struct command *command;
	int argc; /* once next_option() has returned -1: the operands alone */
	char **argv;
	enum format format;
	const char *catalog;
	const char **machine_files; /* each --machine */
	size_t machine_count;
	struct given_option given[OPTIONS_MAX];
	struct hwt_machine *machine;
	struct output out; /* standard output, in the format asked for */
};

/*
 * Returns the command's next own option as getopt_long() does, or -1 at the end. It handles the
 * common options, and exits for --help and for a mistake.
 */
int next_option(struct call *call);

/* Warns or exits if the option had another value before. next_option() calls it. */
void set_once(struct call *call, const char *option, const char *value);

/* Prints the mistake and where to find help, and exits. */
_Noreturn void usage_error(const struct call *call, const char *format, ...) HWT_PRINTF(2, 3);

/* An option's argument as a number in a range, or a usage error. */
uint64_t number_argument(const struct call *call, const char *option, uint64_t low, uint64_t high);

/* The same for a time such as "1.5s", in nanoseconds. A bare number is in milliseconds. */
uint64_t time_argument(const struct call *call, const char *option, uint64_t low_ms,
		       uint64_t high_ms);

/* Adds an option's argument to a comma-separated list, for options such as -e that may repeat. */
void join_argument(char **list);

/* This machine, or that of --machine; it is closed for you. Exits if it cannot be read. */
struct hwt_machine *call_machine(struct call *call);

/*
 * Reports the library's last error and returns EXIT_FAILURE. The message goes to standard error;
 * with JSON, standard output also gets it as {"findings": [...]}.
 */
int fail(struct call *call);

/* EXIT_FAILURE if there is an error among them. */
int status_of_findings(const struct hwt_findings *findings);

/* Copies the findings that are at least so grave, with "CONTEXT: " (or NULL) before each. */
void add_findings_about(struct hwt_findings *to, const struct hwt_findings *from,
			enum hwt_severity least, const char *context);

/* hwt_append_string() and hwt_append(), but they exit without memory. */
#define append(...) ((void)(hwt_append_string(__VA_ARGS__) && need(NULL)))
#define append_item(...) ((void)(hwt_append(__VA_ARGS__) && need(NULL)))

/* Gives a new string such as "CPUs 0-3". */
char *list_cpus(const struct hwt_cpuset *cpus);

/* A line on standard error that the next one replaces; NULL wipes it. Only on a terminal. */
void show_progress(const char *format, ...) HWT_PRINTF(1, 2);

void print_help(const struct command *command);

/* Runs a command as main() does, and returns the exit status. argv[0] is the command's name. */
int command_main(const struct command *command, int argc, char **argv);

#endif
