// SPDX-License-Identifier: MIT
/* Loads ncurses. */
#include <hwtally/util.h>

#include "commands/watch/lazy_curses.h"

#define LIBRARY "libncursesw.so.6"

#define CURSES_ROW(name) { #name, (void **)&curses.name##_at },

struct curses curses;

int load_curses(void)
{
	static const struct {
		const char *name;
		void **address;
	} symbols[] = { CURSES_NAMES(CURSES_ROW) };

	for (size_t i = 0; i < HWT_ARRAY_SIZE(symbols); i++) {
		*symbols[i].address = hwt_library_function(LIBRARY, symbols[i].name);
		if (!*symbols[i].address)
			return hwt_fail(-ENOENT, "no-terminal",
					"install ncurses, or use hwtally stat -I",
					"cannot load %s from " LIBRARY, symbols[i].name);
	}
	return 0;
}
