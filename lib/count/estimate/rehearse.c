// SPDX-License-Identifier: MIT
/*
 * Whether Valgrind can load a program.
 *
 * It complains of that before it opens its log, so on the command's standard error, which may carry
 * JSON. It refuses an unknown option only after loading, so with one it goes that far and no
 * further.
 */
#include <string.h>

#include <hwtally/util.h>

#include "count/estimate/valgrind.h"
#include "os/command.h"

#define UNKNOWN_OPTION "--hwtally-load-only"

int hwt_valgrind_rehearse(char *valgrind, char *program)
{
	char *argv[] = { valgrind,
			 "--tool=callgrind",
			 "--command-line-only=yes",
			 UNKNOWN_OPTION,
			 "--",
			 program,
			 NULL };
	char said[4096] = "";
	int err = hwt_run_for_errors(argv, said, sizeof(said) - 1);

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
