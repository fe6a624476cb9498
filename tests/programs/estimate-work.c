// SPDX-License-Identifier: MIT
/* Programs to simulate, some of which count themselves: estimate-work SCENE N [EVENT] */
/* build: shared -O2 -pthread */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hwtally.h>
#include <hwtally/bench.h>

#include "spin.h"

#define LINE 64

static long number;
static char **words;
static volatile char block[8 << 20] __attribute__((aligned(4096)));

/* Each way to make a child that does next to nothing, and does not become another program. */
static void children(void)
{
	char *absent[] = { "/no/such/program", NULL };
	pid_t pid;

	spin((uint64_t)number);
	posix_spawn(&pid, absent[0], NULL, NULL, absent, environ);
	if (fork() == 0)
		_exit(0);
	if (vfork() == 0) /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
		_exit(0);
	while (wait(NULL) > 0)
		;
}

static void clear(void)
{
	for (long i = 0; i < number; i++) {
#if defined(__x86_64__)
		volatile char *to = block;
		size_t left = sizeof(block);

		__asm__ volatile("rep stosb" : "+D"(to), "+c"(left) : "a"(0) : "memory");
#endif
	}
}

static void *rest(void *unused)
{
	pause();
	return NULL;
}

static void crowd(void)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	for (long i = 0; i < number; i++)
		if (pthread_create(&thread, &small, rest, NULL))
			errx(1, "pthread_create");
}

static void leave(int signal_number)
{
	_exit(0);
}

/* An instruction of AVX-512 or SVE, and a handler that hides the failure. */
static void handled(void)
{
	signal(SIGILL, leave);
#if defined(__x86_64__)
	__asm__ volatile(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0");
#else
	__asm__ volatile(".inst 0x2518e3e0");
#endif
	exit(77);
}

static void walk(long lines)
{
	for (long i = 0; i < lines; i++)
		(void)block[i * LINE];
}

/* The first N KiB of memory, sixteen times. */
static void laps(void)
{
	for (int lap = 0; lap < 16; lap++)
		walk(number * 1024 / LINE);
}

/* Exactly 2001 instructions and 1000 branches. */
#if defined(__x86_64__)
#define KNOWN() __asm__ volatile("mov $1000, %%ecx; 1: dec %%ecx; jnz 1b" : : : "ecx", "cc")
#else
#define KNOWN() __asm__ volatile("mov w9, 1000; 1: subs w9, w9, 1; b.ne 1b" : : : "x9", "cc")
#endif

static __attribute__((noinline)) void *marked(void *unused)
{
	HWT_BEGIN("outer");
	KNOWN();
	HWT_BEGIN("inner");
	KNOWN();
	HWT_END("inner");
	HWT_BEGIN("empty");
	HWT_END("empty");
	HWT_END("outer");
	hwt_region_begin("named");
	KNOWN();
	hwt_region_end("named");
	__asm__ volatile("");
	return NULL;
}

/* After N turns of other work, the marks are passed twice here, in a thread, and in a child. */
static void regions(void)
{
	pthread_t thread;

	spin((uint64_t)number);
	marked(NULL);
	if (pthread_create(&thread, NULL, marked, NULL))
		errx(1, "pthread_create");
	marked(NULL);
	pthread_join(thread, NULL);
	if (fork() == 0) {
		marked(NULL);
		_exit(0);
	}
	wait(NULL);
}

static void cold_and_warm(void)
{
	HWT_BEGIN("cold");
	walk(number);
	HWT_END("cold");
	HWT_BEGIN("warm");
	walk(number);
	HWT_END("warm");
}

static void *worker(void *turns)
{
	prctl(PR_SET_NAME, "worker");
	spin(*(uint64_t *)turns);
	return NULL;
}

/* N turns here and three times as many in a thread. */
static void tasks(void)
{
	uint64_t turns = 3 * (uint64_t)number;
	pthread_t thread;

	if (pthread_create(&thread, NULL, worker, &turns))
		errx(1, "pthread_create");
	spin((uint64_t)number);
	pthread_join(thread, NULL);
}

static void *read_other(void *counters)
{
	uint64_t before, after;

	hwt_read(counters, &before);
	spin((uint64_t)number);
	hwt_read(counters, &after);
	printf("\"other\": %" PRIu64 "}\n", after - before);
	return NULL;
}

static uint64_t read_around(struct hwt_counters *counters, uint64_t turns, int *answer)
{
	uint64_t before, after;

	hwt_read(counters, &before);
	spin(turns);
	*answer = hwt_read(counters, &after);
	return after - before;
}

/* Counts one event around loops of N and 2N turns, and has another thread read it too. */
static void inside(void)
{
	struct hwt_sample *sample = NULL;
	struct hwt_counters *counters;
	struct hwt_value value;
	uint64_t spent[3];
	pthread_t thread;
	int answer;

	if (hwt_open(&counters, words[0], NULL))
		errx(1, "%s", hwt_last_error());
	for (int i = 0; i < 3; i++)
		spent[i] = read_around(counters, (uint64_t)(number * i + 1), &answer);
	if (hwt_sample(counters, &sample) || hwt_delta(counters, NULL, sample, &value))
		errx(1, "%s", hwt_last_error());
	printf("{\"more\": %" PRIu64 ", \"answer\": %d, \"status\": \"%s\", ", spent[2] - spent[1],
	       answer, hwt_status_name(value.status));
	if (pthread_create(&thread, NULL, read_other, counters))
		errx(1, "pthread_create");
	pthread_join(thread, NULL);
	hwt_sample_free(sample);
	hwt_close(counters);
}

static void known(void *unused)
{
	KNOWN();
}

static void bench(void)
{
	struct hwt_bench_options options = { .size = sizeof(options), .samples = 11 };
	struct hwt_bench_report *report;

	if (hwt_bench(&report, "instructions", known, NULL, &options))
		errx(1, "%s", hwt_last_error());
	printf("%.0f %s\n", report->figures[0]->median,
	       hwt_status_name(report->figures[0]->status));
	hwt_bench_free(report);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = {
		{ "children", children }, { "clear", clear },	     { "crowd", crowd },
		{ "handled", handled },	  { "laps", laps },	     { "regions", regions },
		{ "tasks", tasks },	  { "cold", cold_and_warm }, { "inside", inside },
		{ "bench", bench },
	};

	for (size_t i = 0; argc > 2 && i < sizeof(scenes) / sizeof(scenes[0]); i++) {
		if (strcmp(argv[1], scenes[i].name) == 0) {
			number = atol(argv[2]);
			words = argv + 3;
			scenes[i].run();
			return 0;
		}
	}
	errx(2, "usage: estimate-work SCENE NUMBER [EVENT]");
}
