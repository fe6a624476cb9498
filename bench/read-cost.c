// SPDX-License-Identifier: MIT
/*
 * What one read of two events costs: read-cost core|software instructions|time
 *
 * Instructions are those of user and kernel mode together. Each figure is the median of interleaved
 * rounds, less that of an empty function.
 */
/* build: -lpapi */
#include <err.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <hwtally.h>
#include <hwtally/util.h>

#include "../lib/count/fast.h"

#define ROUNDS 301

static const struct kind {
	const char *events;
	const char *papi[2];
	uint32_t type;
	uint64_t configs[2];
} core = {
	"instructions:u,cycles:u",
	{ "PAPI_TOT_INS", "PAPI_TOT_CYC" },
	PERF_TYPE_HARDWARE,
	{ PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES },
}, software = {
	"page-faults:u,minor-faults:u",
	{ "perf::PAGE-FAULTS", "perf::MINOR-FAULTS" },
	PERF_TYPE_SOFTWARE,
	{ PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MIN },
}, *kind;

static struct hwt_counters *counters;
static int papi_set = PAPI_NULL, fds[2], meter = -1;
static hwt_page *pages[2];
static struct hwt_group_data data;

static int open_event(uint32_t type, uint64_t config, int leader, bool user_only)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = type,
		.config = config,
		.exclude_kernel = user_only,
		.exclude_hv = user_only,
	};

	if (user_only)
		attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				   PERF_FORMAT_TOTAL_TIME_RUNNING;
#if defined(__aarch64__)
	attr.config1 = user_only && type == PERF_TYPE_HARDWARE ? 2 : 0; /* user-space reads */
#endif
	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
}

static bool open_nothing(void)
{
	return true;
}

static void do_nothing(void)
{
}

static bool open_hwtally(void)
{
	return hwt_open(&counters, kind->events, NULL) == 0;
}

static void read_hwtally(void)
{
	if (hwt_read(counters, data.values))
		errx(1, "hwt_read() has doubts");
}

static void close_hwtally(void)
{
	hwt_close(counters);
}

static bool open_group(void)
{
	fds[0] = open_event(kind->type, kind->configs[0], -1, true);
	fds[1] = open_event(kind->type, kind->configs[1], fds[0], true);
	return fds[0] >= 0 && fds[1] >= 0;
}

static void read_group(void)
{
	if (read(fds[0], &data, HWT_GROUP_BYTES(2)) < 0)
		err(1, "read");
}

static void close_group(void)
{
	close(fds[1]);
	close(fds[0]);
}

static bool open_pages(void)
{
	bool usable = open_group();

	for (int i = 0; i < 2; i++) {
		pages[i] = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, fds[i], 0);
		usable &= pages[i] != MAP_FAILED && pages[i]->cap_user_rdpmc && pages[i]->index;
	}
	return usable;
}

/* The floor, and no count: it ignores migration, wrap-around and multiplexing. */
static void read_registers(void)
{
	hwt_read_counter(pages[0]->index, &data.values[0]);
	hwt_read_counter(pages[1]->index, &data.values[1]);
}

static void close_pages(void)
{
	for (int i = 0; i < 2; i++)
		munmap((void *)pages[i], (size_t)getpagesize());
	close_group();
}

static bool open_papi(void)
{
	return PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
	       PAPI_create_eventset(&papi_set) == PAPI_OK &&
	       PAPI_add_named_event(papi_set, kind->papi[0]) == PAPI_OK &&
	       PAPI_add_named_event(papi_set, kind->papi[1]) == PAPI_OK &&
	       PAPI_start(papi_set) == PAPI_OK;
}

static void read_papi(void)
{
	if (PAPI_read(papi_set, (long long *)data.values) != PAPI_OK)
		errx(1, "PAPI_read() failed");
}

static void close_papi(void)
{
	PAPI_stop(papi_set, (long long *)data.values);
	PAPI_cleanup_eventset(papi_set);
	PAPI_destroy_eventset(&papi_set);
	papi_set = PAPI_NULL;
}

/* Only one of them has counters at a time, so that none is multiplexed. */
static struct contender {
	const char *name;
	bool (*open)(void);
	void (*read)(void);
	void (*close)(void);
	bool absent;
	double costs[ROUNDS];
} contenders[] = {
	{ "nothing", open_nothing, do_nothing, do_nothing },
	{ "hwt_read", open_hwtally, read_hwtally, close_hwtally },
	{ "read()", open_group, read_group, close_group },
	{ "PAPI_read", open_papi, read_papi, close_papi },
	{ "registers", open_pages, read_registers, close_pages },
};

static uint64_t now(void)
{
	uint64_t instructions;

	if (meter < 0)
		return hwt_now_ns();
	if (read(meter, &instructions, sizeof(instructions)) < 0)
		err(1, "read");
	return instructions;
}

static double cost_of(void (*volatile call)(void), int calls)
{
	uint64_t start;

	call();
	start = now();
	for (int i = 0; i < calls; i++)
		call();
	return (double)(now() - start) / calls;
}

static int by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(struct contender *contender, int rounds)
{
	qsort(contender->costs, (size_t)rounds, sizeof(double), by_value);
	return contender->costs[rounds / 2];
}

int main(int argc, char **argv)
{
	struct contender *end = contenders + HWT_ARRAY_SIZE(contenders);
	int rounds = ROUNDS, calls = 2000;

	if (argc != 3)
		errx(2, "usage: read-cost core|software instructions|time");
	kind = strcmp(argv[1], "core") == 0 ? &core : &software;
	if (strcmp(argv[2], "instructions") == 0) {
		meter = open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, -1, false);
		if (meter < 0)
			err(1, "cannot count instructions");
		rounds = 9;
		calls = 100;
	}
	for (int round = 0; round < rounds; round++) {
		for (struct contender *next = contenders; next < end; next++) {
			if (next->absent)
				continue;
			next->absent = !next->open();
			if (!next->absent)
				next->costs[round] = cost_of(next->read, calls);
			next->close();
		}
	}
	for (struct contender *next = contenders + 1; next < end; next++) {
		if (next->absent)
			printf("%-10s not available\n", next->name);
		else
			printf("%-10s %.1f\n", next->name,
			       median(next, rounds) - median(contenders, rounds));
	}
	return contenders[1].absent;
}
