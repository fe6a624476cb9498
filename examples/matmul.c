// SPDX-License-Identifier: MIT
/*
 * A matrix product with OpenMP, naive and in blocks that fit the cache.
 *
 *   cc -O2 -fopenmp matmul.c $(pkg-config --cflags --libs hwtally) -o matmul
 *   hwtally stat --regions -M llc -- ./matmul both [SIZE]
 *   hwtally compare -M llc './matmul naive' './matmul blocked'
 *
 * Regions count the thread that they are in, so they go inside the parallel section.
 */
/* build: shared -fopenmp */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally.h>

#define BLOCK 48
#define ORDER_MAX 8192

/* Each step down a column of b is another cache line. */
static void naive(long n, const double *a, const double *b, double *c)
{
#pragma omp parallel
	{
		HWT_BEGIN("naive");
#pragma omp for nowait
		for (long i = 0; i < n; i++)
			for (long j = 0; j < n; j++)
				for (long k = 0; k < n; k++)
					c[i * n + j] += a[i * n + k] * b[k * n + j];
		HWT_END("naive");
	}
}

static void one_block(long n, const double *a, const double *b, double *c, long i0, long j0,
		      long k0)
{
	for (long i = i0; i < i0 + BLOCK && i < n; i++)
		for (long k = k0; k < k0 + BLOCK && k < n; k++)
			for (long j = j0; j < j0 + BLOCK && j < n; j++)
				c[i * n + j] += a[i * n + k] * b[k * n + j];
}

static void blocked(long n, const double *a, const double *b, double *c)
{
#pragma omp parallel
	{
		HWT_BEGIN("blocked");
#pragma omp for nowait
		for (long i = 0; i < n; i += BLOCK)
			for (long k = 0; k < n; k += BLOCK)
				for (long j = 0; j < n; j += BLOCK)
					one_block(n, a, b, c, i, j, k);
		HWT_END("blocked");
	}
}

static void run(const char *name, long n,
		void (*multiply)(long n, const double *a, const double *b, double *c))
{
	double *a = calloc(3 * n * n, sizeof(*a)), *b, *c, sum = 0;

	if (!a)
		err(1, "calloc");
	b = a + n * n;
	c = b + n * n;
	for (long i = 0; i < 2 * n * n; i++)
		a[i] = (double)(i % 7);
	multiply(n, a, b, c);
	for (long i = 0; i < n * n; i++)
		sum += c[i];
	printf("%s: the product sums to %.0f\n", name, sum);
	free(a);
}

int main(int argc, char **argv)
{
	const char *way = argc > 1 ? argv[1] : "both";
	long n = argc > 2 ? strtol(argv[2], NULL, 10) : 768;
	int is_naive = strcmp(way, "naive") == 0, is_blocked = strcmp(way, "blocked") == 0;

	if (n < 1 || n > ORDER_MAX || (!is_naive && !is_blocked && strcmp(way, "both") != 0))
		errx(2, "usage: matmul [naive|blocked|both] [SIZE, up to %d]", ORDER_MAX);
	if (!is_blocked)
		run("naive", n, naive);
	if (!is_naive)
		run("blocked", n, blocked);
	return 0;
}
