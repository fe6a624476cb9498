/* SPDX-License-Identifier: MIT */
/* What the fuzzers share. They work on stored machines, and on files in a folder of their own. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdlib.h>
#include <string.h>

#include "common/cli.h"

/* Each fuzzer defines this. A NUL follows the bytes, which it may change. */
void fuzz(char *input, size_t size);

/* Ends the run as a finding. */
#define check(condition) ((condition) ? (void)0 : fuzz_fail(#condition))
_Noreturn void fuzz_fail(const char *condition);

enum fuzz_file {
	FIRST_FILE,
	SECOND_FILE,
	OUTPUT_FILE,
	FUZZ_FILES
};

const char *fuzz_folder(void);
char *fuzz_path(enum fuzz_file file);

/* Fills a file, and returns its path. */
char *fuzz_write(enum fuzz_file file, const char *bytes, size_t size);

/* The input's size chooses among these, so that every byte of it is the parser's. */
struct hwt_machine *fuzz_machine(size_t size);
struct hwt_machine *fuzz_x86_machine(size_t size);
char *fuzz_format(size_t size);

extern const struct command command_doctor, command_encode, command_explain, command_info,
	command_report;

/* Runs a command on an open machine, or on none. Its arguments must not be a usage error. */
#define fuzz_run(name, machine, ...) \
	fuzz_command(&command_##name, machine, (char *[]){ #name, __VA_ARGS__, NULL })
void fuzz_command(const struct command *command, struct hwt_machine *machine, char **argv);

/* Opens a dump or a snapshot, and gives it to the commands that take --machine. */
void fuzz_stored_machine(const char *input, size_t size);

/* Prints a result in one of the formats, and checks that its JSON can be read again. */
void fuzz_use_result(const struct hwt_result *result, size_t size);

#endif
