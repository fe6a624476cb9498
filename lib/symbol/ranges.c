// SPDX-License-Identifier: MIT
/* Finding the ranges around an address. */
#include "symbol/parts.h"

int hwt_ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, size_t item)
{
	if (start >= end)
		return 0;
	return hwt_append(ranges->items, ranges->count,
			  (struct range){ start, end, (uint32_t)item });
}

static int outer_first(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->end != b->end)
		return a->end > b->end ? -1 : 1;
	return (a->item > b->item) - (a->item < b->item);
}

/* The first of `range` and those that it leads back to which ends after the address. */
static const struct range *reaching(const struct range *range, uint64_t address)
{
	for (; range->end <= address; range -= range->back)
		if (!range->back)
			return NULL;
	return range;
}

void hwt_ranges_sort(struct ranges *ranges)
{
	struct range *items = ranges->items;
	size_t ordered = 1;

	while (ordered < ranges->count && outer_first(&items[ordered - 1], &items[ordered]) <= 0)
		ordered++;
	if (ordered < ranges->count)
		qsort(items, ranges->count, sizeof(*items), outer_first);
	for (size_t i = 0; i < ranges->count; i++) {
		const struct range *outer = i ? reaching(&items[i - 1], items[i].start) : NULL;

		items[i].back = outer ? (uint32_t)(&items[i] - outer) : 0;
	}
}

const struct range *hwt_ranges_last_start(const struct ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &ranges->items[low - 1] : NULL;
}

const struct range *hwt_ranges_find(const struct ranges *ranges, uint64_t address)
{
	const struct range *last = hwt_ranges_last_start(ranges, address);

	return last ? reaching(last, address) : NULL;
}

const struct range *hwt_ranges_next(const struct range *range, uint64_t address)
{
	return range->back ? reaching(range - range->back, address) : NULL;
}
