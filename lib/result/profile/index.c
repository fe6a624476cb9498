// SPDX-License-Identifier: MIT
/* A hash table of positions in an array, with linear probing. */
#include <hwtally/util.h>

#include "result/profile/index.h"

struct hwt_index_slot {
	uint32_t hash;
	uint32_t after; /* the position plus one; 0 in a free slot */
};

uint64_t hwt_hash_mix(uint64_t hash, uint64_t number)
{
	hash = (hash ^ number) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

static int grow(struct hwt_index *index)
{
	size_t room = index->room ? 2 * index->room : 64;
	struct hwt_index_slot *slots = room >> 31 ? NULL : calloc(room, sizeof(*slots));

	if (!slots)
		return hwt_no_memory();
	hwt_for_each_struct(slot, index->slots, index->room) {
		size_t at = slot->hash & (room - 1);

		if (!slot->after)
			continue;
		while (slots[at].after)
			at = (at + 1) & (room - 1);
		slots[at] = *slot;
	}
	free(index->slots);
	index->slots = slots;
	index->room = room;
	return 0;
}

int hwt_index_find(struct hwt_index *index, uint64_t hash,
		   bool (*same)(const void *items, uint32_t position, const void *key),
		   const void *items, size_t length, const void *key, uint32_t *position)
{
	if (2 * index->count >= index->room && grow(index))
		return -ENOMEM;
	for (size_t at = hash;; at++) {
		struct hwt_index_slot *slot = &index->slots[at & (index->room - 1)];

		if (!slot->after) {
			*position = (uint32_t)length;
			*slot = (struct hwt_index_slot){ (uint32_t)hash, *position + 1 };
			index->count++;
			return 1;
		}
		/* A slot points past the array if its item could not be appended. */
		*position = slot->after - 1;
		if (slot->hash == (uint32_t)hash && *position < length &&
		    same(items, *position, key))
			return 0;
	}
}

bool hwt_index_has(const struct hwt_index *index, uint64_t hash,
		   bool (*same)(const void *items, uint32_t position, const void *key),
		   const void *items, size_t length, const void *key)
{
	for (size_t at = hash; index->room; at++) {
		const struct hwt_index_slot *slot = &index->slots[at & (index->room - 1)];

		if (!slot->after)
			break;
		if (slot->hash == (uint32_t)hash && slot->after <= length &&
		    same(items, slot->after - 1, key))
			return true;
	}
	return false;
}

void hwt_index_clear(struct hwt_index *index)
{
	free(index->slots);
	*index = (struct hwt_index){ 0 };
}
