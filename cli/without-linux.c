// SPDX-License-Identifier: MIT
/* What answers, on Windows, for the commands that only Linux builds. */
#include "common/cli.h"

/* Even --help and --version are to print the same bytes as on Linux. */
__attribute__((constructor)) static void prepare_streams(void)
{
	hwt_fill_standard_streams();
}

static int refuse(struct call *call)
{
	char *command hwt_auto_free = need(hwt_format("`hwtally %s`", call->command->name));

	hwt_need_linux(command);
	return fail(call);
}

#define ONLY_ON_LINUX(word)                                 \
	const struct command command_##word = {             \
		.name = #word,                              \
		.summary = "(needs Linux)",                 \
		.help = "hwtally " #word " needs Linux.\n", \
		.run = refuse,                              \
	}

ONLY_ON_LINUX(catalog);
ONLY_ON_LINUX(profile);
ONLY_ON_LINUX(program);
ONLY_ON_LINUX(restore);
ONLY_ON_LINUX(validate);
ONLY_ON_LINUX(watch);
