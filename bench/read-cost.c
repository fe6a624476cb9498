// SPDX-License-Identifier: MIT
/*
 * What a read of two events and a region cost, beside PAPI and the floor:
 *
 *   read-cost time|instructions software|hardware WAY...
 *
 * Prints "WAY COST" for each: the median of rounds that take turns, less that of an empty loop.
 * Instructions include the kernel's. Regions are on if the environment says so. The status is 77
 * if the floor or PAPI cannot count here, and 1 if hwtally cannot.
 */
/* build: shared -O2 -lpapi */
#include <err.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <hwtally.h>
#include <hwtally/util.h>

#include "count/fast.h"
#include "region/order.h"

#define ROUNDS 301
#define EXIT_SKIP 77

static const struct pair {
	const char *ours;
	const char *papi[2];
	uint32_t type;
	uint64_t configs[2];
} software = { "page-faults:u,minor-faults:u",
	       { "perf::PAGE-FAULTS", "perf::MINOR-FAULTS" },
	       PERF_TYPE_SOFTWARE,
	       { PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MIN } },
  hardware = { "instructions:u,cycles:u",
	       { "PAPI_TOT_INS", "PAPI_TOT_CYC" },
	       PERF_TYPE_HARDWARE,
	       { PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES } };

static const struct pair *pair;
static long turns;
static struct hwt_counters *counters;
static int fds[2], papi_set = PAPI_NULL;
static hwt_page *pages[2];

#define LOOP(name, ...)                                                  \
	static __attribute__((noinline)) void name(void)                 \
	{                                                                \
		uint64_t values[8];                                      \
                                                                         \
		for (long turn = turns; turn; turn--) {                  \
			__VA_ARGS__;                                     \
			__asm__ volatile("" : : "r"(values) : "memory"); \
		}                                                        \
	}

LOOP(loop_empty, (void)0)
LOOP(loop_bare_read, if (read(fds[0], values, HWT_GROUP_BYTES(2)) < 0) err(1, "read"))
/* The floor, and no count: it ignores migration, wrap-around and multiplexing. */
LOOP(loop_bare_rdpmc, hwt_read_counter(pages[0]->index, &values[0]);
     hwt_read_counter(pages[1]->index, &values[1]))
LOOP(loop_hwt_read, if (hwt_read(counters, values)) errx(1, "hwt_read() has doubts"))
LOOP(loop_hwt_pair, HWT_BEGIN("pair"); HWT_END("pair"))
LOOP(loop_papi_read, if (PAPI_read(papi_set, (long long *)values)) errx(1, "PAPI_read() failed"))
LOOP(loop_papi_pair, PAPI_hl_region_begin("pair"); PAPI_hl_region_end("pair"))

static bool open_nothing(void)
{
	return true;
}

static bool open_bare(void)
{
	for (int i = 0; i < 2; i++) {
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = pair->type,
			.config = pair->configs[i],
			.exclude_kernel = 1,
			.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				       PERF_FORMAT_TOTAL_TIME_RUNNING,
		};

#if defined(__aarch64__)
		attr.config1 = pair == &hardware ? 2 : 0; /* asks for user access */
#endif
		fds[i] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, i ? fds[0] : -1, 0);
		if (fds[i] < 0)
			return false;
	}
	return true;
}

static bool open_mapped(void)
{
	if (!open_bare())
		return false;
	for (int i = 0; i < 2; i++) {
		pages[i] = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, fds[i], 0);
		if (pages[i] == MAP_FAILED || !pages[i]->cap_user_rdpmc || !pages[i]->index)
			return false;
	}
	return true;
}

static bool open_ours(void)
{
	if (hwt_open(&counters, pair->ours, NULL) < 0)
		errx(1, "%s", hwt_last_error());
	return true;
}

static bool open_papi(void)
{
	return PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
	       PAPI_create_eventset(&papi_set) == PAPI_OK &&
	       PAPI_add_named_event(papi_set, pair->papi[0]) == PAPI_OK &&
	       PAPI_add_named_event(papi_set, pair->papi[1]) == PAPI_OK &&
	       PAPI_start(papi_set) == PAPI_OK;
}

static bool open_papi_regions(void)
{
	char events[64];

	snprintf(events, sizeof(events), "%s,%s", pair->papi[0], pair->papi[1]);
	setenv("PAPI_EVENTS", events, 1);
	return PAPI_hl_region_begin("first") == PAPI_OK && PAPI_hl_region_end("first") == PAPI_OK;
}

static struct way {
	const char *name;
	bool (*open)(void);
	void (*loop)(void);
	int64_t costs[ROUNDS];
} ways[] = {
	{ "empty", open_nothing, loop_empty },
	{ "read", open_bare, loop_bare_read },
	{ "rdpmc", open_mapped, loop_bare_rdpmc },
	{ "hwt_read", open_ours, loop_hwt_read },
	{ "hwt_pair", open_nothing, loop_hwt_pair },
	{ "papi_read", open_papi, loop_papi_read },
	{ "papi_pair", open_papi_regions, loop_papi_pair },
};

/* The shared library, which users link with, does not export its clock. */
static uint64_t clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * HWT_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static uint64_t now(struct hwt_counters *meter)
{
	uint64_t instructions;

	if (!meter)
		return clock_ns();
	if (hwt_read(meter, &instructions))
		errx(1, "too few counters for so many ways at once");
	return instructions;
}

static struct way *open_way(const char *name)
{
	for (struct way *way = ways; way < ways + HWT_ARRAY_SIZE(ways); way++) {
		if (strcmp(way->name, name) != 0)
			continue;
		if (!way->open())
			errx(EXIT_SKIP, "skipped: %s cannot count these events here", name);
		return way;
	}
	errx(2, "there is no way called %s", name);
}

int main(int argc, char **argv)
{
	struct way *chosen[HWT_ARRAY_SIZE(ways)];
	struct hwt_counters *meter = NULL;
	size_t count = 0, rounds;
	int64_t empty;

	if (argc < 4 || (size_t)argc - 3 >= HWT_ARRAY_SIZE(chosen))
		errx(2, "usage: read-cost time|instructions software|hardware WAY...");
	if (strcmp(argv[1], "instructions") == 0 && hwt_open(&meter, "instructions:uk", NULL))
		errx(1, "%s", hwt_last_error());
	pair = strcmp(argv[2], "hardware") == 0 ? &hardware : &software;
	turns = meter ? 20 : 200;
	rounds = meter ? 15 : ROUNDS;
	chosen[count++] = open_way("empty");
	for (int i = 3; i < argc; i++)
		chosen[count++] = open_way(argv[i]);

	for (size_t round = 0; round < rounds; round++) {
		for (size_t i = 0; i < count; i++) {
			uint64_t start = now(meter);

			chosen[i]->loop();
			chosen[i]->costs[round] = (int64_t)(now(meter) - start);
		}
	}
	empty = hwt_median(chosen[0]->costs, rounds);
	for (size_t i = 1; i < count; i++)
		printf("%s %.1f\n", chosen[i]->name,
		       (double)(hwt_median(chosen[i]->costs, rounds) - empty) / (double)turns);
	return 0;
}
