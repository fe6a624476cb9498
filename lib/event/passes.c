// SPDX-License-Identifier: MIT
/* Events that do not fit at once, split into few passes: bin packing, by a bounded search. */
#include <limits.h>
#include <stdlib.h>

#include "event/assign.h"

/* The placements tried after the first answer. Short lists are searched to the end within it. */
#define EFFORT 4000
#define UNPLACED (-1)

/* Requests that must share a pass. */
struct item {
	size_t first; /* its first request, which is also its name in `item_of` */
	size_t size;
	int freedom; /* the fewest counters that one of its events can take */
	int pass;
	int passes;		  /* in use by the items before it */
	const struct item *under; /* the item that was put in its pass before it, or NULL */
};

struct packing {
	const struct hwt_rules *rules, *sharing;
	struct hwt_request *requests;
	size_t count;
	size_t *item_of;
	size_t *next_of;	 /* the next request of the same item */
	const struct item **top; /* by pass: the last item that was put in it */
	struct item *items;
	size_t item_count;
	struct hwt_request **scratch;
};

/* Whether the item fits beside those that are in the pass. */
static bool may_join(struct packing *packing, struct item *item, int pass)
{
	size_t count = 0;

	item->under = packing->top[pass];
	if (!item->under)
		return true;
	for (const struct item *member = item; member; member = member->under)
		for (size_t i = member->first, left = member->size; left--; i = packing->next_of[i])
			packing->scratch[count++] = &packing->requests[i];
	return hwt_fit(packing->sharing ?: packing->rules, packing->scratch, count);
}

/* An event of a hybrid CPU has one request for each core type, and they follow each other. */
static bool continues_event(const struct hwt_request *request)
{
	return request->event == request[-1].event && request->encoding != request[-1].encoding;
}

/* Makes an item of the event at `first` and, if `whole`, of the rest of its group. */
static bool form_item(struct packing *packing, size_t first, bool whole)
{
	int group = packing->requests[first].event->group;
	struct item *item = &packing->items[packing->item_count];

	*item = (struct item){ .first = first, .freedom = INT_MAX };
	for (size_t i = first; i < packing->count; i++) {
		struct hwt_request *request = &packing->requests[i];
		int freedom = __builtin_popcountll(hwt_request_counters(packing->rules, request));

		if (i != first && continues_event(request))
			packing->item_of[i] = packing->item_of[i - 1];
		else if (i == first || (group >= 0 && request->event->group == group))
			packing->item_of[i] = whole ? first : i;
		if (packing->item_of[i] != first)
			continue;
		if (item->size)
			packing->next_of[packing->scratch[item->size - 1] - packing->requests] = i;
		packing->scratch[item->size++] = request;
		item->freedom = HWT_MIN(item->freedom, request->encoding->alone ? 0 : freedom);
	}
	return hwt_fit(packing->rules, packing->scratch, item->size);
}

static int hardest_first(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	if (a->size != b->size)
		return a->size > b->size ? -1 : 1;
	if (a->freedom != b->freedom)
		return a->freedom - b->freedom;
	return a->first < b->first ? -1 : 1;
}

static int form_items(struct packing *packing)
{
	for (size_t i = 0; i < packing->count; i++)
		packing->item_of[i] = SIZE_MAX;
	for (size_t i = 0; i < packing->count; i++) {
		bool whole = packing->item_of[i] == SIZE_MAX;

		if (!whole && packing->item_of[i] != i)
			continue;
		if (!form_item(packing, i, whole) &&
		    !(packing->requests[i].event->weak_group && form_item(packing, i, false)) &&
		    !packing->sharing)
			return hwt_collision(packing->rules, packing->scratch,
					     packing->items[packing->item_count].size);
		packing->item_count++;
	}
	return 0;
}

/*
 * Depth first, so the first answer is that of first fit, and each later one has fewer passes. An
 * answer is kept only if it has fewer than `to_beat`.
 */
static int search(struct packing *packing, int effort, int to_beat)
{
	int fewest = INT_MAX;
	size_t depth = 0;

	packing->items[0].passes = 0;
	for (size_t i = 0; i < packing->item_count; i++) {
		packing->items[i].pass = UNPLACED;
		packing->top[i] = NULL;
	}
	while (fewest == INT_MAX || effort-- > 0) {
		struct item *item = &packing->items[depth];
		int pass = ++item->pass;
		int passes = HWT_MAX(item->passes, pass + 1);

		if (pass > item->passes || passes >= fewest) {
			item->pass = UNPLACED;
			if (depth-- == 0)
				break;
			item--;
			packing->top[item->pass] = item->under;
		} else if (!may_join(packing, item, pass)) {
			continue;
		} else if (depth + 1 < packing->item_count) {
			packing->top[pass] = item;
			packing->items[++depth].passes = passes;
		} else {
			fewest = passes;
			for (size_t i = 0; fewest < to_beat && i < packing->item_count; i++)
				packing->requests[packing->items[i].first].pass =
					packing->items[i].pass;
		}
	}
	return HWT_MIN(fewest, to_beat);
}

static int pack(struct packing *packing)
{
	struct hwt_request *requests = packing->requests;
	int passes = form_items(packing);

	if (passes < 0)
		return passes;
	/* The order of the list is kept, unless another order saves a pass. */
	passes = search(packing, 0, INT_MAX);
	if (passes > 1) {
		qsort(packing->items, packing->item_count, sizeof(*packing->items), hardest_first);
		passes = search(packing, EFFORT, passes);
	}
	for (int pass = 0; pass < passes; pass++) {
		size_t count = 0;

		for (size_t i = 0; i < packing->count; i++) {
			requests[i].pass = requests[packing->item_of[i]].pass;
			if (requests[i].pass == pass)
				packing->scratch[count++] = &requests[i];
		}
		hwt_fit(packing->rules, packing->scratch, count);
	}
	return passes;
}

int hwt_pack(const struct hwt_rules *rules, const struct hwt_rules *sharing,
	     struct hwt_request *requests, size_t count)
{
	size_t *item_of hwt_auto_free = calloc(count, sizeof(*item_of));
	size_t *next_of hwt_auto_free = calloc(count, sizeof(*next_of));
	const struct item **top hwt_auto_free = calloc(count, sizeof(struct item *));
	struct item *items hwt_auto_free = calloc(count, sizeof(*items));
	struct hwt_request **scratch hwt_auto_free = calloc(count, sizeof(struct hwt_request *));

	if (!count)
		return 0;
	if (!item_of || !next_of || !top || !items || !scratch)
		return hwt_no_memory();
	return pack(&(struct packing){ rules, sharing, requests, count, item_of, next_of, top,
				       items, .scratch = scratch });
}

int hwt_assign_passes(struct hwt_request *requests, size_t count, uint64_t busy)
{
	return hwt_pack(&(struct hwt_rules){ .busy = busy, .by_linux = true }, NULL, requests,
			count);
}
