// SPDX-License-Identifier: MIT
/*
 * OpenMP with regions: openmp-work SCENARIO. Each thread of a team makes PAGES page faults.
 *
 *   around   a region around a parallel loop
 *   later    the same, but only its third call is parallel
 *   long     the same, but only its twelfth is, and each takes long
 *   serial   a region that is in no parallel section, and has none
 *   inside   a region in a parallel section, which is in two other regions
 *   twice    a region in parallel sections below two regions
 *   cpus     prints the CPUs of each thread
 */
/* build: -fopenmp */
#include <err.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <hwtally.h>

#include "pages.h"

#define PAGES 500
#define THREADS 4

static void around(int parallel)
{
	HWT_BEGIN("loop");
#pragma omp parallel for num_threads(THREADS) schedule(static) if (parallel)
	for (int i = 0; i < THREADS; i++)
		touch_pages(PAGES);
	HWT_END("loop");
}

static void spin(void)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < 6000000);
}

static void around_long(int parallel)
{
	HWT_BEGIN("loop");
#pragma omp parallel num_threads(THREADS) if (parallel)
	spin();
	HWT_END("loop");
}

static void team(void)
{
#pragma omp parallel num_threads(THREADS)
	{
		HWT_BEGIN("kernel");
		HWT_BEGIN("touch");
		touch_pages(PAGES);
		HWT_END("touch");
		HWT_END("kernel");
	}
}

static void team_in(const char *name)
{
	hwt_region_begin(name);
	team();
	hwt_region_end(name);
}

static void print_cpus(void)
{
#pragma omp parallel
	{
		cpu_set_t cpus;

		sched_getaffinity(0, sizeof(cpus), &cpus);
		printf("thread %d has %d CPUs, and runs on %d\n", omp_get_thread_num(),
		       CPU_COUNT(&cpus), sched_getcpu());
	}
}

int main(int argc, char **argv)
{
	const char *scenario = argc == 2 ? argv[1] : "";

	if (strcmp(scenario, "around") == 0) {
		around(1);
	} else if (strcmp(scenario, "later") == 0 || strcmp(scenario, "serial") == 0) {
		for (int call = 1; call <= 20; call++)
			around(call == 3 && *scenario == 'l');
	} else if (strcmp(scenario, "long") == 0) {
		for (int call = 1; call <= 12; call++)
			around_long(call == 12);
	} else if (strcmp(scenario, "inside") == 0) {
		HWT_BEGIN("main");
		team_in("solve");
		team_in("solve");
		HWT_END("main");
	} else if (strcmp(scenario, "twice") == 0) {
		team_in("first");
		team_in("second");
	} else if (strcmp(scenario, "cpus") == 0) {
		print_cpus();
	} else {
		errx(2, "there is no scenario '%s'", scenario);
	}
	return 0;
}
