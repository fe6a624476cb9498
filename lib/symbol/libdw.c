// SPDX-License-Identifier: MIT
/* Loading libdw. */
#include <pthread.h>

#include "os/file.h"
#include "symbol/libdw.h"

struct hwt_libdw hwt_dw;

static bool loaded;

static void load(void)
{
#define F(name)                                                  \
	hwt_dw.name = hwt_library_function("libdw.so.1", #name); \
	if (!hwt_dw.name)                                        \
		return;
	LIBDW_FUNCTIONS(F)
#undef F
	loaded = hwt_dw.elf_version(EV_CURRENT) != EV_NONE;
}

bool hwt_load_libdw(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return loaded;
}
