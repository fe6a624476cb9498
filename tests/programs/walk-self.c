// SPDX-License-Identifier: MIT
/*
 * Counts the walk of walk.h through the library.
 *
 *   walk-self BACKEND EVENTS [CPUS]  prints what the walk adds to each value of hwt_read()
 *   walk-self                        marks the walk as the region "walk"
 */
/* build: x86_64 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include <hwtally.h>

#include "walk.h"

#define EVENTS_MAX 16

void walk(const char *lines);
__asm__(".pushsection .text; walk:\n" WALK_CODE "ret; .popsection");

static void count_walk(struct hwt_counters *counters, const char *lines)
{
	uint64_t before[EVENTS_MAX], after[EVENTS_MAX];
	size_t count = hwt_event_count(counters);
	int doubt = 0;

	if (count > EVENTS_MAX)
		errx(2, "there are too many events");
	/* The first round brings what hwt_read() itself uses into the caches. */
	for (int round = 0; round < 2; round++) {
		doubt = hwt_read(counters, before);
		walk(lines);
		doubt |= hwt_read(counters, after);
	}
	if (doubt)
		errx(1, "%s", doubt < 0 ? hwt_last_error() : "hwt_read() doubts the counts");
	for (size_t i = 0; i < count; i++)
		printf("%" PRIu64 "%c", after[i] - before[i], i + 1 < count ? ' ' : '\n');
}

int main(int argc, char **argv)
{
	struct hwt_options options = { .size = sizeof(options) };
	struct hwt_counters *counters;
	const char *lines = mmap(NULL, WALK_BYTES, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (lines == MAP_FAILED)
		err(1, "mmap");
	if (argc < 3) {
		HWT_BEGIN("walk");
		walk(lines);
		HWT_END("walk");
		return 0;
	}
	options.backend = argv[1];
	options.cpus = argv[3];
	if (hwt_open(&counters, argv[2], &options) < 0)
		errx(1, "%s", hwt_last_error());
	count_walk(counters, lines);
	hwt_close(counters);
	return 0;
}
