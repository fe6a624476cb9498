/* SPDX-License-Identifier: MIT */
/* Microbenchmarks: what one call of a small function costs. */
#ifndef HWTALLY_BENCH_H
#define HWTALLY_BENCH_H

#include <stddef.h>
#include <stdint.h>

#include <hwtally.h>
#include <hwtally/finding.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Zero means the default in every member. */
struct hwt_bench_options {
	size_t size;	  /* sizeof(struct hwt_bench_options) */
	uint64_t flags;	  /* HWT_ALLOW_MISSING */
	uint64_t samples; /* 1,001; at most 1,000,000 */
	uint64_t warmup;  /* samples that are thrown away first: 100 */
	uint64_t calls;	  /* in each sample: 1 */
	const char *pin;  /* the CPU, such as "3": the one that the thread is on */
};

/* For one call, less a call of an empty function. The numbers mean nothing when it is missing. */
struct hwt_bench_figure {
	char *event; /* as typed */
	enum hwt_status status;
	char *cause; /* or NULL */
	double min;
	double median;
	double spread;	 /* between the first and the third quartile */
	double overhead; /* the empty function's median, which has been subtracted */
};

/* Allocated by the library, so later releases may add members here and to the figures. */
struct hwt_bench_report {
	struct hwt_bench_figure **figures; /* one for each event */
	size_t count;
	struct hwt_bench_figure *time; /* in nanoseconds */
	uint64_t samples;	       /* those during which the counters stayed on the PMU */
	int cpu;
	struct hwt_findings findings;
};

/* Runs `function` many times in this thread, which it pins meanwhile. `options` may be NULL. */
int hwt_bench(struct hwt_bench_report **bench, const char *events, void (*function)(void *argument),
	      void *argument, const struct hwt_bench_options *options);

/* Accepts NULL. */
void hwt_bench_free(struct hwt_bench_report *bench);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
