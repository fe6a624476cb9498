// SPDX-License-Identifier: MIT
/*
 * Fills a table and sums each of its columns. It has the cache problem that docs/tutorial.md finds,
 * and -DBY_ROW builds it with the fix.
 *
 *   usage: columns [SIZE]      SIZE is the table's size in MiB, and 128 by default
 */
/* build: shared */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include <hwtally.h>

#define COLUMNS 32 /* of two bytes each, so a row is one cache line of 64 bytes */
#define DEFAULT_MIB 128
#define MIB_MAX 65536

static void fill(long rows, short table[][COLUMNS])
{
	for (long row = 0; row < rows; row++)
		for (int column = 0; column < COLUMNS; column++)
			table[row][column] = (short)column;
}

static void sum(long rows, short table[][COLUMNS], long sums[COLUMNS])
{
#ifndef BY_ROW
	for (int column = 0; column < COLUMNS; column++)
		for (long row = 0; row < rows; row++)
			sums[column] += table[row][column];
#else
	for (long row = 0; row < rows; row++)
		for (int column = 0; column < COLUMNS; column++)
			sums[column] += table[row][column];
#endif
}

int main(int argc, char **argv)
{
	long mib = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_MIB, rows;
	long sums[COLUMNS] = { 0 }, total = 0;
	short(*table)[COLUMNS];

	if (mib < 1 || mib > MIB_MAX)
		errx(2, "usage: columns [SIZE in MiB, up to %d]", MIB_MAX);
	rows = (mib << 20) / (long)sizeof(*table);
	table = malloc(rows * sizeof(*table));
	if (!table)
		err(1, "malloc");

	HWT_BEGIN("fill");
	fill(rows, table);
	HWT_END("fill");

	HWT_BEGIN("sum");
	sum(rows, table, sums);
	HWT_END("sum");

	for (int column = 0; column < COLUMNS; column++)
		total += sums[column];
	printf("%ld rows sum to %ld\n", rows, total);
	free(table);
	return 0;
}
