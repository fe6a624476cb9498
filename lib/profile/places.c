// SPDX-License-Identifier: MIT
/* Finding the first location that had the same frames. Each location is named only once. */
#include "profile/places.h"

struct hwt_place_name {
	struct hwt_location first;
	struct hwt_frame innermost;
	uint64_t hash; /* of all the frames */
};

struct hwt_place_alias {
	struct hwt_location location;
	uint32_t name;
};

/* A module keeps its texts, so equal pointers mean equal names. Unequal ones only merge less. */
static uint64_t hash_frame(uint64_t hash, const struct hwt_frame *frame)
{
	hash = hwt_hash_mix(hwt_hash_mix(hash, (uintptr_t)frame->function), (uintptr_t)frame->file);
	return hwt_hash_mix(hwt_hash_mix(hash, frame->address), frame->line);
}

static bool is_name(const void *items, uint32_t position, const void *key)
{
	const struct hwt_place_name *a = (const struct hwt_place_name *)items + position, *b = key;
	const struct hwt_frame *x = &a->innermost, *y = &b->innermost;

	return a->hash == b->hash && a->first.module == b->first.module &&
	       x->function == y->function && x->file == y->file && x->line == y->line &&
	       x->address == y->address && x->declared_in == y->declared_in &&
	       x->unknown == y->unknown;
}

static int find_name(struct hwt_places *places, struct hwt_location location, uint32_t *index)
{
	struct hwt_place_name name = { location, .hash = (uintptr_t)location.module };
	struct hwt_frame frames[HWT_INLINED_MAX];
	int count = hwt_name_location(location, frames), added;

	if (count < 0)
		return count;
	for (int i = 0; i < count; i++)
		name.hash = hash_frame(name.hash, &frames[i]);
	name.innermost = frames[count - 1];
	added = hwt_index_find(&places->name_index, name.hash, is_name, places->names,
			       places->name_count, &name, index);
	return added <= 0 ? added : hwt_append(places->names, places->name_count, name);
}

static bool is_alias(const void *items, uint32_t position, const void *key)
{
	const struct hwt_place_alias *a = (const struct hwt_place_alias *)items + position,
				     *b = key;

	return a->location.module == b->location.module && a->location.offset == b->location.offset;
}

int hwt_places_unify(struct hwt_places *places, struct hwt_location *location)
{
	uint64_t hash =
		hwt_hash_mix(hwt_hash_mix(0, (uintptr_t)location->module), location->offset);
	struct hwt_place_alias alias = { *location };
	uint32_t index;
	int err = hwt_index_find(&places->alias_index, hash, is_alias, places->aliases,
				 places->alias_count, &alias, &index);

	if (err > 0)
		err = find_name(places, *location, &alias.name) ?:
			      hwt_append(places->aliases, places->alias_count, alias);
	if (!err)
		*location = places->names[places->aliases[index].name].first;
	return err;
}

void hwt_places_clear(struct hwt_places *places)
{
	hwt_index_clear(&places->name_index);
	hwt_index_clear(&places->alias_index);
	free(places->names);
	free(places->aliases);
}
