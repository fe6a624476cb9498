// SPDX-License-Identifier: GPL-2.0-or-later
/* The command line, which include/hwtally/sim.h describes. */
#include "sim.h"

#define MIN_LINE 16
#define MAX_LINES (1 << 27) /* 8 GiB of the usual size */

struct options options = { .description = "", .max_threads = HWT_SIM_MAX_THREADS };

static const char *const cache_options[CACHES] = {
	"--l1i=", "--l1d=", "--l2=", "--llc=", "--itlb=", "--dtlb=",
};

static __attribute__((noreturn)) void refuse(const char *what, const char *why)
{
	VG_(printf)(HWT_SIM_PROGRAM ": %s: %s\n", what, why);
	VG_(exit)(125);
}

static const char *after(const char *word, const char *start)
{
	SizeT length = VG_(strlen)(start);

	return VG_(strncmp)(word, start, length) == 0 ? word + length : NULL;
}

/* Reads a number above 0 that `end` follows, and moves past both. */
static uint64_t number(const char *word, const char **text, char end)
{
	char *rest;
	uint64_t value = VG_(strtoull10)(*text, &rest);

	if (!value || *rest != end || rest - *text > 18)
		refuse(word, "a number above 0 is missing");
	*text = rest + 1;
	return value;
}

static struct geometry parse_geometry(const char *word, const char *text, bool tlb)
{
	uint64_t size = number(word, &text, ','), ways = number(word, &text, ',');
	uint64_t line = number(word, &text, '\0'), lines = tlb ? size : size / line;

	if (line < MIN_LINE || line > 1 << 30 || line & (line - 1))
		refuse(word, "the line or page must be a power of two, from 16 bytes to 1 GiB");
	if (lines < ways || lines > MAX_LINES)
		refuse(word, "the size is too large, or too small for one set");
	return (struct geometry){ lines / ways, ways, line };
}

static unsigned int parse_threads(const char *word, const char *text)
{
	uint64_t threads = number(word, &text, '\0');

	if (threads > 1 << 16)
		refuse(word, "that is more than Valgrind can run");
	return threads;
}

static void parse_option(const char *word)
{
	const char *value;

	for (int i = 0; i < CACHES; i++) {
		if ((value = after(word, cache_options[i]))) {
			options.caches[i] = parse_geometry(word, value, i >= ITLB);
			return;
		}
	}
	if ((value = after(word, "--folder=")))
		options.folder = value;
	else if ((value = after(word, "--caches=")))
		options.description = value;
	else if ((value = after(word, "--costs=")))
		options.costs = number(word, &value, '\0') & ((1U << HWT_SIM_COSTS) - 1);
	else if ((value = after(word, "--max-threads=")))
		options.max_threads = parse_threads(word, value);
	else if (VG_STREQ(word, "--profile=addresses"))
		options.profile = BY_ADDRESS;
	else if (VG_STREQ(word, "--profile=stacks"))
		options.profile = BY_STACK;
	else
		refuse(word, "there is no such option");
}

char **options_parse(char **argv)
{
	options.words = ++argv;
	for (; *argv && !VG_STREQ(*argv, "--"); argv++) {
		/* Only we give this option, and as the last. */
		options.exec_name = after(*argv, "--exec=");
		if (!options.exec_name) {
			parse_option(*argv);
			options.word_count++;
		}
	}
	if (!options.folder || *options.folder != '/' || !argv[0] || !argv[1])
		refuse("usage", "this program is for 'hwtally stat --estimate' to run");
	options.costs |= HWT_SIM_COST(INSTRUCTIONS);
	return argv + 1;
}
