// SPDX-License-Identifier: MIT
/*
 * Takes steps on /dev/hwtally, one for each argument, and prints a word for each operation.
 *
 *   read CPU REGISTER                             the value, or the errno
 *   held CPU REGISTER                             the bits that other files own
 *   write|update|check CPU REGISTER VALUE [MASK]  "ok", or the errno
 *   file N, close                                 go on with another open file; close this one
 *   malformed                                     the errnos of calls that are wrong as a whole
 *   ! COMMAND                                     run it, with the files still open
 *
 * Operations joined by ";" make one batch.
 */
#include <stdbool.h>

#include "kmod.h"

#define BATCH_MAX 1024

static bool parse_op(char *text, struct hwtally_op *op)
{
	static const char *const actions[] = { "read", "write", "update", "check", "nonsense" };
	const char *action = strtok(text, " ");
	uint64_t numbers[4] = { 0 };
	const char *word;

	for (int i = 0; i < 4 && (word = strtok(NULL, " ")); i++)
		numbers[i] = strtoull(word, NULL, 0);
	*op = (struct hwtally_op){ .cpu = (uint32_t)numbers[0],
				   .address = (uint32_t)numbers[1],
				   .value = numbers[2],
				   .mask = numbers[3] };
	if (strcmp(action, "held") == 0)
		return true;
	while (strcmp(action, actions[op->action]) != 0)
		if (++op->action == sizeof(actions) / sizeof(actions[0]))
			errx(2, "unknown step %s", action);
	return false;
}

static void run_batch(int fd, char *text)
{
	struct hwtally_op ops[BATCH_MAX];
	bool show_held[BATCH_MAX];
	uint32_t count = 0;
	int error;

	for (; text && count < BATCH_MAX; count++)
		show_held[count] = parse_op(strsep(&text, ";"), &ops[count]);
	error = submit(fd, ops, count);
	for (uint32_t i = 0; i < count; i++) {
		if (error == EPERM || ops[i].result || ops[i].action != HWTALLY_READ)
			puts(outcome(error == EPERM ? error : -ops[i].result));
		else
			printf("%#llx\n", show_held[i] ? ops[i].held : ops[i].found);
	}
}

int main(int argc, char **argv)
{
	int files[4] = { open_module() };
	int *file = files;

	setlinebuf(stdout);
	for (int i = 1; i < argc; i++) {
		if (strncmp(argv[i], "file ", 5) == 0) {
			file = &files[strtoul(argv[i] + 5, NULL, 10) % 4];
			*file = *file ? *file : open_module();
		} else if (strcmp(argv[i], "close") == 0) {
			close_module(*file);
			*file = 0;
		} else if (strcmp(argv[i], "malformed") == 0) {
			run_malformed(*file);
		} else if (argv[i][0] == '!') {
			run_command(argv[i] + 1);
		} else {
			run_batch(*file, argv[i]);
		}
	}
	return 0;
}
