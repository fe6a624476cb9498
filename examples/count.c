// SPDX-License-Identifier: MIT
/*
 * Counts a piece of this program, first the fast way and then the thorough way.
 *
 *   cc count.c $(pkg-config --cflags --libs hwtally) -o count
 *   ./count [EVENTS]
 */
/* build: shared */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <hwtally.h>

#define EVENTS_MAX 16
#define BYTES (32 << 20)
#define LINE 64

static void work(void)
{
	volatile char *memory = malloc(BYTES);

	if (!memory)
		err(1, "malloc");
	for (size_t i = 0; i < BYTES; i += LINE)
		memory[i] = 1;
	free((void *)memory);
}

/* hwt_read() makes no system call where the kernel allows, and says when not to trust it. */
static void count_fast(struct hwt_counters *counters)
{
	uint64_t before[EVENTS_MAX], after[EVENTS_MAX];
	int doubt = hwt_read(counters, before);

	work();
	doubt |= hwt_read(counters, after);
	if (doubt) {
		puts("hwt_read: no whole counts");
		return;
	}
	for (size_t i = 0; i < hwt_event_count(counters); i++)
		printf("hwt_read:  %12" PRIu64 " %s\n", after[i] - before[i],
		       hwt_event_name(counters, i));
}

/* Samples cost a system call, and give each event's status and cause. */
static void count_thoroughly(struct hwt_counters *counters)
{
	struct hwt_sample *before = NULL, *after = NULL;
	struct hwt_value values[EVENTS_MAX];

	if (hwt_sample(counters, &before) < 0)
		errx(1, "%s", hwt_last_error());
	work();
	if (hwt_sample(counters, &after) < 0 || hwt_delta(counters, before, after, values) < 0)
		errx(1, "%s", hwt_last_error());
	for (size_t i = 0; i < hwt_event_count(counters); i++) {
		const char *name = hwt_event_name(counters, i);

		if (values[i].status == HWT_MISSING)
			printf("hwt_delta: %12s %s (%s)\n", "missing", name, values[i].cause);
		else
			printf("hwt_delta: %12" PRIu64 " %s (%s)\n", values[i].value, name,
			       hwt_status_name(values[i].status));
	}
	hwt_sample_free(before);
	hwt_sample_free(after);
}

int main(int argc, char **argv)
{
	const char *events = argc > 1 ? argv[1] : "instructions:u,llc-misses:u,page-faults:u";
	struct hwt_options options = { .size = sizeof(options), .flags = HWT_ALLOW_MISSING };
	struct hwt_counters *counters;

	if (hwt_open(&counters, events, &options) < 0)
		errx(1, "%s", hwt_last_error());
	if (hwt_event_count(counters) > EVENTS_MAX)
		errx(1, "this example takes at most %d events", EVENTS_MAX);
	count_fast(counters);
	count_thoroughly(counters);
	hwt_close(counters);
	return 0;
}
