/* SPDX-License-Identifier: MIT */
/* A hash table that finds an item's position in an array which the caller keeps. */
#ifndef HWT_RESULT_PROFILE_INDEX_H
#define HWT_RESULT_PROFILE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zero it for an empty one. */
struct hwt_index {
	struct hwt_index_slot *slots;
	size_t room;
	size_t count;
};

uint64_t hwt_hash_mix(uint64_t hash, uint64_t number);

/*
 * Sets *position to that of the item for which `same` holds, and returns 0. If there is none it
 * returns 1, and the caller must append the item, whose position is the array's length.
 */
int hwt_index_find(struct hwt_index *index, uint64_t hash,
		   bool (*same)(const void *items, uint32_t position, const void *key),
		   const void *items, size_t length, const void *key, uint32_t *position);

/* Whether there is such an item. It adds none. */
bool hwt_index_has(const struct hwt_index *index, uint64_t hash,
		   bool (*same)(const void *items, uint32_t position, const void *key),
		   const void *items, size_t length, const void *key);

void hwt_index_clear(struct hwt_index *index);

#endif
