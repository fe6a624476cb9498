// SPDX-License-Identifier: MIT
/* From a symbol to the name that its source has. C++'s own library knows how, if it is there. */
#include <pthread.h>

#include "os/file.h"
#include "symbol/parts.h"

#define STUB "@plt"

/* The C++ library takes its work space from the stack, by the length of the symbol. */
#define MANGLED_MAX 8192

static char *(*cxa_demangle)(const char *symbol, char *buffer, size_t *size, int *status);

static void load(void)
{
	cxa_demangle = hwt_library_function("libstdc++.so.6", "__cxa_demangle") ?:
			       hwt_library_function("libc++abi.so.1", "__cxa_demangle");
}

static char *demangle_cxx(const char *symbol)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	char *name;
	int status;

	pthread_once(&once, load);
	name = cxa_demangle ? cxa_demangle(symbol, NULL, NULL, &status) : NULL;
	if (name)
		hwt_mend_rust_name(name);
	return name;
}

/* The copies and pieces that a compiler makes of a function are all that function. */
static void cut_suffixes(char *symbol)
{
	static const char *const suffixes[] = { ".cold",     ".constprop",  ".isra", ".part",
						".lto_priv", ".localalias", ".llvm", ".__uniq" };

	for (char *dot = symbol; (dot = strchr(dot + 1, '.'));) {
		hwt_for_each(suffix, suffixes, HWT_ARRAY_SIZE(suffixes)) {
			size_t length = strlen(suffix);

			if (strncmp(dot, suffix, length) == 0 &&
			    (!dot[length] || dot[length] == '.')) {
				*dot = '\0';
				return;
			}
		}
	}
}

char *hwt_demangle(const char *symbol)
{
	const char *mark = strrchr(symbol, '@');
	char *bare hwt_auto_free = strdup(symbol), *name hwt_auto_free = NULL;

	if (!bare || !*bare)
		return hwt_format("%s", symbol);
	/* What follows an @ is a version, except in Go's names, which have paths. */
	if (mark && mark > symbol && !strchr(symbol, '/'))
		*strchr(bare + 1, '@') = '\0';
	cut_suffixes(bare);
	if (strncmp(bare, "_Z", 2) == 0 && strlen(bare) <= MANGLED_MAX)
		name = demangle_cxx(bare);
	else if (strncmp(bare, "_R", 2) == 0)
		name = hwt_demangle_rust(bare);
	return hwt_format("%s%s", name ?: bare, hwt_same(mark, STUB) ? STUB : "");
}
