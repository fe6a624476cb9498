/* SPDX-License-Identifier: MIT */
/*
 * One location for all that have the same names. A simulation has a cost at every instruction of
 * every stack, which are far more than a profile can hold; its lines and functions are not.
 */
#ifndef HWT_PROFILE_PLACES_H
#define HWT_PROFILE_PLACES_H

#include "result/profile/index.h"
#include "symbol/symbol.h"

/* Zero it to start. */
struct hwt_places {
	struct hwt_place_name *names;
	struct hwt_place_alias *aliases;
	size_t name_count, alias_count;
	struct hwt_index name_index, alias_index;
};

/* Replaces a location by the first one that had the same frames. */
int hwt_places_unify(struct hwt_places *places, struct hwt_location *location);
void hwt_places_clear(struct hwt_places *places);

#endif
