// SPDX-License-Identifier: MIT
/*
 * Whether Valgrind can load a program.
 *
 * It complains of that before it opens its log, so on the command's standard error, which may carry
 * JSON. It refuses an unknown option only after loading, so with one it goes that far and no
 * further.
 */
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hwtally/util.h>

#include "count/estimate/valgrind.h"

#define UNKNOWN_OPTION "--hwtally-load-only"

static int run_into(int fd, char *const *argv)
{
	posix_spawn_file_actions_t actions;
	int err = posix_spawn_file_actions_init(&actions);
	pid_t pid;

	if (err)
		return -err;
	err = posix_spawn_file_actions_adddup2(&actions, fd, STDERR_FILENO);
	if (!err)
		err = posix_spawn(&pid, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (!err)
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	return -err;
}

int hwt_valgrind_rehearse(char *valgrind, char *program)
{
	char *argv[] = { valgrind,
			 "--tool=callgrind",
			 "--command-line-only=yes",
			 UNKNOWN_OPTION,
			 "--",
			 program,
			 NULL };
	int fd = memfd_create("valgrind", MFD_CLOEXEC);
	int err = fd < 0 ? -errno : run_into(fd, argv);
	char said[4096] = "";

	if (!err && pread(fd, said, sizeof(said) - 1, 0) < 0)
		err = -errno;
	if (fd >= 0)
		close(fd);
	if (err)
		return hwt_fail(err, "valgrind-failed", NULL, "cannot run %s: %s", valgrind,
				strerror(-err));
	if (strstr(said, UNKNOWN_OPTION))
		return 0;
	said[strcspn(said, "\n")] = '\0';
	return hwt_fail(-ENOEXEC, "valgrind-failed",
			"check that the program is built for this machine, and runs by itself",
			"Valgrind cannot load '%s': %s", program,
			*said ? said : "it does not say why");
}
