/* SPDX-License-Identifier: MIT */
/* Order statistics of a few measurements. */
#ifndef HWT_REGION_ORDER_H
#define HWT_REGION_ORDER_H

#include <stdint.h>
#include <stdlib.h>

static inline int hwt_compare_amounts(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

/* Sorts the amounts. */
static inline int64_t hwt_median(int64_t *amounts, size_t count)
{
	qsort(amounts, count, sizeof(*amounts), hwt_compare_amounts);
	return amounts[count / 2];
}

#endif
